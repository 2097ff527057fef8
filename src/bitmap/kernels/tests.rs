//! Every path over literal words, against the definition.

use fastrand::Rng;

use super::*;
use crate::bitmap::operator::{And, AndNot, Or, Xor};

fn words(rng: &mut Rng, len: usize) -> Vec<u64> {
    let kinds = rng.usize(1..=4);
    let word = |_| [u64::MAX, 0, rng.u64(..), 1 << rng.u32(..64)][rng.usize(..kinds)];
    (0..len).map(word).collect()
}

fn check(operator: impl WordOperator) {
    let mut rng = Rng::with_seed(1);
    for len in (0..=300).cycle().take(1000).chain([1000, 5000]) {
        // The words past `len` must make no difference.
        let [left, right] =
            [rng.usize(..12), rng.usize(..12)].map(|more| words(&mut rng, len + more));
        let expected = Vec::from_iter((0..len).map(|at| operator.apply(left[at], right[at])));
        let pairs = Pairs::first(len, operator, &left, &right);
        for cpu in Cpu::available() {
            assert_eq!(pairs.count_ones(cpu), count_ones(&expected), "{cpu:?}");
            if operator.apply(1, 0) == 1 {
                let mut target = left.clone();
                fold_into(cpu, operator, &mut target, &right, len);
                assert_eq!(target, [&expected, &left[len..]].concat(), "{cpu:?}");
            }
            let mut block: [u64; BLOCK] = words(&mut rng, BLOCK).try_into().unwrap();
            assert_eq!(CleanWords::of_block(cpu, &block), CleanWords::of(&block), "{cpu:?}");
            if (1..=BLOCK).contains(&len) {
                assert_eq!(pairs.write(cpu, &mut block), CleanWords::of(&expected), "{cpu:?}");
                assert_eq!(block[..len], expected, "{cpu:?}");
            }
        }
    }
}

#[test]
fn every_cpu_counts_and_writes_the_same_words_at_every_length() {
    check(And);
    check(Or);
    check(Xor);
    check(AndNot);
}
