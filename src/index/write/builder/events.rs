//! Gives a builder events. A builder of their own gathers them, with a record for each.

use super::{Builder, ProfileBuilder};
use crate::Id;
use crate::batch::{Batch, IntoValue};
use crate::index::write::edit::{Revisable, Whole};
use crate::index::{EventOptions, IndexError, TagIndex};

impl Builder {
    /// Sets how all the events are stored.
    pub fn event_options(&mut self, options: EventOptions) -> &mut Self {
        self.event_options = options;
        self
    }

    /// Adds an event of the profile `id`, and returns it for its time and other values to be given.
    ///
    /// Events come in any order, and their columns are apart from the profiles' attributes. Profiles
    /// that only have events come after the others.
    ///
    /// ```
    /// use ewah::{Date, TagIndex};
    ///
    /// let day: Date = "2026-03-01".parse()?;
    /// let mut builder = TagIndex::builder();
    /// builder.add(1001, ["vip"])?;
    /// builder.event(1001)?.set("time", day)?.set("amount", 20)?;
    /// builder.event(1002)?.set("time", day)?.set("amount", 5)?;
    /// assert_eq!(builder.build()?.len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the id is blank, or the log is full. An event without a time fails the build.
    pub fn event(&mut self, id: impl Into<Id>) -> Result<EventBuilder<'_>, IndexError> {
        self.events().profile(id).map(EventBuilder)
    }

    /// Adds an event for each row of `batch`, whose profiles' ids are in the column `id_column`.
    ///
    /// # Errors
    ///
    /// As for [`append`](Self::append). Then nothing is added.
    pub fn append_events(
        &mut self,
        batch: &Batch,
        id_column: &str,
    ) -> Result<&mut Self, IndexError> {
        self.events().append(batch, id_column)?;
        Ok(self)
    }

    /// Adds an event for each struct or map, whose profile's id is the field `id_field`.
    ///
    /// # Errors
    ///
    /// As for [`extend`](Self::extend). Then nothing is added.
    #[cfg(feature = "serde")]
    pub fn extend_events(
        &mut self,
        rows: impl IntoIterator<Item = impl serde::Serialize>,
        id_field: &str,
    ) -> Result<&mut Self, IndexError> {
        self.events().extend(rows, id_field)?;
        Ok(self)
    }

    fn events(&mut self) -> &mut Self {
        let matching = self.profiles.matching;
        let events = self.events.get_or_insert_with(|| Self::with_id_matching(matching).into());
        events.time_zone.clone_from(&self.time_zone);
        events
    }

    pub(super) fn build_with_events(mut self, mut events: Self) -> Result<TagIndex, IndexError> {
        if events.profiles.records() == 0 {
            return self.build();
        }
        self.id_name = self.id_name.or(events.id_name.take());
        events.time_zone.clone_from(&self.time_zone);
        if let Some(name) = &self.id_name {
            events.id_name(name)?;
        }
        let (options, events) = (self.event_options.clone(), events.into_staged());
        if self.profiles.records() == 0 && self.columns.is_empty() && self.schema.is_none() {
            return TagIndex::from_staged(options.stage(events, None));
        }
        let index = self.build()?;
        Whole::of(index.as_parts())?.with_events(&index, options.stage(events, index.file.log()))
    }
}

/// One event of a [`Builder`]. A call that fails adds nothing.
#[derive(Debug)]
pub struct EventBuilder<'a>(ProfileBuilder<'a>);

impl EventBuilder<'_> {
    /// Gives the event its value in a one-valued column.
    ///
    /// # Errors
    ///
    /// As for [`ProfileBuilder::set`].
    pub fn set(&mut self, column: &str, value: impl IntoValue) -> Result<&mut Self, IndexError> {
        self.0.set(column, value)?;
        Ok(self)
    }

    /// Adds an item, text or a date, to a list.
    ///
    /// # Errors
    ///
    /// As for [`ProfileBuilder::push`].
    pub fn push(&mut self, column: &str, item: impl IntoValue) -> Result<&mut Self, IndexError> {
        self.0.push(column, item)?;
        Ok(self)
    }
}
