//! The syntax tree. It knows no index, so values stay text until an attribute's kind reads them.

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
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Xor(Vec<Expr>),
    AtLeast(usize, Vec<Expr>),
}

impl Expr {
    /// Whether any list of ids in it passes `test`.
    pub(super) fn has_ids(&self, test: fn(&IdList) -> bool) -> bool {
        match self {
            Self::Everyone | Self::Tag(_) | Self::Attribute(_) => false,
            Self::Ids(ids) => test(ids),
            Self::Not(operand) => operand.has_ids(test),
            Self::And(operands)
            | Self::Or(operands)
            | Self::Xor(operands)
            | Self::AtLeast(_, operands) => operands.iter().any(|operand| operand.has_ids(test)),
        }
    }
}

// The longest text has 16 million of them.
const _: () = assert!(size_of::<Expr>() <= 32);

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
    IsNull,
    IsNotNull,
}
