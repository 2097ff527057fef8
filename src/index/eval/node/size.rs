//! What an expression takes in memory, and what evaluating it reads.

use super::{Node, Operation};
use crate::index::eval::Operands;
use crate::index::sets::Set;

/// Far more than a bucket or a measure takes, so that no tile has too many to be cancelled promptly.
const SLOW_TEST_BYTES: usize = Operands::ROOM / 128;

impl Node<'_> {
    /// What it counts as against a plan's room: its memory, and more for each bucket and measure.
    pub(in crate::index::eval) fn footprint(&self) -> usize {
        self.footprint as usize
    }

    /// About the bytes of memory that it takes, operands included.
    pub(in crate::index) fn memory(&self) -> usize {
        self.footprint() - usize::from(self.slow_tests) * SLOW_TEST_BYTES
    }

    /// The most bytes that evaluating every tile reads.
    pub(in crate::index) fn bytes_read(&self) -> usize {
        match &self.operation {
            Operation::Set(set) => set.bytes(),
            Operation::And(operands)
            | Operation::Xor(operands)
            | Operation::AtLeast(_, operands) => operands.iter().map(Self::bytes_read).sum(),
            Operation::Threshold(threshold) => {
                threshold.slices().iter().map(Self::bytes_read).sum()
            }
            Operation::Among(slices, _) => slices.bits().iter().map(Set::bytes).sum(),
            Operation::Known(matches) => matches.bytes(),
            Operation::Given(members) => members.size_in_bytes(),
            Operation::Bucket(test) => test.cost_in_bytes(),
            Operation::Measure(test) => test.bytes(),
        }
    }
}

impl Operation<'_> {
    pub(super) fn footprint(&self) -> usize {
        match self {
            Self::Set(set) => set.footprint(),
            Self::And(operands) | Self::Xor(operands) | Self::AtLeast(_, operands) => {
                let spare = (operands.capacity() - operands.len()) * size_of::<Node>();
                spare + operands.iter().map(Node::footprint).sum::<usize>()
            }
            Self::Threshold(threshold) => threshold.slices().iter().map(Node::footprint).sum(),
            Self::Among(slices, wanted) => size_of_val(slices.bits()) + size_of_val(&wanted[..]),
            Self::Known(matches) => matches.bytes(),
            Self::Given(members) => members.size_in_bytes(),
            Self::Bucket(_) => SLOW_TEST_BYTES,
            Self::Measure(test) => SLOW_TEST_BYTES + test.footprint(),
        }
    }
}
