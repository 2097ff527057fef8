//! What an index says about its attributes and tags.

use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use crate::index::layout::{Column, Storage};
use crate::index::plan::{Scope, Whole};
use crate::index::{Parts, TagIndex, across};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{FileError, Kind};

/// A description of one attribute of a [`TagIndex`] or a dataset.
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
    /// Every attribute of `parts`.
    pub(crate) fn all_in(parts: Arc<dyn Parts>) -> Result<Vec<Self>, FileError> {
        Whole::new(parts, Vec::new()).scope().attributes()
    }

    /// The attribute of this name in `parts`.
    pub(crate) fn find_in(parts: Arc<dyn Parts>, name: &str) -> Result<Option<Self>, FileError> {
        let whole = Whole::new(parts, Vec::new());
        let scope = whole.scope();
        scope.column(&fold(name))?.map(|column| Self::of(scope, &column)).transpose()
    }

    /// `form` is the attribute in any index of the scope's form.
    fn of(scope: Scope<'_>, form: &Column<'_>) -> Result<Self, FileError> {
        let (mut valued, mut profiles, mut size_in_bytes) = (Vec::new(), 0, 0);
        for table in scope.tables() {
            let Some(column) = table?.catalogue()?.find(&fold(form.name))? else { continue };
            let present = column.present()?.len();
            profiles += u64::from(present);
            size_in_bytes += column.region.len();
            // A tag counts even without members.
            if present > 0 || column.distinct_values() > Some(0) {
                valued.push(column);
            }
        }
        let distinct_values = match (form.distinct_values(), &valued[..]) {
            (None, _) => None,
            (_, [only]) => only.distinct_values(),
            (_, several) => Some(count_distinct(several)?),
        };
        let Column { name, kind, shape, is_declared, .. } = *form;
        let name = name.to_owned();
        Ok(Self { name, kind, shape, is_declared, profiles, distinct_values, size_in_bytes })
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

    /// The bytes that it takes in the file, or in all parts.
    pub fn size_in_bytes(&self) -> u64 {
        self.size_in_bytes
    }
}

impl TagIndex {
    /// Every attribute, in the order of the input. It reads no value, only who has one.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn attributes(&self) -> Result<Vec<Attribute>, FileError> {
        Attribute::all_in(Arc::new(self.clone()))
    }

    /// The attribute of this name, ignoring letter case and outer spaces.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn attribute(&self, name: &str) -> Result<Option<Attribute>, FileError> {
        Attribute::find_in(Arc::new(self.clone()), name)
    }

    /// The names of the tags, as first spelled, sorted as they are matched. Flags are attributes.
    ///
    /// It sorts all the names at each call.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn tags(&self) -> Result<Vec<&str>, FileError> {
        tags_of(&[self], false)
    }

    /// Those of [`tags`](Self::tags) that belong to no column, such as saved audiences.
    ///
    /// # Errors
    ///
    /// If the file is damaged.
    pub fn saved_tags(&self) -> Result<Vec<&str>, FileError> {
        tags_of(&[self], true)
    }
}

impl Scope<'_> {
    pub(in crate::index) fn attributes(self) -> Result<Vec<Attribute>, FileError> {
        let columns = self.full_form()?.catalogue()?.columns();
        columns.map(|column| Attribute::of(self, &column?)).collect()
    }
}

/// The names of the tags in any of `parts`, or only of the saved ones, sorted as they are matched.
pub(crate) fn tags_of<'a>(
    parts: &[&'a TagIndex],
    only_saved: bool,
) -> Result<Vec<&'a str>, FileError> {
    let mut tags = BTreeMap::new();
    for part in parts {
        let catalogue = part.file.catalogue()?;
        let groups = match catalogue.find("")?.map(|column| column.storage) {
            _ if !only_saved => catalogue.tag_groups().collect::<Result<_, _>>()?,
            Some(Storage::Dictionary(saved)) => vec![saved],
            _ => Vec::new(),
        };
        for group in groups {
            for position in 0..group.len() {
                tags.entry(group.key(position)?).or_insert(group.spelling(position)?);
            }
        }
    }
    Ok(tags.into_values().collect())
}

/// The different values in several parts of one column, told apart by hashes of 128 bits.
///
/// To bound the memory, each round reads all values and keeps those in one range of hashes.
fn count_distinct(parts: &[Column<'_>]) -> Result<u64, FileError> {
    const HASHES_A_ROUND: u64 = 1 << 24;
    let most: u64 = parts.iter().filter_map(Column::distinct_values).sum();
    let (rounds, mut distinct) = (most.div_ceil(HASHES_A_ROUND), 0);
    for round in 0..rounds {
        let by_part = across(parts, |column| {
            let mut hashes = Vec::new();
            for_each_key(column, |key| {
                let hash = xxh3_128(key.as_bytes());
                if hash as u64 % rounds == round {
                    hashes.push(hash);
                }
            })?;
            hashes.sort_unstable();
            hashes.dedup();
            Ok::<_, FileError>(hashes)
        })?;
        let mut hashes = Vec::from_iter(by_part.into_iter().flatten());
        // A stable sort merges the parts' runs.
        hashes.sort();
        distinct += hashes.chunk_by(|a, b| a == b).count() as u64;
    }
    Ok(distinct)
}

/// Calls `visit` with the key of each value of text or a list. A value may repeat.
fn for_each_key(column: &Column<'_>, mut visit: impl FnMut(&str)) -> Result<(), FileError> {
    match column.storage {
        Storage::Dictionary(values) => {
            for position in 0..values.len() {
                visit(values.key(position)?);
            }
        }
        Storage::Texts(texts) => {
            let mut reader = texts.reader()?;
            for row in 0..texts.rows() {
                let key = reader.key(row)?;
                if !key.is_empty() {
                    visit(&key);
                }
            }
        }
        Storage::Slices(_) => {}
    }
    Ok(())
}
