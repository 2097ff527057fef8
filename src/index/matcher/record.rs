//! A profile that is in no index.

use crate::batch::IntoValue;
use crate::index::IndexError;
use crate::index::write::value_of;
use crate::value::Shape;
use crate::{Id, Value};

/// A profile that is in no index, for [`Matcher::matching_record`](super::Matcher::matching_record).
///
/// Names and kinds are checked when it is matched. An attribute that it is not given is missing.
///
/// ```
/// use ewah::index::Record;
///
/// let mut visitor = Record::new("session-81");
/// visitor.tag("mobile").set("age", 31)?.push("languages", "Rust")?;
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    pub(super) id: Id,
    pub(super) tags: Vec<String>,
    /// In the order given.
    pub(super) values: Vec<(String, Shape, Option<Value>)>,
}

impl Record {
    /// A record with no tags or values. Its id matters only to conditions on ids, such as `@bucket`.
    pub fn new(id: impl Into<Id>) -> Self {
        Self { id: id.into(), tags: Vec::new(), values: Vec::new() }
    }

    /// Gives it a tag, which may be one that no profile has, or makes a flag true.
    pub fn tag(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.tags.push(name.as_ref().to_owned());
        self
    }

    /// Gives a one-valued attribute its value, in place of any earlier one. `None`, blank text and
    /// NaN are missing values.
    ///
    /// # Errors
    ///
    /// If the value is one that no attribute can hold.
    pub fn set(&mut self, attribute: &str, value: impl IntoValue) -> Result<&mut Self, IndexError> {
        self.values.push((attribute.to_owned(), Shape::One, value_of(attribute, value)?));
        Ok(self)
    }

    /// Adds an item, text or a date, to a list.
    ///
    /// # Errors
    ///
    /// As for [`set`](Self::set).
    pub fn push(&mut self, attribute: &str, item: impl IntoValue) -> Result<&mut Self, IndexError> {
        self.values.push((attribute.to_owned(), Shape::List, value_of(attribute, item)?));
        Ok(self)
    }
}
