//! The event log: a table whose rows are events, sorted by profile and time, and whose they are.
//!
//! The table has the sections of an index under roles of its own, so that one engine serves both.

use std::io;
use std::sync::{Arc, OnceLock};

use super::owners::Owners;
use super::{Column, IndexFile, Overview, Sections, Sets, SetsWriter, Slices, Storage, memory};
use crate::store::{Container, ContainerWriter, Damage, Need, Region, SectionId};
use crate::value::text::fold;
use crate::{FileError, Kind};

pub(super) const TABLE: Sections = Sections {
    profiles: SectionId { role: 5, encoding: 1 },
    ids: SectionId { role: 6, encoding: 1 },
    catalogue: SectionId { role: 7, encoding: 1 },
    input_options: SectionId { role: 8, encoding: 1 },
};
pub(super) const LOG: SectionId = SectionId { role: 9, encoding: 1 };

/// The columns of a log that have a meaning of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EventRoles {
    /// The name of the column of dates or times that every event has.
    pub(crate) time: String,
    /// The name of the column that tells an event which was sent twice, if there is one.
    pub(crate) event_id: Option<String>,
}

impl EventRoles {
    pub(in crate::index) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.time].into_iter().chain(&mut self.event_id)
    }
}

pub(in crate::index) struct EventLog {
    /// Every row is live. Its zone is the index's.
    table: Arc<IndexFile>,
    roles: EventRoles,
    profile_rows: u32,
    owners: OnceLock<Owners>,
}

impl EventLog {
    /// The log of the index that has this overview, if it has one.
    pub(super) fn read(
        container: &Arc<Container>,
        index: &Overview,
    ) -> Result<Option<Self>, FileError> {
        let Some(region) = container.optional_section(LOG)? else { return Ok(None) };
        let (roles, _) = read_record(region)?;
        let mut table = IndexFile::read_table(Arc::clone(container), TABLE)?;
        region.require(table.profiles() == table.rows(), Damage::Disagreement)?;
        table.overview.time_zone.clone_from(&index.time_zone);
        table.overview.has_fixed_schema = index.has_fixed_schema;
        let (table, owners) = (Arc::new(table), OnceLock::new());
        Ok(Some(Self { table, roles, profile_rows: index.rows, owners }))
    }

    /// The same log, with another reading of its table.
    pub(super) fn with_table(&self, table: IndexFile) -> Self {
        let (roles, profile_rows) = (self.roles.clone(), self.profile_rows);
        Self { table: Arc::new(table), roles, profile_rows, owners: OnceLock::new() }
    }

    /// The events, as an index with a row for each.
    pub(in crate::index) fn table(&self) -> &Arc<IndexFile> {
        &self.table
    }

    pub(in crate::index) fn roles(&self) -> &EventRoles {
        &self.roles
    }

    /// The column of dates or times, in which every event has a value.
    pub(in crate::index) fn time(&self) -> Result<(Column<'_>, Slices<'_>), FileError> {
        match self.table.catalogue()?.find(&fold(&self.roles.time))? {
            Some(column @ Column { storage: Storage::Slices(slices), .. })
                if matches!(column.kind, Kind::Date | Kind::Time)
                    && column.present()?.len() == self.table.rows() =>
            {
                Ok((column, slices))
            }
            _ => Err(self.region()?.damaged(Damage::Disagreement)),
        }
    }

    /// Whose the events are. The first call unpacks that, at 1.5 bits an event and a profile.
    pub(in crate::index) fn owners(&self) -> Result<&Owners, FileError> {
        if let Some(owners) = self.owners.get() {
            return Ok(owners);
        }
        let (region, events) = (self.region()?, self.table.rows());
        // Runs take no bytes, so a small file can state billions of events or profiles.
        let container = self.table.container();
        memory::require_for_rows(container, events.max(self.profile_rows)).map_err(|error| {
            let error = io::Error::new(io::ErrorKind::OutOfMemory, error.to_string());
            FileError::new(container.path(), error)
        })?;
        let (_, sets) = read_record(region)?;
        let active = sets.get(0)?.load_within(self.profile_rows)?;
        let last = sets.get(1)?.load_within(events)?;
        let is_closed = events == 0 || last.contains(events - 1);
        region.require(is_closed && active.len() == last.len(), Damage::Disagreement)?;
        let owners = Owners::of_sets((&active, self.profile_rows), (&last, events));
        Ok(self.owners.get_or_init(|| owners))
    }

    pub(in crate::index) fn region(&self) -> Result<Region<'_>, FileError> {
        self.table.container().section(LOG)
    }

    /// The same log, to be written into another index whose profiles keep their rows.
    pub(in crate::index) fn kept(&self) -> Result<NewLog, FileError> {
        let (table, roles) = (Arc::clone(&self.table), self.roles.clone());
        Ok(NewLog { table, roles, owners: self.owners()?.clone() })
    }
}

fn read_record(region: Region<'_>) -> Result<(EventRoles, Sets<'_>), FileError> {
    let mut record = region.record()?;
    let time = record.part()?.text()?.to_owned();
    let event_id = Some(record.part()?.text()?).filter(|name| !name.is_empty()).map(str::to_owned);
    Ok((EventRoles { time, event_id }, Sets::read(&mut record)?))
}

/// A log on its way into an index.
pub(in crate::index) struct NewLog {
    pub(in crate::index) table: Arc<IndexFile>,
    pub(in crate::index) roles: EventRoles,
    pub(in crate::index) owners: Owners,
}

impl NewLog {
    pub(super) fn write(&self, container: &mut ContainerWriter) -> Result<(), FileError> {
        container.record(LOG, |record| {
            record.bytes(self.roles.time.as_bytes());
            record.bytes(self.roles.event_id.as_deref().unwrap_or_default().as_bytes());
            let mut sets = SetsWriter::default();
            sets.push_words(self.owners.active_words());
            sets.push_words(self.owners.last_words());
            sets.finish(record);
        });
        if let Some(options) = self.table.input_option_bytes()? {
            container.copy_section(TABLE.input_options, Need::Skippable, options);
        }
        for (from, to) in self.table.sections.required().into_iter().zip(TABLE.required()) {
            container.copy_section(
                to,
                Need::Required,
                self.table.container.section(from)?.bytes()?,
            );
        }
        Ok(())
    }
}
