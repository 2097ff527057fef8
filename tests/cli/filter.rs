//! `ewah filter`.

use crate::Folder;

const KINDS: [&str; 4] = ["bloom", "scalable", "counting", "cuckoo"];

fn with_keys() -> Folder {
    let folder = Folder::new();
    folder.write("taken.txt", "\u{feff}张三\r\n李四\r\na\tb\\");
    folder.write("asked.txt", "王五\n李四\na\tb\\\n张三\n");
    folder
}

#[test]
fn every_kind_is_built_asked_and_added_to() {
    let folder = with_keys();
    for kind in KINDS {
        folder.line(&format!("filter build taken.txt -o f --kind {kind} --rate 1e-6")).prints("");
        folder.line("filter check f asked.txt").prints("李四\na\tb\\\n张三\n");
        folder.line("filter check f asked.txt --invert --json").prints("{\"key\":\"王五\"}\n");
        folder.line("info f").shows(kind);
        folder.line("verify f").shows("3 keys");
        let added = folder.pipe("王五", &["filter", "add", "f", "-", "--overfill"]).prints("");
        assert_eq!(added.stderr.contains("past its capacity of 3 keys"), kind != "scalable");
        folder.line("filter check f asked.txt --invert").prints("");
    }
}

#[test]
fn a_filter_is_not_filled_past_its_rate_unless_asked() {
    let folder = Folder::new();
    let numbers = |end: u32| String::from_iter((0..end).map(|key| format!("{key}\n")));
    folder.write("first.txt", numbers(3000));
    folder.write("more.txt", numbers(12_000));
    for rate in [0.001, 0.5, 0.9] {
        let built = folder.line(&format!("filter build first.txt -o f --rate {rate}")).prints("");
        assert!(!built.stderr.contains("warning"));
        let before = folder.read("f");
        for command in ["add f more.txt", "build more.txt -o f --capacity 3000"] {
            folder
                .line(&format!("filter {command}"))
                .fails(1)
                .says("3,000 keys")
                .says("--overfill");
        }
        assert_eq!(folder.read("f"), before);
        folder
            .line("filter add f more.txt --overfill")
            .prints("")
            .says("past its capacity of 3,000 keys");
    }
}

#[test]
fn a_pipe_gives_the_same_filter_as_a_file() {
    let folder = with_keys();
    folder.line("filter build taken.txt -o file").prints("");
    folder.pipe(folder.read("taken.txt"), &["filter", "build", "-", "-o", "pipe"]).prints("");
    assert_eq!(folder.read("file"), folder.read("pipe"));
    folder.pipe(folder.read("pipe"), &["filter", "check", "-", "asked.txt"]).shows("张三");
}

#[test]
fn keys_that_are_not_utf8_stay_whole_in_json() {
    let folder = Folder::new();
    folder.write("gbk.txt", b"\xd5\xc5\n");
    folder.line("filter build gbk.txt -o f").prints("");
    folder.line("filter check f gbk.txt --json").prints("{\"key\":[213,197]}\n");
}

#[test]
fn only_some_kinds_remove() {
    let folder = with_keys();
    for kind in KINDS {
        folder.line(&format!("filter build taken.txt -o f --kind {kind} --rate 1e-6")).prints("");
        let before = folder.read("f");
        let removed = folder.pipe("李四\n王五\n", &["filter", "remove", "f", "-"]);
        if matches!(kind, "bloom" | "scalable") {
            removed.fails(1).says("cannot remove keys");
            assert_eq!(folder.read("f"), before);
        } else {
            removed.fails(1).says("line 2").says("--skip-absent");
            assert_eq!(folder.read("f"), before);
            let skipping = ["filter", "remove", "f", "-", "--skip-absent"];
            folder.pipe("李四\n王五\n", &skipping).prints("").says("1 key not found");
            folder.line("filter check f asked.txt --invert").prints("王五\n李四\n");
        }
    }
}

#[test]
fn a_file_that_is_not_keys_is_refused() {
    let folder = with_keys();
    folder.line("filter build taken.txt -o f --kind cuckoo").prints("");
    let before = folder.read("f");
    folder.write("little.txt", b"\xff\xfea\0\r\0\n\0");
    folder.write("big.txt", b"\xfe\xff\0a\0\n");
    folder.write("copy", &before);
    folder.write("keys.xz", b"\xfd7zXZ\0\0\x04\n");
    let files = [
        ("little.txt", "UTF-16"),
        ("big.txt", "UTF-16"),
        ("copy", "written by ewah"),
        ("keys.xz", "an xz file"),
    ];
    for (keys, problem) in files {
        for command in ["build -o f", "build -o f --capacity 9", "check f", "add f", "remove f"] {
            folder.line(&format!("filter {command} {keys}")).fails(1).says(keys).says(problem);
        }
    }
    assert!(!folder.line("filter build . -o new").fails(1).stderr.contains("--capacity"));
    for command in ["check", "add", "remove"] {
        folder
            .line(&format!("filter {command} taken.txt f"))
            .fails(1)
            .says("filter before the keys");
    }
    assert_eq!(folder.read("f"), before);
}

#[test]
fn only_a_filter_is_replaced() {
    let folder = with_keys();
    for other in ["asked.txt", "people.ewi"] {
        let before = folder.read(other);
        folder.line(&format!("filter build taken.txt -o {other}")).fails(2).says("not a filter");
        assert_eq!(folder.read(other), before);
    }
    folder.write("empty", "");
    folder.line("filter build taken.txt -o whole.ewf").prints("");
    folder.write("damaged.ewf", &folder.read("whole.ewf")[..50]);
    for replaceable in ["empty", "empty", "damaged.ewf"] {
        folder.line(&format!("filter build taken.txt -o {replaceable}")).prints("");
    }
}

#[test]
fn a_refusal_leaves_the_file_as_it_was() {
    let folder = with_keys();
    folder.write("many.txt", String::from_iter((0..999).map(|key| format!("{key}\n"))));
    folder.line("filter build taken.txt -o f --kind cuckoo").prints("");
    let before = folder.read("f");
    folder.line("filter add f many.txt").fails(1).says("many.txt, line ").says("is full");
    folder.line("filter add f absent.txt").fails(1).says("absent.txt");
    folder.line("filter add people.ewi taken.txt").fails(1).says("not a filter");
    for rate in ["0", "1", "-0.1", "NaN"] {
        folder.line(&format!("filter build taken.txt -o f --rate {rate}")).fails(2).says("0.01");
    }
    let huge = "filter build taken.txt -o f --capacity 1000000000000000000";
    folder.line(huge).fails(1).says("cannot allocate");
    folder.line("filter build taken.txt -o taken.txt").fails(2);
    folder.line("filter add - taken.txt").fails(2);
    assert_eq!(folder.read("f"), before);

    folder.write("f", &before[..before.len() - 1]);
    for command in ["filter check f asked.txt", "filter add f asked.txt", "verify f"] {
        folder.line(command).fails(1).says("f: the file is truncated");
    }
}
