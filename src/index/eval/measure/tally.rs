//! Counts, days, extremes and funnels of one profile's events.

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;

use super::{Tally, WideKey};
use crate::index::eval::{Chain, EventBatch};
use crate::{Time, TimeZone};

#[derive(Default)]
pub(super) struct Count(usize);

impl Tally for Count {
    #[inline]
    fn add(&mut self, _: &EventBatch, run: Range<usize>) {
        self.0 += run.len();
    }

    #[inline]
    fn take(&mut self) -> Option<WideKey> {
        Some(take(&mut self.0) as WideKey)
    }
}

/// Times ascend, so a new day is one that starts after the last one ends.
pub(super) struct Days<'z> {
    zone: &'z TimeZone,
    /// The first microsecond of each day seen so far, by its last. The zone's rules are slower.
    known: BTreeMap<i64, i64>,
    /// The last microsecond of the profile's latest day.
    end: i64,
    count: u32,
}

impl<'z> Days<'z> {
    pub(super) fn new(zone: &'z TimeZone) -> Self {
        Self { zone, known: BTreeMap::new(), end: i64::MIN, count: 0 }
    }

    fn end_of_day(&mut self, micros: i64) -> i64 {
        if let Some((&last, &first)) = self.known.range(micros..).next()
            && first <= micros
        {
            return last;
        }
        // Only a damaged file has a key that is no time.
        let Some(time) = Time::from_unix_micros(micros) else { return micros };
        let day = self.zone.day_of(time);
        let last = self.zone.last_micro_of(day);
        self.known.insert(last, self.zone.start_of(day).unix_micros());
        last
    }
}

impl Tally for Days<'_> {
    #[inline]
    fn add(&mut self, batch: &EventBatch, run: Range<usize>) {
        for &micros in &batch.keys[0][run] {
            if micros > self.end {
                self.end = self.end_of_day(micros);
                self.count += 1;
            }
        }
    }

    #[inline]
    fn take(&mut self) -> Option<WideKey> {
        self.end = i64::MIN;
        Some(take(&mut self.count).into())
    }
}

pub(super) struct Extreme<F> {
    pick: F,
    best: Option<i64>,
}

impl<F: Fn(i64, i64) -> i64> Extreme<F> {
    pub(super) fn new(pick: F) -> Self {
        Self { pick, best: None }
    }
}

impl<F: Fn(i64, i64) -> i64> Tally for Extreme<F> {
    #[inline]
    fn add(&mut self, batch: &EventBatch, run: Range<usize>) {
        self.best = batch.keys[0][run].iter().copied().chain(self.best).reduce(&self.pick);
    }

    #[inline]
    fn take(&mut self) -> Option<WideKey> {
        self.best.take().map(WideKey::from)
    }
}

pub(super) struct Funnel(Chain);

impl Funnel {
    pub(super) fn new(steps: usize, window: u64) -> Self {
        Self(Chain::new(steps, window))
    }
}

impl Tally for Funnel {
    #[inline]
    fn add(&mut self, batch: &EventBatch, run: Range<usize>) {
        for (&time, &steps) in batch.keys[0][run.clone()].iter().zip(&batch.matched[run]) {
            self.0.push(time.abs_diff(i64::MIN), steps);
        }
    }

    #[inline]
    fn take(&mut self) -> Option<WideKey> {
        Some(self.0.finish().into())
    }
}
