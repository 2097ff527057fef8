//! An index's schema, which also names the columns of its rows.

use std::sync::Arc;

use super::layout::{Column, IndexFile};
use super::{EventRoles, IndexError, TagIndex};
use crate::value::text::fold;
use crate::{AttributeSchema, EventSchema, FileError, IdSchema, Schema};

impl TagIndex {
    /// The id, the attributes, the time zone and the events' columns.
    ///
    /// Ids that came from no column are named `id`, and the tags that belong to no column are an
    /// attribute named `tags`. If such a name is taken, it gets a suffix, as in `tags_2`.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn schema(&self) -> Result<Schema, FileError> {
        self.file.schema()
    }

    /// Whether it was built with a [`Schema`], so that no edit adds or widens an attribute.
    pub fn has_fixed_schema(&self) -> bool {
        self.file.overview().has_fixed_schema
    }

    /// The log's table, as an index whose profiles are the events.
    pub(crate) fn log_table(&self) -> Option<Self> {
        self.file.log().map(|log| Self { file: Arc::clone(log.table()) })
    }
}

impl IndexFile {
    /// Its attributes are in the order of the catalogue.
    pub(super) fn schema(&self) -> Result<Schema, FileError> {
        let (overview, mut attributes) = (self.overview(), Vec::new());
        for column in self.catalogue()?.columns() {
            let mut attribute = column?.schema();
            if attribute.name.is_empty() {
                attribute.name = self.free_name("tags")?;
            }
            attributes.push(attribute);
        }
        let id = IdSchema {
            name: overview.id_name.clone().map_or_else(|| self.free_name("id"), Ok)?,
            matching: overview.id_matching,
            numbered: overview.numbered_to.is_some(),
        };
        let (time_zone, events) = (overview.time_zone.clone(), self.event_schema()?);
        Ok(Schema { id, time_zone, attributes, events })
    }

    fn event_schema(&self) -> Result<Option<EventSchema>, FileError> {
        let Some(log) = self.log() else { return Ok(None) };
        let EventRoles { time, event_id } = log.roles().clone();
        Ok(Some(EventSchema { time, event_id, columns: log.table().schema()?.attributes }))
    }

    /// The error for an attribute that its fixed schema lacks.
    pub(super) fn not_in_schema(&self, name: &str) -> IndexError {
        match self.schema() {
            Ok(schema) => {
                IndexError::not_in_schema(name, schema.attributes.iter().map(|it| &it.name))
            }
            Err(error) => error.into(),
        }
    }

    fn free_name(&self, stem: &str) -> Result<String, FileError> {
        let (catalogue, mut name, mut suffix) = (self.catalogue()?, stem.to_owned(), 1);
        while self.is_id(&fold(&name)) || catalogue.find(&fold(&name))?.is_some() {
            suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        Ok(name)
    }
}

impl Column<'_> {
    /// The name is empty for the tags that belong to no column.
    pub(super) fn schema(&self) -> AttributeSchema {
        let (name, scale) = (self.name.to_owned(), self.scale());
        AttributeSchema { name, kind: self.kind, scale, shape: self.shape }
    }
}
