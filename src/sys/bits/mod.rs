//! Lists the set bits of words. Position `p` is bit `p % 64` of word `p / 64`.
//!
//! | To | Call |
//! |---|---|
//! | Walk a word or a few, or stop early | [`ones`] |
//! | Collect the positions of many words | [`append_ones`] |
//! | Visit them inside a kernel of your own | [`Decoder`] |

#[cfg(target_arch = "x86_64")]
mod avx512;
mod decoder;
pub(super) mod table;
#[cfg(test)]
mod tests;

use std::ops::Add;

pub(crate) use decoder::Decoder;

use super::simd::Cpu;

/// The positions of the set bits, ascending. Each costs a branch that is hard to predict.
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = u32> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            if rest == 0 {
                return None;
            }
            let bit = rest.trailing_zeros();
            rest &= rest - 1;
            Some(index as u32 * 64 + bit)
        })
    })
}

/// Appends `first` plus the position of each set bit to `out`, ascending. `P` is `u16`, `u32` or
/// `u64`, and must be wide enough for every bit of `words`.
pub(crate) fn append_ones<P>(cpu: Cpu, words: &[u64], first: P, out: &mut Vec<P>)
where
    P: Copy + From<u16> + Add<Output = P>,
{
    /// Fewer words than this do not repay a decoder's buffer.
    const FEW_WORDS: usize = 8;
    /// The positions that one call of the decoder covers.
    const CHUNK_BITS: u16 = Decoder::WORDS as u16 * 64;

    if words.len() < FEW_WORDS {
        for offset in ones(words) {
            out.push(first + P::from(offset as u16));
        }
        return;
    }
    cpu.specialize(
        #[inline(always)]
        |cpu| {
            let mut decoder = Decoder::default();
            let mut start = first;
            for (index, chunk) in words.chunks(Decoder::WORDS).enumerate() {
                // Advancing after the last chunk could overflow `P`.
                if index > 0 {
                    start = start + P::from(CHUNK_BITS);
                }
                let offsets = decoder.decode(cpu, chunk);
                out.extend(offsets.iter().map(move |&offset| start + P::from(offset)));
            }
        },
    );
}
