//! Turns a column's distinct texts into values of one kind.

use std::cell::LazyCell;
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::Options;
use super::convention::{Convention, Unsettled};
use super::dates::is_too_fine;
use super::scalar::{Family, is_placeholder, read_as};
use crate::index::Shape;
use crate::index::batch::{Cells, Numbers, Texts, Values};
use crate::value::parse_flag;
use crate::value::text::fold;
use crate::{Kind, Time, Value};

/// A column's distinct texts, and the rules for reading them.
pub(super) struct Distinct<'a> {
    pub(super) texts: &'a Texts,
    /// By code: whether it was a number or a date in its source. Empty if none was.
    pub(super) are_typed: &'a [bool],
    pub(super) shape: Shape,
    pub(super) options: &'a Options,
    /// Whether the options give the column's kind.
    pub(super) is_declared: bool,
    /// Whether a source had semicolons between its cells.
    pub(super) has_semicolons: bool,
    /// What the column showed in an earlier build.
    pub(super) earlier: Option<Convention>,
}

/// A column's values, and the convention that it showed.
pub(super) type Reading = (Numbers, Option<Convention>);

/// Why a column has no values.
pub(super) enum Refusal {
    Unsettled(Unsettled),
    /// The text with this code is not of the declared kind.
    WrongKind(Kind, u32),
    /// The text with this code does not fit the kind that the index has.
    Unfit(Kind, u32),
}

impl From<Unsettled> for Refusal {
    fn from(unsettled: Unsettled) -> Self {
        Self::Unsettled(unsettled)
    }
}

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
    /// The texts as flags, numbers or dates, if they all are one of those.
    pub(super) fn infer(&self) -> Result<Option<Reading>, Refusal> {
        for &family in self.families() {
            let shown = self.settle(family)?;
            let convention = shown.unwrap_or(self.conventions(family)[0]);
            if let Ok(numbers) = self.infer_all(family.narrowest(), convention)
                && numbers.keys.iter().any(Option::is_some)
            {
                return Ok(Some((numbers, shown)));
            }
        }
        if self.families().contains(&Family::Calendar) {
            self.check_centuries()?;
        }
        Ok(None)
    }

    /// The texts as values of `held`, which is not text, or of a kind that it widens to.
    pub(super) fn fit(&self, held: Kind) -> Result<Reading, Refusal> {
        let mut culprit = 0;
        // Flags are the only kind that widens into another family.
        for kind in [held].into_iter().chain((held == Kind::Flag).then_some(Kind::Int)) {
            let family = Family::of(kind);
            let shown = self.settle(family)?;
            match self.infer_all(kind, shown.unwrap_or(self.conventions(family)[0])) {
                Ok(numbers) => return Ok((numbers, shown)),
                // A `yes` is no integer, but then it is not what keeps the texts from being flags.
                Err(code) if kind != held && parse_flag(self.texts.get(code).trim()).is_some() => {}
                Err(code) => culprit = code,
            }
        }
        Err(Refusal::Unfit(held, culprit))
    }

    /// The texts as values of a kind that is not text.
    pub(super) fn declare(&self, kind: Kind) -> Result<Reading, Refusal> {
        let shown = self.settle(Family::of(kind))?;
        let convention = shown.unwrap_or(self.conventions(Family::of(kind))[0]);
        let mut numbers = Numbers::new(kind).expect("the kind is not text");
        for (text, code) in self.trimmed().zip(0..) {
            if self.is_absent(text, true) {
                numbers.push_missing();
                continue;
            }
            let value = read_as(kind, text, self.convention_of(code, convention), self.options);
            let value = value.map(|value| match value {
                // A list holds no times, so asking for dates is asking for their days.
                Value::Time(time) if self.shape == Shape::List => time.date().into(),
                value if kind == Kind::Date => midnight_as_date(value),
                value => value,
            });
            if !value.is_some_and(|value| numbers.push(&value)) || numbers.kind() != kind {
                return Err(Refusal::WrongKind(kind, code));
            }
        }
        Ok((numbers, shown))
    }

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
            if self.is_absent(text, has_placeholders) {
                continue;
            }
            let convention = self.convention_of(code, convention);
            let value = self.infer_one(family, convention, text);
            if value.is_some() { &mut fitting } else { &mut strays }.push(code);
            match value.or_else(|| self.infer_one(family, convention.other(), text)) {
                Some(value) => kind = kind.widen(value.kind())?,
                None => are_mixed = false,
            }
            // Free text is given up early.
            if !are_mixed && strays.len() > (all_cells / 20).max(1) {
                return None;
            }
        }
        let first = *strays.first().filter(|_| are_mixed || !fitting.is_empty())?;
        let [fitting, count] = [fitting, strays]
            .map(|codes| codes.iter().map(|&code| counts[code as usize]).sum::<u64>());
        let are_few = fitting > count && count <= ((fitting + count) / 20).max(1);
        (are_few || are_mixed).then_some(Strays { kind, count, first, are_mixed })
    }

    pub(super) fn is_list_of_times(&self) -> bool {
        let is_of_times = |(numbers, _): Reading| numbers.kind() == Kind::Time;
        self.shape == Shape::List
            && Self { shape: Shape::One, ..*self }
                .infer()
                .is_ok_and(|it| it.is_some_and(is_of_times))
    }

    /// The code of the first time that is finer than a microsecond.
    pub(super) fn first_truncated(&self) -> Option<u32> {
        self.trimmed().zip(0..).find(|(text, _)| is_too_fine(text)).map(|(_, code)| code)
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

    pub(super) fn trimmed(&self) -> impl Iterator<Item = &str> {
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

    pub(super) fn infer_one(
        &self,
        family: Family,
        convention: Convention,
        text: &str,
    ) -> Option<Value> {
        let value = family.infer(text, convention, self.options)?;
        if self.shape == Shape::One {
            return Some(value);
        }
        Some(midnight_as_date(value)).filter(|value| value.kind() == Kind::Date)
    }

    /// Beside `yes` and `no`, `N/A` is an answer. Beside `1` and `0` it is a missing number.
    fn has_placeholders(&self, family: Family) -> bool {
        family != Family::Flags
            || self.trimmed().all(|text| matches!(text, "0" | "1") || self.is_absent(text, true))
    }

    fn is_absent(&self, text: &str, has_placeholders: bool) -> bool {
        self.options.is_missing(text) || has_placeholders && is_placeholder(text)
    }

    /// The texts as `kind` or a wider one of its family, or else the code of the first that is not.
    fn infer_all(&self, kind: Kind, convention: Convention) -> Result<Numbers, u32> {
        let family = Family::of(kind);
        let has_placeholders = self.has_placeholders(family);
        let mut numbers = Numbers::new(kind).expect("the kind is not text");
        for (text, code) in self.trimmed().zip(0..) {
            if self.is_absent(text, has_placeholders) {
                numbers.push_missing();
                continue;
            }
            let value = self.infer_one(family, self.convention_of(code, convention), text);
            if !value.is_some_and(|value| numbers.push(&value)) {
                return Err(code);
            }
        }
        Ok(numbers)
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

/// Programs without a type for dates write them as times.
fn midnight_as_date(value: Value) -> Value {
    match value {
        Value::Time(time) if Time::from(time.date()) == time => time.date().into(),
        value => value,
    }
}

fn first_merge<'a, K: Hash + Eq>(keyed: impl Iterator<Item = (&'a str, K)>) -> Option<[String; 2]> {
    let mut spellings = HashMap::new();
    let mut pairs = keyed.map(|(text, key)| [*spellings.entry(key).or_insert(text), text]);
    pairs.find(|[first, text]| first != text).map(|pair| pair.map(str::to_owned))
}
