//! What is worth saying about a column's values, although they were read by the rules.

use std::cell::LazyCell;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt, HashSet};

use super::convention::Convention;
use super::dates::is_too_fine;
use super::infer::Distinct;
use super::scalar::{Family, is_address, letter_flag};
use crate::Kind;
use crate::index::write::stage::{Cells, Numbers};
use crate::value::text::fold;

/// The cells that are not of the kind that a column's others are.
pub(super) struct Strays {
    pub(super) kind: Kind,
    pub(super) count: u64,
    /// The code of the first.
    pub(super) first: u32,
    /// Whether they are all of that kind by the other convention.
    pub(super) are_mixed: bool,
}

impl Distinct<'_> {
    /// The cells that keep a category from being of another kind, if they are at most one in 20
    /// or only follow the other convention.
    pub(super) fn strays(&self, cells: &Cells) -> Option<Strays> {
        let counts = LazyCell::new(|| {
            let mut counts = vec![0_u64; self.texts.len()];
            cells.for_each(|_, code| counts[code as usize] += 1);
            counts
        });
        self.families().iter().find_map(|&family| {
            let conventions = self.conventions(family).iter();
            let found =
                conventions.filter_map(|&it| self.strays_by(family, it, &counts, cells.len()));
            found.min_by_key(|strays| strays.count)
        })
    }

    fn strays_by(
        &self,
        family: Family,
        convention: Convention,
        counts: &LazyCell<Vec<u64>, impl FnOnce() -> Vec<u64>>,
        all_cells: usize,
    ) -> Option<Strays> {
        let has_placeholders = self.has_placeholders(family);
        let (mut kind, mut fitting, mut strays) = (family.narrowest(), Vec::new(), Vec::new());
        let mut are_mixed = true;
        for (text, code) in self.trimmed().zip(0_u32..) {
            if self.is_absent(text, code, has_placeholders) {
                continue;
            }
            let convention = self.convention_of(code, convention);
            let is_doubtful = is_address(text) || letter_flag(text).is_some();
            let read =
                |convention| self.infer_one(family, convention, text).filter(|_| !is_doubtful);
            let value = read(convention);
            if value.is_some() { &mut fitting } else { &mut strays }.push(code);
            match value.or_else(|| read(convention.other())) {
                Some(value) => kind = kind.widen(value.kind())?,
                None => are_mixed = false,
            }
            // Free text is given up early.
            let is_hopeless = fitting.is_empty() && strays.len() > 10_000;
            if !are_mixed && (is_hopeless || strays.len() > (all_cells / 20).max(1)) {
                return None;
            }
        }
        let first = *strays.first().filter(|_| are_mixed || !fitting.is_empty())?;
        let [fitting, count] = [fitting, strays]
            .map(|codes| codes.iter().map(|&code| counts[code as usize]).sum::<u64>());
        let are_few = fitting > count && count <= ((fitting + count) / 20).max(1);
        (are_few || are_mixed).then_some(Strays { kind, count, first, are_mixed })
    }

    /// The code of the first time that is finer than a microsecond.
    pub(super) fn first_truncated(&self) -> Option<u32> {
        self.trimmed().zip(0..).find(|(text, _)| is_too_fine(text)).map(|(_, code)| code)
    }

    /// The first two spellings that became the same one of `numbers`.
    pub(super) fn merged_numbers(&self, numbers: &Numbers) -> Option<[String; 2]> {
        first_merge(|| {
            self.trimmed().zip(&numbers.keys).filter_map(|(text, key)| Some((text, (*key)?)))
        })
    }

    /// The first two spellings that are the same category.
    pub(super) fn merged_categories(&self) -> Option<[String; 2]> {
        let is_present = |text: &&str| !self.options.is_missing(text);
        self.trimmed().filter(|&text| fold(text) != text).find(is_present)?;
        first_merge(|| self.trimmed().filter(is_present).map(|text| (text, fold(text))))
    }
}

/// The first two different texts that have the same key. Texts may repeat.
fn first_merge<'a, K: Hash + Eq, I: Iterator<Item = (&'a str, K)>>(
    keyed: impl Fn() -> I,
) -> Option<[String; 2]> {
    // Sorting bare hashes rules out most keys, in far less memory than a table of all spellings.
    let mut hashes =
        Vec::from_iter(keyed().map(|(text, key)| hash_of(key) << u32::BITS | hash_of(text)));
    hashes.sort_unstable();
    hashes.dedup();
    let of_each_key = hashes.chunk_by(|a, b| a >> u32::BITS == b >> u32::BITS);
    let suspects = HashSet::from_iter(
        of_each_key.filter(|hashes| hashes.len() > 1).map(|hashes| hashes[0] >> u32::BITS),
    );
    drop(hashes);
    if suspects.is_empty() {
        return None;
    }
    let mut spellings = HashMap::new();
    let suspected = keyed().filter(|(_, key)| suspects.contains(&hash_of(key)));
    let mut pairs = suspected.map(|(text, key)| [*spellings.entry(key).or_insert(text), text]);
    pairs.find(|[first, text]| first != text).map(|pair| pair.map(str::to_owned))
}

/// It has 32 bits, so that two sort as one integer.
fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value) >> u32::BITS
}
