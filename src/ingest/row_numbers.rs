//! Tells when row numbers would pass for the ids that a column holds.

use crate::ingest::Options;
use crate::{Dataset, FileError, TagIndex};

impl Dataset {
    /// As [`TagIndex::overlooked_id_column`]. It opens no part.
    ///
    /// # Errors
    ///
    /// If the manifest is damaged.
    pub fn overlooked_id_column(&self) -> Result<Option<String>, FileError> {
        self.template().overlooked_id_column()
    }
}

impl TagIndex {
    /// The first column that is named like an id, such as `id`, `user_id` or `CustomerID`, if the
    /// rows were numbered without [`Options::row_numbers`]. Whoever then sees or gives an id
    /// probably means that column, so the command stops.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn overlooked_id_column(&self) -> Result<Option<String>, FileError> {
        if !self.is_numbered() || Options::stored_in(self)?.is_some_and(|it| it.row_numbers) {
            return Ok(None);
        }
        let attributes = self.attributes()?;
        let mut names = attributes.iter().map(|attribute| attribute.name());
        Ok(names.find(|name| is_named_like_id(name)).map(str::to_owned))
    }
}

/// Whether the first or last word of `name` says so. `paid` and `valid` merely end alike.
pub(crate) fn is_named_like_id(name: &str) -> bool {
    const WORDS: [&str; 6] = ["id", "uid", "uuid", "guid", "userid", "customerid"];
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if previous.is_alphanumeric() && !previous.is_ascii_uppercase() && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    let mut words = spaced.split_whitespace();
    [words.next(), words.next_back()].into_iter().flatten().any(|word| WORDS.contains(&word))
}
