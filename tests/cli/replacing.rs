//! How files are replaced: streams, links, permissions and signals, and commands that stay open.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::targets::{EDITS, WRITERS};
use crate::{EWAH, Folder};

impl Folder {
    /// Starts a shell script, in which `$0` is the command.
    fn start(&self, script: &str) -> Child {
        let mut shell = Command::new("sh");
        shell.current_dir(&self.0).args(["-c", script, EWAH]);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Starts an edit that holds its turn until its standard input is closed.
    fn start_edit(&self, setup: &str) -> Child {
        let mut edit = self.start(&format!("{setup}; exec $0 update people.ewi -"));
        while !self.has_draft() {
            assert!(edit.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(2));
        }
        edit
    }

    fn has_draft(&self) -> bool {
        let mut entries = fs::read_dir(&self.0).unwrap();
        entries.any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with(".ewah-"))
    }
}

fn send(signal: &str, child: &Child) {
    let script = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

fn ask(child: &mut Child, question: &str) -> String {
    writeln!(child.stdin.as_mut().unwrap(), "{question}").unwrap();
    let mut answer = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
    answer
}

#[test]
fn descriptors_pipes_and_devices_are_written_as_streams() {
    let folder = Folder::with_lists();
    for (_, command) in WRITERS {
        folder.line(&format!("{command} -o file --force")).prints("");
        let expected = [b"a\n".as_slice(), &folder.read("file"), b"b\n"].concat();
        for script in [
            format!("echo a > log; {{ $0 {command} -o /dev/stdout; echo b; }} >> log"),
            format!("{{ echo a >&3; $0 {command} -o /dev/fd/3; echo b >&3; }} 3> log"),
            format!("{{ echo a; $0 {command} -o /dev/stdout; echo b; }} | cat > log"),
            format!("mkfifo p; $0 {command} -o p & (echo a; cat p; echo b) > log; wait; rm p"),
        ] {
            let output = folder.start(&script).wait_with_output().unwrap();
            assert!(folder.read("log") == expected, "{script}: {output:?}");
        }
    }
}

#[test]
fn a_dangling_link_is_followed_and_a_circle_is_refused() {
    let folder = Folder::with_lists();
    symlink("second", folder.path("first")).unwrap();
    symlink("file", folder.path("second")).unwrap();
    symlink("circle", folder.path("circle")).unwrap();
    for (_, command) in WRITERS {
        folder.line(&format!("{command} -o first")).prints("");
        assert!(folder.path("first").is_symlink() && folder.path("second").is_symlink());
        fs::remove_file(folder.path("file")).unwrap();
        folder.line(&format!("{command} -o circle")).fails(1).says("circle");
    }
}

#[test]
fn a_read_only_file_is_never_written() {
    let folder = Folder::with_lists();
    for file in ["people.ewi", "ids.ewf"] {
        fs::set_permissions(folder.path(file), Permissions::from_mode(0o444)).unwrap();
    }
    let before = folder.contents();
    let forced = WRITERS.map(|(_, command)| format!("{command} -o ids.ewf --force"));
    for command in forced.into_iter().chain(EDITS.map(String::from)) {
        folder.line(&command).fails(1).says("read-only");
    }
    assert!(folder.contents() == before);
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_neither_drops_nor_gains_an_acl() {
    const ACL: &str = "system.posix_acl_access";
    // `u::rw,u:nobody:r,g::-,m::r,o::-`, as a version and then a tag, rights and id for each entry.
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, !0), (2, 4, 65534), (4, 0, !0), (16, 4, !0), (32, 0, !0)];
    let mut acl = 2_u32.to_le_bytes().to_vec();
    for (tag, rights, id) in entries {
        acl.extend([&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    }
    let folder = Folder::with_lists();
    let (index, filter) = (folder.path("people.ewi"), folder.path("ids.ewf"));
    if xattr::set(&index, "user.origin", b"crm").and(xattr::set(&index, ACL, &acl)).is_err() {
        return eprintln!("skipped: the temporary folder has no extended attributes");
    }
    xattr::set(&folder.0, "system.posix_acl_default", &acl).unwrap();
    for command in EDITS {
        folder.line(command).prints("");
        assert_eq!(xattr::get(&index, ACL).unwrap().as_ref(), Some(&acl));
        assert_eq!(xattr::get(&index, "user.origin").unwrap().unwrap(), b"crm");
        assert_eq!(xattr::get(&filter, ACL).unwrap(), None);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_draft_unless_it_was_ignored() {
    let folder = Folder::new();
    let before = folder.contents();
    // Whoever started the tests may have had SIGINT or SIGHUP ignored, which no shell can undo.
    let is_fatal = |name| !folder.start(&format!("kill -{name} $$")).wait().unwrap().success();
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        if is_fatal(name) {
            let mut edit = folder.start_edit(":");
            let _open = edit.stdin.take();
            send(name, &edit);
            assert_eq!(edit.wait().unwrap().signal(), Some(number));
            assert!(folder.contents() == before, "{name}");
        }
    }
    let mut edit = folder.start_edit("trap '' HUP");
    send("HUP", &edit);
    writeln!(edit.stdin.take().unwrap(), "id,age\n10,46").unwrap();
    assert!(edit.wait().unwrap().success());
}

#[test]
fn a_waiting_writer_says_so_and_clears_a_dead_draft() {
    let folder = Folder::new();
    let mut holder = folder.start_edit(":");
    let mut waiter = folder.start("exec $0 delete people.ewi --where 'id = 10'");
    let mut notice = String::new();
    BufReader::new(waiter.stderr.as_mut().unwrap()).read_line(&mut notice).unwrap();
    holder.kill().unwrap();
    holder.wait().unwrap();
    assert!(notice.contains("people.ewi: waiting"), "{notice}");
    assert!(waiter.wait().unwrap().success() && !folder.has_draft());
    folder.line("count people.ewi").prints("3\n");
}

#[test]
fn a_count_that_is_held_open_follows_its_file() {
    let folder = Folder::with_lists();
    let original = folder.read("people.ewi");
    let mut count = folder.start("exec $0 count people.ewi - --ids ids.txt");
    assert_eq!(ask(&mut count, "*"), "2\n");
    folder.line("delete people.ewi --where 'id = 10'").prints("");
    assert_eq!(ask(&mut count, "*"), "1\n");
    folder.write("people.ewi", &original);
    assert_eq!(ask(&mut count, "*"), "2\n");
    folder.write("people.ewi", &original[..100]);
    assert_eq!(ask(&mut count, "*"), "");
    assert_eq!(count.wait().unwrap().code(), Some(1));
}

#[test]
fn a_filter_check_that_is_held_open_follows_its_file() {
    let folder = Folder::with_lists();
    let original = folder.read("ids.ewf");
    let mut check = folder.start("exec $0 filter check ids.ewf -");
    assert_eq!(ask(&mut check, "30\n10"), "10\n");
    folder.pipe("30", &["filter", "add", "ids.ewf", "-"]).prints("");
    assert_eq!(ask(&mut check, "30"), "30\n");
    folder.write("ids.ewf", &original);
    assert_eq!(ask(&mut check, "30\n20"), "20\n");
    folder.write("ids.ewf", "");
    assert_eq!(ask(&mut check, "10"), "");
    assert_eq!(check.wait().unwrap().code(), Some(1));
}
