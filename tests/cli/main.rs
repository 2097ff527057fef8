//! The `ewah` command, run as a user or a script would run it.

mod advice;
mod answers;
mod bad_input;
mod bulk;
mod convert;
mod describe;
mod edit;
mod event_input;
mod expiry;
mod export;
mod filter;
mod id_lists;
mod json;
mod language;
mod measures;
mod names;
mod portrait;
#[cfg(unix)]
mod replacing;
mod reports;
mod rows;
mod schema;
mod targets;
mod tutorial;

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use tempfile::TempDir;

const EWAH: &str = env!("CARGO_BIN_EXE_ewah");

const PEOPLE: &str = "\
id,programmer,hair,age
30,yes,long,31
10,no,long,45
20,yes,short,
40,yes,long,28
";

/// A folder that holds `people.csv` and its index, `people.ewi`.
struct Folder(TempDir);

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("people.csv", PEOPLE);
        folder.run(&["build", "people.csv", "--id", "id", "-o", "people.ewi"]).prints("");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        self.pipe("", arguments)
    }

    /// Runs arguments that are written as in a shell.
    fn line(&self, line: &str) -> Outcome {
        self.run(&Vec::from_iter(shlex::split(line).unwrap().iter().map(String::as_str)))
    }

    fn pipe(&self, stdin: impl Into<Vec<u8>>, arguments: &[&str]) -> Outcome {
        let mut command = Command::new(EWAH);
        let output =
            command.current_dir(&self.0).args(arguments).write_stdin(stdin).output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    #[track_caller]
    fn prints(self, stdout: &str) -> Self {
        assert_eq!((self.status, self.stdout.as_str()), (Some(0), stdout), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn shows(self, part: &str) -> Self {
        assert!(
            self.status == Some(0) && self.stdout.contains(part),
            "{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    fn fails(self, status: i32) -> Self {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn says(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "{}", self.stderr);
        self
    }
}
