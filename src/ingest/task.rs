//! One thread's share of the work on a block of rows.

use super::column::RawColumn;
use super::error::Fault;
use super::location::LineMap;
use super::rows::Rows;
use super::{Options, Problem};
use crate::index::batch::{Profiles, WARM_KEYS};

pub(super) enum Task<'a, 'c> {
    Ids(&'a mut Profiles, &'a mut LineMap),
    /// Each with its place in the row.
    Columns(&'a mut [(usize, &'c mut RawColumn)]),
}

impl Task<'_, '_> {
    /// The first of `rows` is record number `first`. `id` is the id column's place and name.
    pub(super) fn add(
        &mut self,
        rows: &Rows,
        first: u32,
        id: Option<(usize, &str)>,
        options: &Options,
    ) -> Result<(), Fault> {
        match self {
            Self::Ids(profiles, lines) => {
                rows.lines.iter().zip(first..).for_each(|(&line, record)| lines.push(record, line));
                let next = u64::from(first) + 1;
                match id {
                    Some(id) => add_ids(profiles, rows, id, options),
                    None => Ok(profiles.push_range(next..next + rows.lines.len() as u64)?),
                }
            }
            Self::Columns(columns) => (columns.iter_mut())
                .try_for_each(|(place, column)| column.extend(rows, *place, first, options)),
        }
    }
}

fn add_ids(
    profiles: &mut Profiles,
    rows: &Rows,
    (place, name): (usize, &str),
    options: &Options,
) -> Result<(), Fault> {
    let mut ahead = rows.column(place);
    for (row, (id, &line)) in rows.column(place).zip(&rows.lines).enumerate() {
        if row % WARM_KEYS == 0 {
            profiles.warm(ahead.by_ref().take(WARM_KEYS));
        }
        if options.is_missing(id.trim()) {
            return Err(Problem::MissingId { column: name.to_owned() }.on_line(line));
        }
        profiles.push_text(id).map_err(|error| Problem::from(error).on_line(line))?;
    }
    Ok(())
}
