//! An editor's changes, in the order they were given.

use std::sync::Arc;

use super::partial::Faults;
use crate::index::EventOptions;
use crate::index::eval::Mask;
use crate::index::write::stage::{Name, Names};
use crate::value::Shape;
use crate::{Id, Kind, Value};

#[derive(Default)]
pub(super) struct Script {
    pub(super) names: Names,
    /// Those of the events' columns.
    pub(super) event_names: Names,
    pub(super) event_options: EventOptions,
    pub(super) steps: Vec<Step>,
    /// The steps with a blank name, or a value that no attribute can hold.
    pub(super) faults: Faults,
}

/// For each part, ascending rows of the old index.
pub(super) type RowsByPart = Vec<Vec<u32>>;

/// One call of an editor.
#[derive(Clone)]
pub(super) enum Step {
    Profile(Id, Vec<(Name, Change)>),
    /// Its names are among the `event_names`.
    Event(Id, Vec<(Name, Change)>),
    /// Deletes these events of each part's old log.
    Expire(Vec<Arc<Mask>>),
    ExistingOnly(bool),
    Delete(Id),
    DeleteRows(RowsByPart),
    TagRows(Name, RowsByPart),
    DropTag(Name),
    Declare(Name, Kind, Shape),
    DropAttribute(Name),
}

/// One call on a profile.
#[derive(Clone)]
pub(super) enum Change {
    Set(Value),
    /// As `Clear`, but it adds a profile that is not there.
    Unset,
    /// As `Unset`, but it leaves a tag of that name alone.
    Empty,
    Push(Value),
    /// The time that was just given had an offset other than UTC.
    NoteOffset,
    Clear,
    Tag,
    Untag,
}

impl Change {
    pub(super) fn is_removal(&self) -> bool {
        matches!(self, Self::Clear | Self::Untag)
    }
}
