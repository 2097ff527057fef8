//! The syntax tree. It knows no index, so values stay text until an attribute's kind reads them.

use std::ops::Range;

use crate::Id;

/// A name or a value, unquoted.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// The bytes of the query text that it was parsed from.
    pub(crate) span: Option<Range<usize>>,
}

impl Word {
    /// A word that came from no query text.
    pub(super) fn built(text: impl Into<String>) -> Self {
        Self { text: text.into(), span: None }
    }
}

/// Where a word was written is no part of its meaning.
impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Word {}

/// A condition on a profile.
///
/// `And`, `Or` and `Xor` have at least two operands, none of their own variant, and `Not` never
/// holds a `Not`. The lists of `Ids`, `AtLeast` and [`Test`] may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expr {
    Everyone,
    /// A tag, or a flag that is true.
    Tag(Word),
    /// A test of the named attribute.
    Attribute(Word, Test),
    Ids(Vec<Id>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Xor(Vec<Expr>),
    AtLeast(usize, Vec<Expr>),
}

/// A test of one attribute. All but `IsNull` are false on a missing value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    /// `=` and `IN`.
    In(Vec<Word>),
    /// `!=` and `NOT IN`.
    NotIn(Vec<Word>),
    Less(Word),
    AtMost(Word),
    Greater(Word),
    AtLeast(Word),
    Between(Word, Word),
    NotBetween(Word, Word),
    IsNull,
    IsNotNull,
}
