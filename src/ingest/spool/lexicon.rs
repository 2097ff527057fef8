//! Some of a column's texts in the order of the input, with where each was first met and how often.

use std::ops::Range;

use super::plan::cost;
use crate::index::write::stage::Cells;
use crate::ingest::column::items_of_array;
use crate::value::code_table::CodeTable;
use crate::value::texts::Texts;

/// A cell's position in the whole input: its record, and its position among that record's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(u64);

impl Place {
    /// A record of text has too few bytes for more items.
    const ITEM_BITS: u32 = 23;

    fn new(record: u64, item: usize) -> Self {
        Self(record << Self::ITEM_BITS | (item as u64).min((1 << Self::ITEM_BITS) - 1))
    }

    pub(super) fn record(self) -> u64 {
        self.0 >> Self::ITEM_BITS
    }
}

/// Each list has an item for each text. Texts may repeat.
#[derive(Clone, Default)]
pub(super) struct Lexicon {
    pub(super) texts: Texts,
    pub(super) are_typed: Vec<bool>,
    /// Ascending.
    pub(super) places: Vec<Place>,
    pub(super) counts: Vec<u64>,
}

impl Lexicon {
    /// The `texts` of `cells`, whose records count from `first`. `are_typed` may be empty.
    pub(super) fn new(texts: Texts, mut are_typed: Vec<bool>, cells: &Cells, first: u64) -> Self {
        are_typed.resize(texts.len(), false);
        let (mut places, mut previous, mut item) = (Vec::with_capacity(texts.len()), None, 0);
        for (record, code) in cells.records.iter().zip(cells.codes.iter()) {
            item = if previous.replace(record) == Some(record) { item + 1 } else { 0 };
            // Codes are given in order of first sight.
            if code as usize == places.len() {
                places.push(Place::new(first + u64::from(record), item));
                if places.len() == texts.len() {
                    break;
                }
            }
        }
        let mut counts = vec![0; texts.len()];
        cells.for_each(|_, code| counts[code as usize] += 1);
        debug_assert_eq!(places.len(), texts.len());
        Self { texts, are_typed, places, counts }
    }

    pub(super) fn len(&self) -> usize {
        self.texts.len()
    }

    /// Its memory as a dictionary.
    pub(super) fn bytes(&self) -> u64 {
        const BYTES_EACH: usize = 36;
        (self.texts.bytes() + self.len() * BYTES_EACH) as u64
    }

    /// The first text that is `wanted`, and its record.
    pub(super) fn find(&self, wanted: impl Fn(&str) -> bool) -> Option<(u64, String)> {
        let (text, place) = self.texts.iter().zip(&self.places).find(|(text, _)| wanted(text))?;
        Some((place.record(), text.to_owned()))
    }

    /// Its texts and those of `other` at these `positions`, in order. A cell that is in both comes
    /// once. It is quick if `self` is short.
    pub(super) fn merged(&self, other: &Self, positions: Range<usize>) -> Self {
        let (mut merged, mut next) = (Self::default(), positions.start);
        for (own, place) in self.places.iter().enumerate() {
            let end = next + other.places[next..positions.end].partition_point(|it| it <= place);
            merged.extend_from(other, next..end);
            next = end;
            let mut rivals =
                (positions.start..end).rev().take_while(|&it| other.places[it] == *place);
            if !rivals.any(|rival| other.texts.get(rival as u32) == self.texts.get(own as u32)) {
                merged.extend_from(self, own..own + 1);
            }
        }
        merged.extend_from(other, next..positions.end);
        merged
    }

    /// The distinct items of its texts, unless one is an array that is not flat.
    pub(super) fn unpacked(&self) -> Option<Self> {
        let mut unpacked = Dictionary::default();
        for (position, text) in self.texts.iter().enumerate() {
            for (item, text) in items_of_array(text)?.iter().enumerate() {
                let place = Place::new(self.places[position].record(), item);
                unpacked.add_text(text, self.are_typed[position], place, self.counts[position]);
            }
        }
        Some(unpacked.lexicon)
    }

    fn push(&mut self, text: &str, is_typed: bool, place: Place, count: u64) {
        self.texts.push(text);
        self.are_typed.push(is_typed);
        self.places.push(place);
        self.counts.push(count);
    }

    fn extend_from(&mut self, other: &Self, positions: Range<usize>) {
        self.texts.extend_from(&other.texts, positions.clone());
        self.are_typed.extend_from_slice(&other.are_typed[positions.clone()]);
        self.places.extend_from_slice(&other.places[positions.clone()]);
        self.counts.extend_from_slice(&other.counts[positions]);
    }
}

/// The distinct texts that the runs of a column share, for as long as they are few.
#[derive(Default)]
pub(super) struct Dictionary {
    pub(super) lexicon: Lexicon,
    table: CodeTable,
    /// What a part needs if it has them all.
    pub(super) cost: u64,
}

impl Dictionary {
    /// Takes in the texts of a later run, and returns their codes.
    pub(super) fn add(&mut self, run: &Lexicon) -> Vec<u32> {
        let add =
            |(at, text)| self.add_text(text, run.are_typed[at], run.places[at], run.counts[at]);
        run.texts.iter().enumerate().map(add).collect()
    }

    #[inline]
    fn add_text(&mut self, text: &str, is_typed: bool, place: Place, count: u64) -> u32 {
        let Self { lexicon, table, cost } = self;
        let is_it =
            |code| lexicon.texts.get(code) == text && lexicon.are_typed[code as usize] == is_typed;
        let code = table.find(&text, is_it).unwrap_or_else(|| {
            let code = lexicon.len() as u32;
            table.insert(&text, code);
            lexicon.push(text, is_typed, place, 0);
            *cost += cost::of_term(text.len());
            code
        });
        lexicon.counts[code as usize] += count;
        code
    }
}
