//! The runs so far: how the collector's rows become one, and how a part finds its rows in them.

use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::cells::{NewRun, Spilled};
use super::grouping::{BUCKETS, Grouping, Pick, Share};
use super::ids::{self, IdWitnesses, IdsView, StoredIds};
use super::options::Budget;
use super::plan::{Demand, Misfit, Plan, Weights, cost};
use super::store::{Extent, Store};
use super::{PartOptions, PartProblem};
use crate::index::write::stage::{IdList, Ints, Profiles, threads_for_cells};
use crate::ingest::collect::Collector;
use crate::ingest::column::RawColumn;
use crate::ingest::finish::Earlier;
use crate::ingest::location::LineMap;
use crate::ingest::{Location, Problem, totals};
use crate::io::spill::SpillError;
use crate::sys::pages::release_free_memory;
use crate::sys::threads;
use crate::value::text::fold;
use crate::{BitSet, Id, IdMatching};

/// All but the cells, which their columns keep track of. Records count from the start of the input.
pub(in crate::ingest) struct Runs {
    pub(super) options: PartOptions,
    pub(super) budget: Budget,
    pub(super) store: Store,
    pub(super) ids: IdWitnesses,
    /// By run: the events that a later one in another part replaces.
    pub(super) superseded: BTreeMap<usize, BitSet>,
    runs: Vec<Run>,
    records: u64,
    /// An id counts once for each run that has it.
    profiles: u64,
    weights: Weights,
    /// What the collector has been given since its memory was measured.
    unmeasured: usize,
    /// How many runs have ended with one profile too large.
    overdue: usize,
    /// The names of the sources, once all are read.
    sources: LineMap,
}

struct Run {
    first: u64,
    rows: Grouping,
    ids: StoredIds,
    /// If it has ids like `17850.0`: whether they were grouped as `17850`.
    were_floats: Option<bool>,
    lines: Extent,
    line_bytes: u64,
}

/// Some rows of one run.
pub(super) struct Slice {
    pub(super) run: usize,
    /// The record that the first of them is among all the slices of a part.
    pub(super) first: u32,
    /// The hashes that they are stored under.
    pub(super) stored_under: Share,
    /// The stretch of the run's rows that has them.
    pub(super) items: Range<usize>,
    /// In the order of the input.
    pub(super) picks: Vec<Pick>,
}

impl Runs {
    pub(in crate::ingest) fn new(
        options: &PartOptions,
        matching: IdMatching,
    ) -> Result<Self, Problem> {
        let budget = options.budget()?;
        let store = Store::new(&options.folder(), budget.store_bytes());
        if options.temp_dir.is_some() {
            store.check_folder()?;
        }
        Ok(Self {
            options: options.clone(),
            budget,
            store,
            ids: IdWitnesses::new(matching),
            superseded: BTreeMap::new(),
            runs: Vec::new(),
            records: 0,
            profiles: 0,
            weights: Weights::default(),
            unmeasured: 0,
            overdue: 0,
            sources: LineMap::default(),
        })
    }

    pub(in crate::ingest) fn records(&self) -> u64 {
        self.records
    }

    /// The most rows to add to the collector at once.
    pub(in crate::ingest) fn most_rows(&self) -> usize {
        self.budget.run_rows()
    }

    /// How many blocks of input to read ahead, out of the `usual` number.
    pub(in crate::ingest) fn blocks_ahead(&self, usual: usize) -> usize {
        self.budget.blocks_ahead(usual)
    }

    /// The folder for temporary files.
    pub(in crate::ingest) fn folder(&self) -> PathBuf {
        self.options.folder()
    }

    pub(super) fn len(&self) -> usize {
        self.runs.len()
    }

    pub(super) fn first_of(&self, run: usize) -> u64 {
        self.runs[run].first
    }

    /// False if the ids are numbers that ascend through the whole input.
    pub(super) fn may_repeat_ids(&self) -> bool {
        !self.ids.ascend
    }

    /// The runs that have any of these `records`.
    pub(super) fn holding(&self, records: &Range<u64>) -> Range<usize> {
        if records.start >= records.end.min(self.records) {
            return 0..0;
        }
        let before = |record| self.runs.partition_point(|run| run.first < record);
        before(records.start + 1) - 1..before(records.end)
    }

    /// Gives the `records` of `column`, which are all in runs, the value that their folder names.
    pub(in crate::ingest) fn add_folder(
        &mut self,
        column: &mut RawColumn,
        records: Range<u64>,
        value: &str,
    ) {
        self.weights.spread((records.end - records.start) * cost::CODE);
        column.spilled.add_folder(records.clone(), self.holding(&records), value);
    }

    /// The number of parts for all the rows, unless they cannot be built within the budget.
    pub(super) fn plan(&self, columns: &[RawColumn]) -> Result<Plan, Problem> {
        self.try_plan(columns).map_err(|misfit| self.refusal(misfit, None))
    }

    /// Refuses the rows so far if they do not fit, so that this does not cost the reading of all.
    fn check_plan(&mut self, columns: &[RawColumn]) -> Result<(), Problem> {
        /// What a profile needs is known only at the end, which is worth waiting a little for.
        const MOST_OVERDUE: usize = 32;
        match self.try_plan(columns) {
            Ok(_) => {}
            Err(Misfit::Profile { .. }) if self.overdue < MOST_OVERDUE => self.overdue += 1,
            Err(misfit) => return Err(self.refusal(misfit, Some(self.records))),
        }
        Ok(())
    }

    fn try_plan(&self, columns: &[RawColumn]) -> Result<Plan, Misfit> {
        let spilled = columns.iter().map(|column| &column.spilled);
        let held: u64 = spilled.clone().map(|it| it.bytes() + it.dictionary.lexicon.bytes()).sum();
        let demand = Demand {
            profiles: self.profiles,
            weights: &self.weights,
            each_part: spilled.map(Spilled::cost_of_each_part).sum(),
            each_entry: cost::of_entry(columns.len()),
            held: self.store.bytes_in_memory() + held,
        };
        Plan::new(&demand, self.options.parts, self.budget)
    }

    /// `rows_read` is given if the input may have more.
    fn refusal(&self, misfit: Misfit, rows_read: Option<u64>) -> Problem {
        let memory = self.budget.memory;
        Problem::from(match misfit {
            Misfit::TooFewParts { parts } => PartProblem::TooFewParts { parts, memory },
            Misfit::TooManyParts { parts, needed } => {
                PartProblem::TooManyParts { parts, memory, needed }
            }
            Misfit::Profile { needed } => {
                PartProblem::ProfileTooLarge { id: self.busiest_id(), memory, needed, rows_read }
            }
            Misfit::Input => PartProblem::InputTooLarge { memory },
        })
    }

    /// The id that has most of the rows of the heaviest bucket, if one does.
    fn busiest_id(&self) -> Option<Id> {
        let share = Share { part: self.weights.heaviest_bucket(), parts: BUCKETS };
        let (mut leaders, mut rows) = (BTreeMap::<Id, usize>::new(), 0);
        for run in 0..self.len() {
            let (slice, ids) = self.slice(run, share).ok()?;
            let mut profiles = Profiles::new(self.ids.matching);
            ids.push_to(&mut profiles, &slice.picks).ok()?;
            let mut counts = vec![0; profiles.ids.len() as usize];
            profiles.rows.iter().for_each(|row| counts[row as usize] += 1);
            if let Some((count, row)) = counts.into_iter().zip(0..).max() {
                *leaders.entry(profiles.ids.get(row)).or_default() += count;
            }
            rows += slice.picks.len();
        }
        leaders.into_iter().find(|&(_, count)| 2 * count > rows).map(|(id, _)| id)
    }

    /// The lines of a run, whose records count from its first.
    pub(super) fn lines_of(&self, run: usize) -> Result<LineMap, SpillError> {
        let Run { lines, line_bytes, .. } = &self.runs[run];
        Ok(self.sources.with_lines(&self.store.read(lines, 0..*line_bytes)?))
    }

    /// Where a record came from. It is for a message, which is not to be lost for want of a line.
    pub(super) fn locate(&self, record: u64) -> Location {
        let run = self.holding(&(record..record + 1)).start;
        match self.lines_of(run) {
            Ok(lines) => lines.locate((record - self.first_of(run)) as u32),
            Err(_) => Location { source: format!("row {} of the input", record + 1), line: None },
        }
    }

    /// The record in the input that is `record` among `slices`.
    pub(super) fn record_of(&self, slices: &[Slice], record: u32) -> u64 {
        let slice = &slices[slices.partition_point(|slice| slice.first <= record) - 1];
        self.first_of(slice.run) + u64::from(slice.picks[(record - slice.first) as usize].record())
    }

    /// All the rows of a run.
    pub(super) fn whole(&self, run: usize) -> Result<Slice, SpillError> {
        Ok(self.slice(run, Share::ALL)?.0)
    }

    /// The rows that `share` has in a run, and the ids of their stretch.
    pub(super) fn slice(
        &self,
        run: usize,
        share: Share,
    ) -> Result<(Slice, IdsView<'_>), SpillError> {
        let (Run { rows, ids, were_floats, .. }, are_floats) =
            (&self.runs[run], self.ids.are_floats);
        // A later id showed that these are to be read in another way than they were hashed.
        let is_misfiled = were_floats.is_some_and(|were_floats| were_floats != are_floats);
        let stored_under = if is_misfiled { Share::ALL } else { share };
        let mut stretch = rows.read(&self.store, stored_under)?;
        if stored_under != share {
            stretch.sure = 0..0;
        }
        let ids = ids.read(&self.store, stretch.items.clone(), are_floats)?;
        stretch.narrow(|offset| share.holds(ids.hash(offset)));
        stretch.picks.shrink_to_fit();
        Ok((Slice { run, first: 0, stored_under, items: stretch.items, picks: stretch.picks }, ids))
    }

    /// The rows of a part, and their ids.
    pub(super) fn part(&self, share: Share) -> Result<(Vec<Slice>, Profiles), Problem> {
        let (mut slices, mut profiles) = (Vec::new(), Profiles::new(self.ids.matching));
        for run in 0..self.len() {
            let (mut slice, ids) = self.slice(run, share)?;
            slice.first = profiles.records();
            ids.push_to(&mut profiles, &slice.picks)?;
            if let Some(superseded) = self.superseded.get(&run) {
                slice.drop_rows(superseded, &mut profiles.rows);
            }
            if !slice.picks.is_empty() {
                slices.push(slice);
            }
        }
        Ok((slices, profiles))
    }
}

impl Slice {
    /// Removes these `records` of the run from it, and from the end of `rows`. Their ids stay.
    fn drop_rows(&mut self, records: &BitSet, rows: &mut Ints) {
        let mut kept = Vec::new();
        for (pick, record) in take(&mut self.picks).into_iter().zip(self.first as usize..) {
            if !records.contains(pick.record().into()) {
                self.picks.push(pick);
                kept.push(rows.get(record));
            }
        }
        rows.truncate(self.first);
        rows.extend_from_slice(&kept);
    }
}

impl Collector<'_> {
    /// Sets the rows so far aside if there is no room for `rows` more. `size` counts their cells, and
    /// their text in kibibytes.
    pub(in crate::ingest) fn make_room(&mut self, rows: usize, size: usize) -> Result<(), Problem> {
        let Some(runs) = self.runs.as_mut().filter(|_| rows > 0) else { return Ok(()) };
        // Measuring visits every column, which a row of JSON need not.
        let is_due = runs.unmeasured >= self.columns.len();
        runs.unmeasured = size + if is_due { 0 } else { runs.unmeasured };
        let (most_rows, most_bytes) = (runs.most_rows(), runs.budget.run_bytes());
        let held = self.profiles.records() as usize;
        let is_full = held + rows > most_rows || is_due && self.bytes() > most_bytes;
        if is_full {
            self.end_run()?;
        }
        if is_full || is_due || held == 0 {
            // A cache grows by leaps, and those of a wide table all at once.
            let bytes = most_bytes as usize / 2 / self.columns.len().max(1);
            self.columns.iter_mut().for_each(|column| column.texts.limit_cache(bytes));
        }
        Ok(())
    }

    /// Leaves `bytes` of the budget to the pages of `source`, and returns what a batch may take.
    #[cfg(feature = "parquet")]
    pub(in crate::ingest) fn make_room_for_pages(
        &mut self,
        source: &str,
        bytes: u64,
    ) -> Result<u64, Problem> {
        let runs = self.runs.as_mut().expect("the collector was made for a spool");
        runs.budget.pages = bytes;
        let budget = runs.budget;
        if budget.is_strict && bytes > budget.most_pages() {
            let (file, needed) = (source.to_owned(), budget.enough_for(bytes));
            return Err(PartProblem::PagesTooLarge { file, memory: budget.memory, needed }.into());
        }
        if self.bytes() > budget.run_bytes() {
            self.end_run()?;
        }
        // Several are in memory at once.
        Ok(budget.for_reading() / 48)
    }

    /// Takes back what was left to the pages of a source.
    #[cfg(feature = "parquet")]
    pub(in crate::ingest) fn forget_pages(&mut self) {
        if let Some(runs) = &mut self.runs {
            runs.budget.pages = 0;
        }
    }

    /// Sets the last rows aside, and gives up the runs.
    pub(super) fn take_runs(&mut self) -> Result<Runs, Problem> {
        self.end_run()?;
        let runs = self.runs.take().expect("the collector was made for a spool");
        Ok(Runs { sources: take(&mut self.lines), ..runs })
    }

    /// Roughly the memory of the rows so far.
    fn bytes(&self) -> u64 {
        /// For its bucket, its place in the order, and a code that is moved there.
        const RECORD_BYTES: usize = 8;
        let columns: u64 = self.columns.iter().map(RawColumn::bytes_in_run).sum();
        let records = self.profiles.records() as usize * RECORD_BYTES;
        columns + (records + self.profiles.bytes() + self.lines.as_bytes().len()) as u64
    }

    fn end_run(&mut self) -> Result<(), Problem> {
        let Some(runs) = self.runs.as_mut().filter(|_| self.profiles.records() > 0) else {
            return Ok(());
        };
        let mut profiles = replace(&mut self.profiles, Profiles::new(runs.ids.matching));
        let (first, len) = (runs.records, profiles.records());
        if self.id_name.is_none() {
            profiles.ids = IdList::Consecutive { first: first + 1, len };
        }
        let were_floats = runs.ids.add(&profiles, first).then_some(runs.ids.are_floats);
        let buckets = ids::buckets(&profiles, runs.ids.are_floats);
        let (grouping, places) = Grouping::write(&runs.store, &Ints::Counting(len), &buckets)?;
        let mut rows = Weights::default();
        buckets.iter().for_each(|&bucket| rows.add_to(bucket, 1));
        runs.weights.add(&rows, cost::of_row(&profiles, self.options, runs.options.cluster));
        runs.profiles += u64::from(profiles.ids.len());

        let run = NewRun {
            store: &runs.store,
            number: runs.runs.len(),
            first,
            buckets: &buckets,
            places: &places,
            rows: &rows,
            budget: runs.budget,
            dictionary_bytes: runs.budget.dictionary_bytes(self.columns.len()),
        };
        let ids = StoredIds::write(run.store, &profiles, &places)?;
        drop(profiles);
        let (options, held, weights) = (self.options, self.held, Mutex::new(&mut runs.weights));
        let most = threads_for_cells(self.columns.iter().map(|_| len as usize));
        let mut tasks = Vec::from_iter(self.columns.iter_mut().enumerate());
        // A slow task that started last would leave the other threads waiting.
        tasks.sort_by_cached_key(|(_, column)| std::cmp::Reverse(column.bytes()));
        let outcomes = threads::map(most, tasks.into_iter(), |(position, column)| {
            let mut labelled = options.schema_columns().iter().take(totals::LABELLED_COLUMNS);
            let may_have_label = position < totals::LABELLED_COLUMNS
                || labelled.any(|it| fold(&it.name) == fold(&column.name));
            let earlier = Earlier::of(&column.name, options, held);
            let added = column.spill(&run, earlier, may_have_label)?;
            weights.lock().unwrap_or_else(PoisonError::into_inner).add(&added, 1);
            Ok(())
        });
        outcomes.into_iter().collect::<Result<(), SpillError>>()?;

        let line_bytes = self.lines.as_bytes().len() as u64;
        let mut writer = runs.store.writer(line_bytes);
        writer.push(self.lines.as_bytes())?;
        let lines = writer.finish()?;
        self.lines.clear();
        runs.runs.push(Run { first, rows: grouping, ids, were_floats, lines, line_bytes });
        runs.records += u64::from(len);
        drop((buckets, places));
        if runs.budget.is_tight() {
            release_free_memory();
        }
        runs.check_plan(&self.columns)
    }
}
