//! An editor's changes in the order they were given, and the one batch that they come to.

use foldhash::{HashMap, HashSet};

use super::apply::{Placement, Removals};
use crate::index::batch::Interner;
use crate::index::builder::named;
use crate::index::combine::TagChange;
use crate::index::plan::unknown_name;
use crate::index::{Builder, IndexError, QueryProblem, Shape, TagIndex};
use crate::value::text::fold;
use crate::{FileError, Id, Kind, Value};

pub(super) enum Change {
    Set(Value),
    Push(Value),
    Clear,
    Tag,
    Untag,
}

struct Step {
    profile: usize,
    name: u32,
    change: Change,
}

/// A name of an attribute or a tag, and what was said of it as a whole. Steps before a `since` are
/// void.
#[derive(Default)]
struct Name {
    spelling: String,
    attribute_since: Option<usize>,
    declared: Option<(Kind, Shape)>,
    tag_since: Option<usize>,
    /// The tag's members as of `tag_since`, unless it was dropped then.
    members: Option<Vec<u32>>,
    tag_dropped_at: Option<usize>,
    /// Tagging before this set a flag that was then dropped.
    flag_dropped_at: Option<usize>,
    /// Whether all that it was set to since `attribute_since` are flags, if it was set.
    is_set_to_flags: Option<bool>,
    /// When it was last dropped as a tag while that held.
    set_flag_dropped_at: Option<usize>,
    /// Whether it was dropped before this edit had given it anything, so the index must have it.
    must_exist: bool,
    is_used: bool,
}

impl Name {
    fn is_declared_flag(&self) -> bool {
        matches!(self.declared, Some((Kind::Flag, _)))
    }

    fn drop_attribute(&mut self, now: usize) {
        if self.is_declared_flag() {
            self.flag_dropped_at = Some(now);
        }
        self.must_exist |= !self.is_used;
        (self.attribute_since, self.declared, self.is_used) = (Some(now), None, true);
        self.is_set_to_flags = None;
    }

    /// Whether the tag, given to `row` at step `then`, is taken away as a whole later.
    fn is_reset_after(&self, then: usize, row: u32) -> bool {
        let stays = self.members.as_ref().is_some_and(|rows| rows.binary_search(&row).is_ok());
        Some(then) < if stays { self.tag_dropped_at } else { self.tag_since }
    }
}

#[derive(Default)]
pub(super) struct Script {
    /// In order of first mention. `None` once deleted.
    profiles: Vec<Option<Id>>,
    places: HashMap<Id, usize>,
    steps: Vec<Step>,
    /// Folded names, whose codes are places in `names`.
    keys: Interner,
    names: Vec<Name>,
    deleted_ids: Vec<Id>,
    deleted_rows: Vec<u32>,
}

impl Script {
    pub(super) fn profile(&mut self, id: Id) -> usize {
        *self.places.entry(id).or_insert_with_key(|id| {
            self.profiles.push(Some(id.clone()));
            self.profiles.len() - 1
        })
    }

    pub(super) fn change(&mut self, profile: usize, name: &str, change: Change) {
        let name = self.name(name);
        let Name { is_used, is_set_to_flags, .. } = &mut self.names[name as usize];
        *is_used = true;
        if let Change::Set(value) = &change {
            *is_set_to_flags.get_or_insert(true) &= value.kind() == Kind::Flag;
        }
        self.steps.push(Step { profile, name, change });
    }

    pub(super) fn delete(&mut self, id: Id) {
        if let Some(profile) = self.places.remove(&id) {
            self.profiles[profile] = None;
        }
        self.deleted_ids.push(id);
    }

    /// Takes ascending rows of `index`.
    pub(super) fn delete_rows(
        &mut self,
        index: &TagIndex,
        rows: Vec<u32>,
    ) -> Result<(), FileError> {
        let map = index.file.ids()?;
        for profile in &mut self.profiles {
            let row = profile.as_ref().map(|id| map.row(id)).transpose()?.flatten();
            if let Some(id) =
                profile.take_if(|_| row.is_some_and(|row| rows.binary_search(&row).is_ok()))
            {
                self.places.remove(&id);
            }
        }
        self.deleted_rows.extend(rows);
        Ok(())
    }

    /// Gives a tag these members, or with none, drops it.
    pub(super) fn reset_tag(&mut self, name: &str, members: Option<Vec<u32>>) {
        let (code, now) = (self.name(name), self.steps.len());
        let name = &mut self.names[code as usize];
        if members.is_none() {
            name.must_exist |= !name.is_used;
            name.tag_dropped_at = Some(now);
            if name.is_declared_flag() {
                name.drop_attribute(now);
            } else if name.declared.is_none() && name.is_set_to_flags == Some(true) {
                name.set_flag_dropped_at = Some(now);
            }
        }
        (name.tag_since, name.members, name.is_used) = (Some(now), members, true);
    }

    pub(super) fn declare(&mut self, name: &str, kind: Kind, shape: Shape) {
        let code = self.name(name);
        let name = &mut self.names[code as usize];
        (name.declared, name.is_used) = (Some((kind, shape)), true);
    }

    pub(super) fn drop_attribute(&mut self, name: &str) {
        let (code, now) = (self.name(name), self.steps.len());
        self.names[code as usize].drop_attribute(now);
    }

    fn name(&mut self, spelling: &str) -> u32 {
        let code = self.keys.intern(&fold(spelling));
        if code as usize == self.names.len() {
            self.names.push(Name { spelling: spelling.trim().to_owned(), ..Name::default() });
        }
        code
    }

    pub(super) fn run(mut self, index: &TagIndex) -> Result<TagIndex, IndexError> {
        let forms = self.resolve_names(index)?;
        let mut builder = Builder::default();
        for id in self.profiles.iter().flatten() {
            builder.profile(id)?;
        }
        let placement = index.place(builder.ids(), self.deleted(index)?)?;
        // The builder has a record for each profile that is left, in order.
        let records: Vec<u32> = (self.profiles.iter())
            .scan(0, |next, id| Some(std::mem::replace(next, *next + u32::from(id.is_some()))))
            .collect();
        let row_of = |profile: usize| placement.rows[records[profile] as usize];
        let steps = self.lasting_steps(&forms, row_of);
        let mut removals = self.removals_by_name(&placement);
        let mut is_given: Vec<bool> =
            self.names.iter().map(|name| name.declared.is_some()).collect();
        for step in &steps {
            is_given[step.name as usize] |= matches!(step.change, Change::Set(_) | Change::Push(_));
        }
        for ((name, form), _) in
            self.names.iter().zip(forms).zip(is_given).filter(|(_, is_given)| *is_given)
        {
            if let Some((kind, shape)) = form {
                builder.declare(&name.spelling, kind, shape)?;
            }
        }
        for Step { profile, name, change } in steps {
            let (key, name) = (self.keys.texts().get(name), &self.names[name as usize].spelling);
            let (record, row) = (records[profile], row_of(profile));
            match change {
                Change::Set(value) => drop(builder.record(record).set(name, value)?),
                Change::Push(item) => drop(builder.record(record).push(name, item)?),
                Change::Clear if row >= index.file.rows() => {}
                Change::Clear => removals.cleared.entry(key.to_owned()).or_default().push(row),
                Change::Untag => {
                    removals.tags.0.entry(key.to_owned()).or_default().removed.push(row)
                }
                Change::Tag => {
                    let tag = removals.tags.0.entry(key.to_owned()).or_default();
                    tag.spelling.get_or_insert_with(|| name.clone());
                    tag.added.push(row);
                }
            }
        }
        removals.tags.0.values_mut().for_each(TagChange::settle);
        Ok(index.apply(builder.into_batch(), placement, removals, |_, _| Ok(()))?.0)
    }

    /// For each name, the kind and shape that its attribute has or is declared with. A tag that
    /// turns out to be a flag is dropped as an attribute.
    fn resolve_names(
        &mut self,
        index: &TagIndex,
    ) -> Result<Vec<Option<(Kind, Shape)>>, IndexError> {
        let catalogue = index.file.catalogue()?;
        let resolve = |(key, name): (&str, &mut Name)| {
            named(&name.spelling)?;
            let column = catalogue.find(key)?;
            if column.is_some_and(|column| column.kind == Kind::Flag) {
                name.attribute_since = name.attribute_since.max(name.tag_dropped_at);
                name.flag_dropped_at = name.attribute_since;
            } else if column.is_none() || name.attribute_since.is_some() {
                name.attribute_since = name.attribute_since.max(name.set_flag_dropped_at);
            }
            let is_tag =
                name.tag_dropped_at.is_some() && catalogue.tag(key).next().transpose()?.is_some();
            let is_attribute = name.attribute_since.is_some() && column.is_some();
            if name.must_exist && !is_tag && !is_attribute {
                return Err(match column {
                    Some(column) => {
                        QueryProblem::NotATag { name: name.spelling.clone(), kind: column.kind }
                    }
                    None => unknown_name(&index.file, &name.spelling)?,
                }
                .into());
            }
            let Some(column) = column.filter(|_| name.attribute_since.is_none()) else {
                return Ok(name.declared);
            };
            if name.declared.is_some() {
                return Err(IndexError::NameTaken { name: name.spelling.clone() });
            }
            // A column that never had a value is a category only for want of another kind.
            let is_open = (column.kind, column.shape) == (Kind::Category, Shape::One)
                && column.present()?.len() == 0;
            Ok((!is_open).then_some((column.kind, column.shape)))
        };
        self.keys.texts().iter().zip(&mut self.names).map(resolve).collect()
    }

    /// The steps that no later one undoes, in order.
    fn lasting_steps(
        &mut self,
        forms: &[Option<(Kind, Shape)>],
        row_of: impl Fn(usize) -> u32,
    ) -> Vec<Step> {
        let (mut settled_values, mut settled_tags) = (HashSet::default(), HashSet::default());
        let (mut untagged, mut lasting) = (HashSet::default(), Vec::new());
        for (now, mut step) in std::mem::take(&mut self.steps).into_iter().enumerate().rev() {
            let (name, form) = (&self.names[step.name as usize], forms[step.name as usize]);
            if let (Change::Tag | Change::Untag, Some((Kind::Flag, _))) = (&step.change, form) {
                step.change = Change::Set(matches!(step.change, Change::Tag).into());
            }
            let subject = (step.profile, step.name);
            let lasts = match &step.change {
                _ if self.profiles[step.profile].is_none() => false,
                Change::Tag | Change::Untag
                    if Some(now) < name.tag_since.max(name.flag_dropped_at) =>
                {
                    false
                }
                Change::Tag => settled_tags.insert(subject),
                // It also takes the tag out of named columns, which a later `Tag` does not undo.
                Change::Untag => {
                    settled_tags.insert(subject);
                    untagged.insert(subject)
                }
                _ if Some(now) < name.attribute_since => false,
                Change::Set(_) | Change::Clear => settled_values.insert(subject),
                Change::Push(item) => {
                    let is_tag = matches!(form, Some((_, Shape::Tags)));
                    let tag = is_tag.then(|| self.keys.find(&fold(&item.to_string()))).flatten();
                    let is_undone = |tag: u32| {
                        untagged.contains(&(step.profile, tag))
                            || self.names[tag as usize].is_reset_after(now, row_of(step.profile))
                    };
                    !settled_values.contains(&subject) && !tag.is_some_and(is_undone)
                }
            };
            lasting.extend(lasts.then_some(step));
        }
        lasting.reverse();
        lasting
    }

    /// The rows of `index` whose profiles go, ascending.
    fn deleted(&mut self, index: &TagIndex) -> Result<Vec<u32>, FileError> {
        let (map, live) = (index.file.ids()?, index.file.live()?.load(&index.file)?);
        let mut rows = std::mem::take(&mut self.deleted_rows);
        for id in &self.deleted_ids {
            rows.extend(map.row(id)?.filter(|&row| live.contains(row)));
        }
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }

    /// What was said of whole attributes and tags.
    fn removals_by_name(&mut self, placement: &Placement) -> Removals {
        let mut removals = Removals::default();
        for (key, name) in self.keys.texts().iter().zip(&mut self.names) {
            removals.dropped.extend(name.attribute_since.map(|_| key.to_owned()));
            if name.tag_since.is_some() {
                let spelling = name.members.as_ref().map(|_| name.spelling.clone());
                let mut members = name.members.take().unwrap_or_default();
                members.retain(|row| placement.deleted.binary_search(row).is_err());
                let change = TagChange {
                    spelling,
                    members: Some(members),
                    drops: name.tag_dropped_at.is_some(),
                    ..TagChange::default()
                };
                removals.tags.0.insert(key.to_owned(), change);
            }
        }
        removals
    }
}
