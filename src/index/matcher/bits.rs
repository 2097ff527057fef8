//! A bit for each query of a set.

use crate::sys::bits::ones;

/// Queries, by their places in order of name.
#[derive(Clone)]
pub(super) struct QueryBits(Vec<u64>);

impl QueryBits {
    /// None of this many queries.
    pub(super) fn none(queries: usize) -> Self {
        Self(vec![0; queries.div_ceil(64)])
    }

    pub(super) fn words(&self) -> &[u64] {
        &self.0
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn contains(&self, query: usize) -> bool {
        self.0[query / 64] >> (query % 64) & 1 == 1
    }

    pub(super) fn set(&mut self, query: usize, is_member: bool) {
        let word = &mut self.0[query / 64];
        *word = *word & !(1 << (query % 64)) | u64::from(is_member) << (query % 64);
    }

    pub(super) fn remove_all(&mut self, words: &[u64]) {
        for (word, removed) in self.0.iter_mut().zip(words) {
            *word &= !removed;
        }
    }

    /// Removes those of `doubtful` that fail `test`.
    pub(super) fn retain_among<E>(
        &mut self,
        doubtful: &Self,
        mut test: impl FnMut(usize) -> Result<bool, E>,
    ) -> Result<(), E> {
        for (number, (word, doubtful)) in self.0.iter_mut().zip(&doubtful.0).enumerate() {
            for bit in ones(&[*word & doubtful]) {
                *word ^= u64::from(!test(64 * number + bit as usize)?) << bit;
            }
        }
        Ok(())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        ones(&self.0).map(|query| query as usize)
    }
}
