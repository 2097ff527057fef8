//! What a dataset's storage must know of an index that is one of its parts.

use std::path::Path;

use super::layout::IndexFile;
use super::{Shape, TagIndex};
use crate::store::Bytes;
use crate::value::text::{Quoted, fold};
use crate::{FileError, Id, TimeZone};

/// What all parts of a dataset have in common, put in words so that a difference can be shown.
#[derive(PartialEq)]
pub(crate) struct PartForm {
    outline: Vec<String>,
    columns: Vec<String>,
    /// The folded names of the named attributes, in order.
    pub(crate) attributes: Vec<String>,
    /// The same, for the log.
    pub(crate) event_columns: Vec<String>,
}

impl PartForm {
    /// It reads a block or two of each column.
    pub(crate) fn of(index: &TagIndex) -> Result<Self, FileError> {
        let mut columns = Vec::new();
        for table in tables(index) {
            for column in table.catalogue()?.columns() {
                let column = column?;
                if column.name.is_empty() {
                    continue;
                }
                let (name, kind, scale) = (Quoted(column.name), column.kind, column.schema().scale);
                let shape = match column.shape {
                    Shape::One => "",
                    Shape::List => " list",
                    Shape::Tags => " tags",
                };
                let scale = if scale > 0 { format!(" of scale {scale}") } else { String::new() };
                let declared = if column.is_declared { "declared" } else { "inferred" };
                let offsets = if column.has_offsets { " with offsets" } else { "" };
                columns.push(format!("{name} as {declared} {kind}{shape}{scale}{offsets}"));
            }
        }
        let keys = |table| -> Result<Vec<String>, FileError> {
            Ok(names(table)?.into_iter().map(|name| fold(name).into_owned()).collect())
        };
        let attributes = keys(&index.file)?;
        let event_columns = tables(index).nth(1).map(keys).transpose()?.unwrap_or_default();
        Ok(Self { outline: outline(index)?, columns, attributes, event_columns })
    }

    /// The first way in which `found` differs.
    pub(crate) fn difference(&self, found: &Self) -> Option<String> {
        first_difference(&self.outline, &found.outline)
            .or_else(|| first_difference(&self.columns, &found.columns))
    }

    /// The same, as far as that can be told without reading any column: all but the kinds.
    pub(crate) fn difference_in_outline(
        &self,
        found: &TagIndex,
    ) -> Result<Option<String>, FileError> {
        Ok(first_difference(&self.outline, &outline(found)?))
    }
}

fn first_difference(expected: &[String], found: &[String]) -> Option<String> {
    let place =
        (0..expected.len().max(found.len())).find(|&at| expected.get(at) != found.get(at))?;
    let [expected, found] =
        [expected, found].map(|lines| lines.get(place).map_or("nothing more", String::as_str));
    Some(format!("it has {found} where the dataset has {expected}"))
}

fn outline(index: &TagIndex) -> Result<Vec<String>, FileError> {
    let zone = index.file.lasting_zone()?;
    let mut lines = vec![
        format!("the id {}", Quoted(index.id_name().unwrap_or_default())),
        format!("the id matching {:?}", index.id_matching()),
        (if index.is_numbered() { "numbered profiles" } else { "ids of its own" }).to_owned(),
        format!("the time zone {}", zone.as_ref().map_or("none", TimeZone::name)),
        (if index.has_fixed_schema() { "a fixed schema" } else { "no fixed schema" }).to_owned(),
    ];
    for table in tables(index) {
        let noun = table.row_noun();
        for name in names(table)? {
            lines.push(format!("the {noun} column {}", Quoted(name)));
        }
    }
    if let Some(log) = index.file.log() {
        let roles = log.roles();
        lines.push(format!("the event time {}", Quoted(&roles.time)));
        lines.push(format!("the event id {}", Quoted(roles.event_id.as_deref().unwrap_or(""))));
    }
    Ok(lines)
}

/// The profiles' table, and then the log's.
fn tables(index: &TagIndex) -> impl Iterator<Item = &IndexFile> {
    [&*index.file].into_iter().chain(index.file.log().map(|log| &**log.table()))
}

fn names(table: &IndexFile) -> Result<Vec<&str>, FileError> {
    let mut names = table.catalogue()?.names().collect::<Result<Vec<_>, _>>()?;
    names.retain(|name| !name.is_empty());
    Ok(names)
}

impl TagIndex {
    /// Opens `bytes`, which errors call `name`.
    pub(crate) fn named(bytes: Bytes, name: &Path) -> Result<Self, FileError> {
        IndexFile::open(bytes, Some(name)).map(Self::new)
    }

    /// Stands for all its bytes, yet reads only the header and the blocks' checksums.
    #[cfg(feature = "dataset")]
    pub(crate) fn checksum(&self) -> u64 {
        self.file.container().digest()
    }

    /// The first id that does not belong in the part with this `number`, among so many `parts`.
    pub(crate) fn id_outside(&self, number: usize, parts: usize) -> Result<Option<Id>, FileError> {
        for id in self.file.ids_by_row()? {
            if let Some(id) = id?.filter(|id| id.part(parts) != number) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// An error that names its file.
    #[cfg(feature = "dataset")]
    pub(crate) fn error(&self, problem: impl Into<crate::FileProblem>) -> FileError {
        FileError::new(self.file.container().path(), problem)
    }

    /// Checks every block against its checksum.
    pub(crate) fn check_blocks(&self) -> Result<(), FileError> {
        self.file.container().check_all()
    }
}
