//! Finds the rows of a tile that enough operands match.

use super::block::Block;
use super::tile::Tile;
use super::{Node, kernels};
use crate::sys::simd::Cpu;

/// A bit-sliced counter for each row. It starts so that the match that is needed last overflows it.
pub(super) struct Counter {
    digits: Vec<Block>,
    reached: Block,
}

impl Counter {
    pub(super) fn new(needed: usize) -> Self {
        let overflow = needed.next_power_of_two();
        let start =
            |bit| Block::filled(if (overflow - needed) >> bit & 1 == 1 { u64::MAX } else { 0 });
        let reached = Block::filled(if needed == 0 { u64::MAX } else { 0 });
        Self { digits: (0..overflow.ilog2()).map(start).collect(), reached }
    }

    pub(super) fn add(&mut self, operands: &[Node<'_>], tile: u32, cpu: Cpu) {
        for operand in operands {
            self.add_tile(operand.tile(tile, cpu), cpu);
        }
    }

    fn add_tile(&mut self, matches: Tile<'_>, cpu: Cpu) {
        let mut carry = match matches {
            Tile::Empty => return,
            matches => matches.into_block(cpu),
        };
        for digit in &mut self.digits {
            kernels::update(cpu, digit, &carry, |digit, carry| digit ^ carry);
            kernels::update(cpu, &mut carry, digit, |carry, sum| carry & !sum);
        }
        kernels::update(cpu, &mut self.reached, &carry, |reached, carry| reached | carry);
    }

    /// The rows that had the matches needed.
    pub(super) fn finish(self) -> Block {
        self.reached
    }
}
