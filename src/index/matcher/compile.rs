//! Turns the queries of a set into one plan.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::Source;
use super::bits::QueryBits;
use super::key::KeyTest;
use super::plan::{Condition, Method, Outline, Plan};
use super::reader::{Codes, Reader};
use super::table::{Requirement, Table};
use super::terms::{Term, TermId};
use crate::index::eval::Operands;
use crate::index::layout::IndexFile;
use crate::index::plan::{Comparison, Listed, Planner, RowPattern, Subject};
use crate::index::{IndexError, SelectOptions};
use crate::query::tree::Expr;
use crate::value::text::fold;
use crate::{FileError, Query};

/// The most bytes that the tables of one plan take. Conditions that get none are tested one by one.
const ROOM_FOR_TABLES: usize = 32 << 20;

/// The most bytes of categories that are decoded. The others are read by trying their sets.
const ROOM_FOR_CODES: usize = 64 << 20;

/// A table has every profile's value read. For fewer requirements, it is read only if it matters.
const FEWEST_FOR_TABLE: usize = 4;

pub(super) fn plan(source: &Source) -> Result<Plan<'_>, FileError> {
    let (file, queries) = (&*source.index.file, &source.queries);
    let options = queries.options.clone().as_of(source.as_of);
    let mut compiler = Compiler::new(file, &options);
    let none = QueryBits::none(queries.len());
    let (mut parsed, mut valid, mut unsettled) = (none.clone(), none.clone(), none);
    let (mut outlines, mut invalid) = (Vec::new(), Vec::new());
    for (place, (name, query)) in queries.iter().enumerate() {
        let query = query.map_err(Clone::clone).and_then(|query| Ok((query, query.expr()?)));
        parsed.set(place, query.is_ok());
        let (outline, error) = match query {
            Ok((query, expr)) => compiler.outline(query, expr)?,
            Err(error) => (Outline::default(), Some(error.into())),
        };
        valid.set(place, error.is_none());
        invalid.extend(error.map(|error| (name, error)));
        outlines.push(outline);
    }

    let tables = compiler.tables(&outlines);
    let checked = HashSet::from_iter(tables.iter().map(|&(reader, _)| reader));
    for (place, outline) in outlines.iter_mut().enumerate() {
        let is_checked = |term| compiler.key_test(term).is_some_and(|it| checked.contains(&it.0));
        outline.unchecked =
            outline.required.iter().copied().filter(|&it| !is_checked(it)).collect();
        unsettled.set(place, !outline.unchecked.is_empty());
    }

    let Compiler { terms, conditions, subjects, .. } = compiler;
    let (mut readers, mut room) = (Vec::new(), ROOM_FOR_CODES);
    for (subject, codes) in subjects {
        readers.push(Reader::new(file, subject, codes, &mut room)?);
    }
    Ok(Plan {
        options,
        ids: file.ids()?,
        live: file.everyone()?,
        names: queries.names().collect(),
        outlines,
        invalid,
        parsed,
        valid,
        unsettled,
        terms,
        conditions,
        readers,
        tables,
    })
}

/// What the queries so far have in them, each thing once.
struct Compiler<'a, 'o> {
    file: &'a IndexFile,
    options: &'o SelectOptions,
    terms: Vec<Term>,
    term_places: HashMap<Term, TermId>,
    conditions: Vec<Condition<'a>>,
    /// By their text.
    condition_places: HashMap<String, usize>,
    /// One for each reader to be.
    subjects: Vec<(Subject, Codes)>,
    subject_places: HashMap<Subject, usize>,
}

/// The query that is being compiled.
struct Current<'a, 'o> {
    query: &'a Query,
    planner: Planner<'a, 'o>,
    outline: Outline,
    /// The first, which is the one that `select` gives.
    error: Option<IndexError>,
}

impl<'a: 'o, 'o> Compiler<'a, 'o> {
    fn new(file: &'a IndexFile, options: &'o SelectOptions) -> Self {
        Self {
            file,
            options,
            terms: Vec::new(),
            term_places: HashMap::default(),
            conditions: Vec::new(),
            condition_places: HashMap::default(),
            subjects: Vec::new(),
            subject_places: HashMap::default(),
        }
    }

    /// An invalid query has an outline too, since a record may bring the tag that it lacks.
    fn outline(
        &mut self,
        query: &'a Query,
        expr: &'a Expr,
    ) -> Result<(Outline, Option<IndexError>), FileError> {
        let planner = Planner::new(self.file, query, self.options)?;
        let mut current = Current { query, planner, outline: Outline::default(), error: None };
        self.require(expr, true, &mut current);
        match current.error {
            // Damage is no fault of the query's.
            Some(IndexError::File(error)) => Err(error),
            error => Ok((current.outline, error)),
        }
    }

    /// Notes that `expr` must be as `wanted`, in as many parts as that splits into.
    fn require(&mut self, expr: &'a Expr, wanted: bool, current: &mut Current<'a, 'o>) {
        match (expr, wanted) {
            (Expr::Not(operand), _) => self.require(operand, !wanted, current),
            (Expr::And(operands), true) | (Expr::Or(operands), false) => {
                for operand in operands {
                    self.require(operand, wanted, current);
                }
            }
            _ => {
                let term = self.term(expr, current);
                current.outline.required.push(if wanted {
                    term
                } else {
                    self.add(Term::Not(term))
                });
            }
        }
    }

    fn term(&mut self, expr: &'a Expr, current: &mut Current<'a, 'o>) -> TermId {
        let term = match expr {
            Expr::Everyone => Term::AtLeast(0, Vec::new()),
            Expr::And(operands) => Term::AtLeast(operands.len(), self.terms(operands, current)),
            Expr::Or(operands) => Term::AtLeast(1, self.terms(operands, current)),
            Expr::AtLeast(needed, operands) => {
                Term::AtLeast(*needed, self.terms(operands, current))
            }
            Expr::Xor(operands) => Term::Xor(self.terms(operands, current)),
            Expr::Not(operand) => Term::Not(self.term(operand, current)),
            _ => Term::Condition(self.condition(expr, current)),
        };
        self.add(term)
    }

    /// In one order, so that `a OR b` is `b OR a`.
    fn terms(&mut self, operands: &'a [Expr], current: &mut Current<'a, 'o>) -> Vec<TermId> {
        let mut terms = Vec::with_capacity(operands.len());
        for operand in operands {
            terms.push(self.term(operand, current));
        }
        terms.sort_unstable();
        terms
    }

    fn add(&mut self, term: Term) -> TermId {
        *self.term_places.entry(term).or_insert_with_key(|term| {
            self.terms.push(term.clone());
            self.terms.len() - 1
        })
    }

    // Kept out of `term`, whose stack frame repeats for each level of nesting.
    #[inline(never)]
    fn condition(&mut self, expr: &'a Expr, current: &mut Current<'a, 'o>) -> usize {
        let next = self.conditions.len();
        let place = match expr {
            // A set of ids may be too long to print.
            Expr::Ids(_) => next,
            _ => *self.condition_places.entry(expr.to_string()).or_insert(next),
        };
        if place == next {
            let method = self.method(expr, &mut current.planner).unwrap_or_else(|error| {
                current.error.get_or_insert(error);
                Method::Invalid
            });
            let name = match expr {
                Expr::Tag(name) => fold(&name.text()).into_owned(),
                Expr::Attribute(condition) => fold(&condition.0.text()).into_owned(),
                _ => String::new(),
            };
            self.conditions.push(Condition { query: current.query, expr, name, method });
        } else if matches!(self.conditions[place].method, Method::Invalid)
            && current.error.is_none()
        {
            // The error shows its place in this query's own text.
            current.error = self.method(expr, &mut current.planner).err();
        }
        current.outline.conditions.push(place);
        place
    }

    fn method(
        &mut self,
        expr: &Expr,
        planner: &mut Planner<'a, 'o>,
    ) -> Result<Method<'a>, IndexError> {
        if let Some((pattern, opposite)) = planner.row_pattern(expr)? {
            return Ok(match pattern {
                RowPattern::Id(pattern) => Method::IdLike { pattern, opposite },
                RowPattern::Text(name, pattern) => Method::TextLike {
                    reader: self.reader(Subject::Attribute(name)),
                    pattern,
                    opposite,
                },
            });
        }
        let Some(comparison) = planner.comparison(expr)? else {
            return planner.rows(expr, Operands::ROOM).map(Method::Node);
        };
        let Comparison { subject, listed, opposite, passes_missing } = comparison;
        let reader = self.reader(subject);
        let spans = match listed {
            Listed::Spans(spans) => spans,
            Listed::Texts(keys) => {
                let codes = keys.into_iter().map(|key| self.subjects[reader].1.mention(key));
                codes.map(|code| code.into()..=code.into()).collect()
            }
        };
        Ok(Method::Key(reader, KeyTest::new(spans, opposite, passes_missing)))
    }

    fn reader(&mut self, subject: Subject) -> usize {
        *self.subject_places.entry(subject).or_insert_with_key(|subject| {
            self.subjects.push((subject.clone(), Codes::default()));
            self.subjects.len() - 1
        })
    }

    /// The reader, the test and its wanted answer, if `term` is no more than that.
    fn key_test(&self, term: TermId) -> Option<(usize, &KeyTest, bool)> {
        match self.terms[term] {
            Term::Not(operand) => {
                self.key_test(operand).map(|(reader, test, wanted)| (reader, test, !wanted))
            }
            Term::Condition(place) => match &self.conditions[place].method {
                Method::Key(reader, test) => Some((*reader, test, true)),
                _ => None,
            },
            Term::AtLeast(..) | Term::Xor(_) => None,
        }
    }

    /// The tables that fit, those that check the most first, each with the place of its reader.
    fn tables(&self, outlines: &[Outline]) -> Vec<(usize, Table)> {
        let mut by_reader = Vec::from_iter((0..self.subjects.len()).map(|it| (it, Vec::new())));
        for (query, outline) in outlines.iter().enumerate() {
            for (reader, test, wanted) in
                outline.required.iter().filter_map(|&it| self.key_test(it))
            {
                by_reader[reader].1.push(Requirement { query, test, wanted });
            }
        }
        by_reader.retain(|(_, requirements)| requirements.len() >= FEWEST_FOR_TABLE);
        by_reader.sort_by_key(|(_, requirements)| Reverse(requirements.len()));
        let (mut tables, mut room) = (Vec::new(), ROOM_FOR_TABLES);
        for (reader, requirements) in by_reader {
            if let Some(table) = Table::new(&requirements, outlines.len(), room) {
                room -= table.bytes();
                tables.push((reader, table));
            }
        }
        tables
    }
}
