//! Each interleaving of two writers or a reader, forced from within a closure, on every store.

use ewah::Id;
use ewah::dataset::Destination;
use ewah::index::MergeOptions;

use super::mock::Mock;
use super::*;
use crate::minio::Prefix;

fn merged(source: &Dataset, parts: usize, to: &Destination) -> Result<Dataset, IndexError> {
    Dataset::merge_with([source], parts.try_into().unwrap(), &MergeOptions::default(), to)
}

/// An id in another part than `id`, among four.
fn apart_from(id: u64) -> u64 {
    (1..).find(|&other: &u64| Id::from(other).part(4) != Id::from(id).part(4)).unwrap()
}

fn parts_come_back_as_they_were_saved(at: &Location) {
    // More parts than profiles, so that some need no file.
    let original = sample("old", 60);
    original.save(at).unwrap();
    let opened = Dataset::open(at).unwrap();
    assert_eq!((opened.part_count(), opened.len()), (60, PROFILES));
    for (found, saved) in parts_of(&opened).unwrap().iter().zip(parts_of(&original).unwrap()) {
        assert!(found.as_bytes() == saved.as_bytes() || found.is_empty() && saved.is_empty());
    }
}

fn the_loser_of_a_race_edits_again(at: &Location) {
    let mut runs = 0;
    let saved = Dataset::change(at, |dataset| {
        let edited = tagged(dataset, 1, "slow");
        runs += 1;
        if runs == 1 {
            tag(at, apart_from(1), "fast");
        }
        edited
    });
    assert_eq!((runs, tags_of(&saved.unwrap()).unwrap().as_str()), (2, "fast old slow"));
    assert_eq!(tags_at(at), "fast old slow");
}

fn an_edit_whose_part_vanishes_starts_again(at: &Location) {
    let mut runs = 0;
    let saved = Dataset::change(at, |dataset| {
        runs += 1;
        if runs == 1 {
            tag(at, 1, "fast");
        }
        let edited = tagged(dataset, 1, "slow");
        assert_eq!(edited.is_err(), runs == 1);
        edited
    });
    assert_eq!((saved.is_ok(), tags_at(at).as_str()), (true, "fast old slow"));
}

fn a_reader_starts_again_with_the_parts_that_it_has(at: &Location) {
    let (kept, mut addresses) = (Id::from(apart_from(1)).part(4), Vec::new());
    let (stale, mut held) = (Dataset::open(at).unwrap(), Vec::new());
    let tags = Dataset::read(at, |dataset| {
        held.push(dataset.clone());
        addresses.push(dataset.part(kept)?.unwrap().as_bytes().as_ptr());
        if addresses.len() == 1 {
            tag(at, 1, "new");
        }
        tags_of(dataset)
    });
    assert_eq!((tags.unwrap().as_str(), addresses.len()), ("new old", 2));
    assert_eq!(addresses[0], addresses[1]);
    assert_eq!(problem(stale.load()), DatasetProblem::Superseded);
}

fn no_change_makes_no_version(at: &Location) {
    let before = Dataset::open(at).unwrap();
    assert_eq!(tag(at, 1, "old").version(), before.version());
    before.save(at).unwrap();
    assert_eq!(Dataset::open(at).unwrap().version(), before.version());
}

fn a_build_follows_an_edit_but_not_a_vacuum(at: &Location) {
    for vacuums in [false, true] {
        let mut runs = 0;
        let built = Dataset::save_with(at, |destination| {
            let built = merged(&sample("built", 1), 3, destination);
            runs += 1;
            if runs == 1 {
                // Another thread, so that this build has not read the dataset.
                std::thread::scope(|scope| {
                    scope.spawn(|| {
                        if vacuums {
                            assert_eq!(Dataset::vacuum(at).unwrap().files, 3);
                        }
                        tag(at, 1, "edited");
                    });
                });
            }
            built
        });
        assert_eq!((built.is_ok(), runs), (true, 1 + usize::from(vacuums)));
        assert_eq!(tags_at(at), "built");
    }
}

fn a_merge_into_its_source_loses_no_commit(at: &Location) {
    for is_early in [true, false] {
        let (mut runs, label) = (0, if is_early { "early" } else { "late" });
        let saved = Dataset::save_with(at, |destination| {
            let source = Dataset::open(at)?;
            runs += 1;
            if runs == 1 && is_early {
                tag(at, 1, label);
            }
            let result = merged(&source, 5, destination);
            if runs == 1 && !is_early {
                tag(at, 1, label);
            }
            result
        });
        assert_eq!((saved.unwrap().part_count(), runs), (5, 2));
    }
    assert_eq!(tags_at(at), "early late old");
}

fn a_failed_edit_changes_nothing(at: &Location) {
    let failed = Dataset::change(at, |dataset| {
        tagged(dataset, 1, "lost")?.part(0)?.unwrap().select("no_such_tag")?;
        Ok::<_, IndexError>(dataset.clone())
    });
    assert_eq!((failed.is_err(), tags_at(at).as_str()), (true, "old"));
}

fn a_copy_stands_alone(at: &Location) {
    let copy = tempfile::tempdir().unwrap();
    Dataset::open(at).unwrap().save(copy.path()).unwrap();
    sample("new", 2).save(at).unwrap();
    Dataset::open(copy.path()).unwrap().save(at).unwrap();
    drop(copy);
    assert_eq!(tags_at(at), "old");
}

fn a_dry_run_keeps_nothing(at: &Location) {
    let (dry, version) = (at.clone().dry_run(true), Dataset::open(at).unwrap().version());
    assert_eq!(tags_of(&tag(&dry, 1, "dry")).unwrap(), "dry old");
    let built = Dataset::save_with(&dry, |to| merged(&sample("built", 1), 3, to)).unwrap();
    assert_eq!(tags_of(&built).unwrap(), "built");
    assert_eq!(Dataset::vacuum(&dry).unwrap().files, 0);
    assert_eq!(Dataset::open(at).unwrap().version(), version);
}

fn run_every_job(at: &Location) {
    assert_eq!(problem(Dataset::open(at)), DatasetProblem::NoDataset);
    for job in [
        parts_come_back_as_they_were_saved,
        the_loser_of_a_race_edits_again,
        an_edit_whose_part_vanishes_starts_again,
        a_reader_starts_again_with_the_parts_that_it_has,
        no_change_makes_no_version,
        a_build_follows_an_edit_but_not_a_vacuum,
        a_merge_into_its_source_loses_no_commit,
        a_failed_edit_changes_nothing,
        a_copy_stands_alone,
        a_dry_run_keeps_nothing,
        super::distributed::overwrite_and_update,
        super::shared::only_changed_parts_are_loaded,
    ] {
        sample("old", 4).save(at).unwrap();
        job(at);
        assert_eq!(Dataset::vacuum(at).unwrap().files, 0, "a writer left its parts");
    }
}

#[test]
fn in_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    run_every_job(&folder.path().into());
    assert_tidy(folder.path());
}

#[test]
fn on_a_mock_bucket() {
    run_every_job(&Mock::start().prefix.location());
}

#[test]
#[ignore = "needs MinIO"]
fn on_minio() {
    run_every_job(&Prefix::on_minio().location());
}
