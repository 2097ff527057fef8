//! Tests that need the inside: encodings, invariants and each instruction set. The oracle is plain
//! uncompressed words. The public interface is tested in `tests/bitmap`.

use std::iter::repeat_n;

use fastrand::Rng;

use super::append::SHORT_RUN;
use super::directory::Malformed;
use super::marker::Marker;
use super::{Bitmap, Directory, Run, View, Writer};
use crate::sys::simd::Cpu;

pub(super) fn for_seeds(count: u64, test: impl Fn(&mut Rng)) {
    for seed in 0..count {
        println!("seed {seed}");
        test(&mut Rng::with_seed(seed));
    }
}

/// Stretches of zeros, ones and mixed words, with lengths around those that the encoder tells apart.
pub(super) fn random_words(random: &mut Rng) -> Vec<u64> {
    let mut words = Vec::new();
    let (stretches, longest_gap) = (1 << random.u32(0..9), 1 << random.u32(0..12));
    for _ in 0..random.usize(0..=stretches) {
        let len = random.choice([1, 1, 2, 4, 5, 7, 8, 9, 63, 64, 65, 130]).unwrap();
        match random.u8(0..8) {
            0..3 => words.extend(repeat_n(0, len)),
            3 => words.extend(repeat_n(0, random.usize(0..longest_gap))),
            4 => words.extend(repeat_n(u64::MAX, len)),
            5 => words.extend((0..len).map(|_| random.u64(..))),
            _ => words.extend((0..len).map(|_| 1 << random.choice([0, 1, 63]).unwrap())),
        }
    }
    words
}

pub(super) fn compress(words: &[u64]) -> Bitmap {
    let mut writer = Writer::default();
    writer.push_words(words);
    writer.finish()
}

fn expand<'a>(runs: impl Iterator<Item = Run<'a>>) -> Vec<u64> {
    let mut words = Vec::new();
    for run in runs {
        assert!(run.words() > 0, "empty run");
        match run {
            Run::Zeros(len) => words.extend(repeat_n(0, len as usize)),
            Run::Ones(len) => words.extend(repeat_n(u64::MAX, len as usize)),
            Run::Literals(literals) => words.extend(literals),
        }
    }
    words
}

fn trimmed(words: &[u64]) -> &[u64] {
    &words[..words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}

fn count(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

#[track_caller]
pub(super) fn assert_holds(bitmap: &Bitmap, words: &[u64]) {
    bitmap.assert_invariants();
    assert!(expand(bitmap.runs()) == trimmed(words), "wrong words");
}

#[test]
fn markers_have_the_standard_layout() {
    assert_eq!(Bitmap::from([0, 2, 6400]).words(), [1 << 33, 0b101, 1 << 33 | 99 << 1, 1]);
    assert_eq!(Bitmap::new().complement(640).words(), [10 << 1 | 1]);
    assert_eq!(Bitmap::new().complement(1 << 38).words(), [(1 << 33) - 1, 0b11]);
}

#[test]
fn the_writer_keeps_words_however_they_are_pushed() {
    for_seeds(300, |random| {
        let words = random_words(random);
        let (mut writer, mut rest) = (Writer::default(), words.as_slice());
        while !rest.is_empty() {
            let chunk = rest.split_off(..random.usize(0..=rest.len().min(20))).unwrap();
            match chunk {
                _ if chunk.iter().all(|&word| word == 0) => writer.push_zeros(chunk.len() as u64),
                _ if chunk.iter().all(|&word| word == !0) => writer.push_ones(chunk.len() as u64),
                _ => writer.push_words(chunk),
            }
        }
        for bitmap in [writer.finish(), compress(&words)] {
            assert_holds(&bitmap, &words);
            for run in bitmap.runs() {
                let Run::Literals(literals) = run else { continue };
                let is_clean = |words: &[u64]| [0, !0].iter().any(|f| words.iter().all(|w| w == f));
                assert!(
                    !literals.windows(SHORT_RUN as usize).any(is_clean),
                    "a long run is verbatim"
                );
            }
        }
    });
}

#[test]
fn every_instruction_set_agrees_with_the_portable_one_and_with_plain_words() {
    for_seeds(300, |random| {
        let mut words = [(); 3].map(|()| random_words(random));
        let [a, b, c] = words.each_ref().map(|words| compress(words));
        let len = words.iter().map(Vec::len).max().unwrap();
        for words in &mut words {
            words.resize(len, 0);
        }

        macro_rules! check {
            ($lazy:expr, $plain:expr) => {
                let expected: Vec<u64> =
                    (0..len).map(|i| $plain(words[0][i], words[1][i], words[2][i])).collect();
                let portable = $lazy.to_bitmap_on(Cpu::PORTABLE);
                assert_holds(&portable, &expected);
                for cpu in Cpu::available() {
                    assert!($lazy.to_bitmap_on(cpu).words == portable.words, "{cpu:?}");
                    assert_eq!($lazy.len_on(cpu), count(&expected), "{cpu:?}");
                }
            };
        }
        check!(a.lazy() & &b, |a, b, _| a & b);
        check!(a.lazy() | &b, |a, b, _| a | b);
        check!(a.lazy() ^ &b, |a, b, _| a ^ b);
        check!(a.lazy() - &b, |a, b: u64, _| a & !b);
        check!(c.lazy() | (a.lazy() & &b), |a, b, c| c | a & b);

        for cpu in Cpu::available() {
            let mut writer = Writer::default();
            writer.push_words_on(cpu, &words[0]);
            assert!(writer.finish().words == a.words, "{cpu:?}");

            let mut expected = a.iter();
            a.iter().fold_on(cpu, (), |(), member| {
                assert_eq!(Some(member), expected.next(), "{cpu:?}");
            });
            assert_eq!(expected.next(), None, "{cpu:?}");

            let mut expected = a.iter();
            a.iter().rfold_on(cpu, (), |(), member| {
                assert_eq!(Some(member), expected.next_back(), "{cpu:?}");
            });
            assert_eq!(expected.next(), None, "{cpu:?}");
        }
    });
}

#[test]
fn edits_keep_the_invariants() {
    for_seeds(200, |random| {
        let mut words = random_words(random);
        let mut bitmap = compress(&words);
        for _ in 0..30 {
            let end = bitmap.max().map_or(0, |max| max + 1);
            let start = match random.bool() {
                true => random.u64(0..=end),
                false => (end + random.u64(0..700)).saturating_sub(random.u64(0..700)),
            };
            let range = start..start + random.choice([1, 1, 1, 63, 64, 512, 2000]).unwrap();
            let (insert, before) = (random.bool(), count(&words));
            words.resize(words.len().max(range.end as usize / 64 + 1), 0);
            for position in range.clone() {
                let (word, bit) = (&mut words[position as usize / 64], 1 << (position % 64));
                *word = if insert { *word | bit } else { *word & !bit };
            }
            let changed = match (insert, random.bool()) {
                (true, true) => bitmap.insert_range(range),
                (false, true) => bitmap.remove_range(range),
                (true, false) => range.map(|position| u64::from(bitmap.insert(position))).sum(),
                (false, false) => range.map(|position| u64::from(bitmap.remove(position))).sum(),
            };
            assert_holds(&bitmap, &words);
            assert_eq!(changed, before.abs_diff(count(&words)));
            assert_eq!(bitmap.len(), count(&words));
        }
    });
}

#[test]
fn scattered_inserts_do_not_bloat_the_directory() {
    let mut random = Rng::with_seed(1);
    let mut bitmap = Bitmap::new();
    for _ in 0..3000 {
        bitmap.insert(random.u64(..1 << 30));
    }
    let fresh: Bitmap = bitmap.iter().collect();
    assert!(bitmap.directory.entries.len() <= 2 * fresh.directory.entries.len());
}

/// Empty markers, clean literals, split runs and trailing zeros, as other programs write them.
fn foreign_stream(random: &mut Rng) -> (Vec<u64>, Vec<u64>) {
    let (mut stream, mut words) = (Vec::new(), Vec::new());
    let (groups, members_until) = (random.u32(0..60), random.u32(0..80));
    for group in 0..groups {
        let mask = if group < members_until { u64::MAX } else { 0 };
        let (fill, run, literals) =
            (random.bool() && mask != 0, random.u64(0..3), random.u64(0..3));
        stream.push(Marker::new(fill, run, literals).0);
        words.extend(repeat_n(if fill { u64::MAX } else { 0 }, run as usize));
        for _ in 0..literals {
            let mixed = random.u64(..);
            let literal = random.choice([0, u64::MAX, mixed]).unwrap() & mask;
            stream.push(literal);
            words.push(literal);
        }
    }
    (stream, words)
}

#[test]
fn a_view_reads_any_valid_encoding() {
    for_seeds(300, |random| {
        let (stream, words) = foreign_stream(random);
        let directory = Directory::of(&stream, words.len() as u64).unwrap();
        let view = View::new(&stream, &directory);
        let is_set =
            |at: &u64| words.get(*at as usize / 64).is_some_and(|word| word >> (at % 64) & 1 == 1);
        let positions = 0..words.len() as u64 * 64 + 70;

        assert_eq!(view.len(), count(&words));
        assert_eq!(view.max(), positions.clone().rfind(is_set));
        assert!(positions.step_by(7).all(|at| view.contains(at) == is_set(&at)));
        for word in 0..words.len() + 2 {
            assert_eq!(expand(view.runs_from(word as u64)), words[word.min(words.len())..]);
        }
    });
}

#[test]
fn damaged_streams_are_refused() {
    let refusal = |stream: &[u64], limit| Directory::of(stream, limit).unwrap_err();
    assert_eq!(
        refusal(&[0, Marker::new(false, 0, Marker::MAX_LITERALS).0, 5], u64::MAX),
        Malformed::MissingLiterals { offset: 1, announced: Marker::MAX_LITERALS, present: 1 }
    );
    assert_eq!(
        refusal(&[Marker::new(true, 9, 1).0, 5], 9),
        Malformed::TooLong { offset: 0, limit: 9 }
    );
    let endless = vec![Marker::new(true, Marker::MAX_RUN, 0).0; 1 << 16];
    assert_eq!(refusal(&endless, u64::MAX), Malformed::TooLong { offset: 1 << 15, limit: 1 << 47 });
}

#[test]
fn a_jump_of_any_length_through_the_directory_lands_on_its_member() {
    let large: Bitmap = (0..4000).map(|group| group * 1000).collect();
    for step in (1..120).chain([383, 384, 385, 1000, 3999]) {
        let small: Bitmap = (0..4000).step_by(step).map(|group| group * 1000).collect();
        assert_eq!(large.intersection_len(&small), small.len(), "{step}");
        assert_eq!(&small & &large, small, "{step}");
        let rest = &large - &small;
        rest.assert_invariants();
        assert_eq!(rest.len(), large.len() - small.len(), "{step}");
    }
}

#[test]
fn a_union_keeps_what_lies_after_the_words_that_it_has_filled() {
    for_seeds(100, |random| {
        let full = random.choice([1, 8, 100, 2047, 2048, 2049, 4100]).unwrap();
        let half: Vec<u64> = (0..full).map(|_| random.u64(..)).collect();
        let other_half: Vec<u64> = half.iter().map(|word| !word).collect();
        let mut expected = random_words(random);
        let sets = [&half, &other_half, &expected].map(|words| compress(words));
        expected.splice(..full.min(expected.len()), repeat_n(u64::MAX, full));
        assert_holds(&Bitmap::union_all(&sets), &expected);
    });
}

#[test]
fn short_stretches_are_folded_in_order_on_every_instruction_set() {
    for_seeds(50, |random| {
        let (mut words, longest) = (Vec::new(), random.usize(1..40));
        for _ in 0..300 {
            words.extend(repeat_n(0, random.usize(8..20)));
            words
                .extend((0..random.usize(1..=longest)).map(|_| random.u64(..) >> random.u32(..64)));
            words.extend(repeat_n(u64::MAX, if random.u8(..100) == 0 { 9 } else { 0 }));
        }
        let bitmap = compress(&words);
        let is_member = |&bit: &u64| words[bit as usize / 64] >> (bit % 64) & 1 == 1;
        let expected = Vec::from_iter((0..words.len() as u64 * 64).filter(is_member));
        for cpu in Cpu::available() {
            let mut found = Vec::new();
            bitmap.iter().fold_on(cpu, (), |(), member| found.push(member));
            assert!(found == expected, "{cpu:?}");
        }
    });
}
