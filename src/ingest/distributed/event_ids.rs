//! Lists event ids, so that whoever runs the tasks can look for one that two parts have.

use super::DistributedLoad;
use crate::batch::{Column, Values};
use crate::dataset::Location;
use crate::index::EventListing;
use crate::ingest::{IngestError, PartProblem, Problem};
use crate::value::text::fold;
use crate::{Batch, IndexError, Kind, Query, Value};

impl DistributedLoad {
    /// Whether the rows are events with ids, in several parts. Within one, an event counts once.
    /// But an id that is in the [`event_ids`](Self::event_ids) of two was sent for two profiles,
    /// and the load must then be aborted with [`shared_event_id`](Self::shared_event_id).
    pub fn has_event_ids(&self) -> bool {
        self.part_count() > 1 && self.event_id_column.is_some()
    }

    /// The ids of a settled part's events, old and new, in batches of one column of text. Ids that
    /// match each other have the same text.
    ///
    /// # Errors
    ///
    /// If there is no such part, it is damaged, or another writer has committed.
    pub fn event_ids(
        &self,
        location: impl Into<Location>,
        number: usize,
    ) -> Result<Vec<Batch>, IndexError> {
        let Some(name) = &self.event_id_column else { return Ok(Vec::new()) };
        let kind = self.table_of(self.write.template()).attribute(name)?.map(|it| it.kind());
        let text = |id: Value| match id {
            Value::Text(id) if kind == Some(Kind::Exact) => id,
            Value::Text(id) => fold(&id).into_owned(),
            id => id.to_string(),
        };
        let everyone = self.open_part(&location.into(), number)?.select(Query::everyone())?;
        let mut batches = Vec::new();
        for events in everyone.events(Query::everyone(), &EventListing::new().columns([name]))? {
            let ids = events?.into_columns().pop().expect("the event ids come last");
            let texts = (0..ids.len()).map(|row| ids.values().get(row).map(text));
            let column = Column::new(name, Values::Texts(texts.collect()));
            batches.push(Batch::new(vec![column]).expect("one column has one length"));
        }
        Ok(batches)
    }

    /// The error for an event id that two parts have.
    pub fn shared_event_id(&self, id: &str) -> IngestError {
        let (column, id) = (self.event_id_column.clone().unwrap_or_default(), id.to_owned());
        Problem::from(PartProblem::SharedEventId { column, id }).into()
    }
}
