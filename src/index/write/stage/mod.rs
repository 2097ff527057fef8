//! Profiles on their way into an index, held by column with each distinct value stored once.
//!
//! A *record* is one unit of input, such as a CSV row; records are numbered from 0. A *row* is a
//! profile's position in the index. They differ once two records share an id.

mod append;
mod codes;
mod conform;
mod draft;
mod ints;
mod keys;
mod names;
mod numbers;
mod profiles;
#[cfg(feature = "ingest")]
mod spilling;

pub(super) use append::Checked;
pub(crate) use draft::{Draft, Typing};
pub(crate) use ints::Ints;
pub(super) use names::{Name, Names};
pub(crate) use numbers::Numbers;
pub(crate) use profiles::{IdList, Profiles};
#[cfg(feature = "ingest")]
pub(crate) use spilling::TABLE_BYTES;

use crate::index::{EventRoles, Repeats};
use crate::value::Shape;
use crate::value::texts::Texts;
use crate::{Schema, TimeZone};

/// The cells of a batch that are coded at a time. What their lookups load stays in the cache.
const STRETCH: usize = 256;

/// The zone that times are read in.
pub(crate) fn zone_or_utc(zone: Option<&TimeZone>) -> &TimeZone {
    static UTC: TimeZone = TimeZone::UTC;
    zone.unwrap_or(&UTC)
}

/// The most threads worth using for columns that have these numbers of cells.
pub(crate) fn threads_for_cells(columns: impl ExactSizeIterator<Item = usize>) -> usize {
    /// Far more work than waking a thread.
    const CELLS_EACH: usize = 1 << 15;
    columns.len().min(columns.sum::<usize>() / CELLS_EACH)
}

#[derive(Default)]
pub(crate) struct Staged {
    pub(crate) profiles: Profiles,
    /// In the order they are shown. No two names fold to the same key.
    pub(crate) columns: Vec<Column>,
    /// If each record is an event of its profile, so that the columns and options are the log's.
    pub(crate) events: Option<EventRoles>,
    /// What becomes of events that the index holds already.
    pub(crate) repeats: Repeats,
    /// What queries call the id, if the input named it.
    pub(crate) id_name: Option<String>,
    /// Whether a later value of a one-valued attribute replaces an earlier, or conflicts with it.
    /// So it is for two events with one event id.
    pub(crate) last_wins: bool,
    pub(crate) time_zone: Option<TimeZone>,
    /// The schema that a new index is to keep. `columns` are its attributes, or its events' columns.
    pub(crate) schema: Option<Schema>,
    /// A record that the index keeps for whoever read the input, so that updates are read alike.
    pub(crate) input_options: Option<Vec<u8>>,
}

pub(crate) struct Column {
    pub(crate) name: String,
    /// Lists hold texts, integers or dates; tags hold categories.
    pub(crate) shape: Shape,
    /// Whether its times were written with offsets other than UTC.
    pub(crate) has_offsets: bool,
    /// Whether its kind was declared, so that no edit widens it.
    pub(crate) is_declared: bool,
    pub(crate) values: Values,
    pub(crate) cells: Cells,
}

/// What each code in a column stands for. Several codes may mean one value, or a missing one.
pub(crate) enum Values {
    Numbers(Numbers),
    Texts {
        texts: Texts,
        /// The codes that stand for a missing value.
        missing: Vec<u32>,
        /// Whether the kind is `exact` rather than `category`.
        exact: bool,
    },
}

/// Pairs of a record and a value's code, in the order of the input. A record that does not mention
/// the column has no cell; one with a list has a cell for each item, or a missing one if it is empty.
#[derive(Default)]
pub(crate) struct Cells {
    pub(crate) records: Ints,
    pub(crate) codes: Ints,
}

impl Cells {
    #[inline]
    pub(crate) fn push(&mut self, record: u32, code: u32) {
        self.records.push(record);
        self.codes.push(code);
    }

    pub(crate) fn len(&self) -> usize {
        self.codes.len()
    }

    /// The first record that has this code. It takes a pass over the cells.
    pub(crate) fn first_record_with(&self, code: u32) -> Option<u32> {
        self.codes.iter().position(|other| other == code).map(|cell| self.records.get(cell))
    }

    /// Calls `visit` with each record and code.
    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(u32, u32)) {
        // Widening a stretch at a time keeps the choice of width out of the loop.
        const CELLS: usize = 1024;
        let (mut records, mut codes) = ([0; CELLS], [0; CELLS]);
        for start in (0..self.len()).step_by(CELLS) {
            let count = CELLS.min(self.len() - start);
            self.records.read(start, &mut records[..count]);
            self.codes.read(start, &mut codes[..count]);
            records.iter().zip(&codes[..count]).for_each(|(&record, &code)| visit(record, code));
        }
    }
}
