//! Comparisons of categories and lists, as unions of their values' sets.

use std::borrow::Cow;

use super::{Match, Planner};
use crate::index::eval::Node;
use crate::index::layout::{Column, Dictionary};
use crate::index::{IndexError, QueryProblem};
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{Date, FileError, Kind};

impl<'a> Planner<'a, '_> {
    pub(super) fn values(
        &mut self,
        column: &Column<'a>,
        values: &Dictionary<'a>,
        test: &Match,
    ) -> Result<Node<'a>, IndexError> {
        let mut positions = Vec::new();
        match test {
            _ if column.kind == Kind::Date => {
                let mut spans = Vec::new();
                self.for_each_span(column.name, Domain::Date, false, test, |span| {
                    spans.push([*span.start(), span.end() + 1]);
                })?;
                for [start, end] in spans {
                    positions.extend(days_before(values, start)?..days_before(values, end)?);
                }
            }
            Match::In(words) => {
                for word in *words {
                    let text = word.text();
                    let key =
                        if column.kind == Kind::Exact { Cow::from(&*text) } else { fold(&text) };
                    match values.find(&key)? {
                        Some(position) => positions.push(position),
                        None => self.doubts.unknown_value(column.name, word),
                    }
                }
            }
            // A column without values is text only for want of another kind.
            Match::Range(..) if values.len() == 0 => {}
            Match::Range(low, high) => {
                let problem = QueryProblem::Unordered { name: column.name.to_owned() };
                return Err(match low.or(*high) {
                    Some(bound) => self.error(bound.value, problem),
                    None => problem.into(),
                });
            }
        }
        positions.sort_unstable();
        positions.dedup();
        let members = positions.into_iter().map(|position| self.load(values.members(position)?));
        self.any(members)
    }
}

/// How many of a list's dates come before `day`.
pub(super) fn days_before(dates: &Dictionary<'_>, day: i128) -> Result<u64, FileError> {
    match i64::try_from(day).ok().and_then(Date::from_unix_days) {
        Some(date) => dates.lower_bound(&date.to_string()),
        None => Ok(if day < 0 { 0 } else { dates.len() }),
    }
}
