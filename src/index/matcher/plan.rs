//! The queries of a set as one plan, and how a profile or a record runs through it.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::bits::QueryBits;
use super::key::{Key, KeyTest};
use super::newcomer::Newcomer;
use super::reader::Reader;
use super::table::Table;
use super::terms::{Candidate, Evaluation, Term, TermId};
use crate::index::eval::{Node, Operands};
use crate::index::layout::IdMap;
use crate::index::plan::{Planner, Subject};
use crate::index::{IndexError, SelectOptions, TagIndex};
use crate::query::tree::Expr;
use crate::value::pattern::{IdPattern, Pattern};
use crate::{FileError, Id, Query};

pub(super) struct Plan<'a> {
    pub(super) options: SelectOptions,
    pub(super) ids: IdMap<'a>,
    pub(super) live: Node<'a>,
    /// Ascending. A query is known by its place here.
    pub(super) names: Vec<&'a str>,
    pub(super) outlines: Vec<Outline>,
    pub(super) invalid: Vec<(&'a str, IndexError)>,
    pub(super) parsed: QueryBits,
    pub(super) valid: QueryBits,
    /// The queries that the tables do not settle.
    pub(super) unsettled: QueryBits,
    pub(super) terms: Vec<Term>,
    pub(super) conditions: Vec<Condition<'a>>,
    pub(super) readers: Vec<Reader<'a>>,
    /// Each with the place of its reader.
    pub(super) tables: Vec<(usize, Table)>,
}

/// One query, as an AND of terms.
#[derive(Default)]
pub(super) struct Outline {
    pub(super) required: Vec<TermId>,
    /// Those of the `required` that no table checks.
    pub(super) unchecked: Vec<TermId>,
    /// Every condition in it, at any depth.
    pub(super) conditions: Vec<usize>,
}

/// An expression that has no operands.
pub(super) struct Condition<'a> {
    /// The first query that has it.
    pub(super) query: &'a Query,
    pub(super) expr: &'a Expr,
    /// The folded name that it is about, or the empty text.
    pub(super) name: String,
    pub(super) method: Method<'a>,
}

/// How a condition is answered for a profile.
pub(super) enum Method<'a> {
    /// From the key that the reader at this place gives.
    Key(usize, KeyTest),
    /// From the text that the reader gives. A plan would test every profile's.
    TextLike {
        reader: usize,
        pattern: Pattern,
        opposite: bool,
    },
    /// Likewise, from the id.
    IdLike {
        pattern: IdPattern,
        opposite: bool,
    },
    /// By its own plan. Any condition can be.
    Node(Node<'a>),
    Invalid,
}

impl Plan<'_> {
    pub(super) fn row(&self, id: &Id) -> Result<Option<u32>, FileError> {
        Ok(self.ids.row(id)?.filter(|&row| self.live.contains(row)))
    }

    pub(super) fn matching_row(&self, row: u32) -> Result<QueryBits, FileError> {
        let keys = vec![None; self.readers.len()];
        let mut profile = Profile { plan: self, row, keys, texts: HashMap::default(), id: None };
        let mut matches = self.valid.clone();
        for (reader, table) in &self.tables {
            matches.remove_all(table.ruled_out(profile.key(*reader)?));
        }
        self.settle(matches, profile)
    }

    pub(super) fn matching_newcomer(&self, newcomer: &Newcomer) -> Result<QueryBits, IndexError> {
        let record = Outsider { plan: self, newcomer, alone: HashMap::default() };
        let may_change_validity = newcomer.changes_any();
        let mut matches = if may_change_validity { &self.parsed } else { &self.valid }.clone();
        for (reader, table) in &self.tables {
            let reader = &self.readers[*reader];
            let (Subject::Attribute(name) | Subject::Tag(name)) = &reader.subject;
            if !newcomer.changes(name) {
                matches.remove_all(table.ruled_out(newcomer.key(reader)));
            }
        }
        if !may_change_validity {
            return self.settle(matches, record);
        }
        let mut evaluation = Evaluation::new(&self.terms, record);
        matches.retain_among(&self.parsed, |query| {
            let Outline { required, conditions, .. } = &self.outlines[query];
            Ok::<_, IndexError>(
                evaluation.all_hold(required)? && evaluation.candidate.are_valid(conditions)?,
            )
        })?;
        Ok(matches)
    }

    /// Checks what the tables did not, for the queries that they left.
    fn settle<C: Candidate>(&self, mut left: QueryBits, who: C) -> Result<QueryBits, C::Error> {
        let mut evaluation = Evaluation::new(&self.terms, who);
        let is_match = |query: usize| evaluation.all_hold(&self.outlines[query].unchecked);
        left.retain_among(&self.unsettled, is_match)?;
        Ok(left)
    }
}

/// A profile of the index.
struct Profile<'p> {
    plan: &'p Plan<'p>,
    row: u32,
    /// By reader, once read.
    keys: Vec<Option<Key>>,
    texts: HashMap<usize, Option<String>>,
    id: Option<Id>,
}

impl Profile<'_> {
    fn key(&mut self, reader: usize) -> Result<Key, FileError> {
        Ok(match self.keys[reader] {
            Some(key) => key,
            None => *self.keys[reader].insert(self.plan.readers[reader].key_in(self.row)?),
        })
    }
}

impl Candidate for Profile<'_> {
    type Error = FileError;

    fn passes(&mut self, condition: usize) -> Result<bool, FileError> {
        Ok(match &self.plan.conditions[condition].method {
            Method::Key(reader, test) => test.passes(self.key(*reader)?),
            Method::TextLike { reader, pattern, opposite } => {
                let text = match self.texts.entry(*reader) {
                    Entry::Occupied(read) => read.into_mut(),
                    Entry::Vacant(unread) => {
                        unread.insert(self.plan.readers[*reader].text_in(self.row)?)
                    }
                };
                text.as_ref().is_some_and(|text| pattern.matches(text) != *opposite)
            }
            Method::IdLike { pattern, opposite } => {
                let id = self.id.take().map_or_else(|| self.plan.ids.id(self.row), Ok)?;
                pattern.matches(self.id.insert(id)) != *opposite
            }
            Method::Node(node) => node.contains(self.row),
            Method::Invalid => false,
        })
    }
}

/// A record that the index lacks. What its keys cannot answer, the planner does, from an index that
/// has the record alone.
struct Outsider<'p> {
    plan: &'p Plan<'p>,
    newcomer: &'p Newcomer<'p>,
    /// Those indexes, by the one name that each has.
    alone: HashMap<&'p str, TagIndex>,
}

impl Outsider<'_> {
    /// Whether the record passes, or `None` if the condition is invalid once it has been added.
    fn answer(&mut self, condition: usize) -> Result<Option<bool>, IndexError> {
        let Self { plan, newcomer, .. } = *self;
        let Condition { query, expr, name, method } = &plan.conditions[condition];
        match method {
            Method::Node(node) if matches!(expr, Expr::Measure(_)) => {
                // A record has no events, and neither has this row, which no index reaches.
                return Ok(Some(node.contains(u32::MAX)));
            }
            _ if newcomer.changes(name) => {}
            Method::Key(reader, test) => {
                return Ok(Some(test.passes(newcomer.key(&plan.readers[*reader]))));
            }
            Method::TextLike { reader, pattern, opposite } => {
                let text = newcomer.value(name).and_then(|it| plan.readers[*reader].text_of(it));
                return Ok(Some(text.is_some_and(|text| pattern.matches(&text) != *opposite)));
            }
            Method::IdLike { pattern, opposite } => {
                return Ok(Some(pattern.matches(&newcomer.id()) != *opposite));
            }
            Method::Node(_) => {}
            Method::Invalid => return Ok(None),
        }
        if !self.alone.contains_key(name.as_str()) {
            self.alone.insert(name, newcomer.index_of(name)?);
        }
        let file = &self.alone[name.as_str()].file;
        match Planner::new(file, query, &plan.options)?.rows(expr, Operands::ROOM) {
            Ok(node) => Ok(Some(node.contains(0))),
            Err(IndexError::Query(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn are_valid(&mut self, conditions: &[usize]) -> Result<bool, IndexError> {
        for &condition in conditions {
            let Condition { name, method, .. } = &self.plan.conditions[condition];
            let is_valid = match self.newcomer.changes(name) {
                true => self.answer(condition)?.is_some(),
                false => !matches!(method, Method::Invalid),
            };
            if !is_valid {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Candidate for Outsider<'_> {
    type Error = IndexError;

    fn passes(&mut self, condition: usize) -> Result<bool, IndexError> {
        Ok(self.answer(condition)? == Some(true))
    }
}
