//! Writes a column of text again with a few rows changed.
//!
//! Only the buckets that gain or lose a row are sorted again. The symbols are trained anew, as
//! always. They depend only on a small sample, so mostly they come out the same, and then only the
//! groups with a changed row are compressed again.

use std::collections::{BTreeMap, BTreeSet};

use fsst::Compressor;

use super::symbols::{Sample, Symbols};
use super::writer::{CompressedTile, buckets_for, sort_tied};
use super::{GROUP_ROWS, TextColumn, TextReader, bucket_of, hash_of, key_of, suits_text_column};
use crate::FileError;
use crate::index::layout::column::{Arrangement, write_column};
use crate::index::layout::{Provenance, SetsWriter, keeps_buckets};
use crate::store::{Damage, RecordWriter, Splice};
use crate::sys::threads;
use crate::value::texts::Texts;

/// A row's new text, which is empty if it has no value any more.
#[derive(Default)]
pub(in crate::index) struct NewText {
    pub(in crate::index) text: String,
    /// Of the new texts of a value that no other row has, the lowest gives the usual spelling.
    pub(in crate::index) precedence: u32,
}

struct Patch<'a> {
    old: TextColumn<'a>,
    changes: &'a BTreeMap<u32, NewText>,
    rows: u32,
}

/// What happens to `order`: a splice for each bucket that changes.
struct Reordering {
    buckets: Vec<u64>,
    splices: Vec<Splice>,
    distinct: u64,
}

impl TextColumn<'_> {
    /// The record of the column with `changes` to some of its `rows`, of which those in `present`
    /// then have a value. `None` if it needs other buckets, or a dictionary suits it better.
    pub(in crate::index) fn patched(
        &self,
        changes: &BTreeMap<u32, NewText>,
        present: &[u64],
        provenance: Provenance,
        rows: u32,
    ) -> Result<Option<Vec<u8>>, FileError> {
        self.require(self.rows() <= rows)?;
        let valued: u64 = present.iter().map(|word| u64::from(word.count_ones())).sum();
        if !keeps_buckets(self.bucket_ends.len(), buckets_for(valued as usize).into()) {
            return Ok(None);
        }
        let patch = Patch { old: *self, changes, rows };
        let Reordering { buckets, splices, distinct } = patch.reorder()?;
        if !suits_text_column(distinct, valued, rows) {
            return Ok(None);
        }
        let compressor = patch.train(&splices)?;
        let groups = patch.compress(&compressor)?;

        let (mut sets, mut written) = (SetsWriter::default(), Ok(()));
        sets.push_words(present);
        let bytes = write_column(self.kind, Arrangement::ByRow, sets, |record| {
            record.number(distinct);
            Symbols::write(record, &compressor);
            let sizes = splices.iter().map(|splice| splice.values.len() as u64);
            written = (patch.write_groups(record, groups))
                .and_then(|()| self.order.write_spliced(record, &splices))
                .and_then(|()| {
                    self.bucket_ends.write_resized(record, buckets.into_iter().zip(sizes))
                });
            provenance.write(record);
        });
        written.map(|()| Some(bytes))
    }
}

impl Patch<'_> {
    /// The row's text after the changes.
    fn text<'t>(&'t self, reader: &'t mut TextReader<'_>, row: u32) -> Result<&'t str, FileError> {
        match self.changes.get(&row) {
            Some(new) => Ok(&new.text),
            None => reader.text(row),
        }
    }

    fn hash(&self, text: &str) -> u32 {
        hash_of(&key_of(self.old.kind, text))
    }

    fn reorder(&self) -> Result<Reordering, FileError> {
        let mut reader = self.old.reader()?;
        let bucket = |text: &str| bucket_of(self.hash(text), self.old.bucket_ends.len() as u32);
        let mut joining: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (&row, new) in self.changes {
            let old = reader.text(row)?;
            if !old.is_empty() {
                joining.entry(bucket(old)).or_default();
            }
            if !new.text.is_empty() {
                joining.entry(bucket(&new.text)).or_default().push(row);
            }
        }
        let mut reordering =
            Reordering { buckets: Vec::new(), splices: Vec::new(), distinct: self.old.distinct() };
        for (bucket, rows) in joining {
            self.sort_bucket(bucket.into(), rows, &mut reader, &mut reordering)?;
        }
        Ok(reordering)
    }

    /// Sorts the rows that stay in a bucket together with those that are `joining` it.
    fn sort_bucket(
        &self,
        bucket: u64,
        mut joining: Vec<u32>,
        reader: &mut TextReader<'_>,
        reordering: &mut Reordering,
    ) -> Result<(), FileError> {
        let (start, end) = self.old.bucket_ends.span(bucket)?;
        self.old.codes.require(start <= end && end <= self.old.order.len(), Damage::Order)?;
        // Each row with its text and precedence. Those that stay keep their order, and come first.
        let (mut members, mut last_key) = (Vec::new(), None);
        for position in start..end {
            let row = reader.row_at(position)?;
            let text = reader.text(row)?;
            let key = key_of(self.old.kind, text);
            if last_key.as_deref() != Some(&*key) {
                reordering.distinct = reordering.distinct.saturating_sub(1);
                last_key = Some(key.into_owned());
            }
            if !self.changes.contains_key(&row) {
                members.push((row, text.to_owned(), position));
            }
        }
        joining.sort_by_key(|row| self.changes[row].precedence);
        let joining = joining.into_iter().zip(end..);
        members.extend(joining.map(|(row, last)| (row, self.changes[&row].text.clone(), last)));

        // Their numbers ascend as their rows do, and so can stand for them.
        members.sort_unstable_by_key(|&(row, ..)| row);
        let text = |member: u32| members[member as usize].1.as_str();
        let precedence = |member: u32| members[member as usize].2;
        let hashed = |member| (u64::from(self.hash(text(member))), member);
        let mut entries = Vec::from_iter((0..members.len() as u32).map(hashed));
        entries.sort_unstable();
        for tied in entries.chunk_by_mut(|a, b| a.0 == b.0) {
            reordering.distinct += sort_tied(tied, self.old.kind, text, precedence);
        }
        let rows = entries.iter().map(|&(_, member)| members[member as usize].0.into());
        reordering.splices.push(Splice { places: start..end, values: rows.collect() });
        reordering.buckets.push(bucket);
        Ok(())
    }

    fn train(&self, splices: &[Splice]) -> Result<Compressor, FileError> {
        let (mut sample, mut reader) = (Sample::default(), self.old.reader()?);
        for row in self.old.order.spliced(splices)? {
            self.old.codes.require(row < self.rows.into(), Damage::Range)?;
            if sample.add(self.text(&mut reader, row as u32)?).is_break() {
                break;
            }
        }
        Ok(sample.train())
    }

    /// The groups whose old codes do not serve, ascending.
    fn compress(&self, compressor: &Compressor) -> Result<Vec<(u32, CompressedTile)>, FileError> {
        /// Far more work than waking a thread.
        const GROUPS_EACH: usize = 32;
        let first_stale = match self.old.symbols.are_those_of(compressor)? {
            true => self.old.rows() / GROUP_ROWS,
            false => 0,
        };
        let mut stale = BTreeSet::from_iter(first_stale..self.rows.div_ceil(GROUP_ROWS));
        stale.extend(self.changes.keys().map(|row| row / GROUP_ROWS));
        let groups = threads::map(stale.len() / GROUPS_EACH, stale.into_iter(), |group| {
            let (mut reader, mut texts) = (self.old.reader()?, Texts::default());
            let first = group * GROUP_ROWS;
            let mut changes = self.changes.range(first..).peekable();
            for row in (first..self.rows).take(GROUP_ROWS as usize) {
                match changes.next_if(|&(&changed, _)| changed == row) {
                    Some((_, new)) => texts.push(&new.text),
                    None => texts.push(reader.text(row)?),
                }
            }
            Ok((group, CompressedTile::of(texts.iter(), compressor)))
        });
        groups.into_iter().collect()
    }

    /// Writes the codes, the groups' ends and the rows' ends.
    fn write_groups(
        &self,
        record: &mut RecordWriter,
        groups: Vec<(u32, CompressedTile)>,
    ) -> Result<(), FileError> {
        let TextColumn { codes, group_ends, row_ends, .. } = self.old;
        let items = Vec::from_iter(groups.iter().map(|(at, it)| (u64::from(*at), &it.codes[..])));
        group_ends.write_items(record, codes, &items)?;
        group_ends.write_resized(record, items.iter().map(|&(at, it)| (at, it.len() as u64)))?;
        let splices = groups.into_iter().map(|(group, compressed)| {
            let first = u64::from(group * GROUP_ROWS);
            let rows = first..first + u64::from(GROUP_ROWS);
            Splice::within(row_ends.len(), rows, compressed.row_ends)
        });
        row_ends.write_spliced(record, &Vec::from_iter(splices))
    }
}
