//! `top`, `occurs` and `intersect`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::{EWAH, Folder};

fn numbers(count: u64) -> String {
    (0..count).map(|number| format!("{}\n", number * 7919)).collect()
}

#[test]
fn top_prints_counts_and_unchanged_lines() {
    let folder = Folder::new();
    folder.write("log", "b GET\t/x\\\r\na  GET\nb GET\t/x\\\nc\n");
    folder.line("top log -k 2").prints("2\tb GET\t/x\\\n1\ta  GET\n");
    folder.line("top log --field 2").prints("3\tGET\n").says("skipped 1 line without a field 2");
    folder.line("top log --field 1 -k 1 --json").prints("{\"count\":2,\"text\":\"b\"}\n");
    folder.pipe("c\nc", &["top", "-", "log", "-k", "1"]).prints("3\tc\n");

    folder.write("gbk", b"\xd5\xc5\n");
    let output = Command::new(EWAH).arg("top").arg(folder.path("gbk")).output().unwrap();
    assert_eq!(output.stdout, b"1\t\xd5\xc5\n");
}

#[test]
fn occurs_and_intersect_print_a_line_each() {
    let folder = Folder::new();
    folder.write("a", "10\n9\n-1\n10\n18446744073709551615\n");
    folder.write("b", "09\n10\n10\n");
    folder.line("occurs a --min 2").prints("10\n");
    folder.line("occurs a --max 1 --ints").prints("-1\n9\n18446744073709551615\n");
    folder.line("occurs a b --min 4 --ints --json").prints("{\"value\":\"10\"}\n");
    folder.line("intersect a b --json").prints("{\"text\":\"10\"}\n");
    folder.line("intersect a b --ints").prints("9\n10\n");
    folder.line("intersect a b --approx 0.0001").prints("10\n10\n");
}

#[test]
fn bad_usage_and_bad_data_have_their_own_status() {
    let folder = Folder::new();
    folder.write("a", "1\nx\n");
    folder.line("occurs a --ints").fails(1).says("a, line 2: \"x\" is not an integer");
    folder.line("top a --memory 1K").fails(1).says("at least 64K");
    for zero in ["top a --field 0", "top a --threads 0"] {
        folder.line(zero).fails(2).says("a whole number from 1");
    }
    for usage in [
        "top a --memory lots",
        "occurs a --min 3 --max 2",
        "intersect - -",
        "intersect a a --approx 1",
    ] {
        folder.line(usage).fails(2);
    }
}

#[test]
fn several_passes_are_announced_or_refused() {
    let folder = Folder::new();
    folder.write("a", numbers(100_000));
    folder.write("b", "7919\n");
    folder.line("intersect a b --approx 0.01 --memory 64K").prints("7919\n").says("passes");
    let from_stdin = ["intersect", "-", "b", "--approx", "0.01", "--memory", "64K"];
    folder.pipe(numbers(100_000), &from_stdin).fails(1).says("needs --memory 1M");
}

#[test]
fn approximate_matches_are_printed_before_the_input_ends() {
    let folder = Folder::new();
    // It is shorter than the signature of a compressed file.
    folder.write("a", "7\n");
    let mut command = Command::new(EWAH);
    command.arg("intersect").arg(folder.path("a")).args(["-", "--approx", "0.0001"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"7\n").unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "7");
    assert!(child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn spilling_needs_few_open_files_and_says_when_the_disk_is_full() {
    let folder = Folder::new();
    folder.write("a", numbers(1_500_000));
    fs::create_dir(folder.path("spill")).unwrap();
    for job in ["occurs a a a --min 4 --memory 32M", "occurs a --min 2 --ints --memory 64K"] {
        let under = |limit: &str| {
            let script =
                format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {job} --temp-dir spill");
            Command::new("sh").args(["-c", &script, EWAH]).current_dir(&folder.0).output().unwrap()
        };
        let (few_files, little_room) = (under("-n 48"), under("-f 16"));
        assert!(few_files.status.success() && few_files.stdout.is_empty(), "{few_files:?}");
        assert_eq!(little_room.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&little_room.stderr).contains("temporary files in spill"));
        assert_eq!(fs::read_dir(folder.path("spill")).unwrap().count(), 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_job_leaves_no_file() {
    let folder = Folder::new();
    let spill = folder.path("spill");
    fs::create_dir(&spill).unwrap();
    let mut command = Command::new(EWAH);
    command.args(["top", "-", "--memory", "64K", "--temp-dir"]).arg(&spill);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // This is far more than a pipe holds, so the job has spilled by the time that it is written.
    child.stdin.as_ref().unwrap().write_all(numbers(500_000).as_bytes()).unwrap();
    let open = fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
    let mut open = open.filter_map(|entry| fs::read_link(entry.path()).ok());
    assert!(open.any(|file| file.starts_with(spill.canonicalize().unwrap())));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(&spill).unwrap().count(), 0);
}
