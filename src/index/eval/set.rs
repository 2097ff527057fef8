//! A checked set of rows, in whichever encoding it was stored.

use std::borrow::Cow;
use std::sync::Arc;

use super::block::Block;
use super::tile::{Dense, Sparse, Tile};
use super::window::Window;
use super::{TILE_WORDS, first_row, ones, tile_of};
use crate::bitmap::{Directory, Run, View};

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
    pub(super) fn footprint(&self) -> usize {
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
                within(ends, offsets, tile_of(row)).binary_search(&(row as u16)).is_ok()
            }
            Self::Ewah { words, directory } => View::new(words, directory).contains(row.into()),
        }
    }

    /// Calls `visit` with each member, ascending, without a pass over the tiles that have none.
    #[inline]
    pub(in crate::index) fn for_each(&self, mut visit: impl FnMut(u32)) {
        match self {
            Self::Rows(rows) => rows.iter().copied().for_each(visit),
            Self::Offsets { ends, offsets } => {
                for tile in 0..ends.len() as u32 {
                    let offsets = within(ends, offsets, tile).iter();
                    offsets.for_each(|&offset| visit(first_row(tile) + u32::from(offset)));
                }
            }
            Self::Ewah { words, directory } => {
                let mut start = 0_u64;
                for run in View::new(words, directory).runs() {
                    let end = start + 64 * run.words();
                    match run {
                        Run::Zeros(_) => {}
                        Run::Ones(_) => (start as u32..end as u32).for_each(&mut visit),
                        Run::Literals(words) => {
                            ones(words).for_each(|bit| visit(start as u32 + bit))
                        }
                    }
                    start = end;
                }
            }
        }
    }

    pub(in crate::index) fn tile(&self, tile: u32) -> Tile<'_> {
        self.tile_within(tile, Window::WHOLE)
    }

    pub(super) fn tile_within(&self, tile: u32, window: Window) -> Tile<'_> {
        match self {
            Self::Rows(rows) => {
                let rest = &rows[rows.partition_point(|&row| tile_of(row) < tile)..];
                let len = match rest.first() {
                    Some(&row) if tile_of(row) == tile => {
                        rest.partition_point(|&row| tile_of(row) == tile)
                    }
                    _ => 0,
                };
                Tile::from_offsets(rest[..len].iter().map(|&row| row as u16))
            }
            Self::Offsets { ends, offsets } => match within(ends, offsets, tile) {
                crowded if crowded.len() > Block::OFFSETS => {
                    Tile::from_offsets(crowded.iter().copied())
                }
                offsets => Sparse::Borrowed(offsets).into(),
            },
            Self::Ewah { words, directory } => match window {
                Window::WHOLE => ewah_tile(View::new(words, directory), tile),
                _ => ewah_spans(View::new(words, directory), tile, window).into(),
            },
        }
    }
}

#[inline]
fn within<'a>(ends: &[u32], offsets: &'a [u16], tile: u32) -> &'a [u16] {
    let Some(&end) = ends.get(tile as usize) else { return &[] };
    &offsets
        [tile.checked_sub(1).map_or(0, |previous| ends[previous as usize] as usize)..end as usize]
}

/// A tile that lies within one run is not copied.
pub(super) fn ewah_tile(view: View<'_>, tile: u32) -> Tile<'_> {
    const WHOLE: u64 = TILE_WORDS as u64;
    let mut runs = view.runs_from(u64::from(tile) * WHOLE);
    let first = match runs.next() {
        None | Some(Run::Zeros(WHOLE..)) => return Tile::Empty,
        Some(Run::Ones(WHOLE..)) => return Tile::Full,
        Some(Run::Literals(words)) if let Some(words) = words.first_chunk() => {
            return Tile::Dense(Dense::Borrowed(words));
        }
        Some(run) => run,
    };
    let mut block = Block::filled(0);
    unpack([first].into_iter().chain(runs), &mut block[..]);
    block.into()
}

fn ewah_spans(view: View<'_>, tile: u32, window: Window) -> Block {
    let seek = |word| view.runs_from((tile as usize * TILE_WORDS + word) as u64);
    let (mut block, mut spans) = (Block::filled(0), window.spans().peekable());
    while spans.peek().is_some() {
        // Seeking several spans before unpacking any lets their cache misses overlap.
        let sought = [(); 4].map(|()| spans.next().map(|span| (seek(span.start), span)));
        sought.into_iter().flatten().for_each(|(runs, span)| unpack(runs, &mut block[span]));
    }
    block
}

/// Writes as many words as fit to `zeros`.
#[inline]
fn unpack<'a>(runs: impl Iterator<Item = Run<'a>>, mut zeros: &mut [u64]) {
    for run in runs {
        let len = run.words().min(zeros.len() as u64) as usize;
        let out;
        (out, zeros) = zeros.split_at_mut(len);
        match run {
            Run::Zeros(_) => {}
            Run::Ones(_) => out.fill(u64::MAX),
            Run::Literals(words) => out.copy_from_slice(&words[..len]),
        }
        if zeros.is_empty() {
            break;
        }
    }
}
