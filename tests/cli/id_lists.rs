//! `--ids`, and row numbers that would pass for ids.

use std::io::Write;

use crate::{Folder, Outcome};

impl Folder {
    fn listed(&self, list: impl Into<Vec<u8>>, options: &[&str]) -> Outcome {
        self.pipe(list, &[&["ids", "people.ewi", "--ids", "-"], options].concat())
    }

    fn with_ids(json_ids: &[&str]) -> Self {
        let folder = Self::new();
        let rows = json_ids.iter().map(|id| serde_json::json!({ "id": id }).to_string() + "\n");
        folder.write("ids.jsonl", String::from_iter(rows));
        folder.line("build ids.jsonl --id id -o people.ewi").prints("");
        folder
    }
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let folder = Folder::new();
    let texts = [
        "10\n20",
        "10\r20\r",
        "\u{feff}\"distinct_id\"\r\n\"10\"\r\n\"20\"\r\n",
        "ID\n10.0\n\"\"\n20.0\n",
        "name,Id\n\"Lee, Ann\",10\n30,20\n",
        "id;age\n10;30\n20;40\n10;41\n",
        "age\tid\n30\t10\n40\t20\n",
        "{\"id\":10,\"age\":30}\n{\"id\":20}\n",
        "[\n{\n\"user\": \"10\"\n},\n{\n\"user\": 20\n}\n]",
    ];
    for text in texts {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for list in [text.into(), gzip.finish().unwrap(), utf16] {
            assert_eq!(folder.listed(list, &[]).prints("10\n20\n").stderr, "", "{text}");
        }
    }
    folder.listed("a,b\n30,10\n", &["--ids-column", "b"]).prints("10\n");
    folder.listed("30,10\n40,20\n", &["--ids-column", "column_2"]).prints("10\n20\n");
    folder.write("cohort.csv", include_str!("../cases/cohort.csv"));
    folder.write("cohort.ids.csv", include_str!("../cases/cohort.ids.csv"));
    folder.line("count cohort.csv --id id --ids cohort.ids.csv").prints("2\n");
}

#[test]
fn an_exported_set_is_a_list_of_any_size() {
    let folder = Folder::new();
    for format in ["ewah", "roaring", "roaring64"] {
        for (set, found) in [("", ""), ("10,99", "10\n"), ("11-30,41-40000000", "30\n20\n")] {
            let convert = ["convert", "-", "--from", "ranges", "--to", format, "-o", format];
            folder.pipe(set, &convert).prints("");
            folder.listed(folder.read(format), &[]).prints(found);
        }
        folder.listed(&folder.read(format)[..40], &[]).fails(1).says(format);
    }
}

#[test]
fn a_list_that_would_be_misread_is_refused() {
    let folder = Folder::new();
    for (list, message) in [
        (&b"user,age\n10,20\n"[..], "--ids-column"),
        (b"10,20\n30,40\n", "--ids-column"),
        (b"10\n1.23457E+17\n", "line 2: the id `1.23457E+17` was rounded"),
        (b"\"a\n10\nb\"\n", "line 1: a quote"),
        (b"10\n\xe9\n", "line 2: the text is not valid UTF-8"),
        (&folder.read("people.ewi"), "an index"),
    ] {
        folder.listed(list, &[]).fails(1).says("standard input").says(message);
    }
    folder.listed("10.0\n20.5\n", &[]).prints("").says("lacks 2");
}

#[test]
fn a_printed_id_means_that_id_or_is_refused() {
    let ids = ["id", "a,b", "auth0|7", "[1]", "\"q\"", "a\tb", r"a\tb", r"a\\tb", "x\ny"];
    let folder = Folder::with_ids(&ids);
    let (lines, objects) = (folder.line("ids people.ewi"), folder.line("ids people.ewi --json"));
    assert_eq!(lines.stdout.lines().count(), ids.len());
    for (line, object) in lines.stdout.lines().zip(objects.stdout.lines()) {
        let outcome = folder.listed(line, &[]);
        if [r"a\tb", r"a\\tb"].contains(&line) {
            outcome.fails(1).says("line 1: this could mean").says("--json");
        } else {
            outcome.prints(&format!("{line}\n"));
        }
        folder.listed(object, &[]).prints(&format!("{line}\n"));
    }
}

#[test]
fn a_list_without_a_known_id_does_not_empty_a_tag() {
    let folder = Folder::new();
    folder.line("tag people.ewi coders --where programmer").prints("");
    for list in ["", "\n", "id\n", "99\n"] {
        let tag = ["tag", "people.ewi", "coders", "--ids", "-"];
        folder.pipe(list, &tag).fails(1).says("NOT *");
    }
    folder.line("count people.ewi coders").prints("3\n");
    folder.line("tag people.ewi coders --where 'NOT *'").prints("").says("0 members");
}

#[test]
fn row_numbers_do_not_pass_for_a_column_of_ids() {
    let folder = Folder::new();
    folder.write("one.txt", "1\n");
    let commands = [
        "ids rows.ewi",
        "ids rows.csv --after 1",
        "show rows.ewi 1",
        "export rows.ewi --to list -o -",
        "count rows.ewi --ids one.txt",
        "facet rows.csv plan --where 'NOT (plan = a OR @id = 1)'",
        "tag rows.ewi t --ids one.txt",
        "delete rows.ewi --where '@id = 1' --dry-run",
    ];
    for name in ["id", "user_id", "CustomerID", "Order Id", "paid", "VALID", "idea"] {
        folder.write("rows.csv", format!("{name},plan\n7,a\n8,b\n"));
        folder.line("build rows.csv -o rows.ewi").prints("");
        folder.line("count rows.ewi plan=a").prints("1\n");
        for command in commands {
            if ["paid", "VALID", "idea"].contains(&name) {
                folder.line(command).shows("");
            } else {
                folder.line(command).fails(1).says(name).says("--id ").says("--row-numbers");
                folder.line(&format!("{command} --row-numbers")).shows("");
            }
        }
    }
    folder.line("build people.csv --row-numbers -o rows.ewi").prints("");
    folder.line("ids rows.ewi 'hair = short'").prints("3\n");
}

#[test]
fn queries_on_an_index_take_a_time_zone() {
    let folder = Folder::new();
    folder.write("seen.csv", "id,seen\n1,2026-04-01T02:00:00Z\n2,2026-04-01T12:00:00Z\n");
    folder.line("build seen.csv --id id -o seen.ewi").prints("");
    let local = |command| {
        folder.line(&format!("{command} 'seen = 2026-03-31' --time-zone America/New_York"))
    };
    local("ids seen.ewi").prints("1\n");
    local("overlap seen.ewi '*'").shows("both\t1");
    local("explain seen.ewi --json").shows("\"count\":1");
    local("tag seen.ewi march --where").says("has 1 member");
    folder.line("ids seen.ewi march").prints("1\n");
    local("delete seen.ewi --where").says("deleted 1 profile");
}
