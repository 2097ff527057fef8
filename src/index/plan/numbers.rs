//! Comparisons of numbers, dates and times, as expressions over their bit slices.

use std::ops::RangeInclusive;

use super::{Bound, Match, Planner};
use crate::TimeZone;
use crate::index::eval::{Node, Side};
use crate::index::layout::{Column, Slices};
use crate::index::{IndexError, QueryProblem};
use crate::query::tree::Word;
use crate::value::domain::{Domain, Equal};
use crate::value::recent::last_days;
use crate::value::{Moment, Shape};

/// Past this many values, reading each row's number back beats comparing the slices with each.
const MAX_COMPARED: usize = 64;

/// With fewer slices than this, a threshold skips too little to pay for keeping track of ties.
const MIN_THRESHOLD_BITS: usize = 10;

/// The open end of a range: past every key, and every sum of a profile's keys.
const UNBOUNDED: i128 = 1 << 101;

impl<'a> Planner<'a, '_> {
    pub(super) fn numbers(
        &mut self,
        column: &Column<'a>,
        slices: &Slices<'a>,
        test: &Match,
    ) -> Result<Node<'a>, IndexError> {
        let depth = slices.bits().len();
        let mut spans = Vec::new();
        self.for_each_span(column.name, slices.domain, column.has_offsets, test, |span| {
            spans.extend(slices.scale.stored(*span.start(), *span.end(), depth));
        })?;
        spans.sort_unstable();
        spans.dedup();
        let mut parts = Vec::new();
        if spans.len() > MAX_COMPARED {
            let single = spans.extract_if(.., |(low, high)| low == high).map(|(only, _)| only);
            parts.push(Node::among(slices.load(self.file)?, single.collect()));
        }
        parts.push(self.compare(slices, &spans)?);
        Ok(Node::and([self.present(column)?, Node::or(parts)]))
    }

    pub(super) fn keys_between(
        &self,
        column: &Column<'a>,
        slices: &Slices<'a>,
        first: i128,
        last: i128,
    ) -> Result<Node<'a>, IndexError> {
        let span = slices.scale.stored(first, last, slices.bits().len());
        let matches = self.compare(slices, span.as_slice())?;
        // A row without a value has no bit set, so it passes for the smallest.
        Ok(if matches.is_bounded() { matches } else { Node::and([self.present(column)?, matches]) })
    }

    /// Calls `visit` with the keys that pass a test.
    pub(super) fn for_each_span(
        &mut self,
        attribute: &str,
        domain: Domain,
        has_offsets: bool,
        test: &Match,
        mut visit: impl FnMut(RangeInclusive<i128>),
    ) -> Result<(), IndexError> {
        let equal = |value| self.equal(attribute, domain, has_offsets, value);
        match *test {
            Match::In(values) => {
                for value in values {
                    let keys = equal(value)?;
                    visit(keys.first..=keys.last);
                }
            }
            Match::Range(low, high) => {
                let first = match low {
                    Some(Bound { value, included: true }) => equal(value)?.first,
                    Some(Bound { value, .. }) => equal(value)?.last + 1,
                    None => -UNBOUNDED,
                };
                let last = match high {
                    Some(Bound { value, included: true }) => equal(value)?.last,
                    Some(Bound { value, .. }) => equal(value)?.first - 1,
                    None => UNBOUNDED,
                };
                // Ends in the right order hold nothing too, if they lie between the same two keys.
                if let (Some(low), Some(high)) = (low, high)
                    && first > last
                    && equal(low.value)? != equal(high.value)?
                {
                    self.doubts.reversed_range(attribute, low.value, high.value);
                }
                visit(first..=last);
            }
            Match::Last(days) if matches!(domain, Domain::Date | Domain::Time) => {
                let zone = self.options.zone_for(self.file);
                if has_offsets && zone.is_none() {
                    return Err(QueryProblem::NoTimeZone { attribute: attribute.into() }.into());
                }
                let zone = &zone.cloned().unwrap_or(TimeZone::UTC);
                let as_of = *self.as_of.get_or_insert_with(|| zone.today());
                let (first, last) = last_days(days, as_of, domain, zone).into_inner();
                visit(first.into()..=last.into());
            }
            Match::Last(_) => return Err(QueryProblem::NotADate { name: attribute.into() }.into()),
            Match::Like(like) => {
                return Err(self.not_text(attribute, domain, Shape::One, &like.pattern));
            }
        }
        Ok(())
    }

    pub(super) fn not_text(
        &self,
        name: &str,
        domain: Domain,
        shape: Shape,
        pattern: &Word,
    ) -> IndexError {
        self.error(pattern, QueryProblem::NotText { name: name.into(), kind: domain.kind(), shape })
    }

    /// The keys that equal a value.
    fn equal(
        &self,
        attribute: &str,
        domain: Domain,
        has_offsets: bool,
        value: &Word,
    ) -> Result<Equal, IndexError> {
        let (text, zone) = (value.text(), self.options.zone_for(self.file));
        let Some(keys) = domain.equal(&text, zone.unwrap_or(&TimeZone::UTC)) else {
            let (attribute, kind) = (attribute.to_owned(), domain.kind());
            let problem = QueryProblem::WrongKind { attribute, kind, value: text.into() };
            return Err(self.error(value, problem));
        };
        if has_offsets
            && zone.is_none()
            && matches!(Moment::parse(text.trim()), Some(Moment::Day(_) | Moment::Clock(_)))
        {
            return Err(self.error(value, QueryProblem::NoTimeZone { attribute: attribute.into() }));
        }
        Ok(keys)
    }

    /// The rows whose stored number is in one of `spans`.
    fn compare(&self, slices: &Slices<'a>, spans: &[(u64, u64)]) -> Result<Node<'a>, IndexError> {
        if spans.is_empty() {
            return Ok(Node::constant(false));
        }
        let bits = slices.bits().map(|bit| self.load(bit?)).collect::<Result<Vec<_>, _>>()?;
        self.any(spans.iter().map(|&(low, high)| Ok(between(&bits, low, high))))
    }
}

/// The rows whose number, given by its `bits` from the lowest, is from `low` to `high`.
pub(in crate::index) fn between<'a>(bits: &[Node<'a>], low: u64, high: u64) -> Node<'a> {
    // The bounds agree on the bits from here up, and so must the number.
    let shared = (u64::BITS - (low ^ high).leading_zeros()) as usize;
    let prefix = (shared..bits.len()).map(|bit| literal(&bits[bit], low >> bit & 1 == 1));
    let ends = [(low, Side::Above), (high, Side::Below)];
    Node::and(prefix.chain(ends.map(|(bound, side)| beyond(&bits[..shared], bound, side))))
}

/// The rows whose number equals as many of the lowest bits of `bound`, or is on that `side` of them.
///
/// That is a chain of ANDs and ORs, with a link for each bit. Where there are many bitmaps, one
/// threshold takes the place of their links. The lists above them, as of outliers, stay links.
fn beyond<'a>(bits: &[Node<'a>], bound: u64, side: Side) -> Node<'a> {
    let rising = side == Side::Above;
    // Trailing zeros of a lower bound, or ones of an upper bound, cannot fail a number.
    let first = if rising { bound.trailing_zeros() } else { bound.trailing_ones() } as usize;
    let end = bits.iter().rposition(Node::is_bitmap).map_or(0, |highest| highest + 1);
    let (lowest, linked) = if end >= first + MIN_THRESHOLD_BITS {
        (Node::threshold(&bits[first..end], bound >> first, side), end)
    } else {
        (Node::constant(true), first)
    };
    (linked..bits.len()).fold(lowest, |lower, bit| {
        let operands = [literal(&bits[bit], rising), lower];
        if (bound >> bit & 1 == 1) == rising { Node::and(operands) } else { Node::or(operands) }
    })
}

fn literal<'a>(bit: &Node<'a>, is_set: bool) -> Node<'a> {
    if is_set { bit.clone() } else { !bit.clone() }
}
