//! The inner loop of a comparison: some slices at a time, in the cache lines that have a tie.

use std::array;

use super::Step;
use crate::index::eval::Words;
use crate::index::eval::block::Block;
use crate::index::sets::TILE_WORDS;
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Cpu;

const LINE_WORDS: usize = 8;
/// A remainder by this spares a bounds check.
const LINES: usize = TILE_WORDS / LINE_WORDS;

/// A slice's tile, with its [`Step`] spread over whole words.
pub(super) struct Comparand<'a> {
    words: &'a Words,
    bound: u64,
    fails: u64,
}

impl<'a> Comparand<'a> {
    pub(super) fn new(words: &'a Words, step: Step) -> Self {
        let spread = |bit| if bit { u64::MAX } else { 0 };
        Self { words, bound: spread(step.bound_has_bit), fails: spread(step.fails) }
    }
}

/// What the slices so far say of a tile's rows.
pub(super) struct Contest {
    /// The rows that have not failed.
    passing: Block,
    /// The rows that have had the same bits as the bound.
    tied: Block,
    /// The first `open` are the lines that have such a row.
    lines: [u8; LINES],
    open: usize,
}

impl Contest {
    /// Rows outside `rows` count as passing.
    pub(super) fn among(rows: Block, cpu: Cpu) -> Self {
        let (mut lines, words) = ([0; LINES], rows.as_chunks::<LINE_WORDS>().0);
        let open = cpu.run(
            #[inline(always)]
            || {
                let mut open = 0;
                for (line, words) in words.iter().enumerate() {
                    lines[open % LINES] = line as u8;
                    open += usize::from(has_row(words));
                }
                open
            },
        );
        Self { passing: Block::filled(u64::MAX), tied: rows, lines, open }
    }

    pub(super) fn has_ties(&self) -> bool {
        self.open > 0
    }

    /// How many slices to take next. Once some lines are settled, a few more settle most others.
    pub(super) fn round_size(&self) -> usize {
        if self.open == LINES { 8 } else { 4 }
    }

    pub(super) fn into_passing(self) -> Block {
        self.passing
    }

    /// Takes the next slices, highest first. Reading them side by side keeps several streams from
    /// memory in flight.
    pub(super) fn decide(&mut self, round: &[Comparand<'_>], cpu: Cpu) {
        let (passing, tied): (&mut Words, &mut Words) = (&mut self.passing, &mut self.tied);
        let lines = &mut self.lines[..self.open];
        self.open = cpu.run(
            #[inline(always)]
            move || decide_lines(round, lines, passing, tied),
        );
    }
}

/// Moves the `lines` that still have a tie to the front, and returns how many they are.
#[inline(always)]
fn decide_lines(
    round: &[Comparand<'_>],
    lines: &mut [u8],
    passing: &mut Words,
    tied: &mut Words,
) -> usize {
    // If most of this tile is read, the next is worth fetching. A stored slice has it just after.
    let reads_most = lines.len() > LINES / 2;
    let mut open = 0;
    for at in 0..lines.len() {
        let line = usize::from(lines[at]) % LINES;
        let (mut differing, mut failing) = ([0; LINE_WORDS], [0; LINE_WORDS]);
        // A higher slice comes later, and so overrules the lower ones.
        for &Comparand { words, bound, fails } in round.iter().rev() {
            if reads_most {
                prefetch(Cache::L2, words, TILE_WORDS + line * LINE_WORDS);
            }
            let words = &words.as_chunks::<LINE_WORDS>().0[line];
            for lane in 0..LINE_WORDS {
                let differs = words[lane] ^ bound;
                failing[lane] = failing[lane] & !differs | fails & differs;
                differing[lane] |= differs;
            }
        }
        let passing = &mut passing.as_chunks_mut::<LINE_WORDS>().0[line];
        let tied = &mut tied.as_chunks_mut::<LINE_WORDS>().0[line];
        let still_tied = array::from_fn(|lane| tied[lane] & !differing[lane]);
        *passing = array::from_fn(|lane| passing[lane] & !(tied[lane] & failing[lane]));
        *tied = still_tied;
        lines[open] = line as u8;
        open += usize::from(has_row(&still_tied));
    }
    open
}

#[inline(always)]
fn has_row(line: &[u64; LINE_WORDS]) -> bool {
    line.iter().fold(0, |any, word| any | word) != 0
}
