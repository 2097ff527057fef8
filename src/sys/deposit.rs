//! Moves bits to other positions without changing their order, a word at a time.
//!
//! BMI2 has an instruction for each of the two steps, and comes with AVX2.
#![allow(unsafe_code)]

use super::simd::Cpu;

/// Takes the bits of `source` that `taken` marks, and ORs the `n`th of them into `out` where `places`
/// has its `n`th one. It overwrites `source`. The two masks have equally many ones.
pub(crate) fn move_bits(
    cpu: Cpu,
    source: &mut [u64],
    taken: &[u64],
    places: &[u64],
    out: &mut [u64],
) {
    cpu.specialize(
        #[inline(always)]
        |cpu| {
            pack(cpu, source, taken);
            let (word_at, mut start) = (|index| source.get(index).copied().unwrap_or(0), 0);
            for (out, &mask) in out.iter_mut().zip(places) {
                let pair =
                    u128::from(word_at(start / 64 + 1)) << 64 | u128::from(word_at(start / 64));
                *out |= deposit(cpu, (pair >> (start % 64)) as u64, mask);
                start += mask.count_ones() as usize;
            }
        },
    );
}

/// Gathers the bits that `taken` marks at the start of `words`.
#[inline(always)]
fn pack(cpu: Cpu, words: &mut [u64], taken: &[u64]) {
    let (mut pending, mut len) = (0_u128, 0);
    for (index, &mask) in taken.iter().enumerate() {
        pending |= u128::from(extract(cpu, words[index], mask)) << (len % 64);
        words[len / 64] = pending as u64;
        let end = len + mask.count_ones() as usize;
        if end / 64 > len / 64 {
            pending >>= 64;
        }
        len = end;
    }
    if let Some(last) = words.get_mut(len / 64) {
        *last = pending as u64;
    }
}

/// The bits of `word` under `mask`, side by side from bit 0.
#[inline(always)]
fn extract(cpu: Cpu, word: u64, mask: u64) -> u64 {
    if cpu.has_avx2() {
        // SAFETY: `has_avx2` proves BMI2, and this touches no memory.
        #[cfg(target_arch = "x86_64")]
        return unsafe { std::arch::x86_64::_pext_u64(word, mask) };
    }
    let mut packed = 0;
    for_each_run(mask, |start, packed_start, ones| {
        packed |= (word >> start & ones) << packed_start
    });
    packed
}

/// The lowest bits of `packed`, at the ones of `mask`.
#[inline(always)]
fn deposit(cpu: Cpu, packed: u64, mask: u64) -> u64 {
    if cpu.has_avx2() {
        // SAFETY: `has_avx2` proves BMI2, and this touches no memory.
        #[cfg(target_arch = "x86_64")]
        return unsafe { std::arch::x86_64::_pdep_u64(packed, mask) };
    }
    let mut word = 0;
    for_each_run(mask, |start, packed_start, ones| {
        word |= (packed >> packed_start & ones) << start
    });
    word
}

/// Gives `visit` each run of ones in `mask`: its start, the ones before it, and the run at bit 0.
#[inline(always)]
fn for_each_run(mut mask: u64, mut visit: impl FnMut(u32, u32, u64)) {
    let mut before = 0;
    while mask != 0 {
        let start = mask.trailing_zeros();
        let len = (mask >> start).trailing_ones();
        let ones = u64::MAX >> (64 - len);
        visit(start, before, ones);
        mask ^= ones << start;
        before += len;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::bits::ones;

    #[test]
    fn every_path_moves_the_bits_that_a_plain_loop_moves() {
        let mut state = 1_u64;
        let mut random = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            state ^ state >> 32
        };
        for _ in 0..500 {
            let mut words = |len: usize| {
                let word = |_| [0, !0, random(), random() | random()][random() as usize % 4];
                Vec::from_iter((0..len).map(word))
            };
            let (source, mut masks) = (words(6), [words(6), words(9)]);
            let count = masks.iter().map(|mask| ones(mask).count()).min().unwrap();
            for mask in &mut masks {
                for bit in Vec::from_iter(ones(mask).skip(count)) {
                    mask[bit as usize / 64] ^= 1 << (bit % 64);
                }
            }
            let ([taken, places], mut expected) = (masks, [1; 9]);
            for (from, to) in ones(&taken).zip(ones(&places)) {
                expected[to as usize / 64] |=
                    (source[from as usize / 64] >> (from % 64) & 1) << (to % 64);
            }
            for cpu in Cpu::available() {
                let mut out = [1; 9];
                move_bits(cpu, &mut source.clone(), &taken, &places, &mut out);
                assert_eq!(out, expected, "{cpu:?}");
            }
        }
    }
}
