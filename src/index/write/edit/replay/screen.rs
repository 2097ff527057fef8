//! Finds what is wrong with a change to a profile before any of it is played.
//!
//! It knows each attribute's kind and shape, but not its values, so a few faults get past it.

use foldhash::{HashMap, HashSet};

use super::Replay;
use crate::index::IndexError;
use crate::index::write::edit::script::Change;
use crate::index::write::stage::{Draft, Name, Profiles, Typing, zone_or_utc};
use crate::value::Shape;
use crate::{Id, Kind, Value};

/// An attribute's kind and shape, and what values can do to them.
pub(super) type Mould = (Kind, Shape, Typing);

impl Replay<'_> {
    /// If the changes fit, it notes what they make of the attributes. If not, it notes nothing.
    pub(super) fn screen(&mut self, id: &Id, changes: &[(Name, Change)]) -> Result<(), IndexError> {
        self.is_to_be_played(id, changes)?;
        let mut profiles = Profiles::new(self.index.id_matching());
        let record = profiles.push(id)?;
        let mut moulds = HashMap::<Name, Mould>::default();
        for (name, value, shape) in self.lasting_values(changes) {
            let known = moulds.get(&name).copied().or(self.attributes[name.position()].mould());
            let (kind, held, typing) = known.map_or_else(|| self.new_mould(name, shape), Ok)?;
            let mut draft = Draft::new(self.names.spelling(name), kind, held, typing)?;
            let zone = zone_or_utc(self.index.time_zone());
            draft.give(record, Some(value), shape, zone, &profiles)?;
            if !draft.is_open() {
                let typing = if typing == Typing::Inferred { Typing::Widening } else { typing };
                moulds.insert(name, (draft.kind(), held, typing));
            }
        }
        for (name, mould) in moulds {
            self.attributes[name.position()].set_mould(mould);
        }
        Ok(())
    }

    /// The values and items that `changes` give to attributes, and do not replace again.
    fn lasting_values<'c>(&self, changes: &'c [(Name, Change)]) -> Vec<(Name, &'c Value, Shape)> {
        let (mut given, mut last_replaced) = (Vec::new(), HashMap::default());
        let mut new_tags = HashSet::default();
        for (position, &(name, ref change)) in changes.iter().enumerate() {
            let is_tag = self.tags[name.position()].exists() || new_tags.contains(&name);
            match change {
                Change::Set(Value::Flag(_)) if is_tag => {}
                Change::Set(value) => {
                    given.push((position, name, value, Shape::One));
                    last_replaced.insert(name, position);
                }
                Change::Push(item) => {
                    given.push((position, name, item, Shape::List));
                    if self.attributes[name.position()].holds_tags() {
                        new_tags.extend(self.names.find(&item.to_string()));
                    }
                }
                Change::Clear | Change::Unset | Change::Empty => {
                    last_replaced.insert(name, position);
                }
                Change::Tag => _ = new_tags.insert(name),
                Change::Untag | Change::NoteOffset => {}
            }
        }
        given.retain(|(position, name, ..)| last_replaced.get(name) <= Some(position));
        given.into_iter().map(|(_, name, value, shape)| (name, value, shape)).collect()
    }

    /// For an attribute that has had no value yet.
    fn new_mould(&self, name: Name, shape: Shape) -> Result<Mould, IndexError> {
        let (file, spelling) = (&self.index.file, self.names.spelling(name));
        if self.index.has_fixed_schema() {
            return Err(file.not_in_schema(spelling));
        }
        if file.is_id(self.names.key(name)) {
            return Err(IndexError::NameTaken { name: spelling.to_owned() });
        }
        Ok((Kind::Category, shape, Typing::Inferred))
    }
}
