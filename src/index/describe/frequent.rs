//! Finds the values of text that many members have, without reading the rare ones.

use foldhash::HashMap;

use crate::index::eval::Mask;
use crate::index::layout::{Column, Dictionary, IndexFile, Storage, TextReader, item_number};
use crate::index::sets::Set;
use crate::index::{Cancellation, IndexError};
use crate::store::{Damage, Region};
use crate::value::domain::Domain;
use crate::{FileError, Kind, Value};

/// A value's key, which is folded as its kind matches, and its usual spelling.
type Keyed = (String, String);

/// The values of a text attribute or a list, or all tags.
pub(super) struct TextValues<'a> {
    file: &'a IndexFile,
    form: Form<'a>,
}

#[allow(clippy::large_enum_variant, reason = "a job holds one for each part")]
enum Form<'a> {
    /// A value's rows are those that any of these has for it.
    Sets(Vec<Dictionary<'a>>),
    ByRow {
        reader: TextReader<'a>,
        valued: u64,
        distinct: u64,
        region: Region<'a>,
    },
}

impl<'a> TextValues<'a> {
    /// `None` if the column is stored as numbers.
    pub(super) fn of(file: &'a IndexFile, column: &Column<'a>) -> Result<Option<Self>, FileError> {
        let form = match column.storage {
            Storage::Slices(_) => return Ok(None),
            Storage::Dictionary(values) => Form::Sets(vec![values]),
            Storage::Texts(texts) => Form::ByRow {
                reader: texts.reader()?,
                valued: column.present()?.len().into(),
                distinct: texts.distinct(),
                region: column.region,
            },
        };
        Ok(Some(Self { file, form }))
    }

    pub(super) fn tags(file: &'a IndexFile) -> Result<Self, FileError> {
        let groups = file.catalogue()?.tag_groups().collect::<Result<_, _>>()?;
        Ok(Self { file, form: Form::Sets(groups) })
    }

    /// Every value that `least` of `members` have, and perhaps a few others. A value may repeat.
    pub(super) fn frequent(
        &mut self,
        members: &Mask,
        least: u32,
        cancellation: &Cancellation,
    ) -> Result<Vec<Keyed>, IndexError> {
        let (least, mut found) = (least.max(1), Vec::new());
        match &mut self.form {
            _ if members.len() < least => {}
            Form::Sets(groups) => {
                // Some group has at least its share of a value's members.
                let least = least.div_ceil(groups.len().max(1) as u32);
                for values in groups {
                    frequent_sets(self.file, values, members, least, cancellation, &mut found)?;
                }
            }
            // Even if all the repeats were of one value, it would have too few.
            Form::ByRow { valued, distinct, .. } if *valued + 1 < *distinct + u64::from(least) => {}
            Form::ByRow { reader, valued, .. } => {
                let stride = u64::from(least / 2);
                let keys = if u64::from(members.len()) * stride <= *valued {
                    frequent_by_member(reader, members, least, cancellation)?
                } else {
                    frequent_by_stride(reader, *valued, stride, cancellation)?
                };
                for (step, key) in keys.into_iter().enumerate() {
                    cancellation.check_at(step)?;
                    let spelling = reader.spelling(&key)?.map(str::to_owned);
                    found.extend(spelling.map(|spelling| (key, spelling)));
                }
            }
        }
        Ok(found)
    }

    /// The rows that have the value with this key.
    pub(super) fn rows(&mut self, key: &str) -> Result<Set<'a>, FileError> {
        match &mut self.form {
            Form::Sets(groups) => {
                let mut sets = Vec::new();
                for values in groups {
                    if let Some(position) = values.find(key)? {
                        sets.push(values.members(position)?.load(self.file)?);
                    }
                }
                Ok(Set::union(sets))
            }
            Form::ByRow { reader, region, .. } => {
                let mut rows = Vec::new();
                reader.find(key, &mut rows)?;
                region.require(rows.iter().all(|&row| row < self.file.rows()), Damage::Range)?;
                Ok(Set::of_rows(rows))
            }
        }
    }
}

/// The value that has this key and usual spelling.
pub(super) fn keyed_value(kind: Kind, key: &str, spelling: String) -> Value {
    let item = Domain::narrowest(kind).and_then(|domain| domain.value(item_number(domain, key)?));
    item.unwrap_or(Value::Text(spelling))
}

/// The share of `least` that falls to a part with `own` of `all` members, unless it cannot have that
/// many. A value that `least` members have reaches its share in some part.
pub(super) fn share_of(least: u64, own: u32, all: u64) -> Option<u32> {
    (u128::from(least) * u128::from(own)).div_ceil(all.max(1).into()).try_into().ok()
}

fn frequent_sets(
    file: &IndexFile,
    values: &Dictionary<'_>,
    members: &Mask,
    least: u32,
    cancellation: &Cancellation,
    found: &mut Vec<Keyed>,
) -> Result<(), IndexError> {
    let is_everyone = members.len() == file.profiles();
    for position in 0..values.len() {
        let set = values.members(position)?;
        cancellation.check_before_set(position, set.len())?;
        if set.len() >= least && (is_everyone || members.count_in(&set.load(file)?) >= least) {
            found.push((values.key(position)?.into(), values.spelling(position)?.into()));
        }
    }
    Ok(())
}

/// Reads each member's text.
fn frequent_by_member(
    reader: &mut TextReader<'_>,
    members: &Mask,
    least: u32,
    cancellation: &Cancellation,
) -> Result<Vec<String>, IndexError> {
    let mut counts = HashMap::<String, u32>::default();
    for (step, row) in members.rows_after(0).enumerate() {
        cancellation.check_at(step)?;
        *counts.entry(reader.key(row)?.into_owned()).or_default() += 1;
    }
    counts.retain(|key, count| *count >= least && !key.is_empty());
    Ok(counts.into_keys().collect())
}

/// The column lists its rows with those of one value together. So a value that has twice `stride`
/// rows is met twice running, by steps of `stride` through that list.
fn frequent_by_stride(
    reader: &mut TextReader<'_>,
    valued: u64,
    stride: u64,
    cancellation: &Cancellation,
) -> Result<Vec<String>, IndexError> {
    let (mut keys, mut previous) = (Vec::new(), String::new());
    for (step, position) in (0..valued).step_by(stride as usize).enumerate() {
        cancellation.check_at(step)?;
        let key = reader.key(reader.row_at(position)?)?.into_owned();
        if key == previous && keys.last() != Some(&key) {
            keys.push(key);
        } else {
            previous = key;
        }
    }
    Ok(keys)
}
