//! The ids of runs: how they are stored, and what all of them together show of their spelling.

use std::ops::Range;

use super::grouping::{Pick, bucket_of};
use super::packed::{Packed, PackedTexts, PackedView, TextsView, bounds};
use super::store::Store;
use crate::index::write::stage::{IdList, Ints, Profiles};
use crate::ingest::location::LineMap;
use crate::ingest::respelled_ids::{self, whole_float};
use crate::ingest::{IngestError, Location, Problem, totals};
use crate::io::spill::SpillError;
use crate::sys::threads;
use crate::value::code_table::WARM_KEYS;
use crate::{Id, IdMatching, IndexError};

/// The first id of each sort that [`respelled_ids`] tells apart. It decides on these as on all.
pub(super) struct IdWitnesses {
    pub(super) matching: IdMatching,
    /// Each with its traits and its record, in the order of the input.
    firsts: Vec<(u8, u64, String)>,
    /// Whether `17850.0` is `17850`, by the ids so far.
    pub(super) are_floats: bool,
    /// The first that is the label of a total, and its record.
    pub(super) first_label: Option<(u64, String)>,
    /// Whether all are numbers, each above the one before. If so, `last` is the last.
    pub(super) ascend: bool,
    last: Option<u64>,
}

impl IdWitnesses {
    pub(super) fn new(matching: IdMatching) -> Self {
        let firsts = Vec::new();
        Self { matching, firsts, are_floats: false, first_label: None, ascend: true, last: None }
    }

    /// Takes in a run that starts at the record `first`, and tells whether it has ids like `17850.0`.
    pub(super) fn add(&mut self, profiles: &Profiles, first: u64) -> bool {
        self.follow_order(profiles);
        let (known, mut has_floats) = (self.firsts.len(), false);
        let mut are_met = [false; 1 << u8::BITS];
        for &(traits, ..) in &self.firsts {
            are_met[usize::from(traits)] = true;
        }
        let mut meet = |id: &str, row: u32| {
            let first_of = || {
                let record = profiles.rows.iter().position(|other| other == row);
                (first + record.expect("every id came from a record") as u64, id.to_owned())
            };
            let traits = respelled_ids::traits(id);
            if !std::mem::replace(&mut are_met[usize::from(traits)], true) {
                let (record, id) = first_of();
                self.firsts.push((traits, record, id));
            }
            if self.first_label.is_none() && totals::is_plain_label(id) {
                self.first_label = Some(first_of());
            }
            has_floats |= whole_float(id).is_some();
        };
        match &profiles.ids {
            IdList::Texts(ids) => ids.texts().iter().zip(0..).for_each(|(id, row)| meet(id, row)),
            numbers => meet(&numbers.get(0).to_string(), 0),
        }
        if self.firsts.len() > known {
            let nowhere = |_| Location { source: String::new(), line: None };
            self.are_floats = self.restore("", nowhere).unwrap_or(false);
        }
        has_floats
    }

    fn follow_order(&mut self, profiles: &Profiles) {
        let are_sorted = match &profiles.ids {
            IdList::Consecutive { .. } => true,
            IdList::Numbers(numbers) => numbers.ids.is_sorted(),
            IdList::Texts(_) => false,
        };
        let [first, last] = [0, profiles.ids.len() - 1].map(|row| profiles.ids.get(row).as_u64());
        self.ascend &= are_sorted && profiles.ids.len() == profiles.records() && self.last < first;
        self.last = last;
    }

    /// Refuses ids that have lost their spelling.
    pub(super) fn check(
        &self,
        column: &str,
        locate: impl Fn(u64) -> Location,
    ) -> Result<(), IngestError> {
        self.restore(column, locate).map(drop)
    }

    /// Whether any id is respelled.
    fn restore(&self, column: &str, locate: impl Fn(u64) -> Location) -> Result<bool, IngestError> {
        let mut profiles = Profiles::new(self.matching);
        for (.., id) in &self.firsts {
            profiles.push_text(id).map_err(Problem::from)?;
        }
        let ids = |profiles: &Profiles| {
            Vec::from_iter((0..profiles.records()).map(|record| profiles.id_of(record)))
        };
        let before = ids(&profiles);
        let lines = LineMap::of((0..).zip(self.firsts.iter().map(|first| locate(first.1))));
        respelled_ids::restore(&mut profiles, None, column, &lines)?;
        Ok(ids(&profiles) != before)
    }
}

#[inline]
fn restored(id: &str, are_floats: bool) -> &str {
    if are_floats { whole_float(id).unwrap_or(id) } else { id }
}

#[inline]
fn hash_of_number(id: u64) -> u64 {
    Id::hash_of_text(itoa::Buffer::new().format(id))
}

/// The bucket of each record's id.
pub(super) fn buckets(profiles: &Profiles, are_floats: bool) -> Vec<u16> {
    const ROWS_EACH: usize = 1 << 16;
    let hash_of = |row: usize| match &profiles.ids {
        IdList::Consecutive { first, .. } => hash_of_number(first + row as u64),
        IdList::Numbers(numbers) => hash_of_number(numbers.ids[row]),
        IdList::Texts(ids) => Id::hash_of_text(restored(ids.texts().get(row as u32), are_floats)),
    };
    let mut by_row = vec![0; profiles.ids.len() as usize];
    let tasks = by_row.chunks_mut(ROWS_EACH).enumerate();
    threads::map(tasks.len(), tasks, |(task, buckets)| {
        for (bucket, row) in buckets.iter_mut().zip(task * ROWS_EACH..) {
            *bucket = bucket_of(hash_of(row));
        }
    });
    match &profiles.rows {
        Ints::Counting(_) => by_row,
        rows => rows.iter().map(|row| by_row[row as usize]).collect(),
    }
}

/// The id of each row of a run.
pub(super) enum StoredIds {
    Numbers(Packed),
    Texts(PackedTexts),
}

/// A stretch of [`StoredIds`].
pub(super) enum IdsView<'a> {
    Numbers(PackedView<'a>),
    Texts { texts: TextsView<'a>, are_floats: bool },
}

impl StoredIds {
    /// Writes the id of each record at its place.
    pub(super) fn write(
        store: &Store,
        profiles: &Profiles,
        places: &[u32],
    ) -> Result<Self, SpillError> {
        let rows = profiles.rows.scattered(places);
        let rows = rows.iter();
        match &profiles.ids {
            &IdList::Consecutive { first, len } => {
                let ids = rows.map(|row| first + u64::from(row));
                Packed::write(store, first..=first + u64::from(len - 1), ids).map(Self::Numbers)
            }
            IdList::Numbers(numbers) => {
                let ids = rows.map(|row| numbers.ids[row as usize]);
                Packed::write(store, bounds(numbers.ids.iter().copied()), ids).map(Self::Numbers)
            }
            IdList::Texts(ids) => {
                let ids = Vec::from_iter(rows.map(|row| ids.texts().get(row)));
                PackedTexts::write(store, &ids).map(Self::Texts)
            }
        }
    }

    pub(super) fn read(
        &self,
        store: &Store,
        rows: Range<usize>,
        are_floats: bool,
    ) -> Result<IdsView<'_>, SpillError> {
        Ok(match self {
            Self::Numbers(numbers) => IdsView::Numbers(numbers.read(store, rows)?),
            Self::Texts(texts) => IdsView::Texts { texts: texts.read(store, rows)?, are_floats },
        })
    }
}

impl IdsView<'_> {
    #[inline]
    pub(super) fn hash(&self, offset: u32) -> u64 {
        match self {
            Self::Numbers(numbers) => hash_of_number(numbers.get(offset)),
            Self::Texts { texts, are_floats } => {
                Id::hash_of_text(restored(texts.get(offset), *are_floats))
            }
        }
    }

    /// Adds a record to `profiles` for each of `picks`.
    pub(super) fn push_to(
        &self,
        profiles: &mut Profiles,
        picks: &[Pick],
    ) -> Result<(), IndexError> {
        for picks in picks.chunks(WARM_KEYS) {
            match self {
                Self::Numbers(numbers) => {
                    let mut ids = picks.iter().map(|pick| numbers.get(pick.offset()));
                    profiles.warm_numbers(ids.clone());
                    ids.try_for_each(|id| profiles.push_number(id).map(drop))?;
                }
                Self::Texts { texts, are_floats } => {
                    let mut ids =
                        picks.iter().map(|it| restored(texts.get(it.offset()), *are_floats));
                    profiles.warm(ids.clone());
                    ids.try_for_each(|id| profiles.push_text(id).map(drop))?;
                }
            }
        }
        Ok(())
    }
}
