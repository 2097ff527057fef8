//! Builds a dataset from input of any size, within a budget of memory.
//!
//! The collector reads as it does for one index. Whenever it holds its share of the budget, its
//! rows are set aside as a *run*, [grouped](grouping) by the hash of their ids. A part is a range of
//! hashes, so it reads one stretch of each run, and the number of parts can wait for the end of the
//! input.
//!
//! What depends on all the input is settled before any part is built: each column's kind by its
//! [witnesses](survey), the spelling of the [ids], and the [checks] on rows. So all parts get one
//! form, and each is built once.

mod build;
mod cells;
mod checks;
mod error;
mod event_ids;
mod grouping;
mod ids;
mod items;
mod lexicon;
mod load;
mod options;
mod packed;
mod plan;
mod runs;
mod settled;
mod store;
mod survey;

use std::fmt;

pub(super) use cells::Spilled;
pub use error::PartProblem;
pub use options::PartOptions;
pub(super) use runs::Runs;

use super::assemble::is_declared;
use super::collect::Collector;
use super::finish::Earlier;
use super::{IngestError, LastRow, Options, Summary};
use crate::index::Cancellation;
use crate::sys::pages::release_free_memory;
use event_ids::Clash;
use plan::Plan;
use settled::SettledColumn;

/// Input that has been read to its end and checked, and is ready to become a dataset.
///
/// It comes from [`Reader::spool`](super::Reader::spool). What does not fit in its budget is in a
/// temporary file without a name, which goes when it is dropped or the process ends.
///
/// ```no_run
/// use ewah::Dataset;
/// use ewah::ingest::{IngestError, Options, PartOptions, Reader};
///
/// let parts = PartOptions::new().memory(4 << 30);
/// let spool = Reader::new(&Options::new().id("user")).spool(["exports/"], &parts)?;
/// Dataset::save_with("profiles", |destination| {
///     spool.build(destination).map(|(dataset, _)| dataset)
/// })?;
/// # Ok::<(), IngestError>(())
/// ```
pub struct Spool {
    options: Options,
    id_name: Option<String>,
    runs: Runs,
    columns: Vec<SettledColumn>,
    plan: Plan,
    /// It is an error, unless a part has an earlier one.
    clash: Option<Clash>,
    /// Without the profiles and the events, which only the parts can count.
    summary: Summary,
    cancellation: Cancellation,
}

impl Spool {
    /// Makes the checks of [`Collector::finish`], in the same order.
    pub(super) fn new(
        mut collector: Collector,
        cancellation: Cancellation,
    ) -> Result<Self, IngestError> {
        let mut runs = collector.take_runs()?;
        let options = collector.options;
        if options.schema.is_some() {
            collector.complete_schema();
        }
        release_free_memory();
        let plan = runs.plan(&collector.columns)?;
        if let Some(column) = &collector.id_name {
            runs.ids.check(column, |record| runs.locate(record))?;
        }
        if options.events.is_none() && options.last_row != Some(LastRow::Keep) {
            checks::totals(&runs, &collector.columns, &collector.source_starts)?;
        }
        checks::lists(&runs, &mut collector.columns, &plan, options)?;

        let mut summary = Summary {
            rows: runs.records(),
            skipped_columns: collector.skipped,
            warnings: collector.warnings,
            ..Summary::default()
        };
        let mut columns = Vec::new();
        for column in collector.columns {
            let earlier = Earlier::of(&column.name, options, collector.held);
            let is_declared = is_declared(&column.name, options, collector.given, collector.held);
            let column = SettledColumn::new(column, earlier, is_declared, &runs, &mut summary)?;
            if earlier.is_event_time {
                checks::times(&runs, &column)?;
            }
            columns.push(column);
        }
        checks::tags(&runs, &columns)?;
        summary.gather_case_merges();

        let clash = event_ids::compare_across_parts(&mut runs, &columns, &plan, options)?;
        release_free_memory();
        let (options, id_name) = (options.clone(), collector.id_name);
        Ok(Self { options, id_name, runs, columns, plan, clash, summary, cancellation })
    }

    /// The number of parts that the dataset will have.
    pub fn part_count(&self) -> usize {
        self.plan.parts
    }

    /// The bytes that went to the temporary file.
    pub fn spilled_bytes(&self) -> u64 {
        self.runs.store.bytes_on_disk()
    }
}

impl fmt::Debug for Spool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut spool = f.debug_struct("Spool");
        spool.field("rows", &self.summary.rows).field("parts", &self.part_count());
        spool.finish_non_exhaustive()
    }
}
