//! Lists of ids that are one column of a data file.

use super::IdListProblem;
use crate::ingest::{IngestError, Options, Reader, Summary};
use crate::value::text::fold;
use crate::{IdMatching, Kind, Source, TagIndex};

/// An index of just the ids in `table`: those of the `given` column, of the one named as the id of
/// `index`, or of the only one.
pub(super) fn read_ids(
    name: &str,
    table: &[u8],
    given: Option<&str>,
    index: &TagIndex,
) -> Result<TagIndex, IdListProblem> {
    let read = |options: Options| -> Result<(TagIndex, Summary), IngestError> {
        Reader::new(&options).read([Source::reader(name, table)])
    };
    let read_column = |column: &str| {
        let mut options = Options::new().id(column).columns([column]).skip_missing_ids(true);
        if index.id_matching() == IdMatching::Exact {
            options = options.kind(column, Kind::Exact);
        }
        read(options.no_header(is_numbered(column))).map(|(ids, _)| ids)
    };
    if let Some(column) = given {
        return Ok(read_column(column)?);
    }
    let wanted = index.id_name();
    let failure = match wanted.map(read_column) {
        Some(Ok(ids)) => return Ok(ids),
        Some(Err(error)) => Some(error),
        None => None,
    };
    // Only a reading of every column gives their names.
    let columns: Vec<String> = match read(Options::new()) {
        Ok((_, summary)) => summary.columns.into_iter().map(|column| column.name).collect(),
        Err(error) => return Err(IdListProblem::Unclear(failure.unwrap_or(error))),
    };
    let has_wanted = columns.iter().any(|column| wanted.is_some_and(|it| fold(it) == fold(column)));
    match (failure, &columns[..]) {
        (Some(error), _) if has_wanted => Err(error.into()),
        (_, [only]) => Ok(read_column(only)?),
        _ => Err(IdListProblem::WhichColumn { columns }),
    }
}

/// Whether `column` is named as those of a file without a header are.
fn is_numbered(column: &str) -> bool {
    column.strip_prefix("column_").is_some_and(|number| number.parse::<usize>().is_ok())
}
