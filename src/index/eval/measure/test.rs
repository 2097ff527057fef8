//! Tests profiles by a measure. It is worked out for each row that is asked about, and no other.

use std::ops::RangeInclusive;

use super::{Formula, Measurer, Scope, WideKey};
use crate::index::Cancellation;
use crate::index::eval::block::Block;
use crate::index::eval::{Words, kernels};
use crate::sys::simd::Cpu;

pub(in crate::index) struct MeasureTest<'a> {
    measurer: Measurer<'a>,
    /// They ascend, and none overlaps another.
    spans: Vec<RangeInclusive<WideKey>>,
    /// Whether the values outside `spans` pass instead.
    opposite: bool,
    passes_missing: bool,
    /// One tile of profiles can have any number of events, so it is looked at within a tile too.
    cancellation: Cancellation,
}

impl<'a> MeasureTest<'a> {
    /// `spans` may be in any order, overlap, or be empty.
    pub(in crate::index) fn new(
        measurer: Measurer<'a>,
        mut spans: Vec<RangeInclusive<WideKey>>,
        opposite: bool,
        passes_missing: bool,
        cancellation: &Cancellation,
    ) -> Self {
        spans.retain(|span| !span.is_empty());
        spans.sort_unstable_by_key(|span| *span.start());
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start() <= earlier.end();
            if overlaps {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            overlaps
        });
        Self { measurer, spans, opposite, passes_missing, cancellation: cancellation.clone() }
    }

    #[inline]
    fn passes(&self, value: Option<WideKey>) -> bool {
        let Some(key) = value else { return self.passes_missing };
        let span = match &self.spans[..] {
            [only] => Some(only),
            spans => spans.get(spans.partition_point(|span| *span.end() < key)),
        };
        span.is_some_and(|span| (*span.start() <= key) & (key <= *span.end())) != self.opposite
    }

    /// A guess: most profiles lack any one kind of event.
    pub(in crate::index::eval) fn share(&self) -> f64 {
        if self.passes(self.measurer.blank()) { 0.75 } else { 0.25 }
    }

    pub(in crate::index::eval) fn bytes(&self) -> usize {
        self.measurer.bytes()
    }

    pub(in crate::index::eval) fn footprint(&self) -> usize {
        self.measurer.footprint() + size_of_val(&self.spans[..])
    }

    pub(in crate::index::eval) fn contains(&self, row: u32) -> bool {
        self.passes(self.measurer.of_row(row))
    }

    /// The `candidates` that pass. Once the job is cancelled they mean nothing, so the caller must
    /// look at its token afterwards.
    pub(in crate::index::eval) fn keep(&self, candidates: &Words, tile: u32, cpu: Cpu) -> Block {
        let blank_passes = self.passes(self.measurer.blank());
        // Those whose answer is not that of a profile without events.
        let mut block = Block::filled(0);
        let words: &mut Words = &mut block;
        let mut mark = |row: u32, differs: bool| {
            words[usize::from(row as u16 / 64)] |= u64::from(differs) << (row % 64);
        };
        let scope = Scope::Tile(tile, candidates, &self.cancellation);
        let _ = if let Formula::Did = self.measurer.formula {
            // Any match settles it, so there is no need to find where a profile's matches end.
            let differs = self.passes(Some(1)) != blank_passes;
            self.measurer.walk(scope, &mut |batch| {
                batch.profiles.iter().for_each(|&row| mark(row, differs));
            })
        } else {
            self.measurer.measure(scope, |row, value| mark(row, self.passes(value) != blank_passes))
        };
        if blank_passes {
            kernels::update(cpu, &mut block, candidates, |differs, candidate| candidate & !differs);
        }
        block
    }
}
