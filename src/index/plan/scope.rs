//! What a name is judged against: all parts of an index, which are opened only if they must be.

use std::sync::{Arc, Mutex, PoisonError};

use crate::FileError;
use crate::index::layout::{Column, IndexFile};
use crate::index::{KnownTags, Parts};

/// The parts of an index, as one question sees them.
pub(in crate::index) struct Whole {
    pub(in crate::index) parts: Arc<dyn Parts>,
    /// The parts that the question is about, ascending. It is empty if that is all of them.
    chosen: Vec<usize>,
    tags: KnownTags,
}

impl Whole {
    /// For a question about the `chosen` parts, which ascend, or about all if there are none.
    pub(in crate::index) fn new(parts: Arc<dyn Parts>, chosen: Vec<usize>) -> Self {
        Self { parts, chosen, tags: Mutex::default() }
    }

    /// How many parts the question is about.
    pub(in crate::index) fn chosen_count(&self) -> usize {
        if self.chosen.is_empty() { self.parts.count() } else { self.chosen.len() }
    }

    /// The number of every part: first those that the question is about, then the others.
    pub(in crate::index) fn numbers(&self) -> impl Iterator<Item = usize> {
        let is_other = |number: &usize| self.chosen.binary_search(number).is_err();
        self.chosen.iter().copied().chain((0..self.parts.count()).filter(is_other))
    }

    pub(in crate::index) fn open(&self, number: usize) -> Result<&Arc<IndexFile>, FileError> {
        Ok(&self.parts.open(number)?.file)
    }

    /// The profiles of all parts.
    pub(in crate::index) fn scope(&self) -> Scope<'_> {
        Scope { index: &self.parts.template().file, whole: Some(self), is_log: false }
    }
}

/// One table, the profiles' or the events', in all parts.
#[derive(Clone, Copy)]
pub(in crate::index) struct Scope<'a> {
    /// An index of the parts' form. Without `whole`, it is the only one.
    pub(super) index: &'a IndexFile,
    pub(super) whole: Option<&'a Whole>,
    pub(super) is_log: bool,
}

impl<'a> Scope<'a> {
    /// The profiles of one file.
    pub(in crate::index) fn of(index: &'a IndexFile) -> Self {
        Self { index, whole: None, is_log: false }
    }

    pub(in crate::index) fn profiles(self) -> Self {
        Self { is_log: false, ..self }
    }

    pub(in crate::index) fn events(self) -> Option<Self> {
        self.index.log().map(|_| Self { is_log: true, ..self })
    }

    pub(in crate::index) fn is_log(self) -> bool {
        self.is_log
    }

    /// A table with the id and the named attributes. Its values and tags mean nothing.
    pub(in crate::index) fn form(self) -> &'a IndexFile {
        self.table_of(self.index)
    }

    /// As [`form`](Self::form), with the nameless column of tags if any part has it.
    pub(in crate::index) fn full_form(self) -> Result<&'a IndexFile, FileError> {
        Ok(match self.whole {
            Some(whole) if !self.is_log => &whole.parts.full_form()?.file,
            _ => self.form(),
        })
    }

    /// The table of each part, which is opened as the iterator reaches it.
    pub(in crate::index) fn tables(self) -> impl Iterator<Item = Result<&'a IndexFile, FileError>> {
        self.numbers().map(move |number| self.table(number))
    }

    /// The attribute with this folded name. Its values mean nothing.
    pub(in crate::index) fn column(self, key: &str) -> Result<Option<Column<'a>>, FileError> {
        let form = if key.is_empty() { self.full_form()? } else { self.form() };
        form.catalogue()?.find(key)
    }

    /// A spelling of the tag with this folded name, if any part has it.
    pub(in crate::index) fn tag(self, key: &str) -> Result<Option<String>, FileError> {
        let Some(whole) = self.whole else { return self.find_tag(key) };
        let tags = whole.parts.alone().map_or(&whole.tags, |alone| &alone.tags);
        let known = || tags.lock().unwrap_or_else(PoisonError::into_inner);
        let name = (key.to_owned(), self.is_log);
        if let Some(found) = known().get(&name) {
            return Ok(found.clone());
        }
        let found = self.find_tag(key)?;
        known().insert(name, found.clone());
        Ok(found)
    }

    fn find_tag(self, key: &str) -> Result<Option<String>, FileError> {
        let has_columns_of_tags = self.form().catalogue()?.tag_groups().next().is_some();
        for number in self.numbers() {
            let may_have_tags = match self.whole {
                Some(whole) if !has_columns_of_tags => {
                    !self.is_log && whole.parts.has_saved_tags(number)?
                }
                _ => true,
            };
            if may_have_tags && let Some(found) = self.table(number)?.catalogue()?.tag(key).next() {
                let (group, position) = found?;
                return Ok(Some(group.spelling(position)?.to_owned()));
            }
        }
        Ok(None)
    }

    /// Whether an attribute or a tag has this folded name.
    pub(in crate::index) fn has_name(self, key: &str) -> Result<bool, FileError> {
        Ok(self.column(key)?.is_some() || self.tag(key)?.is_some())
    }

    /// Whether any of several parts has a value of the attribute with this folded name.
    pub(super) fn has_values_in_parts(self, key: &str) -> Result<bool, FileError> {
        let Some(Whole { parts, .. }) = self.whole else { return Ok(false) };
        let has_values = if self.is_log { Parts::has_event_values } else { Parts::has_values };
        for number in 0..parts.count() {
            if has_values(&**parts, number, key)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn numbers(self) -> impl Iterator<Item = usize> {
        let only = self.whole.is_none().then_some(0);
        self.whole.into_iter().flat_map(Whole::numbers).chain(only)
    }

    fn table(self, number: usize) -> Result<&'a IndexFile, FileError> {
        Ok(match self.whole {
            Some(whole) => self.table_of(whole.open(number)?),
            None => self.form(),
        })
    }

    fn table_of(self, index: &'a IndexFile) -> &'a IndexFile {
        match index.log() {
            Some(log) if self.is_log => log.table(),
            _ => index,
        }
    }
}
