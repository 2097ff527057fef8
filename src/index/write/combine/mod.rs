//! Makes a new index out of the columns of others. Edits, merges and clustering are all this.
//!
//! Each source is a [`Part`], whose rows either stay or move. A column of the result is made of
//! [`Piece`]s: the parts' columns of that name, less the rows that lose their values. What no
//! change reaches is copied as bytes.

mod conflicts;
mod conform;
mod dictionary;
mod fingerprints;
mod form;
mod moves;
mod overwritten;
mod rows;
mod slices;
mod tags;
mod texts;

use std::borrow::Cow;

use foldhash::HashMap;

use crate::index::eval::{Mask, Node, threads_for};
use crate::index::layout::{Column, IndexFile, IndexWriter, Storage, map_columns};
use crate::index::sets::Set;
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{Date, FileError, TimeZone};
pub(super) use conform::empty_record;
use form::Form;
pub(super) use moves::Moves;
pub(super) use overwritten::ChangeRows;
pub(crate) use overwritten::Overwritten;
use tags::Applied;
pub(super) use tags::{TagChange, TagChanges, UnusedTags};

/// An index, and where its rows go.
pub(super) struct Part<'a> {
    pub(super) file: &'a IndexFile,
    pub(super) moves: Moves,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The index that an edit starts from.
    Edited,
    /// The values that an edit gives.
    Changes,
    /// One of the inputs of a merge, counted from 0.
    Merged(usize),
}

/// One part's share of a column.
pub(super) struct Piece<'a> {
    pub(super) part: &'a Part<'a>,
    pub(super) column: Column<'a>,
    present: Set<'a>,
    /// The part's rows whose values are left behind.
    lost: Mask,
    /// The result's zone.
    zone: Option<&'a TimeZone>,
}

impl<'a> Piece<'a> {
    /// Leaves behind the values of the rows in `sets`, instead of any before.
    pub(super) fn lose(&mut self, sets: impl IntoIterator<Item = Set<'a>>) {
        let rows = self.part.file.rows();
        let any = Node::or(sets.into_iter().map(|set| Node::set(set, rows)));
        self.lost = Mask::of(&Node::and([any, Node::set(self.present.clone(), rows)]), rows);
    }

    fn has_values(&self) -> bool {
        self.present.len() > self.lost.len()
    }

    fn is_unchanged(&self) -> bool {
        matches!(self.part.moves, Moves::Stay) && self.lost.len() == 0
    }

    /// The rows whose values are kept, where they stand in the part.
    fn kept(&self) -> Mask {
        let rows = self.part.file.rows();
        Mask::of(&Node::set(self.present.clone(), rows), rows).without(&self.lost)
    }

    /// The key in `wider` of the same value, if nothing is lost. A date becomes its first instant.
    #[inline]
    fn convert(&self, key: i64, domain: Domain, wider: Domain) -> Option<i64> {
        match (domain, wider, self.zone) {
            (Domain::Date, Domain::Time, Some(zone)) => {
                Some(zone.start_of(Date::from_unix_days(key)?).unix_micros())
            }
            _ => domain.convert(key, wider),
        }
    }

    /// Names the part in an error that it caused.
    fn blame(&self, error: IndexError) -> IndexError {
        match self.part.role {
            Role::Merged(part) => error.in_part(part, self.part.file.container()),
            _ => error,
        }
    }
}

/// A column of the result.
pub(super) struct Target<'a> {
    /// The folded name.
    pub(super) key: String,
    pub(super) pieces: Vec<Piece<'a>>,
}

/// The columns of `parts` that are `wanted`, by name, in order of first sight.
pub(super) fn targets<'a>(
    parts: &'a [Part<'a>],
    zone: Option<&'a TimeZone>,
    wanted: impl Fn(&Part<'_>, &str) -> bool,
) -> Result<Vec<Target<'a>>, FileError> {
    let (mut targets, mut places) = (Vec::new(), HashMap::default());
    for part in parts {
        for column in part.file.catalogue()?.columns() {
            let column = column?;
            let key = fold(column.name).into_owned();
            if wanted(part, &key) {
                let place = *places.entry(key.clone()).or_insert_with(|| {
                    targets.push(Target { key, pieces: Vec::new() });
                    targets.len() - 1
                });
                let (present, lost) = (column.present()?.load_once(part.file)?, Mask::default());
                targets[place].pieces.push(Piece { part, column, present, lost, zone });
            }
        }
    }
    Ok(targets)
}

/// Finishes an index of `rows` rows with `targets`, each of which `prepare` sees first.
pub(super) fn finish<'a>(
    writer: IndexWriter,
    rows: u32,
    targets: Vec<Target<'a>>,
    tags: &TagChanges,
    prepare: impl Fn(&mut Target<'a>) -> Result<(), IndexError> + Sync,
) -> Result<TagIndex, IndexError> {
    let pieces = targets.iter().flat_map(|target| &target.pieces);
    let most = threads_for(pieces.map(|piece| piece.column.region.len() as usize).sum());
    let can_split = |target: &Target<'_>| {
        target.pieces.iter().any(|piece| matches!(piece.column.storage, Storage::Texts(_)))
    };
    let columns = map_columns(most, targets, can_split, |mut target| {
        prepare(&mut target)?;
        target.encode(rows, tags)
    });
    TagIndex::from_columns(writer, columns.into_iter().collect::<Result<_, _>>()?)
}

impl<'a> Target<'a> {
    fn encode(
        self,
        rows: u32,
        tags: &TagChanges,
    ) -> Result<(&'a str, Shape, Cow<'a, [u8]>), IndexError> {
        let form @ Form { kind, shape, .. } = self.form()?;
        let name = self.pieces.first().map_or("", |piece| piece.column.name);
        let changes = if shape == Shape::Tags { tags.within(&self)? } else { Vec::new() };
        if let ([only], []) = (&self.pieces[..], &changes[..])
            && only.is_unchanged()
        {
            return Ok((name, shape, only.column.region.bytes()?.into()));
        }
        let fits =
            |column: &Column<'_>| column.shape == shape && kind.widen(column.kind) == Some(kind);
        let pieces = Vec::from_iter(self.pieces.iter().filter(|piece| fits(&piece.column)));
        Ok((name, shape, combine_pieces(&pieces, form, &changes, tags.unused, rows)?.into()))
    }
}

/// The record of a column of `rows` rows. The `pieces` all fit its `form`.
fn combine_pieces(
    pieces: &[&Piece<'_>],
    form: Form,
    changes: &[Applied<'_>],
    unused: UnusedTags,
    rows: u32,
) -> Result<Vec<u8>, IndexError> {
    let Form { kind, shape, provenance } = form;
    if shape == Shape::One
        && kind.is_text()
        && let Some(bytes) = texts::combine(pieces, kind, provenance, rows)?
    {
        return Ok(bytes);
    }
    let (mut numbers, mut values) = (Vec::new(), Vec::new());
    for &piece in pieces {
        match piece.column.storage {
            Storage::Texts(texts) => values.push((piece, texts.dictionary(piece.part.file)?)),
            Storage::Slices(slices) => numbers.push((piece, slices)),
            Storage::Dictionary(dictionary) => values.push((piece, dictionary)),
        }
    }
    if numbers.is_empty() {
        Ok(dictionary::combine(&values, changes, unused, rows)?.finish(kind, shape, provenance))
    } else {
        slices::combine(&numbers, provenance, rows)
    }
}
