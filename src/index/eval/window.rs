//! The parts of a tile where an operand's rows can still change the result.

use std::ops::Range;

use super::Words;
use crate::index::sets::TILE_WORDS;
use crate::sys::simd::Cpu;

const CELL_WORDS: usize = TILE_WORDS / u64::BITS as usize;

/// A bit for each 64th of a tile. A tile that is evaluated within a window is right only there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Window(u64);

impl Window {
    pub(super) const WHOLE: Self = Self(u64::MAX);

    /// Leaves out the cells in which `words` has no bit.
    pub(super) fn narrow(self, words: &Words, cpu: Cpu) -> Self {
        cpu.run(
            #[inline(always)]
            || {
                let mut cells = 0;
                for (position, cell) in words.as_chunks::<CELL_WORDS>().0.iter().enumerate() {
                    let mut used = 0_u16;
                    for (lane, &word) in cell.iter().enumerate() {
                        used |= u16::from(word != 0) << lane;
                    }
                    // Left to itself, the compiler vectorizes across the cells, at half the speed.
                    cells |= u64::from(std::hint::black_box(used) != 0) << position;
                }
                Self(self.0 & cells)
            },
        )
    }

    /// The words of each stretch of neighbouring cells, ascending.
    pub(super) fn spans(self) -> impl Iterator<Item = Range<usize>> {
        let mut cells = self.0;
        std::iter::from_fn(move || {
            let start = (cells != 0).then(|| cells.trailing_zeros())?;
            let end = start + (cells >> start).trailing_ones();
            cells &= u64::MAX.unbounded_shl(end);
            Some(start as usize * CELL_WORDS..end as usize * CELL_WORDS)
        })
    }
}
