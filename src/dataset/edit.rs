//! Edits, which rewrite only the parts that they change.

use std::sync::Arc;

use super::{Dataset, Part};
use crate::index::write::edit::Revisable;
use crate::index::{Editable, Editor, Parts};
use crate::{FileError, IndexError, TagIndex};

impl Dataset {
    /// Starts a batch of changes, which gives a new dataset, as [`TagIndex::edit`] does.
    ///
    /// A change to a profile opens and rewrites only that profile's part, and the new dataset shares
    /// the others. A query, a name that may be a tag's, or a new event id is looked up in all parts.
    /// All are rewritten if an attribute is added, widened, renamed or dropped.
    ///
    /// ```
    /// use ewah::{Dataset, TagIndex};
    ///
    /// let old = Dataset::from(TagIndex::builder().build()?).with_parts(4.try_into()?)?;
    /// let mut edit = old.edit();
    /// edit.profile(1001).tag("paying").set("age", 32);
    /// assert_eq!(edit.apply()?.select("paying AND age > 30")?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn edit(&self) -> Editor<Self> {
        Editor::new(self.clone())
    }

    /// The same profiles, with each part [clustered](TagIndex::cluster).
    ///
    /// # Errors
    ///
    /// If a part is damaged, or memory is short.
    pub fn cluster(&self) -> Result<Self, IndexError> {
        self.with_each_part(|part| part.cluster().map(Some))
    }

    /// As [`TagIndex::is_clustered`].
    pub fn is_clustered(&self) -> bool {
        self.template().is_clustered()
    }
}

impl Editable for Dataset {}

impl Revisable for Dataset {
    type Kept = Arc<Part>;

    fn as_parts(&self) -> Arc<dyn Parts> {
        Self::as_parts(self)
    }

    fn keep(&self, part: usize, index: TagIndex) -> Result<Arc<Part>, FileError> {
        self.sink().keep(part, index)
    }

    fn revised(&self, template: TagIndex, kept: Vec<(usize, Arc<Part>)>) -> Self {
        let mut parts = self.parts().to_vec();
        for (number, part) in kept {
            parts[number] = part;
        }
        Self::new(parts, template, self.sink().clone())
    }
}
