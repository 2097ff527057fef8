//! The map between rows and the users' own ids.

use std::cmp::Ordering;

use crate::index::batch::{IdList, Texts};
use crate::store::{Damage, Packed, Record, RecordWriter, Region, Strings, lower_bound};
use crate::{FileError, Id};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Consecutive,
    Ascending,
    Numbers,
    Texts,
}

impl Encoding {
    const ALL: [Self; 4] = [Self::Consecutive, Self::Ascending, Self::Numbers, Self::Texts];
}

#[derive(Clone, Copy)]
pub(in crate::index) struct IdMap<'a> {
    rows: u32,
    region: Region<'a>,
    form: Form<'a>,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    Consecutive {
        first: u64,
    },
    /// `order` has the rows sorted by id, unless that is how they stand.
    Numbers {
        ids: Packed<'a>,
        order: Option<Packed<'a>>,
    },
    /// `order` has the rows sorted by bucket and then id. Hashing makes a lookup touch a few blocks
    /// where a search would touch dozens; sorting each bucket makes colliding ids harmless.
    Texts {
        ids: Strings<'a>,
        order: Packed<'a>,
        bucket_ends: Packed<'a>,
    },
}

impl<'a> IdMap<'a> {
    pub(super) fn read(record: &mut Record<'a>, rows: u32) -> Result<Self, FileError> {
        let form = match record.choice(&Encoding::ALL)? {
            Encoding::Consecutive => Form::Consecutive { first: record.number()? },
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
            Form::Consecutive { first } => {
                first.checked_add(rows.saturating_sub(1).into()).is_some()
            }
            Form::Numbers { ids, .. } => ids.len() == u64::from(rows),
            Form::Texts { ids, .. } => ids.len() == u64::from(rows),
        };
        record.body().require(covers_rows, Damage::Disagreement)?;
        Ok(Self { rows, region: record.body(), form })
    }

    pub(in crate::index) fn is_consecutive(&self) -> bool {
        matches!(self.form, Form::Consecutive { .. })
    }

    pub(in crate::index) fn region(&self) -> Region<'a> {
        self.region
    }

    #[inline]
    pub(in crate::index) fn id(&self, row: u32) -> Result<Id, FileError> {
        match self.form {
            Form::Consecutive { first } => Ok(first.wrapping_add(row.into()).into()),
            Form::Numbers { ids, .. } => ids.get(row.into()).map(Id::from),
            Form::Texts { ids, .. } => ids.text(row.into()).map(Id::from),
        }
    }

    /// The row of an id, which may be one whose profile was deleted.
    #[inline]
    pub(in crate::index) fn row(&self, id: &Id) -> Result<Option<u32>, FileError> {
        let row = match (&self.form, id.as_u64()) {
            (Form::Consecutive { first }, number) => {
                number.and_then(|number| number.checked_sub(*first))
            }
            _ => self.look_up(id)?,
        };
        Ok(row.filter(|&row| row < self.rows.into()).map(|row| row as u32))
    }

    fn look_up(&self, id: &Id) -> Result<Option<u64>, FileError> {
        match (&self.form, id.as_u64()) {
            (Form::Numbers { ids, order }, Some(number)) => {
                let places = 0..order.as_ref().unwrap_or(ids).len();
                search(places, order.as_ref(), |row| Ok(ids.get(row)?.cmp(&number)))
            }
            (Form::Texts { ids, order, bucket_ends }, number) => {
                let digits = number.map(|number| number.to_string());
                let text = digits.as_deref().or(id.as_str()).unwrap_or_default().as_bytes();
                let (start, end) = bucket_ends.span(bucket_of(text, bucket_ends.len()))?;
                search(start..end, Some(order), |row| Ok(ids.get(row)?.cmp(text)))
            }
            _ => Ok(None),
        }
    }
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

fn bucket_of(id: &[u8], buckets: u64) -> u64 {
    u64::from(crc32fast::hash(id)) % buckets.max(1)
}

pub(super) fn write(record: &mut RecordWriter, ids: &IdList) {
    match ids {
        IdList::Consecutive { first, .. } => {
            record.choice(&Encoding::ALL, Encoding::Consecutive);
            record.number(*first);
        }
        IdList::Numbers(numbers) => write_numbers(record, &numbers.ids),
        IdList::Texts(texts) => write_texts(record, texts.texts()),
    }
}

fn write_numbers(record: &mut RecordWriter, ids: &[u64]) {
    let ascending = ids.is_sorted();
    record.choice(&Encoding::ALL, if ascending { Encoding::Ascending } else { Encoding::Numbers });
    Packed::write(record, ids.iter().copied());
    if !ascending {
        let mut order: Vec<(u64, u32)> = ids.iter().copied().zip(0..).collect();
        order.sort_unstable();
        Packed::write(record, order.iter().map(|&(_, row)| row.into()));
    }
}

fn write_texts(record: &mut RecordWriter, ids: &Texts) {
    const IDS_PER_BUCKET: usize = 2;
    record.choice(&Encoding::ALL, Encoding::Texts);
    Strings::write(record, ids.iter());
    let buckets = (ids.len() / IDS_PER_BUCKET + 1) as u64;
    let bucketed = ids.iter().map(|id| bucket_of(id.as_bytes(), buckets) as u32);
    let mut order: Vec<(u32, u32)> = bucketed.zip(0..).collect();
    order.sort_unstable();
    for bucket in order.chunk_by_mut(|a, b| a.0 == b.0) {
        bucket.sort_unstable_by_key(|&(_, row)| ids.get(row));
    }
    Packed::write(record, order.iter().map(|&(_, row)| row.into()));
    let ends = (0..buckets as u32).scan(0, |end, bucket| {
        *end += order[*end..].iter().take_while(|entry| entry.0 == bucket).count();
        Some(*end as u64)
    });
    Packed::write(record, ends);
}
