//! Turns a batch of profiles into an index.

mod dictionary;
mod postings;
mod resolve;
mod slices;
mod texts;

pub(super) use slices::Spread;

use crate::index::layout::{EventRoles, IndexWriter, Overview, Provenance, map_columns};
use crate::index::write::log::{RepeatRules, sorted_log};
use crate::index::write::stage::{
    Column, Draft, Profiles, Staged, Typing, Values, threads_for_cells,
};
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{AttributeSchema, EventSchema, Kind};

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
        let last_wins = batch.last_wins;
        let (index, records) = Self::with_every_record(batch)?;
        index.without_repeats(RepeatRules { last_wins, records: &records, ..Default::default() })
    }

    /// As `from_staged`, but events that share an id all stay. It also returns each event's record.
    pub(super) fn with_every_record(batch: Staged) -> Result<(Self, Vec<u32>), IndexError> {
        let Staged {
            profiles,
            mut columns,
            events,
            repeats: _,
            id_name,
            last_wins,
            time_zone,
            schema,
            mut input_options,
        } = batch;
        // What the batch lacks of a schema, the attributes or the log, is there without values.
        let log = match (events, schema.as_ref().and_then(|schema| schema.events.clone())) {
            (Some(roles), _) => {
                let attributes = schema.as_ref().map_or(&[][..], |schema| &schema.attributes);
                let columns = std::mem::replace(&mut columns, empty_columns(attributes)?);
                Some(sorted_log(
                    &profiles,
                    columns,
                    roles,
                    time_zone.clone(),
                    input_options.take(),
                )?)
            }
            (None, Some(EventSchema { time, event_id, columns })) => {
                let (columns, roles) = (empty_columns(&columns)?, EventRoles { time, event_id });
                Some(sorted_log(&Profiles::default(), columns, roles, time_zone.clone(), None)?)
            }
            (None, None) => None,
        };
        let (log, records) = log.unzip();
        let rows = profiles.ids.len();
        let numbered_to = profiles.is_numbered.then(|| profiles.ids.highest_number());
        let overview = Overview {
            has_fixed_schema: schema.is_some(),
            rows,
            id_name,
            numbered_to,
            clustered: false,
            id_matching: profiles.matching,
            time_zone,
        };
        let mut writer =
            IndexWriter::new(&overview, &all_rows(rows), input_options.as_deref(), log)?;
        writer.ids(profiles.ids.distinct());
        let context = Context { profiles, last_wins };
        let most = threads_for_cells(columns.iter().map(|column| column.cells.len()));
        let can_split = |column: &Column| texts::is_candidate(column, &context);
        let encoded = map_columns(most, columns, can_split, |column| {
            encode(&column, &context).map(|bytes| (column.name, column.shape, bytes))
        });
        let index = Self::from_columns(writer, encoded.into_iter().collect::<Result<_, _>>()?)?;
        Ok((index, records.unwrap_or_default()))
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

fn empty_columns(schema: &[AttributeSchema]) -> Result<Vec<Column>, IndexError> {
    let empty = |&AttributeSchema { ref name, kind, scale, shape }| {
        Ok(Draft::new(name.trim(), kind, shape, Typing::Fixed { scale })?.finish())
    };
    schema.iter().map(empty).collect()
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
