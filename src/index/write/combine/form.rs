//! Settles the kind and shape of a column that is made of several.

use super::{Piece, Role, Target};
use crate::Kind;
use crate::index::IndexError;
use crate::index::layout::{Column, Provenance};
use crate::value::Shape;

#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) kind: Kind,
    pub(super) shape: Shape,
    pub(super) provenance: Provenance,
}

impl Target<'_> {
    /// The form that holds every piece's values. Only a declaration widens a declared kind.
    pub(super) fn form(&self) -> Result<Form, IndexError> {
        let (kind, shape) = self.kind_and_shape()?;
        let columns = || self.pieces.iter().map(|piece| &piece.column);
        let is_declared = columns().any(|column| column.is_declared && column.kind == kind);
        if !is_declared
            && let Some(declared) = self.pieces.iter().find(|piece| piece.is_binding())
            && let Some(other) = self.pieces.iter().find(|piece| piece.column.kind == kind)
        {
            let (attribute, declared) = (declared.column.name.to_owned(), declared.column.kind);
            return Err(other.blame(IndexError::DeclaredKind { attribute, declared, given: kind }));
        }
        let has_offsets = columns().any(|column| column.has_offsets);
        Ok(Form { kind, shape, provenance: Provenance { has_offsets, is_declared } })
    }

    fn kind_and_shape(&self) -> Result<(Kind, Shape), IndexError> {
        let (filled, empty): (Vec<_>, Vec<_>) = self.pieces.iter().partition(|p| p.is_filled());
        let first = (filled.first())
            .or(empty.iter().rfind(|piece| piece.column.is_declared))
            .or(empty.iter().find(|piece| piece.column.kind != Kind::Category))
            .or(empty.first());
        let Some(first) = first else { return Ok((Kind::Category, Shape::Tags)) };
        let Column { name, mut kind, shape, .. } = first.column;
        for piece in filled {
            let (attribute, given) = (name.to_owned(), &piece.column);
            if given.shape != shape {
                let given = given.shape;
                return Err(piece.blame(IndexError::MixedShapes { attribute, held: shape, given }));
            }
            let mixed = IndexError::MixedKinds { attribute, shape, held: kind, given: given.kind };
            kind = kind.widen(given.kind).ok_or_else(|| piece.blame(mixed))?;
        }
        // A piece without values has a say if it was declared, or where nothing can be lost by it.
        let is_bound = self.pieces.iter().any(Piece::is_binding);
        for Piece { column, .. } in empty {
            let is_harmless = !is_bound && column.kind != Kind::Float;
            if shape == Shape::One && (column.is_declared || is_harmless) {
                kind = kind.widen(column.kind).unwrap_or(kind);
            }
        }
        Ok((kind, shape))
    }
}

impl Piece<'_> {
    /// Whether it has values, or stands for a column that has.
    fn is_filled(&self) -> bool {
        self.has_values() || self.part.file.has_values_elsewhere(&self.column)
    }

    /// Whether an index has promised its kind. What an update declares only says how it is read.
    fn is_binding(&self) -> bool {
        self.column.is_declared && self.part.role != Role::Changes
    }
}
