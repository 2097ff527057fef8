//! Every vector path against a comparison of the numbers themselves.

use fastrand::Rng;

use super::*;
use crate::Bitmap;
use crate::index::sets::TILE_ROWS;

/// Numbers of `depth` bits: spread evenly, crowded below a few outliers, few, or in order.
fn numbers(depth: u32, rng: &mut Rng) -> Vec<u64> {
    let (largest, pattern) = (u64::MAX >> (u64::BITS - depth), rng.u8(..4));
    let (few, start) = ([(); 3].map(|()| rng.u64(..=largest)), rng.u64(..=largest));
    let number = |row| match pattern {
        0 => rng.u64(..=largest),
        1 => rng.u64(..=largest) >> if rng.u32(..500) == 0 { 0 } else { depth / 2 },
        2 => few[rng.usize(..few.len())],
        _ => start.saturating_add(row / 8).min(largest),
    };
    (0..TILE_ROWS as u64).map(number).collect()
}

fn slice(numbers: &[u64], bit: u32) -> Node<'static> {
    let rows = (0..).zip(numbers).filter(|&(_, number)| number >> bit & 1 == 1);
    Node::given(rows.map(|(row, _): (u64, _)| row).collect::<Bitmap>(), TILE_ROWS as u32)
}

#[test]
fn rows_pass_as_their_numbers_compare() {
    let rng = &mut Rng::with_seed(1);
    for depth in [1, 2, 7, 8, 9, 12, 13, 20, 25, 33, 45, 63, 64].repeat(2) {
        let numbers = numbers(depth, rng);
        let slices = Vec::from_iter((0..depth).map(|bit| slice(&numbers, bit)));
        for side in [Side::Above, Side::Below].repeat(2) {
            let held = numbers[rng.usize(..TILE_ROWS)];
            let low_bits = (1 << rng.u32(..depth)) - 1;
            let bound = rng.choice([held, held ^ 1, held & !low_bits, held | low_bits]).unwrap();
            let passes =
                |number| if side == Side::Above { number >= bound } else { number <= bound };
            let threshold = Threshold::new(&slices, bound, side);
            assert_eq!(threshold.passes(|_| false), passes(0));

            let one_in = rng.choice([1, 3, 100, 5000]).unwrap();
            let left = Vec::from_iter((0..=u16::MAX).filter(|_| rng.u32(..one_in) == 0));
            for &row in left.iter().take(50) {
                let found = threshold.passes(|slice| slice.contains(row.into()));
                assert_eq!(found, passes(numbers[usize::from(row)]));
            }
            for cpu in Cpu::available() {
                let mut all = Conjunction::new(cpu);
                all.push(Tile::from_offsets(left.iter().copied()), false);
                let passing = threshold.tile(0, Window::WHOLE, &mut all, cpu).into_dense(cpu);
                for row in left.iter().map(|&row| usize::from(row)) {
                    let found = passing[row / 64] >> (row % 64) & 1 == 1;
                    assert_eq!(found, passes(numbers[row]), "{row} against {bound}, {cpu:?}");
                }
            }
        }
    }
}
