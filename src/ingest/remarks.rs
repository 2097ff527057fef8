//! What is worth saying about a column's values, although they were read by the rules.

use std::cell::LazyCell;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt, HashSet};

use super::convention::Convention;
use super::dates::is_too_fine;
use super::infer::Distinct;
use super::scalar::{Family, is_address, letter_flag};
use super::{Location, Warning};
use crate::Kind;
use crate::index::write::stage::{Cells, Numbers};
use crate::value::text::fold;

/// What there is to say of one column.
pub(super) struct Remarks<'a> {
    pub(super) strays: Option<Warning>,
    /// The first time that was cut to whole microseconds.
    pub(super) truncated: Option<(&'a str, Location)>,
    pub(super) merged: Option<[String; 2]>,
    /// In a column whose arrays stay text.
    pub(super) first_array: Option<Location>,
}

impl Remarks<'_> {
    pub(super) fn warnings(self, column: &str) -> impl Iterator<Item = Warning> + use<> {
        let column = || column.to_owned();
        let truncated = self.truncated.map(|(value, first)| Warning::TruncatedTimes {
            column: column(),
            value: value.trim().to_owned(),
            first,
        });
        let merged = self.merged.map(|spellings| Warning::MergedSpellings {
            column: column(),
            spellings,
            other_columns: 0,
        });
        let arrays =
            self.first_array.map(|first| Warning::ArraysAsText { column: column(), first });
        [self.strays, truncated, merged, arrays].into_iter().flatten()
    }
}

/// The cells that keep a category from being of one family, by one convention. `P` is a cell's place.
pub(super) struct Strays<P> {
    family: Family,
    convention: Convention,
    has_placeholders: bool,
    /// That of the other cells.
    kind: Kind,
    /// How many the others are.
    fitting: u64,
    count: u64,
    texts: u64,
    first: Option<(P, String)>,
    /// Whether they are all of that kind by the other convention.
    are_mixed: bool,
}

/// Looks for strays that are at most one cell in 20, or only follow the other convention.
pub(super) struct StraySearch<P> {
    /// Those that may still prove to be such.
    candidates: Vec<Strays<P>>,
    all_cells: u64,
}

impl<P: Ord> StraySearch<P> {
    /// `column` has all the texts, or some that stand for them.
    pub(super) fn new(column: &Distinct, all_cells: u64) -> Self {
        let mut candidates = Vec::new();
        for &family in column.families() {
            candidates.extend(column.conventions(family).iter().map(|&convention| Strays {
                family,
                convention,
                has_placeholders: column.has_placeholders(family),
                kind: family.narrowest(),
                fitting: 0,
                count: 0,
                texts: 0,
                first: None,
                are_mixed: true,
            }));
        }
        Self { candidates, all_cells }
    }

    /// Takes in more texts. The functions give a code's number of cells, and its first.
    pub(super) fn add(
        &mut self,
        texts: &Distinct,
        count: impl Fn(u32) -> u64,
        place: impl Fn(u32) -> P,
    ) {
        self.candidates.retain_mut(|it| it.add(texts, self.all_cells, &count, &place).is_some());
    }

    /// Whether more texts can change nothing.
    pub(super) fn is_over(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The fewest, in the first family that has such.
    pub(super) fn finish(mut self) -> Option<Strays<P>> {
        self.candidates.retain(|&Strays { fitting, count, are_mixed, .. }| {
            let are_few = fitting > count && count <= ((fitting + count) / 20).max(1);
            count > 0 && (are_few || are_mixed)
        });
        let family = self.candidates.first()?.family;
        self.candidates.into_iter().filter(|it| it.family == family).min_by_key(|it| it.count)
    }
}

impl<P: Ord> Strays<P> {
    /// `None` once they are known to be too many.
    fn add(
        &mut self,
        texts: &Distinct,
        all_cells: u64,
        count: impl Fn(u32) -> u64,
        place: impl Fn(u32) -> P,
    ) -> Option<()> {
        let (mut fitting, mut strays) = (Vec::new(), Vec::new());
        for (text, code) in texts.trimmed().zip(0_u32..) {
            if texts.is_absent(text, code, self.has_placeholders) {
                continue;
            }
            let convention = texts.convention_of(code, self.convention);
            let is_doubtful = is_address(text) || letter_flag(text).is_some();
            let read = |convention| {
                texts.infer_one(self.family, convention, text).filter(|_| !is_doubtful)
            };
            let value = read(convention);
            if value.is_some() { &mut fitting } else { &mut strays }.push(code);
            match value.or_else(|| read(convention.other())) {
                Some(value) => self.kind = self.kind.widen(value.kind())?,
                None => self.are_mixed = false,
            }
            // Free text is given up early.
            let stray_texts = self.texts + strays.len() as u64;
            let is_hopeless = self.fitting == 0 && fitting.is_empty() && stray_texts > 10_000;
            if !self.are_mixed && (is_hopeless || stray_texts > (all_cells / 20).max(1)) {
                return None;
            }
        }
        let first = strays.first().map(|&it| (place(it), texts.texts.get(it).trim().to_owned()));
        self.first = self.first.take().into_iter().chain(first).min();
        self.texts += strays.len() as u64;
        self.fitting += fitting.into_iter().map(&count).sum::<u64>();
        self.count += strays.into_iter().map(&count).sum::<u64>();
        Some(())
    }

    pub(super) fn warning(self, column: &str, locate: impl FnOnce(P) -> Location) -> Warning {
        let (column, kind, count) = (column.to_owned(), self.kind, self.count);
        let (place, value) = self.first.expect("they were counted");
        if self.are_mixed {
            Warning::MixedConventions { column, kind, value, first: locate(place) }
        } else {
            Warning::StrayCells { column, kind, count, value, first: locate(place) }
        }
    }
}

impl Distinct<'_> {
    /// The strays among all the `cells` of a column, with codes for their places.
    pub(super) fn strays(&self, cells: &Cells) -> Option<Strays<u32>> {
        let counts = LazyCell::new(|| {
            let mut counts = vec![0_u64; self.texts.len()];
            cells.for_each(|_, code| counts[code as usize] += 1);
            counts
        });
        let mut search = StraySearch::new(self, cells.len() as u64);
        search.add(self, |code| counts[code as usize], |code| code);
        search.finish()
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
