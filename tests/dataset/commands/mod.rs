//! Datasets through the `ewah` command.

mod bad_input;
mod bucket;
mod data;
mod edits;
mod questions;
mod same_answers;
#[cfg(unix)]
mod signals;
mod targets;
#[cfg(unix)]
mod writers;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::minio::Prefix;

const PEOPLE: &str = "\
id,programmer,hair,age
30,yes,long,31
10,no,long,45
20,yes,short,
40,yes,long,28
50,no,short,52
60,yes,none,19
";

/// A folder to run the command in.
struct Shell {
    folder: TempDir,
    /// The command's whole environment, so that it finds no store or credentials of the user's.
    variables: Vec<(OsString, OsString)>,
}

#[derive(Debug, PartialEq)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Shell {
    fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), variables: Vec::new() }
    }

    fn with_store(prefix: &Prefix) -> Self {
        let mut model = Command::new("ewah");
        let set = prefix.set_up(&mut model).get_envs();
        let variables = set.filter_map(|(name, value)| Some((name.into(), value?.into())));
        Self { variables: variables.collect(), ..Self::new() }
    }

    /// With `people.csv`, its index `people.ewi`, and its dataset `people` of three parts.
    fn with_people() -> Self {
        let shell = Self::new();
        shell.write("people.csv", PEOPLE);
        shell.run("build people.csv --id id -o people.ewi").prints("");
        shell.run("build people.csv --id id -o people --parts 3").prints("");
        shell
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Every file and folder at any depth, with a file's bytes.
    fn contents(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let (mut contents, mut folders) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap() {
                let path = entry.unwrap().path();
                if path.is_dir() {
                    folders.push(path.clone());
                }
                contents.insert(path.clone(), fs::read(path).ok());
            }
        }
        contents
    }

    /// The files of a dataset's parts, in order of their names.
    fn parts(&self, dataset: &str) -> Vec<PathBuf> {
        let is_part = |path: &PathBuf| {
            path.starts_with(self.path(dataset)) && path.extension().is_some_and(|it| it == "ewi")
        };
        self.contents().into_keys().filter(is_part).collect()
    }

    /// The command, with arguments that are written as in a shell.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ewah"));
        command.current_dir(&self.folder).args(shlex::split(line).unwrap());
        let kept = ["EWAH_SIMD", "SYSTEMROOT", "TMPDIR", "TEMP"];
        command
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| kept.iter().any(|it| name == it)));
        command.envs(self.variables.iter().cloned());
        command
    }

    fn run(&self, line: &str) -> Outcome {
        self.pipe("", line)
    }

    fn pipe(&self, stdin: impl Into<Vec<u8>>, line: &str) -> Outcome {
        let mut command = assert_cmd::Command::from_std(self.command(line));
        command.write_stdin(stdin).output().unwrap().into()
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        Self {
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
        assert!(self.status == Some(0) && self.stdout.contains(part), "{self:?}");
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
