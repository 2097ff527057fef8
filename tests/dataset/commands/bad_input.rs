//! Parts that are missing, damaged or swapped, and datasets in the place of files.

use std::fs;
use std::path::Path;

use ewah::{Id, TagIndex};

use super::Shell;

/// Each of these needs every part.
const COMMANDS: [&str; 14] = [
    "count people programmer",
    "ids people programmer --csv",
    "rows people",
    "rows people -o rows.csv",
    "facet people hair",
    "stats people age",
    "portrait people programmer --min-count 1",
    "export people --to list -o -",
    "info people",
    "verify people",
    "tag people old 'age > 30'",
    "delete people 'age > 30'",
    "rename people age years",
    "merge people -o joined.ewi",
];

/// Every command names `part`, prints no answer and changes nothing.
fn check_refused(shell: &Shell, part: &Path) {
    let before = shell.contents();
    for command in COMMANDS {
        shell.run(command).fails(1).says(part.file_name().unwrap().to_str().unwrap());
        assert!(shell.contents() == before, "{command}");
    }
}

#[test]
fn a_missing_cut_or_swapped_part_is_named() {
    let shell = Shell::with_people();
    let parts = shell.parts("people");
    let (last, bytes) = (&parts[1], fs::read(&parts[1]).unwrap());
    fs::remove_file(last).unwrap();
    check_refused(&shell, last);
    let others = [&parts[0], &shell.path("people.ewi")].map(|it| fs::read(it).unwrap());
    for wrong in [&[], &bytes[..bytes.len() / 2], &others[0], &others[1]] {
        fs::write(last, wrong).unwrap();
        check_refused(&shell, last);
    }
    // A build needs nothing of the old parts.
    shell.run("build people.csv --id id -o people").prints("");
    shell.run("verify people").prints("people: ok, 6 profiles\n");
}

#[test]
fn the_parts_of_a_damaged_manifest_merge_into_the_same_profiles() {
    let shell = Shell::with_people();
    let rows = shell.run("rows people").stdout;
    shell.write("people/manifests/version-000000000001.json", "{");
    shell.run("count people").fails(1).says("damaged");
    let old = shell.parts("people");
    let parts = old.iter().map(|part| format!("'{}' ", part.display()));
    shell.run(&format!("merge {} -o people --parts 3", String::from_iter(parts))).prints("");
    shell.run("rows people").prints(&rows);
    assert!(!old.iter().any(|part| part.exists()));
}

#[test]
fn parts_of_numbered_profiles_merge_without_losing_any() {
    let shell = Shell::with_people();
    shell.write("plain.csv", String::from_iter((0..40).map(|n| format!("x{n},y\n"))));
    for make in ["build plain.csv --no-header -o plain --parts 3", "merge plain -o plain --parts 4"]
    {
        shell.run(make).prints("");
        let parts = shell.parts("plain");
        let parts = String::from_iter(parts.iter().map(|part| format!("'{}' ", part.display())));
        shell.run(&format!("merge {parts} -o again.ewi --last-wins")).prints("");
        shell.run("count again.ewi").prints("40\n");
    }
}

#[test]
fn a_changed_byte_gives_an_error_or_the_right_answer() {
    let shell = Shell::with_people();
    let rows = shell.run("rows people").stdout;
    let part = &shell.parts("people")[1];
    let (name, bytes) = (part.file_name().unwrap().to_str().unwrap(), fs::read(part).unwrap());
    for place in (0..bytes.len()).step_by(bytes.len() / 20) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        fs::write(part, damaged).unwrap();
        shell.run("verify people").fails(1).says(name);
        match shell.run("rows people") {
            outcome if outcome.status == Some(0) => outcome.prints(&rows),
            outcome => outcome.says(name),
        };
    }
}

#[test]
fn a_question_about_given_ids_needs_only_their_parts() {
    let shell = Shell::with_people();
    for part in shell.parts("people") {
        if TagIndex::open(&part).unwrap().profile(Id::from(30)).unwrap().is_none() {
            fs::write(part, "unreadable").unwrap();
        }
    }
    shell.write("one.txt", "30\n");
    shell.run("count people programmer").fails(1);
    shell.run("show people 30").shows("30\tage\t31");
    shell.run("count people '@id = 30 AND age > 30'").prints("1\n");
    shell.run("count people --ids one.txt").prints("1\n");
    shell.run("rows people 'hair = long' --ids one.txt --select age").prints("id,age\n30,31\n");
    shell.pipe("id,age\n30,32\n", "update people -").prints("");
    shell.run("stats people age 'id = 30'").shows("sum\t32");
    shell.run("delete people --ids one.txt").prints("").says("deleted 1 profile, leaving 5");
}

#[test]
fn a_dataset_is_never_read_as_a_file() {
    let shell = Shell::with_people();
    for command in [
        "build people -o new.ewi",
        "build people -o people",
        "update people.ewi people",
        "schema people people.csv",
        "count people.ewi --ids people",
        "count people.ewi --query-file people",
        "tag people.ewi known --ids people",
        "top people",
        "convert people --from list --to ranges",
        "filter build people -o people.ewf",
    ] {
        shell.run(command).fails(1).says("people: this is a dataset");
    }
    shell.run("filter check people people.csv").fails(1).says("not a filter");
    shell.run("count people --id id").fails(2).says("already an index");
}

#[test]
fn a_folder_of_data_files_is_no_dataset() {
    let shell = Shell::new();
    shell.write("data/a.csv", super::PEOPLE);
    let before = shell.contents();
    shell.run("count data programmer").prints("4\n");
    for command in ["vacuum data", "tag data all '*'", "verify data", "vacuum data/a.csv"] {
        shell.run(command).fails(1).says("data");
    }
    shell.run("vacuum absent").fails(1).says("absent");
    assert!(shell.contents() == before);
}
