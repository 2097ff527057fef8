//! One part that answers by itself, as on one of many machines, and yet as all parts would.

use std::sync::{Arc, Mutex, PoisonError};

use crate::index::parts::Alone;
use crate::index::{IndexError, Parts, SelectOptions, Selection, TagIndex};
use crate::{FileError, Query};

/// All that a part must know of the others to answer one question.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Surroundings {
    /// It has the parts' form, and the column of saved tags if any part has.
    pub(crate) blank: TagIndex,
    /// The question's tags, as in [`KnownTags`](crate::index::KnownTags).
    tags: Vec<((String, bool), Option<String>)>,
}

impl Surroundings {
    /// Asks `query`, and then `question` of its members, in an added part without profiles. That
    /// checks them, and opens only as many of the `parts` as it takes to find their tags.
    pub(crate) fn explore<T>(
        parts: Arc<dyn Parts>,
        query: &Query,
        options: &SelectOptions,
        question: impl FnOnce(&Selection) -> Result<T, IndexError>,
    ) -> Result<(Self, T), IndexError> {
        let blank = parts.full_form()?.blank()?;
        let alone = Alone { part: parts.count(), tags: Mutex::default() };
        let view = Arc::new(View { parts, blank: blank.clone(), alone });
        let answer = question(&Selection::new(view.clone(), query, options)?)?;
        let tags = view.alone.tags.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Ok((Self { blank, tags: Vec::from_iter(tags) }, answer))
    }

    /// The members of the explored `query` in one of the `parts`. No other is opened.
    pub(crate) fn select(
        &self,
        parts: Arc<dyn Parts>,
        part: usize,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Selection, IndexError> {
        let alone = Alone { part, tags: Mutex::new(self.tags.iter().cloned().collect()) };
        Selection::new(Arc::new(View { parts, blank: self.blank.clone(), alone }), query, options)
    }
}

/// Some `parts`, of which one is asked. If that is one past their last, it is `blank`. Otherwise
/// `blank` stands for all the others.
struct View {
    parts: Arc<dyn Parts>,
    blank: TagIndex,
    alone: Alone,
}

impl View {
    fn is_added(&self, part: usize) -> bool {
        part == self.parts.count()
    }
}

impl Parts for View {
    fn count(&self) -> usize {
        self.parts.count() + usize::from(self.is_added(self.alone.part))
    }

    fn open(&self, part: usize) -> Result<&TagIndex, FileError> {
        let is_shown = part == self.alone.part || self.is_added(self.alone.part);
        if is_shown && !self.is_added(part) { self.parts.open(part) } else { Ok(&self.blank) }
    }

    fn open_once(&self, part: usize) -> Result<TagIndex, FileError> {
        self.open(part).cloned()
    }

    fn has_values(&self, part: usize, key: &str) -> Result<bool, FileError> {
        Ok(!self.is_added(part) && self.parts.has_values(part, key)?)
    }

    fn has_event_values(&self, part: usize, key: &str) -> Result<bool, FileError> {
        Ok(!self.is_added(part) && self.parts.has_event_values(part, key)?)
    }

    fn profiles_in(&self, part: usize) -> u64 {
        if self.is_added(part) { 0 } else { self.parts.profiles_in(part) }
    }

    fn template(&self) -> &TagIndex {
        &self.blank
    }

    fn has_saved_tags(&self, part: usize) -> Result<bool, FileError> {
        Ok(!self.is_added(part) && self.parts.has_saved_tags(part)?)
    }

    fn has_text_ids(&self, part: usize) -> Result<bool, FileError> {
        Ok(!self.is_added(part) && self.parts.has_text_ids(part)?)
    }

    fn alone(&self) -> Option<&Alone> {
        Some(&self.alone)
    }
}
