//! The parts of an index file, each with its reader beside its writer.
//!
//! `docs/file-format.md` gives the layout.

mod catalogue;
mod column;
mod ids;
mod sets;

use std::path::Path;

pub(super) use catalogue::{Catalogue, CatalogueWriter};
pub(super) use column::{Column, Dictionary, DictionaryWriter, Slices, Storage, write_slices};
pub(super) use ids::IdMap;
use sets::{CheckedSets, Sets};
pub(super) use sets::{SetsWriter, StoredSet};

use super::batch::IdList;
use crate::store::{Bytes, Container, ContainerWriter, Damage, Need, SectionId};
use crate::value::text::fold;
use crate::{FileError, FileKind};

const PROFILES: SectionId = SectionId { role: 1, encoding: 1 };
const IDS: SectionId = SectionId { role: 2, encoding: 1 };
const CATALOGUE: SectionId = SectionId { role: 3, encoding: 1 };
const INPUT_OPTIONS: SectionId = SectionId { role: 4, encoding: 1 };

/// What holds for the index as a whole.
#[derive(Clone, Default)]
pub(super) struct Overview {
    /// Rows in use, those of deleted profiles included.
    pub(super) rows: u32,
    pub(super) id_name: Option<String>,
    /// The largest number that was ever an id, so that numbering never reuses a deleted one.
    pub(super) highest_id: u64,
    /// Whether rows were sorted to lengthen runs.
    pub(super) clustered: bool,
}

pub(super) struct IndexFile {
    container: Container,
    overview: Overview,
    profiles: u32,
    id_map_size: u64,
    checked: CheckedSets,
}

impl IndexFile {
    pub(super) fn open(bytes: Bytes, path: Option<&Path>) -> Result<Self, FileError> {
        Self::read(Container::open(bytes, path, FileKind::Index, &[PROFILES, IDS, CATALOGUE])?)
    }

    fn read(container: Container) -> Result<Self, FileError> {
        let (overview, live) = read_profiles(&container)?;
        let profiles = live.get(0)?.len();
        live.region().require(profiles <= overview.rows, Damage::Range)?;
        let id_map_size = container.section(IDS)?.len();
        Ok(Self { container, overview, profiles, id_map_size, checked: CheckedSets::default() })
    }

    pub(super) fn container(&self) -> &Container {
        &self.container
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
        read_profiles(&self.container)?.1.get(0)
    }

    pub(super) fn ids(&self) -> Result<IdMap<'_>, FileError> {
        IdMap::read(&mut self.container.section(IDS)?.record()?, self.rows())
    }

    pub(super) fn catalogue(&self) -> Result<Catalogue<'_>, FileError> {
        Catalogue::read(&mut self.container.section(CATALOGUE)?.record()?)
    }

    #[cfg(feature = "ingest")]
    pub(super) fn input_options(&self) -> Result<Option<crate::store::Region<'_>>, FileError> {
        self.container.optional_section(INPUT_OPTIONS)
    }
}

fn read_profiles(container: &Container) -> Result<(Overview, Sets<'_>), FileError> {
    let mut record = container.section(PROFILES)?.record()?;
    let (rows, highest_id, clustered) = (record.number()?, record.number()?, record.flag()?);
    let id_name = Some(record.part()?.text()?).filter(|name| !name.is_empty()).map(str::to_owned);
    Ok((Overview { rows, id_name, highest_id, clustered }, Sets::read(&mut record)?))
}

/// Writes an index's sections. The small ones come first, so that opening reads one block.
pub(super) struct IndexWriter(ContainerWriter);

impl IndexWriter {
    /// `live` has a bit for each row.
    pub(super) fn new(overview: &Overview, live: &[u64], input_options: Option<&[u8]>) -> Self {
        let mut container = ContainerWriter::new(FileKind::Index);
        container.record(PROFILES, |record| {
            record.number(overview.rows.into());
            record.number(overview.highest_id);
            record.flag(overview.clustered);
            record.bytes(overview.id_name.as_deref().unwrap_or_default().as_bytes());
            let mut sets = SetsWriter::default();
            sets.push_words(live);
            sets.finish(record);
        });
        if let Some(options) = input_options {
            container.section(INPUT_OPTIONS, Need::Skippable, |out| out.extend_from_slice(options));
        }
        Self(container)
    }

    pub(super) fn ids(&mut self, ids: &IdList) {
        self.0.record(IDS, |record| ids::write(record, ids));
    }

    /// Finishes the file with the columns that `write` adds.
    pub(super) fn columns<E: From<FileError>>(
        mut self,
        write: impl FnOnce(&mut CatalogueWriter) -> Result<(), E>,
    ) -> Result<IndexFile, E> {
        self.0.record(CATALOGUE, |record| CatalogueWriter::write(record, write))?;
        Ok(IndexFile::read(self.0.finish())?)
    }
}
