//! Sets aside the cells that a column has in a run.

use std::mem::take;
use std::ops::Range;

use super::grouping::Grouping;
use super::lexicon::{Dictionary, Lexicon};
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
use crate::value::domain::Domain;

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
    pub(super) dictionary_bytes: u64,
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
        (self.runs.len() * RUN_BYTES + self.survey.witnesses.texts.bytes()) as u64
    }
}

impl RawColumn {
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
        let mut weigh = |cells: &Cells, each: u64, lexicon: Option<(&Lexicon, u64)>| match lexicon {
            None if scattered == 0 => weights.add(run.rows, each),
            _ => cells.for_each(|record, code| {
                let text = lexicon.map_or(0, |(it, each)| it.texts.get(code).len() as u64 * each);
                weights.add_to(run.buckets[record as usize], scattered + each + text);
            }),
        };
        let values = if let Some(numbers) = numbers {
            weigh(&cells, cost::KEY, None);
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
            let values =
                self.spill_texts(run, earlier, &lexicon, &cells.codes.scattered(places))?;
            match values {
                _ if self.spilled.first_array.is_some() => {
                    weigh(&cells, cost::TEXT, Some((&lexicon, cost::ARRAY_BYTE)));
                }
                StoredValues::Codes(_) => weigh(&cells, cost::CODE, None),
                _ => weigh(&cells, cost::TEXT, Some((&lexicon, cost::TEXT_BYTE))),
            }
            values
        };
        let stored = StoredCells { grouping: grouping.map(Box::new), values };
        self.spilled.runs.push((run.number, stored));
        self.spilled.cells += cells.len() as u64;
        Ok(weights)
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
        let fits = spilled.dictionary.lexicon.bytes() + lexicon.bytes() <= run.dictionary_bytes;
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
