//! The parts of an index file, each with its reader beside its writer.
//!
//! `docs/file-format.md` gives the layout.

mod catalogue;
mod column;
mod ids;
mod ids_patch;
mod ids_writer;
mod item_keys;
mod log;
pub(super) mod memory;
mod outline;
mod owners;
mod parallel;
mod sets;
mod texts;
mod variants;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

pub(super) use catalogue::{Catalogue, CatalogueWriter};
pub(super) use column::{
    Column, Dictionary, DictionaryWriter, Provenance, Slices, Storage, write_slices,
};
pub(super) use ids::IdMap;
pub(super) use ids_patch::IdChanges;
use ids_patch::IdPatch;
pub(super) use ids_writer::{DistinctIds, IdsWriter};
pub(super) use item_keys::{item_key, item_number};
pub(crate) use log::EventRoles;
pub(super) use log::{EventLog, NewLog};
pub(super) use owners::Owners;
pub(super) use parallel::map_columns;
use sets::{CheckedSets, Sets};
pub(super) use sets::{SetsWriter, StoredSet};
use texts::DerivedDictionaries;
pub(super) use texts::{
    NewText, TextColumn, TextReader, key_of, sort_by_text, suits_text_column, write_text_column,
};
pub(super) use variants::SpelledRows;

use crate::store::{Bytes, Container, ContainerWriter, Damage, Need, Region, SectionId};
use crate::value::text::{Quoted, fold};
use crate::{FileError, FileKind, IdMatching, TimeZone};

/// Where the parts of one table are: the profiles' or the events'.
#[derive(Clone, Copy)]
struct Sections {
    profiles: SectionId,
    ids: SectionId,
    catalogue: SectionId,
    input_options: SectionId,
}

impl Sections {
    fn required(self) -> [SectionId; 3] {
        [self.profiles, self.ids, self.catalogue]
    }
}

const MAIN: Sections = Sections {
    profiles: SectionId { role: 1, encoding: 1 },
    ids: SectionId { role: 2, encoding: 1 },
    catalogue: SectionId { role: 3, encoding: 1 },
    input_options: SectionId { role: 4, encoding: 1 },
};

/// What holds for the index as a whole.
#[derive(Clone, Default)]
pub(super) struct Overview {
    /// Rows in use, those of deleted profiles included.
    pub(super) rows: u32,
    pub(super) id_name: Option<String>,
    /// If the input had no ids: the largest number given out, so that a deleted one is never reused.
    pub(super) numbered_to: Option<u64>,
    /// Whether rows were sorted to lengthen runs.
    pub(super) clustered: bool,
    pub(super) id_matching: IdMatching,
    pub(super) time_zone: Option<TimeZone>,
    /// Whether it was built with a schema, so that no edit adds or widens an attribute.
    pub(super) has_fixed_schema: bool,
}

/// An index, or the table of its events.
pub(super) struct IndexFile {
    container: Arc<Container>,
    sections: Sections,
    log: Option<EventLog>,
    overview: Overview,
    profiles: u32,
    id_map_size: u64,
    checked: CheckedSets,
    derived: DerivedDictionaries,
    /// In an [outline](outline): the names of the columns that have values elsewhere.
    filled_elsewhere: BTreeSet<String>,
}

impl IndexFile {
    pub(super) fn open(bytes: Bytes, path: Option<&Path>) -> Result<Self, FileError> {
        let known = [&MAIN.required()[..], &log::TABLE.required(), &[log::LOG]].concat();
        Self::read(Container::open(bytes, path, FileKind::Index, &known)?)
    }

    fn read(container: Container) -> Result<Self, FileError> {
        let mut index = Self::read_table(Arc::new(container), MAIN)?;
        index.log = EventLog::read(&index.container, &index.overview)?;
        Ok(index)
    }

    fn read_table(container: Arc<Container>, sections: Sections) -> Result<Self, FileError> {
        let (mut overview, live, zone_name) = read_profiles(&container, sections)?;
        overview.time_zone = zone_name.map(|name| find_zone(name, &container)).transpose()?;
        let profiles = live.get(0)?.len();
        live.region().require(profiles <= overview.rows, Damage::Range)?;
        let id_map_size = container.section(sections.ids)?.len();
        let (log, checked, derived, filled_elsewhere) = Default::default();
        Ok(Self {
            container,
            sections,
            log,
            overview,
            profiles,
            id_map_size,
            checked,
            derived,
            filled_elsewhere,
        })
    }

    pub(super) fn log(&self) -> Option<&EventLog> {
        self.log.as_ref()
    }

    /// What each row is, for messages.
    pub(super) fn row_noun(&self) -> &'static str {
        if self.sections.profiles.role == MAIN.profiles.role { "profile" } else { "event" }
    }

    pub(super) fn container(&self) -> &Container {
        &self.container
    }

    pub(super) fn overview(&self) -> &Overview {
        &self.overview
    }

    pub(super) fn rows(&self) -> u32 {
        self.overview.rows
    }

    pub(super) fn profiles(&self) -> u32 {
        self.profiles
    }

    pub(super) fn id_name(&self) -> Option<&str> {
        self.overview.id_name.as_deref()
    }

    /// Whether a folded name is the id column's.
    pub(super) fn is_id(&self, key: &str) -> bool {
        self.id_name().is_some_and(|id| fold(id) == key)
    }

    pub(super) fn id_map_size(&self) -> u64 {
        self.id_map_size
    }

    /// The rows that hold a profile.
    pub(super) fn live(&self) -> Result<StoredSet<'_>, FileError> {
        read_profiles(&self.container, self.sections)?.1.get(0)
    }

    pub(super) fn ids(&self) -> Result<IdMap<'_>, FileError> {
        let record = &mut self.container.section(self.sections.ids)?.record()?;
        IdMap::read(record, self.rows(), self.overview.id_matching)
    }

    pub(super) fn catalogue(&self) -> Result<Catalogue<'_>, FileError> {
        Catalogue::read(&mut self.container.section(self.sections.catalogue)?.record()?)
    }

    pub(super) fn input_option_bytes(&self) -> Result<Option<&[u8]>, FileError> {
        self.input_options()?.map(Region::bytes).transpose()
    }

    pub(super) fn input_options(&self) -> Result<Option<Region<'_>>, FileError> {
        self.container.optional_section(self.sections.input_options)
    }
}

/// The overview but for its zone, the live rows, and the zone's name.
fn read_profiles(
    container: &Container,
    sections: Sections,
) -> Result<(Overview, Sets<'_>, Option<&str>), FileError> {
    let mut record = container.section(sections.profiles)?.record()?;
    let (rows, is_numbered, highest) = (record.number()?, record.flag()?, record.number()?);
    let (numbered_to, clustered) = (is_numbered.then_some(highest), record.flag()?);
    let id_name = Some(record.part()?.text()?).filter(|name| !name.is_empty()).map(str::to_owned);
    let live = Sets::read(&mut record)?;
    let (id_matching, zone_name) = match container.version() {
        1 => (IdMatching::Exact, ""),
        _ => (record.choice(&IdMatching::ALL)?, record.part()?.text()?),
    };
    let has_fixed_schema = container.version() > 1 && record.flag()?;
    let overview = Overview {
        rows,
        id_name,
        numbered_to,
        clustered,
        id_matching,
        time_zone: None,
        has_fixed_schema,
    };
    Ok((overview, live, Some(zone_name).filter(|name| !name.is_empty())))
}

/// Any other zone would move profiles to other days, so the file does not open without its own.
fn find_zone(name: &str, container: &Container) -> Result<TimeZone, FileError> {
    name.parse().map_err(|_| {
        let message = format!(
            "the index counts days in the time zone {}, which this system does not know; update \
             its time zone database (tzdata), or point TZDIR at a newer one",
            Quoted(name)
        );
        FileError::new(container.path(), io::Error::new(io::ErrorKind::Unsupported, message))
    })
}

/// Whether so few of the `rows` change that finding each one's place beats sorting all again.
pub(super) fn are_few(changes: usize, rows: u32) -> bool {
    changes <= rows as usize / 32
}

/// Whether a table can keep the buckets that it `has`, where a new one would get `wanted`. Any other
/// number would move every row.
fn keeps_buckets(has: u64, wanted: u64) -> bool {
    has > 0 && has.abs_diff(wanted) <= wanted / 4
}

/// Writes an index's sections. The small ones come first, so that opening reads one block.
pub(super) struct IndexWriter {
    container: ContainerWriter,
    id_matching: IdMatching,
}

impl IndexWriter {
    /// `live` has a bit for each row.
    pub(super) fn new(
        overview: &Overview,
        live: &[u64],
        input_options: Option<&[u8]>,
        log: Option<NewLog>,
    ) -> Result<Self, FileError> {
        let mut container = ContainerWriter::new(FileKind::Index);
        container.record(MAIN.profiles, |record| {
            record.number(overview.rows.into());
            record.flag(overview.numbered_to.is_some());
            record.number(overview.numbered_to.unwrap_or(0));
            record.flag(overview.clustered);
            record.bytes(overview.id_name.as_deref().unwrap_or_default().as_bytes());
            let mut sets = SetsWriter::default();
            sets.push_words(live);
            sets.finish(record);
            record.choice(&IdMatching::ALL, overview.id_matching);
            record.bytes(overview.time_zone.as_ref().map_or("", TimeZone::name).as_bytes());
            record.flag(overview.has_fixed_schema);
        });
        if let Some(options) = input_options {
            container.copy_section(MAIN.input_options, Need::Skippable, options);
        }
        if let Some(log) = log {
            log.write(&mut container)?;
        }
        Ok(Self { container, id_matching: overview.id_matching })
    }

    pub(super) fn ids(&mut self, ids: DistinctIds) {
        self.container.record(MAIN.ids, |record| ids_writer::write(record, ids, self.id_matching));
    }

    pub(super) fn ids_from(&mut self, ids: IdsWriter) {
        self.container.record(MAIN.ids, |record| ids.finish(record, self.id_matching));
    }

    /// Writes the ids of `file` with a few changes, unless they are better written anew. Tells
    /// whether it did.
    pub(super) fn patch_ids(
        &mut self,
        file: &IndexFile,
        changes: IdChanges<'_>,
    ) -> Result<bool, FileError> {
        let Some(patch) = IdPatch::of(&file.ids()?, changes)? else { return Ok(false) };
        self.container.record(MAIN.ids, |record| patch.write(record)).map(|()| true)
    }

    /// Makes room for a file of about this size, so that it is not moved as it grows.
    pub(super) fn reserve(&mut self, bytes: usize) {
        self.container.reserve(bytes);
    }

    pub(super) fn copy_ids(&mut self, file: &IndexFile) -> Result<(), FileError> {
        let bytes = file.container.section(file.sections.ids)?.bytes()?;
        self.container.copy_section(MAIN.ids, Need::Required, bytes);
        Ok(())
    }

    /// Finishes the file with the columns that `write` adds.
    pub(super) fn columns(
        mut self,
        write: impl FnOnce(&mut CatalogueWriter),
    ) -> Result<IndexFile, FileError> {
        self.container.record(MAIN.catalogue, |record| CatalogueWriter::write(record, write));
        IndexFile::read(self.container.finish())
    }
}
