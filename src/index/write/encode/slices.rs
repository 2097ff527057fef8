//! Builds a column of numbers: a set for each bit.

use super::{Context, resolve};
use crate::index::IndexError;
use crate::index::layout::{SetsWriter, write_slices};
use crate::index::sets::Scale;
use crate::index::write::stage::{Cells, Column, Ints, Numbers};
use crate::sys::simd::Cpu;

pub(super) fn encode(
    column: &Column,
    numbers: &Numbers,
    context: &Context,
) -> Result<Vec<u8>, IndexError> {
    let key = |code| numbers.keys[code as usize];
    let value =
        |code| key(code).and_then(|key| numbers.domain.value(key)).expect("keys come from values");
    let cells = resolve::by_row(column, context, key, value)?;
    let spread = spread_of(&cells, numbers);
    let scale = spread.scale();
    let depth = u64::BITS - (spread.high.abs_diff(scale.base) / scale.step).leading_zeros();

    let mut present = vec![0; context.words()];
    let mut slices: Vec<Vec<u64>> = (0..depth).map(|_| vec![0; context.words()]).collect();
    let cpu = Cpu::best();
    for_each_group(&cells, numbers, &mut |group| {
        if group.present != 0 {
            present[group.word] = group.present;
            cpu.run(
                #[inline(always)]
                || transpose(group, scale, &mut slices),
            );
        }
    });
    let mut sets = SetsWriter::default();
    for words in [present].into_iter().chain(slices) {
        sets.push_words(&words);
    }
    Ok(write_slices(numbers.domain, scale, column.provenance(), sets))
}

/// Takes each key that a cell has once, and in the order in which they lie in memory.
fn spread_of(cells: &Cells, numbers: &Numbers) -> Spread {
    let mut is_used = vec![false; numbers.keys.len()];
    cells.for_each(|_, code| is_used[code as usize] = true);
    let mut spread = None;
    for (key, is_used) in numbers.keys.iter().zip(is_used) {
        if let Some(key) = key.filter(|_| is_used) {
            spread.get_or_insert(Spread::of(key)).add(key);
        }
    }
    spread.unwrap_or(Spread::of(0))
}

/// The keys of the 64 rows of one word.
struct Group {
    word: usize,
    present: u64,
    /// Meaningless where a row has no value.
    keys: [i64; 64],
}

fn for_each_group(cells: &Cells, numbers: &Numbers, visit: &mut dyn FnMut(&Group)) {
    let mut group = Group { word: 0, present: 0, keys: [0; 64] };
    if let Ints::Counting(_) = cells.records {
        // Every row has a cell, so a word's keys are loaded with no branch between them.
        let mut codes = [0; 64];
        for start in (0..cells.len()).step_by(64) {
            let (codes, mut present) = (&mut codes[..64.min(cells.len() - start)], 0);
            cells.codes.read(start, codes);
            for (row, &code) in codes.iter().enumerate() {
                let key = numbers.keys[code as usize];
                group.keys[row] = key.unwrap_or(0);
                present |= u64::from(key.is_some()) << row;
            }
            (group.word, group.present) = (start / 64, present);
            visit(&group);
        }
        return;
    }
    cells.for_each(|row, code| {
        if row as usize / 64 != group.word {
            visit(&group);
            (group.word, group.present) = (row as usize / 64, 0);
        }
        let key = numbers.keys[code as usize];
        group.keys[row as usize % 64] = key.unwrap_or(0);
        group.present |= u64::from(key.is_some()) << (row % 64);
    });
    visit(&group);
}

#[inline(always)]
fn transpose(group: &Group, scale: Scale, slices: &mut [Vec<u64>]) {
    let mut stored = [0; 64];
    for (stored, key) in stored.iter_mut().zip(&group.keys) {
        *stored = key.wrapping_sub(scale.base).cast_unsigned();
    }
    if scale.step > 1 {
        let step = Divisor::new(scale.step);
        for stored in &mut stored {
            *stored = step.divide_exactly(*stored);
        }
    }
    for (bit, slice) in slices.iter_mut().enumerate() {
        let mut word = 0;
        for (row, stored) in stored.iter().enumerate() {
            word |= (stored >> bit & 1) << row;
        }
        slice[group.word] = word & group.present;
    }
}

/// The extremes of some keys, and the largest step that all their differences are multiples of.
/// Dividing by it spares times in whole seconds, and prices in whole units, their low slices.
#[derive(Clone, Copy)]
pub(in crate::index) struct Spread {
    low: i64,
    high: i64,
    step: u64,
    divisor: Divisor,
}

impl Spread {
    pub(in crate::index) fn of(key: i64) -> Self {
        Self { low: key, high: key, step: 0, divisor: Divisor::new(1) }
    }

    pub(in crate::index) fn scale(self) -> Scale {
        Scale { base: self.low, step: self.step.max(1) }
    }

    #[inline]
    pub(in crate::index) fn add(&mut self, key: i64) {
        let distance = key.abs_diff(self.low);
        if self.step == 0 || !self.divisor.divides(distance) {
            self.step = greatest_common_divisor(distance, self.step);
            self.divisor = Divisor::new(self.step.max(1));
        }
        (self.low, self.high) = (self.low.min(key), self.high.max(key));
    }
}

/// Divides by multiplying, which takes a tenth of the time.
#[derive(Clone, Copy)]
struct Divisor {
    twos: u32,
    /// The inverse of the odd part, modulo 2^64.
    inverse: u64,
    largest_quotient: u64,
}

impl Divisor {
    /// `divisor` is at least 1.
    fn new(divisor: u64) -> Self {
        let twos = divisor.trailing_zeros();
        let odd = divisor >> twos;
        // An odd number is its own inverse in three bits, and each of Newton's steps doubles those.
        let mut inverse = odd;
        for _ in 0..5 {
            inverse = inverse.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(inverse)));
        }
        Self { twos, inverse, largest_quotient: u64::MAX / divisor }
    }

    /// The quotient of a multiple. Any other number gives more than the largest quotient.
    #[inline]
    fn divide_exactly(self, number: u64) -> u64 {
        number.wrapping_mul(self.inverse).rotate_right(self.twos)
    }

    #[inline]
    fn divides(self, number: u64) -> bool {
        self.divide_exactly(number) <= self.largest_quotient
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    a.checked_rem(b).map_or(a, |rest| greatest_common_divisor(b, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_divisor_agrees_with_division() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let divisor = (rng.u64(..) >> rng.u32(..64) << rng.u32(..8)).max(1);
            let multiple = rng.u64(..) / divisor * divisor;
            assert_eq!(Divisor::new(divisor).divide_exactly(multiple), multiple / divisor);
            for number in [multiple, multiple.wrapping_add(1), rng.u64(..)] {
                assert_eq!(Divisor::new(divisor).divides(number), number % divisor == 0);
            }
        }
    }
}
