//! The members of a set within one tile.

use std::ops::Deref;

use super::Words;
use super::block::Block;
use super::kernels::{self, Operand};
use crate::sys::bits::append_ones;
use crate::sys::simd::Cpu;

pub(in crate::index) enum Tile<'a> {
    Empty,
    Full,
    Dense(Dense<'a>),
    /// Never empty.
    Sparse(Sparse<'a>),
}

/// A bit for each row.
pub(in crate::index) enum Dense<'a> {
    Borrowed(&'a Words),
    Owned(Block),
}

/// Ascending offsets from the tile's first row, at most [`Block::OFFSETS`] of them.
pub(in crate::index) enum Sparse<'a> {
    Borrowed(&'a [u16]),
    Owned(Block, usize),
}

impl Deref for Dense<'_> {
    type Target = Words;

    #[inline]
    fn deref(&self) -> &Words {
        match self {
            Self::Borrowed(words) => words,
            Self::Owned(block) => block,
        }
    }
}

impl Deref for Sparse<'_> {
    type Target = [u16];

    #[inline]
    fn deref(&self) -> &[u16] {
        match self {
            Self::Borrowed(offsets) => offsets,
            Self::Owned(block, len) => &block.offsets()[..*len],
        }
    }
}

impl<'a> From<Block> for Tile<'a> {
    fn from(block: Block) -> Self {
        Self::Dense(Dense::Owned(block))
    }
}

impl<'a> From<Sparse<'a>> for Tile<'a> {
    fn from(sparse: Sparse<'a>) -> Self {
        if sparse.is_empty() { Self::Empty } else { Self::Sparse(sparse) }
    }
}

impl<'a> Tile<'a> {
    /// Takes ascending offsets.
    pub(super) fn from_offsets(offsets: impl ExactSizeIterator<Item = u16>) -> Self {
        match offsets.len() {
            0 => Self::Empty,
            len @ ..=Block::OFFSETS => {
                let mut block = Block::dirty();
                block.offsets_mut().iter_mut().zip(offsets).for_each(|(out, offset)| *out = offset);
                Self::Sparse(Sparse::Owned(block, len))
            }
            _ => {
                let mut block = Block::filled(0);
                offsets.for_each(|offset| block[usize::from(offset / 64)] |= 1 << (offset % 64));
                block.into()
            }
        }
    }

    pub(in crate::index) fn len(&self, cpu: Cpu) -> u32 {
        match self {
            Self::Empty => 0,
            Self::Full => 1 << u16::BITS,
            Self::Dense(words) => kernels::and_count(cpu, &[Operand::new(words, false)]),
            Self::Sparse(offsets) => offsets.len() as u32,
        }
    }

    /// Appends each member's offset plus `first_row` to `rows`.
    pub(in crate::index) fn append_rows(&self, first_row: u32, rows: &mut Vec<u32>) {
        match self {
            Self::Empty => {}
            Self::Full => rows.extend(first_row..=first_row + u32::from(u16::MAX)),
            Self::Dense(words) => append_ones(Cpu::best(), &words[..], first_row, rows),
            Self::Sparse(offsets) => {
                rows.extend(offsets.iter().map(|&offset| first_row + u32::from(offset)))
            }
        }
    }

    pub(in crate::index) fn into_dense(self, cpu: Cpu) -> Dense<'a> {
        match self {
            Self::Dense(words) => words,
            other => Dense::Owned(other.into_block(cpu)),
        }
    }

    pub(super) fn into_block(self, cpu: Cpu) -> Block {
        match self {
            Self::Empty => Block::filled(0),
            Self::Full => Block::filled(u64::MAX),
            Self::Dense(Dense::Owned(block)) => block,
            Self::Dense(Dense::Borrowed(words)) => {
                let mut block = Block::dirty();
                block.copy_from_slice(words);
                block
            }
            Self::Sparse(offsets) => {
                let mut block = Block::filled(0);
                kernels::scatter(cpu, &mut block, &offsets, |byte, bit| byte | bit);
                block
            }
        }
    }

    pub(super) fn xor(self, other: Self, cpu: Cpu) -> Self {
        match (self, other) {
            (Self::Empty, only) | (only, Self::Empty) => only,
            (Self::Full, Self::Full) => Self::Empty,
            (Self::Sparse(offsets), other) | (other, Self::Sparse(offsets)) => {
                let mut block = other.into_block(cpu);
                kernels::scatter(cpu, &mut block, &offsets, |byte, bit| byte ^ bit);
                block.into()
            }
            (first, second) => {
                let mut block = first.into_block(cpu);
                kernels::update(cpu, &mut block, &second.into_dense(cpu), |a, b| a ^ b);
                block.into()
            }
        }
    }
}

impl Sparse<'_> {
    /// The offsets whose bit `operand` has.
    pub(super) fn filter(&self, operand: Operand<'_>, cpu: Cpu) -> Sparse<'static> {
        let mut block = Block::dirty();
        let len = kernels::filter(cpu, self, operand, block.offsets_mut());
        Sparse::Owned(block, len)
    }

    /// The offsets that `other` has too, or with `inverted`, that it lacks.
    pub(super) fn filter_sparse(
        &self,
        other: &Sparse<'_>,
        inverted: bool,
        cpu: Cpu,
    ) -> Sparse<'static> {
        // Setting a bit costs more than testing one, and so does looking for an offset in a list.
        let (short, long) = if self.len() < other.len() {
            (&self[..], &other[..])
        } else {
            (&other[..], &self[..])
        };
        let (tested, listed) = if inverted { (&self[..], &other[..]) } else { (short, long) };
        if tested.len() < 128 {
            let mut block = Block::dirty();
            let len = kernels::filter_listed(cpu, tested, listed, inverted, block.offsets_mut());
            return Sparse::Owned(block, len);
        }
        let (tested, set) = if inverted { (tested, listed) } else { (long, short) };
        let bits = Tile::Sparse(Sparse::Borrowed(set)).into_block(cpu);
        Sparse::Borrowed(tested).filter(Operand::new(&bits, inverted), cpu)
    }
}
