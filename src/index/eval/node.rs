//! An expression over sets of rows, simplified as it is put together.

use std::sync::Arc;

use super::block::Block;
use super::conjunction::Conjunction;
use super::counter::Counter;
use super::order::{Precedence, Rank};
use super::set_tiles::ewah_tile;
use super::threshold::{Side, Threshold};
use super::tile::{Dense, Tile};
use super::window::Window;
use super::{
    BucketTest, Mask, MeasureTest, Operands, SliceSets, Words, kernels, stretches, threads_for,
};
use crate::Bitmap;
use crate::index::sets::{Set, TILE_WORDS, first_row, tiles};
use crate::index::{Cancellation, Cancelled};
use crate::sys::simd::Cpu;
use crate::sys::threads;

/// An expression, or its complement among all conceivable rows. Keeping NOT as a mark rather than
/// a node makes OR an AND of complements, so that one loop serves both.
#[derive(Clone)]
pub(in crate::index) struct Node<'a> {
    operation: Operation<'a>,
    inverted: bool,
    /// The estimated share of the rows that match, taking operands to be independent.
    share: f64,
    /// Whether it has few runs to a tile. Then it is cheap, and rules out whole stretches of rows.
    has_long_runs: bool,
    /// Whether a measure is part of it. Then its cost follows the rows that it is given.
    has_measure: bool,
    /// The buckets and measures in it, up to 255.
    slow_tests: u8,
    /// About the bytes of memory that it takes, operands and [`SLOW_TEST_BYTES`] included.
    footprint: u32,
}

/// Far more than a bucket or a measure takes, so that no tile has too many to be cancelled promptly.
const SLOW_TEST_BYTES: usize = Operands::ROOM / 128;

#[derive(Clone)]
enum Operation<'a> {
    Set(Set<'a>),
    /// In the order of their [`Rank`]. With no operands, every row.
    And(Vec<Node<'a>>),
    Xor(Vec<Node<'a>>),
    AtLeast(usize, Vec<Node<'a>>),
    Threshold(Threshold<'a>),
    /// The rows whose stored number is one of these, which ascend.
    Among(SliceSets<'a>, Vec<u64>),
    /// An expression that has been evaluated.
    Known(Arc<Mask>),
    /// Rows that the query itself gives.
    Given(Arc<Bitmap>),
    Bucket(Arc<BucketTest<'a>>),
    Measure(Arc<MeasureTest<'a>>),
}

impl std::ops::Not for Node<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { inverted: !self.inverted, share: 1.0 - self.share, ..self }
    }
}

impl<'a> Node<'a> {
    fn new(operation: Operation<'a>, share: f64) -> Self {
        let footprint = (size_of::<Self>() + operation.footprint()).try_into().unwrap_or(u32::MAX);
        let (has_measure, slow_tests) = match &operation {
            Operation::And(operands)
            | Operation::Xor(operands)
            | Operation::AtLeast(_, operands) => (
                operands.iter().any(|operand| operand.has_measure),
                operands.iter().map(|operand| operand.slow_tests).fold(0, u8::saturating_add),
            ),
            Operation::Measure(_) => (true, 1),
            Operation::Bucket(_) => (false, 1),
            _ => (false, 0),
        };
        Self {
            operation,
            inverted: false,
            share,
            has_long_runs: false,
            has_measure,
            slow_tests,
            footprint,
        }
    }

    pub(in crate::index) fn constant(matches: bool) -> Self {
        let all = Self::new(Operation::And(Vec::new()), 1.0);
        if matches { all } else { !all }
    }

    /// A set within an index of `rows` rows.
    pub(in crate::index) fn set(set: Set<'a>, rows: u32) -> Self {
        /// About eight runs, each with its markers and the literals at its ends.
        const BYTES_A_TILE: usize = 256;
        let has_long_runs =
            matches!(set, Set::Ewah { .. }) && set.bytes() <= BYTES_A_TILE * tiles(rows).len();
        match set.len() {
            0 => Self::constant(false),
            len => Self {
                has_long_runs,
                ..Self::new(Operation::Set(set), f64::from(len) / f64::from(rows))
            },
        }
    }

    pub(in crate::index) fn and(operands: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for operand in operands {
            match operand {
                Self { operation: Operation::And(inner), inverted: false, .. } => {
                    flat.extend(inner)
                }
                nothing if nothing.as_constant() == Some(false) => return nothing,
                other => flat.push(other),
            }
        }
        merge_exclusions(&mut flat);
        if flat.len() == 1 {
            return flat.remove(0);
        }
        Rank::sort(&mut flat, Self::rank);
        let share = flat.iter().map(|operand| operand.share).product();
        let has_long_runs = flat.iter().all(|operand| operand.has_long_runs);
        Self { has_long_runs, ..Self::new(Operation::And(flat), share) }
    }

    pub(in crate::index) fn or(operands: impl IntoIterator<Item = Self>) -> Self {
        !Self::and(operands.into_iter().map(|operand| !operand))
    }

    pub(in crate::index) fn xor(operands: Vec<Self>) -> Self {
        let share =
            operands.iter().fold(0.0, |odd, next| odd + next.share - 2.0 * odd * next.share);
        Self::new(Operation::Xor(operands), share)
    }

    pub(in crate::index) fn at_least(needed: usize, operands: Vec<Self>) -> Self {
        match needed {
            0 => Self::constant(true),
            1 => Self::or(operands),
            _ if needed == operands.len() => Self::and(operands),
            _ if needed > operands.len() => Self::constant(false),
            _ => {
                let expected: f64 = operands.iter().map(|operand| operand.share).sum();
                Self::new(Operation::AtLeast(needed, operands), (expected / needed as f64).min(1.0))
            }
        }
    }

    /// The rows whose number, given by its `slices` from the lowest, is `bound` or on that `side`.
    pub(in crate::index) fn threshold(slices: &[Self], bound: u64, side: Side) -> Self {
        let threshold = Threshold::new(slices, bound, side);
        let is_plain = |slice: &Self| slice.has_long_runs || slice.as_constant().is_some();
        let (has_long_runs, share) = (slices.iter().all(is_plain), threshold.share());
        Self { has_long_runs, ..Self::new(Operation::Threshold(threshold), share) }
    }

    pub(in crate::index) fn among(slices: SliceSets<'a>, mut wanted: Vec<u64>) -> Self {
        wanted.sort_unstable();
        let share = wanted.len() as f64 / 2_f64.powi(slices.bits().len() as i32);
        Self::new(Operation::Among(slices, wanted), share.min(1.0))
    }

    /// The `members`, which are all among the first `rows` rows.
    pub(in crate::index) fn given(members: Bitmap, rows: u32) -> Self {
        let share = members.len() as f64 / f64::from(rows.max(1));
        Self::new(Operation::Given(Arc::new(members)), share)
    }

    pub(in crate::index) fn bucket(test: BucketTest<'a>) -> Self {
        let share = test.share();
        Self::new(Operation::Bucket(Arc::new(test)), share)
    }

    pub(in crate::index) fn measure(test: MeasureTest<'a>) -> Self {
        let share = test.share();
        Self::new(Operation::Measure(Arc::new(test)), share)
    }

    /// An expression that has been evaluated over `rows` rows.
    pub(in crate::index) fn known(matches: impl Into<Arc<Mask>>, rows: u32) -> Self {
        let matches = matches.into();
        let share = f64::from(matches.len()) / f64::from(rows.max(1));
        Self::new(Operation::Known(matches), share.min(1.0))
    }

    pub(super) fn footprint(&self) -> usize {
        self.footprint as usize
    }

    /// About the bytes of memory that it really takes, operands included.
    pub(in crate::index) fn memory(&self) -> usize {
        self.footprint() - usize::from(self.slow_tests) * SLOW_TEST_BYTES
    }

    pub(super) fn share(&self) -> f64 {
        self.share
    }

    fn rank(&self) -> Rank {
        // Hashing and then measuring go last, so that they take only the rows that are left.
        let is_hashed = matches!(self.operation, Operation::Bucket(_));
        let share = self.share + f64::from(is_hashed) + 2.0 * f64::from(self.has_measure);
        Rank { bytes_of_long_runs: self.has_long_runs.then(|| self.bytes()), share }
    }

    /// When this would start to run as an operand of [`and`](Self::and).
    pub(in crate::index) fn precedence(&self) -> Precedence {
        let steps = match &self.operation {
            Operation::And(steps) if !self.inverted => &steps[..],
            _ => std::slice::from_ref(self),
        };
        // Everyone is no step at all, and nobody settles the AND before any other.
        let first = match self.as_constant() {
            Some(false) => Rank { bytes_of_long_runs: Some(0), share: 0.0 },
            _ => Rank { bytes_of_long_runs: None, share: f64::INFINITY },
        };
        let mut precedence = Precedence { first, left_by_exclusions: None };
        for step in steps {
            if step.is_short_exclusion() {
                *precedence.left_by_exclusions.get_or_insert(1.0) *= step.share;
            } else {
                precedence.first = precedence.first.earlier(step.rank());
            }
        }
        precedence
    }

    fn is_short_exclusion(&self) -> bool {
        self.inverted && matches!(self.operation, Operation::Set(Set::Rows(_)))
    }

    /// The most bytes that evaluating every tile reads.
    pub(in crate::index) fn bytes(&self) -> usize {
        match &self.operation {
            Operation::Set(set) => set.bytes(),
            Operation::And(operands)
            | Operation::Xor(operands)
            | Operation::AtLeast(_, operands) => operands.iter().map(Self::bytes).sum(),
            Operation::Threshold(threshold) => threshold.slices().iter().map(Self::bytes).sum(),
            Operation::Among(slices, _) => slices.bits().iter().map(Set::bytes).sum(),
            Operation::Known(matches) => matches.bytes(),
            Operation::Given(members) => members.size_in_bytes(),
            Operation::Bucket(test) => test.cost_in_bytes(),
            Operation::Measure(test) => test.bytes(),
        }
    }

    fn as_constant(&self) -> Option<bool> {
        matches!(&self.operation, Operation::And(operands) if operands.is_empty())
            .then_some(!self.inverted)
    }

    /// The set, if that is all there is to the expression.
    pub(in crate::index) fn as_set(&self) -> Option<&Set<'a>> {
        match &self.operation {
            Operation::Set(set) if !self.inverted => Some(set),
            _ => None,
        }
    }

    /// Whether it is a set that is stored as bits, rather than as a list.
    pub(in crate::index) fn is_bitmap(&self) -> bool {
        matches!(self.as_set(), Some(Set::Ewah { .. }))
    }

    /// Whether every match is sure to be a member of one of the sets, and so to hold a profile.
    pub(in crate::index) fn is_bounded(&self) -> bool {
        !self.may_be(true)
    }

    /// Whether the expression may have this value for a row that is in none of the sets.
    fn may_be(&self, value: bool) -> bool {
        match (&self.operation, value != self.inverted) {
            (Operation::Set(_), value) => !value,
            (Operation::Threshold(threshold), value) => value == threshold.passes(|_| false),
            (Operation::And(operands), true) => operands.iter().all(|operand| operand.may_be(true)),
            (Operation::And(operands), false) => {
                operands.iter().any(|operand| operand.may_be(false))
            }
            _ => true,
        }
    }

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

    pub(super) fn tile_within(&self, tile: u32, window: Window, cpu: Cpu) -> Tile<'_> {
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
            others.clone().map(|(node, _)| node.bytes()).reduce(usize::saturating_add)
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
    fn footprint(&self) -> usize {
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

/// Joins the short lists among the operands of an OR, so that a list of a million rare values costs
/// its members rather than a million steps in every tile.
fn merge_exclusions(operands: &mut Vec<Node<'_>>) {
    if operands.iter().filter(|operand| operand.is_short_exclusion()).count() < 2 {
        return;
    }
    let (mut rows, mut share) = (Vec::new(), 1.0);
    for operand in operands.extract_if(.., |operand| operand.is_short_exclusion()) {
        if let Operation::Set(set) = &operand.operation {
            set.for_each(|row| rows.push(row));
            share *= operand.share;
        }
    }
    operands.push(Node { inverted: true, ..Node::new(Operation::Set(Set::of_rows(rows)), share) });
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
