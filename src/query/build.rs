//! Queries made from values.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::Query;
use super::node::{Junction, MeasureNode, Node};
use super::tree::{Expr, IdList, Like, Test, Word};
use crate::{Id, Value};

/// The profiles that have the tag `name`, or whose flag of that name is true.
pub fn tag(name: impl Into<String>) -> Query {
    Query::leaf(Expr::Tag(Word::built(name)))
}

/// Starts a test of the attribute `name`.
///
/// ```
/// assert_eq!(ewah::attr("US Region").ne("Pacific").to_string(), r#""US Region" != Pacific"#);
/// ```
pub fn attr(name: impl Into<String>) -> Attr {
    Attr(Subject::Name(Word::built(name)))
}

/// The profiles with these ids, whatever the id column is named.
///
/// A [`Bitmap`](crate::Bitmap), or its iterator, stays compressed, so a run of ids costs nothing to
/// its length. An index whose ids are not consecutive looks up the set's ids or its own, whichever
/// are fewer.
///
/// ```
/// assert_eq!(ewah::query::ids([7, 8]).to_string(), "@id IN (7, 8)");
/// ```
pub fn ids(ids: impl IntoIterator<Item = impl Into<Id>>) -> Query {
    Query::leaf(Expr::Ids(IdList::new(ids.into_iter())))
}

/// `@id LIKE pattern`, with an `ESCAPE` character if one is given; see [`Attr::like`]. Letter case
/// is ignored where ids ignore it.
///
/// ```
/// assert_eq!(ewah::query::ids_like("%@example.org", None).to_string(), "@id LIKE '%@example.org'");
/// ```
pub fn ids_like(pattern: impl Into<String>, escape: Option<char>) -> Query {
    Query::leaf(Expr::IdLike(Box::new(like(pattern, escape))))
}

/// Starts a test of each profile's [bucket](Id::bucket) under `salt`: a stable split.
///
/// ```
/// assert_eq!(ewah::query::bucket("spring").lt(10).to_string(), "@bucket('spring') < 10");
/// ```
pub fn bucket(salt: impl Into<String>) -> Bucket {
    Bucket(Word::built(salt))
}

/// The profiles that match `count` or more of `queries`.
///
/// ```
/// use ewah::query::{at_least, tag};
///
/// assert_eq!(at_least(2, ["a", "b", "c"].map(tag)).to_string(), "AT LEAST 2 OF (a, b, c)");
/// ```
pub fn at_least(count: usize, queries: impl IntoIterator<Item = Query>) -> Query {
    let operands: Option<Vec<Node>> = queries.into_iter().map(|query| query.root).collect();
    Query::built(operands.map(|operands| Node::at_least(count, operands)))
}

/// An attribute or a [measure](super::measure) that awaits its test; see [`attr`].
///
/// Every test but [`is_null`](Self::is_null) is false on a missing value. A value is kept as its
/// text and read by the attribute's kind, so `30` and `"30"` make the same query.
///
/// It prints as the name that a facet, stats or rows take for it.
#[derive(Clone)]
#[must_use]
pub struct Attr(Subject);

#[derive(Clone)]
enum Subject {
    Name(Word),
    /// `None` if its condition is too deep.
    Measure(Option<MeasureNode>),
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Subject::Name(name) => f.write_str(&name.text()),
            Subject::Measure(Some(measure)) => measure.measure().fmt(f),
            Subject::Measure(None) => Query::built(None).fmt(f),
        }
    }
}

impl fmt::Debug for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Attr").field(&self.to_string()).finish()
    }
}

impl Attr {
    /// `name = value`. On a list: has this item.
    pub fn eq(self, value: impl Into<Value>) -> Query {
        self.is_in([value])
    }

    /// `name != value`. On a list: has items, but not this one.
    pub fn ne(self, value: impl Into<Value>) -> Query {
        self.not_in([value])
    }

    /// `name < value`.
    pub fn lt(self, value: impl Into<Value>) -> Query {
        self.test(Test::Less(word(value)))
    }

    /// `name <= value`.
    pub fn le(self, value: impl Into<Value>) -> Query {
        self.test(Test::AtMost(word(value)))
    }

    /// `name > value`.
    pub fn gt(self, value: impl Into<Value>) -> Query {
        self.test(Test::Greater(word(value)))
    }

    /// `name >= value`.
    pub fn ge(self, value: impl Into<Value>) -> Query {
        self.test(Test::AtLeast(word(value)))
    }

    /// `name BETWEEN low AND high`. It includes both ends, and matches nobody if they are reversed.
    pub fn between(self, low: impl Into<Value>, high: impl Into<Value>) -> Query {
        self.test(Test::Between(Box::new([word(low), word(high)])))
    }

    /// `name NOT BETWEEN low AND high`: has a value, but none in that range.
    pub fn not_between(self, low: impl Into<Value>, high: impl Into<Value>) -> Query {
        self.test(Test::NotBetween(Box::new([word(low), word(high)])))
    }

    /// `name IN (values)`. With no values it matches nobody.
    pub fn is_in(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Query {
        self.test(Test::In(values.into_iter().map(word).collect()))
    }

    /// `name NOT IN (values)`: has a value, but none of these.
    pub fn not_in(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Query {
        self.test(Test::NotIn(values.into_iter().map(word).collect()))
    }

    /// `name LIKE pattern`, where `%` is any text and `_` any one character. On a list: has such an
    /// item. It reads each value of the attribute once, or only those with the pattern's prefix.
    pub fn like(self, pattern: impl Into<String>) -> Query {
        self.test(Test::Like(like(pattern, None)))
    }

    /// `name NOT LIKE pattern`: has a value, but none that matches.
    pub fn not_like(self, pattern: impl Into<String>) -> Query {
        self.test(Test::NotLike(like(pattern, None)))
    }

    /// `name LIKE pattern ESCAPE escape`: the character after each `escape` stands for itself.
    pub fn like_escaped(self, pattern: impl Into<String>, escape: char) -> Query {
        self.test(Test::Like(like(pattern, Some(escape))))
    }

    /// `name NOT LIKE pattern ESCAPE escape`.
    pub fn not_like_escaped(self, pattern: impl Into<String>, escape: char) -> Query {
        self.test(Test::NotLike(like(pattern, Some(escape))))
    }

    /// `name IN LAST days DAYS`: on one of the dates that end with today, or with
    /// [another day](crate::index::SelectOptions::as_of).
    pub fn in_last_days(self, days: u32) -> Query {
        self.test(Test::InLast(days))
    }

    /// `name NOT IN LAST days DAYS`: has a value, but none on those dates.
    pub fn not_in_last_days(self, days: u32) -> Query {
        self.test(Test::NotInLast(days))
    }

    /// `name IS NULL`: the value is missing.
    pub fn is_null(self) -> Query {
        self.test(Test::IsNull)
    }

    /// `name IS NOT NULL`: there is a value.
    pub fn is_not_null(self) -> Query {
        self.test(Test::IsNotNull)
    }

    fn test(self, test: Test) -> Query {
        match self.0 {
            Subject::Name(name) => Query::leaf(Expr::Attribute(Box::new((name, test)))),
            Subject::Measure(measure) => Query::built(measure.map(|it| it.tested(Some(test)))),
        }
    }

    pub(super) fn of_measure(measure: Option<MeasureNode>) -> Self {
        Self(Subject::Measure(measure))
    }
}

/// A bucket that awaits its test; see [`bucket`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Bucket(Word);

impl Bucket {
    /// `@bucket(salt) = bucket`.
    pub fn eq(self, bucket: u8) -> Query {
        self.is_in([bucket])
    }

    /// `@bucket(salt) != bucket`.
    pub fn ne(self, bucket: u8) -> Query {
        self.not_in([bucket])
    }

    /// `@bucket(salt) < bucket`.
    pub fn lt(self, bucket: u8) -> Query {
        self.test(Test::Less(number(bucket)))
    }

    /// `@bucket(salt) <= bucket`.
    pub fn le(self, bucket: u8) -> Query {
        self.test(Test::AtMost(number(bucket)))
    }

    /// `@bucket(salt) > bucket`.
    pub fn gt(self, bucket: u8) -> Query {
        self.test(Test::Greater(number(bucket)))
    }

    /// `@bucket(salt) >= bucket`.
    pub fn ge(self, bucket: u8) -> Query {
        self.test(Test::AtLeast(number(bucket)))
    }

    /// `@bucket(salt) BETWEEN low AND high`, both ends included.
    pub fn between(self, low: u8, high: u8) -> Query {
        self.test(Test::Between(Box::new([low, high].map(number))))
    }

    /// `@bucket(salt) NOT BETWEEN low AND high`.
    pub fn not_between(self, low: u8, high: u8) -> Query {
        self.test(Test::NotBetween(Box::new([low, high].map(number))))
    }

    /// `@bucket(salt) IN (buckets)`.
    pub fn is_in(self, buckets: impl IntoIterator<Item = u8>) -> Query {
        self.test(Test::In(buckets.into_iter().map(number).collect()))
    }

    /// `@bucket(salt) NOT IN (buckets)`.
    pub fn not_in(self, buckets: impl IntoIterator<Item = u8>) -> Query {
        self.test(Test::NotIn(buckets.into_iter().map(number).collect()))
    }

    fn test(self, test: Test) -> Query {
        Query::leaf(Expr::Bucket(Box::new((self.0, test))))
    }
}

fn number(bucket: u8) -> Word {
    Word::built(bucket.to_string())
}

fn like(pattern: impl Into<String>, escape: Option<char>) -> Like {
    Like { pattern: Word::built(pattern), escape }
}

fn word(value: impl Into<Value>) -> Word {
    Word::built(value.into().to_string())
}

impl Query {
    /// Every profile, written `*`. Its negation matches nobody.
    pub fn everyone() -> Self {
        Self::leaf(Expr::Everyone)
    }

    /// The profiles that match all of `queries`: everyone, if there are none.
    pub fn all(queries: impl IntoIterator<Item = Self>) -> Self {
        queries.into_iter().reduce(Self::bitand).unwrap_or_else(Self::everyone)
    }

    /// The profiles that match any of `queries`: nobody, if there are none.
    pub fn any(queries: impl IntoIterator<Item = Self>) -> Self {
        queries.into_iter().reduce(Self::bitor).unwrap_or_else(|| !Self::everyone())
    }

    fn leaf(expr: Expr) -> Self {
        Self::built(Some(Node::leaf(expr)))
    }

    pub(super) fn built(root: Option<Node>) -> Self {
        Self { root: root.and_then(Node::within_limit), is_parsed: false }
    }

    fn join(&mut self, junction: Junction, right: Self) {
        let sides = self.root.take().zip(right.root);
        *self = Self::built(sides.map(|(left, right)| left.join(junction, right)));
    }
}

/// The complement among all profiles, those with missing values included.
impl Not for Query {
    type Output = Self;

    fn not(self) -> Self {
        Self::built(self.root.map(Node::negate))
    }
}

macro_rules! junction_operators {
    ($($junction:ident: $Op:ident::$op:ident, $Assign:ident::$assign:ident;)*) => {$(
        impl $Op for Query {
            type Output = Self;

            fn $op(mut self, right: Self) -> Self {
                self.$assign(right);
                self
            }
        }

        impl $Assign for Query {
            fn $assign(&mut self, right: Self) {
                self.join(Junction::$junction, right);
            }
        }
    )*};
}

junction_operators! {
    And: BitAnd::bitand, BitAndAssign::bitand_assign;
    Or: BitOr::bitor, BitOrAssign::bitor_assign;
    Xor: BitXor::bitxor, BitXorAssign::bitxor_assign;
}
