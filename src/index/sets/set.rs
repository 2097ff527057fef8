//! A checked set of rows, in whichever encoding it was stored.

use std::borrow::Cow;
use std::sync::Arc;

use super::{TILE_ROWS, TILE_WORDS, first_row, tile_of, tiles};
use crate::bitmap::{Directory, Run, View};
use crate::sys::bits::append_ones;
use crate::sys::simd::Cpu;

#[derive(Clone)]
pub(in crate::index) enum Set<'a> {
    Rows(Cow<'a, [u32]>),
    /// `ends` says, for each tile, where its offsets end.
    Offsets {
        ends: &'a [u32],
        offsets: &'a [u16],
    },
    Ewah {
        words: &'a [u64],
        directory: Arc<Directory>,
    },
}

impl Set<'_> {
    /// Takes rows in any order.
    pub(in crate::index) fn of_rows(mut rows: Vec<u32>) -> Self {
        rows.sort_unstable();
        rows.dedup();
        Self::Rows(rows.into())
    }

    pub(in crate::index) fn union(mut sets: Vec<Self>) -> Self {
        if sets.len() == 1 {
            return sets.remove(0);
        }
        let mut rows = Vec::new();
        sets.iter().for_each(|set| set.for_each(|row| rows.push(row)));
        Self::of_rows(rows)
    }

    pub(in crate::index) fn bytes(&self) -> usize {
        match self {
            Self::Rows(rows) => size_of_val(&**rows),
            Self::Offsets { ends, offsets } => size_of_val(*ends) + size_of_val(*offsets),
            Self::Ewah { words, .. } => size_of_val(*words),
        }
    }

    /// The memory that it may hold, beside that of the file.
    pub(in crate::index) fn footprint(&self) -> usize {
        match self {
            Self::Rows(Cow::Owned(rows)) => size_of::<u32>() * rows.capacity(),
            Self::Rows(Cow::Borrowed(_)) | Self::Offsets { .. } => 0,
            Self::Ewah { .. } => size_of::<Directory>(),
        }
    }

    pub(in crate::index) fn len(&self) -> u32 {
        match self {
            Self::Rows(rows) => rows.len() as u32,
            Self::Offsets { offsets, .. } => offsets.len() as u32,
            Self::Ewah { words, directory } => View::new(words, directory).len() as u32,
        }
    }

    #[inline]
    pub(in crate::index) fn contains(&self, row: u32) -> bool {
        match self {
            Self::Rows(rows) => rows.binary_search(&row).is_ok(),
            Self::Offsets { ends, offsets } => {
                offsets_in_tile(ends, offsets, tile_of(row)).binary_search(&(row as u16)).is_ok()
            }
            Self::Ewah { words, directory } => View::new(words, directory).contains(row.into()),
        }
    }

    /// A bit for each of the `rows` rows that it lies within, in whole tiles.
    pub(in crate::index) fn to_words(&self, rows: u32) -> Vec<u64> {
        let mut out = vec![0; tiles(rows).len() * TILE_WORDS];
        let Self::Ewah { words, directory } = self else {
            self.for_each(|row| out[row as usize / 64] |= 1 << (row % 64));
            return out;
        };
        let mut start = 0;
        for run in View::new(words, directory).runs() {
            let end = start + run.words() as usize;
            match run {
                Run::Zeros(_) => {}
                Run::Ones(_) => out[start..end].fill(u64::MAX),
                Run::Literals(words) => out[start..end].copy_from_slice(words),
            }
            start = end;
        }
        out
    }

    /// Calls `visit` with each member, ascending, without a pass over the tiles that have none.
    #[inline]
    pub(in crate::index) fn for_each(&self, mut visit: impl FnMut(u32)) {
        match self {
            Self::Rows(rows) => rows.iter().copied().for_each(visit),
            Self::Offsets { ends, offsets } => {
                for tile in 0..ends.len() as u32 {
                    let offsets = offsets_in_tile(ends, offsets, tile).iter();
                    offsets.for_each(|&offset| visit(first_row(tile) + u32::from(offset)));
                }
            }
            Self::Ewah { words, directory } => {
                let (mut start, mut rows) = (0_u64, Vec::new());
                for run in View::new(words, directory).runs() {
                    let end = start + 64 * run.words();
                    match run {
                        Run::Zeros(_) => {}
                        Run::Ones(_) => (start as u32..end as u32).for_each(&mut visit),
                        Run::Literals(words) => {
                            for (words, first) in
                                words.chunks(TILE_WORDS).zip((start..).step_by(TILE_ROWS))
                            {
                                append_ones(Cpu::best(), words, first as u32, &mut rows);
                                rows.drain(..).for_each(&mut visit);
                            }
                        }
                    }
                    start = end;
                }
            }
        }
    }
}

#[inline]
pub(in crate::index) fn offsets_in_tile<'a>(
    ends: &[u32],
    offsets: &'a [u16],
    tile: u32,
) -> &'a [u16] {
    let Some(&end) = ends.get(tile as usize) else { return &[] };
    &offsets
        [tile.checked_sub(1).map_or(0, |previous| ends[previous as usize] as usize)..end as usize]
}
