//! Edits, which rewrite only the parts that they change.

use super::Dataset;

impl Dataset {
    /// As [`TagIndex::is_clustered`](crate::TagIndex::is_clustered).
    pub fn is_clustered(&self) -> bool {
        self.template().is_clustered()
    }
}
