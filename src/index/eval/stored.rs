//! The parts of a file that take evaluation to read.

use super::{Mask, Node, SliceSets};
use crate::index::layout::{IndexFile, Slices};
use crate::{FileError, Id};

impl IndexFile {
    /// The rows that hold a profile.
    pub(in crate::index) fn everyone(&self) -> Result<Node<'_>, FileError> {
        Ok(Node::set(self.live()?.load(self)?, self.rows()))
    }

    /// The rows whose profiles were deleted, and those that pad the last tile.
    pub(in crate::index) fn dead_rows(&self) -> Result<Mask, FileError> {
        Ok(Mask::of(&!self.everyone()?, self.rows()))
    }

    /// Each row's id, or `None` if its profile was deleted.
    pub(in crate::index) fn ids_by_row(
        &self,
    ) -> Result<impl Iterator<Item = Result<Option<Id>, FileError>>, FileError> {
        let (map, dead) = (self.ids()?, self.dead_rows()?);
        Ok((0..self.rows()).map(move |row| (!dead.contains(row)).then(|| map.id(row)).transpose()))
    }
}

impl<'a> Slices<'a> {
    pub(in crate::index) fn load(&self, file: &IndexFile) -> Result<SliceSets<'a>, FileError> {
        self.bits().map(|bit| bit?.load(file)).collect::<Result<_, _>>().map(SliceSets::new)
    }
}
