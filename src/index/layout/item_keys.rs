//! The keys of a list's integers and dates in its dictionary. As text, they sort as the values do.

use crate::Date;
use crate::value::domain::Domain;

const SIGN: u64 = 1 << 63;
const HEX_DIGITS: usize = 16;

/// The dictionary's key for a key of `domain`, unless no list holds such a value.
pub(in crate::index) fn item_key(domain: Domain, number: i64) -> Option<String> {
    match domain {
        Domain::Int => Some(format!("{:0HEX_DIGITS$x}", number.cast_unsigned() ^ SIGN)),
        Domain::Date => Date::from_unix_days(number).map(|date| date.to_string()),
        _ => None,
    }
}

/// The inverse of [`item_key`].
pub(in crate::index) fn item_number(domain: Domain, key: &str) -> Option<i64> {
    match domain {
        Domain::Int => {
            // Any other spelling would sort elsewhere.
            let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
            let is_key = key.len() == HEX_DIGITS && key.bytes().all(is_digit);
            let bits = u64::from_str_radix(key, 16).ok().filter(|_| is_key)?;
            Some((bits ^ SIGN).cast_signed())
        }
        Domain::Date => key.parse().ok().map(Date::unix_days),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_has_one_key_and_the_keys_ascend() {
        let ints = [i64::MIN, -10, -9, -1, 0, 9, 10, i64::MAX];
        let keys = ints.map(|int| item_key(Domain::Int, int).unwrap());
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert_eq!([&keys[3], &keys[6]], ["7fffffffffffffff", "800000000000000a"]);
        assert_eq!(keys.map(|key| item_number(Domain::Int, &key)), ints.map(Some));
        for other in ["", "a", "800000000000000A", "+00000000000000a", "0800000000000000a"] {
            assert_eq!(item_number(Domain::Int, other), None, "{other}");
        }
    }
}
