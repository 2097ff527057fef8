//! A condition as the values that pass it, for those who have read a profile's value already.

use std::ops::RangeInclusive;

use super::{Match, Planner, split};
use crate::Kind;
use crate::index::IndexError;
use crate::index::layout::{Column, Storage, key_of};
use crate::query::tree::{Expr, Test, Word};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::text::fold;

/// A test of something that a profile has at most one value of.
pub(in crate::index) struct Comparison {
    pub(in crate::index) subject: Subject,
    pub(in crate::index) listed: Listed,
    /// Whether the values that are not listed pass instead.
    pub(in crate::index) opposite: bool,
    pub(in crate::index) passes_missing: bool,
}

/// What is tested, by its folded name. A tag may share that with an attribute.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::index) enum Subject {
    Attribute(String),
    /// A flag that is never missing.
    Tag(String),
}

/// Values as keys, whether or not a profile has them.
pub(in crate::index) enum Listed {
    /// In any order. They may overlap, or be empty.
    Spans(Vec<RangeInclusive<i128>>),
    Texts(Vec<String>),
}

impl Planner<'_, '_> {
    /// The comparison that `expr` is, if it is one. [`rows`](Self::rows) plans any other condition,
    /// or says what is wrong with it.
    pub(in crate::index) fn comparison(
        &mut self,
        expr: &Expr,
    ) -> Result<Option<Comparison>, IndexError> {
        match expr {
            Expr::Tag(name) => self.truth_of(name),
            Expr::Attribute(condition) => self.comparison_of(&condition.0, &condition.1),
            _ => Ok(None),
        }
    }

    fn truth_of(&self, name: &Word) -> Result<Option<Comparison>, IndexError> {
        let key = fold(&name.text()).into_owned();
        let subject = if self.is_tag(&key)? {
            Subject::Tag(key)
        } else if self.catalogue.find(&key)?.is_some_and(|column| column.kind == Kind::Flag) {
            Subject::Attribute(key)
        } else {
            return Ok(None);
        };
        let listed = Listed::Spans(vec![1..=1]);
        Ok(Some(Comparison { subject, listed, opposite: false, passes_missing: false }))
    }

    fn comparison_of(
        &mut self,
        name: &Word,
        test: &Test,
    ) -> Result<Option<Comparison>, IndexError> {
        let key = fold(&name.text()).into_owned();
        let (test, opposite) = split(test);
        let (subject, listed) = match self.catalogue.find(&key)? {
            Some(column) => (Subject::Attribute(key), self.listed(&column, test.as_ref())?),
            None if !self.file.is_id(&key) && self.is_tag(&key)? => {
                let spans = self.spans(&name.text(), Domain::Flag, false, test.as_ref())?;
                (Subject::Tag(key), Some(spans))
            }
            None => return Ok(None),
        };
        let passes_missing = test.is_none() && !opposite;
        Ok(listed.map(|listed| Comparison { subject, listed, opposite, passes_missing }))
    }

    fn listed(
        &mut self,
        column: &Column<'_>,
        test: Option<&Match>,
    ) -> Result<Option<Listed>, IndexError> {
        Ok(match (&column.storage, test) {
            _ if column.shape != Shape::One => None,
            (Storage::Slices(slices), test) => {
                Some(self.spans(column.name, slices.domain, column.has_offsets, test)?)
            }
            (_, None) => Some(Listed::Texts(Vec::new())),
            (_, Some(Match::In(words))) => {
                let key = |word: &Word| key_of(column.kind, &word.text()).into_owned();
                Some(Listed::Texts(words.iter().map(key).collect()))
            }
            (_, Some(_)) => None,
        })
    }

    fn spans(
        &mut self,
        attribute: &str,
        domain: Domain,
        has_offsets: bool,
        test: Option<&Match>,
    ) -> Result<Listed, IndexError> {
        let mut spans = Vec::new();
        if let Some(test) = test {
            self.for_each_span(attribute, domain, has_offsets, test, |span| spans.push(span))?;
        }
        Ok(Listed::Spans(spans))
    }

    fn is_tag(&self, key: &str) -> Result<bool, IndexError> {
        Ok(self.catalogue.tag(key).next().transpose()?.is_some())
    }
}
