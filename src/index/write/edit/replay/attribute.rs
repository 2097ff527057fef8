//! What an edit does to one attribute.

use foldhash::HashSet;

use super::roster::{Position, Positions, Slot};
use super::screen::Mould;
use super::tag::Moment;
use crate::index::layout::{Column, IndexFile};
use crate::index::write::stage::Typing;
use crate::index::{Builder, IndexError};
use crate::value::Shape;
use crate::{FileError, Kind, TimeZone, Value};

/// What a profile is given.
pub(super) enum Given {
    /// Replaces its value.
    Value(Value),
    /// Joins its items.
    Item(Value, Moment),
    /// Replaces its value or its items.
    Nothing,
}

/// What is known of the attribute's kind and shape.
#[derive(Clone, Copy)]
enum Form {
    /// There is no such attribute.
    Absent,
    /// It has no value, and is a category only for want of another kind.
    Open,
    /// It follows the values of this edit, which so far are all flags.
    Flags,
    /// It follows the values of this edit.
    Inferred,
    /// As the old index has it.
    Stored(Kind, Shape, Typing),
    /// As this edit declares it.
    Declared(Kind, Shape),
}

/// What becomes of the old index's column.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OldColumn {
    None,
    Kept,
    Dropped,
}

pub(super) struct AttributeEdit {
    form: Form,
    /// What the values so far have made of it, if they were screened.
    screened: Option<Mould>,
    old_column: OldColumn,
    /// In order, since it was last dropped.
    given: Vec<(Slot, Given)>,
    /// Whether a time among those had an offset other than UTC.
    has_offsets: bool,
}

impl AttributeEdit {
    pub(super) fn new(stored: Option<Column<'_>>, file: &IndexFile) -> Result<Self, FileError> {
        let form = match stored {
            None => Form::Absent,
            Some(column) => match column.typing(file)? {
                Typing::Inferred => Form::Open,
                typing => Form::Stored(column.kind, column.shape, typing),
            },
        };
        let old_column = if stored.is_some() { OldColumn::Kept } else { OldColumn::None };
        Ok(Self { form, screened: None, old_column, given: Vec::new(), has_offsets: false })
    }

    pub(super) fn exists(&self) -> bool {
        !matches!(self.form, Form::Absent)
    }

    pub(super) fn is_flag(&self) -> bool {
        self.kind() == Some(Kind::Flag)
    }

    pub(super) fn holds_tags(&self) -> bool {
        matches!(self.form, Form::Stored(_, Shape::Tags, _) | Form::Declared(_, Shape::Tags))
    }

    pub(super) fn drops_stored(&self) -> bool {
        self.old_column == OldColumn::Dropped
    }

    /// What the next value must fit, if that is settled.
    pub(super) fn mould(&self) -> Option<Mould> {
        self.screened.or(match self.form {
            Form::Stored(kind, shape, typing) => Some((kind, shape, typing)),
            Form::Declared(kind, shape) => Some((kind, shape, Typing::Declared)),
            Form::Absent | Form::Open | Form::Flags | Form::Inferred => None,
        })
    }

    pub(super) fn set_mould(&mut self, mould: Mould) {
        self.screened = Some(mould);
    }

    pub(super) fn give(&mut self, slot: Slot, given: Given) {
        if let Form::Absent | Form::Open | Form::Flags = self.form {
            self.form = match given {
                Given::Value(Value::Flag(_)) => Form::Flags,
                Given::Value(_) | Given::Item(..) => Form::Inferred,
                Given::Nothing => self.form,
            };
        }
        self.given.push((slot, given));
    }

    pub(super) fn note_offset(&mut self) {
        self.has_offsets = true;
    }

    /// It also holds for the values that this edit gave before.
    pub(super) fn declare(
        &mut self,
        name: &str,
        kind: Kind,
        shape: Shape,
    ) -> Result<(), IndexError> {
        if self.old_column == OldColumn::Kept {
            return Err(IndexError::NameTaken { name: name.to_owned() });
        }
        (self.form, self.screened) = (Form::Declared(kind, shape), None);
        Ok(())
    }

    /// Drops it with all its values.
    pub(super) fn remove(&mut self) {
        if self.old_column == OldColumn::Kept {
            self.old_column = OldColumn::Dropped;
        }
        (self.form, self.screened) = (Form::Absent, None);
        self.given.clear();
        self.has_offsets = false;
    }

    pub(super) fn retain_items(&mut self, stays: impl Fn(Slot, &Value, Moment) -> bool) {
        self.given.retain(|(slot, given)| match given {
            Given::Item(item, given_at) => stays(*slot, item, *given_at),
            Given::Value(_) | Given::Nothing => true,
        });
    }

    /// Gives `builder` the values that last, and returns the profiles that were cleared.
    pub(super) fn finish(
        mut self,
        name: &str,
        positions: &Positions,
        zone: Option<&TimeZone>,
        builder: &mut Builder,
    ) -> Result<Vec<Position>, IndexError> {
        let lasting = self.take_lasting(positions);
        let has_values = lasting.iter().any(|(_, given)| !matches!(given, Given::Nothing));
        match self.form {
            Form::Declared(kind, shape) => builder.start(name, kind, shape, Typing::Declared)?,
            Form::Stored(kind, shape, typing) if has_values => {
                builder.start(name, kind, shape, typing)?;
            }
            _ => {}
        }
        let holds_times = self.kind() == Some(Kind::Time)
            || lasting.iter().any(|(_, given)| matches!(given, Given::Value(Value::Time(_))));
        let mut cleared = Vec::new();
        for (position, given) in lasting {
            let mut profile = builder.record(position.record);
            match given {
                Given::Value(Value::Date(date)) if holds_times && let Some(zone) = zone => {
                    profile.set(name, zone.start_of(date))?;
                }
                Given::Value(value) => _ = profile.set(name, value)?,
                Given::Item(item, _) => _ = profile.push(name, item)?,
                Given::Nothing => cleared.push(position),
            }
        }
        if self.has_offsets {
            builder.note_offsets(name);
        }
        Ok(cleared)
    }

    fn kind(&self) -> Option<Kind> {
        match self.form {
            Form::Stored(kind, ..) | Form::Declared(kind, _) => Some(kind),
            Form::Flags => Some(Kind::Flag),
            Form::Absent | Form::Open | Form::Inferred => None,
        }
    }

    /// What was given to profiles that are left, and not replaced later, in order.
    fn take_lasting(&mut self, positions: &Positions) -> Vec<(Position, Given)> {
        let (mut replaced, mut lasting) = (HashSet::default(), Vec::new());
        for (slot, given) in self.given.drain(..).rev() {
            let lasts = match given {
                Given::Value(_) | Given::Nothing => replaced.insert(slot),
                Given::Item(..) => !replaced.contains(&slot),
            };
            if lasts && let Some(position) = positions.get(slot) {
                lasting.push((position, given));
            }
        }
        lasting.reverse();
        lasting
    }
}
