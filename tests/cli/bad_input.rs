//! Bad data, queries and files exit with 1, and bad usage with 2.

use std::io::Write;
use std::process::Stdio;

use crate::Folder;

#[test]
fn a_failed_build_names_the_line_and_leaves_the_index() {
    let folder = Folder::new();
    let before = folder.read("people.ewi");
    folder.write("ragged.csv", "id,hair\n1,long\n2\n");
    folder.run(&["build", "ragged.csv", "-o", "people.ewi"]).fails(1).says("ragged.csv, line 3");
    folder.run(&["build", "absent.csv", "-o", "people.ewi"]).fails(1).says("absent.csv");
    assert_eq!(folder.read("people.ewi"), before);
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 3);
}

#[test]
fn an_unknown_column_gets_a_suggestion() {
    let folder = Folder::new();
    folder.run(&["count", "people.ewi", "hiar = long"]).fails(1).says("did you mean `hair`?");
    let outcome = folder.run(&["build", "people.csv", "--id", "hiar", "-o", "new.ewi"]);
    outcome.fails(1).says("did you mean `hair`?");
}

#[test]
fn a_column_that_is_no_tag_is_not_called_unknown() {
    let folder = Folder::new();
    for query in ["id", "NOT ID", "hair", "age"] {
        folder.run(&["count", "people.ewi", query]).fails(1).says("not a tag");
    }
}

#[test]
fn a_bad_query_is_pointed_at() {
    let folder = Folder::new();
    folder.write("ids.txt", "10\n");
    for command in ["count", "ids", "explain"] {
        folder.run(&[command, "people.ewi", "programmer AND AND"]).fails(1).says("^");
        folder.run(&[command, "people.ewi", "age = old", "--ids", "ids.txt"]).fails(1).says("^");
        folder.run(&[command, "people.ewi", ""]).fails(1).says("empty");
    }
}

#[test]
fn count_stops_at_the_first_bad_line() {
    let outcome = Folder::new().pipe("programmer\nage >\nage > 1\n", &["count", "people.ewi", "-"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(1), "3\n"));
    outcome.says("standard input, line 2");
}

#[test]
fn a_damaged_or_newer_index_is_refused_whatever_its_name() {
    let folder = Folder::new();
    let whole = folder.read("people.ewi");
    let with_byte_raised = |place: usize| {
        let mut bytes = whole.clone();
        bytes[place] = bytes[place].wrapping_add(1);
        bytes
    };
    for (bytes, message) in [
        (whole[..whole.len() - 1].to_vec(), "truncated"),
        (whole[..5].to_vec(), "truncated"),
        (Vec::new(), "the file is empty"),
        (with_byte_raised(whole.len() / 2), "damaged"),
        (with_byte_raised(8), "is newer than this release"),
    ] {
        folder.write("bad.csv", bytes);
        for command in ["count", "ids", "info", "verify"] {
            folder.run(&[command, "bad.csv"]).fails(1).says("bad.csv").says(message);
        }
    }
}

#[test]
fn a_file_named_as_an_index_is_never_data() {
    let folder = Folder::new();
    folder.write("data.ewi", folder.read("people.csv"));
    folder.run(&["count", "data.ewi"]).fails(1).says("not a file written by ewah");
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = Folder::new();
    for arguments in [
        "count",
        "build people.csv",
        "build people.csv -o ./people.csv",
        "build people.csv -o -",
        "count people.csv --type age=number",
        "count people.csv --delimiter ab",
        "count people.csv --encoding morse",
        "count people.ewi --null ?",
        "count people.ewi programmer --query-file people.csv",
        "count people.ewi - --ids -",
        "ids people.ewi --limit many",
    ] {
        folder.run(&arguments.split(' ').collect::<Vec<_>>()).fails(2).says("error:");
    }
}

#[test]
fn control_characters_in_data_do_not_reach_standard_error() {
    let outcome = Folder::new().pipe("\x1b[2Ja\nb\n", &["build", "-", "-o", "new.ewi"]);
    assert!(!outcome.prints("").says("[2Ja").stderr.contains('\x1b'));
}

#[test]
fn no_command_reads_on_in_an_endless_line() {
    let folder = Folder::new();
    folder.write("few.csv", "id,a\n1,x\n");
    folder.line("build few.csv --id id -o few.ewi").prints("");
    folder.line("filter build few.csv -o few.ewf").prints("");
    for command in [
        "build - -o new.ewi",
        "build - --id id -o new --parts 2",
        "update few.ewi -",
        "count few.ewi -",
        "count few.ewi --ids -",
        "convert - --from list --to ranges",
        "top -",
        "intersect - few.csv --approx 0.01",
        "filter build - -o new.ewf",
        "filter add few.ewf -",
        "filter check few.ewf -",
    ] {
        let mut child = std::process::Command::new(crate::EWAH)
            .args(command.split(' '))
            .current_dir(&folder.0)
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut pipe, mebibyte) = (child.stdin.take().unwrap(), vec![b'y'; 1 << 20]);
        let was_closed = (0..100).any(|_| pipe.write_all(&mebibyte).is_err());
        drop(pipe);
        assert_eq!((was_closed, child.wait().unwrap().code()), (true, Some(1)), "{command}");
    }
}
