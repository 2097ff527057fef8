//! Rows of totals at the end of a table.

use std::str::FromStr;

use super::NotationError;

/// What to do with a last row that is labelled as a total. It parses from `keep` or `skip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastRow {
    /// It is a profile.
    Keep,
    /// It is left out.
    Skip,
}

impl FromStr for LastRow {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "keep" => Ok(Self::Keep),
            "skip" => Ok(Self::Skip),
            _ => Err(NotationError::LastRow),
        }
    }
}
