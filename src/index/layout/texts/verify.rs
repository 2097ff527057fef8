//! Checks text that is stored by row, in one pass over the texts and one over their order.

use super::{TextColumn, bucket_of, hash_of, key_of};
use crate::index::sets::{Set, TILE_ROWS, TILE_WORDS, first_row, tiles};
use crate::store::Damage;
use crate::sys::threads;
use crate::{FileError, Kind};

impl TextColumn<'_> {
    /// Checks that just the rows in `present` have text, and that each is found by its key.
    pub(in crate::index) fn verify(&self, present: &Set<'_>) -> Result<(), FileError> {
        self.require(self.order.len() == u64::from(present.len()))?;
        let (hashes, mut unlisted) = self.hash_rows(present)?;
        let (order, mut reader) = (self.order.slice(0..self.order.len())?, self.reader()?);
        let (buckets, mut start) = (self.bucket_ends.len() as u32, 0);
        let (mut previous, mut distinct) = (None, 0);
        for (end, bucket) in self.bucket_ends.iter()?.zip(0..) {
            self.codes.require((start..=self.order.len()).contains(&end), Damage::Order)?;
            for position in start..end {
                let row = self.checked_row(order.get(position as usize))?;
                let (word, bit) = (&mut unlisted[row as usize / 64], 1 << (row % 64));
                let hash = hashes[row as usize];
                self.require(*word & bit != 0 && bucket_of(hash, buckets) == bucket)?;
                *word ^= bit;
                let ordering = match previous.replace((hash, row)) {
                    Some((other_hash, other)) if other_hash == hash => {
                        let other_key = reader.key(other)?.into_owned();
                        other_key.as_str().cmp(&reader.key(row)?)
                    }
                    other => other.map(|(hash, _)| hash).cmp(&Some(hash)),
                };
                self.codes.require(ordering.is_le(), Damage::Order)?;
                distinct += u32::from(ordering.is_lt());
            }
            start = end;
        }
        self.require(buckets > 0 && start == self.order.len() && distinct == self.distinct)
    }

    /// For each row, the hash of its key, and a bit that tells whether it has a value.
    fn hash_rows(&self, present: &Set<'_>) -> Result<(Vec<u32>, Vec<u64>), FileError> {
        let rows = self.rows();
        let (mut hashes, mut valued) =
            (vec![0; rows as usize], vec![0; rows.div_ceil(64) as usize]);
        let outputs = hashes.chunks_mut(TILE_ROWS).zip(valued.chunks_mut(TILE_WORDS));
        let work = tiles(rows).zip(outputs);
        let checked = threads::map(tiles(rows).len(), work, |(tile, (hashes, valued))| {
            let mut reader = self.reader()?;
            for (offset, hash) in hashes.iter_mut().enumerate() {
                let row = first_row(tile) + offset as u32;
                let text = reader.text(row)?;
                let is_trimmed = self.kind == Kind::Exact || text.trim().len() == text.len();
                self.require(is_trimmed && text.is_empty() != present.contains(row))?;
                *hash = hash_of(&key_of(self.kind, text));
                valued[offset / 64] |= u64::from(!text.is_empty()) << (offset % 64);
            }
            Ok(())
        });
        checked.into_iter().collect::<Result<(), FileError>>()?;
        Ok((hashes, valued))
    }
}
