//! Reads back the cells that a column has in some rows of the runs.

use std::borrow::Cow;
use std::ops::Range;

use super::cells::{StoredCells, StoredValues};
use super::lexicon::Lexicon;
use super::runs::{Runs, Slice};
use super::survey::Origin;
use crate::index::write::stage::{Cells, Ints, Numbers};
use crate::ingest::Problem;
use crate::ingest::column::RawColumn;
use crate::ingest::error::Fault;
use crate::ingest::rows::Rows;
use crate::ingest::totals::Sum;
use crate::io::spill::SpillError;
use crate::value::Shape;
use crate::value::domain::Domain;

/// Which cells to read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    All,
    NotInDictionary,
}

/// A code of the dictionary that no cell has had yet.
const UNSEEN: u32 = u32::MAX;

impl RawColumn {
    /// The column as if only the rows of `slices` had been read, with its arrays unpacked.
    pub(super) fn load(&self, runs: &Runs, slices: &[Slice]) -> Result<Self, Problem> {
        let mut column = self.load_some(runs, slices, Wanted::All)?;
        if self.spilled.is_unpacked {
            column.unpack_arrays();
        }
        Ok(column)
    }

    /// The same for a column that has only typed values, all of which `domain` holds.
    pub(super) fn load_keys(
        &self,
        runs: &Runs,
        slices: &[Slice],
        domain: Domain,
    ) -> Result<(Numbers, Cells), Problem> {
        let (mut numbers, mut records) = (Numbers { domain, keys: Vec::new() }, Ints::default());
        for slice in slices {
            if let Some(stored @ StoredCells { values: StoredValues::Keys(keys), .. }) =
                self.stored_in(slice.run)
            {
                let (cells, offsets) = stored.pick(runs, slice, &mut records)?;
                numbers.keys.extend(keys.read(&runs.store, cells, &offsets, domain)?.keys);
            }
        }
        let codes = Ints::Counting(numbers.keys.len() as u32);
        Ok((numbers, Cells { records, codes }))
    }

    /// Where its texts are. Between them, these have each cell once.
    pub(super) fn origins(&self, runs: &Runs) -> Vec<Origin> {
        let mut origins = vec![Origin::Dictionary];
        for (run, stored) in &self.spilled.runs {
            match stored.values {
                StoredValues::Codes(_) => {}
                StoredValues::Keys(_) if self.source_type.printed.is_none() => {}
                _ => origins.push(Origin::Run(*run)),
            }
        }
        for (records, _) in &self.spilled.folders {
            origins.extend(runs.holding(records).map(Origin::Run));
        }
        origins.sort_unstable();
        origins.dedup();
        origins
    }

    pub(super) fn lexicon(&self, runs: &Runs, origin: Origin) -> Result<Cow<'_, Lexicon>, Problem> {
        let lexicon = match origin {
            Origin::Dictionary => Cow::Borrowed(&self.spilled.dictionary.lexicon),
            Origin::Run(run) => {
                let slices = [runs.whole(run)?];
                let mut column = self.load_some(runs, &slices, Wanted::NotInDictionary)?;
                let (texts, are_typed, cells) = column.take_texts();
                Cow::Owned(Lexicon::new(texts, are_typed, &cells, runs.first_of(run)))
            }
        };
        let items = self.spilled.is_unpacked.then(|| lexicon.unpacked()).flatten();
        Ok(items.map_or(lexicon, Cow::Owned))
    }

    /// The sum of the cells that these `records` have in the runs.
    pub(in crate::ingest) fn spilled_sum(
        &self,
        runs: &Runs,
        records: Range<u64>,
    ) -> Result<Sum, Problem> {
        let mut sum = Sum::default();
        for run in runs.holding(&records) {
            let column = self.load(runs, &[runs.whole(run)?])?;
            let in_run = |record: u64| {
                u32::try_from(record.saturating_sub(runs.first_of(run))).unwrap_or(u32::MAX)
            };
            column.add_to(&mut sum, in_run(records.start)..in_run(records.end));
        }
        Ok(sum)
    }

    fn stored_in(&self, run: usize) -> Option<&StoredCells> {
        let runs = &self.spilled.runs;
        Some(&runs[runs.binary_search_by_key(&run, |(run, _)| *run).ok()?].1)
    }

    fn load_some(&self, runs: &Runs, slices: &[Slice], wanted: Wanted) -> Result<Self, Problem> {
        let shape = if self.spilled.is_unpacked { Shape::One } else { self.shape };
        let mut column = Self::new(self.name.clone(), shape, self.declared, self.options.clone());
        let dictionary = &self.spilled.dictionary.lexicon;
        let mut own_codes = vec![UNSEEN; dictionary.len()];
        for slice in slices {
            let stored = self.stored_in(slice.run).filter(|stored| match stored.values {
                StoredValues::Codes(_) => wanted == Wanted::All,
                StoredValues::Texts(_) => true,
                StoredValues::Keys(_) => self.source_type.printed.is_some(),
            });
            if let Some(stored) = stored {
                let (cells, offsets) = stored.pick(runs, slice, &mut column.cells.records)?;
                match &stored.values {
                    StoredValues::Codes(codes) => {
                        let codes = codes.read(&runs.store, cells)?;
                        let codes = offsets.iter().map(|&offset| codes.get(offset) as u32);
                        column.add_coded(codes.collect(), dictionary, &mut own_codes);
                    }
                    StoredValues::Texts(stored) => {
                        if !stored.are_typed.is_zero() {
                            let are_typed = stored.are_typed.read(&runs.store, cells.clone())?;
                            column.mark_typed(offsets.iter().map(|&it| are_typed.get(it) == 1));
                        }
                        let texts = stored.texts.read(&runs.store, cells)?;
                        // A stretch at a time, so that texts which prove unique are not looked up.
                        for offsets in offsets.chunks(1 << 12) {
                            let texts = offsets.iter().map(|&offset| texts.get(offset));
                            column.texts.of_each(texts, &mut column.cells.codes);
                        }
                    }
                    StoredValues::Keys(keys) => {
                        let domain = self.source_type.printed.unwrap_or(keys.domain);
                        let numbers = keys.read(&runs.store, cells, &offsets, domain)?;
                        let print = |code| numbers.value(code).map(|it| it.to_string());
                        let texts =
                            (0..offsets.len() as u32).map(|it| print(it).unwrap_or_default());
                        column.mark_typed(offsets.iter().map(|_| true));
                        column.texts.of_texts(&texts.collect(), &mut column.cells.codes);
                    }
                }
            }
            self.load_folder(runs, slice, &mut column).map_err(Fault::into_problem)?;
        }
        Ok(column)
    }

    /// Marks the records of the cells that have no codes yet.
    fn mark_typed(&mut self, are_typed: impl Iterator<Item = bool>) {
        for (cell, _) in (self.cells.codes.len()..).zip(are_typed).filter(|(_, is)| *is) {
            self.typed.insert(self.cells.records.get(cell).into());
        }
    }

    /// Adds cells by their `codes` in `dictionary`. `own_codes` has what each of those is here.
    fn add_coded(&mut self, mut codes: Vec<u32>, dictionary: &Lexicon, own_codes: &mut [u32]) {
        let (mut new, mut has_typed) = (Vec::new(), !self.typed.is_empty());
        for &code in &codes {
            if own_codes[code as usize] == UNSEEN {
                own_codes[code as usize] = 0;
                has_typed |= dictionary.are_typed[code as usize];
                new.push(code);
            }
        }
        if has_typed {
            self.mark_typed(codes.iter().map(|&code| dictionary.are_typed[code as usize]));
        }
        let mut given = Ints::default();
        self.texts.of_each(new.iter().map(|&code| dictionary.texts.get(code)), &mut given);
        for (code, own) in new.into_iter().zip(given.iter()) {
            own_codes[code as usize] = own;
        }
        for code in &mut codes {
            *code = own_codes[*code as usize];
        }
        self.cells.codes.extend_from_slice(&codes);
    }

    /// Only the source that was still open when a run ended can have left a value for it.
    fn load_folder(&self, runs: &Runs, slice: &Slice, column: &mut Self) -> Result<(), Fault> {
        let (folders, first) = (&self.spilled.folders, runs.first_of(slice.run));
        let Some((records, value)) = folders.get(folders.partition_point(|it| it.0.end <= first))
        else {
            return Ok(());
        };
        let before =
            slice.picks.partition_point(|it| first + u64::from(it.record()) < records.start);
        let rows = Rows::repeated(value, slice.picks.len() - before);
        column.extend(&rows, 0, slice.first + before as u32)
    }
}

impl StoredCells {
    /// The stretch that has the cells of `slice`, and their offsets in it in the order of the input.
    /// It appends each one's record to `records`.
    fn pick(
        &self,
        runs: &Runs,
        slice: &Slice,
        records: &mut Ints,
    ) -> Result<(Range<usize>, Vec<u32>), SpillError> {
        let Some(grouping) = &self.grouping else {
            records.push_range(slice.first..slice.first + slice.picks.len() as u32);
            return Ok((slice.items.clone(), slice.picks.iter().map(|it| it.offset()).collect()));
        };
        let mut stretch = grouping.read(&runs.store, slice.stored_under)?;
        stretch.narrow(|_| true);
        let (mut offsets, mut row) = (Vec::new(), 0);
        for cell in stretch.picks {
            while slice.picks.get(row).is_some_and(|row| row.record() < cell.record()) {
                row += 1;
            }
            if slice.picks.get(row).is_some_and(|row| row.record() == cell.record()) {
                records.push(slice.first + row as u32);
                offsets.push(cell.offset());
            }
        }
        Ok((stretch.items, offsets))
    }
}
