//! A name that is looked up in all the parts of an audience at once.

use std::sync::Arc;

use super::bins::Bins;
use crate::index::eval::{Mask, Node};
use crate::index::layout::{IndexFile, Storage};
use crate::index::plan::{Field, Measured};
use crate::index::{IndexError, QueryProblem, Selection};
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::value::{Shape, Step};
use crate::{FileError, Kind};

/// An attribute, a tag or a measure, as all parts that have it agree.
pub(in crate::index) struct Source {
    /// As the first of them spells it.
    pub(in crate::index) name: String,
    pub(super) key: String,
    pub(in crate::index) kind: Kind,
    pub(in crate::index) shape: Shape,
    /// Text has none.
    pub(in crate::index) domain: Option<Domain>,
    is_tag: bool,
    /// If it is a measure, its values in each index.
    measured: Vec<(Arc<IndexFile>, Measured)>,
}

impl Source {
    /// As [`find`](Self::find), or a measure that is worked out for the members of `parts`.
    pub(super) fn for_members(parts: &[&Selection], name: &str) -> Result<Self, IndexError> {
        Self::for_rows(parts, name, |file| {
            let own = parts.iter().filter(|part| Arc::ptr_eq(part.file(), file));
            Ok(Node::or(own.map(|part| Node::known(Arc::clone(part.mask()), file.rows()))))
        })
    }

    /// As [`for_members`](Self::for_members), for every profile of the parts' indexes.
    pub(super) fn for_everyone(parts: &[&Selection], name: &str) -> Result<Self, IndexError> {
        Self::for_rows(parts, name, |file| file.everyone())
    }

    fn for_rows<'p>(
        parts: &[&'p Selection],
        name: &str,
        rows: impl Fn(&'p Arc<IndexFile>) -> Result<Node<'p>, FileError>,
    ) -> Result<Self, IndexError> {
        let files = Vec::from_iter(parts.iter().map(|part| &**part.file()));
        for file in &files {
            if !Measured::is_named(file, name)? {
                return Self::find(&files, name);
            }
        }
        let (options, mut measured) = (parts[0].options(), Vec::new());
        for file in parts.iter().map(|part| part.file()) {
            if !measured.iter().any(|(other, _)| Arc::ptr_eq(other, file)) {
                let rows = Mask::try_of(&rows(file)?, file.rows(), &options.cancellation)?;
                let values = Measured::find(file, name, &rows, &options)?;
                measured.extend(values.map(|values| (Arc::clone(file), values)));
            }
        }
        let (domain, name) = (measured[0].1.domain(), name.to_owned());
        if measured.iter().any(|(_, values)| values.domain() != domain) {
            return Err(QueryProblem::PartsDisagree { name }.into());
        }
        let (key, kind, domain) = (fold(&name).into_owned(), domain.kind(), Some(domain));
        Ok(Self { name, key, kind, shape: Shape::One, domain, is_tag: false, measured })
    }

    fn measured_in(&self, file: &IndexFile) -> Option<&Measured> {
        let own = self.measured.iter().find(|(other, _)| std::ptr::eq(&**other, file));
        own.map(|(_, values)| values)
    }

    /// There must be at least one file.
    pub(in crate::index) fn find(files: &[&IndexFile], name: &str) -> Result<Self, IndexError> {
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
        let (name, key) = (name.to_owned(), key.to_owned());
        Ok(Some(Self { name, key, kind, shape, domain, is_tag, measured: Vec::new() }))
    }

    /// Its values in one part, which may lack it.
    pub(in crate::index) fn field<'a>(
        &'a self,
        file: &'a IndexFile,
    ) -> Result<Field<'a>, IndexError> {
        if let Some(measured) = self.measured_in(file) {
            return Ok(measured.field(file));
        }
        match Self::in_file(file, &self.key)? {
            Some(_) => Field::find(file, &self.name),
            None => Ok(Field::never_true(file, Node::constant(self.is_tag))),
        }
    }

    /// The rows of one part that have a value.
    pub(super) fn present<'a>(&'a self, file: &'a IndexFile) -> Result<Node<'a>, FileError> {
        if let Some(measured) = self.measured_in(file) {
            return Ok(measured.numbers(file).present);
        }
        Ok(match file.catalogue()?.find(&self.key)? {
            Some(column) => Node::set(column.present()?.load(file)?, file.rows()),
            None => Node::constant(self.is_tag || Self::in_file(file, &self.key)?.is_some()),
        })
    }

    pub(in crate::index) fn not_a_number(self) -> QueryProblem {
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
