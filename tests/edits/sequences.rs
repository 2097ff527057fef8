//! Random sequences of edit, merge, cluster, save and reopen, each step checked against the model.

use std::collections::{BTreeSet, HashSet};

use ewah::index::{Editor, MergeOptions, Shape};
use ewah::{Id, IndexError, Query, TagIndex, Value};
use fastrand::Rng;
use tempfile::TempDir;

use crate::index_of;
use crate::model::{LOOSE, Meaning, Model};
use crate::random::{ATTRIBUTES, Attribute, FLAG, IdForm, NewIds, TAGS, pick, respelled};

#[test]
fn small_indexes_agree_with_a_map() {
    for seed in 0..84 {
        let profiles = [0, 1, 3, 9, 63, 64, 127][seed as usize % 7];
        let mut run = Run::new(seed, &ATTRIBUTES, profiles);
        (0..10).for_each(|_| run.step());
        run.check_old_snapshots();
    }
}

#[test]
fn listed_sets_agree_with_a_map() {
    for seed in 200..204 {
        let mut run = Run::new(seed, &ATTRIBUTES, 1500);
        (0..8).for_each(|_| run.step());
        run.check_old_snapshots();
    }
}

#[test]
fn an_index_that_grows_past_a_tile_agrees_with_a_map() {
    const TILE: usize = 1 << 16;
    let mut run = Run::new(300, &ATTRIBUTES[..3], TILE - 1);
    run.edit(300);
    assert!(run.source.ids.len() > TILE, "each id has had a row");
    run.merge(200);
    run.cluster();
    run.edit(300);
}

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
        let index = index_of(|builder| {
            builder.last_wins(true);
            for &(attribute, share) in &attributes {
                if share > 0.0 && attribute.needs_declaring() {
                    builder.declare(attribute.name, attribute.kinds[0], attribute.shape)?;
                    model.attributes.insert(attribute.name);
                }
            }
            for _ in 0..profiles {
                let (id, rng) = (self.id(percent_new), &mut self.rng);
                let (mut profile, expected) = (builder.profile(&id)?, model.profile(&id));
                for &(attribute, share) in &attributes {
                    if rng.f64() < share {
                        let value = (attribute.value)(rng);
                        expected.give(attribute, &value);
                        match attribute.shape {
                            Shape::One => profile.set(attribute.name, value)?,
                            _ => profile.push(attribute.name, value)?,
                        };
                    }
                }
                for (name, _) in tags.iter().filter(|&&(_, share)| rng.f64() < share) {
                    profile.tag(name)?;
                    expected.cells.insert((LOOSE, Meaning::folded(name)));
                }
            }
            Ok(())
        });
        model.keep_names();
        (index, model)
    }
}

struct Run {
    source: Source,
    index: TagIndex,
    model: Model,
    folder: TempDir,
    /// Those that were mapped, whose files have since been replaced, and some others.
    snapshots: Vec<(TagIndex, Model)>,
}

impl Run {
    fn new(seed: u64, attributes: &'static [Attribute], profiles: usize) -> Self {
        println!("seed {seed}");
        let (rng, new_ids) = (Rng::with_seed(seed), NewIds::new(seed));
        let mut source = Source { rng, attributes, new_ids, ids: Vec::new() };
        let (index, model) = source.build(profiles, 100);
        Self { source, index, model, folder: tempfile::tempdir().unwrap(), snapshots: Vec::new() }
    }

    fn step(&mut self) {
        let rng = &mut self.source.rng;
        if rng.u8(..12) == 0 {
            self.source.new_ids.form = pick(rng, &[IdForm::Shuffled, IdForm::Text]);
        }
        let size = pick(rng, &[0, 1, 2, 5, 20, 70, 150]);
        match rng.u8(..10) {
            0 => self.cluster(),
            1 => self.reopen(),
            2 | 3 => self.merge(size),
            _ => self.edit(size),
        }
    }

    fn advance(&mut self, step: &str, index: TagIndex) {
        println!("  {step}");
        let ids = &self.source.ids;
        self.model.check(&index, &ids[ids.len().saturating_sub(100)..]);
        self.index = index;
    }

    fn check_old_snapshots(&self) {
        self.snapshots.iter().for_each(|(index, model)| model.check(index, &[]));
    }

    fn edit(&mut self, changes: usize) {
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
        (0..changes).for_each(|_| batch.change());
        let edited = batch.editor.apply().unwrap();
        self.model.keep_names();
        if self.source.rng.u8(..8) == 0 {
            self.snapshots.push((self.index.clone(), old));
        }
        self.advance("edit", edited);
    }

    fn merge(&mut self, profiles: usize) {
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
        self.advance("merge", merged.unwrap());
    }

    fn cluster(&mut self) {
        (self.model.is_clustered, self.model.is_shuffled) = (true, true);
        self.advance("cluster", self.index.cluster().unwrap());
    }

    fn reopen(&mut self) {
        let path = self.folder.path().join("profiles.ewi");
        self.index.save(&path).unwrap();
        #[allow(unsafe_code)]
        // SAFETY: the folder is this run's own, and only `save` writes to it.
        let mapped = unsafe { TagIndex::map(&path) }.unwrap();
        self.snapshots.push((mapped.clone(), self.model.clone()));
        let reopened = if self.source.rng.bool() { mapped } else { TagIndex::open(path).unwrap() };
        self.advance("reopen", reopened);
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
    fn change(&mut self) {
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
                self.model.profile(&id).clear(attribute.name);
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
        self.model.profile(&id).give(flag, &is_set.into());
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
            self.model.profile(&id).untag(name);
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
        self.editor.delete_matching(query).unwrap();
        members.into_iter().for_each(|id| self.forget(id));
    }

    fn forget(&mut self, id: Id) {
        self.model.profiles.remove(&id);
        self.deleted.insert(id);
    }
}
