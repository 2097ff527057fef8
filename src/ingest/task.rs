//! One thread's share of the work on a block of rows.

use super::Problem;
use super::column::RawColumn;
use super::column_options::ColumnOptions;
use super::error::Fault;
use super::location::LineMap;
use super::rows::Rows;
use crate::Id;
use crate::index::write::stage::{IdList, Profiles};
use crate::value::code_table::WARM_KEYS;
use crate::value::text::trim;

pub(super) enum Task<'a, 'c> {
    Ids(&'a mut Profiles, &'a mut LineMap),
    /// Each with its place in the row.
    Columns(&'a mut [(usize, &'c mut RawColumn)]),
}

impl Task<'_, '_> {
    /// How many values it looks its cells up among. The more there are, the longer each takes.
    pub(super) fn table_len(&self) -> usize {
        match self {
            Self::Ids(profiles, _) => profiles.ids.len() as usize,
            Self::Columns(columns) => columns.iter().map(|(_, it)| it.texts.table_len()).sum(),
        }
    }

    /// The first of `rows` is record number `first`.
    pub(super) fn add(
        &mut self,
        rows: &Rows,
        first: u32,
        id: Option<&IdColumn>,
    ) -> Result<(), Fault> {
        match self {
            Self::Ids(profiles, lines) => {
                rows.lines.iter().zip(first..).for_each(|(&line, record)| lines.push(record, line));
                let next = u64::from(first) + 1;
                match id {
                    Some(id) => add_ids(profiles, rows, id),
                    None => Ok(profiles.push_range(next..next + rows.lines.len() as u64)?),
                }
            }
            Self::Columns(columns) => (columns.iter_mut())
                .try_for_each(|(place, column)| column.extend(rows, *place, first)),
        }
    }
}

/// Where one layout has its ids.
#[derive(Clone)]
pub(super) struct IdColumn {
    pub(super) position: usize,
    pub(super) name: String,
    pub(super) options: ColumnOptions,
    /// Whether the source has a null of its own, so that `NULL` is an id like any other.
    pub(super) is_typed: bool,
    /// Whether a quoted `NULL` is one, as under a schema.
    pub(super) trusts_quotes: bool,
}

impl IdColumn {
    #[inline]
    pub(super) fn is_missing(&self, id: &str) -> bool {
        match trim(id) {
            id if self.is_typed => id.is_empty() || self.options.names_null(id),
            id => self.options.is_missing(id),
        }
    }
}

pub(super) fn add_ids(
    profiles: &mut Profiles,
    rows: &Rows,
    column: &IdColumn,
) -> Result<(), Fault> {
    let (mut spans, mut ahead) = (rows.spans(column.position), rows.column(column.position));
    let (mut texts, mut numbers) = (Vec::new(), Vec::new());
    for lines in rows.lines.chunks(WARM_KEYS) {
        texts.clear();
        texts.extend(ahead.by_ref().take(lines.len()));
        // Numbers are parsed once, for both warming and pushing.
        numbers.clear();
        if matches!(profiles.ids, IdList::Texts(_)) {
            profiles.warm(texts.iter().copied());
        } else {
            numbers.extend(texts.iter().map_while(|text| Id::parse_number(text)));
            profiles.warm_numbers(numbers.iter().copied());
        }
        for (row, (&line, span)) in lines.iter().zip(spans.by_ref()).enumerate() {
            let id = texts[row];
            if column.is_missing(id) && !(column.trusts_quotes && span.is_quoted(&rows.text)) {
                return Err(Problem::MissingId { column: column.name.clone() }.on_line(line));
            }
            let pushed = match numbers.get(row) {
                Some(&number) => profiles.push_number(number),
                None => profiles.push_text(id),
            };
            pushed.map_err(|error| Problem::from(error).on_line(line))?;
        }
    }
    Ok(())
}
