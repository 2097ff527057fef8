//! The syntax tree. It knows no index, so values stay text until an attribute's kind reads them.

pub(crate) use super::buckets::Buckets;
pub(crate) use super::id_list::IdList;
pub(crate) use super::word::Word;

/// A condition on a profile.
///
/// `And`, `Or` and `Xor` have at least two operands, none of their own variant, and `Not` never
/// holds a `Not`. The lists of `Ids`, `AtLeast` and [`Test`] may be empty.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Expr {
    Everyone,
    /// A tag, or a flag that is true.
    Tag(Word),
    /// A test of the named attribute.
    Attribute(Box<(Word, Test)>),
    Ids(IdList),
    /// `@id LIKE`.
    IdLike(Box<Like>),
    /// A salt, and a comparison of the id's bucket with whole numbers. [`Buckets::passing`] reads it.
    Bucket(Box<(Word, Test)>),
    /// Without a test, `DID` is true or a funnel has reached its last step.
    Measure(Box<(Measure, Option<Test>)>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Xor(Vec<Expr>),
    AtLeast(usize, Vec<Expr>),
}

impl Expr {
    /// Whether any of its conditions without operands passes `test`.
    pub(super) fn has_leaf(&self, test: fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(operand) => operand.has_leaf(test),
            Self::And(operands)
            | Self::Or(operands)
            | Self::Xor(operands)
            | Self::AtLeast(_, operands) => operands.iter().any(|operand| operand.has_leaf(test)),
            Self::Measure(condition) => {
                condition.0.conditions().iter().any(|events| events.has_leaf(test))
            }
            leaf => test(leaf),
        }
    }
}

// The longest text has 16 million of them.
const _: () = assert!(size_of::<Expr>() <= 32);

/// A value of a profile, worked out from those of its events that match a condition.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Measure {
    Did(Expr),
    Count(Expr),
    Days(Expr),
    /// Of the named column.
    Of(Aggregate, Word, Expr),
    /// The steps, and the window in seconds.
    Funnel(Vec<Expr>, u64),
}

impl Measure {
    /// Its one condition on events, or a funnel's steps.
    pub(crate) fn conditions(&self) -> &[Expr] {
        match self {
            Self::Did(events) | Self::Count(events) | Self::Days(events) | Self::Of(.., events) => {
                std::slice::from_ref(events)
            }
            Self::Funnel(steps, _) => steps,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Distinct,
    Sum,
    Min,
    Max,
    Avg,
}

impl Aggregate {
    pub(super) const ALL: [Self; 5] = [Self::Distinct, Self::Sum, Self::Min, Self::Max, Self::Avg];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Distinct => "DISTINCT",
            Self::Sum => "SUM",
            Self::Min => "MIN",
            Self::Max => "MAX",
            Self::Avg => "AVG",
        }
    }
}

/// The units of a funnel's window with their seconds, longest first.
pub(super) const WINDOW_UNITS: [(&str, u64); 4] =
    [("DAY", 86_400), ("HOUR", 3600), ("MINUTE", 60), ("SECOND", 1)];

/// A test of one attribute. All but `IsNull` are false on a missing value.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Test {
    /// `=` and `IN`.
    In(Vec<Word>),
    /// `!=` and `NOT IN`.
    NotIn(Vec<Word>),
    Less(Word),
    AtMost(Word),
    Greater(Word),
    AtLeast(Word),
    Between(Box<[Word; 2]>),
    NotBetween(Box<[Word; 2]>),
    Like(Like),
    NotLike(Like),
    /// `IN LAST` so many `DAYS`.
    InLast(u32),
    NotInLast(u32),
    IsNull,
    IsNotNull,
}

/// What follows `LIKE`.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Like {
    pub(crate) pattern: Word,
    pub(crate) escape: Option<char>,
}
