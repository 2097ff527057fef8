//! A name that is looked up in all the parts of an audience at once.

use super::bins::Bins;
use crate::index::eval::Node;
use crate::index::layout::{IndexFile, Storage};
use crate::index::plan::Field;
use crate::index::{IndexError, QueryProblem};
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::value::{Shape, Step};
use crate::{FileError, Kind};

/// An attribute or a tag, as all parts that have it agree.
pub(super) struct Source {
    /// As the first of them spells it.
    pub(super) name: String,
    pub(super) key: String,
    pub(super) kind: Kind,
    pub(super) shape: Shape,
    /// Text has none.
    pub(super) domain: Option<Domain>,
    is_tag: bool,
}

impl Source {
    /// There must be at least one file.
    pub(super) fn find(files: &[&IndexFile], name: &str) -> Result<Self, IndexError> {
        let (key, mut found) = (fold(name), None);
        for file in files {
            let Some(own) = Self::in_file(file, &key)? else { continue };
            let layout = (own.kind, own.shape, own.domain);
            let first: &Self = found.get_or_insert(own);
            if (first.kind, first.shape, first.domain) != layout {
                return Err(QueryProblem::PartsDisagree { name: first.name.clone() }.into());
            }
        }
        found.ok_or_else(|| Field::unknown(files[0], name))
    }

    /// It reads no set.
    fn in_file(file: &IndexFile, key: &str) -> Result<Option<Self>, FileError> {
        let catalogue = file.catalogue()?;
        let (name, kind, shape, domain, is_tag) = if let Some(column) = catalogue.find(key)? {
            let domain = match column.storage {
                Storage::Slices(slices) => Some(slices.domain),
                Storage::Dictionary(_) | Storage::Texts(_) => Domain::narrowest(column.kind),
            };
            (column.name, column.kind, column.shape, domain, false)
        } else if let Some((group, position)) = catalogue.tag(key).next().transpose()? {
            (group.spelling(position)?, Kind::Flag, Shape::One, Some(Domain::Flag), true)
        } else {
            return Ok(None);
        };
        Ok(Some(Self { name: name.to_owned(), key: key.to_owned(), kind, shape, domain, is_tag }))
    }

    /// Its values in one part, which may lack it.
    pub(super) fn field<'a>(&self, file: &'a IndexFile) -> Result<Field<'a>, IndexError> {
        match Self::in_file(file, &self.key)? {
            Some(_) => Field::find(file, &self.name),
            None => Ok(Field::never_true(file, Node::constant(self.is_tag))),
        }
    }

    /// The rows of one part that have a value.
    pub(super) fn present<'a>(&self, file: &'a IndexFile) -> Result<Node<'a>, FileError> {
        Ok(match file.catalogue()?.find(&self.key)? {
            Some(column) => Node::set(column.present()?.load(file)?, file.rows()),
            None => Node::constant(self.is_tag || Self::in_file(file, &self.key)?.is_some()),
        })
    }

    pub(super) fn not_a_number(self) -> QueryProblem {
        let Self { name, kind, shape, .. } = self;
        QueryProblem::NotANumber { name, kind, shape }
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Decimal | Kind::Float)
    }

    pub(super) fn suits(&self, step: Step) -> bool {
        self.domain.is_some_and(|domain| Bins::new(domain, step, None).is_some())
    }
}
