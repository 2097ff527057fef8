//! Finds the bytes that give text its structure, 64 at a time.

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
fn marks_at_start<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> u64 {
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
