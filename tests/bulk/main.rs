//! Jobs on files larger than memory, against `sort`, `uniq` and `comm`.
#![cfg(unix)]

mod approximate;
mod bad_input;
mod ints;
mod text;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use ewah::bulk::{BulkError, Job, Summary};
use ewah::{Source, Threads};
use fastrand::Rng;
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};
use tempfile::TempDir;

fn check(tests: u64, property: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(tests).quickcheck(property);
}

/// The circumstances of one job, and the seed of its input.
#[derive(Clone, Debug)]
struct Case {
    seed: u64,
    lines: usize,
    memory: u64,
    threads: usize,
    min: u64,
    max: u64,
}

impl Arbitrary for Case {
    fn arbitrary(random: &mut Gen) -> Self {
        let times =
            [(1, 1), (1, 2), (2, u64::MAX), (0, u64::MAX), (3, 9), (200, 70_000), (2, 1 << 40)];
        let (min, max) = *random.choose(&times).unwrap();
        Self {
            seed: u64::arbitrary(random),
            lines: *random.choose(&[0, 3, 3_000, 60_000, 60_000]).unwrap(),
            memory: *random.choose(&[64 << 10, 64 << 10, 300_001, 64 << 20]).unwrap(),
            threads: *random.choose(&[1, 3]).unwrap(),
            min,
            max,
        }
    }
}

impl Case {
    fn run<T>(&self, work: impl FnOnce(Job<'static>) -> Result<T, BulkError>) -> T {
        let threads = Threads::new(self.threads.try_into().unwrap()).unwrap();
        threads.run(|| work(Job::new().memory(self.memory))).unwrap()
    }

    /// Numbers that stand for lines: some very frequent, and the rest out of few or out of many.
    fn draws(&self, random: &mut Rng) -> Vec<u64> {
        let distinct = 1 + [self.lines / 8, self.lines, self.lines * 8][random.usize(..3)] as u64;
        let mut draw =
            || if random.u8(..8) == 0 { random.u64(..5) } else { random.u64(..distinct) };
        (0..self.lines).map(|_| draw()).collect()
    }

    /// Turns the output of `uniq -c` into the lines whose count is wanted.
    fn wanted(&self, counted: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let wanted = counted.iter().map(|line| split_count(line));
        wanted
            .filter(|(count, _)| (self.min..=self.max).contains(count))
            .map(|(_, text)| text)
            .collect()
    }
}

/// Holds the files `a` and `b`.
struct Folder(TempDir);

impl Folder {
    fn with(a: &[Vec<u8>], b: &[Vec<u8>]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.path("a"), joined(a, "\n")).unwrap();
        fs::write(folder.path("b"), joined(b, "\n")).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The lines that a shell script prints.
    fn shell(&self, script: &str) -> Vec<Vec<u8>> {
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", script]).env("LC_ALL", "C").current_dir(&self.0).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let lines = output.stdout.split_inclusive(|&byte| byte == b'\n');
        lines.map(|line| line[..line.len() - 1].to_vec()).collect()
    }
}

fn joined(lines: &[Vec<u8>], end: &str) -> Vec<u8> {
    lines.iter().flat_map(|line| line.iter().chain(end.as_bytes())).copied().collect()
}

fn split_count(line: &[u8]) -> (u64, Vec<u8>) {
    let mut parts = line.trim_ascii_start().splitn(2, |&byte| byte == b' ');
    let count = str::from_utf8(parts.next().unwrap()).unwrap().parse().unwrap();
    (count, parts.next().unwrap().to_vec())
}

fn stream(bytes: &[u8]) -> Source<'_> {
    Source::reader("the stream", bytes)
}

fn numbered(numbers: impl IntoIterator<Item = impl ToString>) -> Vec<Vec<u8>> {
    numbers.into_iter().map(|number| number.to_string().into_bytes()).collect()
}

type Collected<T> = Result<(Vec<T>, Summary), BulkError>;

/// The lines that `work` puts out, sorted.
fn lines_of(
    work: impl FnOnce(
        &mut (dyn FnMut(&[u8]) -> std::io::Result<()> + Send),
    ) -> Result<Summary, BulkError>,
) -> Collected<Vec<u8>> {
    let mut lines = Vec::new();
    let summary = work(&mut |line| {
        lines.push(line.to_vec());
        Ok(())
    })?;
    lines.sort();
    Ok((lines, summary))
}

/// The integers that `work` puts out, in its order.
fn integers_of(
    work: impl FnOnce(&mut dyn FnMut(i128) -> std::io::Result<()>) -> Result<Summary, BulkError>,
) -> Collected<i128> {
    let mut integers = Vec::new();
    let summary = work(&mut |integer| {
        integers.push(integer);
        Ok(())
    })?;
    Ok((integers, summary))
}
