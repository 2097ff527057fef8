//! A command that stops names the flag that is the way out.

use std::fs;

use crate::Folder;

fn with_cases() -> Folder {
    let folder = Folder::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
    }
    folder
}

#[test]
fn files_that_cannot_be_read_for_sure_name_their_flags() {
    let folder = with_cases();
    folder.write("total.csv", "id,x,y\n1,10,2\n2,5,2\nTotal,16,9\n");
    for (line, flag) in [
        ("ids cohort.csv plan=c", "--id"),
        ("ids cohort.csv plan=c", "--row-numbers"),
        ("count guests.csv '*' --id user --list day", "--skip-missing-ids"),
        ("count total.csv '*'", "--last-row keep or --last-row skip"),
        ("count forms.csv '*' --list Tools", "--list-separator"),
        ("count copy.tsv '*' --no-header", "--quoting backslash"),
        ("count backslash.csv '*'", "--quoting backslash"),
        ("count short.csv '*'", "--pad-rows"),
        ("count aligned.txt '*'", "--delimiter whitespace"),
        ("count shopify.csv 'Created = 2026-03-31'", "--time-zone"),
        ("count pairs.csv '*' --id u --list event --list day", "--unpaired"),
        ("count pairs.csv '*' --id u", "--last-wins"),
        ("count people.ewi 'hair > long'", "--type"),
        ("stats people.ewi hair", "--type"),
    ] {
        folder.line(line).fails(1).says(flag);
    }
    folder
        .line("build people.csv -o short.csv")
        .fails(2)
        .says("give -o another path, or add --force");
}

#[test]
fn parts_that_do_not_merge_name_their_flags() {
    let folder = Folder::new();
    for (rows, [first, second], flag) in [
        (["1,5", "2,five"], ["--id id", "--id id"], "--type NAME="),
        (["1,5", "2,6"], ["--id id --type x=int", "--id id --type x=exact"], "--type NAME="),
        (["1,a", "2,b"], ["--id id", "--id id --list x"], "--list, --tags"),
        (["1,a", "2,b"], ["--id id", "--columns x"], "--id"),
        (["a@b.no,a", "c@d.no,b"], ["--id id", "--id id --type id=exact"], "--type NAME=exact"),
        (["1,a", "1,b"], ["--id id", "--id id"], "--last-wins"),
        (
            ["1,2026-03-01 09:00", "2,2026-03-01 09:00"],
            ["--id id --time-zone Europe/Oslo", "--id id --time-zone America/Lima"],
            "--time-zone",
        ),
    ] {
        for (name, row, options) in [("a", rows[0], first), ("b", rows[1], second)] {
            folder.write("part.csv", format!("id,x\n{row}\n"));
            folder.line(&format!("build part.csv --header -o {name}.ewi {options}")).prints("");
        }
        folder.line("merge a.ewi b.ewi -o both.ewi").fails(1).says(flag);
    }
}

#[test]
fn warnings_name_their_flags() {
    with_cases().line("count totals.csv '*'").prints("3\n").says("add --last-row keep");
}

#[test]
fn the_cause_of_a_failure_is_printed_once() {
    let folder = Folder::new();
    let cause = fs::read(folder.path("absent")).unwrap_err().to_string();
    for line in
        ["count absent '*'", "build absent -o a.ewi", "top absent", "count people.ewi --ids absent"]
    {
        let stderr = folder.line(line).fails(1).stderr;
        assert_eq!(stderr.matches(&cause).count(), 1, "{stderr}");
    }
}
