//! Names that are measures, worked out for an audience's members.

use crate::index::plan::{Field, Measured};
use crate::index::{IndexError, Selection};

impl Selection {
    /// The members' values, if `name` is a measure.
    pub(in crate::index) fn measured(&self, name: &str) -> Result<Option<Measured>, IndexError> {
        // Any other name leaves the query unevaluated.
        if !Measured::is_named(self.file(), name)? {
            return Ok(None);
        }
        Measured::find(self.file(), name, self.mask(), &self.options())
    }

    /// An attribute, a tag or a measure. The values of a measure are kept in `room`.
    pub(in crate::index) fn field<'a>(
        &'a self,
        name: &str,
        room: &'a mut Option<Measured>,
    ) -> Result<Field<'a>, IndexError> {
        *room = self.measured(name)?;
        match room {
            Some(measured) => Ok(measured.field(self.file())),
            None => Field::find(self.file(), name),
        }
    }
}
