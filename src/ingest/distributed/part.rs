//! What an executor does to one part.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::DistributedLoad;
use crate::dataset::{Location, WrittenPart};
use crate::index::write::stage::{Staged, Values};
use crate::ingest::held::Held;
use crate::ingest::update::{Mode, Update};
use crate::ingest::{IngestError, LastRow, Options, Reader, Summary};
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{FileError, IndexError, Kind, Source, TagIndex};

/// An executor's word on one part of a [`DistributedLoad`], for the driver to settle.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoadedPart {
    pub(super) number: usize,
    /// `None` if the part stays as it was.
    pub(super) written: Option<WrittenPart>,
    /// A blank index with the form that the part has, or with a wider one that it needs.
    pub(super) form: TagIndex,
    /// Whether the part has that form.
    pub(super) has_form: bool,
    /// The folded names of the columns that have values, if it was loaded just now.
    pub(super) filled: Option<BTreeSet<String>>,
    /// The fewest places for each column of decimals that had no values before, by folded name.
    pub(super) places: BTreeMap<String, u8>,
    /// How the columns of text that were parsed write numbers or dates, by name.
    pub(super) conventions: BTreeMap<String, String>,
}

impl DistributedLoad {
    /// Reads all the `rows` of the part with this number, with the `options` that the load began
    /// with, and stores the part. A task that is run again writes another file, and the commit
    /// removes whichever is not used.
    ///
    /// It holds the rows as a [`Reader`] does, and the part.
    ///
    /// # Errors
    ///
    /// As for the [`Reader`], and for [`write_part`](crate::dataset::DistributedWrite::write_part).
    pub fn load_part(
        &self,
        location: impl Into<Location>,
        number: usize,
        options: &Options,
        rows: Source,
    ) -> Result<(LoadedPart, Summary), IngestError> {
        let location = location.into();
        let (read, old) = match self.mode {
            Some(mode) => {
                let (old, base) = self.write.old_part_with_base(&location, number)?;
                let old = old.among(&*base.as_parts())?;
                (update(&old, options, rows, mode)?, Some(old))
            }
            None => (build(options, rows)?, None),
        };
        let Read { index, summary, places, .. } = read;
        let is_new = old.is_none_or(|old| old.as_bytes() != index.as_bytes());
        let written = is_new.then(|| self.write.write_any_form(&location, number, &index));

        let mut conventions = BTreeMap::new();
        for column in &summary.columns {
            conventions.extend(column.convention.map(|it| (column.name.clone(), it.name().into())));
        }
        let table = self.table_of(&index);
        let filled = table.attributes()?.into_iter().filter(|column| column.profiles() > 0);
        let loaded = LoadedPart {
            number,
            written: written.transpose()?,
            form: index.blank()?,
            has_form: true,
            filled: Some(filled.map(|column| fold(column.name()).into_owned()).collect()),
            places,
            conventions,
        };
        Ok((loaded, summary))
    }

    /// Stores one of the [unfit parts](Self::unfit_parts) again, in the form of all. It needs no
    /// rows, and copies the columns that stay as they are.
    ///
    /// # Errors
    ///
    /// If no kind holds the values of all parts without loss, and as for
    /// [`write_part`](crate::dataset::DistributedWrite::write_part).
    pub fn conform_part(
        &self,
        location: impl Into<Location>,
        number: usize,
    ) -> Result<LoadedPart, IndexError> {
        let (location, template) = (location.into(), self.write.template());
        let (written, form) = match self.open_part(&location, number)?.conformed(template) {
            Ok(index) => (Some(self.write.write_part(location, number, &index)?), template.clone()),
            Err(error) => (None, self.widened_for(&error)?.ok_or(error)?),
        };
        let (has_form, places, conventions) = (written.is_some(), BTreeMap::new(), BTreeMap::new());
        Ok(LoadedPart { number, written, form, has_form, filled: None, places, conventions })
    }

    /// As in one index, decimals become floats to join earlier values, but not to join each other.
    fn widened_for(&self, error: &IndexError) -> Result<Option<TagIndex>, FileError> {
        let Some(wider) = self.write.template().widened_for(error)? else { return Ok(None) };
        for column in self.table_of(&wider).attributes()? {
            if column.kind() == Kind::Float && self.new_decimals.contains(&*fold(column.name())) {
                return Ok(None);
            }
        }
        Ok(Some(wider))
    }

    /// The table of `index` that the rows go to.
    pub(super) fn table_of(&self, index: &TagIndex) -> TagIndex {
        index.log_table().filter(|_| self.are_events).unwrap_or_else(|| index.clone())
    }
}

/// What came of the rows of one part.
pub(super) struct Read {
    pub(super) index: TagIndex,
    pub(super) summary: Summary,
    pub(super) id_column: Option<String>,
    places: BTreeMap<String, u8>,
}

pub(super) fn build(given: &Options, rows: Source) -> Result<Read, IngestError> {
    let given = without_totals(given);
    let options = given.completed()?;
    let (held, mut places) = (Held::nothing(&options), BTreeMap::new());
    let collector = Reader::new(&options).collect(&given, &held, None, [rows])?;
    let id_column = collector.id_name.clone();
    let (index, summary) = collector.build_after(|batch| places = fewest_places(batch))?;
    Ok(Read { index, summary, id_column, places })
}

/// `old` knows which columns have values in other parts, so the rows are read as they are there.
pub(super) fn update(
    old: &TagIndex,
    given: &Options,
    rows: Source,
    mode: Mode,
) -> Result<Read, IngestError> {
    let given = without_totals(given);
    let mut update = Update::new(old, &given)?;
    // A row has come here by its id as it is spelled, so the profiles here have no say in that.
    update.held.profiles = None;
    let collector = Reader::new(&update.options).collect(&given, &update.held, None, [rows])?;
    let (id_column, mut places) = (collector.id_name.clone(), BTreeMap::new());
    let (index, summary) = collector.finish(|mut batch, summary| {
        places = fewest_places(&batch);
        drop_spare_places(&mut batch, &update.held, &mut places);
        update.apply(batch, summary, mode)
    })?;
    Ok(Read { index, summary, id_column, places })
}

/// No row is a total of those that happen to share its part.
fn without_totals(options: &Options) -> Options {
    options.clone().last_row(LastRow::Keep)
}

fn fewest_places(batch: &Staged) -> BTreeMap<String, u8> {
    let mut places = BTreeMap::new();
    for column in &batch.columns {
        if let Values::Numbers(numbers) = &column.values
            && numbers.kind() == Kind::Decimal
        {
            places.insert(fold(&column.name).into_owned(), numbers.smallest_scale());
        }
    }
    places
}

/// Gives decimals that join earlier values only the `places` that they need. A few small ones fit
/// all 18 that their type may state, where the earlier values would then have to become floats.
fn drop_spare_places(batch: &mut Staged, held: &Held, places: &mut BTreeMap<String, u8>) {
    for column in batch.columns.iter_mut().filter(|column| held.kind(&column.name).is_some()) {
        if let (Values::Numbers(numbers), Some(needed)) =
            (&mut column.values, places.remove(&*fold(&column.name)))
        {
            let is_exact = numbers.convert(Domain::Decimal(needed));
            debug_assert!(is_exact, "those places hold every value");
        }
    }
}
