//! Writes an id map with a few ids added and deleted, by merging them into its order.

use std::collections::BTreeMap;

use super::ids::{Encoding, Form, IdMap, bucket_of, spell};
use super::ids_writer::buckets_for;
use super::{are_few, keeps_buckets};
use crate::store::{Damage, Packed, RecordWriter, Splice, Strings, lower_bound};
use crate::{FileError, Id};

/// What an edit does to the ids.
#[derive(Clone, Copy)]
pub(in crate::index) struct IdChanges<'a> {
    /// They get the rows after the last, in this order.
    pub(in crate::index) added: &'a [Id],
    /// Ascending.
    pub(in crate::index) deleted: &'a [u32],
    /// A bit for each row that holds a profile after the edit.
    pub(in crate::index) live: &'a [u64],
}

impl IdChanges<'_> {
    fn is_live(&self, row: u64) -> bool {
        self.live[row as usize / 64] >> (row % 64) & 1 == 1
    }
}

/// The changes to each array of an id map.
pub(super) enum IdPatch<'a> {
    Numbers {
        ids: (Packed<'a>, Vec<Splice>),
        order: (Packed<'a>, Vec<Splice>),
    },
    Texts {
        ids: (Strings<'a>, Vec<(u64, String)>),
        order: (Packed<'a>, Vec<Splice>),
        /// With the new size of each bucket that changes.
        bucket_ends: (Packed<'a>, BTreeMap<u64, u64>),
    },
}

impl<'a> IdPatch<'a> {
    /// `None` if the map is better written anew: it has no order, the changes are many, or they
    /// may call for another form.
    pub(super) fn of(map: &IdMap<'a>, changes: IdChanges<'_>) -> Result<Option<Self>, FileError> {
        match map.form {
            _ if !are_few(changes.added.len() + changes.deleted.len(), map.rows) => Ok(None),
            Form::Numbers { ids, order: Some(order) } => Self::of_numbers(ids, order, changes),
            Form::Texts { ids, order, bucket_ends } => {
                Self::of_texts(map, ids, order, bucket_ends, changes)
            }
            Form::Consecutive { .. } | Form::Numbers { order: None, .. } => Ok(None),
        }
    }

    fn of_numbers(
        ids: Packed<'a>,
        order: Packed<'a>,
        changes: IdChanges<'_>,
    ) -> Result<Option<Self>, FileError> {
        let Some(added) = changes.added.iter().map(Id::as_u64).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let place_of =
            |id| lower_bound(0..order.len(), |place| Ok(ids.get(order.get(place)?)?.cmp(&id)));
        let (mut splices, mut reordering) = (Vec::<Splice>::new(), Reordering::new(order));
        for row in changes.deleted.iter().map(|&row| u64::from(row)) {
            reordering.remove(place_of(ids.get(row)?)?, row)?;
            // The dead rows after it repeat its id, so they all take the one before.
            if splices.last().is_none_or(|last| last.places.end <= row) {
                let end = (row..ids.len()).find(|&row| changes.is_live(row)).unwrap_or(ids.len());
                let before = row.checked_sub(1).map_or(Ok(0), |row| ids.get(row))?;
                let values = vec![before; (end - row) as usize];
                splices.push(Splice { places: row..end, values });
            }
        }
        for (&id, row) in added.iter().zip(ids.len()..) {
            reordering.insert(place_of(id)?, id, row);
        }
        splices.push(Splice { places: ids.len()..ids.len(), values: added });
        if ids.spliced(&splices)?.is_sorted() {
            return Ok(None);
        }
        Ok(Some(Self::Numbers { ids: (ids, splices), order: reordering.finish() }))
    }

    fn of_texts(
        map: &IdMap<'a>,
        ids: Strings<'a>,
        order: Packed<'a>,
        bucket_ends: Packed<'a>,
        changes: IdChanges<'_>,
    ) -> Result<Option<Self>, FileError> {
        let mut staying = (0..ids.len()).filter(|&row| changes.is_live(row));
        let stays_text =
            staying.any(|row| ids.text(row).is_ok_and(|id| Id::parse_number(id).is_none()));
        let wanted_buckets = buckets_for(ids.len() as usize + changes.added.len());
        if !stays_text || !keeps_buckets(bucket_ends.len(), wanted_buckets) {
            return Ok(None);
        }
        let mut sizes = BTreeMap::new();
        // Counts an id into its bucket or out of it, and finds its place and what sorts it there.
        let mut locate = |id: &str, growth: i64| -> Result<_, FileError> {
            let key = map.matching.key(id).into_owned();
            let bucket = bucket_of(&key, bucket_ends.len());
            let (start, end) = bucket_ends.span(bucket)?;
            let size = sizes.entry(bucket).or_insert(end.saturating_sub(start));
            *size = size.saturating_add_signed(growth);
            let compare = |place| Ok((*map.matching.key(ids.text(order.get(place)?)?)).cmp(&key));
            Ok((lower_bound(start..end, compare)?, (bucket, key)))
        };
        let (mut replaced, mut reordering) = (Vec::new(), Reordering::new(order));
        for row in changes.deleted.iter().map(|&row| u64::from(row)) {
            reordering.remove(locate(ids.text(row)?, -1)?.0, row)?;
            replaced.push((row, String::new()));
        }
        for (id, row) in changes.added.iter().map(spell).zip(ids.len()..) {
            let (place, key) = locate(&id, 1)?;
            reordering.insert(place, key, row);
            replaced.push((row, id.into_owned()));
        }
        let (ids, bucket_ends) = ((ids, replaced), (bucket_ends, sizes));
        Ok(Some(Self::Texts { ids, order: reordering.finish(), bucket_ends }))
    }

    pub(super) fn write(self, record: &mut RecordWriter) -> Result<(), FileError> {
        match self {
            Self::Numbers { ids: (ids, new_ids), order: (order, new_order) } => {
                record.choice(&Encoding::ALL, Encoding::Numbers);
                ids.write_spliced(record, &new_ids)?;
                order.write_spliced(record, &new_order)
            }
            Self::Texts { ids: (ids, new_ids), order: (order, new_order), bucket_ends } => {
                record.choice(&Encoding::ALL, Encoding::Texts);
                let new_ids = Vec::from_iter(new_ids.iter().map(|(row, id)| (*row, id.as_bytes())));
                ids.write_replaced(record, &new_ids)?;
                order.write_spliced(record, &new_order)?;
                let (ends, sizes) = bucket_ends;
                ends.write_resized(record, sizes)
            }
        }
    }
}

/// Rows that join and leave an order, each at a place of the old one.
struct Reordering<'a, K> {
    order: Packed<'a>,
    moves: Vec<(u64, Move<K>)>,
}

/// At one place, the rows that join go by their keys, and before the row that was there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Move<K> {
    Join(K, u64),
    Leave,
}

impl<'a, K: Ord> Reordering<'a, K> {
    fn new(order: Packed<'a>) -> Self {
        Self { order, moves: Vec::new() }
    }

    fn insert(&mut self, place: u64, key: K, row: u64) {
        self.moves.push((place, Move::Join(key, row)));
    }

    fn remove(&mut self, place: u64, row: u64) -> Result<(), FileError> {
        self.moves.push((place, Move::Leave));
        self.order.region().require(self.order.get(place)? == row, Damage::Order)
    }

    fn finish(mut self) -> (Packed<'a>, Vec<Splice>) {
        self.moves.sort_unstable();
        let splices = self.moves.into_iter().map(|(place, step)| match step {
            Move::Join(_, row) => Splice { places: place..place, values: vec![row] },
            Move::Leave => Splice { places: place..place + 1, values: Vec::new() },
        });
        (self.order, splices.collect())
    }
}
