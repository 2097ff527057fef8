//! Settles the profiles that several parts of a merge give a value for the same attribute.

use std::borrow::Cow;

use super::rows::RowBits;
use super::slices::{for_each_key, in_widest};
use super::{Piece, Target};
use crate::index::eval::{Mask, Node};
use crate::index::layout::Storage;
use crate::index::sets::Set;
use crate::index::{Conflict, IndexError};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::{FileError, Id, Value};

/// A value, in the form that equal ones share.
#[derive(PartialEq)]
pub(super) enum Key<'a> {
    Number(i64),
    Text(Cow<'a, str>),
}

impl<'a> Target<'a> {
    /// Leaves each of `rows` rows the last value that it is given, if the attribute has only one.
    /// Unless `last_wins`, the others must be the same.
    pub(in crate::index) fn settle(
        &mut self,
        rows: u32,
        last_wins: bool,
        id: impl Fn(u32) -> Id,
    ) -> Result<(), IndexError> {
        if self.form()?.shape != Shape::One {
            return Ok(());
        }
        let (mut taken, mut contested) = (RowBits::new(rows), RowBits::new(rows));
        let mut overruled = Vec::new();
        for piece in self.pieces.iter().rev() {
            let lost = piece.rows_moved_to(&taken);
            lost.for_each(|row| {
                piece.part.moves.apply(row).into_iter().for_each(|row| contested.insert(row))
            });
            taken.add(piece, &piece.present);
            overruled.push(lost);
        }
        if !last_wins && overruled.iter().any(|lost| lost.len() > 0) {
            self.check_agreement(&contested, id)?;
        }
        self.pieces.iter_mut().rev().zip(overruled).for_each(|(piece, lost)| piece.lose([lost]));
        Ok(())
    }

    fn check_agreement(
        &self,
        contested: &RowBits,
        id: impl Fn(u32) -> Id,
    ) -> Result<(), IndexError> {
        let filled = || self.pieces.iter().filter(|piece| piece.has_values());
        let domains = filled().filter_map(|piece| match piece.column.storage {
            Storage::Slices(slices) => Some(slices.domain),
            Storage::Dictionary(_) | Storage::Texts(_) => None,
        });
        let (domain, mut cells) = in_widest(domains, |domain| {
            let mut cells = Vec::new();
            for piece in filled() {
                let rows = piece.part.file.rows();
                let rows = Mask::of(&Node::set(piece.rows_moved_to(contested), rows), rows);
                piece.for_each_value(&rows, domain, |row, key| cells.push((row, key, piece)))?;
            }
            Ok((domain, cells))
        })?;
        cells.sort_by_key(|&(row, ..)| row);
        let differs = |[a, b]: &&[(u32, Key, _); 2]| a.0 == b.0 && a.1 != b.1;
        let Some([(row, earlier, first), (_, later, second)]) = cells.array_windows().find(differs)
        else {
            return Ok(());
        };
        Err(second.blame(IndexError::Conflict(Box::new(Conflict {
            attribute: first.column.name.to_owned(),
            id: id(*row),
            values: [first.value(earlier, domain)?, second.value(later, domain)?],
            records: [0; 2],
        }))))
    }
}

impl<'a> Piece<'a> {
    /// The part's rows that have a value and go to one of `targets`.
    fn rows_moved_to(&self, targets: &RowBits) -> Set<'a> {
        let arrives =
            |&row: &u32| self.part.moves.apply(row).is_some_and(|row| targets.contains(row));
        let mut rows = Vec::new();
        self.present.for_each(|row| rows.extend(Some(row).filter(arrives)));
        Set::Rows(rows.into())
    }

    pub(super) fn for_each_value(
        &self,
        rows: &Mask,
        domain: Domain,
        mut visit: impl FnMut(u32, Key<'a>),
    ) -> Result<(), IndexError> {
        match self.column.storage {
            Storage::Slices(slices) => {
                for_each_key(self, &slices, rows, domain, |row, key| visit(row, Key::Number(key)))
            }
            Storage::Dictionary(values) => (0..values.len()).try_for_each(|place| {
                let key = values.key(place)?;
                rows.for_each_in(&values.members(place)?.load_once(self.part.file)?, |row| {
                    self.part
                        .moves
                        .apply(row)
                        .into_iter()
                        .for_each(|row| visit(row, Key::Text(key.into())));
                });
                Ok(())
            }),
            Storage::Texts(texts) => {
                let mut reader = texts.reader()?;
                for row in rows.rows_after(0) {
                    if let Some(moved) = self.part.moves.apply(row) {
                        visit(moved, Key::Text(reader.key(row)?.into_owned().into()));
                    }
                }
                Ok(())
            }
        }
    }

    fn value(&self, key: &Key<'_>, domain: Domain) -> Result<Value, FileError> {
        let value = match (key, self.column.storage) {
            (Key::Text(key), Storage::Dictionary(values)) => {
                values.find(key)?.map(|place| values.value(place)).transpose()?
            }
            (Key::Text(key), Storage::Texts(texts)) => {
                texts.reader()?.spelling(key)?.map(Value::from)
            }
            (Key::Number(key), _) => domain.value(*key),
            (Key::Text(_), _) => None,
        };
        value.ok_or_else(|| self.column.region.damaged(crate::Damage::Range))
    }
}
