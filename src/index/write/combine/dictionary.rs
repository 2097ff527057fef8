//! Combines columns that have a set for each value.

use super::rows::{RowBits, for_each_kept, write_union};
use super::tags::{Applied, UnusedTags};
use super::{Moves, Piece, Role};
use crate::FileError;
use crate::index::layout::{Dictionary, DictionaryWriter, SpelledRows, StoredSet};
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
    unused: UnusedTags,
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
                writer.copy(dictionary, place)?;
                continue;
            }
        }
        Union::of(entries)?.write(key, unused, rows, &mut writer);
    }
    Ok(writer)
}

/// What makes up one value of the result.
#[derive(Default)]
struct Union<'a> {
    kept: Vec<(&'a Piece<'a>, Set<'a>)>,
    /// For each of `kept`.
    spellings: Vec<Spellings<'a>>,
    added: &'a [u32],
    added_spelling: Option<&'a str>,
    is_tag: bool,
}

/// How one source spells a value.
struct Spellings<'a> {
    usual: &'a str,
    variants: Vec<(&'a str, Set<'a>)>,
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
                    let load = |set: StoredSet<'a>| -> Result<Set<'a>, FileError> {
                        let set = set.load_once(piece.part.file)?;
                        Ok(match change {
                            Some(change) => change.kept(set),
                            None => set,
                        })
                    };
                    let mut variants = Vec::new();
                    for position in dictionary.variants_of(place)? {
                        let variant = dictionary.variant(position)?;
                        variants.push((variant.spelling, load(variant.members)?));
                    }
                    union.kept.push((piece, load(dictionary.members(place)?)?));
                    union
                        .spellings
                        .push(Spellings { usual: dictionary.spelling(place)?, variants });
                    union.is_tag = piece.column.shape == Shape::Tags;
                }
                Origin::Change(&Applied { spelling: Some(spelling), change, .. }) => {
                    (union.added, union.added_spelling) = (&change.added, Some(spelling));
                    union.is_tag = true;
                }
                Origin::Change(_) => {}
            }
        }
        Ok(union)
    }

    /// Writes nothing if the value was dropped.
    fn write(&self, key: &str, unused: UnusedTags, rows: u32, writer: &mut DictionaryWriter) {
        let is_needed = self.is_tag
            && match unused {
                UnusedTags::Keep => true,
                UnusedTags::KeepEarlier => self.kept.iter().all(|(_, set)| set.len() == 0),
                UnusedTags::Drop => false,
            };
        let mut usual = self.spellings.iter().map(|it| it.usual).chain(self.added_spelling);
        let Some(first) = usual.next() else { return };
        let has_one_spelling = usual.all(|other| other == first)
            && self.spellings.iter().all(|it| it.variants.is_empty());
        if has_one_spelling {
            write_union(&self.kept, self.added, rows, is_needed, || writer.push(key, first));
        } else if !writer.push_spelled(key, self.spelled_rows()) && is_needed {
            writer.push(key, first).push_rows(&[]);
        }
    }

    fn spelled_rows(&self) -> SpelledRows<'a> {
        let mut rows = SpelledRows::default();
        for ((piece, members), spellings) in self.kept.iter().zip(&self.spellings) {
            // The usual spelling is named first, to stay the label, and takes the rows that are left.
            let usual = rows.spelling(spellings.usual);
            for (spelling, members) in &spellings.variants {
                let variant = rows.spelling(spelling);
                for_each_kept(piece, members, |row| rows.add(row, variant));
            }
            for_each_kept(piece, members, |row| rows.add(row, usual));
        }
        if let Some(spelling) = self.added_spelling {
            let spelling = rows.spelling(spelling);
            for &row in self.added {
                rows.add(row, spelling);
            }
        }
        rows
    }
}
