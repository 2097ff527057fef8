//! Hashes the values of chosen rows, so that rows of different parts can be compared.

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::conflicts::Key;
use super::slices::in_widest;
use super::{Part, Target};
use crate::index::IndexError;
use crate::index::eval::{Mask, Node};
use crate::index::layout::Storage;
use crate::value::domain::Domain;

impl Target<'_> {
    /// For each of the `rows` rows that the parts' `chosen` rows move to, a hash of its values, or 0
    /// if it has none. Values that would be equal in the combined column hash alike.
    pub(in crate::index::write) fn fingerprints<'m>(
        &self,
        chosen: impl Fn(&Part<'_>) -> &'m Mask,
        rows: usize,
        seed: u64,
    ) -> Result<Vec<u128>, IndexError> {
        // Kinds that do not go together have no common form to be compared in.
        self.form()?;
        let filled = self.pieces.iter().filter(|piece| piece.has_values());
        let domains = filled.filter_map(|piece| match piece.column.storage {
            Storage::Slices(slices) => Some(slices.domain),
            Storage::Dictionary(_) | Storage::Texts(_) => None,
        });
        in_widest(domains, |domain| self.fingerprints_in(domain, &chosen, rows, seed))
    }

    /// As [`fingerprints`](Self::fingerprints), where numbers are compared in `domain`.
    pub(in crate::index::write) fn fingerprints_in<'m>(
        &self,
        domain: Domain,
        chosen: impl Fn(&Part<'_>) -> &'m Mask,
        rows: usize,
        seed: u64,
    ) -> Result<Vec<u128>, IndexError> {
        let mut sums = vec![0_u128; rows];
        for piece in self.pieces.iter().filter(|piece| piece.has_values()) {
            let present = Node::set(piece.present.clone(), piece.part.file.rows());
            piece.for_each_value(&chosen(piece.part).narrow(&present), domain, |row, key| {
                let hash = match key {
                    Key::Number(key) => xxh3_128_with_seed(&key.to_le_bytes(), seed),
                    Key::Text(key) => xxh3_128_with_seed(key.as_bytes(), seed),
                };
                sums[row as usize] = sums[row as usize].wrapping_add(hash);
            })?;
        }
        Ok(sums)
    }
}
