//! Compares the numbers in bit slices with a bound, from the highest slice down.
//!
//! The highest bit in which a number differs from the bound decides it, and lower slices are read
//! only where some rows are still tied. If the numbers are spread out, each slice halves those rows,
//! so about a dozen are read, however many there are. A bound that many rows equal reads them all.

mod contest;
#[cfg(test)]
mod tests;

use contest::{Comparand, Contest};

use super::Node;
use super::conjunction::Conjunction;
use super::tile::Tile;
use super::window::Window;
use crate::sys::simd::Cpu;

/// Which numbers pass, beside the bound itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::index) enum Side {
    Above,
    Below,
}

/// The rows whose number is the bound, or on one side of it.
#[derive(Clone)]
pub(super) struct Threshold<'a> {
    /// Lowest bit first.
    slices: Vec<Node<'a>>,
    bound: u64,
    side: Side,
}

impl<'a> Threshold<'a> {
    /// Bits of `bound` above the `slices` do not count.
    pub(super) fn new(slices: &[Node<'a>], bound: u64, side: Side) -> Self {
        Self { slices: slices.to_vec(), bound, side }
    }

    pub(super) fn slices(&self) -> &[Node<'a>] {
        &self.slices
    }

    /// Whether a row passes that is in the slices for which `has` holds.
    pub(super) fn passes(&self, has: impl Fn(&Node<'_>) -> bool) -> bool {
        let differs = |(slice, step): &(&Node, Step)| has(slice) != step.bound_has_bit;
        self.steps().rfind(differs).is_none_or(|(_, step)| !step.fails)
    }

    /// The estimated share of the rows that pass, taking their bits to be independent.
    pub(super) fn share(&self) -> f64 {
        self.steps().fold(1.0, |passing_if_tied, (slice, step)| {
            let differing = if step.bound_has_bit { 1.0 - slice.share() } else { slice.share() };
            differing * f64::from(!step.fails) + (1.0 - differing) * passing_if_tied
        })
    }

    /// The rows of a tile that pass. Its callers' frames repeat for each level of a nested query, so
    /// it has its own.
    #[inline(never)]
    pub(super) fn whole_tile(&self, tile: u32, cpu: Cpu) -> Tile<'static> {
        self.tile(tile, Window::WHOLE, &mut Conjunction::new(cpu), cpu)
    }

    /// As [`whole_tile`](Self::whole_tile), but right only within `window`, at the rows left in `all`.
    #[inline(never)]
    pub(super) fn tile(
        &self,
        tile: u32,
        window: Window,
        all: &mut Conjunction<'_>,
        cpu: Cpu,
    ) -> Tile<'static> {
        let mut deciding = self
            .steps()
            .rev()
            .map(|(slice, step)| (slice.tile_within(tile, window, cpu), step))
            .filter(|(bits, step)| step.differs_everywhere(bits) != Some(false))
            .peekable();
        // Where the rows are in order of this number, most tiles end here.
        match deciding.peek() {
            None => return Tile::Full,
            Some((bits, step)) if step.differs_everywhere(bits).is_some() => {
                return if step.fails { Tile::Empty } else { Tile::Full };
            }
            Some(_) => {}
        }

        let mut contest = Contest::among(all.rows_left(), cpu);
        while contest.has_ties() && deciding.peek().is_some() {
            let mut round = Vec::with_capacity(contest.round_size());
            for (bits, step) in deciding.by_ref().take(contest.round_size()) {
                let decides_all = step.differs_everywhere(&bits).is_some();
                round.push((bits.into_dense(cpu), step));
                if decides_all {
                    break;
                }
            }
            let comparands = round.iter().map(|(words, step)| Comparand::new(words, *step));
            contest.decide(&Vec::from_iter(comparands), cpu);
        }
        contest.into_passing().into()
    }

    /// Lowest bit first.
    fn steps(&self) -> impl DoubleEndedIterator<Item = (&Node<'a>, Step)> {
        self.slices.iter().enumerate().map(|(bit, slice)| {
            let bound_has_bit = self.bound >> bit & 1 == 1;
            (slice, Step { bound_has_bit, fails: bound_has_bit == (self.side == Side::Above) })
        })
    }
}

/// The bound at one bit.
#[derive(Clone, Copy)]
struct Step {
    bound_has_bit: bool,
    /// Whether a number fails if this is the highest bit in which it differs.
    fails: bool,
}

impl Step {
    /// `None` unless all rows of the tile have the same bit.
    fn differs_everywhere(self, bits: &Tile<'_>) -> Option<bool> {
        match bits {
            Tile::Empty => Some(self.bound_has_bit),
            Tile::Full => Some(!self.bound_has_bit),
            Tile::Dense(_) | Tile::Sparse(_) => None,
        }
    }
}
