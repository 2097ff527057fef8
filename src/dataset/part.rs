//! One part of a dataset, in memory or in storage.

use std::sync::Arc;

use crate::{FileError, TagIndex};

/// One part. Snapshots share the parts that no edit between them touched.
pub(crate) struct Part {
    facts: PartFacts,
    index: TagIndex,
}

/// What is known of a part without opening it.
#[derive(Clone, Debug)]
pub(crate) struct PartFacts {
    pub(crate) profiles: u64,
    pub(crate) events: u64,
    pub(crate) bytes: u64,
}

impl Part {
    pub(crate) fn in_memory(index: TagIndex) -> Self {
        let bytes = index.as_bytes().len() as u64;
        Self {
            facts: PartFacts { profiles: index.len(), events: index.event_count(), bytes },
            index,
        }
    }

    pub(crate) fn facts(&self) -> &PartFacts {
        &self.facts
    }

    /// The index, which stays open while the part lives.
    pub(crate) fn open(&self) -> Result<&TagIndex, FileError> {
        Ok(&self.index)
    }

    /// The index for one job. Unless it was open already, its memory is freed with the last clone.
    pub(crate) fn open_once(&self) -> Result<TagIndex, FileError> {
        Ok(self.index.clone())
    }

    /// Whether any profile has a value of the attribute with this folded name. It opens nothing.
    pub(crate) fn has_values(&self, key: &str) -> Result<bool, FileError> {
        Ok(self.index.attribute(key)?.is_some_and(|attribute| attribute.profiles() > 0))
    }

    /// The same, for a column of the events.
    pub(crate) fn has_event_values(&self, key: &str) -> Result<bool, FileError> {
        let Some(table) = self.index.log_table() else { return Ok(false) };
        Ok(table.attribute(key)?.is_some_and(|column| column.profiles() > 0))
    }
}

/// Where new parts go as they are made: memory by default, or storage during a commit.
#[derive(Clone, Default)]
pub(crate) struct PartSink;

impl PartSink {
    /// Keeps `index` as the part with this number. In storage, it then takes no memory.
    pub(crate) fn keep(&self, _number: usize, index: TagIndex) -> Result<Arc<Part>, FileError> {
        Ok(Arc::new(Part::in_memory(index)))
    }
}
