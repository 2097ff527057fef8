//! The choices for an event that is given again.

use std::fmt;
use std::str::FromStr;

use super::{Expected, ParseValueError};

/// What becomes of an event that equals one from an earlier load, in a log without event ids. It
/// parses from `stop`, `keep` or `skip`.
///
/// Equal events within one load are always all kept.
///
/// ```
/// use ewah::index::Repeats;
///
/// assert_eq!("skip".parse(), Ok(Repeats::Skip));
/// assert_eq!("drop".parse::<Repeats>().unwrap_err().to_string(), "expected keep, skip or stop");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeats {
    /// It is an error, since the same data may have been sent twice.
    #[default]
    Stop,
    /// It happened again, and counts again.
    Keep,
    /// It was sent again. An event is held as often as the load that has it most often.
    Skip,
}

impl FromStr for Repeats {
    type Err = ParseValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "stop" => Ok(Self::Stop),
            "keep" => Ok(Self::Keep),
            "skip" => Ok(Self::Skip),
            _ => Err(ParseValueError(Expected::Repeats)),
        }
    }
}

impl fmt::Display for Repeats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Stop => "stop",
            Self::Keep => "keep",
            Self::Skip => "skip",
        })
    }
}
