//! From a key's bytes to the numbers that locate it. Files depend on every bit of this.

/// The seed of a filter that was not given one. It is fixed so that filters built apart can be joined.
pub(super) const DEFAULT_SEED: u64 = 0;

/// The most keys whose memory is fetched together.
pub(super) const BATCH: usize = 64;

/// The 64-bit XXH3 of a key.
#[derive(Clone, Copy, Default)]
pub struct KeyHash(pub(super) u64);

impl KeyHash {
    #[inline]
    pub(super) fn of(key: &[u8], seed: u64) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(key, seed))
    }
}

/// 2^64 over the golden ratio.
pub(super) const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// Another well-spread number: the two halves of a 128-bit product, XORed.
#[inline(always)]
pub(super) fn mix(number: u64) -> u64 {
    let product = u128::from(number) * u128::from(SPREAD);
    (product >> 64) as u64 ^ product as u64
}

/// A number below `bound`, decided by the high bits of `number`. Any bound will do.
#[inline(always)]
pub(super) fn below(number: u64, bound: u64) -> u64 {
    ((u128::from(number) * u128::from(bound)) >> 64) as u64
}

/// Hashes the next keys into `batch`, and lets `prefetch` start on the memory that each needs.
#[inline(always)]
pub(super) fn next_batch<'a>(
    keys: &mut impl Iterator<Item = impl AsRef<[u8]>>,
    seed: u64,
    batch: &'a mut [KeyHash; BATCH],
    prefetch: impl Fn(KeyHash),
) -> &'a [KeyHash] {
    let mut len = 0;
    for (hash, key) in batch.iter_mut().zip(keys) {
        *hash = KeyHash::of(key.as_ref(), seed);
        prefetch(*hash);
        len += 1;
    }
    &batch[..len]
}
