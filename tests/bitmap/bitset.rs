//! `BitSet` against `BTreeSet`.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use ewah::bitmap::BitSetError;
use ewah::{BitSet, Bitmap};

use crate::generate::check;

fn both(universe: u64, positions: &[u16]) -> (BitSet, BTreeSet<u64>) {
    let members =
        positions.iter().filter_map(|&position| u64::from(position).checked_rem(universe));
    let mut set = BitSet::new(universe).unwrap();
    set.extend(members.clone());
    (set, members.collect())
}

#[test]
fn edits_agree_with_a_tree() {
    fn property(universe: u16, edits: Vec<(u8, u16, u16)>) {
        let universe = u64::from(universe % 1500);
        let (mut set, mut model) = both(universe, &[]);
        for (edit, start, end) in edits {
            let [start, end] = [start, end].map(|position| u64::from(position) % (universe + 70));
            let inside = start..end.min(universe);
            match edit % 5 {
                0 => assert_eq!(
                    set.try_insert(start).ok(),
                    (start < universe).then(|| model.insert(start))
                ),
                1 => assert_eq!(set.remove(start), model.remove(&start)),
                2 => {
                    set.insert_range(start..end);
                    model.extend(inside);
                }
                3 => {
                    set.remove_range(start..end);
                    model.retain(|position| !inside.contains(position));
                }
                _ => {
                    set.flip_range(start..end);
                    model = &model ^ &inside.collect();
                }
            }
            assert_eq!(set.contains(end), model.contains(&end));
            assert_eq!((set.len(), set.is_empty()), (model.len() as u64, model.is_empty()));
        }
        assert!(set.iter().eq(model.iter().copied()));
        assert!(set.iter().rev().eq(model.iter().rev().copied()));
        let bitmap = Bitmap::from(&set);
        assert_eq!(bitmap, model.iter().collect());
        assert_eq!(BitSet::try_from(&bitmap), Ok(set));
    }
    check(300, property as fn(_, _));
}

#[test]
fn operators_agree_with_a_tree_across_universes() {
    fn property(universes: (u8, u8), left: Vec<u16>, right: Vec<u16>) {
        let ((left, a), (right, b)) =
            (both(universes.0.into(), &left), both(universes.1.into(), &right));
        let agrees = |apply: fn(&mut BitSet, &BitSet), expected: BTreeSet<u64>| {
            let mut result = left.clone();
            apply(&mut result, &right);
            assert!(result.iter().eq(expected));
            assert_eq!(result.universe(), u64::from(universes.0.max(universes.1)));
        };
        agrees(|left, right| *left &= right, &a & &b);
        agrees(|left, right| *left |= right, &a | &b);
        agrees(|left, right| *left ^= right, &a ^ &b);
        agrees(|left, right| *left -= right, &a - &b);
    }
    check(300, property as fn(_, _, _));
}

#[test]
fn equality_and_hashing_ignore_the_universe() {
    let (small, large, hasher) = (both(10, &[3]).0, both(1000, &[3]).0, RandomState::new());
    assert_eq!((&small, hasher.hash_one(&small)), (&large, hasher.hash_one(&large)));
    assert_ne!(small, both(1000, &[3, 999]).0);
}

#[test]
fn all_32_bit_integers_take_512_mib() {
    let mut set = BitSet::new(1 << 32).unwrap();
    assert!(set.insert(u32::MAX.into()) && set.contains(u32::MAX.into()));
    assert_eq!(size_of_val(set.as_words()), 512 << 20);
}

#[test]
fn what_does_not_fit_is_refused() {
    for universe in [Bitmap::LIMIT, u64::MAX] {
        assert!(matches!(BitSet::new(universe), Err(BitSetError::TooLarge { .. })));
    }
    let refused = BitSet::from_bitmap(&Bitmap::from([64]), 64);
    assert!(matches!(refused, Err(BitSetError::Outside { position: 64, universe: 64, .. })));
}
