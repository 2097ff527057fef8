//! Every vector path against the portable one, and that against the definition.

use fastrand::Rng;

use super::*;
use crate::sys::bits::ones;

fn words(rng: &mut Rng) -> Words {
    let thinning = rng.u32(0..4);
    std::array::from_fn(|_| (0..thinning).fold(rng.u64(..), |word, _| word & rng.u64(..)))
}

/// Ascending, with lengths around those of a vector and of a block, spread thinly or crowded.
fn offsets(rng: &mut Rng) -> Vec<u16> {
    let len = rng.choice([0, 1, 31, 32, 33, 64, 200, 1000, 4095, 4096]).unwrap();
    let span = rng.usize(len..=1 << 16);
    let start = rng.choice([0, (1 << 16) - span]).unwrap();
    let mut offsets = rng.choose_multiple((start..start + span).map(|offset| offset as u16), len);
    offsets.sort_unstable();
    offsets
}

fn has(operand: Operand<'_>, offset: u16) -> bool {
    (operand.words[usize::from(offset / 64)] ^ operand.flip) >> (offset % 64) & 1 == 1
}

fn on_every_cpu(check: impl Fn(Cpu, &mut Rng)) {
    for cpu in Cpu::available() {
        for seed in 0..200 {
            check(cpu, &mut Rng::with_seed(seed));
        }
    }
}

#[test]
fn fused_and_matches_word_by_word() {
    on_every_cpu(|cpu, rng| {
        let all: Vec<Words> = (0..rng.usize(..=FUSED)).map(|_| words(rng)).collect();
        let operands: Vec<_> = all.iter().map(|words| Operand::new(words, rng.bool())).collect();
        let and = |at: usize| {
            operands.iter().fold(u64::MAX, |word, next| word & (next.words[at] ^ next.flip))
        };
        let expected: Words = std::array::from_fn(and);
        let mut out = words(rng);
        assert_eq!(and_into(cpu, &operands, true, &mut out), expected != [0; TILE_WORDS]);
        assert_eq!(out, expected.map(|word| !word));
        assert_eq!(and_count(cpu, &operands) as usize, ones(&expected).count());
    });
}

#[test]
fn filter_keeps_the_offsets_with_a_bit() {
    on_every_cpu(|cpu, rng| {
        let (words, offsets, out) = (words(rng), offsets(rng), &mut [0; _]);
        let operand = Operand::new(&words, rng.bool());
        let kept = filter(cpu, &offsets, operand, out);
        assert!(
            out[..kept]
                .iter()
                .copied()
                .eq(offsets.into_iter().filter(|&offset| has(operand, offset)))
        );
    });
}

#[test]
fn filter_listed_keeps_the_shared_or_the_other_offsets() {
    on_every_cpu(|cpu, rng| {
        let (offsets, other, inverted, out) = (offsets(rng), offsets(rng), rng.bool(), &mut [0; _]);
        let kept = filter_listed(cpu, &offsets, &other, inverted, out);
        assert!(
            out[..kept].iter().eq(offsets
                .iter()
                .filter(|offset| other.binary_search(offset).is_ok() != inverted))
        );
    });
}

#[test]
fn scatter_then_update_touch_the_right_bits() {
    on_every_cpu(|cpu, rng| {
        let (before, offsets) = (words(rng), offsets(rng));
        let mut after = before;
        scatter(cpu, &mut after, &offsets, |byte, bit| byte ^ bit);
        update(cpu, &mut after, &before, |a, b| a ^ b);
        assert!(ones(&after).eq(offsets.into_iter().map(u32::from)));
    });
}
