//! Plays an editor's steps in order, to find the one batch of changes that they come to.
//!
//! A step means what it would if all before it had been applied: `tag` sets a flag if its name is a
//! flag's by then, and `clear` takes a tag away if it is only a tag's.

mod attribute;
mod events;
mod roster;
mod screen;
mod tag;

use std::collections::BTreeMap;
use std::sync::Arc;

use attribute::{AttributeEdit, Given};
use events::NewEvents;
pub(super) use events::event_mould;
use roster::{Roster, Slot, rows_by_part};
use tag::{Moment, TagEdit};

use super::by_part::Edit;
use super::editable::Revisable;
use super::partial::Faults;
use super::script::{Change, Script, Step};
use super::whole::Whole;
use crate::index::eval::Mask;
use crate::index::write::builder::named;
use crate::index::write::stage::{Name, Names, Staged};
use crate::index::{Builder, IndexError, QueryProblem, TagIndex};
use crate::{Id, Value};

impl Script {
    /// Edits `target`, which `whole` shows.
    pub(super) fn run<T: Revisable>(mut self, target: &T, whole: &Whole) -> Result<T, IndexError> {
        if let Some((_, error)) = self.faults.pop_first() {
            return Err(error);
        }
        let steps = std::mem::take(&mut self.steps);
        let mut replay = Replay::new(whole, &self, &steps)?;
        for step in steps {
            replay.play(step)?;
        }
        replay.apply(target)
    }

    /// Runs the first so many `steps`, but for those with `known` faults and those that screening
    /// finds faults in, which it returns.
    pub(super) fn run_valid<T: Revisable>(
        &self,
        target: &T,
        whole: &Whole,
        steps: usize,
        known: &Faults,
    ) -> Result<(T, Faults), IndexError> {
        let (mut replay, mut found) = (Replay::new(whole, self, &self.steps)?, Faults::new());
        let steps = self.steps[..steps].iter().enumerate();
        for (number, step) in steps.filter(|(number, _)| !known.contains_key(number)) {
            let screened = match step {
                Step::Profile(id, changes) => replay.screen(id, changes),
                Step::Event(id, changes) => {
                    replay.is_to_be_played(id, &[]).and_then(|_| replay.events.screen(id, changes))
                }
                _ => Ok(()),
            };
            match screened {
                Ok(()) => replay.play(step.clone())?,
                Err(error @ IndexError::File(_)) => return Err(error),
                Err(fault) => _ = found.insert(number, fault),
            }
        }
        Ok((replay.apply(target)?, found))
    }
}

struct Replay<'a> {
    whole: &'a Whole,
    /// Its form.
    index: &'a TagIndex,
    names: &'a Names,
    roster: Roster<'a>,
    /// These three have an item for each name.
    attributes: Vec<AttributeEdit>,
    tags: Vec<TagEdit>,
    is_mentioned: Vec<bool>,
    events: NewEvents<'a>,
    /// By part.
    expired: BTreeMap<usize, Vec<Arc<Mask>>>,
    now: Moment,
    existing_only: bool,
}

impl<'a> Replay<'a> {
    fn new(whole: &'a Whole, script: &'a Script, steps: &[Step]) -> Result<Self, IndexError> {
        let (index, names) = (&whole.form, &script.names);
        let (catalogue, mut attributes, mut tags) =
            (index.file.catalogue()?, Vec::new(), Vec::new());
        let mut askers = if whole.count() > 1 { asking_for_tags(steps) } else { BTreeMap::new() };
        for name in names.iter() {
            let key = named(names.key(name))?;
            let attribute =
                attributes.push_mut(AttributeEdit::new(catalogue.find(key)?, &index.file)?);
            // Only the parts know their tags, so they are asked only where it matters.
            let is_stored = match askers.remove(&name).filter(|_| !attribute.is_flag()) {
                Some(Some(id)) if whole.parts.open(whole.part_of(id))?.has_tag(key)? => true,
                Some(_) => whole.has_tag(key)?,
                None => index.has_tag(key)?,
            };
            tags.push(TagEdit::new(is_stored));
        }
        let is_mentioned = vec![false; tags.len()];
        Ok(Self {
            whole,
            index,
            names,
            roster: Roster::new(whole),
            attributes,
            tags,
            is_mentioned,
            events: NewEvents::new(index, script),
            expired: BTreeMap::new(),
            now: Moment::default(),
            existing_only: false,
        })
    }

    fn play(&mut self, step: Step) -> Result<(), IndexError> {
        match step {
            Step::Profile(id, changes) => self.change_profile(id, changes)?,
            Step::Event(id, changes) => {
                self.is_to_be_played(&id, &[])?;
                self.events.push(self.roster.slot(id.clone())?, id, changes);
            }
            Step::Expire(by_part) => {
                for (part, events) in by_part.into_iter().enumerate().filter(|(_, it)| it.len() > 0)
                {
                    self.expired.entry(part).or_default().push(events);
                }
            }
            Step::ExistingOnly(existing_only) => self.existing_only = existing_only,
            Step::Delete(id) => self.roster.delete(&id)?,
            Step::DeleteRows(rows) => self.roster.delete_rows(rows),
            Step::TagRows(name, rows) => {
                self.mention(name);
                self.tags[name.position()].reset(rows, self.now);
            }
            Step::DropTag(name) => self.drop_tag(name)?,
            Step::Declare(name, kind, shape) => {
                self.mention(name);
                let attribute = &mut self.attributes[name.position()];
                attribute.declare(self.names.spelling(name), kind, shape)?;
            }
            Step::DropAttribute(name) => {
                if self.mention(name) && !self.attributes[name.position()].exists() {
                    return Err(self.whole.unknown_name(self.names.spelling(name))?.into());
                }
                self.attributes[name.position()].remove();
            }
        }
        Ok(())
    }

    /// Moves on to a step that uses `name`, and tells whether it is the first. Dropping a name that
    /// neither the index nor an earlier step has is likely a typo.
    fn mention(&mut self, name: Name) -> bool {
        self.now.advance();
        !std::mem::replace(&mut self.is_mentioned[name.position()], true)
    }

    /// Whether the changes have a profile to act on, or may add it.
    fn is_to_be_played(&self, id: &Id, changes: &[(Name, Change)]) -> Result<bool, IndexError> {
        // A late opt-out must not bring back someone who was erased.
        let only_removes = !changes.is_empty() && changes.iter().all(|(_, it)| it.is_removal());
        if !(only_removes || self.existing_only) || self.roster.contains(id)? {
            return Ok(true);
        }
        if only_removes { Ok(false) } else { Err(IndexError::UnknownId { id: id.clone() }) }
    }

    fn change_profile(&mut self, id: Id, changes: Vec<(Name, Change)>) -> Result<(), IndexError> {
        if !self.is_to_be_played(&id, &changes)? {
            return Ok(());
        }
        let slot = self.roster.slot(id)?;
        for (name, change) in changes {
            self.mention(name);
            self.change(slot, name, change);
        }
        Ok(())
    }

    fn change(&mut self, slot: Slot, name: Name, change: Change) {
        let (attribute, tag) =
            (&mut self.attributes[name.position()], &mut self.tags[name.position()]);
        let is_flag = attribute.is_flag();
        match change {
            Change::Tag if is_flag => attribute.give(slot, Given::Value(true.into())),
            Change::Untag if is_flag => attribute.give(slot, Given::Value(false.into())),
            Change::Tag => tag.add(slot),
            Change::Untag => tag.remove(slot, self.now),
            Change::Set(Value::Flag(true)) if tag.exists() && !is_flag => tag.add(slot),
            Change::Set(Value::Flag(false)) if tag.exists() && !is_flag => {
                tag.remove(slot, self.now);
            }
            Change::Set(value) => attribute.give(slot, Given::Value(value)),
            Change::Clear | Change::Unset | Change::Empty if attribute.exists() => {
                attribute.give(slot, Given::Nothing)
            }
            Change::Clear | Change::Unset => tag.remove(slot, self.now),
            Change::Empty => {}
            Change::NoteOffset => attribute.note_offset(),
            Change::Push(item) => {
                let tag = match &item {
                    Value::Text(text) if attribute.holds_tags() => self.names.find(text),
                    _ => None,
                };
                if let Some(tag) = tag {
                    self.tags[tag.position()].note_in_column();
                }
                attribute.give(slot, Given::Item(item, self.now));
            }
        }
    }

    fn drop_tag(&mut self, name: Name) -> Result<(), IndexError> {
        let is_first_mention = self.mention(name);
        let (attribute, tag) =
            (&mut self.attributes[name.position()], &mut self.tags[name.position()]);
        if attribute.is_flag() {
            attribute.remove();
        } else if is_first_mention && !tag.exists() {
            let (file, spelling) = (&self.index.file, self.names.spelling(name));
            let problem = match file.catalogue()?.find(self.names.key(name))? {
                Some(column) => {
                    QueryProblem::NotATag { name: spelling.to_owned(), kind: column.kind }
                }
                None => self.whole.unknown_name(spelling)?,
            };
            return Err(problem.into());
        }
        tag.remove_whole(self.now);
        Ok(())
    }

    fn apply<T: Revisable>(self, target: &T) -> Result<T, IndexError> {
        let whole = self.whole;
        let (edit, events) = self.finish()?;
        let (edited, _) = edit.apply(target, whole)?;
        match events {
            Some(events) => Whole::of(edited.as_parts())?.with_events(&edited, events),
            None => Ok(edited),
        }
    }

    /// The changes to profiles, and the events that follow them.
    fn finish(self) -> Result<(Edit, Option<Staged>), IndexError> {
        let Self { whole, index, names, roster, attributes, tags, events, expired, .. } = self;
        let mut builder = Builder::with_id_matching(index.id_matching());
        let (plans, positions) = roster.finish(&mut builder)?;
        let events = events.finish(&positions)?;
        let mut edit = Edit { plans, ..Edit::default() };
        for (part, expired) in expired {
            edit.plans.entry(part).or_default().expired = expired;
        }
        for (name, mut attribute) in names.iter().zip(attributes) {
            if attribute.holds_tags() {
                attribute.retain_items(|slot, item, given_at| {
                    let tag = names.find(&item.to_string()).zip(positions.get(slot));
                    tag.is_none_or(|(tag, at)| !tags[tag.position()].is_lost(slot, at, given_at))
                });
            }
            let key = names.key(name);
            if attribute.drops_stored() {
                edit.dropped.insert(key.to_owned());
            }
            let spelling = names.spelling(name);
            let cleared =
                attribute.finish(spelling, &positions, index.time_zone(), &mut builder)?;
            for (part, rows) in rows_by_part(cleared.into_iter().filter(|at| !at.is_new)) {
                edit.plans.entry(part).or_default().cleared.insert(key.to_owned(), rows);
            }
        }
        for (name, tag) in names.iter().zip(tags) {
            let (key, spelling) = (names.key(name), names.spelling(name));
            tag.finish(key, spelling, &positions, whole, &mut edit.plans)?;
        }
        edit.batch = builder.into_staged();
        Ok((edit, events))
    }
}

/// The names of which a step must know whether a stored tag has them, each with a profile of such a
/// step if there is one.
fn asking_for_tags(steps: &[Step]) -> BTreeMap<Name, Option<&Id>> {
    let mut askers = BTreeMap::new();
    for step in steps {
        match step {
            Step::Profile(id, changes) => {
                let flags =
                    changes.iter().filter(|(_, it)| matches!(it, Change::Set(Value::Flag(_))));
                askers.extend(flags.map(|&(name, _)| (name, Some(id))));
            }
            Step::DropTag(name) => _ = askers.entry(*name).or_default(),
            _ => {}
        }
    }
    askers
}
