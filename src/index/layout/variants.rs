//! The other spellings of a dictionary's values, each with the rows that used it.

use std::ops::Range;

use super::{Sets, SetsWriter, StoredSet};
use crate::FileError;
use crate::store::{Damage, Packed, Record, RecordWriter, Strings, lower_bound};
use crate::value::texts::Texts;

/// Sorted by value, then by spelling. A row that is in no variant has its value's own spelling.
#[derive(Clone, Copy)]
pub(in crate::index) struct Variants<'a> {
    values: Packed<'a>,
    spellings: Strings<'a>,
    sets: Sets<'a>,
}

/// One other spelling of a value.
pub(in crate::index) struct Variant<'a> {
    /// The value's position in the dictionary.
    pub(in crate::index) value: u64,
    pub(in crate::index) spelling: &'a str,
    pub(in crate::index) members: StoredSet<'a>,
}

impl<'a> Variants<'a> {
    /// A column whose values have one spelling each ends before them.
    pub(super) fn read(record: &mut Record<'a>) -> Result<Option<Self>, FileError> {
        if record.is_at_end() {
            return Ok(None);
        }
        let (values, spellings) = (Packed::read(record)?, Strings::read(record)?);
        let sets = Sets::read(record)?;
        let is_aligned = values.len() == spellings.len() && values.len() == sets.len();
        record.body().require(is_aligned, Damage::Disagreement)?;
        Ok(Some(Self { values, spellings, sets }))
    }

    pub(super) fn len(&self) -> u64 {
        self.values.len()
    }

    pub(super) fn get(&self, position: u64) -> Result<Variant<'a>, FileError> {
        Ok(Variant {
            value: self.values.get(position)?,
            spelling: self.spellings.text(position)?,
            members: self.sets.get(position)?,
        })
    }

    /// The positions of one value's variants.
    pub(super) fn of(&self, value: u64) -> Result<Range<u64>, FileError> {
        let compare = |position| Ok(self.values.get(position)?.cmp(&value));
        let start = lower_bound(0..self.len(), compare)?;
        let mut end = start;
        while end < self.len() && compare(end)?.is_eq() {
            end += 1;
        }
        Ok(start..end)
    }
}

#[derive(Default)]
pub(super) struct VariantsWriter {
    values: Vec<u64>,
    spellings: Texts,
    sets: SetsWriter,
}

impl VariantsWriter {
    /// The caller adds the variant's one set.
    pub(super) fn push(&mut self, value: u64, spelling: &str) -> &mut SetsWriter {
        self.values.push(value);
        self.spellings.push(spelling);
        &mut self.sets
    }

    pub(super) fn finish(self, record: &mut RecordWriter) {
        if !self.values.is_empty() {
            Packed::write(record, self.values.iter().copied());
            Strings::write(record, self.spellings.iter());
            self.sets.finish(record);
        }
    }
}

/// The rows of one value, gathered spelling by spelling. A row keeps the first that it is given.
#[derive(Default)]
pub(in crate::index) struct SpelledRows<'a> {
    spellings: Vec<&'a str>,
    /// A row, and its spelling's position.
    cells: Vec<(u32, u32)>,
}

impl<'a> SpelledRows<'a> {
    /// Returns the number that [`add`](Self::add) knows the spelling by. Spellings may repeat.
    pub(in crate::index) fn spelling(&mut self, spelling: &'a str) -> u32 {
        self.spellings.push(spelling);
        self.spellings.len() as u32 - 1
    }

    #[inline]
    pub(in crate::index) fn add(&mut self, row: u32, spelling: u32) {
        self.cells.push((row, spelling));
    }

    /// All the rows, and each spelling in use with its own: the earliest, then the others sorted.
    pub(super) fn finish(mut self) -> (Vec<u32>, Vec<(&'a str, Vec<u32>)>) {
        // The stable sort takes linear time on a few ascending runs, which is the usual case.
        self.cells.sort_by_key(|&(row, _)| row);
        self.cells.dedup_by_key(|&mut (row, _)| row);
        let earliest = self.cells.iter().map(|&(_, spelling)| spelling).min();
        let earliest = earliest.map(|spelling| self.spellings[spelling as usize]);
        let order = |spelling: &'a str| (Some(spelling) != earliest, spelling);

        let mut groups = Vec::from_iter(self.spellings.iter().map(|&text| (text, Vec::new())));
        groups.sort_by_key(|&(text, _)| order(text));
        groups.dedup_by_key(|&mut (text, _)| text);
        let group_of = |&text| groups.partition_point(|&(other, _)| order(other) < order(text));
        let positions = Vec::from_iter(self.spellings.iter().map(group_of));
        for &(row, spelling) in &self.cells {
            groups[positions[spelling as usize]].1.push(row);
        }
        groups.retain(|(_, rows)| !rows.is_empty());
        (self.cells.iter().map(|&(row, _)| row).collect(), groups)
    }
}
