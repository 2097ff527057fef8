//! The handle that is given indexes and changes, and how those get on with its file.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use ewah::index::{Refusal, SharedIndex};
use ewah::{FileError, FileProblem, IndexError, TagIndex};

use crate::numbered;

fn add(shared: &SharedIndex, id: u64) -> Result<u64, IndexError> {
    let applied = shared.apply(|edit| {
        edit.profile(id).tag("added");
        Ok(())
    })?;
    assert!(applied.rejected.is_empty());
    Ok(applied.generation)
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, FileError>) -> Refusal {
    match result.unwrap_err().problem() {
        FileProblem::Refused(refusal) => refusal.clone(),
        other => panic!("{other}"),
    }
}

/// Runs `test` on a handle whose file has two profiles.
fn with_file(test: impl FnOnce(&SharedIndex, &std::path::Path)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("profiles.ewi");
    numbered(2).save(&path).unwrap();
    test(&SharedIndex::open(&path).unwrap(), &path);
}

#[test]
fn each_swap_is_a_generation_with_its_own_age() {
    let shared = SharedIndex::new(numbered(1));
    let (first, between) = (shared.current(), Instant::now());
    assert_eq!(shared.publish(numbered(5)).unwrap(), 2);
    assert_eq!([add(&shared, 9).unwrap(), add(&shared, 9).unwrap()], [3, 3]);
    assert!(shared.current().age() <= between.elapsed() && between.elapsed() <= first.age());
    assert_eq!((first.number(), first.index().len(), shared.snapshot().len()), (1, 1, 6));
    assert!(!shared.refresh().unwrap());
    assert_eq!(
        [refusal(shared.save()), refusal(shared.reload())],
        [Refusal::NoFile, Refusal::NoFile]
    );
}

#[test]
fn writers_lose_nothing_and_readers_see_whole_generations() {
    let (shared, is_done) = (&SharedIndex::new(numbered(1)), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                let current = shared.current();
                assert_eq!(current.index().len(), current.number());
            }
        });
        let write =
            |first: u64| move || (first..first + 50).for_each(|id| _ = add(shared, id).unwrap());
        let writers = [100, 200, 300, 400].map(|first| scope.spawn(write(first)));
        let ends = writers.map(|writer| writer.join());
        is_done.store(true, Ordering::Relaxed);
        assert!(ends.iter().all(Result::is_ok));
    });
    assert_eq!(shared.snapshot().select("added").unwrap().count(), 200);
}

#[test]
fn readers_go_on_during_a_writers_turn_and_a_failed_turn_changes_nothing() {
    let shared = SharedIndex::new(numbered(1));
    let failed = shared.apply(|edit| {
        assert_eq!(
            thread::scope(|scope| scope.spawn(|| shared.snapshot().len()).join()).unwrap(),
            1
        );
        edit.delete(1).delete_matching("unknown").map(drop)
    });
    let panicked =
        thread::scope(|scope| scope.spawn(|| shared.apply(|_| panic!("it fails"))).join());
    assert!(failed.is_err() && panicked.is_err());
    assert_eq!((add(&shared, 2).unwrap(), shared.snapshot().len()), (2, 2));
}

#[test]
fn the_check_guards_every_swap_and_a_refused_file_is_reported_once() {
    with_file(|shared, path| {
        shared.set_check(|old, new| match new.len() {
            3 => Err(format!("{} to 3", old.len()).into()),
            4 => panic!("the check fails"),
            _ => Ok(()),
        });
        let expected = Refusal::Check("2 to 3".into());
        for result in [shared.publish(numbered(3)), add(shared, 9)] {
            assert!(matches!(result, Err(IndexError::Refused(found)) if found == expected));
        }
        for (profiles, expected) in
            [(3, expected), (4, Refusal::Check("it panicked".into())), (0, Refusal::Empty)]
        {
            numbered(profiles).save(path).unwrap();
            assert_eq!(refusal(shared.refresh()), expected);
            assert!(!shared.refresh().unwrap());
        }
        assert_eq!((shared.current().number(), shared.snapshot().len()), (1, 2));
        assert!(matches!(shared.publish(numbered(0)), Err(IndexError::Refused(Refusal::Empty))));
        assert_eq!(shared.allow_empty(true).reload().unwrap(), 2);
        assert!(shared.snapshot().is_empty());
    });
}

#[test]
fn the_last_profile_can_be_deleted() {
    let shared = SharedIndex::new(numbered(1));
    let applied = shared.apply(|edit| edit.delete_matching("*").map(drop)).unwrap();
    assert!(applied.generation == 2 && shared.snapshot().is_empty());
}

#[test]
fn saved_changes_are_in_the_file_which_is_then_followed_again() {
    with_file(|shared, path| {
        for id in [8, 9] {
            let generation = add(shared, id).unwrap();
            assert!(shared.current().has_unsaved_changes());
            shared.save().unwrap();
            assert!(!shared.refresh().unwrap() && !shared.current().has_unsaved_changes());
            assert_eq!(shared.current().number(), generation);
            assert!(TagIndex::open(path).unwrap().as_bytes() == shared.snapshot().as_bytes());
        }
        numbered(7).save(path).unwrap();
        assert!(shared.refresh().unwrap());
    });
}

#[test]
fn neither_side_is_lost_unasked_when_both_have_changed() {
    type WayOut = fn(&SharedIndex, &std::path::Path);
    let ways_out: [(WayOut, u64); 3] = [
        (|shared, _| _ = shared.reload().unwrap(), 7),
        (|shared, path| shared.snapshot().save(path).unwrap(), 3),
        (
            |shared, path| {
                shared.prefer_file(true);
                numbered(8).save(path).unwrap()
            },
            8,
        ),
    ];
    for (way_out, profiles) in ways_out {
        with_file(|shared, path| {
            add(shared, 9).unwrap();
            numbered(7).save(path).unwrap();
            let refusals =
                [refusal(shared.save()), refusal(shared.refresh()), refusal(shared.save())];
            assert!(
                refusals.iter().all(|it| *it == Refusal::Diverged) && !shared.refresh().unwrap()
            );
            assert_eq!((shared.snapshot().len(), TagIndex::open(path).unwrap().len()), (3, 7));

            way_out(shared, path);
            shared.refresh().unwrap();
            assert!(shared.snapshot().len() == profiles && !shared.current().has_unsaved_changes());
            add(shared, 99).unwrap();
            shared.save().unwrap();
            assert_eq!(TagIndex::open(path).unwrap().len(), profiles + 1);
        });
    }
}

/// Services share a handle among threads, and catch the panics of their requests.
#[test]
fn a_handle_crosses_threads_and_unwinding() {
    fn crosses<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    crosses::<SharedIndex>();
}
