//! Finds the rows of a tile that enough operands match.

use super::Node;
use super::block::Block;
use super::tile::Tile;
use crate::sys::counters::Counters;
use crate::sys::simd::Cpu;

/// How many operands have matched each row of one tile.
pub(super) struct Counter(Counters<Block>);

impl Counter {
    pub(super) fn new(needed: usize) -> Self {
        Self(Counters::new(needed, || Block::filled(0)))
    }

    pub(super) fn add(&mut self, operands: &[Node<'_>], tile: u32, cpu: Cpu) {
        for operand in operands {
            self.add_tile(operand.tile(tile, cpu), cpu);
        }
    }

    /// Kept apart from `add`, whose stack frame is there once for each level of a nested query.
    #[inline(never)]
    pub(super) fn add_tile(&mut self, matches: Tile<'_>, cpu: Cpu) {
        if matches!(matches, Tile::Empty) {
            return;
        }
        let words = matches.into_dense(cpu);
        cpu.run(
            #[inline(always)]
            || self.0.add(0, &words[..]),
        );
    }

    /// The rows that had the matches needed.
    #[inline(never)]
    pub(super) fn finish(self) -> Block {
        Cpu::best().run(
            #[inline(always)]
            || self.0.finish(),
        )
    }
}
