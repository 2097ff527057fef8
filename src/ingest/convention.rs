//! Settles, from a whole column, what one cell leaves open: is `1,234` over a thousand, and is
//! `01/02/2026` in January?

use std::str::FromStr;

use super::Ambiguity;
use super::dates::{self, DateStyle, Order};
use super::infer::Distinct;
use super::scalar::{Family, is_address, is_placeholder};

/// One of the two ways to read a column of numbers, or of dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Convention {
    DecimalPoint,
    DecimalComma,
    DayFirst,
    MonthFirst,
    /// A decimal point and ISO 8601, whatever the options say. For cells, never for a column.
    Standard,
}

impl Convention {
    const ALL: [Self; 4] =
        [Self::DecimalPoint, Self::DecimalComma, Self::DayFirst, Self::MonthFirst];

    pub(super) fn other(self) -> Self {
        match self {
            Self::DecimalPoint => Self::DecimalComma,
            Self::DecimalComma => Self::DecimalPoint,
            Self::DayFirst => Self::MonthFirst,
            Self::MonthFirst => Self::DayFirst,
            Self::Standard => Self::Standard,
        }
    }

    /// Its name in an index file.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::DecimalPoint | Self::Standard => "point",
            Self::DecimalComma => "comma",
            Self::DayFirst => "dmy",
            Self::MonthFirst => "mdy",
        }
    }
}

impl FromStr for Convention {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Self::ALL.into_iter().find(|convention| convention.name() == name).ok_or(())
    }
}

/// A column cannot be read without a guess.
pub(super) struct Unsettled {
    pub(super) ambiguity: Ambiguity,
    /// The code of the first text that has two meanings.
    pub(super) first: u32,
}

impl Distinct<'_> {
    /// The conventions that the options leave for `family`. The first is the default.
    pub(super) fn conventions(&self, family: Family) -> &'static [Convention] {
        use Convention::{DayFirst, DecimalComma, DecimalPoint, MonthFirst};
        let is_ordered = self.options.date_format.as_ref().is_some_and(|it| it.style.is_some());
        match (family, self.options.decimal_comma) {
            // The format's own order overrides this one.
            (Family::Calendar, _) if is_ordered => &[DayFirst],
            (Family::Calendar, _) => &[DayFirst, MonthFirst],
            (Family::Numbers, None) => &[DecimalPoint, DecimalComma],
            (Family::Numbers, Some(true)) => &[DecimalComma],
            (Family::Numbers, Some(false)) | (Family::Flags, _) => &[DecimalPoint],
        }
    }

    /// The convention of the text with this code, in a column that follows `usual`.
    pub(super) fn convention_of(&self, code: u32, usual: Convention) -> Convention {
        if self.is_typed(code) { Convention::Standard } else { usual }
    }

    pub(super) fn is_typed(&self, code: u32) -> bool {
        self.are_typed.get(code as usize) == Some(&true)
    }

    /// The convention shown by the first text that only one can read, or else by an earlier build.
    ///
    /// `None` if it makes no difference, or the column is not of `family`.
    pub(super) fn settle(&self, family: Family) -> Result<Option<Convention>, Unsettled> {
        let &[usual, other] = self.conventions(family) else { return Ok(None) };
        let may_differ = |text: &str| match family {
            Family::Numbers => text.bytes().any(|byte| matches!(byte, b',' | b'.')),
            _ => {
                text.as_bytes().get(4) != Some(&b'-')
                    || !text.as_bytes()[..4].iter().all(u8::is_ascii_digit)
            }
        };
        let (mut first, mut differing) = (None, None);
        for (text, code) in
            self.present().filter(|&(text, code)| may_differ(text) && !self.is_typed(code))
        {
            match [usual, other].map(|convention| family.read(text, convention, self.options)) {
                [None, None] => return Ok(None),
                [Some(_), None] => return Ok(Some(usual)),
                [None, Some(_)] if !self.is_declared && is_address(text) => {
                    differing = differing.or(Some(code));
                }
                [None, Some(_)] => return Ok(Some(other)),
                [one, another] if one == another => {}
                _ => {
                    differing = differing.or(Some(code));
                    first = first.or(self.is_doubtful(family, text).then_some(code));
                }
            }
        }
        let mut earlier = differing.and(self.earlier).filter(|it| [usual, other].contains(it));
        if first.is_none() && earlier == Some(other) {
            // By itself `1.234` is a plain decimal here, and by the earlier input it is not.
            (first, earlier) = (differing, None);
        }
        let is_of_family = || {
            self.is_declared
                || self.present().all(|(text, _)| self.infer_one(family, usual, text).is_some())
        };
        match first {
            Some(first) if earlier.is_none() && is_of_family() => {
                let is_number = family == Family::Numbers;
                let ambiguity =
                    if is_number { Ambiguity::DecimalMark } else { Ambiguity::DateOrder };
                Err(Unsettled { ambiguity, first })
            }
            _ => Ok(earlier),
        }
    }

    /// Refuses a column that would be dates if only its years had a century.
    pub(super) fn check_centuries(&self) -> Result<(), Unsettled> {
        for order in self.orders_with_short_years() {
            let style = DateStyle { order, has_short_years: false };
            if let Some((_, first)) =
                self.present().find(|(text, _)| dates::read(text, style).is_none())
            {
                return Err(Unsettled { ambiguity: Ambiguity::Century, first });
            }
        }
        Ok(())
    }

    /// The orders in which all the texts are dates, if a year may lack its century.
    pub(super) fn orders_with_short_years(&self) -> impl Iterator<Item = Order> {
        [Order::Dmy, Order::Mdy, Order::Ymd].into_iter().filter(|&order| {
            let style = DateStyle { order, has_short_years: true };
            self.present().all(|(text, _)| dates::read(text, style).is_some())
        })
    }

    /// `1.234` is a plain decimal, except between semicolons: where those are the delimiter, the
    /// comma is usually the decimal mark.
    fn is_doubtful(&self, family: Family, text: &str) -> bool {
        family != Family::Numbers || text.contains(',') || self.has_semicolons
    }

    /// The texts that are not missing among numbers or dates, with their codes.
    pub(super) fn present(&self) -> impl Iterator<Item = (&str, u32)> {
        let texts = self.trimmed().zip(0..);
        texts.filter(|(text, _)| !self.options.is_missing(text) && !is_placeholder(text))
    }
}
