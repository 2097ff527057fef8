//! Builds an index from profiles given one at a time.

use std::fmt::{self, Write};

use super::batch::{Batch, Cells, Column, IdList, Interner, Numbers, Profiles, Values};
use super::{IndexError, Shape, TagIndex};
use crate::value::text::fold;
use crate::{Id, Kind, Value};

/// Collects profiles for a [`TagIndex`]. Made by [`TagIndex::builder`].
///
/// Ids come in any order, and what is said of one id in several calls adds up. An attribute's
/// kind follows its values, widening from flag to int, decimal and float, or from date to time.
/// Each distinct value is held once, and each use of it takes 1 to 8 bytes.
///
/// ```
/// use ewah::TagIndex;
///
/// let mut builder = TagIndex::builder();
/// builder.add("u-17", ["programmer"])?.set("age", 31)?.set("hair", "long")?;
/// builder.profile("u-18")?.set("age", 45)?.push("languages", "Rust")?.push("languages", "C")?;
/// let index = builder.build()?;
///
/// assert_eq!(index.select("age < 40 AND hair = long OR languages = rust")?.count(), 2);
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Default)]
pub struct Builder {
    profiles: Profiles,
    /// Folded names, whose codes are places in `columns`.
    names: Interner,
    columns: Vec<Draft>,
    last_wins: bool,
}

impl Builder {
    /// Adds a profile with these tags, and returns it for more to be said.
    ///
    /// # Errors
    ///
    /// If the id or a tag is blank, or the index is full.
    pub fn add(
        &mut self,
        id: impl Into<Id>,
        tags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<ProfileBuilder<'_>, IndexError> {
        let mut profile = self.profile(id)?;
        for tag in tags {
            profile.tag(tag)?;
        }
        Ok(profile)
    }

    /// Adds a profile, and returns it for its tags and values to be given.
    ///
    /// # Errors
    ///
    /// If the id is blank, or the index is full.
    pub fn profile(&mut self, id: impl Into<Id>) -> Result<ProfileBuilder<'_>, IndexError> {
        Ok(ProfileBuilder { record: self.profiles.push(&id.into())?, builder: self })
    }

    /// Creates an attribute ahead of its values: to have it even if no profile does, to start it
    /// at a wider kind, or to make it [`Kind::Exact`].
    ///
    /// # Errors
    ///
    /// If the name is blank or in use, or a list is not of text or dates.
    pub fn declare(
        &mut self,
        name: &str,
        kind: Kind,
        shape: Shape,
    ) -> Result<&mut Self, IndexError> {
        if self.names.find(&fold(name)).is_some() {
            return Err(IndexError::NameTaken { name: name.to_owned() });
        }
        self.column(named(name)?, kind, shape)?.declared = true;
        Ok(self)
    }

    /// Lets a later value of a one-valued attribute replace an earlier, which otherwise is an error.
    pub fn last_wins(&mut self, last_wins: bool) -> &mut Self {
        self.last_wins = last_wins;
        self
    }

    /// Makes the index, in time linear in the values given, plus a sort of the distinct ones.
    ///
    /// # Errors
    ///
    /// If a profile has two values for a one-valued attribute, or a tag has an attribute's name.
    pub fn build(self) -> Result<TagIndex, IndexError> {
        TagIndex::from_batch(self.into_batch())
    }

    pub(super) fn ids(&self) -> &IdList {
        &self.profiles.ids
    }

    /// The profile of the call to [`profile`](Self::profile) that has this number, counted from 0.
    pub(super) fn record(&mut self, record: u32) -> ProfileBuilder<'_> {
        ProfileBuilder { builder: self, record }
    }

    pub(super) fn into_batch(self) -> Batch {
        let columns = self.columns.into_iter().map(Draft::finish).collect();
        Batch { profiles: self.profiles, columns, last_wins: self.last_wins, ..Batch::default() }
    }

    /// The column of this name, which starts at `kind` if it is new.
    fn column(&mut self, name: &str, kind: Kind, shape: Shape) -> Result<&mut Draft, IndexError> {
        let key = fold(name);
        let place = match self.names.find(&key) {
            Some(place) => place,
            None if self.columns.len() == TagIndex::MAX_ATTRIBUTES => {
                return Err(IndexError::TooManyAttributes);
            }
            None => {
                self.columns.push(Draft::new(name, kind, shape)?);
                self.names.intern(&key)
            }
        };
        let column = &mut self.columns[place as usize];
        if (column.shape == Shape::One) != (shape == Shape::One) {
            return Err(IndexError::MixedShapes {
                attribute: column.name.clone(),
                held: column.shape,
                given: shape,
            });
        }
        Ok(column)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("profiles", &self.profiles.ids.len())
            .finish_non_exhaustive()
    }
}

/// One profile of a [`Builder`]. A call that fails adds nothing.
#[derive(Debug)]
pub struct ProfileBuilder<'a> {
    builder: &'a mut Builder,
    record: u32,
}

impl ProfileBuilder<'_> {
    /// Gives the profile a tag.
    ///
    /// # Errors
    ///
    /// If the name is blank.
    pub fn tag(&mut self, name: impl AsRef<str>) -> Result<&mut Self, IndexError> {
        let name = named(name.as_ref())?;
        let tags = self.builder.column("", Kind::Category, Shape::Tags)?;
        tags.cells.push(self.record, tags.texts.intern(name));
        Ok(self)
    }

    /// Gives a one-valued attribute its value. Blank text and floats that are not finite are
    /// missing values.
    ///
    /// # Errors
    ///
    /// If the name is blank or is a list's, or the value's kind does not go with the earlier ones.
    pub fn set(
        &mut self,
        attribute: &str,
        value: impl Into<Value>,
    ) -> Result<&mut Self, IndexError> {
        self.give(attribute, &value.into(), Shape::One)
    }

    /// Adds an item, text or a date, to a list.
    ///
    /// # Errors
    ///
    /// If the name is blank or is not a list's, or the item's kind is not the list's.
    pub fn push(
        &mut self,
        attribute: &str,
        item: impl Into<Value>,
    ) -> Result<&mut Self, IndexError> {
        self.give(attribute, &item.into(), Shape::List)
    }

    fn give(
        &mut self,
        attribute: &str,
        value: &Value,
        shape: Shape,
    ) -> Result<&mut Self, IndexError> {
        let missing = Value::Text(String::new());
        let value =
            if matches!(value, Value::Float(f) if !f.is_finite()) { &missing } else { value };
        let column = self.builder.column(named(attribute)?, value.kind(), shape)?;
        let code = column.code(value)?;
        column.cells.push(self.record, code);
        Ok(self)
    }
}

pub(super) fn named(name: &str) -> Result<&str, IndexError> {
    Some(name.trim()).filter(|name| !name.is_empty()).ok_or(IndexError::BlankName)
}

/// A column so far. Values of every kind get their codes by how they print.
struct Draft {
    name: String,
    shape: Shape,
    exact: bool,
    declared: bool,
    texts: Interner,
    numbers: Option<Numbers>,
    cells: Cells,
    printed: String,
}

impl Draft {
    fn new(name: &str, kind: Kind, shape: Shape) -> Result<Self, IndexError> {
        let draft = Self {
            name: name.to_owned(),
            shape,
            exact: kind == Kind::Exact,
            declared: false,
            texts: Interner::default(),
            numbers: Numbers::new(kind),
            cells: Cells::default(),
            printed: String::new(),
        };
        draft.check_item(kind).map(|()| draft)
    }

    fn check_item(&self, kind: Kind) -> Result<(), IndexError> {
        match (self.shape, kind) {
            (Shape::One, _) | (_, Kind::Category) | (Shape::List, Kind::Exact | Kind::Date) => {
                Ok(())
            }
            _ => Err(IndexError::ListKind { attribute: self.name.clone(), kind }),
        }
    }

    /// Missing values say nothing of the kind, so the first other value sets it.
    fn settle_kind(&mut self, kind: Kind) {
        let texts = self.texts.texts();
        if !self.declared
            && self.numbers.is_none()
            && let Some(mut numbers) = Numbers::new(kind)
            && texts.iter().all(|text| text.trim().is_empty())
        {
            texts.iter().for_each(|_| numbers.push_missing());
            self.numbers = Some(numbers);
        }
    }

    fn code(&mut self, value: &Value) -> Result<u32, IndexError> {
        self.check_item(value.kind())?;
        self.settle_kind(value.kind());
        let mixed = |held| IndexError::MixedKinds {
            attribute: self.name.clone(),
            held,
            given: value.kind(),
        };
        let Some(numbers) = &mut self.numbers else {
            let Value::Text(text) = value else {
                return Err(mixed(if self.exact { Kind::Exact } else { Kind::Category }));
            };
            return Ok(self.texts.intern(text));
        };
        self.printed.clear();
        write!(self.printed, "{}{value}", value.kind() as u8)
            .expect("writing to a string cannot fail");
        if let Some(code) = self.texts.find(&self.printed) {
            return Ok(code);
        }
        match value {
            Value::Text(text) if text.trim().is_empty() => numbers.push_missing(),
            _ if numbers.push(value) => {}
            _ => return Err(mixed(numbers.kind())),
        }
        Ok(self.texts.intern(&self.printed))
    }

    fn finish(self) -> Column {
        let texts = || Values::Texts {
            texts: self.texts.into_texts(),
            missing: Vec::new(),
            exact: self.exact,
        };
        let values = self.numbers.map_or_else(texts, Values::Numbers);
        Column {
            name: self.name,
            shape: self.shape,
            has_offsets: false,
            is_declared: false,
            values,
            cells: self.cells,
        }
    }
}
