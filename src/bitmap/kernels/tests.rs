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
        let (left, right) = (words(&mut rng, len), words(&mut rng, len));
        let expected = Vec::from_iter((0..len).map(|at| operator.apply(left[at], right[at])));
        let pairs = Pairs::new(operator, &left, &right);
        for cpu in Cpu::available() {
            assert_eq!(pairs.count_ones(cpu), count_ones(&expected), "{cpu:?}");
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
