//! Combines columns that have a set for each value.

use super::rows::{RowBits, write_union};
use super::tags::Applied;
use super::{Moves, Piece, Role};
use crate::FileError;
use crate::index::layout::{Dictionary, DictionaryWriter};
use crate::index::sets::Set;
use crate::value::Shape;

type Source<'a> = (&'a Piece<'a>, Dictionary<'a>);

/// One source's say on one value.
struct Entry<'a> {
    key: &'a str,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Stored(&'a Source<'a>, u64),
    Change(&'a Applied<'a>),
}

pub(super) fn combine<'a>(
    sources: &'a [Source<'a>],
    changes: &'a [Applied<'a>],
    rows: u32,
) -> Result<DictionaryWriter, FileError> {
    let mut entries = Vec::new();
    for source in sources {
        for place in 0..source.1.len() {
            entries
                .push(Entry { key: source.1.key(place)?, origin: Origin::Stored(source, place) });
        }
    }
    entries.extend(changes.iter().map(|tag| Entry { key: tag.key, origin: Origin::Change(tag) }));
    // Stable, so that a value keeps its first spelling.
    entries.sort_by_key(|entry| entry.key);
    let values = || entries.chunk_by(|a, b| a.key == b.key);

    let mut present = RowBits::new(rows);
    if changes.iter().any(|tag| tag.change.takes_away()) {
        // Only the sets can tell whether a profile that lost a tag has another.
        for entries in values() {
            Union::of(entries)?.kept.iter().for_each(|(piece, set)| present.add(piece, set));
        }
    } else {
        sources.iter().for_each(|(piece, _)| present.add(piece, &piece.present));
    }
    let added =
        changes.iter().filter(|tag| tag.spelling.is_some()).flat_map(|tag| &tag.change.added);
    added.for_each(|&row| present.insert(row));

    let mut writer = DictionaryWriter::new(&present.0);
    for entries in values() {
        let key = entries[0].key;
        if let [Entry { origin: Origin::Stored((piece, dictionary), place), .. }] = *entries
            && matches!(piece.part.moves, Moves::Stay)
        {
            let set = dictionary.members(place)?;
            if piece.lost.len() == 0 || piece.lost.count_in(&set.load_once(piece.part.file)?) == 0 {
                writer.push(key, dictionary.spelling(place)?).copy(&set)?;
                continue;
            }
        }
        let Union { spelling, kept, added, is_tag } = Union::of(entries)?;
        if let Some(spelling) = spelling {
            write_union(&kept, added, rows, is_tag, || writer.push(key, spelling));
        }
    }
    Ok(writer)
}

/// What makes up one value of the result.
#[derive(Default)]
struct Union<'a> {
    /// `None` if the value was dropped.
    spelling: Option<&'a str>,
    kept: Vec<(&'a Piece<'a>, Set<'a>)>,
    added: &'a [u32],
    /// A tag stays when its last member goes, where any other value leaves no trace.
    is_tag: bool,
}

impl<'a> Union<'a> {
    fn of(entries: &[Entry<'a>]) -> Result<Self, FileError> {
        let mut union = Self::default();
        let change = entries.iter().find_map(|entry| match entry.origin {
            Origin::Change(tag) => Some(tag.change),
            Origin::Stored(..) => None,
        });
        for entry in entries {
            match entry.origin {
                Origin::Stored(&(piece, dictionary), place) => {
                    // What the same edit gives a column has come after the change.
                    let change = change.filter(|_| piece.part.role == Role::Edited);
                    if change.is_some_and(|change| change.drops) {
                        continue;
                    }
                    let set = dictionary.members(place)?.load_once(piece.part.file)?;
                    union.spelling.get_or_insert(dictionary.spelling(place)?);
                    union.is_tag = piece.column.shape == Shape::Tags;
                    union.kept.push((
                        piece,
                        change.into_iter().fold(set, |set, change| change.kept(set)),
                    ));
                }
                Origin::Change(&Applied { spelling: Some(spelling), change, .. }) => {
                    union.spelling.get_or_insert(spelling);
                    (union.added, union.is_tag) = (&change.added, true);
                }
                Origin::Change(_) => {}
            }
        }
        Ok(union)
    }
}
