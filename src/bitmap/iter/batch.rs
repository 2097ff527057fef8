//! Gathers short stretches of literals, so that their members are listed together. Listing each by
//! itself would mispredict the end of its words and the end of its members.

use super::bits::Bits;
use crate::bitmap::kernels::LANES;
use crate::sys::bits::Decoder;
use crate::sys::simd::Cpu;

/// Fewer words than this do not repay a decoder's buffer.
const FEW_WORDS: usize = Decoder::WORDS / 2;

#[derive(Default)]
pub(super) struct Batch {
    len: usize,
    /// Cleared on first use, which a small set would notice.
    room: Option<Room>,
}

struct Room {
    words: [u64; Batch::ROOM],
    /// For each word, how far its members are from the bits that it has in `words`.
    shifts: [u64; Batch::ROOM],
}

impl Room {
    #[inline(always)]
    fn cleared() -> Self {
        Self { words: [0; _], shifts: [0; _] }
    }
}

impl Batch {
    /// The most words in one stretch.
    pub(super) const STRETCH: usize = 4 * LANES;

    const ROOM: usize = Decoder::WORDS;

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether another stretch may not fit.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len > Self::ROOM - Self::STRETCH
    }

    /// Adds the first `len` of `words`, which start at uncompressed word `start`.
    #[inline(always)]
    pub(super) fn push(&mut self, start: u64, words: &[u64], len: usize) {
        let (at, shift) = (self.len, (start - self.len as u64) * 64);
        let room = self.room.get_or_insert_with(Room::cleared);
        // Copying a fixed number needs no call and no branch on `len`.
        if len <= LANES && words.len() >= LANES {
            room.words[at..at + LANES].copy_from_slice(&words[..LANES]);
            room.shifts[at..at + LANES].fill(shift);
        } else {
            room.words[at..at + len].copy_from_slice(&words[..len]);
            room.shifts[at..at + Self::STRETCH].fill(shift);
        }
        self.len += len;
    }

    /// Folds the members, and leaves the batch empty.
    #[inline(always)]
    pub(super) fn drain<B>(
        &mut self,
        cpu: Cpu,
        decoder: &mut Decoder,
        mut folded: B,
        mut f: impl FnMut(B, u64) -> B,
    ) -> B {
        let Some(Room { words, shifts }) = &self.room else { return folded };
        let words = &words[..self.len];
        if words.len() < FEW_WORDS {
            for ((index, &bits), shift) in (0..).zip(words).zip(shifts) {
                folded = Bits::of(index + shift / 64, bits).fold(folded, &mut f);
            }
        } else {
            folded = decoder.fold(cpu, words, folded, |folded, offset| {
                f(folded, shifts[usize::from(offset) / 64 % Self::ROOM] + u64::from(offset))
            });
        }
        self.len = 0;
        folded
    }
}
