//! An index and its model, undergoing the same random changes. The fuzzer uses it too.

use std::collections::{BTreeSet, HashSet};

use ewah::index::{Editor, MergeOptions, Shape};
use ewah::{Id, IndexError, Query, TagIndex, Value};
use fastrand::Rng;

use crate::model::{LOOSE, Meaning, Model};
use crate::random::{Attribute, FLAG, IdForm, NewIds, TAGS, pick, respelled};

/// Makes the changes that an index and its model both undergo.
struct Source {
    rng: Rng,
    attributes: &'static [Attribute],
    new_ids: NewIds,
    /// Every id so far, those of deleted profiles included.
    ids: Vec<Id>,
}

impl Source {
    /// An id that is new `percent` times in 100. The first and the last are the most likely others.
    fn id(&mut self, percent: u8) -> Id {
        if self.ids.is_empty() || self.rng.u8(..100) < percent {
            self.ids.push(self.new_ids.next(&mut self.rng));
            return self.ids[self.ids.len() - 1].clone();
        }
        let (last, any) = (self.ids.len() - 1, self.rng.usize(..self.ids.len()));
        self.ids[pick(&mut self.rng, &[0, last, any, any])].clone()
    }

    fn attribute(&mut self) -> &'static Attribute {
        &self.attributes[self.rng.usize(..self.attributes.len())]
    }

    /// An index from the builder, of which `percent_new` in 100 profiles have new ids.
    fn build(&mut self, profiles: usize, percent_new: u8) -> (TagIndex, Model) {
        let mut model = Model::default();
        let mut share = || pick(&mut self.rng, &[0.0, 0.02, 0.5, 1.0]);
        let attributes = Vec::from_iter(self.attributes.iter().map(|found| (found, share())));
        let tags = TAGS.map(|name| (name, share()));
        let mut builder = TagIndex::builder();
        builder.last_wins(true);
        for &(attribute, share) in &attributes {
            if share > 0.0 && attribute.needs_declaring() {
                builder.declare(attribute.name, attribute.kinds[0], attribute.shape).unwrap();
                model.attributes.insert(attribute.name);
            }
        }
        for _ in 0..profiles {
            let (id, rng) = (self.id(percent_new), &mut self.rng);
            let (mut profile, expected) = (builder.profile(&id).unwrap(), model.profile(&id));
            for &(attribute, share) in &attributes {
                if rng.f64() < share {
                    let value = (attribute.value)(rng);
                    expected.give(attribute, &value);
                    match attribute.shape {
                        Shape::One => profile.set(attribute.name, value).unwrap(),
                        _ => profile.push(attribute.name, value).unwrap(),
                    };
                }
            }
            for (name, _) in tags.iter().filter(|&&(_, share)| rng.f64() < share) {
                profile.tag(name).unwrap();
                expected.cells.insert((LOOSE, Meaning::folded(name)));
            }
        }
        model.keep_names();
        (builder.build().unwrap(), model)
    }
}

/// Each step checks the index against the model.
pub struct Run {
    source: Source,
    pub index: TagIndex,
    pub model: Model,
}

impl Run {
    pub fn new(seed: u64, attributes: &'static [Attribute], profiles: usize) -> Self {
        let (rng, new_ids) = (Rng::with_seed(seed), NewIds::new(seed));
        let mut source = Source { rng, attributes, new_ids, ids: Vec::new() };
        let (index, model) = source.build(profiles, 100);
        Self { source, index, model }
    }

    pub fn give_new_ids(&mut self, form: IdForm) {
        self.source.new_ids.form = form;
    }

    pub fn advance(&mut self, index: TagIndex) {
        let ids = &self.source.ids;
        self.model.check(&index, &ids[ids.len().saturating_sub(100)..]);
        self.index = index;
    }

    /// Applies a batch with one change for each seed.
    pub fn edit(&mut self, seeds: impl IntoIterator<Item = u64>) {
        let old = self.model.clone();
        let mut batch = Batch {
            editor: self.index.edit(),
            audiences: old.audiences(),
            old: &old,
            model: &mut self.model,
            source: &mut self.source,
            deleted: HashSet::new(),
            narrowed_tags: BTreeSet::new(),
        };
        seeds.into_iter().for_each(|seed| batch.change(seed));
        let edited = batch.editor.apply().unwrap();
        self.model.keep_names();
        self.advance(edited);
    }

    pub fn merge(&mut self, seed: u64, profiles: usize) {
        self.source.rng.seed(seed);
        let percent_new = pick(&mut self.source.rng, &[0, 70, 100]);
        let (mut other, mut model) = self.source.build(profiles, percent_new);
        if self.model.is_clustered && self.source.rng.bool() {
            (other, model.is_clustered, model.is_shuffled) = (other.cluster().unwrap(), true, true);
        }
        let mut parts = [&self.index, &other];
        if self.source.rng.bool() {
            parts.reverse();
            std::mem::swap(&mut self.model, &mut model);
        }
        let merged = match (self.model.merge(&model), TagIndex::merge(parts)) {
            (false, merged) => merged,
            (true, Err(IndexError::InPart { part: 1, cause, .. })) => {
                assert!(matches!(*cause, IndexError::Conflict(_)), "{cause}");
                TagIndex::merge_with(parts, &MergeOptions::default().last_wins(true))
            }
            (true, other) => panic!("a conflict gave {other:?}"),
        };
        self.advance(merged.unwrap());
    }

    pub fn cluster(&mut self) {
        (self.model.is_clustered, self.model.is_shuffled) = (true, true);
        self.advance(self.index.cluster().unwrap());
    }
}

/// An edit under way. The model takes each change at once, where the editor gathers them.
struct Batch<'a> {
    editor: Editor,
    source: &'a mut Source,
    model: &'a mut Model,
    old: &'a Model,
    audiences: Vec<(Query, Vec<Id>)>,
    deleted: HashSet<Id>,
    /// Which column a tag is in once it is taken away and given back by a query is not promised.
    narrowed_tags: BTreeSet<&'static str>,
}

impl Batch<'_> {
    fn change(&mut self, seed: u64) {
        self.source.rng.seed(seed);
        let (attribute, tag) = (self.source.attribute(), pick(&mut self.source.rng, &TAGS));
        // A large index would spend its time being emptied.
        let rarest = if self.old.profiles.len() > 10_000 { 5 } else { 0 };
        match self.source.rng.u8(rarest..100) {
            0 => self.delete_matching(),
            1 | 2 if self.model.attributes.contains(attribute.name) => {
                self.editor.drop_attribute(attribute.name);
                self.model.drop_attribute(attribute.name);
            }
            3 if self.model.attributes.contains(FLAG) => {
                self.editor.drop_tag(FLAG);
                self.model.drop_attribute(FLAG);
            }
            4 if self.model.has_tag(tag) => {
                self.editor.drop_tag(tag);
                self.model.drop_tag(tag);
            }
            5 | 6 if self.narrowed_tags.insert(tag) || TAGS[3..].contains(&tag) => {
                self.tag_matching(tag);
            }
            7..15 => {
                let id = self.source.id(5);
                self.editor.delete(&id);
                self.forget(id);
            }
            15..40 => self.tag(tag),
            40..45 => self.set_flag(),
            45..55 => {
                let id = self.source.id(5);
                self.editor.profile(&id).clear(attribute.name);
                if let Some(profile) = self.model.profiles.get_mut(&id) {
                    profile.clear(attribute.name);
                }
            }
            _ => self.give(attribute),
        }
    }

    fn declare(&mut self, attribute: &Attribute) {
        if attribute.needs_declaring() && self.model.attributes.insert(attribute.name) {
            self.editor.declare(attribute.name, attribute.kinds[0], attribute.shape);
        }
    }

    fn give(&mut self, attribute: &Attribute) {
        self.declare(attribute);
        let (id, rng) = (self.source.id(20), &mut self.source.rng);
        let is_missing = self.model.attributes.contains(attribute.name) && rng.u8(..15) == 0;
        let value = if is_missing { Value::from("") } else { (attribute.value)(rng) };
        self.model.profile(&id).give(attribute, &value);
        match attribute.shape {
            Shape::One => self.editor.profile(id).set(attribute.name, value),
            _ => self.editor.profile(id).push(attribute.name, value),
        };
    }

    fn set_flag(&mut self) {
        let flag = crate::random::attribute(FLAG);
        self.declare(flag);
        let (id, is_set) = (self.source.id(20), self.source.rng.bool());
        if is_set || self.model.profiles.contains_key(&id) {
            self.model.profile(&id).give(flag, &is_set.into());
        }
        let mut profile = self.editor.profile(id);
        if is_set {
            profile.tag(FLAG)
        } else {
            profile.untag(FLAG)
        };
    }

    fn tag(&mut self, name: &'static str) {
        let (id, spelling) = (self.source.id(20), respelled(name, &mut self.source.rng));
        if self.source.rng.bool() {
            self.editor.profile(&id).tag(spelling);
            self.model.profile(&id).cells.insert((LOOSE, Meaning::folded(name)));
        } else {
            self.editor.profile(&id).untag(spelling);
            if let Some(profile) = self.model.profiles.get_mut(&id) {
                profile.untag(name);
            }
            self.narrowed_tags.insert(name);
        }
    }

    fn tag_matching(&mut self, name: &str) {
        let (query, members) = pick(&mut self.source.rng, &self.audiences);
        self.editor.tag_matching(name, query).unwrap();
        let (members, cell) = (HashSet::<Id>::from_iter(members), (LOOSE, Meaning::folded(name)));
        for (id, profile) in &mut self.model.profiles {
            // The old index knows nothing of a new profile under a deleted one's id.
            if members.contains(id) && !self.deleted.contains(id) {
                profile.cells.insert(cell.clone());
            } else {
                profile.untag(name);
            }
        }
        self.model.tags.insert(cell);
    }

    fn delete_matching(&mut self) {
        let (query, members) = pick(&mut self.source.rng, &self.audiences);
        let is_everyone = !members.is_empty() && members.len() == self.old.profiles.len();
        if is_everyone && query != Query::everyone() {
            let refused = self.editor.delete_matching(query);
            return assert!(matches!(refused, Err(IndexError::DeletesEveryone { .. })));
        }
        self.editor.delete_matching(query).unwrap();
        members.into_iter().for_each(|id| self.forget(id));
    }

    fn forget(&mut self, id: Id) {
        self.model.profiles.remove(&id);
        self.deleted.insert(id);
    }
}
