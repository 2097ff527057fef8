//! Builds an index from profiles given one at a time.

use std::fmt;

use crate::index::write::stage::{Draft, IdList, Profiles, Staged, Typing};
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;
use crate::value::texts::Interner;
use crate::{Id, IdMatching, Kind, Value};

/// The name of the column that has the tags which belong to no other.
const LOOSE_TAGS: &str = "";

/// Collects profiles for a [`TagIndex`]. Made by [`TagIndex::builder`].
///
/// Ids come in any order, and what is said of one id in several calls adds up. An attribute's
/// kind follows its values, widening from flag to int, decimal and float, or from date to time,
/// unless it is [declared](Self::declare). Each distinct value is held once, and each use of it
/// takes 1 to 8 bytes. A call that fails changes nothing.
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
    /// A builder whose index matches ids by this rule, where [`TagIndex::builder`] has the usual one.
    ///
    /// ```
    /// use ewah::{IdMatching, index::Builder};
    ///
    /// let mut builder = Builder::with_id_matching(IdMatching::Exact);
    /// builder.profile("Ann@example.com")?;
    /// builder.profile("ann@example.com")?;
    /// assert_eq!(builder.build()?.len(), 2);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    pub fn with_id_matching(matching: IdMatching) -> Self {
        Self { profiles: Profiles::new(matching), ..Self::default() }
    }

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
        let tags = Vec::from_iter(tags);
        for tag in &tags {
            named(tag.as_ref())?;
        }
        if !tags.is_empty() {
            self.check_room(LOOSE_TAGS)?;
        }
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
        Ok(ProfileBuilder { record: self.add_record(&id.into())?, builder: self })
    }

    /// Creates an attribute ahead of its values: to have it even if no profile does, to fix its
    /// kind, or to make it [`Kind::Exact`].
    ///
    /// The kind then holds in later edits too. A number of another kind is taken if it is the same
    /// number, as 1 is a true flag and 2.0 an int, and is otherwise an error. A declared float takes
    /// every number, rounded if need be.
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
        self.start(named(name)?, kind, shape, Typing::Declared)?;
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
    /// If a profile has two values for a one-valued attribute, or a tag has a flag's name.
    pub fn build(self) -> Result<TagIndex, IndexError> {
        TagIndex::from_staged(self.into_staged())
    }

    pub(in crate::index) fn ids(&self) -> &IdList {
        &self.profiles.ids
    }

    /// Adds a profile, and returns a number for [`record`](Self::record).
    pub(in crate::index) fn add_record(&mut self, id: &Id) -> Result<u32, IndexError> {
        self.profiles.push(id)
    }

    pub(in crate::index) fn record(&mut self, record: u32) -> ProfileBuilder<'_> {
        ProfileBuilder { builder: self, record }
    }

    pub(in crate::index) fn into_staged(self) -> Staged {
        let columns = self.columns.into_iter().map(Draft::finish).collect();
        Staged { profiles: self.profiles, columns, last_wins: self.last_wins, ..Staged::default() }
    }

    /// Adds an attribute that has no values yet, and whose name is not in use.
    pub(in crate::index) fn start(
        &mut self,
        name: &str,
        kind: Kind,
        shape: Shape,
        typing: Typing,
    ) -> Result<(), IndexError> {
        self.insert(name, Draft::new(name, kind, shape, typing)?)
    }

    fn insert(&mut self, name: &str, column: Draft) -> Result<(), IndexError> {
        let key = fold(name);
        self.check_room(&key)?;
        self.names.intern(&key);
        self.columns.push(column);
        Ok(())
    }

    /// Checks that the column with this folded name exists or can be added.
    fn check_room(&self, key: &str) -> Result<(), IndexError> {
        if self.columns.len() == TagIndex::MAX_ATTRIBUTES && self.names.find(key).is_none() {
            return Err(IndexError::TooManyAttributes);
        }
        Ok(())
    }

    fn loose_tags(&mut self) -> Result<&mut Draft, IndexError> {
        let column = self.names.find(LOOSE_TAGS).map_or(self.columns.len(), |code| code as usize);
        if column == self.columns.len() {
            self.start(LOOSE_TAGS, Kind::Category, Shape::Tags, Typing::Widening)?;
        }
        Ok(&mut self.columns[column])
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
        self.builder.loose_tags()?.tag(self.record, name);
        Ok(self)
    }

    /// Gives a one-valued attribute its value. Blank text and floats that are not finite are
    /// missing values.
    ///
    /// # Errors
    ///
    /// If the name is blank or is a list's, the value's kind does not go with the earlier or the
    /// declared one, or the attribute would need floats that round one of its values.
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
        let value = Some(value).filter(|it| !matches!(it, Value::Float(f) if !f.is_finite()));
        let zone = &crate::TimeZone::UTC;
        let (builder, name) = (&mut *self.builder, named(attribute)?);
        if let Some(column) = builder.names.find(&fold(name)) {
            builder.columns[column as usize].give(
                self.record,
                value,
                shape,
                zone,
                &builder.profiles,
            )?;
        } else {
            let mut column = Draft::new(name, Kind::Category, shape, Typing::Inferred)?;
            column.give(self.record, value, shape, zone, &builder.profiles)?;
            builder.insert(name, column)?;
        }
        Ok(self)
    }
}

pub(in crate::index) fn named(name: &str) -> Result<&str, IndexError> {
    Some(name.trim()).filter(|name| !name.is_empty()).ok_or(IndexError::BlankName)
}
