//! What `-o` makes, and what it refuses.

use std::fs;

use super::{PEOPLE, Shell};

const WRITERS: [&str; 2] = ["build people.csv --id id", "merge people.ewi"];

impl Shell {
    /// The number of parts, unless `target` is an index file.
    fn part_count(&self, target: &str) -> Option<u64> {
        self.run(&format!("count {target} programmer")).prints("4\n");
        let info = self.run(&format!("info {target}")).stdout;
        let parts = info.lines().find_map(|line| line.strip_prefix("parts\t")?.parse().ok());
        assert_eq!(parts.is_some(), self.path(target).is_dir());
        parts
    }
}

#[test]
fn the_target_and_the_options_choose_between_a_file_and_a_dataset() {
    let shell = Shell::with_people();
    fs::create_dir(shell.path("empty")).unwrap();
    fs::create_dir(shell.path("vacant")).unwrap();
    for (command, target, parts) in [
        ("build people.csv --id id", "a", None),
        ("build people.csv --id id --parts 1", "b", Some(1)),
        ("build people.csv --id id --memory 256M --temp-dir .", "c", Some(1)),
        ("build people.csv --id id --parts 2 --cluster", "d", Some(2)),
        ("build people.csv --id id", "e/", Some(1)),
        ("build people.csv --id id", "empty", Some(1)),
        ("merge people", "f", None),
        ("merge people.ewi --parts 5", "g", Some(5)),
        ("merge people.ewi", "g", Some(5)),
        ("merge people", "g", Some(5)),
        ("merge g --parts 2", "g", Some(2)),
        ("build people.csv --id id --temp-dir .", "g", Some(1)),
        ("merge people", "vacant", Some(3)),
        ("merge people.csv people --id id", "h/", Some(3)),
    ] {
        shell.run(&format!("{command} -o {target}")).prints("");
        assert_eq!(shell.part_count(target), parts, "{command} -o {target}");
    }
    shell.run("info d").shows("clustered\ttrue");
    shell.run("build people.csv -o i --parts 0").fails(2);
    shell.run("build people.csv -o i --parts 10001").fails(2).says("10,000");
    shell.run("merge people -o i --parts 10001").fails(2).says("10,000");
    shell.run("build people.csv -o i --memory 1K").says("--memory");
    shell.run("build people.csv -o i --memory 256M --temp-dir absent").says("--temp-dir");
    shell.run("build people.csv -o i --temp-dir .").fails(2).says("leave out --temp-dir");
    shell.run("merge people -o f").says("6 profiles from 1 input,");
    assert!(!shell.path("i").exists());
}

#[test]
fn a_folder_that_holds_anything_else_is_refused_before_any_input_is_read() {
    let shell = Shell::with_people();
    shell.write("notes/todo.txt", "call back");
    shell.write("nested/inner/todo.txt", "call back");
    shell.write("indexes/a.ewi", fs::read(shell.path("people.ewi")).unwrap());
    shell.write("people/todo.txt", "call back");
    let before = shell.contents();
    for writer in ["build absent.csv", "merge absent.csv"] {
        for folder in ["notes", "nested", "indexes", "people"] {
            for options in ["", "--parts 2", "--parts 2 --force", "--dry-run"] {
                let outcome = shell.run(&format!("{writer} -o {folder} {options}"));
                assert!(!outcome.fails(1).says(folder).stderr.contains("absent.csv"));
            }
        }
    }
    assert!(shell.contents() == before);
    shell.run("vacuum people").prints("");
    assert!(shell.path("people/todo.txt").exists());
}

#[test]
fn a_file_never_becomes_a_folder() {
    let shell = Shell::with_people();
    let before = shell.contents();
    for writer in ["build absent.csv", "merge absent.csv"] {
        for target in ["people.ewi", "people.csv --force", "people.ewi --force", "-"] {
            let outcome = shell.run(&format!("{writer} --parts 2 -o {target}"));
            assert!(outcome.status != Some(0) && !outcome.stderr.contains("absent"), "{outcome:?}");
        }
    }
    assert!(shell.contents() == before);
}

#[test]
fn no_file_is_written_over_a_dataset_or_into_one() {
    let shell = Shell::with_people();
    let before = shell.contents();
    let part = shell.parts("people")[0].display().to_string();
    let files = ["rows people --to csv", "export people --to list", "filter build people.csv"];
    for writer in files.into_iter().chain(WRITERS) {
        let folder = files.contains(&writer).then_some("people");
        for target in [&part, "people/new"].into_iter().chain(folder) {
            shell.run(&format!("{writer} -o '{target}' --force")).fails(2).says("dataset");
        }
    }
    shell.run("build people.csv -o people/new --parts 2").fails(2).says("dataset");
    shell.run(&format!("tag '{part}' all '*'")).fails(2).says("dataset");
    assert!(shell.contents() == before);
}

#[test]
fn a_dataset_among_its_inputs_is_not_read_by_the_next_build() {
    let shell = Shell::new();
    shell.write("people.csv", PEOPLE);
    for _ in 0..2 {
        shell.run("build . -o ./people --parts 2").prints("").says("6 profiles from 6 rows");
    }
}

#[test]
fn a_dry_run_or_a_failure_writes_nothing() {
    let shell = Shell::with_people();
    shell.write("more.csv", "id,age\n70,19\n");
    shell.write("bad.csv", "id,age\n70,19\n80\n");
    for command in [
        "build bad.csv --id id -o new --parts 2",
        "build bad.csv --id id -o people",
        "update people bad.csv",
        "merge people bad.csv --id id -o new --parts 2",
    ] {
        let before = shell.contents();
        shell.run(command).fails(1).says("bad.csv");
        assert!(shell.contents() == before, "{command}");
    }
    for command in [
        "build people.csv --id id -o new --parts 2",
        "build people.csv --id id -o new --memory 256M",
        "merge people -o newer --parts 2",
        "update people more.csv",
        "tag people old 'age > 30'",
        "delete people 'age > 50'",
        "rename people hair style",
        "drop people style",
    ] {
        let before = shell.contents();
        let dry = shell.run(&format!("{command} --dry-run")).prints("").says("dry run");
        assert!(shell.contents() == before, "{command}");
        let real = shell.run(command).prints("").says("version");
        assert!(shell.contents() != before, "{command}");
        assert_eq!(dry.stderr.split(" (").next(), real.stderr.split(" (").next());
    }
}
