//! What `-o` may replace, and `--dry-run`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use crate::{Folder, PEOPLE};

/// Each command that has `-o`, with the format that it writes.
pub const WRITERS: [(&str, &str); 11] = [
    ("index", "build people.csv --id id"),
    ("index", "merge people.ewi"),
    ("filter", "filter build ids.txt --kind counting --capacity 99"),
    ("ewah", "export people.ewi --to ewah"),
    ("list", "export people.ewi --to list"),
    ("roaring", "export people.ewi --to roaring"),
    ("roaring64", "export people.ewi --to roaring64"),
    ("list", "convert ids.txt --from list --to list"),
    ("ranges", "convert ids.txt --from list --to ranges"),
    ("javaewah", "convert ids.txt --from list --to javaewah"),
    ("cpp", "convert ids.txt --from list --to cpp"),
];

/// Each command that edits a file of [`Folder::with_lists`].
pub const EDITS: [&str; 6] = [
    "update people.ewi more.csv",
    "tag people.ewi old --where 'age > 30'",
    "tag people.ewi programmer --drop",
    "filter add ids.ewf ids.txt",
    "filter remove ids.ewf ids.txt",
    "delete people.ewi --ids ids.txt",
];

impl Folder {
    pub fn with_lists() -> Self {
        let folder = Self::new();
        folder.write("ids.txt", "10\n20\n");
        folder.write("more.csv", "id,age\n50,19\n");
        folder.line("filter build ids.txt --kind counting --capacity 99 -o ids.ewf").prints("");
        folder
    }

    pub fn contents(&self) -> BTreeMap<OsString, Vec<u8>> {
        let entries = fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
    }
}

#[test]
fn only_force_replaces_a_file_of_another_format() {
    let folder = Folder::with_lists();
    let mut samples = BTreeMap::from([("empty", Vec::new()), ("data", PEOPLE.into())]);
    for (format, command) in WRITERS {
        folder.line(&format!("{command} -o new.{format}")).prints("");
        samples.insert(format, folder.read(&format!("new.{format}")));
    }
    for (format, command) in WRITERS {
        for (&held, bytes) in &samples {
            folder.write("out", bytes);
            let outcome = folder.line(&format!("{command} -o out"));
            if held == format || held == "empty" {
                outcome.prints("");
            } else {
                outcome.fails(2).says("--force");
                assert!(folder.read("out") == *bytes, "{command} over {held}");
                folder.line(&format!("{command} -o out --force")).prints("");
                assert!(folder.read("out") != *bytes, "{command} over {held}");
            }
        }
    }
}

#[test]
fn only_force_replaces_an_input_or_a_file_named_as_data() {
    let folder = Folder::with_lists();
    folder.write("numbers.CSV", "1\n2\n");
    fs::hard_link(folder.path("ids.txt"), folder.path("same.txt")).unwrap();
    let before = folder.contents();
    let commands = [
        "export people.ewi --to list -o numbers.CSV",
        "export people.ewi --ids ids.txt --to list -o same.txt",
        "convert ids.txt --from list --to list -o ./ids.txt",
    ];
    for command in commands {
        folder.line(command).fails(2).says("--force");
        assert!(folder.contents() == before, "{command}");
    }
    for command in commands {
        folder.line(&format!("{command} --force")).prints("");
    }
}

#[test]
fn a_dry_run_prints_the_same_summary_and_writes_nothing() {
    let folder = Folder::with_lists();
    let builds = WRITERS[..3].iter().zip(1..).map(|((_, command), n)| format!("{command} -o {n}"));
    for command in builds.chain(EDITS.map(String::from)) {
        let before = folder.contents();
        let dry = folder.line(&format!("{command} --dry-run")).prints("").says("dry run");
        assert!(folder.contents() == before, "{command}");
        let real = folder.line(&command).prints("");
        assert!(folder.contents() != before, "{command}");
        assert_eq!(dry.stderr.replace(" (dry run: nothing was written)", ""), real.stderr);
    }
    folder.line("build people.csv -o more.csv --dry-run").fails(2).says("--force");
}
