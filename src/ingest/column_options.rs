//! The options that say how one column's cells are written.

use super::DateFormat;
use crate::TimeZone;

/// How to read one column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ColumnOptions {
    pub(super) nulls: Vec<String>,
    pub(super) list_separator: Option<String>,
    pub(super) date_format: Option<DateFormat>,
    pub(super) decimal_comma: Option<bool>,
    /// The zone of times without an offset.
    pub(super) time_zone: Option<TimeZone>,
    pub(super) last_wins: bool,
    /// Under a schema: the places of a decimal, and otherwise 0.
    pub(super) fixed_scale: Option<u8>,
    /// Whether earlier input listed items in another way than with commas.
    pub(super) doubts_commas: bool,
    /// Its header, if another column has that name in other letter case.
    pub(super) header: Option<String>,
}

impl ColumnOptions {
    /// Whether trimmed `text` is missing in a format that has no null of its own.
    #[inline]
    pub(super) fn is_missing(&self, text: &str) -> bool {
        spells_null(text) || self.names_null(text)
    }

    /// Whether the options name trimmed `text` as missing.
    #[inline]
    pub(super) fn names_null(&self, text: &str) -> bool {
        self.nulls.iter().any(|null| null.trim() == text)
    }

    /// Whether they name the same number, as `-1` does `-1.0`.
    pub(super) fn names_null_number(&self, text: &str) -> bool {
        fn whole(text: &str) -> &str {
            text.trim().trim_end_matches('0').strip_suffix('.').unwrap_or(text.trim())
        }
        self.nulls.iter().any(|null| whole(null) == whole(text))
    }

    pub(super) fn zone(&self) -> &TimeZone {
        static UTC: TimeZone = TimeZone::UTC;
        self.time_zone.as_ref().unwrap_or(&UTC)
    }
}

/// Whether trimmed `text` is how databases write a null as text.
#[inline]
pub(super) fn spells_null(text: &str) -> bool {
    matches!(text, "" | "\\N" | "NULL") || is_zero_date(text)
}

/// MySQL's `0000-00-00`, with or without a time of zeros.
#[inline]
pub(super) fn is_zero_date(text: &str) -> bool {
    text.strip_prefix("0000-00-00")
        .is_some_and(|clock| clock.bytes().all(|byte| b"0 T:.Z".contains(&byte)))
}
