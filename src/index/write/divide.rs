//! Divides an index among the parts of a dataset.

use crate::index::layout::{IdsWriter, IndexWriter, Overview, memory};
use crate::index::write::combine::{self, Moves, Part, Role, TagChanges, UnusedTags};
use crate::index::write::encode::all_rows;
use crate::index::write::log::{LogPart, combine_logs};
use crate::index::{IndexError, TagIndex};
use crate::{FileError, Id};

/// The part of a row without a profile. No dataset has so many parts.
const NO_PART: u16 = u16::MAX;

/// Cutting out a share takes a pass over the whole, so more shares than this are cut in stages.
const MOST_CUTS: usize = 16;

/// An index that gives up each part's share, in ascending order of parts.
///
/// A share has the index's form, and its profiles and events in their order. It has the tags of its
/// members, and the first share also has those without any.
pub(crate) struct Division {
    /// Each is a share of the one before.
    stages: Vec<Stage>,
}

struct Stage {
    index: TagIndex,
    /// Not needed if there is one part.
    part_of_row: Vec<u16>,
    /// Ascending.
    parts: Vec<u16>,
    /// How many of `parts` have been cut out.
    cut: usize,
}

impl Division {
    /// Divides by id among so many `parts`. Without profiles, it all goes to `otherwise`.
    pub(crate) fn new(index: TagIndex, parts: usize, otherwise: usize) -> Result<Self, IndexError> {
        memory::require(&[&index.file], size_of::<u32>() + size_of::<u16>())?;
        let mut part_of_row = Vec::with_capacity(index.file.rows() as usize);
        for id in index.file.ids_by_row()? {
            part_of_row.push(id?.map_or(NO_PART, |id| id.part(parts) as u16));
        }
        Ok(Self::by_row(index, part_of_row, otherwise))
    }

    /// As [`new`](Self::new), where each row's part is known.
    pub(super) fn by_row(index: TagIndex, part_of_row: Vec<u16>, otherwise: usize) -> Self {
        let mut is_used = Vec::new();
        for &part in part_of_row.iter().filter(|&&part| part != NO_PART) {
            is_used.resize(is_used.len().max(usize::from(part) + 1), false);
            is_used[usize::from(part)] = true;
        }
        let parts = Vec::from_iter((0..).zip(is_used).filter_map(|(it, used)| used.then_some(it)));
        if parts.is_empty() {
            return Self::whole(index, otherwise);
        }
        Self { stages: vec![Stage { index, part_of_row, parts, cut: 0 }] }
    }

    /// Gives all of `index` to one part.
    pub(crate) fn whole(index: TagIndex, part: usize) -> Self {
        let parts = vec![part as u16];
        Self { stages: vec![Stage { index, part_of_row: Vec::new(), parts, cut: 0 }] }
    }

    /// The next share, unless it is for a later part than this or there is none.
    pub(crate) fn take(&mut self, part: usize) -> Result<Option<TagIndex>, IndexError> {
        while let Some(stage) = self.stages.last_mut() {
            if usize::from(stage.parts[stage.cut]) > part {
                break;
            }
            if stage.parts.len() == 1 {
                return Ok(self.stages.pop().map(|stage| stage.index));
            }
            let next = stage.cut_next()?;
            self.stages.pop_if(|stage| stage.cut == stage.parts.len());
            self.stages.push(next);
        }
        Ok(None)
    }

    /// Whether all shares were taken.
    pub(crate) fn is_done(&self) -> bool {
        self.stages.is_empty()
    }
}

impl Stage {
    fn cut_next(&mut self) -> Result<Self, IndexError> {
        let end = self.parts.len().min(self.cut + self.parts.len().div_ceil(MOST_CUTS));
        let parts = self.parts[self.cut..end].to_vec();
        let unused = if self.cut == 0 { UnusedTags::KeepEarlier } else { UnusedTags::Drop };
        self.cut = end;
        let wanted = parts[0]..=parts[parts.len() - 1];
        let rows = (0..).zip(&self.part_of_row).filter(|(_, part)| wanted.contains(part));
        let (rows, part_of_row): (Vec<u32>, Vec<u16>) = rows.unzip();
        Ok(Self { index: self.index.share(&rows, 0, unused)?, part_of_row, parts, cut: 0 })
    }
}

impl TagIndex {
    /// The same profiles, with `shift` added to the ids that are numbers.
    pub(crate) fn renumbered(&self, shift: u64) -> Result<Self, IndexError> {
        let mut rows = Vec::new();
        self.file.live()?.load(&self.file)?.for_each(|row| rows.push(row));
        self.share(&rows, shift, UnusedTags::Keep)
    }

    /// Whether any id is an e-mail address. It takes a pass over the ids.
    pub(crate) fn has_email_address(&self) -> Result<bool, FileError> {
        for id in self.file.ids_by_row()? {
            if id?.is_some_and(|id| id.is_email_address()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An index of these live `rows`, whose ids are shifted.
    fn share(&self, rows: &[u32], shift: u64, unused: UnusedTags) -> Result<Self, IndexError> {
        let (file, len) = (&*self.file, rows.len() as u32);
        memory::require(&[file], size_of::<u32>())?;
        let (map, mut ids) = (file.ids()?, IdsWriter::default());
        let mut moves = vec![Moves::NOWHERE; file.rows() as usize];
        for (&old, new) in rows.iter().zip(0..) {
            moves[old as usize] = new;
            ids.push(Some(&shifted(map.id(old)?, shift)));
        }
        let time_zone = file.lasting_zone()?;
        let overview = Overview { rows: len, time_zone, ..file.overview().clone() };
        let zone = overview.time_zone.as_ref();
        let parts = [Part { file, moves: Moves::of(moves), role: Role::Edited }];
        let log = combine_logs(&LogPart::all_of(&parts), len, zone, None)?;
        let mut writer =
            IndexWriter::new(&overview, &all_rows(len), file.input_option_bytes()?, log)?;
        writer.ids_from(ids);
        let targets = combine::targets(&parts, zone, |_, _| true)?;
        let tags = TagChanges { unused, ..TagChanges::default() };
        combine::finish(writer, len, targets, &tags, |_| Ok(()))
    }
}

/// The id that a numbered profile has in a merge, after sources that are numbered to `shift`.
#[inline]
pub(super) fn shifted(id: Id, shift: u64) -> Id {
    id.as_u64().map_or(id, |number| number.saturating_add(shift).into())
}
