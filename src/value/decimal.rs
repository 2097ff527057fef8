//! Exact decimal numbers.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::numeral::Numeral;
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

/// The float nearest to `units / 10^scale`.
pub(crate) fn nearest_float(units: i128, scale: u8) -> f64 {
    // While both numbers are exact as floats, their quotient is rounded only once.
    if units.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS && scale <= Decimal::MAX_SCALE {
        return units as i64 as f64 / 10_u64.pow(scale.into()) as f64;
    }
    format!("{units}e-{scale}").parse().expect("that is a number")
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
        nearest_float(self.units, self.scale)
    }

    /// As `parse`, but it also takes an exponent, as in `1.5e3`.
    #[cfg(feature = "ingest")]
    pub(crate) fn parse_with_exponent(text: &str) -> Option<Self> {
        Self::from_numeral(Numeral::parse(text)?)
    }

    fn from_numeral(numeral: Numeral<'_>) -> Option<Self> {
        let sign = if numeral.is_negative { -1 } else { 1 };
        let mut units = 0_i128;
        for digit in numeral.digits() {
            units = units.checked_mul(10)?.checked_add(sign * i128::from(digit))?;
        }
        let scale = numeral.scale();
        if scale >= 0 {
            return Self::new(units, scale.try_into().ok()?);
        }
        let factor = 10_i128.checked_pow(scale.unsigned_abs().try_into().ok()?)?;
        Self::new(units.checked_mul(factor)?, 0)
    }

    /// The whole part, the fraction at the largest scale, and the scale.
    fn sort_key(self) -> (i128, i128, u8) {
        let one = 10_i128.pow(self.scale.into());
        let padding = 10_i128.pow((Self::MAX_SCALE - self.scale).into());
        (self.units.div_euclid(one), self.units.rem_euclid(one) * padding, self.scale)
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
        let plain = Numeral::parse(text).filter(|numeral| numeral.exponent.is_none());
        plain.and_then(Self::from_numeral).ok_or(ParseValueError(Expected::Decimal))
    }
}

/// By size. Of two that differ only in their scale, the one with fewer decimal places comes first.
impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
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
