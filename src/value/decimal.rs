//! Exact decimal numbers.

use std::fmt;
use std::str::FromStr;

use super::{Expected, ParseValueError};

/// An exact number, `units / 10^scale`.
///
/// The scale is part of the value: `1.10` prints as written, and is not `==` to `1.1`. An
/// attribute holds all its values at one scale, where they fit 64 bits; sums need the full 128.
///
/// ```
/// let price: ewah::Decimal = "99.50".parse()?;
/// assert_eq!((price.units(), price.scale()), (9950, 2));
/// # Ok::<(), ewah::ParseValueError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    units: i128,
    scale: u8,
}

impl Decimal {
    /// The most decimal places that a value can have.
    pub const MAX_SCALE: u8 = 18;

    /// `units / 10^scale`, unless `scale` is over [`MAX_SCALE`](Self::MAX_SCALE).
    pub fn new(units: i128, scale: u8) -> Option<Self> {
        (scale <= Self::MAX_SCALE).then_some(Self { units, scale })
    }

    /// The digits, without the decimal point.
    pub fn units(self) -> i128 {
        self.units
    }

    /// The number of decimal places.
    pub fn scale(self) -> u8 {
        self.scale
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        // Dividing would round twice once the digits pass 2^53.
        self.to_string().parse().expect("a decimal prints as a number")
    }

    /// The units at another scale, unless that overflows or drops a digit.
    pub(crate) fn units_at(self, scale: u8) -> Option<i128> {
        let factor = 10_i128.checked_pow(scale.abs_diff(self.scale).into())?;
        if scale >= self.scale {
            self.units.checked_mul(factor)
        } else {
            (self.units % factor == 0).then(|| self.units / factor)
        }
    }
}

impl From<i64> for Decimal {
    fn from(int: i64) -> Self {
        Self { units: int.into(), scale: 0 }
    }
}

impl FromStr for Decimal {
    type Err = ParseValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
            let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
            if whole.is_empty() && fraction.is_empty() {
                return None;
            }
            let units =
                whole.chars().chain(fraction.chars()).try_fold(0_i128, |units, digit| {
                    units.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())
                })?;
            Self::new(
                if text.starts_with('-') { -units } else { units },
                fraction.len().try_into().ok()?,
            )
        };
        parse().ok_or(ParseValueError(Expected::Decimal))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = usize::from(self.scale);
        let mut digits = format!("{:01$}", self.units.unsigned_abs(), places + 1);
        if places > 0 {
            digits.insert(digits.len() - places, '.');
        }
        f.pad_integral(self.units >= 0, "", &digits)
    }
}
