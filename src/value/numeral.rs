//! Splits the text of a number into its sign, digits and exponent.

/// A number as it was written, such as `-12.50` or `1.5e3`. It may have any number of digits.
#[derive(Clone, Copy)]
pub(super) struct Numeral<'a> {
    pub(super) is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
    pub(super) exponent: Option<i32>,
}

impl<'a> Numeral<'a> {
    #[inline]
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (whole, rest) = split_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let exponent = match rest {
            "" => None,
            _ => Some(rest.strip_prefix(['e', 'E'])?.parse().ok()?),
        };
        Some(Self { is_negative: text.starts_with('-'), whole, fraction, exponent })
    }

    /// The digits on both sides of the point, each from 0 to 9.
    pub(super) fn digits(self) -> impl Iterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0')
    }

    /// The number of digits.
    pub(super) fn len(self) -> usize {
        self.whole.len() + self.fraction.len()
    }

    /// The power of ten that the digits are divided by.
    pub(super) fn scale(self) -> i64 {
        self.fraction.len() as i64 - i64::from(self.exponent.unwrap_or(0))
    }
}

/// The leading digits, and the rest.
#[inline]
fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
