//! The handle for services.

use std::sync::mpsc;
use std::time::Duration;

use ewah::dataset::SharedDataset;

use super::*;

pub fn only_changed_parts_are_loaded(at: &Location) {
    let shared = SharedDataset::open(at).unwrap();
    let old = shared.snapshot();
    assert!(!shared.refresh().unwrap());
    tag(at, 1, "new");
    assert!(shared.refresh().unwrap() && !shared.refresh().unwrap());
    let new = shared.snapshot();
    sample("other", 2).save(at).unwrap();

    assert_eq!([&old, &new].map(|it| tags_of(it).unwrap()), ["old", "new old"]);
    let pairs = parts_of(&old).unwrap().into_iter().zip(parts_of(&new).unwrap());
    assert_eq!(pairs.filter(|(old, new)| std::ptr::eq(old.as_bytes(), new.as_bytes())).count(), 3);
}

#[test]
fn a_bad_or_refused_version_leaves_the_old_one() {
    let folder = saved("old");
    let shared = SharedDataset::open(folder.path()).unwrap();
    let served = || tags_of(&shared.snapshot()).unwrap();

    sample("new", 2).save(folder.path()).unwrap();
    let part = folder.path().join(&live_files(folder.path())[1]);
    let bytes = fs::read(&part).unwrap();
    fs::write(&part, "damaged").unwrap();
    assert_says(shared.refresh(), &["part-00001"]);
    assert_eq!(served(), "old");
    fs::write(&part, bytes).unwrap();
    assert!(shared.refresh().unwrap());

    Dataset::from(TagIndex::builder().build().unwrap()).save(folder.path()).unwrap();
    assert_says(shared.refresh(), &["no profiles"]);
    assert!(!shared.refresh().unwrap());
    shared.set_check(|_, new| if new.part_count() == 3 { Err("three".into()) } else { Ok(()) });
    sample("odd", 3).save(folder.path()).unwrap();
    assert_says(shared.refresh(), &["three"]);
    assert_eq!(served(), "new");
}

#[test]
fn it_follows_a_rebuilt_folder_and_an_index_file() {
    let folder = saved("old");
    let shared = SharedDataset::open(folder.path()).unwrap();
    fs::remove_dir_all(folder.path()).unwrap();
    assert!(shared.refresh().is_err());
    sample("new", 4).save(folder.path()).unwrap();
    assert!(shared.refresh().unwrap());
    assert_eq!(tags_of(&shared.snapshot()).unwrap(), "new");

    let file = folder.path().join("index.ewi");
    sample("old", 1).save(&file).unwrap();
    let shared = SharedDataset::open(&file).unwrap();
    assert!(!shared.refresh().unwrap());
    tag(&file, 1, "new");
    assert!(shared.refresh().unwrap());
    assert_eq!(tags_of(&shared.snapshot()).unwrap(), "new old");
}

#[test]
fn a_watcher_refreshes_until_the_handle_is_dropped() {
    let (folder, patience) = (saved("old"), Duration::from_secs(60));
    let (shared, (sender, errors)) = (SharedDataset::open(folder.path()).unwrap(), mpsc::channel());
    shared.set_check(|_, new| Err(tags_of(new)?.into()));
    shared.watch(Duration::from_millis(2), move |error| sender.send(error).unwrap()).unwrap();
    tag(folder.path(), 1, "new");
    assert!(errors.recv_timeout(patience).unwrap().to_string().ends_with("new old"));
    drop(shared);
    assert_eq!(errors.recv_timeout(patience).unwrap_err(), mpsc::RecvTimeoutError::Disconnected);
}
