//! Option values that say how a file is written. Each is checked when it is parsed.

use std::fmt;
use std::str::FromStr;

use crate::ErrorCategory;

/// Text that is not the value of an option, such as a [`Delimiter`] or an [`Encoding`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotationError {
    /// Not a [`Delimiter`].
    #[error(
        "expected `tab`, `whitespace`, or one ASCII character that is not a quote or a line end"
    )]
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

impl NotationError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadQuery
    }
}

/// What stands between cells. A character parses from itself, a tab also from `tab` or `\t`, Hive's
/// control character from `\x01`, and [`WHITESPACE`](Self::WHITESPACE) from `whitespace`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter([u8; 2]);

impl Delimiter {
    /// `,`
    pub const COMMA: Self = Self::of(b',');
    /// `;`
    pub const SEMICOLON: Self = Self::of(b';');
    /// A tab.
    pub const TAB: Self = Self::of(b'\t');
    /// Any run of spaces and tabs. Those at the ends of a line are ignored.
    pub const WHITESPACE: Self = Self(*b" \t");
    pub(super) const BAR: Self = Self::of(b'|');
    pub(super) const CONTROL_A: Self = Self::of(1);

    const fn of(byte: u8) -> Self {
        Self([byte; 2])
    }

    /// The bytes that end a cell, which differ only for whitespace.
    #[inline]
    pub(super) fn bytes(self) -> [u8; 2] {
        self.0
    }

    /// Whether databases use it in their text dumps, in which a quote is text.
    pub(super) fn is_used_by_dumps(self) -> bool {
        self == Self::TAB || self == Self::CONTROL_A
    }

    pub(super) fn label(self) -> String {
        match self {
            Self::WHITESPACE => "whitespace".to_owned(),
            Self::CONTROL_A => "\\x01".to_owned(),
            Self([byte, _]) => char::from(byte).into(),
        }
    }
}

impl FromStr for Delimiter {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self::TAB),
            b"whitespace" => Ok(Self::WHITESPACE),
            b"\\x01" | b"\\001" => Ok(Self::CONTROL_A),
            &[byte] if !b"\0\"\r\n".contains(&byte) => Ok(Self::of(byte)),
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
    /// After a backslash, as PostgreSQL's COPY and MySQL write. Double quotes may enclose a cell
    /// too, unless the delimiter is a tab or `\x01`.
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
