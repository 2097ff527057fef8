//! Builds an index from profiles that a program gives.

mod batches;
mod events;

use std::fmt;

pub(in crate::index) use batches::attributes_of;
pub use events::EventBuilder;

use crate::batch::{IntoValue, Parents};
use crate::index::write::stage::{Draft, IdList, Names, Profiles, Staged, Typing, zone_or_utc};
use crate::index::{EventOptions, IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{AttributeSchema, Id, IdMatching, Kind, Schema, TimeZone, Value};

/// The name of the column that has the tags which belong to no other.
const LOOSE_TAGS: &str = "";

/// Collects profiles for a [`TagIndex`]. Made by [`TagIndex::builder`].
///
/// Ids come in any order, and what is said of one id in several calls adds up. An attribute's
/// kind follows its values, widening from flag to int, decimal and float, or from date to time,
/// unless it is [declared](Self::declare). Each use of a value takes 1 to 8 bytes, or 16 more in an
/// attribute with over 65,536 distinct numbers. A call that fails changes nothing.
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
    /// One for each of the `columns`.
    names: Names,
    columns: Vec<Draft>,
    /// The positions of the columns that began as a field that was `None`, and so of no known type.
    possible_structs: Vec<usize>,
    last_wins: bool,
    id_name: Option<String>,
    time_zone: Option<TimeZone>,
    /// The one that it is fixed to.
    schema: Option<Schema>,
    /// It has a record for each event.
    events: Option<Box<Self>>,
    event_options: EventOptions,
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

    /// A builder whose index has exactly this schema, now and after every edit. Tags can still be
    /// given. A builder is given every id, so it ignores [`numbered`](Schema::numbered).
    ///
    /// ```
    /// use ewah::{Kind, Schema, index::Builder};
    ///
    /// let schema = Schema::new("user").attribute("age", Kind::Int);
    /// let mut builder = Builder::with_schema(&schema)?;
    /// assert!(builder.profile(1001)?.set("age", 31.5).is_err());
    /// assert_eq!(builder.build()?.schema()?, schema);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the schema fails its [check](Schema::check), or has too many attributes.
    pub fn with_schema(schema: &Schema) -> Result<Self, IndexError> {
        schema.check()?;
        let mut builder = Self::with_id_matching(schema.id.matching);
        for &AttributeSchema { ref name, kind, scale, shape } in &schema.attributes {
            builder.start(name.trim(), kind, shape, Typing::Fixed { scale })?;
        }
        builder.id_name(&schema.id.name)?;
        Ok(Self { time_zone: schema.time_zone.clone(), schema: Some(schema.clone()), ..builder })
    }

    /// Names the ids, for queries such as `user = 1001` and for their column among the rows.
    ///
    /// # Errors
    ///
    /// If the name is blank or an attribute's.
    pub fn id_name(&mut self, name: &str) -> Result<&mut Self, IndexError> {
        self.id_name = Some(self.free_name(name)?.to_owned());
        Ok(self)
    }

    /// Sets where the index's days begin. Local times, and dates among times, that are given from
    /// now on are read in this zone, so call it first.
    pub fn time_zone(&mut self, zone: TimeZone) -> &mut Self {
        self.time_zone = Some(zone);
        self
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
        if !tags.is_empty() && self.names.look_up(LOOSE_TAGS).is_none() {
            self.check_new(LOOSE_TAGS)?;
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
    /// If the name is blank or in use, there is a schema, or a list is not of text, integers or
    /// dates.
    pub fn declare(
        &mut self,
        name: &str,
        kind: Kind,
        shape: Shape,
    ) -> Result<&mut Self, IndexError> {
        self.start(self.free_name(name)?, kind, shape, Typing::Declared)?;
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
    /// If a profile has two values for a one-valued attribute, a tag has a flag's name, an event
    /// has no time, or two different events have one event id.
    pub fn build(mut self) -> Result<TagIndex, IndexError> {
        match self.events.take() {
            Some(events) => self.build_with_events(*events),
            None => TagIndex::from_staged(self.into_staged()),
        }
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

    /// Notes that the times of an attribute, if there is one, were written with offsets.
    pub(in crate::index) fn note_offsets(&mut self, attribute: &str) {
        if let Some(name) = self.names.find(attribute) {
            self.columns[name.position()].note_offsets();
        }
    }

    pub(in crate::index) fn into_staged(self) -> Staged {
        let Self { profiles, last_wins, id_name, time_zone, schema, .. } = self;
        let (parents, mut columns) = (Parents::of(self.names.spellings()), Vec::new());
        for (name, draft) in self.names.iter().zip(self.columns) {
            let is_struct = draft.is_open()
                && parents.contains(self.names.spelling(name))
                && self.possible_structs.contains(&name.position());
            if !is_struct {
                columns.push(draft.finish());
            }
        }
        Staged { profiles, columns, id_name, last_wins, time_zone, schema, ..Staged::default() }
    }

    /// Adds an attribute that has no values yet, and whose name is not in use.
    pub(in crate::index) fn start(
        &mut self,
        name: &str,
        kind: Kind,
        shape: Shape,
        typing: Typing,
    ) -> Result<(), IndexError> {
        self.add_column(name, Draft::new(name, kind, shape, typing)?)
    }

    fn add_column(&mut self, name: &str, column: Draft) -> Result<(), IndexError> {
        self.check_new(name)?;
        self.names.intern(name);
        self.columns.push(column);
        Ok(())
    }

    /// Checks that a column, which is not there yet, can be added.
    fn check_new(&self, name: &str) -> Result<(), IndexError> {
        if self.id_name.as_deref().is_some_and(|id_name| fold(id_name) == fold(name)) {
            return Err(IndexError::NameTaken { name: name.to_owned() });
        }
        if self.schema.is_some() && name != LOOSE_TAGS {
            return Err(IndexError::not_in_schema(name, self.names.spellings()));
        }
        if self.columns.len() == TagIndex::MAX_ATTRIBUTES {
            return Err(IndexError::TooManyAttributes);
        }
        Ok(())
    }

    /// The name, trimmed, if it is not blank and no attribute has it.
    fn free_name<'a>(&self, name: &'a str) -> Result<&'a str, IndexError> {
        match self.names.find(named(name)?) {
            Some(_) => Err(IndexError::NameTaken { name: name.to_owned() }),
            None => named(name),
        }
    }

    fn loose_tags(&mut self) -> Result<&mut Draft, IndexError> {
        let column = self.names.look_up(LOOSE_TAGS).map_or(self.columns.len(), |it| it.position());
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

    /// Gives a one-valued attribute its value. `None`, blank text and NaN are missing values.
    ///
    /// # Errors
    ///
    /// If the name is blank, is a list's or is not in the schema, the value is out of range, its
    /// kind does not go with the earlier or the declared one, or the attribute would need floats
    /// that round one of its values.
    pub fn set(&mut self, attribute: &str, value: impl IntoValue) -> Result<&mut Self, IndexError> {
        self.give(attribute, value_of(attribute, value)?, Shape::One)
    }

    /// Adds an item to a list: text, an integer or a date.
    ///
    /// # Errors
    ///
    /// If the name is blank or is not a list's, or the item's kind is not the list's.
    pub fn push(&mut self, attribute: &str, item: impl IntoValue) -> Result<&mut Self, IndexError> {
        self.give(attribute, value_of(attribute, item)?, Shape::List)
    }

    fn give(
        &mut self,
        attribute: &str,
        value: Option<Value>,
        shape: Shape,
    ) -> Result<&mut Self, IndexError> {
        let value =
            value.as_ref().filter(|it| !matches!(it, Value::Float(float) if float.is_nan()));
        let (builder, name) = (&mut *self.builder, named(attribute)?);
        let (zone, profiles) = (zone_or_utc(builder.time_zone.as_ref()), &builder.profiles);
        if let Some(name) = builder.names.look_up(name) {
            builder.columns[name.position()].give(self.record, value, shape, zone, profiles)?;
        } else {
            let mut column = Draft::new(name, Kind::Category, shape, Typing::Inferred)?;
            column.give(self.record, value, shape, zone, profiles)?;
            builder.add_column(name, column)?;
        }
        Ok(self)
    }
}

pub(in crate::index) fn named(name: &str) -> Result<&str, IndexError> {
    Some(name.trim()).filter(|name| !name.is_empty()).ok_or(IndexError::BlankName)
}

pub(in crate::index) fn value_of(
    attribute: &str,
    value: impl IntoValue,
) -> Result<Option<Value>, IndexError> {
    value.into_value().map_err(|problem| IndexError::Value { attribute: attribute.into(), problem })
}
