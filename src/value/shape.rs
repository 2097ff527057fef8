//! Whether an attribute holds one value or several.

use std::fmt;

/// How many values a profile can have for an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Shape {
    /// At most one.
    One,
    /// Any number of texts, integers or dates.
    List,
    /// Any number of categories, each of which is also a tag.
    Tags,
}

impl Shape {
    pub(crate) const ALL: [Self; 3] = [Self::One, Self::List, Self::Tags];
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::One => "one value",
            Self::List => "a list",
            Self::Tags => "tags",
        })
    }
}
