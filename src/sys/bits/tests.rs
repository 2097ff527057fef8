//! Every way to list set bits, against testing each bit.

use std::fmt::Debug;

use fastrand::Rng;

use super::*;

/// Lengths around those at which the kernels change their method, from full to nearly empty.
fn for_each_input(check: impl Fn(&[u64], &[u64])) {
    let mut rng = Rng::with_seed(1);
    for len in [0, 1, 7, 8, 9, 31, 32, 63, 64, 71, 127, 128, 129, 200, 1024] {
        for thinning in [0, 1, 2, 3, 5, 6, 9] {
            let mut words = vec![u64::MAX; len];
            for word in &mut words {
                for _ in 0..thinning {
                    *word &= rng.u64(..);
                }
            }
            let is_set = |&bit: &u64| words[bit as usize / 64] >> (bit % 64) & 1 == 1;
            check(&words, &Vec::from_iter((0..len as u64 * 64).filter(is_set)));
        }
    }
}

#[test]
fn ones_lists_every_set_bit() {
    for_each_input(|words, expected| {
        assert_eq!(Vec::from_iter(ones(words).map(u64::from)), expected);
    });
}

#[test]
fn appending_reaches_the_largest_position_of_each_width_on_every_cpu() {
    fn check<P>(first: P)
    where
        P: Copy + Debug + PartialEq + From<u16> + Add<Output = P> + Into<u64>,
    {
        for_each_input(|words, expected| {
            for cpu in Cpu::available() {
                let mut out = vec![P::from(7)];
                append_ones(cpu, words, first, &mut out);
                assert_eq!(out[0], P::from(7));
                let found = Vec::from_iter(out[1..].iter().map(|&bit| bit.into() - first.into()));
                assert_eq!(found, expected, "{cpu:?}");
            }
        });
    }
    check(0_u16);
    check(u32::MAX - 0xffff);
    check(u64::MAX - 0xffff);
}

#[test]
fn folding_visits_each_set_bit_once_and_in_order_on_every_cpu() {
    for_each_input(|words, expected| {
        let words = &words[..words.len().min(Decoder::WORDS)];
        for cpu in Cpu::available() {
            let found = Decoder::default().fold(cpu, words, Vec::new(), |mut found, bit| {
                found.push(u64::from(bit));
                found
            });
            assert_eq!(found, expected[..ones(words).count()], "{cpu:?}");
        }
    });
}

#[test]
fn each_table_method_is_right_at_any_density() {
    for_each_input(|words, expected| {
        let strides = words[..words.len().min(Decoder::WORDS)].as_chunks().0;
        let words = strides.as_flattened();
        let expected = &expected[..ones(words).count()];
        for cpu in Cpu::available() {
            let mut out = vec![0; words.len() * 64];
            let len = table::decode_dense(cpu, words, &mut out, |_| {});
            assert_eq!(Vec::from_iter(out[..len].iter().map(|&bit| u64::from(bit))), expected);
            out.fill(0);
            let len = table::decode_sparse(cpu, strides, &mut [u16::MAX; _], &mut out, |_| {});
            assert_eq!(Vec::from_iter(out[..len].iter().map(|&bit| u64::from(bit))), expected);
        }
    });
}
