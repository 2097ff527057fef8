//! For random data, edits and numbers of parts, every command on a dataset equals that on one index.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;

use super::data::{COLUMNS, Data, Ids};
use super::edits::{self, Editing, INPUT_OPTIONS};
use super::questions::{self, Same};
use super::{Outcome, Shell};
use crate::minio::Prefix;

const INDEX: &str = "whole.ewi";

const TAKE_NO_INDEX: [&str; 7] =
    ["convert", "filter", "top", "occurs", "intersect", "completions", "help"];

#[test]
fn with_numbers_as_ids() {
    check(Shell::new(), "split", Case { seed: 1, ids: Ids::Numbers, profiles: 150, parts: 3 });
}

#[test]
fn without_ids() {
    check(Shell::new(), "split", Case { seed: 3, ids: Ids::None, profiles: 60, parts: 4 });
}

#[test]
fn with_texts_as_ids_and_empty_parts() {
    check(Shell::new(), "split", Case { seed: 4, ids: Ids::Texts, profiles: 20, parts: 16 });
}

#[test]
#[ignore = "needs .ci/with-minio"]
fn on_minio() {
    let prefix = Prefix::on_minio();
    let case = Case { seed: 0, ids: Ids::Texts, profiles: 80, parts: 3 };
    check(Shell::with_store(&prefix), &prefix.url, case);
}

#[test]
#[ignore = "takes minutes"]
fn with_many_seeds() {
    for seed in 5..45 {
        let mut rng = Rng::with_seed(seed);
        let ids = rng.choice([Ids::Numbers, Ids::Texts, Ids::None]).unwrap();
        let case = Case { seed, ids, profiles: rng.u64(10..200), parts: rng.usize(1..12) };
        check(Shell::new(), "split", case);
    }
}

#[derive(Clone, Copy, Debug)]
struct Case {
    seed: u64,
    ids: Ids,
    profiles: u64,
    parts: usize,
}

/// An index and a dataset that get the same commands.
struct Pair<'a> {
    shell: &'a Shell,
    dataset: &'a str,
    first_ids: [String; 2],
    /// The case and the edits so far, for a failure's message.
    history: String,
    commands_run: RefCell<BTreeSet<String>>,
}

fn check(shell: Shell, dataset: &str, case: Case) {
    let mut data = Data { rng: Rng::with_seed(case.seed), ids: case.ids };
    let mut pair = Pair {
        shell: &shell,
        dataset,
        first_ids: [1, 2].map(|serial| data.id(serial)),
        history: format!("{case:?}"),
        commands_run: RefCell::default(),
    };
    let serials = Vec::from_iter(1..=case.profiles);
    shell.write("profiles.csv", data.profiles(&serials, &COLUMNS, case.ids != Ids::None));
    shell.write("events.csv", data.events(&serials[..serials.len() * 3 / 4]));
    shell.write("some.txt", data.id_list(&[1, 2, 5, 8, 9, 9999]));
    shell.write("queries.txt", "vip\nrare\nhair = lnog\n");

    let id = if case.ids == Ids::None { "" } else { "--id id" };
    let memory = if case.seed.is_multiple_of(2) { "--memory 256M" } else { "" };
    let layout = format!("[--parts {} {memory}]", case.parts);
    assert!(pair.edit(&format!("build - {id} {INPUT_OPTIONS} -o INDEX {layout} < profiles.csv")));
    pair.ask_all(questions::OF_CONTENTS, false);
    assert!(pair.edit("update INDEX events.csv --id id --events time"));
    pair.ask_all(&[questions::OF_PROFILES, questions::OF_EVENTS].concat(), true);
    pair.check_pages();

    let mut edits = [edits::OF_PROFILES, edits::OF_EVENTS].concat();
    data.rng.shuffle(&mut edits);
    let mut editing = Editing { shell: &shell, data: &mut data, next: case.profiles + 1 };
    let mut applied = 0;
    for edit in &edits {
        applied += usize::from(pair.edit(&edit(&mut editing)));
        pair.ask_all(&questions::OF_CONTENTS[..1], false);
    }
    assert!(applied > edits.len() * 2 / 3, "only {applied} edits applied: {}", pair.history);
    pair.run(dataset, "vacuum INDEX").prints("").says("removed 0 files");
    pair.ask_all(&[questions::OF_PROFILES, questions::OF_EVENTS].concat(), false);

    pair.run(dataset, "merge INDEX -o joined.ewi").prints("");
    pair.check_coverage();
    Pair { dataset: "joined.ewi", ..pair }.ask_all(questions::OF_CONTENTS, false);
}

impl Pair<'_> {
    /// Runs `line` on `target`. Only the dataset gets what is in brackets.
    fn run(&self, target: &str, line: &str) -> Outcome {
        let (line, stdin) = match line.rsplit_once(" < ") {
            Some((line, file)) if self.shell.path(file).exists() => {
                (line, fs::read(self.shell.path(file)).unwrap())
            }
            _ => (line, Vec::new()),
        };
        let (common, own) = line.split_once('[').unwrap_or((line, ""));
        let own = if target == INDEX { "" } else { own.trim_end_matches(']') };
        let line = format!("{common}{own}").replace("INDEX", target);
        let line = line.replace("ID1", &self.first_ids[0]).replace("ID2", &self.first_ids[1]);
        self.commands_run.borrow_mut().extend(line.split(' ').next().map(String::from));
        let Outcome { status, stdout, stderr } = self.shell.pipe(stdin, &line);
        let [stdout, stderr] = [stdout, stderr].map(|text| text.replace(target, "INDEX"));
        Outcome { status, stdout, stderr }
    }

    /// Whether it succeeded, on both.
    fn edit(&mut self, line: &str) -> bool {
        self.history += &format!("\n{line}");
        let [whole, split] = [INDEX, self.dataset].map(|target| self.run(target, line));
        assert_eq!(whole.status, split.status, "{}\n{whole:?}\n{split:?}", self.history);
        // Only a dataset's summary has a size in parts, and a version.
        let summary = |outcome: &Outcome| {
            let is_sized = line.starts_with("build") || line.starts_with("merge");
            let end = if is_sized { " from " } else { " (" };
            let lines = outcome.stderr.lines().filter_map(|line| line.split(end).next());
            Vec::from_iter(lines.map(String::from))
        };
        assert_eq!(summary(&whole), summary(&split), "{}", self.history);
        whole.status == Some(0)
    }

    /// Until edits have dropped names, `is_fresh` checks that only the errors fail, and that what
    /// may differ from one index is the same on a second run.
    fn ask_all(&self, questions: &[(&str, Same)], is_fresh: bool) {
        for &(line, same) in questions {
            let [whole, split] = [INDEX, self.dataset].map(|target| self.run(target, line));
            let context = format!("{}\n{line}", self.history);
            assert_eq!((whole.status, &whole.stderr), (split.status, &split.stderr), "{context}");
            assert_eq!(same.essence(&whole.stdout), same.essence(&split.stdout), "{context}");
            if let Same::ShareOf(all) = same {
                let all = self.run(INDEX, all).stdout;
                let mut all = Vec::from_iter(all.lines());
                for line in split.stdout.lines() {
                    all.swap_remove(all.iter().position(|it| *it == line).expect(&context));
                }
            }
            if is_fresh {
                assert_eq!(whole.status != Some(0), same == Same::Error, "{context}\n{whole:?}");
            }
            if is_fresh && ![Same::Bytes, Same::Error].contains(&same) {
                assert_eq!(self.run(self.dataset, line), split, "{context}");
            }
        }
    }

    /// Pages that follow a cursor add up to the whole listing, however its members tie.
    fn check_pages(&self) {
        for order in ["", "--by age"] {
            let all = self.run(self.dataset, &format!("ids INDEX {order}")).stdout;
            let page = format!("ids INDEX {order} --limit {}", all.lines().count() / 3);
            let mut pages = self.run(self.dataset, &page).stdout;
            for _ in 0..3 {
                let last = pages.lines().last().unwrap();
                pages += &self.run(self.dataset, &format!("{page} --after {last}")).stdout;
            }
            assert_eq!(pages, all, "{}\n{page}", self.history);
        }
    }

    fn check_coverage(&self) {
        let help = self.shell.run("--help").stdout;
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        let expected = names.filter(|name| !TAKE_NO_INDEX.contains(name)).map(String::from);
        assert_eq!(*self.commands_run.borrow(), expected.collect(), "a command is not compared");
    }
}
