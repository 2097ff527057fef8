//! Finds the bytes that give text its structure, 64 at a time.
//!
//! The scan is inlined into its callers, so it uses only what the target guarantees: a call of an
//! AVX2 form for each stride costs more than the wider vectors save.

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(target_arch = "x86_64")]
mod sse2;
#[cfg(test)]
mod tests;

const STRIDE: usize = 64;

/// The positions of some bytes, such as delimiters and line ends.
///
/// They are a few bytes apart, so a search for each would mispredict once in each.
pub(crate) struct Marks<'a, const N: usize> {
    bytes: &'a [u8],
    wanted: [u8; N],
    /// Where the stride that `pending` describes starts.
    start: usize,
    pending: u64,
}

impl<'a, const N: usize> Marks<'a, N> {
    pub(crate) fn new(bytes: &'a [u8], wanted: [u8; N]) -> Self {
        Self { bytes, wanted, start: 0, pending: marks_at_start(bytes, wanted) }
    }

    /// Goes on from `position`, which is at most the length of the bytes.
    #[cfg(feature = "ingest")]
    pub(crate) fn seek(&mut self, position: usize) {
        self.start = position;
        self.pending = marks_at_start(&self.bytes[position..], self.wanted);
    }
}

impl<const N: usize> Iterator for Marks<'_, N> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.pending == 0 {
            self.pending = marks_at_start(self.bytes.get(self.start + STRIDE..)?, self.wanted);
            self.start += STRIDE;
        }
        let position = self.start + self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        Some(position)
    }
}

/// A bit for each mark in the first stride of `bytes`.
#[inline]
fn marks_at_start<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> u64 {
    match bytes.first_chunk() {
        Some(stride) => marks_in_stride(stride, wanted),
        None => plain_marks(bytes, wanted),
    }
}

/// A bit for each byte that is one of `wanted`.
#[inline(always)]
pub(super) fn marks_in_stride<const N: usize>(stride: &[u8; STRIDE], wanted: [u8; N]) -> u64 {
    cfg_select! {
        target_arch = "x86_64" => sse2::marks(stride, wanted),
        all(target_arch = "aarch64", target_feature = "neon") => neon::marks(stride, wanted),
        _ => plain_marks(stride, wanted),
    }
}

/// As [`marks_at_start`], for any target and any length.
#[inline(never)]
fn plain_marks<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; STRIDE];
    // The compiler turns this loop into vector comparisons.
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = wanted.iter().fold(0, |flag, &mark| flag | u8::from(byte == mark));
    }
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56;
    flags.as_chunks().0.iter().rfold(0, |marks, eight| marks << 8 | gather(eight))
}
