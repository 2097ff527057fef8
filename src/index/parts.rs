//! An index in one or more parts, as queries and edits see it.

use super::TagIndex;
use crate::FileError;

/// Indexes with one form, among which [`Id::part`](crate::Id::part) divides the profiles.
///
/// They have the same id, zone, attributes and event columns, in the same order and with the same
/// kinds. Only their values and tags differ. One index is the case of one part.
pub(crate) trait Parts: Send + Sync + 'static {
    /// How many there are: at least one.
    fn count(&self) -> usize;

    /// A part, which the first call may have to read or download.
    fn open(&self, part: usize) -> Result<&TagIndex, FileError>;

    /// The profiles in a part, without opening it.
    fn profiles_in(&self, part: usize) -> u64;

    /// An index of the parts' form, without opening any. Its profiles and tags mean nothing.
    fn template(&self) -> &TagIndex;
}

impl Parts for TagIndex {
    fn count(&self) -> usize {
        1
    }

    fn open(&self, _: usize) -> Result<&TagIndex, FileError> {
        Ok(self)
    }

    fn profiles_in(&self, _: usize) -> u64 {
        self.len()
    }

    fn template(&self) -> &TagIndex {
        self
    }
}
