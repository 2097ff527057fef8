//! Counts what an update takes from the profiles that it changes.

use super::slices::for_each_stored;
use super::{Piece, Role, Target};
use crate::index::eval::{Mask, Node};
use crate::index::layout::{Dictionary, Slices, Storage, TextColumn, TextReader};
use crate::index::sets::Set;
use crate::value::Shape;
use crate::{FileError, Id};

/// What an update took from one attribute. A value that is given again counts for nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overwritten {
    /// As the update spells it.
    pub(crate) name: String,
    /// Values of a one-valued attribute that became missing.
    pub(crate) cleared: u64,
    /// Values of a one-valued attribute that became different ones.
    pub(crate) replaced: u64,
    /// List items or tags that profiles lost.
    pub(crate) items_removed: u64,
    /// The first profile that lost an item.
    pub(crate) first_id: Option<Id>,
}

impl Overwritten {
    /// Adds what was taken from the same attribute in a later part.
    pub(in crate::index) fn add(&mut self, later: Self) {
        self.name = later.name;
        self.cleared += later.cleared;
        self.replaced += later.replaced;
        self.items_removed += later.items_removed;
        self.first_id = self.first_id.take().or(later.first_id);
    }
}

/// For each row of an edited index that an update mentions, its row among the changes.
pub(in crate::index) struct ChangeRows(Vec<u32>);

impl ChangeRows {
    /// `moves` has the row that each row of the changes goes to, and the old index has `rows`.
    pub(in crate::index) fn new(moves: &[u32], rows: u32) -> Self {
        // Zeroed pages cost nothing until they are written, so a small update stays cheap.
        let mut change_rows = vec![0; rows as usize];
        for (&row, change_row) in moves.iter().zip(0..) {
            if row < rows {
                change_rows[row as usize] = change_row;
            }
        }
        Self(change_rows)
    }

    fn get(&self, row: u32) -> u32 {
        self.0[row as usize]
    }
}

impl Target<'_> {
    /// Compares the old values of `rows` with those that the changes give them instead.
    pub(in crate::index) fn overwritten(
        &self,
        rows: &[u32],
        change_rows: &ChangeRows,
    ) -> Result<Overwritten, FileError> {
        let piece = |role| self.pieces.iter().find(|piece| piece.part.role == role);
        let new = piece(Role::Changes);
        let name = new.map_or("", |new| new.column.name).to_owned();
        let mut counts = Overwritten { name, ..Overwritten::default() };
        let (Some(old), Some(new), [_, ..]) = (piece(Role::Edited), new, rows) else {
            return Ok(counts);
        };
        let node = |set| Node::set(set, old.part.file.rows());
        let with_values = Node::and([node(Set::of_rows(rows.to_vec())), node(old.present.clone())]);
        let rows = Mask::of(&with_values, old.part.file.rows());

        let mut first_row: Option<u32> = None;
        let count = |row| {
            if old.column.shape != Shape::One {
                counts.items_removed += 1;
                first_row = Some(first_row.map_or(row, |first| first.min(row)));
            } else if new.present.contains(change_rows.get(row)) {
                counts.replaced += 1;
            } else {
                counts.cleared += 1;
            }
        };
        let comparison = Comparison { old, new, rows, change_rows };
        match old.column.storage {
            Storage::Dictionary(values) => comparison.for_each_lost_value(values, count)?,
            Storage::Texts(texts) => comparison.for_each_lost_text(texts, count)?,
            Storage::Slices(slices) => comparison.for_each_lost_number(slices, count)?,
        }
        counts.first_id = first_row.map(|row| old.part.file.ids()?.id(row)).transpose()?;
        Ok(counts)
    }
}

/// The texts or items that the changes give.
struct Given<'a> {
    piece: &'a Piece<'a>,
    /// If they are stored by row.
    reader: Option<TextReader<'a>>,
}

impl<'a> Given<'a> {
    fn of(piece: &'a Piece<'a>) -> Result<Self, FileError> {
        let reader = match piece.column.storage {
            Storage::Texts(texts) => Some(texts.reader()?),
            Storage::Dictionary(_) | Storage::Slices(_) => None,
        };
        Ok(Self { piece, reader })
    }

    /// Whether a row of the changes has the value with this key.
    fn has(&mut self, row: u32, key: &str) -> Result<bool, FileError> {
        if let Some(reader) = &mut self.reader {
            return Ok(reader.key(row)? == key);
        }
        if let Storage::Dictionary(values) = &self.piece.column.storage
            && let Some(place) = values.find(key)?
        {
            return values.members(place)?.contains(self.piece.part.file, row);
        }
        Ok(false)
    }
}

/// The old values of some rows, beside their new ones. Each method calls `visit` with the row of
/// every old value that is not among the new.
struct Comparison<'a> {
    old: &'a Piece<'a>,
    new: &'a Piece<'a>,
    rows: Mask,
    change_rows: &'a ChangeRows,
}

impl Comparison<'_> {
    fn for_each_lost_value(
        &self,
        values: Dictionary<'_>,
        mut visit: impl FnMut(u32),
    ) -> Result<(), FileError> {
        let (mut given, mut holders) = (Given::of(self.new)?, Vec::new());
        for place in 0..values.len() {
            let members = values.members(place)?.load_once(self.old.part.file)?;
            self.rows.for_each_in(&members, |row| holders.push(row));
            for row in holders.drain(..) {
                if !given.has(self.change_rows.get(row), values.key(place)?)? {
                    visit(row);
                }
            }
        }
        Ok(())
    }

    fn for_each_lost_text(
        &self,
        texts: TextColumn<'_>,
        mut visit: impl FnMut(u32),
    ) -> Result<(), FileError> {
        let (mut given, mut reader) = (Given::of(self.new)?, texts.reader()?);
        for row in self.rows.rows_after(0) {
            if !given.has(self.change_rows.get(row), &reader.key(row)?)? {
                visit(row);
            }
        }
        Ok(())
    }

    fn for_each_lost_number(
        &self,
        slices: Slices<'_>,
        mut visit: impl FnMut(u32),
    ) -> Result<(), FileError> {
        let (old, new) = (self.old, self.new);
        let mut domain = slices.domain;
        let mut new_keys = vec![None; new.part.file.rows() as usize];
        if let Storage::Slices(given) = new.column.storage
            && let Some(widest) = domain.widen(given.domain)
        {
            domain = widest;
            for_each_stored(new, &given, &new.kept(), |row, key| {
                new_keys[row as usize] = new.convert(key, given.domain, domain);
            })?;
        }
        for_each_stored(old, &slices, &self.rows, |row, key| {
            let new_key = new_keys[self.change_rows.get(row) as usize];
            if new_key.is_none() || new_key != old.convert(key, slices.domain, domain) {
                visit(row);
            }
        })
    }
}
