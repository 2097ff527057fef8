//! Checks that batches can be held under a schema.

use foldhash::HashSet;

use crate::ErrorCategory;
use crate::value::Shape;
use crate::value::text::{Quoted, fold};
use crate::{AttributeSchema, Decimal, Kind, Schema};

impl Schema {
    /// Checks that an index can have this schema. Building with it does so too.
    ///
    /// # Errors
    ///
    /// If a name is blank or used twice, in any letter case, or an attribute's kind does not go
    /// with its shape or scale.
    pub fn check(&self) -> Result<(), SchemaError> {
        self.check_table(&self.attributes)?;
        let Some(events) = &self.events else { return Ok(()) };
        self.check_table(&events.columns)?;
        let kind_of = |name: &str| {
            let column = events.columns.iter().find(|column| fold(&column.name) == fold(name));
            column.filter(|column| column.shape == Shape::One).map(|column| column.kind)
        };
        if !matches!(kind_of(&events.time), Some(Kind::Date | Kind::Time)) {
            return Err(SchemaError::EventTime { name: events.time.clone() });
        }
        match &events.event_id {
            Some(name) if kind_of(name).is_none() || fold(name) == fold(&events.time) => {
                Err(SchemaError::EventId { name: name.clone() })
            }
            _ => Ok(()),
        }
    }

    /// Checks the attributes, or the events' columns.
    fn check_table(&self, columns: &[AttributeSchema]) -> Result<(), SchemaError> {
        let mut keys = HashSet::default();
        for name in [&self.id.name].into_iter().chain(columns.iter().map(|it| &it.name)) {
            if name.trim().is_empty() {
                return Err(SchemaError::BlankName);
            }
            if !keys.insert(fold(name)) {
                return Err(SchemaError::NameTwice { name: name.clone() });
            }
        }
        for &AttributeSchema { ref name, kind, scale, shape } in columns {
            if !can_hold(shape, kind) {
                return Err(SchemaError::Shape { attribute: name.clone(), kind, shape });
            }
            if scale > if kind == Kind::Decimal { Decimal::MAX_SCALE } else { 0 } {
                return Err(SchemaError::Scale { attribute: name.clone(), kind, scale });
            }
        }
        Ok(())
    }
}

/// Whether an attribute of this shape can have values of this kind.
pub(crate) fn can_hold(shape: Shape, kind: Kind) -> bool {
    matches!(
        (shape, kind),
        (Shape::One, _) | (_, Kind::Category) | (Shape::List, Kind::Exact | Kind::Int | Kind::Date)
    )
}

/// Why no index can have a [`Schema`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// The id's or an attribute's name is blank.
    #[error("the schema has a blank name; name the id and every attribute")]
    BlankName,
    /// Two attributes, or one and the id, have one name.
    #[error("the schema has the name {} twice; names match in any letter case", Quoted(name))]
    #[non_exhaustive]
    NameTwice {
        /// The later spelling.
        name: String,
    },
    /// The events' time is not a column with one date or time.
    #[error("the schema's events need a column {} that holds one date or time", Quoted(name))]
    #[non_exhaustive]
    EventTime {
        /// The name of the time column.
        name: String,
    },
    /// The events' id is not a column of its own with one value.
    #[error("the schema's events need a column {} that holds one id and no time", Quoted(name))]
    #[non_exhaustive]
    EventId {
        /// The name of the column of event ids.
        name: String,
    },
    /// A list or a column of tags has a kind that it cannot hold.
    #[error(
        "the schema gives {} {shape} of kind {kind}; a list is of kind category, exact, int or \
         date, and tags are of kind category",
        Quoted(attribute)
    )]
    #[non_exhaustive]
    Shape {
        /// The attribute's name.
        attribute: String,
        /// Its kind.
        kind: Kind,
        /// Its shape.
        shape: Shape,
    },
    /// A decimal has too many places, or another kind has any.
    #[error(
        "the schema gives the {kind} {} a scale of {scale}; only a decimal has one, of at most {}",
        Quoted(attribute),
        Decimal::MAX_SCALE
    )]
    #[non_exhaustive]
    Scale {
        /// The attribute's name.
        attribute: String,
        /// Its kind.
        kind: Kind,
        /// Its scale.
        scale: u8,
    },
}

impl SchemaError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadQuery
    }
}
