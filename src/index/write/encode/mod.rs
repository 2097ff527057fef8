//! Turns a batch of profiles into an index.

mod dictionary;
mod postings;
mod resolve;
mod slices;
mod texts;

pub(super) use slices::Spread;

use crate::Kind;
use crate::index::layout::{IndexWriter, Overview, Provenance, map_columns};
use crate::index::write::log::sorted_log;
use crate::index::write::stage::{Column, Profiles, Staged, Values, threads_for_cells};
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;

/// What all the columns of a batch share.
struct Context {
    profiles: Profiles,
    last_wins: bool,
}

impl Context {
    fn words(&self) -> usize {
        self.profiles.ids.len().div_ceil(64) as usize
    }
}

impl Column {
    fn provenance(&self) -> Provenance {
        Provenance { has_offsets: self.has_offsets, is_declared: self.is_declared }
    }
}

impl TagIndex {
    pub(crate) fn from_staged(batch: Staged) -> Result<Self, IndexError> {
        let Staged {
            profiles,
            mut columns,
            events,
            id_name,
            last_wins,
            time_zone,
            has_fixed_schema,
            mut input_options,
        } = batch;
        let log = events.map(|roles| {
            let columns = std::mem::take(&mut columns);
            sorted_log(&profiles, columns, roles, time_zone.clone(), input_options.take())
        });
        let rows = profiles.ids.len();
        let numbered_to = profiles.is_numbered.then_some(rows.into());
        let overview = Overview {
            has_fixed_schema,
            rows,
            id_name,
            numbered_to,
            clustered: false,
            id_matching: profiles.matching,
            time_zone,
        };
        let mut writer = IndexWriter::new(
            &overview,
            &all_rows(rows),
            input_options.as_deref(),
            log.transpose()?,
        )?;
        writer.ids(profiles.ids.distinct());
        let context = Context { profiles, last_wins };
        let most = threads_for_cells(columns.iter().map(|column| column.cells.len()));
        let can_split = |column: &Column| texts::is_candidate(column, &context);
        let encoded = map_columns(most, columns, can_split, |column| {
            encode(&column, &context).map(|bytes| (column.name, column.shape, bytes))
        });
        Self::from_columns(writer, encoded.into_iter().collect::<Result<_, _>>()?)
    }

    /// Finishes an index with these names, shapes and columns' records.
    pub(super) fn from_columns(
        writer: IndexWriter,
        columns: Vec<(impl AsRef<str>, Shape, impl AsRef<[u8]>)>,
    ) -> Result<Self, IndexError> {
        if columns.len() > Self::MAX_ATTRIBUTES {
            return Err(IndexError::TooManyAttributes);
        }
        let index = Self::new(writer.columns(|catalogue| {
            catalogue.reserve(columns.iter().map(|(.., record)| record.as_ref().len()).sum());
            for (name, shape, record) in columns {
                catalogue.push(name.as_ref(), shape, record.as_ref());
            }
        })?);
        index.check_names()?;
        Ok(index)
    }

    /// A name in a query must mean one thing. Alone it is a tag or a flag, and in a comparison an
    /// attribute or the id, so a tag may have the name of any attribute but a flag.
    fn check_names(&self) -> Result<(), IndexError> {
        let catalogue = self.file.catalogue()?;
        let groups = catalogue.tag_groups().collect::<Result<Vec<_>, _>>()?;
        for column in catalogue.columns() {
            let column = column?;
            let key = fold(column.name);
            let mut is_taken = self.file.is_id(&key);
            for group in groups.iter().filter(|_| column.kind == Kind::Flag) {
                is_taken |= group.find(&key)?.is_some();
            }
            if is_taken {
                return Err(IndexError::NameTaken { name: column.name.to_owned() });
            }
        }
        Ok(())
    }
}

fn encode(column: &Column, context: &Context) -> Result<Vec<u8>, IndexError> {
    match &column.values {
        Values::Numbers(numbers) if column.shape == Shape::One => {
            slices::encode(column, numbers, context)
        }
        _ => {
            texts::encode(column, context)?.map_or_else(|| dictionary::encode(column, context), Ok)
        }
    }
}

/// A bit for each of the first `rows` rows.
pub(super) fn all_rows(rows: u32) -> Vec<u64> {
    let mut words = vec![u64::MAX; rows as usize / 64];
    words.push((1 << (rows % 64)) - 1);
    words
}
