//! Writes the id map in its smallest form, with no trace of a deleted profile's id.

use super::ids::{Encoding, bucket_of};
use super::parallel::sort_rows;
use crate::store::{Packed, RecordWriter, Strings};
use crate::value::texts::Texts;
use crate::{Id, IdMatching};

/// An id for each row.
pub(in crate::index) enum DistinctIds<'a> {
    Consecutive { first: u64 },
    Numbers(&'a [u64]),
    Texts(&'a Texts),
}

pub(super) fn write(record: &mut RecordWriter, ids: DistinctIds, matching: IdMatching) {
    match ids {
        DistinctIds::Consecutive { first } => write_consecutive(record, (first, 0)),
        DistinctIds::Numbers(numbers) => write_numbers(record, numbers, &[]),
        DistinctIds::Texts(texts) => write_texts(record, texts, matching),
    }
}

/// Takes ids that are known to be distinct, row by row, and so needs no table to look them up in.
#[derive(Default)]
pub(in crate::index) struct IdsWriter {
    rows: u32,
    /// Ascending.
    dead: Vec<u32>,
    form: Form,
}

#[derive(Default)]
enum Form {
    #[default]
    Unknown,
    /// The first live row's id, and that row.
    Consecutive(u64, u32),
    Numbers(Vec<u64>),
    Texts(Texts),
}

impl IdsWriter {
    /// Adds a row. It is dead if it has no id.
    #[inline]
    pub(in crate::index) fn push(&mut self, id: Option<&Id>) {
        match (&mut self.form, id.map(Id::as_u64)) {
            (Form::Unknown | Form::Consecutive(..), None) => {}
            (Form::Unknown, Some(Some(number))) => self.form = Form::Consecutive(number, self.rows),
            (&mut Form::Consecutive(first, row), Some(Some(number)))
                if first.checked_add((self.rows - row).into()) == Some(number) => {}
            (Form::Numbers(numbers), None) => numbers.push(0),
            (Form::Numbers(numbers), Some(Some(number))) => numbers.push(number),
            (Form::Texts(texts), Some(Some(number))) => texts.push(&number.to_string()),
            (Form::Texts(texts), _) => texts.push(id.and_then(Id::as_str).unwrap_or_default()),
            _ => {
                self.widen();
                return self.push(id);
            }
        }
        self.dead.extend(id.is_none().then_some(self.rows));
        self.rows += 1;
    }

    #[cold]
    fn widen(&mut self) {
        self.form = match &self.form {
            Form::Unknown => Form::Numbers(vec![0; self.rows as usize]),
            &Form::Consecutive(id, row) => {
                let first = id.wrapping_sub(row.into());
                Form::Numbers((0..self.rows.into()).map(|row| first.wrapping_add(row)).collect())
            }
            Form::Numbers(numbers) => {
                let is_dead = |row| self.dead.binary_search(&row).is_ok();
                let text = |(id, row): (&u64, _)| {
                    if is_dead(row) { String::new() } else { id.to_string() }
                };
                Form::Texts(numbers.iter().zip(0..).map(text).collect())
            }
            Form::Texts(_) => return,
        };
    }

    pub(super) fn finish(self, record: &mut RecordWriter, matching: IdMatching) {
        match self.form {
            Form::Unknown => write_consecutive(record, (0, 0)),
            Form::Consecutive(id, row) => write_consecutive(record, (id, row)),
            Form::Numbers(mut ids) => {
                // Repeating the id before keeps ascending ids ascending, and a search finds the first.
                for &row in &self.dead {
                    ids[row as usize] = row.checked_sub(1).map_or(0, |before| ids[before as usize]);
                }
                write_numbers(record, &ids, &self.dead);
            }
            Form::Texts(texts) => write_texts(record, &texts, matching),
        }
    }
}

fn write_consecutive(record: &mut RecordWriter, (id, row): (u64, u32)) {
    record.choice(&Encoding::ALL, Encoding::Consecutive);
    record.number(id);
    record.number(row.into());
}

fn write_numbers(record: &mut RecordWriter, ids: &[u64], dead: &[u32]) {
    let live = || ids.iter().copied().zip(0..).filter(|(_, row)| dead.binary_search(row).is_err());
    // The zeros of dead rows at the start would hide a live id 0.
    let hides_zero = live().next().is_some_and(|(id, row)| id == 0 && row > 0);
    let ascending = ids.is_sorted() && !hides_zero;
    record.choice(&Encoding::ALL, if ascending { Encoding::Ascending } else { Encoding::Numbers });
    Packed::write(record, ids.iter().copied());
    if !ascending {
        let (order, _) = sort_rows(live().map(|(_, row)| row), |row| ids[row as usize], |_| ());
        Packed::write(record, order.iter().map(|&row| row.into()));
    }
}

pub(super) fn buckets_for(rows: usize) -> u64 {
    const IDS_PER_BUCKET: usize = 2;
    (rows / IDS_PER_BUCKET + 1) as u64
}

/// A dead row has the empty id.
fn write_texts(record: &mut RecordWriter, ids: &Texts, matching: IdMatching) {
    record.choice(&Encoding::ALL, Encoding::Texts);
    Strings::write(record, ids.iter());
    let buckets = buckets_for(ids.len());
    let live = ids.iter().zip(0..).filter(|(id, _)| !id.is_empty());
    let mut order: Vec<(u32, u32)> =
        live.map(|(id, row)| (bucket_of(&matching.key(id), buckets) as u32, row)).collect();
    order.sort_unstable();
    for bucket in order.chunk_by_mut(|a, b| a.0 == b.0) {
        bucket.sort_unstable_by_key(|&(_, row)| matching.key(ids.get(row)));
    }
    Packed::write(record, order.iter().map(|&(_, row)| row.into()));
    let ends = (0..buckets as u32).scan(0, |end, bucket| {
        *end += order[*end..].iter().take_while(|entry| entry.0 == bucket).count();
        Some(*end as u64)
    });
    Packed::write(record, ends);
}
