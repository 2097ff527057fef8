//! What each command prints for good input.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::{EWAH, Folder, PEOPLE};

#[test]
fn the_sample_answers_the_first_query() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/profiles.csv");
    let members = include_str!("../../examples/profiles.csv").matches(",yes,yes,long,").count();
    let outcome = Folder::new().run(&["count", sample, "programmer AND glasses AND hair = long"]);
    assert_eq!(outcome.prints(&format!("{members}\n")).stderr, "");
}

#[test]
fn build_reads_standard_input_and_summarizes() {
    let folder = Folder::new();
    let outcome = folder.pipe(PEOPLE, &["build", "-", "--id", "id", "-o", "piped.ewi"]).prints("");
    outcome.says("4 profiles from 4 rows").says("flag      programmer").says("int       age");
    assert_eq!(folder.read("piped.ewi"), folder.read("people.ewi"));
}

#[test]
fn an_index_and_its_data_answer_alike_from_a_file_or_a_pipe() {
    let folder = Folder::new();
    let query = "programmer AND hair = long";
    folder.run(&["ids", "people.ewi", query]).prints("30\n40\n");
    folder.run(&["ids", "people.csv", query, "--id", "id"]).prints("30\n40\n");
    folder.pipe(folder.read("people.ewi"), &["ids", "-", query]).prints("30\n40\n");
    folder.pipe(PEOPLE, &["ids", "-", query, "--row-numbers"]).prints("1\n4\n");
}

#[test]
fn ids_are_paged_and_escaped() {
    let folder = Folder::new();
    folder.run(&["ids", "people.ewi", "--offset", "1", "--limit", "2"]).prints("10\n20\n");
    folder.run(&["ids", "people.ewi", "--offset", "9"]).prints("");
    folder.pipe("id\n\"a\tb\nc\\d\"\n", &["ids", "-", "--id", "id"]).prints("a\\tb\\nc\\\\d\n");
}

#[test]
fn an_audience_can_come_from_files() {
    let folder = Folder::new();
    folder.write("query.txt", "\u{feff}hair = long\r\n  AND programmer\r\n");
    folder.write("ids.txt", "40\r\n\n10\n99\n40");
    folder.run(&["count", "people.ewi", "--query-file", "query.txt"]).prints("2\n");
    let outcome = folder.run(&["ids", "people.ewi", "programmer", "--ids", "ids.txt"]);
    outcome.prints("40\n").says("ids.txt: the index lacks 1 of its 3 ids");
    folder.pipe("", &["count", "people.ewi", "--ids", "-"]).prints("0\n");
}

#[test]
fn input_options_reach_the_reader() {
    let csv = b"k;\"a,b\";c;t;d;skip\n1;1,5;caf\xe9;x/y;01.02.2026;z\n1;2,5;-9;;;z\n";
    let options = "--id k --delimiter ; --encoding latin1 --decimal-comma --last-wins --null -9 \
        --tags t --list-separator / --list d --date-format %d.%m.%Y --type c=exact \
        --columns \"a,b\",c,t,d,skip --exclude skip";
    let query = r#""a,b" = 2.5 AND c = café AND NOT c = CAFÉ AND y AND d = 2026-02-01"#;
    let arguments: Vec<_> = ["count", "-", query].into_iter().chain(options.split(' ')).collect();
    Folder::new().pipe(csv, &arguments).prints("1\n");
}

#[test]
fn an_unknown_value_matches_nobody_with_a_warning() {
    let outcome = Folder::new().run(&["count", "people.ewi", "hair = lnog"]);
    outcome.prints("0\n").says("warning:").says("did you mean `long`?");
}

#[test]
fn count_answers_each_line_before_the_next_is_sent() {
    let folder = Folder::new();
    let mut command = Command::new(EWAH);
    command.arg("count").arg(folder.path("people.ewi")).arg("-");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (query, count) in [("programmer", "3"), ("age IS NULL", "1")] {
        writeln!(child.stdin.as_ref().unwrap(), "{query}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), count);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for line in ["ids people.ewi", "export people.ewi --to list -o -", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(EWAH);
        let output = command.current_dir(&folder.0).args(line.split(' ')).stdout(writer).output();
        let output = output.unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{line}");
    }
}

#[test]
fn an_index_is_described_explained_and_verified() {
    let folder = Folder::new();
    let instructions = format!("instruction set\t{}\n", ewah::InstructionSet::in_use());
    folder.run(&["info"]).shows(env!("CARGO_PKG_VERSION")).shows(&instructions);
    folder.run(&["info", "people.ewi"]).shows("profiles\t4\n").shows("hair\tcategory\t4\t2\t");
    folder.run(&["explain", "people.ewi", "programmer AND age > 30"]).shows("programmer");
    folder.run(&["verify", "people.ewi"]).shows("ok");
}

#[test]
fn every_help_has_an_example() {
    let folder = Folder::new();
    let help = folder.run(&["--help"]).shows("Example:").stdout;
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"count"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        folder.run(&[command, "--help"]).shows(&format!("Example:\n  ewah {command} "));
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        folder.run(&["completions", shell]).shows("overlap").shows("query-file");
    }
}
