//! `update`, `tag`, `delete`, `merge` and `build --cluster`.

use crate::Folder;

impl Folder {
    fn index_holds(&self, text: &str) -> bool {
        self.read("people.ewi").windows(text.len()).any(|bytes| bytes == text.as_bytes())
    }

    fn files(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

#[test]
fn an_update_says_what_it_overwrites_and_skips() {
    let folder = Folder::new();
    folder.write("log.csv", "id,day,plan,note\n1,2026-03-01,a,x\n1,2026-03-02,a,y\n");
    folder.line("build log.csv --id id --list day --exclude note -o log.ewi").prints("");
    folder.write("new.csv", "id,day,plan,note\n1,2026-03-03,,z\n");
    folder.line("update log.ewi new.csv").fails(1).says("--append").says("--replace");
    let outcome = folder.line("update log.ewi new.csv --replace").prints("");
    outcome.says("cleared 1, removed 2 list items").says("skipped column `note`");
    folder.line("facet log.ewi day").prints("2026-03-03\t1\n");
}

#[test]
fn an_update_replaces_clears_and_keeps() {
    let folder = Folder::new();
    let changes = "id,programmer,age,city\n30,no,,Oslo\n50,yes,20.5,\n";
    let outcome = folder.pipe(changes, &["update", "people.ewi", "-"]).prints("");
    outcome
        .says("updated 1 profile and added 1")
        .says("new column `city`")
        .says("int became decimal");
    folder
        .line("show people.ewi 30")
        .prints("30\tprogrammer\tfalse\n30\thair\tlong\n30\tcity\tOslo\n");
    folder.line("ids people.ewi programmer").prints("20\n40\n50\n");
    folder.line("facet people.ewi programmer").prints("true\t3\nfalse\t2\n");
}

#[test]
fn append_adds_to_lists_and_tags() {
    let folder = Folder::new();
    folder.write("monday.csv", "user,day,did\n1,2026-03-02,read\n2,2026-03-02,wrote\n");
    folder.write("tuesday.csv", "user,day,did\n1,2026-03-03,wrote\n2,,\n");
    folder.line("build monday.csv --id user --list day --tags did -o log.ewi").prints("");
    folder.line("update log.ewi tuesday.csv --append").prints("");
    folder.line("ids log.ewi 'day = 2026-03-02 AND wrote'").prints("1\n2\n");
    folder.line("update log.ewi tuesday.csv").fails(1).says("--replace");
    folder.line("update log.ewi tuesday.csv --replace").prints("");
    folder.line("ids log.ewi 'day IS NULL AND did IS NULL'").prints("2\n");
    folder.line("count log.ewi 'day = 2026-03-02 OR read'").prints("0\n");
}

#[test]
fn a_refused_change_leaves_the_file_and_nothing_beside_it() {
    let folder = Folder::new();
    folder.write("bad.csv", "id,age\n10,46\n20,old\n");
    let before = (folder.read("people.ewi"), folder.read("people.csv"), folder.files());
    for (line, status, message) in [
        ("update people.ewi bad.csv", 1, "bad.csv, line 3: `old` does not fit column `age`"),
        ("update people.ewi people.csv absent.csv", 1, "absent.csv"),
        ("update absent.ewi people.csv", 1, "absent.ewi"),
        ("update people.csv people.csv", 1, "not a file written by ewah"),
        ("update - people.csv", 2, "give a path"),
        ("delete people.ewi --where 'NOT hair = lnog'", 1, "did you mean `long`?"),
        ("delete people.ewi --where 'NOT id = 99'", 1, "no profile has `id` = `99`"),
        ("tag people.ewi new --where '@id IN (10, 99)'", 1, "no profile has `id` = `99`"),
        ("update people.ewi bad.csv", 1, "built with: --id id"),
        ("build -o people.csv bad.csv", 2, "people.csv exists and is not an index"),
        ("merge people.ewi -o people.csv", 2, "people.csv exists and is not an index"),
        ("delete people.ewi --where ''", 1, "empty"),
        ("delete people.ewi", 2, "--where"),
        ("delete people.ewi --where programmer --ids bad.csv", 2, "--ids"),
        ("tag people.ewi new --where 'hair = lnog'", 1, "did you mean `long`?"),
        ("tag people.ewi programmer --where programmer", 1, "`programmer`"),
        ("tag people.ewi hair --drop", 1, "not a tag"),
        ("tag people.ewi new --drop", 1, "no tag or attribute is named `new`"),
        ("tag people.ewi ' ' --where programmer", 1, "blank"),
        ("tag people.ewi new", 2, "--drop"),
        ("tag people.ewi new --drop --where programmer", 2, "--drop"),
        ("merge people.ewi bad.csv --id id -o people.ewi", 1, "--type"),
        ("merge people.ewi people.csv -o people.ewi", 1, "--id"),
        ("merge people.ewi people.csv --id id -o people.csv", 2, "overwrite"),
        ("merge people.ewi people.ewi --id id -o people.ewi", 2, "input options"),
    ] {
        folder.line(line).fails(status).says(message);
        let after = (folder.read("people.ewi"), folder.read("people.csv"), folder.files());
        assert!(after == before, "{line}");
    }
}

#[test]
fn a_tag_is_saved_replaced_and_dropped() {
    let folder = Folder::new();
    folder.line("tag people.ewi 'Long hair' --where 'hair = long'").prints("").says("3 members");
    folder.line("ids people.ewi '\"long hair\"'").prints("30\n10\n40\n");
    let outcome =
        folder.pipe("20\n99\n98\n20\n", &["tag", "people.ewi", "long hair", "--ids", "-"]);
    outcome.prints("").says("lacks 2 of its 3 ids");
    folder.line("ids people.ewi '\"long hair\"'").prints("20\n");
    folder.line("delete people.ewi --where 'id = 20'").prints("");
    folder.line("count people.ewi '\"long hair\"'").prints("0\n");
    folder.line("tag people.ewi 'long hair' --drop").prints("");
    folder.line("count people.ewi '\"long hair\"'").fails(1).says("no tag");
}

#[test]
fn a_deleted_id_and_its_only_value_leave_the_file() {
    let folder = Folder::new();
    folder.write("more.csv", "id,hair\nzq@example.org,turquoise\n");
    folder.write("ids.txt", "zq@example.org\nnobody\n");
    folder.line("update people.ewi more.csv").prints("");
    assert!(folder.index_holds("zq@example.org") && folder.index_holds("turquoise"));
    let outcome = folder.line("delete people.ewi --ids ids.txt").prints("");
    outcome.says("lacks 1 of its 2 ids").says("deleted 1 profile, leaving 4");
    assert!(!folder.index_holds("zq@") && !folder.index_holds("turquoise"));
    folder.line("ids people.ewi 'NOT programmer'").prints("10\n");
    folder.line("verify people.ewi").shows("ok, 4 profiles");
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let folder = Folder::new();
    std::thread::scope(|scope| {
        for writer in 0..12 {
            let folder = &folder;
            scope.spawn(move || {
                folder.line(&format!("tag people.ewi t{writer} --where 'age > 30'")).prints("");
                folder
                    .pipe(format!("id\n{}\n", 100 + writer), &["update", "people.ewi", "-"])
                    .prints("");
            });
        }
    });
    let all: Vec<_> = (0..12).map(|writer| format!("t{writer}")).collect();
    folder.run(&["ids", "people.ewi", &all.join(" AND ")]).prints("30\n10\n");
    folder.line("count people.ewi").prints("16\n");
    assert_eq!(folder.files(), 2);
}

#[test]
fn a_merge_joins_profiles_and_refuses_two_values() {
    let folder = Folder::new();
    folder.write("more.csv", "id,age,city\n10,46,Oslo\n20,19,\n50,,Lima\n");
    folder.line("build more.csv --id id -o more.ewi").prints("");
    let outcome = folder.line("merge people.ewi more.ewi -o all.ewi").fails(1);
    outcome.says("more.ewi").says("`age`").says("--last-wins");
    folder.line("merge people.ewi more.ewi --last-wins -o people.ewi").prints("");
    folder.line("build people.csv more.csv --id id --last-wins -o all.ewi").prints("");
    let whole = folder.line("show all.ewi 10 20 30 40 50").shows("10\tage\t46").stdout;
    folder.line("show people.ewi 10 20 30 40 50").prints(&whole);
}

#[test]
fn merged_rows_are_numbered_on_and_an_empty_list_stays_missing() {
    let folder = Folder::new();
    folder.write("a.json", r#"{"l": []} {"l": ["a"]}"#);
    folder.write("b.json", r#"{"l": []}"#);
    folder.line("build a.json --list l -o a.ewi").prints("");
    folder.line("merge a.ewi b.json a.ewi --list l -o all.ewi").prints("");
    folder.line("ids all.ewi 'l IS NULL'").prints("1\n3\n4\n");
    folder.line("update all.ewi a.json").prints("");
    folder.line("ids all.ewi 'l = a'").prints("2\n5\n7\n");
}

#[test]
fn a_clustered_index_says_so_and_has_the_same_profiles() {
    let folder = Folder::new();
    folder.line("build people.csv --id id --cluster -o sorted.ewi").prints("");
    folder.line("info sorted.ewi --json").shows(r#""clustered":true"#);
    folder.line("info people.ewi --json").shows(r#""clustered":false"#);
    folder.write("more.csv", "id,age\n20,19\n50,60\n");
    let [plain, sorted] = ["people.ewi", "sorted.ewi"].map(|index| {
        folder.run(&["update", index, "more.csv"]).prints("");
        folder.run(&["show", index, "10", "20", "30", "40", "50"]).shows("20\tage\t19").stdout
    });
    assert_eq!(plain, sorted);
}

#[test]
fn an_unknown_or_deleted_id_in_a_query_gets_a_warning() {
    let folder = Folder::new();
    folder.line("delete people.ewi --where 'id = 10'").prints("");
    let outcome = folder.line("ids people.ewi 'id IN (10, 20, 99)'").prints("20\n");
    outcome.says("no profile has `id` = `10`").says("no profile has `id` = `99`");
}

#[test]
fn ids_are_found_as_they_are_and_as_they_were_listed() {
    let folder = Folder::new();
    folder.write("more.csv", "id,hair\nCORP\\tom,red\n\"a\tb\nc\",red\n");
    folder.line("update people.ewi more.csv").prints("");
    folder.pipe("CORP\\tom", &["count", "people.ewi", "--ids", "-"]).prints("1\n");
    let listed = folder.line("ids people.ewi 'hair = red'").stdout + "nobody\\";
    let outcome = folder.pipe(listed, &["delete", "people.ewi", "--ids", "-"]).prints("");
    outcome.says("deleted 2 profiles").says("lacks 1 of its 3 ids, such as `nobody");
}

#[test]
fn a_tag_may_have_the_name_of_the_id() {
    let folder = Folder::new();
    folder.line("tag people.ewi id --where 'age > 30'").prints("");
    folder.line("ids people.ewi 'id AND id != 10'").prints("30\n");
    folder.line("facet people.ewi id").prints("false\t2\ntrue\t2\n");
}

#[test]
fn a_merge_says_which_kinds_it_widened() {
    let folder = Folder::new();
    folder.write("more.csv", "id,programmer\n50,7\n");
    let outcome = folder.line("merge people.ewi more.csv --id id -o all.ewi").prints("");
    outcome.says("column `programmer`: flag became int");
}

#[test]
fn the_stored_options_are_shown_as_flags_that_build_the_same_index() {
    let folder = Folder::new();
    folder.write("odd.tsv", "id\tit's\ta, b\tl\n1\t2,5\tx\tp/q\n");
    let given = r#"--id id --type "it's=float" --exclude '"a, b"' --list l --list-separator /
        --null '' --delimiter tab --encoding gbk --date-format '%d %m %Y' --decimal-comma --no-title"#;
    folder.line(&format!("build odd.tsv -o a.ewi {given}")).prints("");
    let info = folder.line("info a.ewi --json").stdout;
    let facts: serde_json::Value = serde_json::from_str(info.lines().next().unwrap()).unwrap();
    let shown = facts["input_options"].as_str().unwrap();
    folder.line(&format!("build odd.tsv -o b.ewi {shown}")).prints("");
    assert!(folder.read("a.ewi") == folder.read("b.ewi"), "{shown}");
}
