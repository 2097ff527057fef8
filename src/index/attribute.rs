//! What an index says about its attributes and tags.

use crate::index::TagIndex;
use crate::index::layout::{Column, Storage};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{FileError, Kind};

/// A description of one attribute of a [`TagIndex`], from its catalogue alone.
///
/// [`Selection::summary`](super::Selection::summary) reads its range and commonest values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Attribute {
    name: String,
    kind: Kind,
    shape: Shape,
    is_declared: bool,
    profiles: u64,
    distinct_values: Option<u64>,
    size_in_bytes: u64,
}

impl Attribute {
    fn of(column: &Column<'_>) -> Result<Self, FileError> {
        Ok(Self {
            name: column.name.to_owned(),
            kind: column.kind,
            shape: column.shape,
            is_declared: column.is_declared,
            profiles: column.present()?.len().into(),
            distinct_values: column.distinct_values(),
            size_in_bytes: column.region.len(),
        })
    }

    /// The name, as first spelled. The tags that belong to no column are under the empty name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of its values.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it holds one value, a list, or tags.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Whether its kind was declared, so that a value of a wider kind is an error.
    pub fn is_declared(&self) -> bool {
        self.is_declared
    }

    /// The number of profiles that have a value.
    pub fn profiles(&self) -> u64 {
        self.profiles
    }

    /// The number of different values, if it is text or a list. Numbers are not stored by value.
    pub fn distinct_values(&self) -> Option<u64> {
        self.distinct_values
    }

    /// The bytes that it takes in the file.
    pub fn size_in_bytes(&self) -> u64 {
        self.size_in_bytes
    }
}

impl TagIndex {
    /// Every attribute, in the order of the input.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn attributes(&self) -> Result<Vec<Attribute>, FileError> {
        self.file.catalogue()?.columns().map(|column| Attribute::of(&column?)).collect()
    }

    /// The attribute of this name, ignoring letter case and outer spaces.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn attribute(&self, name: &str) -> Result<Option<Attribute>, FileError> {
        self.file.catalogue()?.find(&fold(name))?.as_ref().map(Attribute::of).transpose()
    }

    /// The names of the tags, as first spelled, sorted as they are matched. Flags are attributes.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn tags(&self) -> Result<Vec<&str>, FileError> {
        let mut tags = Vec::new();
        for group in self.file.catalogue()?.tag_groups() {
            let group = group?;
            for position in 0..group.len() {
                tags.push((group.key(position)?, group.spelling(position)?));
            }
        }
        tags.sort_by_key(|&(key, _)| key);
        tags.dedup_by_key(|&mut (key, _)| key);
        Ok(tags.into_iter().map(|(_, name)| name).collect())
    }

    /// Those of [`tags`](Self::tags) that belong to no column, such as saved audiences.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn saved_tags(&self) -> Result<Vec<&str>, FileError> {
        match self.file.catalogue()?.find("")?.map(|column| column.storage) {
            Some(Storage::Dictionary(tags)) => {
                (0..tags.len()).map(|position| tags.spelling(position)).collect()
            }
            _ => Ok(Vec::new()),
        }
    }
}
