//! What an index holds: its id, its attributes and its time zone.

use super::{IdMatching, Kind, Shape, TimeZone};

/// The id, the attributes and the time zone of an index.
///
/// An index that is built with a schema has exactly its attributes, and no edit adds or widens one.
/// So parts that are built apart with one schema always merge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schema {
    /// The ids.
    pub id: IdSchema,
    /// Where days begin, and the zone of times without an offset.
    pub time_zone: Option<TimeZone>,
    /// The attributes, in order.
    pub attributes: Vec<AttributeSchema>,
}

/// The ids of a [`Schema`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IdSchema {
    /// The name of their column.
    pub name: String,
    /// When two texts are one id.
    pub matching: IdMatching,
    /// Whether the rows of a file that lacks that column are numbered from 1.
    pub numbered: bool,
}

/// One attribute of a [`Schema`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttributeSchema {
    /// The name.
    pub name: String,
    /// The kind of its values.
    pub kind: Kind,
    /// A decimal's places, and otherwise 0.
    pub scale: u8,
    /// Whether it holds one value, a list or tags.
    pub shape: Shape,
}
