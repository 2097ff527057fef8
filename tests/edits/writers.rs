//! Writers of one file that race, fail or are killed.
//!
//! The other processes are this test program again, running [`writer_process`].

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use ewah::filter::{BloomFilter, Filter};
use ewah::{IndexError, TagIndex};
use tempfile::TempDir;

use crate::numbered;

const PATH: &str = "EWAH_TEST_PATH";
const ROUNDS: &str = "EWAH_TEST_ROUNDS";
const HAS_TURN: &str = "has the turn";

/// A folder with one file, a [`numbered`] index.
struct Scene {
    folder: TempDir,
    path: PathBuf,
}

impl Scene {
    fn new(profiles: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("profiles.ewi");
        numbered(profiles).save(&path).unwrap();
        Self { folder, path }
    }

    fn files(&self) -> usize {
        fs::read_dir(&self.folder).unwrap().count()
    }

    /// The number of profiles, once the index has proved whole.
    fn profiles(&self) -> u64 {
        let index = TagIndex::open(&self.path).unwrap();
        index.verify().unwrap();
        let (profiles, sum) = (index.len(), index.select("*").unwrap().sum("number").unwrap());
        assert_eq!(sum.to_string(), (profiles * (profiles + 1) / 2).to_string());
        profiles
    }

    /// Has `program`, which is or starts this one, add `rounds` profiles. With none, it takes its
    /// turn and holds on to it.
    fn writer(&self, mut program: Command, rounds: u32) -> Child {
        program.args(["--exact", "writers::writer_process", "--ignored", "--nocapture"]);
        program.env(PATH, &self.path).env(ROUNDS, rounds.to_string());
        program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }
}

fn this_program() -> Command {
    Command::new(env::current_exe().unwrap())
}

fn wait_for_its_turn(writer: &mut Child) {
    let mut lines = BufReader::new(writer.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with(HAS_TURN)));
}

fn with_one_more(path: &Path) -> Result<TagIndex, IndexError> {
    let index = TagIndex::open(path)?;
    let mut edit = index.edit();
    edit.profile(index.len() + 1).set("number", index.len() as i64 + 1);
    edit.apply()
}

fn add_one(path: &Path) {
    TagIndex::save_with(path, || with_one_more(path)).unwrap();
}

#[test]
#[ignore = "the other tests run it in a process of its own"]
fn writer_process() -> Result<(), String> {
    let (Some(path), Ok(rounds)) = (env::var_os(PATH), env::var(ROUNDS)) else { return Ok(()) };
    let rounds: u32 = rounds.parse().unwrap();
    for round in 0..rounds.max(1) {
        let saved = TagIndex::save_with(&path, || {
            if round == 0 {
                println!("{HAS_TURN}");
            }
            if rounds == 0 {
                std::io::stdin().read_line(&mut String::new()).unwrap();
            }
            with_one_more(path.as_ref())
        });
        saved.map_err(|error| error.to_string())?;
    }
    Ok(())
}

#[test]
fn racing_threads_and_processes_lose_no_change() {
    let scene = Scene::new(1);
    let processes = [(); 2].map(|()| scene.writer(this_program(), 25));
    thread::scope(|scope| {
        let writers = [(); 3].map(|()| scope.spawn(|| (0..25).for_each(|_| add_one(&scene.path))));
        let mut seen = 0;
        while !writers.iter().all(|writer| writer.is_finished()) {
            let profiles = scene.profiles();
            assert!(profiles >= seen);
            seen = profiles;
        }
    });
    for process in processes {
        let output = process.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!((scene.profiles(), scene.files()), (1 + 5 * 25, 1));
}

#[test]
fn an_error_or_a_panic_changes_nothing_and_frees_the_turn() {
    let scene = Scene::new(3);
    assert!(TagIndex::save_with(&scene.path, || Err(IndexError::BlankName)).is_err());
    assert_eq!((scene.profiles(), scene.files()), (3, 1));
    let panicking = || TagIndex::save_with::<IndexError>(&scene.path, || panic!("on purpose"));
    assert!(thread::scope(|scope| scope.spawn(panicking).join()).is_err());
    assert_eq!((scene.profiles(), scene.files()), (3, 1));
    add_one(&scene.path);
    assert_eq!(scene.profiles(), 4);
}

#[test]
fn a_save_within_a_save_of_the_same_file_is_an_error() {
    let scene = Scene::new(3);
    let (respelled, other) =
        (scene.folder.path().join("./profiles.ewi"), scene.path.with_extension("ewf"));
    let filter = || BloomFilter::new(10, 0.01).unwrap();
    let saved = TagIndex::save_with(&scene.path, || {
        for refused in [numbered(1).save(&respelled), filter().save(&scene.path)] {
            assert!(refused.unwrap_err().to_string().contains("already saving"));
        }
        let nested = BloomFilter::save_with(&other, || filter().save(&other).map(|()| filter()));
        assert!(nested.unwrap_err().to_string().contains("already saving"));
        with_one_more(&scene.path)
    });
    assert_eq!((saved.unwrap().len(), scene.profiles(), scene.files()), (4, 4, 1));
}

#[test]
fn a_waiting_writer_clears_up_after_a_killed_one() {
    let scene = Scene::new(3);
    let mut holder = scene.writer(this_program(), 0);
    wait_for_its_turn(&mut holder);
    thread::scope(|scope| {
        scope.spawn(|| add_one(&scene.path));
        thread::sleep(Duration::from_millis(50));
        let while_held = (scene.profiles(), scene.files());
        holder.kill().unwrap();
        assert_eq!(while_held, (3, 2));
    });
    holder.wait().unwrap();
    assert_eq!((scene.profiles(), scene.files()), (4, 1));
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_index() {
    let (scene, mut seen) = (Scene::new(500), 500);
    for delay in 0..40 {
        let mut writer = scene.writer(this_program(), 100_000);
        wait_for_its_turn(&mut writer);
        thread::sleep(Duration::from_micros(400 * delay));
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(scene.profiles() >= seen && scene.files() <= 2);
        seen = scene.profiles();
    }
    add_one(&scene.path);
    assert_eq!((scene.profiles(), scene.files()), (seen + 1, 1));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    /// This program, unable to write past `blocks` of a file, after the shell has run `setup`.
    fn limited(blocks: u32, setup: &str) -> Command {
        let script = format!("ulimit -c 0; ulimit -f {blocks}; {setup}; exec \"$@\"");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, "sh"]).arg(this_program().get_program());
        shell
    }

    #[test]
    fn a_failed_write_names_the_file_and_leaves_only_the_old_one() {
        let scene = Scene::new(20_000);
        for blocks in [0, 1, 9] {
            let output =
                scene.writer(limited(blocks, "trap '' XFSZ"), 1).wait_with_output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(message.contains("profiles.ewi: File too large"), "{output:?}");
            assert_eq!((scene.profiles(), scene.files()), (20_000, 1));
        }
    }

    #[test]
    fn a_writer_that_dies_in_mid_write_leaves_the_old_index() {
        let scene = Scene::new(20_000);
        for blocks in [0, 1, 9] {
            let output =
                scene.writer(limited(blocks, "trap - XFSZ"), 1).wait_with_output().unwrap();
            assert_eq!(output.status.code(), None, "{output:?}");
            assert_eq!((scene.profiles(), scene.files()), (20_000, 2));
        }
        add_one(&scene.path);
        assert_eq!((scene.profiles(), scene.files()), (20_001, 1));
    }

    #[test]
    fn permissions_are_kept_and_never_wider_on_the_way() {
        let scene = Scene::new(1);
        let mode_of = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o7777;
        for mode in [0o600, 0o640, 0o666] {
            fs::set_permissions(&scene.path, fs::Permissions::from_mode(mode)).unwrap();
            let make = || {
                for file in fs::read_dir(&scene.folder).unwrap() {
                    assert_eq!(mode_of(&file.unwrap().path()) & !mode, 0);
                }
                with_one_more(&scene.path)
            };
            TagIndex::save_with(&scene.path, make).unwrap();
            assert_eq!(mode_of(&scene.path), mode);
        }
    }

    #[test]
    fn writers_through_a_link_wait_for_the_others() {
        let (scene, elsewhere) = (Scene::new(1), tempfile::tempdir().unwrap());
        let link = elsewhere.path().join("latest.ewi");
        symlink(&scene.path, &link).unwrap();
        thread::scope(|scope| {
            for path in [&link, &scene.path] {
                scope.spawn(|| (0..20).for_each(|_| add_one(path)));
            }
        });
        assert_eq!(scene.profiles(), 41);
    }
}
