//! Turns a query into an expression over the index's sets.

mod comparison;
mod doubts;
mod events;
mod field;
mod ids;
mod measured;
mod measures;
mod named;
mod names;
mod numbers;
mod options;
mod patterns;
mod routes;
mod scope;
mod values;

pub(super) use comparison::{Comparison, Listed, Subject};
pub(super) use events::log_of;
pub(super) use field::{Content, Field, Numbers};
pub use options::SelectOptions;
use std::ops::Not;

use crate::index::eval::{Junction, Node, Operands};
use crate::index::layout::{Catalogue, Column, IndexFile, Storage, StoredSet};
use crate::index::{Cancellation, IndexError, QueryError, QueryProblem};
use crate::query::tree::{Expr, IdList, Like, Test, Word};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{Date, FileError, Id, Kind, Query};
pub(super) use doubts::Doubts;
pub(super) use measured::Measured;
pub(super) use named::Named;
pub(super) use names::unknown_name;
pub(super) use numbers::between;
pub(super) use patterns::RowPattern;
pub(super) use routes::Routes;
pub(super) use scope::{Scope, Whole};

pub(super) struct Planner<'a, 'q> {
    file: &'a IndexFile,
    /// The index, if `file` is the table of its events.
    host: Option<&'q IndexFile>,
    /// All parts, if the index is one of several.
    whole: Option<&'q Whole>,
    /// The query's ids by part, and the number of this one.
    routes: Option<(&'q Routes, usize)>,
    catalogue: Catalogue<'a>,
    query: &'q Query,
    options: &'q SelectOptions,
    /// How the part being planned bears on the whole query.
    polarity: Polarity,
    /// The last day of every `IN LAST`, once one has needed it.
    pub(super) as_of: Option<Date>,
    pub(super) doubts: Doubts,
    pub(super) named: Named,
}

/// What becomes of a query's audience when a part of it matches more profiles.
#[derive(Clone, Copy, PartialEq)]
enum Polarity {
    Grows,
    Shrinks,
    /// Under an XOR.
    Either,
}

impl Not for Polarity {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Grows => Self::Shrinks,
            Self::Shrinks => Self::Grows,
            Self::Either => Self::Either,
        }
    }
}

/// A test that is true of some values. Its opposite is true of the other values, not of missing ones.
enum Match<'q> {
    In(&'q [Word]),
    Range(Option<Bound<'q>>, Option<Bound<'q>>),
    Like(&'q Like),
    /// So many days.
    Last(u32),
}

#[derive(Clone, Copy)]
struct Bound<'q> {
    value: &'q Word,
    included: bool,
}

impl<'a, 'q> Planner<'a, 'q> {
    pub(super) fn new(
        file: &'a IndexFile,
        query: &'q Query,
        options: &'q SelectOptions,
    ) -> Result<Self, FileError> {
        let (catalogue, doubts) = (file.catalogue()?, Doubts::default());
        let (polarity, as_of) = (Polarity::Grows, options.as_of);
        Ok(Self {
            file,
            host: None,
            whole: None,
            routes: None,
            catalogue,
            query,
            options,
            polarity,
            as_of,
            named: Named::default(),
            doubts,
        })
    }

    /// Judges names against all the parts of `whole`, of which the planner's index is one.
    pub(super) fn among(self, whole: &'q Whole) -> Self {
        Self { whole: Some(whole).filter(|whole| whole.parts.count() > 1), ..self }
    }

    /// Looks up only the ids that belong in this `part`.
    pub(super) fn routed(self, routes: Option<&'q Routes>, part: usize) -> Self {
        Self { routes: routes.map(|routes| (routes, part)), ..self }
    }

    /// The planner's table, in all parts.
    fn scope(&self) -> Scope<'_> {
        let (index, is_log) = (self.host.unwrap_or(self.file), self.host.is_some());
        Scope { index, whole: self.whole, is_log }
    }

    pub(super) fn cancellation(&self) -> &Cancellation {
        &self.options.cancellation
    }

    /// The profiles that match `expr`.
    pub(super) fn profiles(&mut self, expr: &Expr) -> Result<Node<'a>, IndexError> {
        let node = self.rows(expr, Operands::ROOM)?;
        Ok(self.only_profiles(node)?)
    }

    /// Leaves out the rows that hold no profile.
    pub(super) fn only_profiles(&self, node: Node<'a>) -> Result<Node<'a>, FileError> {
        Ok(if node.is_bounded() { node } else { Node::and([node, self.load(self.file.live()?)?]) })
    }

    /// The rows that match, among them perhaps some that hold no profile. The plan takes about
    /// `room` bytes at most.
    pub(super) fn rows(&mut self, expr: &Expr, room: usize) -> Result<Node<'a>, IndexError> {
        self.doubts.start_condition();
        match expr {
            Expr::Everyone => Ok(Node::constant(true)),
            Expr::Tag(name) => self.tag(name),
            Expr::Attribute(condition) => self.attribute(&condition.0, &condition.1),
            Expr::Ids(_) | Expr::IdLike(_) | Expr::Bucket(_) if self.host.is_some() => {
                Err(id_among_events(expr))
            }
            Expr::Ids(IdList::Listed(ids)) => self.ids(ids, Id::clone),
            Expr::Ids(IdList::Set(ids)) => self.id_set(ids),
            Expr::IdLike(like) => self.ids_like(like),
            Expr::Bucket(condition) => self.bucket(&condition.0, &condition.1),
            Expr::Measure(condition) => self.measure_test(&condition.0, condition.1.as_ref()),
            Expr::Not(operand) => {
                self.with_polarity(!self.polarity, |this| this.rows(operand, room)).map(Node::not)
            }
            Expr::And(operands) => self.join(Junction::And, operands, room),
            Expr::Or(operands) => self.join(Junction::Or, operands, room),
            Expr::Xor(operands) => self
                .with_polarity(Polarity::Either, |this| this.join(Junction::Xor, operands, room)),
            Expr::AtLeast(needed, operands) => {
                self.join(Junction::AtLeast((operands.len() + 1).min(*needed)), operands, room)
            }
        }
    }

    fn with_polarity<T>(&mut self, polarity: Polarity, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.polarity, polarity);
        let planned = plan(self);
        self.polarity = outer;
        planned
    }

    fn join(
        &mut self,
        junction: Junction,
        operands: &[Expr],
        room: usize,
    ) -> Result<Node<'a>, IndexError> {
        let mut joined =
            Operands::new(junction, self.file.rows(), room, &self.options.cancellation);
        for operand in operands {
            joined.push(self.rows(operand, joined.room_left())?)?;
        }
        Ok(joined.finish()?)
    }

    /// The union of the parts of one comparison.
    fn any(
        &self,
        parts: impl IntoIterator<Item = Result<Node<'a>, FileError>>,
    ) -> Result<Node<'a>, IndexError> {
        let mut any = Operands::new(
            Junction::Or,
            self.file.rows(),
            Operands::ROOM,
            &self.options.cancellation,
        );
        for part in parts {
            any.push(part?)?;
        }
        Ok(any.finish()?)
    }

    // The leaves are kept out of `rows`, whose stack frame repeats for each level of nesting.
    #[inline(never)]
    fn tag(&mut self, name: &Word) -> Result<Node<'a>, IndexError> {
        let text = name.text();
        let key = fold(&text);
        self.named.add_tag(&key);
        if let Some(members) = self.tagged(&key)? {
            return Ok(members);
        }
        let not_a_tag = |kind| QueryProblem::NotATag { name: name.text().into(), kind };
        match self.catalogue.find(&key)? {
            Some(column @ Column { kind: Kind::Flag, storage: Storage::Slices(slices), .. }) => {
                self.keys_between(&column, &slices, 1, 1)
            }
            Some(column) => Err(self.error(name, not_a_tag(column.kind))),
            None if self.is_id(&key) => {
                Err(self.error(name, QueryProblem::BareId { name: name.text().into() }))
            }
            None if self.options.unknown_tags_match_nobody && !self.is_misplaced(&key)? => {
                Ok(Node::constant(false))
            }
            None => Err(self.error(name, self.scope().unknown_name(&name.text())?)),
        }
    }

    #[inline(never)]
    fn attribute(&mut self, name: &Word, test: &Test) -> Result<Node<'a>, IndexError> {
        let text = name.text();
        let key = fold(&text);
        let column = self.catalogue.find(&key)?;
        match column {
            Some(_) => self.named.add_attribute(&key),
            None => self.named.add_tag(&key),
        }
        let (test, opposite) = split(test);
        let polarity = if opposite { !self.polarity } else { self.polarity };
        // Text that nobody has is noticed as it is looked up.
        if let Some(Match::In(values)) = test
            && polarity != Polarity::Grows
            && column.map_or(!self.is_id(&key), |column| !column.kind.is_text())
        {
            self.doubts.exclude(&key, values);
        }
        let (matches, present) = match (&column, &test) {
            (Some(column), _) => {
                let matches = match (&test, &column.storage) {
                    (None, _) => Node::constant(false),
                    (Some(test), Storage::Slices(slices)) => self.numbers(column, slices, test)?,
                    (Some(test), Storage::Texts(texts)) => self.texts(column, texts, test)?,
                    (Some(test), Storage::Dictionary(values)) => {
                        self.values(column, values, test)?
                    }
                };
                if test.is_some() && !opposite {
                    return Ok(matches);
                }
                (matches, self.present(column)?)
            }
            (None, _) => (self.never_missing(name, &key, test.as_ref())?, Node::constant(true)),
        };
        Ok(match (test, opposite) {
            (None, false) => !present,
            (_, false) => matches,
            (_, true) => Node::and([present, !matches]),
        })
    }

    /// A comparison of the id, or of a tag as if it were a flag.
    fn never_missing(
        &mut self,
        name: &Word,
        key: &str,
        test: Option<&Match>,
    ) -> Result<Node<'a>, IndexError> {
        let is_id = self.is_id(key);
        let tagged = if is_id { None } else { self.tagged(key)? };
        match (test, tagged) {
            (_, None) if !is_id => Err(self.error(name, self.scope().unknown_name(&name.text())?)),
            (None, _) => Ok(Node::constant(false)),
            (Some(Match::In(ids)), None) => self.ids(ids, |id| Id::from(&*id.text())),
            (Some(Match::Range(..)), None) => {
                let problem = QueryProblem::Unordered {
                    name: name.text().into(),
                    is_id: true,
                    shape: Shape::One,
                };
                Err(self.error(name, problem))
            }
            (Some(Match::Like(like)), None) => self.ids_like(like),
            (Some(Match::Last(_)), None) => {
                Err(self.error(name, QueryProblem::NotADate { name: name.text().into() }))
            }
            (Some(test), Some(tagged)) => {
                let mut sides = [None, None];
                self.for_each_span(&name.text(), Domain::Flag, false, test, |span| {
                    if span.contains(&0) {
                        sides[0] = Some(!tagged.clone());
                    }
                    if span.contains(&1) {
                        sides[1] = Some(tagged.clone());
                    }
                })?;
                Ok(Node::or(sides.into_iter().flatten()))
            }
        }
    }

    /// The members of a tag, in whichever columns have it. `None` if no part has it.
    fn tagged(&self, key: &str) -> Result<Option<Node<'a>>, FileError> {
        let mut found = None;
        for entry in self.catalogue.tag(key) {
            let (group, position) = entry?;
            let members = self.load(group.members(position)?)?;
            found = Some(match found {
                Some(earlier) => Node::or([earlier, members]),
                None => members,
            });
        }
        // No part has a tag with the name of a flag, so none is opened to look for one.
        if found.is_none()
            && self.whole.is_some()
            && self.catalogue.find(key)?.is_none_or(|column| column.kind != Kind::Flag)
        {
            found = self.scope().tag(key)?.map(|_| Node::constant(false));
        }
        Ok(found)
    }

    fn present(&self, column: &Column<'a>) -> Result<Node<'a>, FileError> {
        let present = column.present()?;
        if present.len() == self.file.profiles() {
            Ok(Node::constant(true))
        } else {
            self.load(present)
        }
    }

    fn load(&self, set: StoredSet<'a>) -> Result<Node<'a>, FileError> {
        Ok(Node::set(set.load(self.file)?, self.file.rows()))
    }

    fn error(&self, word: &Word, problem: QueryProblem) -> IndexError {
        QueryError::new(problem, self.query.place(word)).into()
    }
}

#[inline(never)]
fn id_among_events(expr: &Expr) -> IndexError {
    let name = if matches!(expr, Expr::Bucket(_)) { "@bucket" } else { "@id" };
    QueryProblem::NotOfEvents { name: name.to_owned() }.into()
}

/// A test as the values that it is about, and whether it wants the others instead. The tests of
/// presence are about no value: `IS NOT NULL` wants all the others.
fn split(test: &Test) -> (Option<Match<'_>>, bool) {
    let including = |value| Some(Bound { value, included: true });
    let excluding = |value| Some(Bound { value, included: false });
    let matching = match test {
        Test::In(values) | Test::NotIn(values) => Some(Match::In(values)),
        Test::Less(high) => Some(Match::Range(None, excluding(high))),
        Test::AtMost(high) => Some(Match::Range(None, including(high))),
        Test::Greater(low) => Some(Match::Range(excluding(low), None)),
        Test::AtLeast(low) => Some(Match::Range(including(low), None)),
        Test::Between(ends) | Test::NotBetween(ends) => {
            let [low, high] = &**ends;
            Some(Match::Range(including(low), including(high)))
        }
        Test::Like(like) | Test::NotLike(like) => Some(Match::Like(like)),
        Test::InLast(days) | Test::NotInLast(days) => Some(Match::Last(*days)),
        Test::IsNull | Test::IsNotNull => None,
    };
    let opposite = matches!(
        test,
        Test::NotIn(_)
            | Test::NotBetween(_)
            | Test::NotLike(_)
            | Test::NotInLast(_)
            | Test::IsNotNull
    );
    (matching, opposite)
}
