//! The AND of any number of tiles, each perhaps inverted. OR and NOT are this, inverted.

use super::Words;
use super::block::Block;
use super::kernels::{self, FUSED, Operand};
use super::tile::{Dense, Sparse, Tile};
use super::window::Window;
use crate::index::sets::TILE_WORDS;
use crate::sys::simd::Cpu;

pub(super) struct Conjunction<'a> {
    cpu: Cpu,
    state: State<'a>,
}

enum State<'a> {
    Nothing,
    /// A sparse operand has come, so the others are probed at its rows.
    Candidates(Sparse<'a>),
    Bits(Pending<'a>),
}

/// Operands that wait to be read together.
#[derive(Default)]
struct Pending<'a> {
    dense: [Option<(Dense<'a>, bool)>; FUSED],
    len: usize,
    /// The union of the inverted sparse operands.
    excluded: Option<Tile<'a>>,
}

impl<'a> Conjunction<'a> {
    pub(super) fn new(cpu: Cpu) -> Self {
        Self { cpu, state: State::Bits(Pending::default()) }
    }

    /// Whether no row is left, so that further operands need not be evaluated.
    pub(super) fn is_settled(&self) -> bool {
        matches!(self.state, State::Nothing)
    }

    /// The rows that are left, if they are listed.
    pub(super) fn candidates(&self) -> Option<&[u16]> {
        if let State::Candidates(offsets) = &self.state { Some(offsets) } else { None }
    }

    /// Reads the dense operands so far, and returns the part of `window` where they leave rows.
    pub(super) fn narrow(&mut self, window: Window) -> Window {
        let State::Bits(pending @ Pending { len: 1.., .. }) = &mut self.state else {
            return window;
        };
        if (pending.len > 1 || pending.operands()[0].flip != 0) && !pending.collapse(self.cpu) {
            self.state = State::Nothing;
            return window;
        }
        window.narrow(pending.operands()[0].words, self.cpu)
    }

    /// The rows that are left, and those that only an inverted sparse operand has ruled out.
    pub(super) fn rows_left(&mut self) -> Block {
        let cpu = self.cpu;
        // So that a later call does not read them all again.
        if let State::Bits(pending @ Pending { len: 2.., .. }) = &mut self.state
            && !pending.collapse(cpu)
        {
            self.state = State::Nothing;
        }
        match &self.state {
            State::Nothing => Block::filled(0),
            State::Candidates(offsets) => Tile::Sparse(Sparse::Borrowed(offsets)).into_block(cpu),
            State::Bits(pending) => pending.fuse(false, cpu).0,
        }
    }

    pub(super) fn push(&mut self, tile: Tile<'a>, inverted: bool) {
        let cpu = self.cpu;
        match (&mut self.state, tile, inverted) {
            (State::Nothing, ..) | (_, Tile::Full, false) | (_, Tile::Empty, true) => {}
            (_, Tile::Empty | Tile::Full, _) => self.state = State::Nothing,
            (State::Candidates(offsets), Tile::Dense(words), _) => {
                self.state = listed(offsets.filter(Operand::new(&words, inverted), cpu));
            }
            (State::Candidates(offsets), Tile::Sparse(other), _) => {
                self.state = listed(offsets.filter_sparse(&other, inverted, cpu));
            }
            (State::Bits(pending), Tile::Dense(words), _) => {
                if !pending.push(words, inverted, cpu) {
                    self.state = State::Nothing;
                }
            }
            (State::Bits(pending), Tile::Sparse(offsets), true) => pending.exclude(offsets, cpu),
            (State::Bits(pending), Tile::Sparse(offsets), false) => {
                let Pending { dense, excluded, .. } = std::mem::take(pending);
                self.state = State::Candidates(offsets);
                let dense = dense
                    .into_iter()
                    .flatten()
                    .map(|(words, inverted)| (Tile::Dense(words), inverted));
                for (tile, inverted) in dense.chain(excluded.map(|tile| (tile, true))) {
                    self.push(tile, inverted);
                }
            }
        }
    }

    /// The result so far. It starts again with every row. Its callers' frames repeat for each level
    /// of a nested query, so it has its own.
    #[inline(never)]
    pub(super) fn take(&mut self) -> Tile<'a> {
        std::mem::replace(self, Self::new(self.cpu)).finish(false)
    }

    /// The result, or with `inverted`, its complement.
    pub(super) fn finish(self, inverted: bool) -> Tile<'a> {
        let cpu = self.cpu;
        match (self.state, inverted) {
            (State::Nothing, false) => Tile::Empty,
            (State::Nothing, true) => Tile::Full,
            (State::Candidates(offsets), false) => Tile::Sparse(offsets),
            (State::Candidates(offsets), true) => Tile::Full.xor(Tile::Sparse(offsets), cpu),
            (State::Bits(pending), _) => pending.finish(inverted, cpu),
        }
    }

    /// The size of the result, which is never built.
    pub(super) fn count(self) -> u32 {
        let cpu = self.cpu;
        match self.state {
            State::Bits(mut pending) if pending.len > 0 => {
                let holes = match pending.excluded.take() {
                    Some(Tile::Sparse(holes)) => Some(holes),
                    Some(tile) => {
                        pending.push(tile.into_dense(cpu), true, cpu);
                        None
                    }
                    None => None,
                };
                if let Some(holes) = holes {
                    let block = pending.fuse(false, cpu).0;
                    let whole = Operand::new(&block, false);
                    return kernels::and_count(cpu, &[whole])
                        - holes.filter(whole, cpu).len() as u32;
                }
                kernels::and_count(cpu, &pending.operands()[..pending.len])
            }
            State::Bits(pending) => (1 << u16::BITS) - pending.finish(true, cpu).len(cpu),
            state => Self { cpu, state }.finish(false).len(cpu),
        }
    }
}

fn listed(offsets: Sparse<'_>) -> State<'_> {
    if offsets.is_empty() { State::Nothing } else { State::Candidates(offsets) }
}

impl<'a> Pending<'a> {
    /// Returns false if that showed that no row is left.
    fn push(&mut self, words: Dense<'a>, inverted: bool, cpu: Cpu) -> bool {
        let any = self.len < FUSED || self.collapse(cpu);
        self.dense[self.len] = Some((words, inverted));
        self.len += 1;
        any
    }

    /// Replaces the dense operands with their AND, and returns whether that has any row.
    fn collapse(&mut self, cpu: Cpu) -> bool {
        let (fused, any) = self.fuse(false, cpu);
        self.dense = Default::default();
        (self.dense[0], self.len) = (Some((Dense::Owned(fused), false)), 1);
        any
    }

    fn exclude(&mut self, offsets: Sparse<'a>, cpu: Cpu) {
        self.excluded = Some(match self.excluded.take() {
            None => Tile::Sparse(offsets),
            Some(earlier) => {
                let mut block = earlier.into_block(cpu);
                kernels::scatter(cpu, &mut block, &offsets, |byte, bit| byte | bit);
                block.into()
            }
        });
    }

    fn finish(mut self, inverted: bool, cpu: Cpu) -> Tile<'a> {
        let excluded = self.excluded.take();
        match (self.len, excluded) {
            (0, excluded) if inverted => excluded.unwrap_or(Tile::Empty),
            (0, None) => Tile::Full,
            (1, None) if self.operands()[0].flip & 1 == u64::from(inverted) => {
                self.dense[0].take().map_or(Tile::Full, |(words, _)| Tile::Dense(words))
            }
            (_, Some(Tile::Sparse(holes))) => {
                let mut block = self.fuse(inverted, cpu).0;
                if inverted {
                    kernels::scatter(cpu, &mut block, &holes, |byte, bit| byte | bit);
                } else {
                    kernels::scatter(cpu, &mut block, &holes, |byte, bit| byte & !bit);
                }
                block.into()
            }
            (_, excluded) => {
                if let Some(excluded) = excluded {
                    self.push(excluded.into_dense(cpu), true, cpu);
                }
                match (self.fuse(inverted, cpu), inverted) {
                    ((block, true), _) => block.into(),
                    (_, false) => Tile::Empty,
                    (_, true) => Tile::Full,
                }
            }
        }
    }

    /// The AND of the dense operands, inverted if asked, and whether it has any row.
    fn fuse(&self, inverted: bool, cpu: Cpu) -> (Block, bool) {
        let mut block = Block::dirty();
        let any = kernels::and_into(cpu, &self.operands()[..self.len], inverted, &mut block);
        (block, any)
    }

    /// Only the first `len` mean anything.
    fn operands(&self) -> [Operand<'_>; FUSED] {
        static UNUSED: Words = [0; TILE_WORDS];
        self.dense.each_ref().map(|operand| match operand {
            Some((words, inverted)) => Operand::new(words, *inverted),
            None => Operand::new(&UNUSED, true),
        })
    }
}
