//! Joins any number of operands in bounded memory.
//!
//! A few bytes of query can take kilobytes of plan. Once a junction's operands outgrow their room,
//! they are evaluated, and only the outcome is kept.

use super::counter::Counter;
use super::{Mask, Node};
use crate::index::sets::tiles;
use crate::index::{Cancellation, Cancelled};
use crate::sys::simd::Cpu;

/// How operands are joined.
#[derive(Clone, Copy)]
pub(in crate::index) enum Junction {
    And,
    Or,
    Xor,
    AtLeast(usize),
}

pub(in crate::index) struct Operands<'a, 'c> {
    cancellation: &'c Cancellation,
    junction: Junction,
    rows: u32,
    /// The bytes that `pending` may take, and those that it does.
    room: usize,
    used: usize,
    pending: Vec<Node<'a>>,
    /// For `AtLeast`, by tile: the matches of the operands that were evaluated.
    counters: Vec<Counter>,
}

impl<'a, 'c> Operands<'a, 'c> {
    /// The room of a whole query. It holds 100,000 tags.
    pub(in crate::index) const ROOM: usize = 32 << 20;

    pub(in crate::index) fn new(
        junction: Junction,
        rows: u32,
        room: usize,
        cancellation: &'c Cancellation,
    ) -> Self {
        // Evaluating less than this would take longer than planning it, or save no memory.
        let room = room.max(64 << 10).max(rows as usize / 8);
        Self {
            cancellation,
            junction,
            rows,
            room,
            used: 0,
            pending: Vec::new(),
            counters: Vec::new(),
        }
    }

    /// The room for the next operand's own operands.
    pub(in crate::index) fn room_left(&self) -> usize {
        self.room - self.used
    }

    pub(in crate::index) fn push(&mut self, operand: Node<'a>) -> Result<(), Cancelled> {
        self.cancellation.check()?;
        self.used += operand.footprint();
        self.pending.push(operand);
        if self.used > self.room {
            self.evaluate()?;
        }
        Ok(())
    }

    pub(in crate::index) fn finish(&mut self) -> Result<Node<'a>, Cancelled> {
        if self.counters.is_empty() {
            return Ok(self.join());
        }
        self.evaluate()?;
        Ok(Node::known(Mask::of_blocks(self.counters.drain(..).map(Counter::finish)), self.rows))
    }

    fn join(&mut self) -> Node<'a> {
        let operands = std::mem::take(&mut self.pending);
        match self.junction {
            Junction::And => Node::and(operands),
            Junction::Or => Node::or(operands),
            Junction::Xor => Node::xor(operands),
            Junction::AtLeast(needed) => Node::at_least(needed, operands),
        }
    }

    #[cold]
    fn evaluate(&mut self) -> Result<(), Cancelled> {
        if let Junction::AtLeast(needed) = self.junction {
            self.counters.resize_with(tiles(self.rows).len(), || Counter::new(needed));
            for (counter, tile) in self.counters.iter_mut().zip(0..) {
                self.cancellation.check()?;
                counter.add(&self.pending, tile, Cpu::best());
            }
            self.cancellation.check()?;
            self.pending.clear();
        } else {
            let outcome = Mask::try_of(&self.join(), self.rows, self.cancellation)?;
            self.pending.push(Node::known(outcome, self.rows));
        }
        self.used = 0;
        Ok(())
    }
}
