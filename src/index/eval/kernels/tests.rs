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
    let longest_step = rng.u16(1..=u16::MAX / len.max(1));
    let (mut offsets, mut next) = (Vec::new(), 0);
    for _ in 0..len {
        offsets.push(next);
        next += rng.u16(1..=longest_step);
    }
    if rng.bool() {
        return offsets.iter().rev().map(|offset| u16::MAX - offset).collect();
    }
    offsets
}

fn has(operand: Operand<'_>, offset: u16) -> bool {
    (operand.words[usize::from(offset / 64)] ^ operand.flip) >> (offset % 64) & 1 == 1
}

fn on_every_cpu(check: impl Fn(Cpu, &mut Rng)) {
    for cpu in Cpu::available() {
        for seed in 0..100 {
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
fn fused_and_finds_a_single_bit_or_none() {
    on_every_cpu(|cpu, rng| {
        let (before, bit, mut out) = (words(rng), rng.u64(..2), words(rng));
        let mut after = before;
        after[rng.usize(..TILE_WORDS)] |= bit << rng.u32(..64);
        let added = [Operand::new(&before, true), Operand::new(&after, false)];
        assert_eq!(and_into(cpu, &added, false, &mut out), before != after);
        assert_eq!(ones(&out).count(), usize::from(before != after));
        assert_eq!(and_count(cpu, &added), u32::from(before != after));
        assert_eq!(and_count(cpu, &[Operand::new(&[0; _], true)]), 1 << 16);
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
