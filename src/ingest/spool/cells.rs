//! Sets aside the cells that a column has in a run.

use std::mem::take;
use std::ops::Range;

use super::grouping::Grouping;
use super::items::{FewItems, rough_items};
use super::lexicon::{Dictionary, Lexicon};
use super::options::Budget;
use super::packed::{Packed, PackedTexts, bounds};
use super::plan::{Weights, cost};
use super::store::Store;
use super::survey::{Origin, Survey};
use crate::Bitmap;
use crate::index::write::stage::{Cells, Draft, Ints, Numbers};
use crate::ingest::column::RawColumn;
use crate::ingest::finish::Earlier;
use crate::ingest::{totals, typed};
use crate::io::spill::SpillError;
use crate::value::Shape;
use crate::value::domain::Domain;

/// How many times more room arrays need than other text, as each item becomes a text of its own.
const UNPACKING: u64 = 4;

/// What a column has in the runs so far. Its records count from the start of the input.
#[derive(Default)]
pub(in crate::ingest) struct Spilled {
    /// Each with the number of its run, ascending.
    pub(super) runs: Vec<(usize, StoredCells)>,
    /// The values that sources have from their folders, which are known only when a source ends.
    pub(super) folders: Vec<(Range<u64>, String)>,
    /// The record after the last that has a cell, or 0.
    pub(in crate::ingest) end: u64,
    pub(super) cells: u64,
    pub(super) dictionary: Dictionary,
    /// Whether the texts have outgrown the dictionary, so that later runs hold their own.
    is_overgrown: bool,
    items: FewItems,
    pub(super) survey: Survey,
    pub(super) first_array: Option<u64>,
    /// Whether its arrays proved to be flat, and are read as lists.
    pub(super) is_unpacked: bool,
    pub(super) first_with_comma: Option<(u64, String)>,
    /// The first cell that is the label of a total, if the column is one that may have such.
    pub(super) first_label: Option<(u64, String)>,
}

pub(super) struct StoredCells {
    /// `None` if each row has one cell, so that the cells are in the order of the rows.
    pub(super) grouping: Option<Box<Grouping>>,
    pub(super) values: StoredValues,
}

/// Each has an item for each cell.
pub(super) enum StoredValues {
    /// In the column's dictionary.
    Codes(Packed),
    Texts(Box<StoredTexts>),
    /// From typed sources.
    Keys(Box<StoredKeys>),
}

pub(super) struct StoredTexts {
    pub(super) texts: PackedTexts,
    pub(super) are_typed: Packed,
}

pub(super) struct StoredKeys {
    pub(super) domain: Domain,
    /// With the sign bit flipped, so that small ones of either sign lie close together.
    pub(super) keys: Packed,
    pub(super) are_missing: Packed,
}

/// A run while it is being set aside.
pub(super) struct NewRun<'a> {
    pub(super) store: &'a Store,
    pub(super) number: usize,
    pub(super) first: u64,
    /// By record.
    pub(super) buckets: &'a [u16],
    /// Each record's place in the order that they are stored in.
    pub(super) places: &'a [u32],
    /// How many records each bucket has.
    pub(super) rows: &'a Weights,
    pub(super) budget: Budget,
    pub(super) dictionary_bytes: u64,
}

/// What each cell of a run adds to the memory of its part.
enum Weight {
    Same(u64),
    ByCode(Vec<u64>),
}

impl Weight {
    #[inline]
    fn of(&self, code: u32) -> u64 {
        match self {
            Self::Same(weight) => *weight,
            Self::ByCode(weights) => weights[code as usize],
        }
    }
}

impl Spilled {
    /// Gives these `records`, which are all in runs, the value that their folder names.
    pub(super) fn add_folder(&mut self, records: Range<u64>, runs: Range<usize>, value: &str) {
        (self.end, self.cells) = (records.end, self.cells + records.end - records.start);
        runs.for_each(|run| self.survey.forget(Origin::Run(run)));
        self.folders.push((records, value.to_owned()));
    }

    /// Roughly its memory, without the dictionary.
    pub(super) fn bytes(&self) -> u64 {
        const RUN_BYTES: usize = 256;
        (self.runs.len() * RUN_BYTES + self.survey.witnesses.texts.bytes() + self.items.bytes())
            as u64
    }

    /// What it adds to the memory of any part, however few rows that has.
    pub(super) fn cost_of_each_part(&self) -> u64 {
        cost::COLUMN + self.dictionary.cost + self.items.cost
    }
}

impl RawColumn {
    /// What its cells count for in the size of a run.
    pub(super) fn bytes_in_run(&self) -> u64 {
        let has_arrays = self.first_array.is_some() || self.spilled.first_array.is_some();
        self.bytes() as u64 * if has_arrays { UNPACKING } else { 1 }
    }

    /// Moves the cells into `run`, and returns what they add to the memory that parts need.
    pub(super) fn spill(
        &mut self,
        run: &NewRun,
        earlier: Earlier,
        may_have_label: bool,
    ) -> Result<Weights, SpillError> {
        let typed = self.take_marks(run);
        let (numbers, cells) =
            self.source_type.draft.as_mut().and_then(Draft::take_numbers).unzip();
        let mut cells = cells.unwrap_or_else(|| take(&mut self.cells));
        let mut weights = Weights::default();
        if cells.len() == 0 {
            return Ok(weights);
        }
        let rows = run.buckets.len();
        let (grouping, own_places) = match cells.records {
            Ints::Counting(len) if len as usize == rows => (None, None),
            _ => Some(Grouping::write(run.store, &cells.records, run.buckets)?).unzip(),
        };
        let places = own_places.as_deref().unwrap_or(run.places);
        let scattered = if grouping.is_some() { cost::SCATTERED } else { 0 };
        let mut weigh = |cells: &Cells, each: Weight| match each {
            Weight::Same(each) if scattered == 0 => weights.add(run.rows, each),
            _ => cells.for_each(|record, code| {
                weights.add_to(run.buckets[record as usize], scattered + each.of(code));
            }),
        };
        let values = if let Some(numbers) = numbers {
            weigh(&cells, self.weight_of_keys(run, &numbers));
            let codes = cells.codes.scattered(places);
            StoredValues::Keys(StoredKeys::write(run.store, &numbers, &codes)?.into())
        } else {
            let mut texts = take(&mut self.texts).into_texts();
            let are_typed = typed::separate(&typed, &mut texts, &mut cells);
            let lexicon = Lexicon::new(texts, are_typed, &cells, run.first);
            if may_have_label && self.spilled.first_label.is_none() {
                let is_label =
                    |it: &str| totals::is_plain_label(it) && !self.options.is_missing(it.trim());
                self.spilled.first_label = lexicon.find(is_label);
            }
            if self.spilled.first_array.is_some() {
                let items = lexicon.texts.iter().flat_map(rough_items);
                self.spilled.items.add(items.map(|it| (it, it.len())), run.dictionary_bytes);
            }
            let values =
                self.spill_texts(run, earlier, &lexicon, &cells.codes.scattered(places))?;
            weigh(&cells, self.weight_of_texts(run, &lexicon, &values));
            values
        };
        let stored = StoredCells { grouping: grouping.map(Box::new), values };
        self.spilled.runs.push((run.number, stored));
        self.spilled.cells += cells.len() as u64;
        Ok(weights)
    }

    fn weight_of_keys(&mut self, run: &NewRun, numbers: &Numbers) -> Weight {
        /// The length of a number as a key of a dictionary.
        const KEY_BYTES: usize = 16;
        let items = &mut self.spilled.items;
        if self.shape != Shape::One {
            items.add(numbers.keys.iter().map(|key| (key, KEY_BYTES)), run.dictionary_bytes);
        }
        Weight::Same(if items.is_overgrown { cost::of_term(KEY_BYTES) } else { cost::KEY })
    }

    /// Texts that are not known to be few may all differ, within any one part.
    fn weight_of_texts(&self, run: &NewRun, lexicon: &Lexicon, stored: &StoredValues) -> Weight {
        let texts = lexicon.texts.iter();
        if self.spilled.first_array.is_some() {
            let may_be_new =
                |it| if self.spilled.items.is_overgrown { rough_items(it).count() } else { 0 };
            Weight::ByCode(texts.map(|it| cost::of_array(it.len(), may_be_new(it))).collect())
        } else if let StoredValues::Codes(_) = stored {
            Weight::Same(cost::CODE)
        } else if self.shape == Shape::One {
            Weight::ByCode(texts.map(|it| cost::of_text(it.len(), run.budget)).collect())
        } else {
            Weight::ByCode(texts.map(|it| cost::of_term(it.len())).collect())
        }
    }

    /// Moves what names a record of `run` to the runs, and returns its records that are typed.
    /// Rows are marked before they are added, so later marks stay, for the next run.
    fn take_marks(&mut self, run: &NewRun) -> Bitmap {
        let (len, spilled) = (run.buckets.len() as u32, &mut self.spilled);
        let in_input = |record: u32| run.first + u64::from(record);
        if let Some(record) = self.last_record.take() {
            spilled.end = in_input(record) + 1;
        }
        if let Some((record, cell)) = self.first_with_comma.take() {
            spilled.first_with_comma.get_or_insert((in_input(record), cell));
        }
        if let Some(record) = self.first_array.take_if(|record| *record < len) {
            spilled.first_array.get_or_insert(in_input(record));
        }
        self.first_array = self.first_array.map(|record| record - len);
        let typed = take(&mut self.typed);
        self.typed = typed.iter().filter_map(|record| record.checked_sub(len.into())).collect();
        typed
    }

    /// Writes cells whose `codes` are those of `lexicon`.
    fn spill_texts(
        &mut self,
        run: &NewRun,
        earlier: Earlier,
        lexicon: &Lexicon,
        codes: &Ints,
    ) -> Result<StoredValues, SpillError> {
        let codes = codes.iter();
        let spilled = &mut self.spilled;
        let room = run.dictionary_bytes / if spilled.items.is_overgrown { UNPACKING } else { 1 };
        let fits = spilled.dictionary.lexicon.bytes() + lexicon.bytes() <= room;
        if fits && !spilled.is_overgrown {
            let shared = spilled.dictionary.add(lexicon);
            let last = spilled.dictionary.lexicon.len() as u64 - 1;
            let codes = codes.map(|code| shared[code as usize].into());
            return Packed::write(run.store, 0..=last, codes).map(StoredValues::Codes);
        }

        // The texts are at hand now, and would have to be read back at the end.
        let mut survey = take(&mut spilled.survey);
        if !std::mem::replace(&mut spilled.is_overgrown, true) {
            survey.hear(self, earlier, Origin::Dictionary, &self.spilled.dictionary.lexicon);
        }
        survey.hear(self, earlier, Origin::Run(run.number), lexicon);
        self.spilled.survey = survey;

        let has_typed = lexicon.are_typed.contains(&true);
        let are_typed = codes.clone().map(|code| lexicon.are_typed[code as usize].into());
        let are_typed = Packed::write(run.store, 0..=has_typed.into(), are_typed)?;
        let texts = Vec::from_iter(codes.map(|code| lexicon.texts.get(code)));
        let texts = PackedTexts::write(run.store, &texts)?;
        Ok(StoredValues::Texts(StoredTexts { texts, are_typed }.into()))
    }
}

impl StoredKeys {
    fn write(store: &Store, numbers: &Numbers, codes: &Ints) -> Result<Self, SpillError> {
        let flipped = |key: i64| (key ^ i64::MIN).cast_unsigned();
        let bounds = bounds(numbers.keys.iter().flatten().copied().map(flipped));
        let keys = codes.iter().map(|code| numbers.keys[code as usize]);
        let (least, has_missing) = (*bounds.start(), numbers.keys.contains(&None));
        let are_missing = keys.clone().map(|key| key.is_none().into());
        Ok(Self {
            domain: numbers.domain,
            are_missing: Packed::write(store, 0..=has_missing.into(), are_missing)?,
            keys: Packed::write(store, bounds, keys.map(|key| key.map_or(least, flipped)))?,
        })
    }

    /// The values at these `offsets` in a stretch of cells, in `domain`, which holds them all.
    pub(super) fn read(
        &self,
        store: &Store,
        cells: Range<usize>,
        offsets: &[u32],
        domain: Domain,
    ) -> Result<Numbers, SpillError> {
        let are_missing = self.are_missing.read(store, cells.clone())?;
        let keys = self.keys.read(store, cells)?;
        let key =
            |&it: &u32| (are_missing.get(it) == 0).then(|| keys.get(it).cast_signed() ^ i64::MIN);
        let mut numbers = Numbers { domain: self.domain, keys: offsets.iter().map(key).collect() };
        if numbers.convert(domain) { Ok(numbers) } else { Err(store.damaged()) }
    }
}
