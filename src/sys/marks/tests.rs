//! The vector scan against the plain one, and against testing each byte.

use fastrand::Rng;

use super::*;

fn check<const N: usize>(wanted: [u8; N]) {
    let mut rng = Rng::with_seed(1);
    for len in (0..200).chain([1000, 4096]) {
        for one_in in [1, 2, 10, 300] {
            let mut bytes = vec![0; len];
            rng.fill(&mut bytes);
            for byte in &mut bytes {
                if rng.u32(..one_in) == 0 {
                    *byte = wanted[rng.usize(..N)];
                }
            }
            let expected = Vec::from_iter((0..len).filter(|&at| wanted.contains(&bytes[at])));
            assert_eq!(Vec::from_iter(Marks::new(&bytes, wanted)), expected);
            let rest = &bytes[rng.usize(..=len)..];
            assert_eq!(marks_at_start(rest, wanted), plain_marks(rest, wanted));
        }
    }
}

#[test]
fn every_wanted_byte_is_found_at_every_length() {
    check(*b"\n");
    check(*b",\"\n\r");
    check([0, 0x7f, 0x80, 0xff, 0xff]);
}
