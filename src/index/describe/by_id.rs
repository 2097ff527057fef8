//! Orders an audience by id: numbers ascending, then texts by their bytes, as [`Id`]s compare.

use crate::index::eval::Mask;
use crate::index::layout::{IdMap, memory};
use crate::index::sets::first_row;
use crate::index::{Cancellation, IndexError};
use crate::store::lower_bound;
use crate::sys::bits::ones;
use crate::{FileError, Id};

/// An id that borrows its text from the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Number(u64),
    Text(&'a str),
}

impl<'a> Key<'a> {
    fn of(id: &'a Id) -> Self {
        id.as_u64().map_or(Self::Text(id.as_str().unwrap_or_default()), Self::Number)
    }

    fn spelled(text: &'a str) -> Self {
        Id::parse_number(text).map_or(Self::Text(text), Self::Number)
    }
}

/// Among `rows` rows whose ids [ascend](IdMap::ascends), the last with an id up to `cursor`.
pub(super) fn last_row_up_to(
    ids: &IdMap<'_>,
    rows: u32,
    cursor: &Id,
) -> Result<Option<u32>, FileError> {
    let compare = |row| Ok(ids.id(row as u32)?.cmp(cursor).then(std::cmp::Ordering::Less));
    Ok((lower_bound(0..rows.into(), compare)? as u32).checked_sub(1))
}

/// The `count` members with the smallest ids above `cursor`, in order. It takes one pass over the
/// members' ids, and memory for twice `count` of them.
pub(super) fn smallest_ids(
    ids: &IdMap<'_>,
    members: &Mask,
    cursor: Option<&Id>,
    count: u32,
    cancellation: &Cancellation,
) -> Result<Vec<u32>, IndexError> {
    let count = count.min(members.len()) as usize;
    let room = count.saturating_mul(2).max(1024).min(members.len() as usize);
    memory::require_bytes(room as u64 * size_of::<(Key, u32)>() as u64 + count as u64 * 4)?;
    let (cursor, mut kept) = (cursor.map(Key::of), Vec::with_capacity(room));
    // Once `count` ids below it are known, no id from here on can be wanted.
    let mut too_large = None;
    let mut offer = |key, row| {
        if kept.len() == room && count < room {
            too_large = Some(*kept.select_nth_unstable(count).1);
            kept.truncate(count);
        }
        if Some(key) > cursor && too_large.is_none_or(|bound| (key, row) < bound) {
            kept.push((key, row));
        }
    };
    for (tile, words) in members.filled_tiles() {
        cancellation.check()?;
        let rows = Vec::from_iter(ones(words).map(|offset| first_row(tile) + offset));
        if let Some(texts) = ids.texts() {
            for row in rows {
                offer(Key::spelled(texts.text(row.into())?), row);
            }
        } else {
            for (number, &row) in ids.numbers(&rows)?.into_iter().flatten().zip(&rows) {
                offer(Key::Number(number), row);
            }
        }
    }
    kept.sort_unstable();
    Ok(kept.iter().take(count).map(|&(_, row)| row).collect())
}
