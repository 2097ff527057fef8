//! Writers that are told to stop while a mock of S3 holds one of their requests.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStderr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Barrier};

use super::writers::send;
use super::{PEOPLE, Shell};
use crate::storage::mock::{Fault, Mock, Request};

const DELETE: &str = "delete s3://bucket/shop programmer";
const BUILD: &str = "build people.csv --id id -o s3://bucket/shop --parts 3";
const VACUUM: &str = "vacuum s3://bucket/shop";

type Moment = fn(&Request) -> bool;

/// A writer that has had one signal, and says that it is waiting.
struct Stopping {
    mock: Mock,
    shell: Shell,
    writer: Child,
    stderr: BufReader<ChildStderr>,
    /// The held request waits here.
    gate: Arc<Barrier>,
}

impl Stopping {
    /// Holds the first request of `command` for which `moment` is true.
    fn at(command: &str, moment: Moment) -> Self {
        let mock = Mock::start();
        let shell = Shell::with_store(&mock.prefix);
        shell.write("people.csv", PEOPLE);
        shell.run(BUILD).prints("");
        let (gate, is_first) = (Arc::new(Barrier::new(2)), AtomicBool::new(true));
        let held = Arc::clone(&gate);
        mock.set_hook(move |request| {
            if moment(request) && is_first.swap(false, Relaxed) {
                // Once to say that it has come, and once to be let through.
                held.wait();
                held.wait();
            }
            Fault::None
        });
        let mut writer = shell.start(command);
        gate.wait();
        send("TERM", &writer);
        let (mut stderr, mut note) = (BufReader::new(writer.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut note).unwrap();
        assert!(note.contains("a second signal"), "{command}: {note}");
        Self { mock, shell, writer, stderr, gate }
    }
}

#[test]
fn a_stopped_writer_leaves_one_version_and_reports_its_commit() {
    let probe: Moment = |it| it.method == "PUT" && it.key.contains("draft-");
    let part: Moment = |it| it.method == "PUT" && it.key.contains("part-");
    let clean_up: Moment = |it| it.method == "PUT" && it.key.ends_with("01.json");
    for (command, moment, summary) in [
        (BUILD, probe, None),
        (BUILD, part, None),
        (BUILD, Request::is_commit, Some("version 2")),
        (DELETE, part, None),
        (DELETE, Request::is_commit, Some("deleted 4 profiles")),
        (DELETE, clean_up, Some("deleted 4 profiles")),
        (VACUUM, Request::is_commit, Some("removed 0 files")),
    ] {
        let Stopping { mock, shell, mut writer, mut stderr, gate } = Stopping::at(command, moment);
        gate.wait();
        let mut said = String::new();
        stderr.read_to_string(&mut said).unwrap();
        assert_eq!(writer.wait().unwrap().signal(), Some(15), "{command}: {said}");
        assert!(summary.is_none_or(|summary| said.contains(summary)), "{command}: {said}");

        let objects = mock.state().objects.clone();
        let manifests = objects.iter().filter(|(key, _)| key.contains("manifests/"));
        let is_full = Vec::from_iter(manifests.map(|(_, bytes)| !bytes.is_empty()));
        assert_eq!(is_full, if said.is_empty() { &[true][..] } else { &[false, true] }, "{said}");
        shell.run("verify s3://bucket/shop").shows("ok");
        shell.run(&format!("{VACUUM} --dry-run")).says(" 0 files");
    }
}

#[test]
fn a_second_signal_does_not_wait_for_the_store() {
    let mut stopping = Stopping::at(DELETE, Request::is_commit);
    send("TERM", &stopping.writer);
    assert_eq!(stopping.writer.wait().unwrap().signal(), Some(15));
    assert_eq!(stopping.stderr.lines().count(), 0);
    stopping.shell.run("count s3://bucket/shop").prints("6\n");
}
