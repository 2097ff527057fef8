//! The members' events as rows.

use std::sync::Arc;

use super::part::Part;
use crate::index::eval::{EventBatch, EventScan, Mask};
use crate::index::{IndexError, Listing, Rows, Selection, UnknownValue, across};
use crate::query::IntoQuery;

/// Which columns and which page [`Selection::events`] gives. By default, all.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EventListing {
    columns: Option<Vec<String>>,
    page: Listing,
}

impl EventListing {
    /// Every column of every matching event.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only these columns of the events, in this order, after the profile's id.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Skips this many events.
    pub fn offset(self, events: u64) -> Self {
        Self { page: self.page.offset(events), ..self }
    }

    /// Gives at most this many events.
    pub fn limit(self, events: u64) -> Self {
        Self { page: self.page.limit(events), ..self }
    }
}

impl Selection {
    /// The members' events that match `condition`, in batches as [`rows`](Self::rows) gives them.
    ///
    /// The profile's id comes first. Profiles are in the index's order, and the events of each in
    /// order of time. Beyond the memory of `rows`, it takes up to four bits for each event of the
    /// log.
    ///
    /// ```
    /// use ewah::index::{EventListing, RowFormat};
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.id_name("user")?;
    /// # for (user, day, event) in [(1, 3, "buy"), (1, 2, "view"), (2, 2, "view")] {
    /// #     builder.event(user)?.set("time", ewah::Date::new(2026, 3, day))?.set("event", event)?;
    /// # }
    /// # let index = builder.build()?;
    ///
    /// let events = index.select("user = 1")?.events("*", &EventListing::new().columns(["event"]))?;
    /// let mut csv = Vec::new();
    /// events.write_to(&mut csv, RowFormat::Csv)?;
    /// assert_eq!(csv, b"user,event\n1,view\n1,buy\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the index has no events, the condition or a column does not suit them, the file is
    /// damaged, or the job is cancelled.
    pub fn events<'q>(
        &self,
        condition: impl IntoQuery<'q>,
        options: &EventListing,
    ) -> Result<Rows, IndexError> {
        let (parts, condition) = (Part::all(self)?, condition.into_query()?);
        let mut events = self.events_in_parts(&condition, &parts[0].options)?;
        self.evaluate(self.cancellation())?;
        if self.parts().iter().any(|part| part.mask().len() < part.file().profiles()) {
            events = events.with_masks(across(&parts, |part| {
                let scan = EventScan::new(part.log.owners()?, vec![part.plan(&condition)?]);
                let words = part.fold(&scan, Vec::new, note_events)?.into_iter().flatten();
                Ok::<_, IndexError>(Arc::new(Mask::of_numbered_words(words, part.table().rows())))
            })?)?;
        }
        Rows::new(&events, options.columns.as_deref(), &options.page)
    }

    /// Up to `most` of the values in a condition on events that no event has. Such a value matches
    /// nothing in [`events`](Self::events) or a report, and may be a typo.
    ///
    /// # Errors
    ///
    /// If the index has no events, the condition does not suit them, or the file is damaged.
    pub fn unknown_event_values<'q>(
        &self,
        condition: impl IntoQuery<'q>,
        most: usize,
    ) -> Result<Vec<UnknownValue>, IndexError> {
        let events = self.events_in_parts(&*condition.into_query()?, &self.options())?;
        Ok(events.unknown_values().take(most).collect::<Result<_, _>>()?)
    }
}

/// Adds a batch's events to a list of words, each with its number.
fn note_events(words: &mut Vec<(u32, u64)>, batch: &EventBatch) {
    for events in batch.events.chunk_by(|a, b| a / 64 == b / 64) {
        let bits = events.iter().fold(0, |bits, event| bits | 1 << (event % 64));
        words.push((events[0] / 64, bits));
    }
}
