//! A name that is looked up in all the parts of an audience at once.

use std::collections::BTreeMap;
use std::ptr;

use super::bins::Bins;
use crate::index::eval::{Mask, Node};
use crate::index::layout::{Column, IndexFile, Storage};
use crate::index::plan::{Field, Measured, Numbers, Scope};
use crate::index::{IndexError, QueryProblem, Selection, across};
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::value::{Shape, Step};
use crate::{FileError, Kind, Query};

/// An attribute, a tag or a measure.
pub(in crate::index) struct Source {
    /// As the index spells it.
    pub(in crate::index) name: String,
    pub(super) key: String,
    pub(in crate::index) kind: Kind,
    pub(in crate::index) shape: Shape,
    /// Text has none.
    pub(in crate::index) domain: Option<Domain>,
    is_tag: bool,
    /// If it is a measure, its values in each part, by the part's address.
    measured: BTreeMap<usize, Measured>,
}

impl Source {
    /// As [`find`](Self::find), or a measure that is worked out for the members of `selections`.
    /// The first is the audience. Any other is a base, which may be of another index.
    pub(in crate::index) fn for_members(
        selections: &[&Selection],
        name: &str,
    ) -> Result<Self, IndexError> {
        let (scopes, mut measure) = (Vec::from_iter(selections.iter().map(|it| it.scope())), None);
        for &scope in &scopes {
            measure = Measured::query(scope, name)?;
            if measure.is_none() {
                break;
            }
        }
        match measure {
            Some(query) => Self::measure(selections, name, &query),
            None => Self::find(&scopes, name),
        }
    }

    fn measure(selections: &[&Selection], name: &str, query: &Query) -> Result<Self, IndexError> {
        // A part may have members of several selections.
        let (mut parts, mut positions) = (Vec::new(), BTreeMap::new());
        for selection in selections {
            for part in selection.parts() {
                let position = *positions.entry(address(part.file())).or_insert(parts.len());
                if position == parts.len() {
                    parts.push((part.file(), selection.whole(), Vec::new()));
                }
                parts[position].2.push(part);
            }
        }
        let options = selections[0].dated_options();
        let measured = across(parts, |(file, whole, members)| {
            let members = Node::or(members.into_iter().map(|part| part.known()));
            let members = Mask::try_of(&members, file.rows(), &options.cancellation)?;
            let values = Measured::new(file, whole, (name, query), &members, &options)?;
            Ok::<_, IndexError>((address(file), values))
        })?;
        let (domain, name) = (measured[0].1.domain(), name.to_owned());
        if measured.iter().any(|(_, values)| values.domain() != domain) {
            return Err(QueryProblem::BaseDisagrees { name }.into());
        }
        let (key, kind, domain) = (fold(&name).into_owned(), domain.kind(), Some(domain));
        let measured = measured.into_iter().collect();
        Ok(Self { name, key, kind, shape: Shape::One, domain, is_tag: false, measured })
    }

    /// An attribute or tag that any of `scopes` has. Those that have it must agree on it.
    pub(in crate::index) fn find(scopes: &[Scope<'_>], name: &str) -> Result<Self, IndexError> {
        let (key, mut found) = (fold(name), None);
        for &scope in scopes {
            let Some(own) = Self::in_scope(scope, &key)? else { continue };
            let layout = (own.kind, own.shape, own.domain);
            let first: &Self = found.get_or_insert(own);
            if (first.kind, first.shape, first.domain) != layout {
                return Err(QueryProblem::BaseDisagrees { name: first.name.clone() }.into());
            }
        }
        found.ok_or_else(|| scopes[0].unknown_field(name))
    }

    /// It reads no set.
    fn in_scope(scope: Scope<'_>, key: &str) -> Result<Option<Self>, FileError> {
        let (name, kind, shape, domain, is_tag) = if let Some(column) = scope.column(key)? {
            (column.name.to_owned(), column.kind, column.shape, domain_of(&column), false)
        } else if let Some(spelling) = scope.tag(key)? {
            (spelling, Kind::Flag, Shape::One, Some(Domain::Flag), true)
        } else {
            return Ok(None);
        };
        let (key, measured) = (key.to_owned(), BTreeMap::new());
        Ok(Some(Self { name, key, kind, shape, domain, is_tag, measured }))
    }

    /// Its values in one part, which may lack it.
    pub(in crate::index) fn field<'a>(
        &'a self,
        file: &'a IndexFile,
    ) -> Result<Field<'a>, FileError> {
        if let Some(measured) = self.measured.get(&address(file)) {
            return Ok(measured.field(file));
        }
        let absent = || Field::never_true(file, Node::constant(self.is_tag));
        Ok(Field::find(file, &self.key)?.unwrap_or_else(absent))
    }

    /// As [`field`](Self::field), unless it is text or a list.
    pub(in crate::index) fn numbers<'a>(
        &'a self,
        file: &'a IndexFile,
    ) -> Result<Numbers<'a>, IndexError> {
        self.single_domain()?;
        self.field(file)?.into_numbers()
    }

    /// The domain, unless it is text or a list.
    pub(in crate::index) fn single_domain(&self) -> Result<Domain, QueryProblem> {
        self.domain.filter(|_| self.shape == Shape::One).ok_or_else(|| self.not_a_number())
    }

    /// The rows of one part that have a value.
    pub(super) fn present<'a>(&'a self, file: &'a IndexFile) -> Result<Node<'a>, FileError> {
        if let Some(measured) = self.measured.get(&address(file)) {
            return Ok(measured.numbers(file).present);
        }
        let catalogue = file.catalogue()?;
        Ok(match catalogue.find(&self.key)? {
            Some(column) => Node::set(column.present()?.load(file)?, file.rows()),
            None => Node::constant(self.is_tag || catalogue.tag(&self.key).next().is_some()),
        })
    }

    pub(in crate::index) fn not_a_number(&self) -> QueryProblem {
        QueryProblem::NotANumber { name: self.name.clone(), kind: self.kind, shape: self.shape }
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Decimal | Kind::Float)
    }

    pub(super) fn suits(&self, step: Step) -> bool {
        self.domain.is_some_and(|domain| Bins::new(domain, step, None).is_some())
    }
}

/// The domain of a column's values or items. Text has none.
pub(super) fn domain_of(column: &Column<'_>) -> Option<Domain> {
    match column.storage {
        Storage::Slices(slices) => Some(slices.domain),
        Storage::Dictionary(_) | Storage::Texts(_) => Domain::narrowest(column.kind),
    }
}

fn address(file: &IndexFile) -> usize {
    ptr::from_ref(file).addr()
}
