//! Keeps an index's stored options in step with its attributes, as those are dropped and renamed.

use super::Options;
use crate::value::text::fold;
use crate::{FileError, TagIndex};

impl TagIndex {
    /// The record of the stored options, once each attribute in `changes` has its new name or is gone.
    pub(crate) fn input_options_after(
        &self,
        changes: &[(&str, Option<&str>)],
    ) -> Result<Option<Vec<u8>>, FileError> {
        let Some(mut options) = Options::stored_in(self)? else { return Ok(None) };
        for &(old, new) in changes {
            match new {
                Some(new) => options.rename(old, new),
                None => options.forget(old),
            }
        }
        Ok(Some(options.to_record()))
    }
}

impl Options {
    fn forget(&mut self, name: &str) {
        let key = fold(name);
        let is_other = |other: &String| fold(other) != key;
        // No `columns` at all would let in every column that was left out.
        if self.columns.iter().all(|column| !is_other(column)) && !self.columns.is_empty() {
            self.columns = vec![self.id.clone().unwrap_or_else(|| name.to_owned())];
        } else {
            self.columns.retain(is_other);
        }
        self.forget_how_to_read(&key);
    }

    fn forget_how_to_read(&mut self, key: &str) {
        let is_other = |other: &String| fold(other) != key;
        self.lists.retain(is_other);
        self.tags.retain(is_other);
        self.kinds.retain(|(column, _)| is_other(column));
        self.column_nulls.retain(|(column, _)| is_other(column));
        self.settled.remove(key);
        self.own.remove(key);
    }

    fn rename(&mut self, old: &str, new: &str) {
        let (old_key, new_key) = (fold(old), fold(new));
        if old_key != new_key {
            // What was said of a column that once had the new name is not about this one.
            self.forget_how_to_read(&new_key);
            self.excluded.retain(|column| fold(column) != new_key);
            self.other_ids.retain(|column| fold(column) != new_key);
        }
        let names = (self.lists.iter_mut().chain(&mut self.tags).chain(&mut self.columns))
            .chain(self.kinds.iter_mut().map(|(column, _)| column))
            .chain(self.column_nulls.iter_mut().map(|(column, _)| column));
        for name in names.filter(|name| fold(name) == old_key) {
            new.clone_into(name);
        }
        if let Some(convention) = self.settled.remove(&*old_key) {
            self.settled.insert(new_key.to_string(), convention);
        }
        let mut own = self.own.remove(&*old_key);
        // A file without a header cannot take up the new name, so the column keeps its place.
        if self.lacks_header() {
            own.get_or_insert_default().header.get_or_insert_with(|| old_key.to_string());
        }
        self.own.extend(own.map(|own| (new_key.into_owned(), own)));
    }
}
