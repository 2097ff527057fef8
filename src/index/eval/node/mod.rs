//! An expression over sets of rows, simplified as it is put together.

mod run;
mod size;

use std::sync::Arc;

use super::order::{Precedence, Rank};
use super::threshold::{Side, Threshold};
use super::{BucketTest, Mask, MeasureTest, SliceSets};
use crate::Bitmap;
use crate::index::sets::{Set, tiles};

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
    /// See [`Self::footprint`].
    footprint: u32,
}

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

    pub(super) fn share(&self) -> f64 {
        self.share
    }

    fn rank(&self) -> Rank {
        // Hashing and then measuring go last, so that they take only the rows that are left.
        let is_hashed = matches!(self.operation, Operation::Bucket(_));
        let share = self.share + f64::from(is_hashed) + 2.0 * f64::from(self.has_measure);
        Rank { bytes_of_long_runs: self.has_long_runs.then(|| self.bytes_read()), share }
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
