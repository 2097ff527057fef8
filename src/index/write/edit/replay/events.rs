//! The events that an edit adds. They are stored after its other changes, as one batch.

use foldhash::HashMap;

use super::roster::{Positions, Slot};
use super::screen::Mould;
use crate::index::layout::{EventRoles, IndexFile};
use crate::index::write::edit::script::{Change, Script};
use crate::index::write::stage::{Draft, Name, Profiles, Staged, Typing, zone_or_utc};
use crate::index::{Builder, EventProblem, IndexError, TagIndex};
use crate::value::Shape;
use crate::value::text::fold;
use crate::{Id, Kind, Value};

pub(super) struct NewEvents<'a> {
    index: &'a TagIndex,
    script: &'a Script,
    roles: EventRoles,
    given: Vec<NewEvent>,
    /// What the events that passed screening have made of the columns.
    moulds: HashMap<Name, Mould>,
}

struct NewEvent {
    slot: Slot,
    id: Id,
    changes: Vec<(Name, Change)>,
}

impl<'a> NewEvents<'a> {
    pub(super) fn new(index: &'a TagIndex, script: &'a Script) -> Self {
        let roles = script.event_options.roles(index.file.log());
        Self { index, script, roles, given: Vec::new(), moulds: HashMap::default() }
    }

    /// If the event fits, it notes what that makes of the columns. If not, it notes nothing.
    pub(super) fn screen(&mut self, id: &Id, changes: &[(Name, Change)]) -> Result<(), IndexError> {
        let (names, zone) = (&self.script.event_names, zone_or_utc(self.index.time_zone()));
        let mut profiles = Profiles::new(self.index.id_matching());
        let record = profiles.push(id)?;
        let mut moulds = Vec::new();
        for (name, value, shape) in values(changes) {
            let (kind, held, typing) = match self.moulds.get(&name) {
                Some(&mould) => mould,
                None => event_mould(&self.index.file, names.spelling(name), shape)?,
            };
            let mut draft = Draft::new(names.spelling(name), kind, held, typing)?;
            draft.give(record, Some(value), shape, zone, &profiles)?;
            if !draft.is_open() {
                let typing = if typing == Typing::Inferred { Typing::Widening } else { typing };
                moulds.push((name, (draft.kind(), held, typing)));
            }
        }
        let kind_of = |column: &str| {
            let name = names.find(column)?;
            moulds.iter().find(|(other, _)| *other == name).map(|&(_, (kind, ..))| kind)
        };
        let (EventRoles { time, event_id }, record) = (&self.roles, self.given.len() as u32);
        if !matches!(kind_of(time), Some(Kind::Date | Kind::Time)) {
            return Err(EventProblem::NoTime { column: time.clone(), record }.into());
        }
        if let Some(column) = event_id.as_ref().filter(|column| kind_of(column).is_none()) {
            return Err(EventProblem::NoEventId { column: column.clone(), record }.into());
        }
        self.moulds.extend(moulds);
        Ok(())
    }

    pub(super) fn push(&mut self, slot: Slot, id: Id, changes: Vec<(Name, Change)>) {
        self.given.push(NewEvent { slot, id, changes });
    }

    /// The events whose profiles were not deleted after them, if there are any.
    pub(super) fn finish(mut self, positions: &Positions) -> Result<Option<Staged>, IndexError> {
        self.given.retain(|event| positions.get(event.slot).is_some());
        if self.given.is_empty() {
            return Ok(None);
        }
        let Script { event_names: names, event_options, .. } = self.script;
        let mut builder = Builder::with_id_matching(self.index.id_matching());
        if let Some(zone) = self.index.time_zone() {
            builder.time_zone(zone.clone());
        }
        let mut is_started = vec![false; names.iter().count()];
        for NewEvent { id, changes, .. } in &self.given {
            let record = builder.add_record(id)?;
            for (name, value, shape) in values(changes) {
                let spelling = names.spelling(name);
                if !std::mem::replace(&mut is_started[name.position()], true) {
                    let (kind, held, typing) = event_mould(&self.index.file, spelling, shape)?;
                    builder.start(spelling, kind, held, typing)?;
                }
                match shape {
                    Shape::One => builder.record(record).set(spelling, value.clone())?,
                    _ => builder.record(record).push(spelling, value.clone())?,
                };
            }
            for (name, _) in changes.iter().filter(|(_, it)| matches!(it, Change::NoteOffset)) {
                builder.note_offsets(names.spelling(*name));
            }
        }
        Ok(Some(event_options.stage(builder.into_staged(), self.index.file.log())))
    }
}

/// The values and items that an event was given.
fn values(changes: &[(Name, Change)]) -> impl Iterator<Item = (Name, &Value, Shape)> {
    changes.iter().filter_map(|(name, change)| match change {
        Change::Set(value) => Some((*name, value, Shape::One)),
        Change::Push(item) => Some((*name, item, Shape::List)),
        _ => None,
    })
}

/// That of the log's column `name`, or else of a new one of this `shape`.
pub(in crate::index::write::edit) fn event_mould(
    file: &IndexFile,
    name: &str,
    shape: Shape,
) -> Result<Mould, IndexError> {
    let key = fold(name);
    if let Some(table) = file.log().map(|log| log.table()) {
        if let Some(column) = table.catalogue()?.find(&key)? {
            return Ok((column.kind, column.shape, column.typing(table)?));
        }
        if table.overview().has_fixed_schema {
            return Err(table.not_in_schema(name));
        }
    }
    if file.overview().has_fixed_schema {
        return Err(EventProblem::NotInSchema.into());
    }
    if file.is_id(&key) {
        return Err(IndexError::NameTaken { name: name.to_owned() });
    }
    Ok((Kind::Category, shape, Typing::Inferred))
}
