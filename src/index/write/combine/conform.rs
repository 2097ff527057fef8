//! Brings one column to a form that was settled elsewhere.

use std::borrow::Cow;

use super::form::Form;
use super::{Piece, UnusedTags, combine_pieces, slices};
use crate::index::IndexError;
use crate::index::layout::{
    Column, DictionaryWriter, Provenance, SetsWriter, Storage, write_slices,
};
use crate::index::sets::Scale;
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::{AttributeSchema, Kind};

impl<'a> Piece<'a> {
    /// The record of its column in the form of `wanted`. Its rows must stay.
    pub(in crate::index::write) fn conformed(
        &self,
        wanted: &Column<'_>,
    ) -> Result<Cow<'a, [u8]>, IndexError> {
        let (own, rows) = (&self.column, self.part.file.rows());
        if own.has_form_of(wanted) {
            return Ok(own.region.bytes()?.into());
        }
        let Column { kind, shape, .. } = *wanted;
        let provenance = wanted.provenance();
        // Decimals that outgrew 64 bits in this part alone give the misfit that widens all parts.
        let fits =
            kind.widen(own.kind) == Some(kind) || (kind, own.kind) == (Kind::Decimal, Kind::Float);
        let attribute = wanted.name.to_owned();
        let record = match (own.storage, wanted.storage) {
            _ if (!fits || own.shape != shape) && !self.has_values() => {
                empty_record(&wanted.schema(), provenance)
            }
            _ if own.shape != shape => {
                return Err(IndexError::MixedShapes { attribute, held: shape, given: own.shape });
            }
            _ if !fits => {
                return Err(IndexError::MixedKinds {
                    attribute,
                    shape,
                    held: kind,
                    given: own.kind,
                });
            }
            (Storage::Slices(own), Storage::Slices(wanted)) => {
                slices::combine_in(wanted.domain, &[(self, own)], provenance, rows)?
            }
            _ => {
                let form = Form { kind, shape, provenance };
                combine_pieces(&[self], form, &[], UnusedTags::Keep, rows)?
            }
        };
        Ok(record.into())
    }
}

/// The record of a column without values.
pub(in crate::index::write) fn empty_record(
    attribute: &AttributeSchema,
    provenance: Provenance,
) -> Vec<u8> {
    let AttributeSchema { kind, scale, shape, .. } = *attribute;
    match Domain::new(kind, scale).filter(|_| shape == Shape::One) {
        Some(domain) => {
            let mut sets = SetsWriter::default();
            sets.push_words(&[]);
            write_slices(domain, Scale { base: 0, step: 1 }, provenance, sets)
        }
        None => DictionaryWriter::new(&[]).finish(kind, shape, provenance),
    }
}
