//! Cuts a number, date or time into a few round ranges that suit its values.
//!
//! A range that holds too many of the values is cut on a round grid, again and again, so skewed data
//! gets fine ranges where it is dense. Then thin ranges are joined, least round edges first. Only
//! extremes and counts decide, so it does not matter how the profiles are spread over parts.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::grid::{self, Edge};
use super::ordered::Ordered;
use crate::TimeZone;
use crate::index::describe::summary::widest;
use crate::index::{Cancelled, across};
use crate::value::domain::Domain;

/// Keys of a [`Domain`]. A range that is open below starts at `i64::MIN`, and likewise above.
pub(super) type KeyRange = RangeInclusive<i64>;

/// Up to this many different values are listed as they are.
const FEW_VALUES: usize = 12;
const MOST_RANGES: usize = grid::MOST_EDGES + 1;
/// A range is cut if it holds more than one in this many values, not counting spikes.
const CROWDED: u64 = 3;
/// A range is joined to a neighbour if it holds less than one in this many.
const THIN: u64 = 50;
const MOST_SPIKES: usize = 3;
/// Each cut gains about a digit. Only floats that span hundreds of digits could use more.
const MOST_CUTS: usize = 64;

/// The keys from one edge up to the next.
struct Cell {
    start: Edge,
    values: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Divisible,
    Indivisible,
    /// It is crowded with this one key, as a column that is mostly 0 is. It is never joined.
    Spike(i64),
}

/// Ranges that ascend, do not overlap, and hold every value of either side.
pub(super) fn choose(
    parts: &[Ordered<'_>],
    domain: Domain,
    zone: &TimeZone,
) -> Result<Vec<KeyRange>, Cancelled> {
    let mut distinct = BTreeSet::new();
    for part in parts {
        part.add_distinct(&mut distinct, FEW_VALUES)?;
    }
    if distinct.len() <= FEW_VALUES {
        return Ok(distinct.into_iter().map(|key| key..=key).collect());
    }

    let lowest = Edge { key: i64::MIN, roundness: 0 };
    // Whatever its count, the only cell is crowded. Cutting it gives the true counts.
    let mut cells = Cells(vec![Cell { start: lowest, values: 1, state: State::Divisible }]);
    for _ in 0..MOST_CUTS {
        let Some(crowded) = cells.crowded() else { break };
        cells.cut(crowded, parts, domain, zone)?;
    }
    while let Some(position) = cells.needless_edge() {
        cells.0[position - 1].values += cells.0.remove(position).values;
    }
    Ok((0..cells.0.len()).map(|position| cells.range(position)).collect())
}

/// They ascend, and cover all keys.
struct Cells(Vec<Cell>);

impl Cells {
    fn range(&self, position: usize) -> KeyRange {
        let cell = &self.0[position];
        match (cell.state, self.0.get(position + 1)) {
            (State::Spike(key), _) => key..=key,
            (_, Some(next)) => cell.start.key..=next.start.key - 1,
            (_, None) => cell.start.key..=i64::MAX,
        }
    }

    fn values_outside_spikes(&self) -> u64 {
        self.0.iter().filter(|cell| !cell.is_spike()).map(|cell| cell.values).sum()
    }

    fn crowded(&self) -> Option<usize> {
        let divisible = self.0.iter().enumerate().filter(|(_, it)| it.state == State::Divisible);
        let (position, fullest) = divisible.max_by_key(|(_, cell)| cell.values)?;
        (fullest.values * CROWDED > self.values_outside_spikes()).then_some(position)
    }

    fn cut(
        &mut self,
        position: usize,
        parts: &[Ordered<'_>],
        domain: Domain,
        zone: &TimeZone,
    ) -> Result<(), Cancelled> {
        let whole = self.range(position);
        let extremes = across(parts, |part| part.extremes(&whole))?;
        let (min, max) = widest(extremes.into_iter().flatten()).unwrap_or((i64::MAX, i64::MIN));
        let edges = if min < max { grid::edges(domain, zone, min, max) } else { Vec::new() };
        if edges.is_empty() {
            let spikes = self.0.iter().filter(|cell| cell.is_spike()).count();
            let is_spike = min == max && spikes < MOST_SPIKES;
            self.0[position].state = if is_spike { State::Spike(min) } else { State::Indivisible };
            return Ok(());
        }

        let pieces = position..=position + edges.len();
        let empty = |start| Cell { start, values: 0, state: State::Divisible };
        self.0[position].values = 0;
        self.0.splice(position + 1..position + 1, edges.into_iter().map(empty));
        let ranges = Vec::from_iter(pieces.clone().map(|piece| self.range(piece)));
        for weights in across(parts, |part| part.weigh(&ranges))? {
            for (cell, values) in self.0[pieces.clone()].iter_mut().zip(weights) {
                cell.values += values;
            }
        }
        Ok(())
    }

    /// The position of the next cell to join to the one before it.
    fn needless_edge(&self) -> Option<usize> {
        let total = self.values_outside_spikes();
        let is_needless = |&position: &usize| {
            let (before, after) = (&self.0[position - 1], &self.0[position]);
            let is_thin = before.values.min(after.values) * THIN < total;
            !before.is_spike() && !after.is_spike() && (is_thin || self.0.len() > MOST_RANGES)
        };
        // Edges beside an empty cell go first, since nothing is lost with them.
        let worth = |&position: &usize| {
            let (before, after) = (&self.0[position - 1], &self.0[position]);
            let roundness = after.start.roundness;
            (before.values.min(after.values) * roundness, roundness)
        };
        (1..self.0.len()).filter(is_needless).min_by_key(worth)
    }
}

impl Cell {
    fn is_spike(&self) -> bool {
        matches!(self.state, State::Spike(_))
    }
}
