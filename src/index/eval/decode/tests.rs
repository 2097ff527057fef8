//! Decoding on every instruction set, against reading one bit at a time.

use std::ops::Range;

use fastrand::Rng;

use super::{Cpu, Dense, Set, TILE_WORDS, TileDecoder, Words};

/// One in `one_in` of `offsets`, as a list and as words.
fn random_rows(offsets: Range<usize>, one_in: u32, rng: &mut Rng) -> (Vec<usize>, Words) {
    let listed = Vec::from_iter(offsets.filter(|_| rng.u32(..one_in) == 0));
    let mut words = [0; TILE_WORDS];
    for offset in &listed {
        words[offset / 64] |= 1 << (offset % 64);
    }
    (listed, words)
}

const AUDIENCES: [(Range<usize>, u32); 6] =
    [(0..65_536, 1), (70..9000, 1), (0..65_536, 6), (0..65_536, 500), (700..1500, 2), (0..0, 1)];

#[test]
fn slices_of_every_width_give_their_numbers() {
    let rng = &mut Rng::with_seed(1);
    let slices = Vec::from_iter((0..64).map(|_| [(); TILE_WORDS].map(|()| rng.u64(..))));
    let dense = Vec::from_iter(slices.iter().map(Dense::Borrowed));
    for (offsets, one_in) in AUDIENCES {
        let (listed, rows) = random_rows(offsets, one_in, rng);
        for width in [0, 1, 7, 8, 9, 19, 64] {
            let bit = |offset: usize, bit: usize| slices[bit][offset / 64] >> (offset % 64) & 1;
            let number = |&offset: &usize| (0..width).map(|at| bit(offset, at) << at).sum::<u64>();
            let expected = Vec::from_iter(listed.iter().map(number));
            for cpu in Cpu::available() {
                let mut decoder = TileDecoder::new(&rows, cpu);
                decoder.read_slices(&dense[..width]);
                assert!(decoder.numbers() == expected, "{width} bits, one in {one_in}, {cpu:?}");
            }
        }
    }
}

#[test]
fn listed_sets_give_their_positions() {
    let rng = &mut Rng::with_seed(2);
    for count in [0, 1, 255, 256, 700] {
        let numbers = Vec::from_iter((0..=u16::MAX).map(|_| rng.usize(..=count)));
        let mut lists = vec![Vec::new(); count + 1];
        for (offset, &number) in (0..=u16::MAX).zip(&numbers) {
            lists[number].push(offset);
        }
        let ends = Vec::from_iter(lists.iter().map(|list| [0, list.len() as u32]));
        let sets = Vec::from_iter((1..=count).map(|number| {
            let rows = lists[number].iter().map(|&offset| 1 << 16 | u32::from(offset));
            match number % 2 {
                0 => Set::of_rows(rows.chain([3, 2 << 16]).collect()),
                _ => Set::Offsets { ends: &ends[number], offsets: &lists[number] },
            }
        }));
        for (offsets, one_in) in AUDIENCES {
            let (listed, rows) = random_rows(offsets, one_in, rng);
            let expected = Vec::from_iter(listed.iter().map(|&offset| numbers[offset] as u64));
            for cpu in Cpu::available() {
                let mut decoder = TileDecoder::new(&rows, cpu);
                decoder.read_sets(&sets, 1);
                assert!(decoder.numbers() == expected, "{count} sets, one in {one_in}, {cpu:?}");
            }
        }
    }
}
