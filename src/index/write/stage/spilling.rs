//! What a build in parts needs to measure staged rows and to set them aside.

use std::mem::take;

use super::codes::Codes;
use super::{Cells, Draft, IdList, Ints, Numbers, Profiles};
use crate::value::domain::Domain;

/// For each key of a hash table, with its vacant slots.
pub(crate) const TABLE_BYTES: usize = 20;

impl Ints {
    /// The memory that the values fill.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Counting(_) => 0,
            Self::Bytes(values) => size_of_val(&**values),
            Self::Shorts(values) => size_of_val(&**values),
            Self::Words(values) => size_of_val(&**values),
        }
    }

    /// Keeps the first `len`, of which there are at least that many.
    pub(crate) fn truncate(&mut self, len: u32) {
        match self {
            Self::Counting(count) => *count = len,
            Self::Bytes(values) => values.truncate(len as usize),
            Self::Shorts(values) => values.truncate(len as usize),
            Self::Words(values) => values.truncate(len as usize),
        }
    }
}

impl Cells {
    pub(crate) fn bytes(&self) -> usize {
        self.records.bytes() + self.codes.bytes()
    }
}

impl Profiles {
    /// Roughly their memory.
    pub(crate) fn bytes(&self) -> usize {
        let table = self.ids.len() as usize * TABLE_BYTES;
        let ids = match &self.ids {
            IdList::Consecutive { .. } => 0,
            IdList::Numbers(numbers) => size_of_val(&*numbers.ids) + table,
            IdList::Texts(texts) => texts.texts().bytes() + table,
        };
        ids + self.rows.bytes()
    }
}

impl Draft {
    /// Roughly its memory.
    pub(crate) fn bytes(&self) -> usize {
        let values = match &self.codes {
            Codes::Texts { texts, .. } => texts.texts().bytes(),
            Codes::Numbers(codes) => {
                let shared = codes.table.as_ref().map_or(0, |table| table.capacity());
                size_of_val(&*codes.numbers.keys) + shared * size_of::<(Option<i64>, u32)>()
            }
        };
        values + self.cells.bytes()
    }

    /// Takes the cells so far, unless they are text. Later ones fit, or not, as if these were there.
    pub(crate) fn take_numbers(&mut self) -> Option<(Numbers, Cells)> {
        let Codes::Numbers(codes) = &mut self.codes else { return None };
        let (domain, keys) = (codes.numbers.domain, take(&mut codes.numbers.keys));
        codes.table = Some(Default::default());
        if let Domain::Decimal(scale) = domain {
            // The extremes limit the places that can be added, and the finest those that can go.
            let present = || keys.iter().flatten().copied();
            let zeros =
                |key: &i64| (1..=scale).take_while(|&it| key % 10_i64.pow(it.into()) == 0).count();
            codes.numbers.keys =
                vec![present().min(), present().max(), present().min_by_key(zeros)];
            // A table that is given up keeps only the keys that have cells.
            codes.table = None;
        }
        Some((Numbers { domain, keys }, take(&mut self.cells)))
    }
}
