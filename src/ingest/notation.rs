//! Option values that say how a file is written. Each is checked when it is parsed.

use std::str::FromStr;

use std::fmt;

/// Text that is not the value of an option, such as a [`Delimiter`] or an [`Encoding`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotationError {
    /// Not a [`Delimiter`].
    #[error("expected `tab`, or one ASCII character that is not a quote or a line end")]
    Delimiter,
    /// Not an [`Encoding`].
    #[error("expected an encoding such as utf-8, utf-16le, windows-1252, gbk or shift_jis")]
    Encoding,
    /// Not a [`DateFormat`](super::DateFormat).
    #[error("expected a strftime pattern with a year, a month and a day, such as %d/%m/%Y")]
    DateFormat,
    /// Not a [`Quoting`].
    #[error("expected csv, none or backslash")]
    Quoting,
    /// Not a [`LastRow`](super::LastRow).
    #[error("expected keep or skip")]
    LastRow,
}

/// The character between cells. It parses from itself, and a tab also from `tab` or `\t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(super) u8);

impl Delimiter {
    /// `,`
    pub const COMMA: Self = Self(b',');
    /// `;`
    pub const SEMICOLON: Self = Self(b';');
    /// A tab.
    pub const TAB: Self = Self(b'\t');

    pub(super) fn label(self) -> String {
        char::from(self.0).into()
    }
}

impl FromStr for Delimiter {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self::TAB),
            &[byte] if !b"\0\"\r\n".contains(&byte) => Ok(Self(byte)),
            _ => Err(NotationError::Delimiter),
        }
    }
}

/// A text encoding. It parses from the labels that browsers know, such as `gbk` or `latin1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(text.as_bytes());
        encoding.map(Self).ok_or(NotationError::Encoding)
    }
}

/// How a cell holds a delimiter, a quote or a line end. It parses from and prints as `csv`, `none`
/// or `backslash`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quoting {
    /// In double quotes, with each quote doubled.
    Csv,
    /// It cannot. Quotes are text.
    None,
    /// After a backslash, as PostgreSQL's COPY and MySQL write.
    Backslash,
}

impl FromStr for Quoting {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = [Self::Csv, Self::None, Self::Backslash];
        all.into_iter().find(|quoting| quoting.to_string() == text).ok_or(NotationError::Quoting)
    }
}

impl fmt::Display for Quoting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Csv => "csv",
            Self::None => "none",
            Self::Backslash => "backslash",
        })
    }
}
