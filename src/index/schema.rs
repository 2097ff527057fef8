//! An index's schema, which also names the columns of its rows.

use super::TagIndex;
use super::layout::{IndexFile, Storage};
use crate::value::text::fold;
use crate::{AttributeSchema, FileError, IdSchema, Schema};

impl TagIndex {
    /// The id, the attributes and the time zone.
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
}

impl IndexFile {
    /// Its attributes are in the order of the catalogue.
    pub(super) fn schema(&self) -> Result<Schema, FileError> {
        let (overview, mut attributes) = (self.overview(), Vec::new());
        for column in self.catalogue()?.columns() {
            let column = column?;
            let name =
                if column.name.is_empty() { self.free_name("tags")? } else { column.name.into() };
            let scale = match column.storage {
                Storage::Slices(slices) => slices.domain.scale(),
                Storage::Dictionary(_) => 0,
            };
            attributes.push(AttributeSchema {
                name,
                kind: column.kind,
                scale,
                shape: column.shape,
            });
        }
        let id = IdSchema {
            name: overview.id_name.clone().map_or_else(|| self.free_name("id"), Ok)?,
            matching: overview.id_matching,
            numbered: overview.numbered_to.is_some(),
        };
        Ok(Schema { id, time_zone: overview.time_zone.clone(), attributes })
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
