//! What an index holds: its id, its attributes and its time zone.

#[cfg(feature = "serde")]
mod written;

use super::{IdMatching, Kind, Shape, TimeZone};

/// The id, the attributes, the time zone and the events' columns of an index.
///
/// An index that is built with a schema has exactly its attributes, and no edit adds or widens one.
/// So parts that are built apart with one schema always merge.
///
/// With serde it is JSON that a person can edit. What is left out has its default: an id named
/// `id` with the `usual` matching, no zone, the kind `category`, a scale of 0 and the shape `one`.
///
/// ```
/// use ewah::{Kind, Schema};
///
/// let schema = Schema::new("user").attribute("zip", Kind::Exact).decimal("spend", 2).tags("labels");
/// assert_eq!(schema.attributes[1].scale, 2);
/// schema.check()?;
/// # Ok::<(), ewah::batch::SchemaError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schema {
    /// The ids.
    pub id: IdSchema,
    /// Where days begin, and the zone of times without an offset.
    pub time_zone: Option<TimeZone>,
    /// The attributes, in order.
    pub attributes: Vec<AttributeSchema>,
    /// The log, if there is one.
    pub events: Option<EventSchema>,
}

impl Schema {
    /// A schema whose ids have this name and the usual matching, with no zone and no attribute yet.
    pub fn new(id_name: impl Into<String>) -> Self {
        let id = IdSchema { name: id_name.into(), matching: IdMatching::Usual, numbered: false };
        Self { id, time_zone: None, attributes: Vec::new(), events: None }
    }

    /// Sets when two texts are one id.
    #[must_use]
    pub fn id_matching(mut self, matching: IdMatching) -> Self {
        self.id.matching = matching;
        self
    }

    /// Sets whether the rows of a file that lacks the id's column are numbered from 1.
    #[must_use]
    pub fn numbered(mut self, numbered: bool) -> Self {
        self.id.numbered = numbered;
        self
    }

    /// Sets the time zone.
    #[must_use]
    pub fn time_zone(mut self, zone: TimeZone) -> Self {
        self.time_zone = Some(zone);
        self
    }

    /// Adds an attribute that holds one value. For a decimal, see [`decimal`](Self::decimal).
    #[must_use]
    pub fn attribute(self, name: impl Into<String>, kind: Kind) -> Self {
        self.with(AttributeSchema::new(name, kind, Shape::One))
    }

    /// Adds an attribute that holds one decimal with `scale` places.
    #[must_use]
    pub fn decimal(self, name: impl Into<String>, scale: u8) -> Self {
        self.with(AttributeSchema {
            scale,
            ..AttributeSchema::new(name, Kind::Decimal, Shape::One)
        })
    }

    /// Adds an attribute that holds a list of text, of integers or of dates.
    #[must_use]
    pub fn list(self, name: impl Into<String>, kind: Kind) -> Self {
        self.with(AttributeSchema::new(name, kind, Shape::List))
    }

    /// Adds an attribute whose items are also tags.
    #[must_use]
    pub fn tags(self, name: impl Into<String>) -> Self {
        self.with(AttributeSchema::new(name, Kind::Category, Shape::Tags))
    }

    /// Adds a log of events.
    #[must_use]
    pub fn events(mut self, events: EventSchema) -> Self {
        self.events = Some(events);
        self
    }

    fn with(mut self, attribute: AttributeSchema) -> Self {
        self.attributes.push(attribute);
        self
    }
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

/// The log of a [`Schema`].
///
/// ```
/// use ewah::{AttributeSchema, EventSchema, Kind, Schema, index::Shape};
///
/// let orders = EventSchema::new("time", Kind::Time)
///     .event_id("order", Kind::Exact)
///     .column(AttributeSchema::new("items", Kind::Int, Shape::One));
/// Schema::new("user").events(orders).check()?;
/// # Ok::<(), ewah::batch::SchemaError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventSchema {
    /// The name of the column that has each event's date or time.
    pub time: String,
    /// The name of the column that tells an event which was sent twice, if there is one.
    pub event_id: Option<String>,
    /// The columns in order, with those two among them.
    pub columns: Vec<AttributeSchema>,
}

impl EventSchema {
    /// A log whose only column so far is that of its times, or of its dates.
    pub fn new(time: impl Into<String>, kind: Kind) -> Self {
        let time = time.into();
        Self { columns: vec![AttributeSchema::new(&time, kind, Shape::One)], time, event_id: None }
    }

    /// Adds the column of the events' own ids.
    #[must_use]
    pub fn event_id(mut self, name: impl Into<String>, kind: Kind) -> Self {
        let column = AttributeSchema::new(name, kind, Shape::One);
        self.event_id = Some(column.name.clone());
        self.column(column)
    }

    /// Adds a column.
    #[must_use]
    pub fn column(mut self, column: AttributeSchema) -> Self {
        self.columns.push(column);
        self
    }
}

/// One attribute of a [`Schema`], or one column of its events.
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

impl AttributeSchema {
    /// An attribute with a scale of 0.
    pub fn new(name: impl Into<String>, kind: Kind, shape: Shape) -> Self {
        Self { name: name.into(), kind, scale: 0, shape }
    }
}
