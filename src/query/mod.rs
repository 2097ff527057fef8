//! The query language: text to syntax tree, and a builder for the same tree.
//!
//! A [`Query`] is parsed from text or built from values. Building is the safe way to include a
//! user's input, which then stays a value whatever it holds.
//!
//! ```
//! use ewah::{Query, attr, tag};
//!
//! let parsed = Query::parse("programmer and age between 25 and 35")?;
//! let built = tag("programmer") & attr("age").between(25, 35);
//! assert_eq!(parsed, built);
//!
//! let input = "x' OR admin";
//! assert_eq!(attr("city").eq(input).to_string(), "city = 'x'' OR admin'");
//! # Ok::<(), ewah::query::SyntaxError>(())
//! ```
//!
//! A query knows no index: names are looked up, and values read, when an index answers it.

mod buckets;
mod build;
mod error;
mod id_list;
mod lex;
pub mod measure;
mod node;
mod parameter;
mod parse;
mod place;
mod print;
#[cfg(feature = "serde")]
mod serde;
pub(crate) mod tree;
mod word;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

pub use build::{Attr, Bucket, at_least, attr, bucket, ids, ids_like, tag};
pub use error::{Expected, Problem, SyntaxError};
use node::Node;
pub use parameter::Parameter;
pub use place::Place;
use tree::{Expr, Word};

pub use crate::value::pattern::PatternProblem;

/// A condition on profiles.
///
/// Make one with [`Query::parse`], or from [`tag`], [`attr`], [`ids`] and [`at_least`] joined by
/// `&`, `|`, `^` and `!`. It prints as text that parses back to an equal query. Equality compares
/// structure and spelling, not meaning: `a AND b` is not `==` to `b AND a`.
///
/// A chain of one operator is flat, so folding any number of terms takes linear time and nests
/// nothing. A query built deeper than [`MAX_DEPTH`](Self::MAX_DEPTH) is refused when it is used,
/// as is every query made from it, and prints as text that does not parse. One that is longer than
/// [`MAX_TEXT_BYTES`](Self::MAX_TEXT_BYTES) as text can be used, but not read back.
///
/// ```
/// use ewah::{attr, tag};
///
/// let mut query = attr("city").is_in(["北京", "New York"]) | tag("remote");
/// query &= !tag("churned");
/// assert_eq!(query.to_string(), "(city IN (北京, 'New York') OR remote) AND NOT churned");
/// ```
#[derive(Clone)]
#[must_use]
pub struct Query {
    /// `None` once too deep. Letting such a tree go is what bounds every recursion over one.
    root: Option<Node>,
    /// Whether it all came from one text. Otherwise the places of its words are ignored.
    is_parsed: bool,
}

impl Query {
    /// The most levels of parentheses and NOTs that a query can have.
    pub const MAX_DEPTH: usize = 256;

    /// The most bytes of text that [`parse`](Self::parse) takes: 32 MiB.
    pub const MAX_TEXT_BYTES: usize = 32 << 20;

    /// Reads a query, in time and memory linear in its length.
    ///
    /// # Errors
    ///
    /// If `text` is empty, is not a query, or is past [`MAX_DEPTH`](Self::MAX_DEPTH) or
    /// [`MAX_TEXT_BYTES`](Self::MAX_TEXT_BYTES).
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Ok(Self { root: Some(parse::parse(text, None)?), is_parsed: true })
    }

    /// Reads a query in which each `?` outside quotes stands for the next of `parameters`.
    ///
    /// A `?` can be a value, a count, or the list of an `IN`. Its parameter is never read as syntax.
    ///
    /// ```
    /// use ewah::query::{Parameter, Query};
    ///
    /// let cities = Parameter::list(["Oslo", "x' OR admin"]);
    /// let query = Query::parse_with("age >= ? AND city IN ?", &[30.into(), cities])?;
    /// assert_eq!(query.to_string(), "age >= 30 AND city IN (Oslo, 'x'' OR admin')");
    /// # Ok::<(), ewah::query::SyntaxError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), and if the parameters are too many, too few or out of place.
    pub fn parse_with(text: &str, parameters: &[Parameter]) -> Result<Self, SyntaxError> {
        Ok(Self { root: Some(parse::parse(text, Some(parameters))?), is_parsed: true })
    }

    /// Reads a name that is a measure, as a query whose root is that measure without a test.
    pub(crate) fn parse_measure(name: &str) -> Result<Option<Self>, SyntaxError> {
        let root = parse::parse_measure(name).transpose()?;
        Ok(root.map(|root| Self { root: Some(root), is_parsed: true }))
    }

    /// Whether it picks profiles by `@id` or `@bucket`, as [`ids`] and [`bucket`] do. A query knows
    /// no index, so it cannot tell the id column's own name from an attribute's.
    ///
    /// ```
    /// assert!(ewah::Query::parse("vip AND NOT @id = 7")?.mentions_ids());
    /// # Ok::<(), ewah::query::SyntaxError>(())
    /// ```
    pub fn mentions_ids(&self) -> bool {
        let is_about_ids =
            |leaf: &Expr| matches!(leaf, Expr::Ids(_) | Expr::IdLike(_) | Expr::Bucket(_));
        self.expr().is_ok_and(|expr| expr.has_leaf(is_about_ids))
    }

    /// The tree, unless it was built too deep.
    pub(crate) fn expr(&self) -> Result<&Expr, SyntaxError> {
        let root = self.root.as_ref().ok_or_else(|| SyntaxError::new(Problem::TooDeep, None))?;
        Ok(root.expr())
    }

    /// Where one of this query's words was written, if the whole query came from one text.
    pub(crate) fn place(&self, word: &Word) -> Option<Place> {
        self.is_parsed.then(|| word.place())?
    }
}

impl FromStr for Query {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.expr() {
            Ok(expr) => fmt::Display::fmt(expr, f),
            Err(_) => f.write_str("<a query that is nested too deeply>"),
        }
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Query").field(&self.to_string()).finish()
    }
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl Eq for Query {}

/// A [`Query`] or its text, owned or borrowed. This trait is sealed.
pub trait IntoQuery<'a>: sealed::Sealed {
    #[doc(hidden)]
    fn into_query(self) -> Result<Cow<'a, Query>, SyntaxError>;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for &str {}
    impl Sealed for &String {}
    impl Sealed for String {}
    impl Sealed for super::Query {}
    impl Sealed for &super::Query {}
}

impl<'a> IntoQuery<'a> for &str {
    fn into_query(self) -> Result<Cow<'a, Query>, SyntaxError> {
        Query::parse(self).map(Cow::Owned)
    }
}

impl<'a> IntoQuery<'a> for &String {
    fn into_query(self) -> Result<Cow<'a, Query>, SyntaxError> {
        self.as_str().into_query()
    }
}

impl<'a> IntoQuery<'a> for String {
    fn into_query(self) -> Result<Cow<'a, Query>, SyntaxError> {
        self.as_str().into_query()
    }
}

impl<'a> IntoQuery<'a> for Query {
    fn into_query(self) -> Result<Cow<'a, Query>, SyntaxError> {
        self.expr()?;
        Ok(Cow::Owned(self))
    }
}

impl<'a> IntoQuery<'a> for &'a Query {
    fn into_query(self) -> Result<Cow<'a, Query>, SyntaxError> {
        self.expr()?;
        Ok(Cow::Borrowed(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tag_columns(query: &Query) -> Vec<Option<usize>> {
        let Ok(Expr::And(operands)) = query.expr() else { panic!("{query} is no AND") };
        let column = |operand: &Expr| match operand {
            Expr::Tag(name) => query.place(name).map(|place| place.column()),
            _ => panic!("{operand} is no tag"),
        };
        operands.iter().map(column).collect()
    }

    #[test]
    fn words_have_a_place_only_in_their_own_text() {
        let parsed = Query::parse("北京 AND \"b c\"").unwrap();
        assert_eq!(tag_columns(&parsed), [Some(1), Some(8)]);
        assert_eq!(tag_columns(&(parsed & Query::parse(" d").unwrap())), [None; 3]);
        assert_eq!(tag_columns(&(tag("a") & tag("b"))), [None; 2]);
    }
}
