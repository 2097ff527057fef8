//! Adds floats exactly, so that a sum is rounded once and does not depend on the order.

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The biased exponents, and room above them for what 2^32 addends carry.
const POSITIONS: usize = 2048 + 128;

pub(super) struct FloatSum {
    /// For each binary position from 2^-1074 up, the sum of the mantissas that start there.
    mantissas: Vec<i128>,
    /// The sum of the infinities: 0 without any, and NaN with both.
    infinities: f64,
}

impl FloatSum {
    pub(super) fn new() -> Self {
        Self { mantissas: vec![0; POSITIONS], infinities: 0.0 }
    }

    #[inline]
    pub(super) fn add(&mut self, float: f64) {
        if !float.is_finite() {
            self.infinities += float;
            return;
        }
        let bits = float.abs().to_bits();
        // Subnormals share the lowest position with the smallest normal numbers.
        let position = (bits >> FRACTION_BITS).saturating_sub(1);
        let mantissa = i128::from(bits - (position << FRACTION_BITS));
        self.mantissas[position as usize] += if float < 0.0 { -mantissa } else { mantissa };
    }

    pub(super) fn add_sum(&mut self, other: &Self) {
        for (sum, other) in self.mantissas.iter_mut().zip(&other.mantissas) {
            *sum += other;
        }
        self.infinities += other.infinities;
    }

    /// The nearest float to the sum over `divisor`, which is infinite if it is out of range. With
    /// both infinities there is none.
    pub(super) fn over(&self, divisor: u32) -> Option<f64> {
        if self.infinities != 0.0 {
            return Some(self.infinities).filter(|sum| !sum.is_nan());
        }
        let (sign, digits) = match self.digits(1) {
            Some(digits) => (1.0, digits),
            None => (-1.0, self.digits(-1).expect("the negation of a negative sum is positive")),
        };
        // Long division, carried on past the lowest position so that subnormals round rightly.
        let (mut rest, mut kept, mut exponent, mut is_inexact) = (0_u64, 0_u64, -1075, false);
        for digit in digits.into_iter().rev().chain([false]) {
            rest = 2 * rest + u64::from(digit);
            let bit = rest >= divisor.into();
            rest %= u64::from(divisor);
            if kept >> f64::MANTISSA_DIGITS == 0 {
                kept = 2 * kept + u64::from(bit);
            } else {
                exponent += 1;
                is_inexact |= bit;
            }
        }
        // `kept` has one bit more than fits. Ties go to the even neighbour.
        let rounds_up = kept & 1 == 1 && (is_inexact || rest != 0 || kept & 2 != 0);
        let mantissa = (kept >> 1) + u64::from(rounds_up);
        let position = ((exponent + 1075) as u64).min(2047);
        let bits = (position << FRACTION_BITS) + mantissa;
        Some(sign * f64::from_bits(bits.min(f64::INFINITY.to_bits())))
    }

    /// The binary digits of `sign` times the sum, lowest first, unless that is negative.
    fn digits(&self, sign: i128) -> Option<Vec<bool>> {
        let mut carry = 0;
        let digit = |sum: &i128| {
            let total = carry + sign * sum;
            carry = total >> 1;
            total & 1 == 1
        };
        let digits = self.mantissas.iter().map(digit).collect();
        (carry == 0).then_some(digits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(floats: &[f64]) -> FloatSum {
        let mut sum = FloatSum::new();
        for &float in floats {
            sum.add(float);
        }
        sum
    }

    /// The hardware rounds a single operation correctly, so it is an oracle for those.
    #[test]
    fn one_operation_matches_the_hardware() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let exponent = [0, 1, 2, 1000, 2044, rng.u64(..2045)][rng.usize(..6)];
            let mut float = || {
                let magnitude = (exponent + rng.u64(..3)) << 52 | rng.u64(..1 << 52);
                f64::from_bits(u64::from(rng.bool()) << 63 | magnitude)
            };
            let (a, b, divisor) = (float(), float(), rng.u32(1..) >> rng.u32(..32) | 1);
            assert_eq!(total(&[a, b]).over(1).unwrap(), a + b, "{a:e} + {b:e}");
            assert_eq!(
                total(&[a]).over(divisor).unwrap(),
                a / f64::from(divisor),
                "{a:e} / {divisor}"
            );
        }
    }

    #[test]
    fn nothing_is_lost_on_the_way() {
        assert_eq!(total(&[1e300, 1e-300, -1e300]).over(1).unwrap(), 1e-300);
        assert_eq!(total(&[f64::MAX, f64::MAX, -f64::MAX]).over(1).unwrap(), f64::MAX);
        assert_eq!(total(&[f64::MAX; 4]).over(4).unwrap(), f64::MAX);
        assert_eq!(total(&[0.1; 10]).over(1).unwrap(), 1.0);
        assert_eq!(total(&[]).over(1).unwrap(), 0.0);
    }
}
