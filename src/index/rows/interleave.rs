//! Rows whose order goes back and forth among the parts.

use std::ops::Range;
use std::sync::Arc;

use super::fields::Field;
use super::reader::ColumnReader;
use super::window::Window;
use crate::batch::{Column, Values};
use crate::index::describe::Member;
use crate::index::{IndexError, Selection, across};
use crate::sys::threads;

/// Some members' columns, read part by part.
#[derive(Default)]
pub(super) struct Interleaved {
    /// For each part, the columns of its members.
    by_part: Vec<Vec<Column>>,
    /// Each member's part, and its row in that part's columns.
    picks: Vec<(usize, usize)>,
}

impl Interleaved {
    pub(super) fn read(
        selection: &Selection,
        fields: &[Field],
        members: &[Member],
    ) -> Result<Self, IndexError> {
        let (mut rows, mut picks) = (vec![Vec::new(); selection.parts().len()], Vec::new());
        for &Member { part, row } in members {
            picks.push((part, rows[part].len()));
            rows[part].push(row);
        }
        let by_part = across(selection.parts().iter().zip(&rows), |(part, rows)| {
            let (window, mut columns) = (Arc::new(Window::of_rows(rows)), Vec::new());
            for field in fields.iter().filter(|_| !rows.is_empty()) {
                selection.cancellation().check()?;
                let mut reader = ColumnReader::new(field);
                reader.decode(part.file(), &window, true)?;
                columns.push(reader.read(part.file(), part.host(), rows)?);
            }
            Ok::<_, IndexError>(columns)
        })?;
        Ok(Self { by_part, picks })
    }

    /// The columns of the members at these positions, of which there must be some.
    pub(super) fn columns(&self, members: Range<usize>) -> Vec<Column> {
        let picks = &self.picks[members];
        let first = &self.by_part[picks[0].0];
        threads::map(first.len(), first.iter().enumerate(), |(position, like)| {
            let (mut items, mut ends) = (Vec::with_capacity(picks.len()), Vec::new());
            for &(part, row) in picks {
                let column = &self.by_part[part][position];
                items.extend(column.positions(row).map(|item| (column.values(), item)));
                ends.push(items.len());
            }
            let values = gather(like.values(), &items);
            match like.list_ends() {
                Some(_) => {
                    Column::lists(like.name(), values, ends).expect("the ends count the items")
                }
                None => Column::new(like.name(), values),
            }
        })
    }
}

/// Each of `items` is a position among values that have the type of `like`.
fn gather(like: &Values, items: &[(&Values, usize)]) -> Values {
    macro_rules! each {
        ($own:pat, $position:ident => $value:expr) => {
            (items.iter())
                .map(|&(values, $position)| if let $own = values { $value } else { None })
                .collect()
        };
    }
    match *like {
        Values::Flags(_) => Values::Flags(each!(Values::Flags(own), at => own[at])),
        Values::Ints(_) => Values::Ints(each!(Values::Ints(own), at => own[at])),
        Values::Unsigned(_) => Values::Unsigned(each!(Values::Unsigned(own), at => own[at])),
        Values::Decimals { scale, .. } => Values::Decimals {
            units: each!(Values::Decimals { units, .. }, at => units[at]),
            scale,
        },
        Values::Floats(_) => Values::Floats(each!(Values::Floats(own), at => own[at])),
        Values::Dates(_) => Values::Dates(each!(Values::Dates(own), at => own[at])),
        Values::Times(_, zoning) => {
            Values::Times(each!(Values::Times(own, _), at => own[at]), zoning)
        }
        Values::Texts(_) => Values::Texts(each!(Values::Texts(own), at => own.get(at))),
        Values::Missing(_) => Values::Missing(items.len()),
    }
}
