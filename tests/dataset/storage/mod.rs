//! Manifests, commits and stores: readers see one whole version, and no commit is lost.

mod bucket;
mod damage;
mod distributed;
mod distributed_load;
mod folder;
mod killed;
pub mod mock;
mod protocol;
mod shared;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use ewah::dataset::{DatasetProblem, Location};
use ewah::{Dataset, FileError, FileProblem, IndexError, TagIndex};
use serde_json::Value;

const PROFILES: u64 = 40;

/// The profiles from 1 to [`PROFILES`], each with an age and the tag `label`.
fn sample(label: &str, parts: usize) -> Dataset {
    let mut builder = TagIndex::builder();
    for id in 1..=PROFILES {
        builder.add(id, [label]).unwrap().set("age", 20 + id as i64).unwrap();
    }
    Dataset::from(builder.build().unwrap()).with_parts(parts.try_into().unwrap()).unwrap()
}

fn tagged(dataset: &Dataset, id: u64, tag: &str) -> Result<Dataset, IndexError> {
    let mut edit = dataset.edit();
    edit.profile(id).tag(tag);
    edit.apply()
}

/// Commits a tag for one profile.
fn tag(location: impl Into<Location>, id: u64, tag: &str) -> Dataset {
    Dataset::change(location, |dataset| tagged(dataset, id, tag)).unwrap()
}

fn parts_of(dataset: &Dataset) -> Result<Vec<&TagIndex>, FileError> {
    (0..dataset.part_count()).map(|number| dataset.part(number).map(Option::unwrap)).collect()
}

/// The tags of all parts, sorted and joined.
fn tags_of(dataset: &Dataset) -> Result<String, FileError> {
    let mut tags = BTreeSet::new();
    for part in parts_of(dataset)? {
        tags.extend(part.tags()?);
    }
    Ok(Vec::from_iter(tags).join(" "))
}

fn tags_at(location: impl Into<Location>) -> String {
    Dataset::read(location, tags_of).unwrap()
}

#[track_caller]
fn problem<T: Debug>(result: Result<T, FileError>) -> DatasetProblem {
    match result.unwrap_err().problem() {
        FileProblem::Dataset(problem) => problem.clone(),
        other => panic!("{other}"),
    }
}

#[track_caller]
fn assert_says<T: Debug>(result: Result<T, impl ToString + Debug>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}

/// The names directly in `folder`, apart from that of the manifests.
fn files_in(folder: &Path) -> BTreeSet<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).filter(|name| name != "manifests").collect()
}

fn manifest_path(folder: &Path, version: u64) -> PathBuf {
    folder.join(format!("manifests/version-{version:012}.json"))
}

/// The files that a manifest names, in the order of their parts.
fn named_in(manifest: &[u8]) -> Vec<String> {
    let manifest: Value = serde_json::from_slice(manifest).unwrap();
    let parts = manifest["parts"].as_array().unwrap();
    parts.iter().filter_map(|part| Some(part["file"].as_str()?.to_owned())).collect()
}

fn live_files(folder: &Path) -> Vec<String> {
    let version = Dataset::open(folder).unwrap().version().unwrap();
    named_in(&fs::read(manifest_path(folder, version)).unwrap())
}

/// The folder has the newest version's parts and nothing else, and all older manifests are empty.
#[track_caller]
fn assert_tidy(folder: &Path) {
    assert_eq!(files_in(folder), BTreeSet::from_iter(live_files(folder)));
    let newest = Dataset::open(folder).unwrap().version().unwrap();
    assert_eq!(files_in(&folder.join("manifests")).len() as u64, newest);
    for version in 1..newest {
        assert_eq!(manifest_path(folder, version).metadata().unwrap().len(), 0, "{version}");
    }
}

/// A folder with version 1 of [`sample`], in four parts.
fn saved(label: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    sample(label, 4).save(folder.path()).unwrap();
    folder
}

/// `manifest` with the checksum that the format asks for.
fn signed(manifest: &str) -> String {
    let covered = &manifest[..manifest.len() - 20];
    format!("{covered}{:016x}\"\n}}\n", xxhash_rust::xxh3::xxh3_64(covered.as_bytes()))
}
