//! Works out a measure for profiles, from the events that a scan finds.

mod distinct;
mod sums;
mod tally;
mod test;

use std::cell::Cell;
use std::ops::Range;

pub(in crate::index) use self::distinct::Items;
use self::distinct::{DistinctKeys, DistinctSets};
use self::sums::{ExactSum, FloatTotal};
use self::tally::{Count, Days, Extreme, Funnel};
pub(in crate::index) use self::test::MeasureTest;
use super::{EventBatch, EventScan, Words};
use crate::TimeZone;
use crate::index::{Cancellation, Cancelled};
use crate::sys::simd::Cpu;
use crate::value::domain::Domain;

/// A measure's value, as a key of its domain. Only a sum can be past the keys that a column holds.
pub(in crate::index) type WideKey = i128;

/// How a profile's matching events become its value. A formula that needs keys takes those of the
/// scan's one column.
pub(in crate::index) enum Formula<'a> {
    Did,
    Count,
    /// The local dates of times.
    Days(TimeZone),
    DistinctKeys,
    DistinctItems(Items<'a>),
    Sum(Domain),
    Mean(Domain),
    Min,
    Max,
    /// The window has the unit of the keys.
    Funnel {
        steps: usize,
        window: u64,
    },
}

/// A measure that is ready to be worked out.
pub(in crate::index) struct Measurer<'a> {
    scan: EventScan<'a>,
    formula: Formula<'a>,
}

/// Adds up the events of one profile after another.
trait Tally {
    /// Comes before the runs of each batch.
    fn prepare(&mut self, _: &EventBatch) {}

    /// Takes more of the profile's events. `run` is not empty.
    fn add(&mut self, batch: &EventBatch, run: Range<usize>);

    /// The profile's value, unless it is missing. The next events are another profile's.
    fn take(&mut self) -> Option<WideKey>;
}

/// The profiles that a measure is worked out for.
#[derive(Clone, Copy)]
enum Scope<'s> {
    Row(u32),
    Tile(u32, &'s Words, &'s Cancellation),
}

thread_local! {
    /// Kept from tile to tile, since fresh pages would cost more than filling them.
    static SPARE: Cell<EventBatch> = Cell::default();
}

impl<'a> Measurer<'a> {
    pub(in crate::index) fn new(scan: EventScan<'a>, formula: Formula<'a>) -> Self {
        Self { scan, formula }
    }

    /// The value of a profile without a matching event.
    pub(in crate::index) fn blank(&self) -> Option<WideKey> {
        (!matches!(self.formula, Formula::Mean(_) | Formula::Min | Formula::Max)).then_some(0)
    }

    /// About the bytes that measuring everyone reads.
    pub(in crate::index) fn bytes(&self) -> usize {
        self.scan.bytes()
    }

    fn footprint(&self) -> usize {
        match &self.formula {
            Formula::DistinctItems(items) => self.scan.footprint() + items.footprint(),
            _ => self.scan.footprint(),
        }
    }

    /// The value of one profile.
    fn of_row(&self, row: u32) -> Option<WideKey> {
        let mut value = self.blank();
        Cancellation::never(|_| self.measure(Scope::Row(row), |_, found| value = found));
        value
    }

    /// Calls `visit` with the row and the value of each of `candidates` that has a matching event,
    /// ascending. The others have the [`blank`](Self::blank) value.
    pub(in crate::index) fn for_each_in_tile(
        &self,
        tile: u32,
        candidates: &Words,
        cancellation: &Cancellation,
        visit: impl FnMut(u32, Option<WideKey>),
    ) -> Result<(), Cancelled> {
        self.measure(Scope::Tile(tile, candidates, cancellation), visit)
    }

    fn measure(
        &self,
        scope: Scope<'_>,
        mut visit: impl FnMut(u32, Option<WideKey>),
    ) -> Result<(), Cancelled> {
        let visit = &mut visit;
        match &self.formula {
            Formula::Did => self.fold(scope, Count::default(), &mut |row, _| visit(row, Some(1))),
            Formula::Count => self.fold(scope, Count::default(), visit),
            Formula::Days(zone) => self.fold(scope, Days::new(zone), visit),
            Formula::DistinctKeys => self.fold(scope, DistinctKeys::new(None), visit),
            Formula::DistinctItems(Items::Codes(codes)) => {
                self.fold(scope, DistinctKeys::new(Some(codes)), visit)
            }
            Formula::DistinctItems(Items::Sets(sets)) => {
                self.fold(scope, DistinctSets::new(sets), visit)
            }
            Formula::Sum(Domain::Float) => self.fold(scope, FloatTotal::sum(), visit),
            Formula::Mean(Domain::Float) => self.fold(scope, FloatTotal::mean(), visit),
            Formula::Sum(_) => self.fold(scope, ExactSum::sum(), visit),
            Formula::Mean(domain) => self.fold(scope, ExactSum::mean(*domain), visit),
            Formula::Min => self.fold(scope, Extreme::new(i64::min), visit),
            Formula::Max => self.fold(scope, Extreme::new(i64::max), visit),
            Formula::Funnel { steps, window } => {
                self.fold(scope, Funnel::new(*steps, *window), visit)
            }
        }
    }

    fn fold(
        &self,
        scope: Scope<'_>,
        mut tally: impl Tally,
        visit: &mut impl FnMut(u32, Option<WideKey>),
    ) -> Result<(), Cancelled> {
        // A profile's events may go on in the next batch.
        let mut open = None;
        self.walk(scope, &mut |batch| {
            tally.prepare(batch);
            Cpu::best().run(
                #[inline(always)]
                || {
                    for (profile, run) in batch.runs() {
                        if let Some(earlier) =
                            open.replace(profile).filter(|&earlier| earlier != profile)
                        {
                            visit(earlier, tally.take());
                        }
                        tally.add(batch, run);
                    }
                },
            );
        })?;
        if let Some(last) = open {
            visit(last, tally.take());
        }
        Ok(())
    }

    fn walk(&self, scope: Scope<'_>, visit: &mut dyn FnMut(&EventBatch)) -> Result<(), Cancelled> {
        match scope {
            Scope::Row(row) => self.scan.profile(row, visit),
            Scope::Tile(tile, candidates, cancellation) => {
                let mut batch = SPARE.try_with(Cell::take).unwrap_or_default();
                self.scan.tile(tile, candidates, &mut batch, cancellation, visit)?;
                // While a thread ends its spare may be gone, and then the room is simply freed.
                let _ = SPARE.try_with(|spare| spare.set(batch));
            }
        }
        Ok(())
    }
}
