//! Writers that race as processes, and are killed at random points.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, thread};

use ewah::index::MergeOptions;

use super::*;
use crate::minio::Prefix;

const WRITERS: u64 = 3;
const LIVES: u64 = 6;

/// In a child: gives everyone one new tag after another, and prints each once it is committed.
fn write_until_killed(location: &str, life: &str) {
    let mut random = fastrand::Rng::with_seed(life.parse().unwrap());
    // Bounded, in case the parent dies first.
    for step in 0..2_000 {
        let tag = format!("t{life}_{step}");
        let tag_everyone = |dataset: &Dataset| {
            let mut edit = dataset.edit();
            (1..=PROFILES).for_each(|id| _ = edit.profile(id).tag(&tag));
            edit.apply()
        };
        Dataset::change(location, tag_everyone).unwrap();
        println!("\ncommitted {tag}");
        match random.u8(..6) {
            0 => _ = Dataset::vacuum(location).unwrap(),
            1 => {
                let (parts, options) =
                    (random.usize(2..5).try_into().unwrap(), MergeOptions::default());
                let merge =
                    |to: &_| Dataset::merge_with([&Dataset::open(location)?], parts, &options, to);
                Dataset::save_with(location, merge).unwrap();
            }
            _ => {}
        }
    }
}

/// Every profile has the same tags in any whole version.
fn whole_tags(dataset: &Dataset) -> Result<BTreeSet<String>, FileError> {
    let parts = parts_of(dataset)?;
    assert_eq!(parts.iter().map(|part| part.len()).sum::<u64>(), PROFILES);
    for part in &parts {
        assert_eq!(part.tags()?, parts[0].tags()?);
    }
    Ok(parts[0].tags()?.into_iter().map(str::to_owned).collect())
}

/// Starts a writer, kills it some time after its first commit, and gives the tags that it reported.
fn run_one_life(url: &str, life: u64, set_up: impl Fn(&mut Command)) -> Vec<String> {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "storage::killed::in_a_folder", "--nocapture"]);
    set_up(command.env("EWAH_TEST_WRITE_TO", url).env("EWAH_TEST_LIFE", life.to_string()));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut tags = lines.filter_map(|line| Some(line.strip_prefix("committed ")?.to_owned()));
    let first = tags.next();
    thread::sleep(Duration::from_micros(fastrand::Rng::with_seed(life).u64(..150_000)));
    let has_ended = child.try_wait().unwrap().is_some();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.is_some() && !has_ended, "the writer failed");
    first.into_iter().chain(tags).collect()
}

fn race_and_kill(url: &str, location: &Location, set_up: impl Fn(&mut Command) + Sync) {
    sample("old", 4).save(location).unwrap();
    let is_over = AtomicBool::new(false);
    let lives = |writer| {
        let lives = (0..LIVES).map(|life| run_one_life(url, writer * 100 + life, &set_up));
        lives.flatten().collect::<Vec<_>>()
    };
    let reported = thread::scope(|scope| {
        scope.spawn(|| {
            let mut seen = BTreeSet::new();
            while !is_over.load(Relaxed) {
                let now = Dataset::read(location, whole_tags).unwrap();
                assert!(now.is_superset(&seen), "a commit was undone");
                seen = now;
                thread::sleep(Duration::from_millis(2));
            }
        });
        let writers =
            Vec::from_iter((1..=WRITERS).map(|writer| scope.spawn(move || lives(writer))));
        let reported = Vec::from_iter(writers.into_iter().map(|writer| writer.join()));
        is_over.store(true, Relaxed);
        BTreeSet::from_iter(reported.into_iter().flat_map(Result::unwrap))
    });
    Dataset::vacuum(location).unwrap();
    assert!(Dataset::read(location, whole_tags).unwrap().is_superset(&reported));
}

#[test]
fn in_a_folder() {
    if let (Ok(location), Ok(life)) = (env::var("EWAH_TEST_WRITE_TO"), env::var("EWAH_TEST_LIFE")) {
        return write_until_killed(&location, &life);
    }
    let folder = tempfile::tempdir().unwrap();
    race_and_kill(folder.path().to_str().unwrap(), &folder.path().into(), |_| ());
    assert_tidy(folder.path());
}

#[test]
#[ignore = "needs MinIO"]
fn on_minio() {
    let prefix = Prefix::on_minio();
    race_and_kill(&prefix.url, &prefix.location(), |command| _ = prefix.set_up(command));
    assert_eq!(Dataset::vacuum(prefix.location()).unwrap().files, 0);
}
