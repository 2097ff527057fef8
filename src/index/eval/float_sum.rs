//! Adds floats exactly, so that a sum is rounded once and does not depend on the order.

use std::iter::repeat_n;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The binary positions that share a limb. A mantissa then has 85 bits at most, which leaves a limb
/// room for 2^42 of them.
const LIMB_POSITIONS: usize = 32;

/// It holds only the limbs that its addends reach, so a facet can keep one for each row.
#[derive(Clone, Default)]
pub(in crate::index) struct FloatSum {
    /// Each is the sum of the mantissas that start in it. Limb 0 starts at 2^-1074.
    limbs: Vec<i128>,
    /// The number of the first limb.
    first: usize,
    /// The sum of the infinities: 0 without any, and NaN with both.
    infinities: f64,
}

impl FloatSum {
    #[inline]
    pub(in crate::index) fn add(&mut self, float: f64) {
        if !float.is_finite() {
            self.infinities += float;
            return;
        }
        let bits = float.abs().to_bits();
        // Subnormals share the lowest position with the smallest normal numbers.
        let position = (bits >> FRACTION_BITS).saturating_sub(1);
        let mantissa = i128::from(bits - (position << FRACTION_BITS));
        let (limb, shift) =
            (position as usize / LIMB_POSITIONS, position as usize % LIMB_POSITIONS);
        if mantissa != 0 {
            *self.limb(limb) += if float < 0.0 { -mantissa } else { mantissa } << shift;
        }
    }

    pub(in crate::index) fn add_sum(&mut self, other: &Self) {
        for (number, limb) in (other.first..).zip(&other.limbs) {
            *self.limb(number) += limb;
        }
        self.infinities += other.infinities;
    }

    #[inline]
    fn limb(&mut self, number: usize) -> &mut i128 {
        if number.wrapping_sub(self.first) >= self.limbs.len() {
            self.reach(number);
        }
        &mut self.limbs[number - self.first]
    }

    #[cold]
    fn reach(&mut self, number: usize) {
        if self.limbs.is_empty() {
            self.first = number;
        } else if number < self.first {
            self.limbs.splice(..0, repeat_n(0, self.first - number));
            self.first = number;
        }
        self.limbs.resize(self.limbs.len().max(number - self.first + 1), 0);
    }

    /// The nearest float to the sum over `divisor`, which is infinite if it is out of range. With
    /// both infinities there is none.
    pub(in crate::index) fn over(&self, divisor: u64) -> Option<f64> {
        if self.infinities != 0.0 {
            return Some(self.infinities).filter(|sum| !sum.is_nan());
        }
        let (sign, digits) = match self.digits(1) {
            Some(digits) => (1.0, digits),
            None => (-1.0, self.digits(-1).expect("the negation of a negative sum is positive")),
        };
        // Long division, carried on until any divisor has left a whole mantissa, or else past the
        // lowest position, so that subnormals round rightly.
        let lowest = self.first * LIMB_POSITIONS;
        let zeros = lowest.min(2 * u64::BITS as usize);
        let (mut rest, mut kept, mut position, mut is_inexact) =
            (0_u128, 0_u64, lowest - zeros, false);
        for digit in digits.into_iter().rev().chain(repeat_n(false, zeros + 1)) {
            rest = 2 * rest + u128::from(digit);
            let bit = rest >= divisor.into();
            rest -= if bit { divisor.into() } else { 0 };
            if kept >> f64::MANTISSA_DIGITS == 0 {
                kept = 2 * kept + u64::from(bit);
            } else {
                position += 1;
                is_inexact |= bit;
            }
        }
        // `kept` has one bit more than fits. Ties go to the even neighbour.
        let rounds_up = kept & 1 == 1 && (is_inexact || rest != 0 || kept & 2 != 0);
        let mantissa = (kept >> 1) + u64::from(rounds_up);
        let position = if kept == 0 { 0 } else { position.min(2047) as u64 };
        let bits = (position << FRACTION_BITS) + mantissa;
        Some(sign * f64::from_bits(bits.min(f64::INFINITY.to_bits())))
    }

    /// The binary digits of `sign` times the sum, lowest first, unless that is negative.
    fn digits(&self, sign: i128) -> Option<Vec<bool>> {
        const CARRY_LIMBS: usize = i128::BITS as usize / LIMB_POSITIONS;
        let (mut digits, mut carry) = (Vec::new(), 0);
        for limb in self.limbs.iter().chain(&[0; CARRY_LIMBS]) {
            carry += sign * limb;
            digits.extend((0..LIMB_POSITIONS).map(|position| carry >> position & 1 == 1));
            carry >>= LIMB_POSITIONS;
        }
        (carry == 0).then_some(digits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(floats: &[f64]) -> FloatSum {
        let mut sum = FloatSum::default();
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
                total(&[a]).over(divisor.into()).unwrap(),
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
        assert_eq!(total(&[1e300, -1e300]).over(3).unwrap(), 0.0);
        assert_eq!(total(&[]).over(1).unwrap(), 0.0);
    }
}
