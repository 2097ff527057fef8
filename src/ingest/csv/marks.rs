//! Finds the bytes that give CSV its structure, 64 at a time.

const STRIDE: usize = 64;

/// The positions of delimiters, quotes and line ends.
///
/// Cells are a few bytes long, so testing byte by byte would mispredict once in each.
pub(super) struct Marks<'a> {
    bytes: &'a [u8],
    delimiter: u8,
    /// Where the stride that `pending` describes starts.
    start: usize,
    pending: u64,
}

impl<'a> Marks<'a> {
    pub(super) fn new(bytes: &'a [u8], delimiter: u8) -> Self {
        Self { bytes, delimiter, start: 0, pending: marks_at_start(bytes, delimiter) }
    }
}

impl Iterator for Marks<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.pending == 0 {
            self.pending = marks_at_start(self.bytes.get(self.start + STRIDE..)?, self.delimiter);
            self.start += STRIDE;
        }
        let position = self.start + self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        Some(position)
    }
}

/// A bit for each mark in the first stride of `bytes`.
fn marks_at_start(bytes: &[u8], delimiter: u8) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; STRIDE];
    // The compiler turns this loop into vector comparisons.
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = u8::from((byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r'));
    }
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56;
    flags.as_chunks().0.iter().rfold(0, |marks, eight| marks << 8 | gather(eight))
}
