//! Turns a column's distinct texts into values of one kind.

use super::column_options::{ColumnOptions, spells_null};
use super::convention::{Convention, Unsettled};
use super::dates::{self, Order};
use super::epochs::Epoch;
use super::scalar::{self, Family, is_placeholder, letter_flag, read_as};
use crate::batch::can_hold;
use crate::index::write::stage::{Numbers, Values};
use crate::sys::pages::prefer_huge_pages;
use crate::value::domain::Domain;
use crate::value::text::trim;
use crate::value::texts::Texts;
use crate::value::{Shape, parse_flag};
use crate::{Decimal, Kind, TimeZone, Value};

/// A column's distinct texts, and the rules for reading them.
pub(super) struct Distinct<'a> {
    pub(super) texts: &'a Texts,
    /// By code: whether its source gave it a type. Empty if none was.
    pub(super) are_typed: &'a [bool],
    pub(super) shape: Shape,
    pub(super) options: &'a ColumnOptions,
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
    /// The number with this code would lose digits as a float, which the others need.
    Rounded(u32),
}

/// What texts commit their column to, although it does not show in how they are read. Two texts that
/// each agree with a third can then disagree with each other. A build in parts must know of all such
/// cases, since it never has all the texts together.
#[derive(PartialEq)]
pub(super) struct Leanings<P> {
    /// Whether `N/A` is missing among flags.
    has_placeholders: bool,
    /// Whether there is an `f`, and whether a `t`, among what may be flags.
    letters: [bool; 2],
    /// Where the number is that shows how the numbers among dates count.
    first_count: Option<P>,
    /// Those that would do, in a column that is refused.
    orders: Vec<Order>,
}

impl From<Unsettled> for Refusal {
    fn from(unsettled: Unsettled) -> Self {
        Self::Unsettled(unsettled)
    }
}

impl Distinct<'_> {
    /// The texts as times, if they all are [plain](dates::read_plain) ones, which leave nothing to
    /// settle or to remark on. Where times are declared, so do counts since 1970.
    pub(super) fn plain_times(&self) -> Option<Numbers> {
        if self.shape != Shape::One || self.options.date_format.is_some() {
            return None;
        }
        let (mut keys, mut has_time) = (Vec::new(), false);
        let first = self.present().next().filter(|_| self.is_declared);
        let epoch = first.and_then(|(text, _)| Epoch::of(text.parse().ok()?));
        for (text, code) in self.texts.iter().zip(0..) {
            let micros = match epoch {
                Some(epoch) => epoch.read_micros(text),
                None => dates::read_plain(text, self.options.zone()).map(|it| it.unix_micros()),
            };
            match micros {
                Some(micros) if !self.options.names_null_number(text) => {
                    if !has_time {
                        keys.reserve_exact(self.texts.len() - keys.len());
                        prefer_huge_pages(&keys);
                    }
                    has_time = true;
                    keys.push(Some(micros));
                }
                _ if self.is_absent(text.trim(), code, true) => keys.push(None),
                _ => return None,
            }
        }
        has_time.then_some(Numbers { domain: Domain::Time, keys })
    }

    /// The texts as flags, numbers or dates, if they all are one of those.
    pub(super) fn infer(&self) -> Result<Option<Reading>, Refusal> {
        for &family in self.families() {
            if family == Family::Flags && self.has_lone_letter() {
                continue;
            }
            let shown = self.settle(family)?;
            let convention = shown.unwrap_or(self.conventions(family)[0]);
            if let Ok(numbers) = self.infer_all(family.narrowest(), convention)
                && numbers.keys.iter().any(Option::is_some)
            {
                self.check_digits(&numbers, convention)?;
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
            let convention = shown.unwrap_or(self.conventions(family)[0]);
            match self.infer_all(kind, convention) {
                Ok(numbers) => {
                    self.check_digits(&numbers, convention)?;
                    return Ok((numbers, shown));
                }
                // A `yes` is no integer, but then it is not what keeps the texts from being flags.
                Err(code) if kind != held && parse_flag(self.texts.get(code).trim()).is_some() => {}
                Err(code) => culprit = code,
            }
        }
        Err(Refusal::Unfit(held, culprit))
    }

    /// The texts as values of a kind that is not text.
    pub(super) fn declare(&self, kind: Kind) -> Result<Reading, Refusal> {
        let family = Family::of(kind);
        let shown = self.settle(family)?;
        let convention = shown.unwrap_or(self.conventions(family)[0]);
        let fixed = self.options.fixed_scale.and_then(|scale| Domain::new(kind, scale));
        let mut numbers = Numbers::new(kind).expect("the kind is not text");
        numbers.domain = fixed.unwrap_or(numbers.domain);
        // The first number among dates shows how all of them count.
        let mut epoch = None;
        let mut counted = |text: &str| {
            let number = text.parse().ok().filter(|_| family == Family::Calendar)?;
            epoch = epoch.or_else(|| Epoch::of(number));
            epoch?.read(number)?.value(self.options.zone())
        };
        for (text, code) in self.trimmed().zip(0..) {
            if self.is_absent(text, code, true) {
                numbers.push_missing();
                continue;
            }
            let own = self.for_items(family, self.convention_of(code, convention), text);
            let value = own.and_then(|own| read_as(kind, text, own, self.options));
            let value = value.or_else(|| counted(text)).map(|value| match (value, kind) {
                // A list holds no times, so asking for dates is asking for their days.
                (Value::Time(time), _) if self.shape == Shape::List => {
                    self.options.zone().date_of(time).into()
                }
                (value, Kind::Date) => midnight_as_date(value, self.options.zone()),
                (Value::Date(date), _) => self.options.zone().start_of(date).into(),
                (value, _) => value,
            });
            let fits = value.is_some_and(|value| match fixed {
                Some(domain) => {
                    domain.key(&value).map(|key| numbers.keys.push(Some(key))).is_some()
                }
                None => numbers.push(&value) && numbers.kind() == kind,
            });
            if !fits {
                return Err(Refusal::WrongKind(kind, code));
            }
        }
        Ok((numbers, shown))
    }

    /// `place` tells where the text with a code is.
    pub(super) fn leanings<P>(
        &self,
        declared: Option<Kind>,
        is_refused: bool,
        place: impl Fn(u32) -> P,
    ) -> Leanings<P> {
        let first_count = |kind| {
            self.present().find(|&(text, code)| {
                let convention = self.convention_of(code, Convention::DayFirst);
                text.parse::<Decimal>().is_ok()
                    && !self.is_absent(text, code, true)
                    && read_as(kind, text, convention, self.options).is_none()
            })
        };
        let dated = declared.filter(|&kind| Family::of(kind) == Family::Calendar);
        Leanings {
            has_placeholders: self.has_placeholders(Family::Flags),
            letters: self.flag_letters().0,
            first_count: dated.and_then(first_count).map(|(_, code)| place(code)),
            orders: if is_refused { self.orders_with_short_years().collect() } else { Vec::new() },
        }
    }

    pub(super) fn is_list_of_times(&self) -> bool {
        let is_of_times = |(numbers, _): Reading| numbers.kind() == Kind::Time;
        self.shape == Shape::List
            && Self { shape: Shape::One, ..*self }
                .infer()
                .is_ok_and(|it| it.is_some_and(is_of_times))
    }

    /// The code of the first time that is written with an offset other than UTC's.
    pub(super) fn first_with_offset(&self, shown: Option<Convention>) -> Option<u32> {
        let convention = shown.unwrap_or(self.conventions(Family::Calendar)[0]);
        let has_offset = |text: &str| {
            let may_have = text.split_once(':').is_none_or(|(_, clock)| clock.contains(['+', '-']));
            may_have
                && scalar::stamp(text, convention, self.options).is_some_and(|it| it.has_offset())
        };
        self.trimmed().zip(0..).find(|(text, _)| has_offset(text)).map(|(_, code)| code)
    }

    /// The codes of the texts that are missing in a column of text.
    pub(super) fn missing_texts(&self, exact: bool) -> Vec<u32> {
        let mut missing = Vec::new();
        for (text, code) in self.texts.iter().zip(0..) {
            let text = if exact { text } else { trim(text) };
            let is_value = self.is_typed(code) && (self.shape == Shape::One || !text.is_empty());
            if self.options.names_null(text) || spells_null(text) && !is_value {
                missing.push(code);
            }
        }
        missing
    }

    /// Whether the texts are flags only if a `t` without an `f`, or an `f` beside `yes`, is one.
    /// Those are more likely initials.
    fn has_lone_letter(&self) -> bool {
        let (letters, are_booleans) = self.flag_letters();
        letters != [false; 2] && (letters != [true; 2] || !are_booleans)
    }

    /// Up to the first text that is no flag: whether there is an `f` and whether a `t`, and whether
    /// the others are all a program's booleans.
    fn flag_letters(&self) -> ([bool; 2], bool) {
        let mut letters = [false; 2];
        let mut are_booleans = true;
        for (text, _) in self.present().take_while(|(text, _)| scalar::flag(text).is_some()) {
            match letter_flag(text) {
                Some(flag) => letters[usize::from(flag)] = true,
                None => are_booleans &= is_boolean(text),
            }
        }
        (letters, are_booleans)
    }

    /// Refuses to round a number that an exact kind could have held.
    fn check_digits(&self, numbers: &Numbers, convention: Convention) -> Result<(), Refusal> {
        if numbers.kind() != Kind::Float {
            return Ok(());
        }
        for (text, code) in self.present().filter(|(text, _)| text.len() > f64::DIGITS as usize) {
            let convention = self.convention_of(code, convention);
            if !text.contains(['e', 'E'])
                && let Some(Value::Decimal(exact)) =
                    read_as(Kind::Decimal, text, convention, self.options)
                && is_rounded_as_float(exact)
            {
                return Err(Refusal::Rounded(code));
            }
        }
        Ok(())
    }

    pub(super) fn trimmed(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(trim)
    }

    /// In the order they are tried.
    pub(super) fn families(&self) -> &'static [Family] {
        match self.shape {
            Shape::Tags => &[],
            // Digits in a list are often codes, so only a type or a declaration makes them integers.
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
        let value = family.infer(text, self.for_items(family, convention, text)?, self.options)?;
        if self.shape == Shape::One {
            return Some(value);
        }
        Some(midnight_as_date(value, self.options.zone()))
            .filter(|value| can_hold(self.shape, value.kind()))
    }

    /// The convention that reads `text`, if any may. A number in a list has only a sign and digits,
    /// and perhaps the `.0` that pandas adds: a mark between digits may part items, as in `101 202`.
    fn for_items(&self, family: Family, usual: Convention, text: &str) -> Option<Convention> {
        if (self.shape, family) != (Shape::List, Family::Numbers) {
            return Some(usual);
        }
        text.strip_suffix(".0").unwrap_or(text).parse::<i64>().ok().map(|_| Convention::Standard)
    }

    /// Beside `yes` and `no`, `N/A` is an answer. Beside a program's booleans it is missing.
    pub(super) fn has_placeholders(&self, family: Family) -> bool {
        family != Family::Flags || self.present().all(|(text, _)| is_boolean(text))
    }

    /// Whether trimmed `text` is missing among flags, numbers or dates.
    pub(super) fn is_absent(&self, text: &str, code: u32, has_placeholders: bool) -> bool {
        let is_spelled_missing = spells_null(text) || has_placeholders && is_placeholder(text);
        // Where a format has a null of its own, no word stands for it.
        let is_word = || self.is_typed(code) && !text.is_empty();
        is_spelled_missing && !is_word() || self.options.names_null_number(text)
    }

    /// The texts as `kind` or a wider one of its family, or else the code of the first that is not.
    fn infer_all(&self, kind: Kind, convention: Convention) -> Result<Numbers, u32> {
        let (family, zone) = (Family::of(kind), self.options.zone());
        let has_placeholders = self.has_placeholders(family);
        let mut numbers = Numbers::new(kind).expect("the kind is not text");
        for (text, code) in self.trimmed().zip(0..) {
            if self.is_absent(text, code, has_placeholders) {
                numbers.push_missing();
                continue;
            }
            let value = match self.infer_one(family, self.convention_of(code, convention), text) {
                // Among times, a date is the midnight that starts it in the zone.
                Some(Value::Time(_)) if kind == Kind::Date => {
                    return self.infer_all(Kind::Time, convention);
                }
                Some(Value::Date(date)) if kind == Kind::Time => zone.start_of(date).into(),
                value => value.ok_or(code)?,
            };
            if !numbers.push(&value) || !can_hold(self.shape, numbers.kind()) {
                return Err(code);
            }
        }
        Ok(numbers)
    }
}

/// The texts as categories, or as `exact` values, which keep their outer spaces.
pub(super) fn text_values(mut texts: Texts, missing: Vec<u32>, exact: bool) -> Values {
    if !exact && texts.iter().any(|text| trim(text).len() < text.len()) {
        texts = texts.iter().map(str::trim).collect();
    }
    Values::Texts { texts, missing, exact }
}

/// Whether `text` is how programs, rather than people, write a flag.
fn is_boolean(text: &str) -> bool {
    ["0", "1", "true", "false", "t", "f"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Programs without a type for dates write them as times.
fn midnight_as_date(value: Value, zone: &TimeZone) -> Value {
    match value {
        Value::Time(time) if zone.start_of(zone.date_of(time)) == time => zone.date_of(time).into(),
        value => value,
    }
}

/// Whether the nearest float is another number. The endless fraction of a division is meant to be
/// rounded, and is told from an amount by having more digits than 64 bits hold.
fn is_rounded_as_float(exact: Decimal) -> bool {
    let float = exact.to_f64();
    let prints_as = |text: String| {
        text.parse::<Decimal>().ok().and_then(|it| it.units_at(exact.scale()))
            == Some(exact.units())
    };
    let fits_alone = (0..=exact.scale())
        .find_map(|scale| exact.units_at(scale))
        .is_some_and(|units| i64::try_from(units).is_ok());
    (fits_alone || float.abs() >= 1e15)
        && !prints_as(float.to_string())
        && !prints_as(format!("{float:.*}", exact.scale().into()))
}
