//! The probe for vectors that cannot compress their lanes, but can shuffle bytes by a table.

use super::{Offsets, Words};
use crate::sys::bits::table::{BIT_INDEXES, ones_in_byte};
use crate::sys::prefetch::{Cache, prefetch};

/// The two steps that each instruction set does in its own way.
pub(super) trait Lanes: Copy {
    /// The bit of `words` at each offset, with the first one's lowest.
    fn test(self, offsets: &[u16; 8], words: &Words) -> u8;

    /// The bytes of `offsets` that `indexes` name.
    fn shuffle(self, offsets: &[u16; 8], indexes: &[u8; 16]) -> [u16; 8];
}

/// For each choice of eight lanes, the shuffle that moves them to the front.
static COMPRESS: [[u8; 16]; 256] = {
    let mut table = [[0; 16]; 256];
    let mut lanes = 0;
    while lanes < 256 {
        let mut byte = 0;
        while byte < 16 {
            table[lanes][byte] = BIT_INDEXES[lanes][byte / 2] as u8 * 2 + byte as u8 % 2;
            byte += 1;
        }
        lanes += 1;
    }
    table
};

/// As [`probe_bulk`](super::probe_bulk).
#[inline(always)]
pub(super) fn probe<'a>(
    lanes: impl Lanes,
    offsets: &'a [u16],
    words: &Words,
    inverted: bool,
    out: &mut Offsets,
) -> (&'a [u16], usize) {
    let flip = if inverted { u8::MAX } else { 0 };
    let (eights, rest) = offsets.as_chunks();
    let mut kept = 0;
    for eight in eights {
        // Stored words are followed by the next 65,536 bits, which are likely to be probed next.
        for offset in [eight[0], eight[4]] {
            prefetch(Cache::L2, words, words.len() + usize::from(offset / 64));
        }
        let hits = lanes.test(eight, words) ^ flip;
        out[kept..kept + 8].copy_from_slice(&lanes.shuffle(eight, &COMPRESS[usize::from(hits)]));
        kept += ones_in_byte(hits);
    }
    (rest, kept)
}
