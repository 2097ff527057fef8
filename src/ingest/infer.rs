//! Turns a column's distinct texts into values of one kind.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::Options;
use super::scalar::{Family, is_placeholder, read_as};
use crate::index::Shape;
use crate::index::batch::{Cells, Numbers, Texts, Values};
use crate::value::text::fold;
use crate::{Kind, Value};

/// A column's distinct texts, and the rules for reading them.
pub(super) struct Distinct<'a> {
    pub(super) texts: &'a Texts,
    pub(super) shape: Shape,
    pub(super) options: &'a Options,
}

/// The few cells that are not of the kind that a column's others are.
pub(super) struct Strays {
    pub(super) kind: Kind,
    pub(super) count: u64,
    /// The code of the first.
    pub(super) first: u32,
}

impl Distinct<'_> {
    /// The texts as flags, numbers or dates, if they all are one of those.
    pub(super) fn infer(&self) -> Option<Numbers> {
        self.families().iter().find_map(|&family| self.infer_all(family))
    }

    /// The texts as values of a kind that is not text, or the code of the first that is not one.
    pub(super) fn declare(&self, kind: Kind) -> Result<Numbers, u32> {
        let mut numbers = Numbers::new(kind).expect("the kind is not text");
        for (text, code) in self.trimmed().zip(0..) {
            if self.is_absent(text, true) {
                numbers.push_missing();
                continue;
            }
            let fits = read_as(kind, text, self.options).is_some_and(|value| numbers.push(&value));
            if !fits || numbers.kind() != kind {
                return Err(code);
            }
        }
        Ok(numbers)
    }

    /// The cells that keep a category from being of another kind, if they are at most one in 20.
    pub(super) fn strays(&self, cells: &Cells) -> Option<Strays> {
        let is_possible =
            |&family: &Family| self.trimmed().any(|text| self.infer_one(family, text).is_some());
        let mut families = self.families().iter().copied().filter(is_possible).peekable();
        families.peek()?;
        let mut counts = vec![0_u64; self.texts.len()];
        cells.for_each(|_, code| counts[code as usize] += 1);
        families.find_map(|family| {
            let has_placeholders = self.has_placeholders(family);
            let (mut kind, mut fitting, mut count, mut first) = (family.narrowest(), 0, 0, None);
            for ((text, &cells), code) in self.trimmed().zip(&counts).zip(0..) {
                if self.is_absent(text, has_placeholders) {
                    continue;
                }
                if let Some(value) = self.infer_one(family, text) {
                    kind = kind.widen(value.kind())?;
                    fitting += cells;
                } else {
                    first.get_or_insert(code);
                    count += cells;
                }
            }
            let are_few = fitting > count && count <= ((fitting + count) / 20).max(1);
            first.filter(|_| are_few).map(|first| Strays { kind, count, first })
        })
    }

    /// The first two spellings that became the same one of `numbers`.
    pub(super) fn merged_numbers(&self, numbers: &Numbers) -> Option<[String; 2]> {
        // Sorting bare keys rules out a merge in far less memory than a table of spellings.
        let mut keys: Vec<i64> = numbers.keys.iter().flatten().copied().collect();
        keys.sort_unstable();
        keys.windows(2).find(|pair| pair[0] == pair[1])?;
        first_merge(
            self.trimmed().zip(&numbers.keys).filter_map(|(text, key)| Some((text, (*key)?))),
        )
    }

    /// The first two spellings that are the same category.
    pub(super) fn merged_categories(&self) -> Option<[String; 2]> {
        let present = || self.trimmed().filter(|text| !self.options.is_missing(text));
        present().find(|&text| fold(text) != text)?;
        first_merge(present().map(|text| (text, fold(text))))
    }

    fn trimmed(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(str::trim)
    }

    /// In the order they are tried.
    fn families(&self) -> &'static [Family] {
        match self.shape {
            Shape::Tags => &[],
            Shape::List => &[Family::Calendar],
            // A format such as %Y%m%d claims what would otherwise be numbers.
            Shape::One if self.options.date_format.is_some() => {
                &[Family::Flags, Family::Calendar, Family::Numbers]
            }
            Shape::One => &[Family::Flags, Family::Numbers, Family::Calendar],
        }
    }

    fn infer_one(&self, family: Family, text: &str) -> Option<Value> {
        let value = family.infer(text, self.options)?;
        (self.shape == Shape::One || value.kind() == Kind::Date).then_some(value)
    }

    /// Beside `yes` and `no`, `N/A` is an answer. Beside `1` and `0` it is a missing number.
    fn has_placeholders(&self, family: Family) -> bool {
        family != Family::Flags
            || self.trimmed().all(|text| matches!(text, "0" | "1") || self.is_absent(text, true))
    }

    fn is_absent(&self, text: &str, has_placeholders: bool) -> bool {
        self.options.is_missing(text) || has_placeholders && is_placeholder(text)
    }

    fn infer_all(&self, family: Family) -> Option<Numbers> {
        let has_placeholders = self.has_placeholders(family);
        let mut numbers = Numbers::new(family.narrowest())?;
        for text in self.trimmed() {
            if self.is_absent(text, has_placeholders) {
                numbers.push_missing();
            } else if !numbers.push(&self.infer_one(family, text)?) {
                return None;
            }
        }
        numbers.keys.iter().any(Option::is_some).then_some(numbers)
    }
}

/// The texts as categories, or as `exact` values, which keep their outer spaces.
pub(super) fn text_values(mut texts: Texts, exact: bool, options: &Options) -> Values {
    if !exact && texts.iter().any(|text| text.trim().len() < text.len()) {
        texts = texts.iter().map(str::trim).collect();
    }
    let missing = texts.iter().zip(0..).filter(|(text, _)| options.is_missing(text));
    Values::Texts { missing: missing.map(|(_, code)| code).collect(), texts, exact }
}

fn first_merge<'a, K: Hash + Eq>(keyed: impl Iterator<Item = (&'a str, K)>) -> Option<[String; 2]> {
    let mut spellings = HashMap::new();
    let mut pairs = keyed.map(|(text, key)| [*spellings.entry(key).or_insert(text), text]);
    pairs.find(|[first, text]| first != text).map(|pair| pair.map(str::to_owned))
}
