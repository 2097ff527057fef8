//! Every path of the probe, against testing each bit.

use fastrand::Rng;

use super::*;

#[test]
fn every_cpu_keeps_the_offsets_with_a_bit_or_those_without() {
    let mut rng = Rng::with_seed(1);
    for len in (0..=40).chain([95, 96, 97, 1000, 4089, 4095, 4096]) {
        for thinning in [0, 1, 2, 6] {
            let mut words = [u64::MAX; _];
            for word in &mut words {
                for _ in 0..thinning {
                    *word &= rng.u64(..);
                }
            }
            // Crowded or spread out, and touching either end.
            let longest_step = rng.choice([1, 3, u16::MAX / len.max(1)]).unwrap();
            let (mut offsets, mut next) = (Vec::new(), 0);
            for _ in 0..len {
                offsets.push(next);
                next += rng.u16(1..=longest_step);
            }
            if rng.bool() {
                offsets = offsets.iter().rev().map(|offset| u16::MAX - offset).collect();
            }
            for inverted in [false, true] {
                let mut expected = offsets.clone();
                expected
                    .retain(|at| (words[usize::from(at / 64)] >> (at % 64) & 1 == 1) != inverted);
                for cpu in Cpu::available() {
                    let mut out = [0; _];
                    let kept = probe(cpu, &offsets, &words, inverted, &mut out);
                    assert_eq!(out[..kept], expected, "{cpu:?}");
                }
            }
        }
    }
}
