//! Reads one tile of a stored set.

use super::block::Block;
use super::tile::{Dense, Sparse, Tile};
use super::window::Window;
use crate::bitmap::{Run, View};
use crate::index::sets::{Set, TILE_WORDS, offsets_in_tile, tile_of};

impl Set<'_> {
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
            Self::Offsets { ends, offsets } => match offsets_in_tile(ends, offsets, tile) {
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
