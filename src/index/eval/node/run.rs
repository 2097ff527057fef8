//! Evaluates an expression: for one row, for a tile, or as a count over all tiles.

use super::{Node, Operation};
use crate::index::eval::block::Block;
use crate::index::eval::conjunction::Conjunction;
use crate::index::eval::counter::Counter;
use crate::index::eval::set_tiles::ewah_tile;
use crate::index::eval::tile::{Dense, Tile};
use crate::index::eval::window::Window;
use crate::index::eval::{SliceSets, Words, kernels, stretches, threads_for};
use crate::index::sets::{TILE_WORDS, first_row, tiles};
use crate::index::{Cancellation, Cancelled};
use crate::sys::simd::Cpu;
use crate::sys::threads;

impl<'a> Node<'a> {
    /// Whether one row matches, without looking at any other.
    #[inline]
    pub(in crate::index) fn contains(&self, row: u32) -> bool {
        match &self.operation {
            Operation::Set(set) => set.contains(row) != self.inverted,
            compound => compound.contains(row) != self.inverted,
        }
    }

    pub(in crate::index) fn tile(&self, tile: u32, cpu: Cpu) -> Tile<'_> {
        self.tile_within(tile, Window::WHOLE, cpu)
    }

    pub(in crate::index::eval) fn tile_within(
        &self,
        tile: u32,
        window: Window,
        cpu: Cpu,
    ) -> Tile<'_> {
        let plain = match &self.operation {
            Operation::And(operands) => {
                return conjoin(operands, tile, window, cpu).finish(self.inverted);
            }
            Operation::Set(set) => set.tile_within(tile, window),
            other => other.tile(tile, cpu),
        };
        if self.inverted { Tile::Full.xor(plain, cpu) } else { plain }
    }

    /// Adds this to `all`, evaluated only at the rows that are left there.
    #[inline(never)]
    fn sift(&self, all: &mut Conjunction<'_>, tile: u32, cpu: Cpu) {
        let kept = match all.take() {
            Tile::Empty => Tile::Empty,
            left => self.keep(&left.into_dense(cpu), tile, cpu).into(),
        };
        all.push(kept, false);
    }

    /// The `candidates` that match. A measure is worked out for no other row.
    fn keep(&self, candidates: &Words, tile: u32, cpu: Cpu) -> Block {
        let mut kept = match &self.operation {
            Operation::Measure(test) => test.keep(candidates, tile, cpu),
            Operation::And(operands) => {
                let mut all = Conjunction::new(cpu);
                all.push(Tile::Dense(Dense::Borrowed(candidates)), false);
                conjoin_with(all, operands, tile, Window::WHOLE, cpu).finish(false).into_block(cpu)
            }
            Operation::Xor(operands) => {
                let mut odd = Block::filled(0);
                for operand in operands {
                    let next = operand.keep(candidates, tile, cpu);
                    kernels::update(cpu, &mut odd, &next, |odd, next| odd ^ next);
                }
                odd
            }
            Operation::AtLeast(needed, operands) => {
                let mut counter = Counter::new(*needed);
                for operand in operands {
                    counter.add_tile(operand.keep(candidates, tile, cpu).into(), cpu);
                }
                counter.finish()
            }
            other => other.tile(tile, cpu).into_block(cpu),
        };
        let flip = if self.inverted { u64::MAX } else { 0 };
        kernels::update(cpu, &mut kept, candidates, |kept, candidate| (kept ^ flip) & candidate);
        kept
    }

    /// The number of matches, which must all be among the first `rows` rows.
    pub(in crate::index) fn count_all(
        &self,
        rows: u32,
        cancellation: &Cancellation,
    ) -> Result<u64, Cancelled> {
        Self::count_each(std::iter::once((self, rows)), cancellation)
    }

    /// The matches of all `nodes`, each among so many rows. The threads share one queue of tiles.
    pub(in crate::index) fn count_each<'n>(
        nodes: impl Iterator<Item = (&'n Self, u32)> + Clone + Send,
        cancellation: &Cancellation,
    ) -> Result<u64, Cancelled>
    where
        'a: 'n,
    {
        let sets = nodes.clone().filter_map(|(node, _)| node.as_set());
        let stored: u64 = sets.map(|set| u64::from(set.len())).sum();
        let others = nodes.filter(|(node, _)| node.as_set().is_none());
        let Some(bytes) =
            others.clone().map(|(node, _)| node.bytes_read()).reduce(usize::saturating_add)
        else {
            return Ok(stored);
        };
        let cpu = Cpu::best();
        let work =
            others.flat_map(|(node, rows)| stretches(tiles(rows)).map(move |tiles| (node, tiles)));
        let counts = threads::share(threads_for(bytes), work, |work| {
            let mut count = 0;
            for (node, tiles) in work {
                for tile in tiles {
                    cancellation.check()?;
                    count += u64::from(node.count(tile, cpu));
                }
            }
            Ok(count)
        });
        // A measure that is cancelled gives up within its tile.
        cancellation.check()?;
        Ok(stored + counts.into_iter().sum::<Result<u64, Cancelled>>()?)
    }

    /// The number of matches in a tile.
    pub(in crate::index) fn count(&self, tile: u32, cpu: Cpu) -> u32 {
        let plain = match &self.operation {
            Operation::And(operands) => conjoin(operands, tile, Window::WHOLE, cpu).count(),
            other => other.tile(tile, cpu).len(cpu),
        };
        if self.inverted { (1 << u16::BITS) - plain } else { plain }
    }
}

impl Operation<'_> {
    fn contains(&self, row: u32) -> bool {
        let matches = |operand: &&Node| operand.contains(row);
        match self {
            Self::Set(set) => set.contains(row),
            Self::And(operands) => operands.iter().all(|operand| operand.contains(row)),
            Self::Xor(operands) => operands.iter().filter(matches).count() % 2 == 1,
            Self::AtLeast(needed, operands) => {
                operands.iter().filter(matches).nth(needed - 1).is_some()
            }
            Self::Threshold(threshold) => threshold.passes(|slice| slice.contains(row)),
            Self::Among(slices, wanted) => wanted.binary_search(&slices.get(row)).is_ok(),
            Self::Known(matches) => matches.contains(row),
            Self::Given(members) => members.contains(row.into()),
            Self::Bucket(test) => test.contains(row),
            Self::Measure(test) => test.contains(row),
        }
    }

    fn tile(&self, tile: u32, cpu: Cpu) -> Tile<'_> {
        match self {
            Self::Set(set) => set.tile(tile),
            Self::And(operands) => conjoin(operands, tile, Window::WHOLE, cpu).finish(false),
            Self::Xor(operands) => {
                operands.iter().fold(Tile::Empty, |odd, next| odd.xor(next.tile(tile, cpu), cpu))
            }
            Self::AtLeast(needed, operands) => at_least(*needed, operands, tile, cpu),
            Self::Threshold(threshold) => threshold.whole_tile(tile, cpu),
            Self::Among(slices, wanted) => among(slices, wanted, tile, cpu),
            Self::Known(matches) => matches.tile(tile),
            Self::Given(members) => ewah_tile(members.view(), tile),
            Self::Bucket(test) => test.keep(Tile::Full, tile, false, cpu),
            Self::Measure(test) => test.keep(&Block::filled(u64::MAX), tile, cpu).into(),
        }
    }
}

fn conjoin<'a>(operands: &'a [Node<'_>], tile: u32, window: Window, cpu: Cpu) -> Conjunction<'a> {
    conjoin_with(Conjunction::new(cpu), operands, tile, window, cpu)
}

#[inline]
fn conjoin_with<'a>(
    mut all: Conjunction<'a>,
    operands: &'a [Node<'_>],
    tile: u32,
    mut window: Window,
    cpu: Cpu,
) -> Conjunction<'a> {
    /// Up to here, testing rows one by one is cheaper than evaluating a whole tile of an operand.
    const FEW_CANDIDATES: usize = 12;
    let mut follows_long_runs = false;
    for operand in operands {
        if follows_long_runs && !operand.has_long_runs {
            window = all.narrow(window);
        }
        follows_long_runs = operand.has_long_runs;
        match (&operand.operation, all.candidates()) {
            _ if all.is_settled() => break,
            (Operation::Set(set), _) => all.push(set.tile_within(tile, window), operand.inverted),
            (_, Some(few)) if few.len() <= FEW_CANDIDATES => {
                let matches = |&offset: &u16| operand.contains(first_row(tile) + u32::from(offset));
                let kept: Vec<u16> = few.iter().copied().filter(matches).collect();
                all.push(Tile::from_offsets(kept.into_iter()), false);
            }
            (Operation::Bucket(test), _) => {
                let candidates = all.take();
                all.push(test.keep(candidates, tile, operand.inverted, cpu), false);
            }
            (Operation::Threshold(threshold), _) => {
                let passing = threshold.tile(tile, window, &mut all, cpu);
                all.push(passing, operand.inverted);
            }
            _ if operand.has_measure => operand.sift(&mut all, tile, cpu),
            (Operation::And(_), _) => all.push(operand.tile_within(tile, window, cpu), false),
            (other, _) => all.push(other.tile(tile, cpu), operand.inverted),
        }
    }
    all
}

fn at_least(needed: usize, operands: &[Node<'_>], tile: u32, cpu: Cpu) -> Tile<'static> {
    let mut counter = Counter::new(needed);
    counter.add(operands, tile, cpu);
    counter.finish().into()
}

fn among(slices: &SliceSets<'_>, wanted: &[u64], tile: u32, cpu: Cpu) -> Tile<'static> {
    let (slices, mut block) = (slices.tile(tile, cpu), Block::dirty());
    for word in 0..TILE_WORDS {
        let is_wanted = |number| u64::from(wanted.binary_search(number).is_ok());
        block[word] =
            slices.numbers(word).iter().rfold(0, |bits, number| bits << 1 | is_wanted(number));
    }
    block.into()
}
