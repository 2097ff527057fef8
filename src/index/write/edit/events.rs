//! Gives an editor events, and takes old ones away.

use super::batches::replace;
use super::replay::event_mould;
use super::script::{Script, Step};
use super::{Editable, Editor, ProfileEditor};
use crate::Id;
use crate::batch::{Batch, IntoValue};
use crate::index::write::builder::attributes_of;
use crate::index::write::stage::{Draft, zone_or_utc};
use crate::index::{EventOptions, EventProblem, IndexError};
use crate::query::IntoQuery;
use crate::query::tree::Expr;
use crate::value::Shape;

impl<T: Editable> Editor<T> {
    /// Sets how all the events of this edit are stored.
    pub fn event_options(&mut self, options: EventOptions) -> &mut Self {
        self.script.event_options = options;
        self
    }

    /// A new event of the profile `id`, which is added if there is none, unless changes are for
    /// [existing profiles only](Self::existing_only).
    ///
    /// Applying any number of events writes the log anew, so gather many in one edit.
    ///
    /// ```
    /// use ewah::{Date, TagIndex};
    ///
    /// let mut edit = TagIndex::builder().build()?.edit();
    /// edit.event(1001).set("time", "2026-03-01".parse::<Date>()?).set("amount", 20);
    /// edit.event(1002).set("amount", 5);
    /// let (index, rejected) = edit.apply_valid()?;
    ///
    /// assert_eq!((index.len(), rejected[0].id.as_u64()), (1, Some(1002)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn event(&mut self, id: impl Into<Id>) -> EventEditor<'_> {
        let Script { event_names: names, steps, faults, .. } = &mut self.script;
        let step = steps.len();
        let Step::Event(_, changes) = steps.push_mut(Step::Event(id.into(), Vec::new())) else {
            unreachable!("that step was just added")
        };
        EventEditor(ProfileEditor { names, changes, step, faults })
    }

    /// Adds an [event](Self::event) for each row of `batch`, whose profiles' ids are in `id_column`.
    ///
    /// # Errors
    ///
    /// As for [`append`](Self::append). Then the edit stays as it was.
    pub fn append_events(
        &mut self,
        batch: &Batch,
        id_column: &str,
    ) -> Result<&mut Self, IndexError> {
        if batch.columns().is_empty() {
            return Ok(self);
        }
        let (id_position, ids) = batch.ids(id_column)?;
        let form = &self.whole()?.form;
        let (zone, mut columns) = (zone_or_utc(form.time_zone()), Vec::new());
        for (_, column) in attributes_of(batch, id_position)? {
            let name = column.name().trim();
            // A missing struct is no column of a fixed schema, and says nothing.
            if column.values().kind().is_some() {
                let (kind, shape, typing) = event_mould(&form.file, name, Shape::One)?;
                columns.push((column, Draft::new(name, kind, shape, typing)?.check(column, zone)?));
            }
        }
        let Script { event_names, steps, .. } = &mut self.script;
        let names = Vec::from_iter(columns.iter().map(|(it, _)| event_names.intern(it.name())));
        for row in 0..batch.len() {
            let mut changes = Vec::new();
            for ((column, checked), &name) in columns.iter().zip(&names) {
                replace(&mut changes, name, column, checked, row);
            }
            steps.push(Step::Event(ids.get(row), changes));
        }
        Ok(self)
    }

    /// Adds an [event](Self::event) for each struct or map, whose profile's id is `id_field`.
    ///
    /// # Errors
    ///
    /// As for [`extend`](Self::extend). Then the edit stays as it was.
    #[cfg(feature = "serde")]
    pub fn extend_events(
        &mut self,
        rows: impl IntoIterator<Item = impl serde::Serialize>,
        id_field: &str,
    ) -> Result<&mut Self, IndexError> {
        self.append_events(&Batch::from_rows(rows)?, id_field)
    }

    /// Removes the old index's events that match a condition on their columns. Their profiles stay.
    /// Any text value that they alone had is not in the new index's bytes.
    ///
    /// # Errors
    ///
    /// As for [`tag_matching`](Self::tag_matching), if the index has no log, and if the condition
    /// matches every event but is not `*`.
    pub fn delete_events<'q>(
        &mut self,
        condition: impl IntoQuery<'q>,
    ) -> Result<&mut Self, IndexError> {
        let condition = condition.into_query()?;
        let (expired, events) = self.whole()?.matching_events(&condition, &self.select_options)?;
        let matches: u64 = expired.iter().map(|events| u64::from(events.len())).sum();
        if events > 0 && matches == events && *condition.expr()? != Expr::Everyone {
            return Err(EventProblem::DeletesAll { events }.into());
        }
        if matches > 0 {
            self.script.steps.push(Step::Expire(expired));
        }
        Ok(self)
    }
}

/// One new event of an [`Editor`].
#[derive(Debug)]
pub struct EventEditor<'a>(ProfileEditor<'a>);

impl EventEditor<'_> {
    /// Gives the event its value in a one-valued column. `None` is missing.
    pub fn set(&mut self, column: &str, value: impl IntoValue) -> &mut Self {
        self.0.set(column, value);
        self
    }

    /// Adds an item, text or a date, to a list.
    pub fn push(&mut self, column: &str, item: impl IntoValue) -> &mut Self {
        self.0.push(column, item);
        self
    }
}
