//! The handle that follows a file as it is replaced.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use ewah::FileProblem;
use ewah::index::SharedIndex;

use crate::numbered;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs `test` on a handle that reads its file, and on one that maps it. The file has one profile.
fn with_each_handle(test: impl Fn(SharedIndex, &Path)) {
    #[allow(unsafe_code)]
    // SAFETY: each file is in a folder of its own, and the tests replace it only by renaming.
    let map = |path: &Path| unsafe { SharedIndex::map(path) };
    let ways: [fn(&Path) -> _; 2] = [|path| SharedIndex::open(path), map];
    for open in ways {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("profiles.ewi");
        replace(&path, &damaged());
        assert!(open(&path).is_err());
        numbered(1).save(&path).unwrap();
        test(open(&path).unwrap(), &path);
    }
}

fn replace(path: &Path, bytes: &[u8]) {
    fs::write(path.with_extension("new"), bytes).unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
}

/// An index that opens, since its damage lies past the first block.
fn damaged() -> Vec<u8> {
    let mut bytes = numbered(100_000).as_bytes().to_vec();
    bytes[70_000] ^= 1;
    assert!(ewah::TagIndex::from_bytes(bytes.clone()).is_ok());
    bytes
}

#[test]
fn a_replaced_file_is_picked_up_and_old_snapshots_stay() {
    with_each_handle(|shared, path| {
        let (first, clone) = (shared.snapshot(), shared.clone());
        // These files have the same length, and may have the same time.
        for profiles in [3, 4, 3, 4] {
            assert!(!shared.refresh().unwrap());
            numbered(profiles).save(path).unwrap();
            assert!(shared.refresh().unwrap());
            assert_eq!(clone.snapshot().len(), u64::from(profiles));
        }
        assert!(first.as_bytes() == numbered(1).as_bytes());
    });
}

#[test]
fn a_bad_or_missing_file_leaves_the_old_snapshot() {
    let damaged = damaged();
    with_each_handle(|shared, path| {
        for bytes in [&damaged[..], &damaged[..999], b"id,age\n", b""] {
            replace(path, bytes);
            assert!(shared.refresh().unwrap_err().to_string().contains("profiles.ewi"));
            assert!(!shared.refresh().unwrap(), "it is reported once");
        }
        fs::remove_file(path).unwrap();
        assert!(matches!(shared.refresh().unwrap_err().problem(), FileProblem::Io(_)));
        assert_eq!(shared.snapshot().select("number = 1").unwrap().count(), 1);

        numbered(2).save(path).unwrap();
        assert!(shared.refresh().unwrap());
        assert_eq!(shared.snapshot().len(), 2);
    });
}

#[test]
fn a_watcher_follows_the_file_reports_errors_and_ends_with_the_handle() {
    with_each_handle(|shared, path| {
        let (report, errors) = mpsc::channel();
        shared.watch(Duration::from_millis(1), move |error| _ = report.send(error)).unwrap();
        replace(path, b"not an index");
        assert!(matches!(errors.recv_timeout(PATIENCE).unwrap().problem(), FileProblem::NotOurs));

        numbered(2).save(path).unwrap();
        let is_picked_up = |_| {
            thread::sleep(Duration::from_millis(1));
            shared.snapshot().len() == 2
        };
        assert!((0..PATIENCE.as_millis()).any(is_picked_up));

        drop(shared);
        // A file that is replaced while it is looked at may be reported twice.
        let end = std::iter::repeat_with(|| errors.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(mpsc::RecvTimeoutError::Disconnected));
    });
}

#[test]
fn a_watcher_outlives_a_panic_in_its_report() {
    with_each_handle(|shared, path| {
        let (report, errors) = mpsc::channel();
        let fail = move |error| {
            _ = report.send(error);
            panic!("the report fails");
        };
        shared.watch(Duration::from_millis(1), fail).unwrap();
        // A missing file is reported at every look.
        fs::remove_file(path).unwrap();
        for _ in 0..3 {
            errors.recv_timeout(PATIENCE).unwrap();
        }
    });
}
