//! Comparisons of categories and lists, as unions of their values' sets.

use foldhash::HashSet;

use super::{Bound, Match, Planner};
use crate::index::eval::Node;
use crate::index::layout::{Column, Dictionary, TextColumn, key_of};
use crate::index::sets::Set;
use crate::index::{IndexError, QueryProblem};
use crate::store::Damage;
use crate::value::text::fold;

impl<'a> Planner<'a, '_> {
    pub(super) fn values(
        &mut self,
        column: &Column<'a>,
        values: &Dictionary<'a>,
        test: &Match,
    ) -> Result<Node<'a>, IndexError> {
        let mut positions = Vec::new();
        match test {
            Match::Like(like) if let Some(domain) = values.domain() => {
                return Err(self.not_text(column.name, domain, column.shape, &like.pattern));
            }
            _ if let Some(domain) = values.domain() => {
                let mut spans = Vec::new();
                self.for_each_span(column.name, domain, false, test, |span| spans.push(span))?;
                for span in spans {
                    positions.extend(values.span(*span.start(), *span.end())?);
                }
            }
            Match::In(words) => {
                for (place, word) in words.iter().enumerate() {
                    match values.find(&key_of(column.kind, &word.text()))? {
                        Some(position) => positions.push(position),
                        None => self.doubts.unknown_value(place, column.name, word),
                    }
                }
            }
            Match::Like(like) => positions = self.values_like(column, values, like)?,
            // A column without values is text only for want of another kind.
            Match::Range(..) | Match::Last(_)
                if values.len() == 0
                    && !self.scope().has_values_in_parts(&fold(column.name))? => {}
            Match::Range(low, high) => return Err(self.unordered(column, low.or(*high))),
            Match::Last(_) => {
                return Err(QueryProblem::NotADate { name: column.name.into() }.into());
            }
        }
        positions.sort_unstable();
        positions.dedup();
        let members = positions.into_iter().map(|position| self.load(values.members(position)?));
        self.any(members)
    }

    pub(super) fn texts(
        &mut self,
        column: &Column<'a>,
        texts: &TextColumn<'a>,
        test: &Match,
    ) -> Result<Node<'a>, IndexError> {
        let words = match test {
            Match::In(words) => *words,
            Match::Like(like) => return self.texts_like(column, texts, like),
            Match::Last(_) => {
                return Err(QueryProblem::NotADate { name: column.name.into() }.into());
            }
            Match::Range(low, high) => return Err(self.unordered(column, low.or(*high))),
        };
        let (mut reader, mut rows, mut found) = (texts.reader()?, Vec::new(), HashSet::default());
        for (place, word) in words.iter().enumerate() {
            self.cancellation().check()?;
            let (key, before) = (key_of(column.kind, &word.text()).into_owned(), rows.len());
            if found.contains(&key) {
                continue;
            }
            reader.find(&key, &mut rows)?;
            match rows.len() - before {
                0 => self.doubts.unknown_value(place, column.name, word),
                1 => {}
                // Looking up a common value again and again would take long.
                _ => _ = found.insert(key),
            }
        }
        column.region.require(rows.iter().all(|&row| row < self.file.rows()), Damage::Range)?;
        Ok(Node::set(Set::of_rows(rows), self.file.rows()))
    }

    fn unordered(&self, column: &Column<'_>, bound: Option<Bound<'_>>) -> IndexError {
        let problem = QueryProblem::Unordered {
            name: column.name.to_owned(),
            is_id: false,
            shape: column.shape,
        };
        match bound {
            Some(bound) => self.error(bound.value, problem),
            None => problem.into(),
        }
    }
}
