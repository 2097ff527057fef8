//! Commands that run while others commit, and that are stopped.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use super::{Outcome, Shell};

impl Shell {
    pub(super) fn start(&self, line: &str) -> Child {
        let mut command = self.command(line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Starts a command, and returns once it is reading its standard input.
    fn start_reading(&self, line: &str) -> Child {
        let mut child = self.start(line);
        // More than a pipe holds.
        child.stdin.as_mut().unwrap().write_all(many_rows().as_bytes()).unwrap();
        child
    }
}

/// 3,000 new profiles, in 300 kB.
fn many_rows() -> String {
    let rows = (100..3100).map(|id| format!("{id},{}\n", "x".repeat(95)));
    ["id,hair\n".to_owned()].into_iter().chain(rows).collect()
}

fn finish(child: Child) -> Outcome {
    child.wait_with_output().unwrap().into()
}

pub(super) fn send(signal: &str, child: &Child) {
    let script = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

#[test]
fn an_update_that_loses_its_race_reads_its_pipe_again() {
    for pipe in ["-", "/dev/stdin"] {
        let shell = Shell::with_people();
        let update = shell.start_reading(&format!("update people {pipe}"));
        shell.run("tag people old 'age > 40'").prints("").says("version 2");
        let outcome = finish(update).prints("").says("added 3,000 profiles").says("version 3");
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");
        shell.run("count people old").prints("2\n");
        shell.run("count people").prints("3006\n");
        assert_eq!(shell.parts("people").len(), 3);
    }
}

#[test]
fn a_build_from_a_pipe_outlasts_a_vacuum() {
    let shell = Shell::with_people();
    let build = shell.start_reading("build - --id id -o people --parts 2");
    shell.run("vacuum people").prints("");
    finish(build).prints("").says("3,000 profiles");
    shell.run("verify people").prints("people: ok, 3,000 profiles\n");
}

#[test]
fn racing_writers_and_readers_say_everything_once() {
    let shell = &Shell::with_people();
    let warns_once = |outcome: Outcome| {
        assert_eq!(outcome.stderr.matches("warning").count(), 1, "{outcome:?}");
    };
    thread::scope(|scope| {
        let write = |writer| {
            for round in 0..5 {
                let line = format!("tag people t{writer}_{round} --ids -");
                warns_once(shell.pipe("10\n20\n30\n40\n99\n", &line).prints("").says("4 members"));
            }
        };
        let writers = [0, 1, 2].map(|writer| scope.spawn(move || write(writer)));
        while !writers.iter().all(|writer| writer.is_finished()) {
            let line = "ids people programmer --by @id --csv --ids -";
            warns_once(shell.pipe("20\n30\n99\n", line).prints("id\n20\n30\n"));
            let line = "rows people --query-file - --select age --by age";
            warns_once(shell.pipe("hair IN (none, lnog)", line).prints("id,age\n60,19\n"));
            shell.run("merge people -o copy.ewi").prints("");
        }
    });
    shell.run("info people").shows("tags\t15\n").shows("version\t16\n");
}

#[test]
fn a_count_that_is_held_open_follows_its_dataset() {
    let shell = Shell::with_people();
    shell.write("ids.txt", "10\n20\n70\n");
    let mut count = shell.start("count people - --ids ids.txt");
    let mut answers = BufReader::new(count.stdout.take().unwrap());
    let mut ask = || {
        let mut answer = String::new();
        writeln!(count.stdin.as_mut().unwrap(), "*").unwrap();
        answers.read_line(&mut answer).unwrap();
        answer
    };
    assert_eq!([ask(), ask()], ["2\n"; 2]);
    shell.pipe("id,age\n70,33\n", "update people -").prints("");
    assert_eq!(ask(), "3\n");
    shell.run("merge people -o people --parts 2").prints("");
    shell.run("delete people '*'").prints("");
    assert_eq!(ask(), "0\n");
    std::fs::remove_dir_all(shell.path("people")).unwrap();
    assert_eq!(ask(), "");
    assert_eq!(count.wait().unwrap().code(), Some(1));
}

#[test]
fn a_stopped_build_removes_its_parts_and_vacuum_those_of_a_killed_one() {
    let shell = Shell::with_people();
    shell.write("many.csv", many_rows());
    let (live, files) =
        (shell.parts("people"), || shell.path("people").read_dir().unwrap().count());
    for (signal, number) in [("TERM", 15), ("KILL", 9)] {
        let mut build = shell.start("build many.csv --id id -o people --parts 2000 --threads 1");
        while files() < 20 {
            assert!(build.try_wait().unwrap().is_none());
            thread::sleep(Duration::from_millis(1));
        }
        send(signal, &build);
        assert_eq!(build.wait().unwrap().signal(), Some(number));
        assert_eq!(shell.parts("people") == live, signal == "TERM");
        shell.run("count people").prints("6\n");
        shell.run("vacuum people").prints("").says("removed");
        assert_eq!(shell.parts("people"), live);
    }
}

#[test]
fn a_vacuum_without_room_names_a_file_that_may_go() {
    let shell = Shell::with_people();
    let orphan = "people/part-00000-1-0123456789abcdef-01234567.ewi";
    shell.write(orphan, "left by a killed writer");
    let before = shell.contents();
    shell.run("vacuum people --dry-run").prints("").says("would remove 1 file");
    let mut limited = Command::new("sh");
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" vacuum people";
    limited.current_dir(&shell.folder).args(["-c", script, env!("CARGO_BIN_EXE_ewah")]);
    Outcome::from(limited.output().unwrap()).fails(1).says("free about 4 KiB").says(orphan);
    assert!(shell.contents() == before);
    shell.run("vacuum people").prints("").says("removed 1 file");
}
