//! The user's own name for a profile.

use std::borrow::Cow;
use std::fmt;

/// A profile's id: any integer or any text.
///
/// Text is trimmed, and comes back as given. Text that spells a number the usual way is that
/// number, so `"7"` and `7` are one id and `"007"` is another. Numbers sort before text. An
/// integer that is no `u64`, such as `-5`, is the text that spells it.
///
/// ```
/// use ewah::Id;
///
/// assert_eq!(Id::from(" 7 "), Id::from(7));
/// assert_eq!(Id::from("007").to_string(), "007");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Repr {
    Number(u64),
    Text(Box<str>),
}

/// When two texts are one [`Id`]. An index keeps the rule that it was built with, and shows an id
/// as it was first spelled.
///
/// An e-mail address is a text without white space that has one `@`, something before it, and two
/// or more names joined by dots after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IdMatching {
    /// An e-mail address matches in any letter case, and any other id as it is spelled.
    #[default]
    Usual,
    /// Every id matches as it is spelled.
    Exact,
}

impl IdMatching {
    pub(crate) const ALL: [Self; 2] = [Self::Exact, Self::Usual];

    /// The text that all spellings of an id share. Files are ordered by it, so the rule is fixed.
    #[inline]
    pub(crate) fn key(self, id: &str) -> Cow<'_, str> {
        // Going through all bytes, with no early exit, takes a few vector instructions.
        let (mut has_at, mut may_have_capitals) = (false, false);
        for byte in id.bytes() {
            has_at |= byte == b'@';
            may_have_capitals |= byte.is_ascii_uppercase() | !byte.is_ascii();
        }
        if !(self == Self::Usual && has_at && may_have_capitals && is_email_address(id)) {
            id.into()
        } else if id.is_ascii() {
            id.to_ascii_lowercase().into()
        } else {
            // Folding would go too far: `straße.de` and `strasse.de` are two domains.
            id.chars().flat_map(char::to_lowercase).collect()
        }
    }
}

fn is_email_address(text: &str) -> bool {
    let Some((mailbox, domain)) = text.split_once('@') else { return false };
    let is_name = |name: &str| !name.is_empty() && !name.contains('@');
    is_name(mailbox)
        && domain.contains('.')
        && domain.split('.').all(is_name)
        && !text.contains(char::is_whitespace)
}

impl Id {
    /// How many numbers [`bucket`](Self::bucket) can give.
    pub const BUCKETS: u8 = 100;

    /// The number from 0 to 99 that `@bucket(salt)` has for this id, in every release and index.
    ///
    /// It is the first four bytes of the MD5 of `salt:id`, read as a big-endian number, modulo 100.
    /// An [e-mail address](IdMatching) is put in lower case first. MD5 is used because nearly every
    /// database has it; a bucket hides nothing.
    ///
    /// ```
    /// use ewah::Id;
    ///
    /// assert_eq!(Id::from(1001).bucket("spring"), 66);
    /// assert_eq!(Id::from("Ann@example.org").bucket("a"), Id::from("ann@example.org").bucket("a"));
    /// ```
    pub fn bucket(&self, salt: &str) -> u8 {
        let mut hash = md5::Context::new();
        hash.consume(salt);
        hash.consume(":");
        // Whatever the index's own rule is, since a merge can change that.
        hash.consume(&*IdMatching::Usual.key(self.spelled(&mut itoa::Buffer::new())));
        let [a, b, c, d, ..] = hash.finalize().0;
        (u32::from_be_bytes([a, b, c, d]) % u32::from(Self::BUCKETS)) as u8
    }

    /// Which of a dataset's `parts` holds this profile, counted from 0. No release changes it.
    ///
    /// It is the XXH3 hash of the id's text, times `parts`, over 2^64. An e-mail address is first
    /// put in lower case.
    ///
    /// ```
    /// use ewah::Id;
    ///
    /// assert_eq!(Id::from("Ada@example.org").part(16), Id::from("ada@example.org").part(16));
    /// assert_eq!(Id::from(1001).part(1), 0);
    /// ```
    pub fn part(&self, parts: usize) -> usize {
        Self::part_of_hash(Self::hash_of_text(self.spelled(&mut itoa::Buffer::new())), parts)
    }

    /// What [`part`](Self::part) divides by, for an id that is spelled `text`.
    #[inline]
    pub(crate) fn hash_of_text(text: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(IdMatching::Usual.key(text).as_bytes())
    }

    /// Each part is a range of hashes, so profiles in order of hash suit any number of parts.
    #[inline]
    pub(crate) fn part_of_hash(hash: u64, parts: usize) -> usize {
        ((u128::from(hash) * parts as u128) >> 64) as usize
    }

    /// Its text, with a number's written into `digits`.
    pub(crate) fn spelled<'a>(&'a self, digits: &'a mut itoa::Buffer) -> &'a str {
        match &self.0 {
            Repr::Number(number) => digits.format(*number),
            Repr::Text(text) => text,
        }
    }

    /// The id as a number, unless it is text.
    #[inline]
    pub fn as_u64(&self) -> Option<u64> {
        match self.0 {
            Repr::Number(number) => Some(number),
            Repr::Text(_) => None,
        }
    }

    /// The id as a signed number, if it is one. A negative one is also [text](Self::as_str).
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Number(number) => (*number).try_into().ok(),
            Repr::Text(text) => Self::parse_signed(text),
        }
    }

    /// The id as text, unless it is a number. `to_string` gives the text of either.
    pub fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Repr::Number(_) => None,
            Repr::Text(text) => Some(text),
        }
    }

    /// Whether [`IdMatching`] makes a difference to it.
    pub(crate) fn is_email_address(&self) -> bool {
        self.as_str().is_some_and(is_email_address)
    }

    /// The signed number that prints as exactly `text`.
    pub(crate) fn parse_signed(text: &str) -> Option<i64> {
        match text.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => text.parse().ok(),
            _ => None,
        }
    }

    /// The number that prints as exactly `text`.
    #[inline]
    pub(crate) fn parse_number(text: &str) -> Option<u64> {
        match text.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] => text.parse().ok(),
            _ => None,
        }
    }
}

impl From<u64> for Id {
    #[inline]
    fn from(number: u64) -> Self {
        Self(Repr::Number(number))
    }
}

macro_rules! id_from_integers {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Id {
            #[inline]
            fn from(number: $integer) -> Self {
                let text = || Repr::Text(number.to_string().into());
                Self(u64::try_from(number).ok().map_or_else(text, Repr::Number))
            }
        }
    )+};
}

id_from_integers!(u8, u16, u32, u128, usize, i8, i16, i32, i64, i128, isize);

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        let text = text.trim();
        Self(Self::parse_number(text).map_or_else(|| Repr::Text(text.into()), Repr::Number))
    }
}

impl From<String> for Id {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Id {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&Id> for Id {
    fn from(id: &Id) -> Self {
        id.clone()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Number(number) => number.fmt(f),
            Repr::Text(text) => text.fmt(f),
        }
    }
}
