//! Means of exact sums.

pub(in crate::index) fn nearest_mean(total: i128, count: u64) -> Option<i64> {
    total.checked_add((count / 2).into())?.checked_div_euclid(count.into())?.try_into().ok()
}

/// `units / count / 10^scale`, rounded once. Large numbers go by way of their digits: dividing floats
/// would round three times, and could put a mean outside the values.
pub(in crate::index) fn quotient(units: i128, count: u64, scale: u8) -> f64 {
    const DIGITS: u128 = 10_u128.pow(18);
    /// Floats hold the integers up to here, and one division of those rounds once.
    const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
    let divisor = u128::from(count).saturating_mul(10_u128.saturating_pow(scale.into()));
    if units.unsigned_abs() <= EXACT && divisor <= EXACT {
        return units as i64 as f64 / divisor as u64 as f64;
    }
    let (magnitude, count) = (units.unsigned_abs(), u128::from(count));
    let (whole, rest) = (magnitude / count, magnitude % count * DIGITS);
    let (upper, lower) = (rest / count, rest % count * DIGITS / count);
    let digits = format!("{whole}.{upper:018}{lower:018}e-{scale}");
    digits.parse::<f64>().expect("these are a number's digits").copysign(units as f64)
}
