//! Lists as programs and people write them.

use ewah::index::Shape;
use ewah::ingest::Options;

use crate::{assert_stops, case, ids, read, try_append, values};

fn by_id() -> Options {
    Options::new().id("id")
}

fn one_cell(cell: &str) -> String {
    format!("id\tx\n1\t\"{}\"\n", cell.replace('"', "\"\""))
}

#[test]
fn every_notation_gives_the_items() {
    for (cell, items) in [
        (r#""Donor","VIP""#, "Donor/VIP"),
        (r#""Leeds, UK"; plain ;"a ""b"" c""#, r#"Leeds, UK/a "b" c/plain"#),
        (r#"5" disk;"Weird" Al"#, r#""Weird" Al/5" disk"#),
        ("{chess}", "chess"),
        ("{}", ""),
        (r#"{"x, y",a,NULL,"q\"\\"}"#, r#"a/q"\/x, y"#),
        ("{a},{b}", "{a}/{b}"),
        (r#"['a', "it's", 'b;c', None, '\xe9']"#, "a/b;c/it's/é"),
        ("['a' 'b']", "a/b"),
        ("[a, b c]", "a/b c"),
        ("('a',)", "a"),
        (r#"c("a", "b")"#, "a/b"),
        ("(none)", "(none)"),
        (r#"["a, b", 7]"#, "7/a, b"),
    ] {
        for options in [by_id().list("x"), by_id().tags("x")] {
            assert_eq!(values(&read(one_cell(cell), &options).0, 1, "x"), items, "{cell}");
        }
    }
    let semicolons = by_id().list("x").list_separator(";");
    assert_eq!(values(&read(one_cell("{a,b}"), &semicolons).0, 1, "x"), "a/b");
    for cell in ["{{a,b},{c,d}}", r#"{"a": 1}"#, "[['a']]", "['a' b]", r#"[{"a":1}]"#] {
        assert_stops(one_cell(cell), &by_id().list("x"), 2, "--list-separator");
    }
}

#[test]
fn exports_of_mailchimp_and_postgresql_have_their_tags() {
    let (index, _) = read(case("mailchimp.csv"), &Options::new().tags("TAGS"));
    assert_eq!(["VIP", "Donor", "\"Leeds, UK\""].map(|tag| ids(&index, tag)), ["1 2", "1", "3"]);
    let (index, _) = read(case("postgres.csv"), &by_id().tags("tags"));
    let found = ["a", "b", "\"x, y\"", "active"].map(|tag| ids(&index, tag));
    assert_eq!(found, ["1 3", "1", "3", "1 3"]);
}

#[test]
fn a_comma_beside_another_way_to_list_items_asks_for_the_separator() {
    let forms = Options::new().list("Tools");
    assert_stops(case("forms.csv"), &forms, 2, "--list-separator");
    let (index, _) = read(case("forms.csv"), &forms.list_separator(";"));
    assert_eq!(values(&index, 1, "Tools"), "Editor (Vim, Emacs)/Shell");

    let list = by_id().list("x");
    for rows in ["1\ta|b\n2\tc, d", "1\tlamp\n2\tchair, oak\n1\tdesk", "1\ta\n2\tb (c, d)"] {
        assert_stops(format!("id\tx\n{rows}"), &list, 3, "--list-separator");
    }
    for rows in ["1\ta,b\n2\tc, d", "1\tMar 1, 2026\n1\tMar 2, 2026", "1\t[\"a,b\"]\n1\tc;d"] {
        assert_eq!(ids(&read(format!("id\tx\n{rows}"), &list).0, "@id = 1"), "1");
    }
    let (log, _) = read("id,x\n1,lamp\n1,desk", &list);
    let error = try_append(&log, "id,x\n2,\"chair, oak\"", &Options::new()).unwrap_err();
    assert!(error.message_in(crate::FLAGS).contains("--list-separator"), "{error}");
}

#[test]
fn lists_that_pair_their_items_by_row_must_be_called_unpaired() {
    let log = Options::new().id("u").list("day");
    for options in [log.clone().list("event"), log.clone().tags("event")] {
        assert_stops(case("pairs.csv"), &options, 3, "--unpaired");
        assert_eq!(read(case("pairs.csv"), &options.clone().unpaired(true)).0.len(), 1);
        for rows in
            ["1,a;b,2026-01-01\n1,B;a,2026-01-01", "1,a,\n1,b,\n1,,2026-01-01\n2,c,2026-01-02"]
        {
            assert!(ids(&read(format!("u,event,day\n{rows}"), &options).0, "*").starts_with('1'));
        }
    }

    let (index, _) = read("u,event,day\n1,buy,2026-01-01", &log.list("event"));
    let append = |row, options| try_append(&index, format!("u,event,day\n{row}"), &options);
    let error = append("1,view,2026-03-01", Options::new()).unwrap_err();
    assert!(error.message_in(crate::FLAGS).contains("--unpaired"), "{error}");
    assert!(append("1,view,2026-03-01", Options::new().unpaired(true)).is_ok());
    assert!(append("1,buy,2026-01-01\n2,view,2026-03-01", Options::new()).is_ok());
}

#[test]
fn a_tag_may_have_the_name_of_an_attribute_but_not_of_a_flag() {
    let (index, _) = read(case("tagclash.csv"), &by_id().tags("tags"));
    assert_eq!([ids(&index, "phone"), ids(&index, "phone = '+15550101'")], ["1", "2"]);
    assert_stops("id,t,vip\n1,t,yes\n2,a;VIP,no", &by_id().tags("t"), 3, "--list");
    let after_others =
        "id,t,city,vip\n1,city,Oslo,yes\n2,City,Rome,no\n3,vip,Rome,no\n4,VIP,Oslo,no";
    assert_stops(after_others, &by_id().tags("t"), 4, "--list");
}

#[test]
fn flat_arrays_of_json_are_lists_without_being_asked() {
    let json = r#"{"a":null,"b":[{"c":1}]} {"a":["x","NULL"]} {"a":[]} {"a":"y, z"}"#;
    let (index, summary) = read(json, &Options::new());
    assert_eq!(
        Vec::from_iter(summary.columns.iter().map(|it| it.shape)),
        [Shape::List, Shape::One]
    );
    assert_eq!([1, 2, 3, 4].map(|id| values(&index, id, "a")), ["", "NULL/x", "", "y, z"]);
}
