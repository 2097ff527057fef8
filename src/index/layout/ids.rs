//! The map between rows and the users' own ids.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::index::sets::{Set, tile_of};
use crate::store::{Damage, Packed, Record, Region, Strings, lower_bound};
use crate::sys::threads;
use crate::{FileError, Id, IdMatching};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Consecutive,
    Ascending,
    Numbers,
    Texts,
}

impl Encoding {
    pub(super) const ALL: [Self; 4] =
        [Self::Consecutive, Self::Ascending, Self::Numbers, Self::Texts];
}

#[derive(Clone, Copy)]
pub(in crate::index) struct IdMap<'a> {
    pub(super) rows: u32,
    pub(super) matching: IdMatching,
    region: Region<'a>,
    pub(super) form: Form<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// Row 0 has the id `first`, or would if it were live. The sums wrap.
    Consecutive { first: u64 },
    /// `order` has the rows sorted by id, unless that is how they stand.
    Numbers { ids: Packed<'a>, order: Option<Packed<'a>> },
    /// `order` has the rows sorted by bucket and then key. Hashing makes a lookup touch a few blocks
    /// where a search would touch dozens; sorting each bucket makes colliding ids harmless.
    Texts { ids: Strings<'a>, order: Packed<'a>, bucket_ends: Packed<'a> },
}

impl<'a> IdMap<'a> {
    pub(super) fn read(
        record: &mut Record<'a>,
        rows: u32,
        matching: IdMatching,
    ) -> Result<Self, FileError> {
        let form = match record.choice(&Encoding::ALL)? {
            Encoding::Consecutive => {
                let (id, row): (u64, u64) = (record.number()?, record.number()?);
                Form::Consecutive { first: id.wrapping_sub(row) }
            }
            Encoding::Ascending => Form::Numbers { ids: Packed::read(record)?, order: None },
            Encoding::Numbers => {
                Form::Numbers { ids: Packed::read(record)?, order: Some(Packed::read(record)?) }
            }
            Encoding::Texts => Form::Texts {
                ids: Strings::read(record)?,
                order: Packed::read(record)?,
                bucket_ends: Packed::read(record)?,
            },
        };
        let covers_rows = match form {
            Form::Consecutive { .. } => true,
            Form::Numbers { ids, .. } => ids.len() == u64::from(rows),
            Form::Texts { ids, .. } => ids.len() == u64::from(rows),
        };
        record.body().require(covers_rows, Damage::Disagreement)?;
        Ok(Self { rows, matching, region: record.body(), form })
    }

    /// Checks its checksums now, rather than as each id is read.
    pub(in crate::index) fn check_bytes(&self) -> Result<(), FileError> {
        self.region.bytes().map(drop)
    }

    /// The ids by row, if any is text.
    pub(in crate::index) fn texts(&self) -> Option<Strings<'a>> {
        match self.form {
            Form::Texts { ids, .. } => Some(ids),
            Form::Consecutive { .. } | Form::Numbers { .. } => None,
        }
    }

    /// Whether the rows stand in the order of their ids.
    pub(in crate::index) fn ascends(&self) -> bool {
        matches!(self.form, Form::Numbers { order: None, .. }) || self.shift().is_some()
    }

    /// The number that each row's id is the row plus, if there is one. Deleted rows may leave ids
    /// consecutive only by a sum that wraps.
    pub(in crate::index) fn shift(&self) -> Option<u64> {
        let Form::Consecutive { first } = self.form else { return None };
        first.checked_add(self.rows.saturating_sub(1).into()).map(|_| first)
    }

    #[inline]
    pub(in crate::index) fn id(&self, row: u32) -> Result<Id, FileError> {
        match self.form {
            Form::Consecutive { first } => Ok(first.wrapping_add(row.into()).into()),
            Form::Numbers { ids, .. } => ids.get(row.into()).map(Id::from),
            Form::Texts { ids, .. } => ids.text(row.into()).map(Id::from),
        }
    }

    /// The ids of `rows`, unless any id is text. Neighbours in one tile share a check of its bytes.
    pub(in crate::index) fn numbers(&self, rows: &[u32]) -> Result<Option<Vec<u64>>, FileError> {
        let mut numbers = Vec::with_capacity(rows.len());
        match self.form {
            Form::Consecutive { first } => {
                numbers.extend(rows.iter().map(|&row| first.wrapping_add(row.into())));
            }
            Form::Numbers { ids, .. } => {
                for rows in rows.chunk_by(|&a, &b| a < b && tile_of(a) == tile_of(b)) {
                    let (first, last) = (rows[0], rows[rows.len() - 1]);
                    let ids = ids.slice(first.into()..u64::from(last) + 1)?;
                    numbers.extend(rows.iter().map(|&row| ids.get((row - first) as usize)));
                }
            }
            Form::Texts { .. } => return Ok(None),
        }
        Ok(Some(numbers))
    }

    /// Checks that the id of each `live` row leads back to it, and so that no two are the same.
    pub(in crate::index) fn verify(&self, live: &Set<'_>) -> Result<(), FileError> {
        match self.form {
            Form::Consecutive { .. } => Ok(()),
            Form::Numbers { ids, order: None } => {
                let mut previous = None;
                for (id, row) in ids.iter()?.map(Some).zip(0..) {
                    let ascends = previous < id || previous == id && !live.contains(row);
                    self.region.require(ascends, Damage::Order)?;
                    previous = id;
                }
                Ok(())
            }
            Form::Numbers { ids, order: Some(order) } => {
                let ids = ids.slice(0..ids.len())?;
                self.verify_order(order, live, |_, row| Ok(ids.get(row as usize)))
            }
            Form::Texts { ids, order, bucket_ends } => {
                let are_valid = bucket_ends.iter()?.is_sorted()
                    && bucket_ends.iter()?.last() == Some(order.len());
                self.region.require(are_valid, Damage::Order)?;
                self.verify_order(order, live, |position, row| {
                    let text = ids.text(row.into())?;
                    let key = self.matching.key(text);
                    let bucket = bucket_of(&key, bucket_ends.len());
                    let (start, end) = bucket_ends.span(bucket)?;
                    let is_found = (start..end).contains(&position) && spell(&text.into()) == text;
                    self.region.require(is_found, Damage::Disagreement)?;
                    Ok((bucket, key))
                })
            }
        }
    }

    /// Checks that `order` has the `live` rows, strictly ascending by the `key` of a position and row.
    fn verify_order<K: Ord>(
        &self,
        order: Packed<'_>,
        live: &Set<'_>,
        key: impl Fn(u64, u32) -> Result<K, FileError> + Sync,
    ) -> Result<(), FileError> {
        const CHUNK: usize = 1 << 16;
        self.region.require(order.len() == u64::from(live.len()), Damage::Disagreement)?;
        let (rows, len) = (order.slice(0..order.len())?, live.len() as usize);
        let starts = (0..len).step_by(CHUNK);
        let checked = threads::map(starts.len(), starts, |start| {
            let mut keys = Vec::new();
            // Each chunk takes in the first row of the next.
            for position in start..len.min(start + CHUNK + 1) {
                let row = rows.get(position);
                let is_live = row < self.rows.into()
                    && (len == self.rows as usize || live.contains(row as u32));
                self.region.require(is_live, Damage::Disagreement)?;
                keys.push(key(position as u64, row as u32)?);
            }
            self.region.require(keys.is_sorted_by(|a, b| a < b), Damage::Order)
        });
        checked.into_iter().collect()
    }

    /// The row of an id, which may be one whose profile was deleted.
    #[inline]
    pub(in crate::index) fn row(&self, id: &Id) -> Result<Option<u32>, FileError> {
        let row = match (&self.form, id.as_u64()) {
            (Form::Consecutive { first }, number) => {
                number.map(|number| number.wrapping_sub(*first))
            }
            _ => self.look_up(id)?,
        };
        Ok(row.filter(|&row| row < self.rows.into()).map(|row| row as u32))
    }

    fn look_up(&self, id: &Id) -> Result<Option<u64>, FileError> {
        match (&self.form, id.as_u64()) {
            (Form::Numbers { ids, order }, Some(number)) => {
                let places = match order {
                    Some(order) => possible_places(number, ids, order)?,
                    None => 0..ids.len(),
                };
                search(places, order.as_ref(), |row| Ok(ids.get(row)?.cmp(&number)))
            }
            (Form::Texts { ids, order, bucket_ends }, _) => {
                let text = spell(id);
                let key = self.matching.key(&text);
                let (start, end) = bucket_ends.span(bucket_of(&key, bucket_ends.len()))?;
                let compare = |row| Ok(self.matching.key(ids.text(row)?).cmp(&key));
                search(start..end, Some(order), compare)
            }
            _ => Ok(None),
        }
    }
}

/// An id as it is stored among texts.
pub(super) fn spell(id: &Id) -> Cow<'_, str> {
    match id.as_u64() {
        Some(number) => number.to_string().into(),
        None => id.as_str().unwrap_or_default().into(),
    }
}

/// The ids in `order` are distinct, so none is more places from either end than its distance from the
/// id there. If they have no gaps, as when consecutive ids are clustered, that leaves one place.
fn possible_places(
    id: u64,
    ids: &Packed<'_>,
    order: &Packed<'_>,
) -> Result<std::ops::Range<u64>, FileError> {
    let Some(last) = order.len().checked_sub(1) else { return Ok(0..0) };
    let (lowest, highest) = (ids.get(order.get(0)?)?, ids.get(order.get(last)?)?);
    Ok(last.saturating_sub(highest.saturating_sub(id))..last.min(id.saturating_sub(lowest)) + 1)
}

/// The first row that compares as equal, among those that `order` has at `places`.
fn search(
    places: std::ops::Range<u64>,
    order: Option<&Packed<'_>>,
    compare: impl Fn(u64) -> Result<Ordering, FileError>,
) -> Result<Option<u64>, FileError> {
    let row_at = |place| order.map_or(Ok(place), |order| order.get(place));
    let place = lower_bound(places.clone(), |place| compare(row_at(place)?))?;
    if !places.contains(&place) {
        return Ok(None);
    }
    let row = row_at(place)?;
    Ok(compare(row)?.is_eq().then_some(row))
}

pub(super) fn bucket_of(key: &str, buckets: u64) -> u64 {
    u64::from(crc32fast::hash(key.as_bytes())) % buckets.max(1)
}
