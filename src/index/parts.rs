//! An index in one or more parts, as queries and edits see it.

use std::collections::BTreeMap;
use std::sync::Mutex;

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

    /// A part for one job. Unless it was open already, its memory is freed with the last clone.
    fn open_once(&self, part: usize) -> Result<TagIndex, FileError>;

    /// Whether a part has values of the attribute with this folded name, without opening it.
    fn has_values(&self, part: usize, key: &str) -> Result<bool, FileError>;

    /// The same, for a column of the events.
    fn has_event_values(&self, part: usize, key: &str) -> Result<bool, FileError>;

    /// The profiles in a part, without opening it.
    fn profiles_in(&self, part: usize) -> u64;

    /// An index of the parts' form, without opening any. Its profiles and tags mean nothing.
    fn template(&self) -> &TagIndex;

    /// Whether a part has tags that belong to no column, without opening it.
    fn has_saved_tags(&self, part: usize) -> Result<bool, FileError>;

    /// Whether a part stores its ids as text, without opening it.
    fn has_text_ids(&self, part: usize) -> Result<bool, FileError>;

    /// Says so if questions are for one part alone.
    fn alone(&self) -> Option<&Alone> {
        None
    }
}

/// The tags that were searched for, so that the parts that lack one do not each search again.
/// By folded name and whether among the events, each has its spelling if it was found.
pub(crate) type KnownTags = Mutex<BTreeMap<(String, bool), Option<String>>>;

/// The one part that is asked, where other processes ask the others.
pub(crate) struct Alone {
    pub(crate) part: usize,
    pub(crate) tags: KnownTags,
}

impl dyn Parts {
    /// An index of the parts' form that also has their nameless column of tags, if there is one.
    ///
    /// A part puts that column wherever it first needed it, so only the template has its true place.
    /// The template lacks it only beside parts that were written apart, and then one is opened.
    pub(crate) fn full_form(&self) -> Result<&TagIndex, FileError> {
        if self.template().file.catalogue()?.find("")?.is_none() {
            for part in 0..self.count() {
                if self.has_saved_tags(part)? {
                    return self.open(part);
                }
            }
        }
        Ok(self.template())
    }
}

impl Parts for TagIndex {
    fn count(&self) -> usize {
        1
    }

    fn open(&self, _: usize) -> Result<&TagIndex, FileError> {
        Ok(self)
    }

    fn open_once(&self, _: usize) -> Result<TagIndex, FileError> {
        Ok(self.clone())
    }

    fn has_values(&self, _: usize, key: &str) -> Result<bool, FileError> {
        self.has_values(key)
    }

    fn has_event_values(&self, _: usize, key: &str) -> Result<bool, FileError> {
        self.log_table().map_or(Ok(false), |table| table.has_values(key))
    }

    fn has_saved_tags(&self, _: usize) -> Result<bool, FileError> {
        Ok(self.file.catalogue()?.find("")?.is_some_and(|tags| tags.distinct_values() > Some(0)))
    }

    fn has_text_ids(&self, _: usize) -> Result<bool, FileError> {
        Ok(self.file.ids()?.texts().is_some())
    }

    fn profiles_in(&self, _: usize) -> u64 {
        self.len()
    }

    fn template(&self) -> &TagIndex {
        self
    }
}
