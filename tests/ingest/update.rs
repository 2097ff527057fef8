//! Updates read their files as the index was built, and lose nothing.

use ewah::index::MergeOptions;
use ewah::ingest::{IngestError, Options, Reader};
use ewah::{Kind, Source, TagIndex};

use crate::{ids, read};

fn by_id() -> Options {
    Options::new().id("id")
}

fn try_update(index: &TagIndex, text: &str, given: &Options) -> Result<TagIndex, IngestError> {
    Ok(Reader::new(given).update(index, [Source::reader("new.csv", text.as_bytes())])?.0)
}

#[track_caller]
fn update(index: &TagIndex, text: &str) -> TagIndex {
    try_update(index, text, &Options::new()).unwrap()
}

#[track_caller]
fn assert_refused(index: &TagIndex, text: &str, expected: &str) {
    let message = try_update(index, text, &Options::new()).unwrap_err().to_string();
    assert!(message.starts_with(expected), "{message}");
}

/// The values of `x` in profile 2.
fn shown(index: &TagIndex) -> String {
    let entries = index.profile(2).unwrap().unwrap().entries;
    let values = entries.iter().filter(|entry| entry.name == "x").flat_map(|entry| &entry.values);
    values.map(ToString::to_string).collect::<Vec<_>>().join("|")
}

#[test]
fn text_stays_text_whatever_it_looks_like() {
    for options in [by_id(), by_id().list("x").list_separator("/"), by_id().decimal_comma(true)] {
        let (index, _) = read("id,x\n1,abc", &options);
        for cell in ["007", "1.10", "yes", "7", "2026-3-1", "01.02.2026", "NA"] {
            assert_eq!(shown(&update(&index, &format!("id,x\n2,{cell}"))), cell);
        }
        assert_eq!(shown(&update(&index, r#"{"id": 2, "x": 1.10}"#)), "1.10");
    }
}

#[test]
fn kinds_widen() {
    for (old, new, kind, value) in [
        ("1", "5", Kind::Int, "5"),
        ("5", "1", Kind::Int, "1"),
        ("5", "2.50", Kind::Decimal, "2.50"),
        ("2.25", "3", Kind::Decimal, "3.00"),
        ("5", "NA", Kind::Int, ""),
        ("yes", "", Kind::Flag, ""),
        ("", "5", Kind::Int, "5"),
        ("2026-03-01", "2026-03-02 09:30", Kind::Time, "2026-03-02T09:30:00Z"),
    ] {
        let index = update(&read(format!("id,x\n1,{old}"), &by_id()).0, &format!("id,x\n2,{new}"));
        assert_eq!((index.attribute("x").unwrap().unwrap().kind(), &*shown(&index)), (kind, value));
        assert!(old.is_empty() || ids(&index, format!("x = {old}")) == "1", "{old}");
    }
}

#[test]
fn a_cell_that_does_not_fit_is_named_with_its_row() {
    for (good, bad) in [
        ("5", "many"),
        ("5", "007"),
        ("5", "yes"),
        ("2.5", "2026-03-01"),
        ("yes", "maybe"),
        ("2026-03-01", "5"),
        ("2026-03-01", "1/2/26"),
    ] {
        let (index, _) = read(format!("id,x\n1,{good}"), &by_id());
        let expected = format!("new.csv, line 3: `{bad}` does not fit column `x`");
        assert_refused(&index, &format!("id,x\n1,{good}\n2,{bad}\n3,{good}"), &expected);
    }
}

#[test]
fn other_bad_rows_are_named() {
    let (index, _) = read("id,x\n1,9007199254740993", &by_id());
    assert_refused(&index, "id,x\n2,5\n,6", "new.csv, line 3: the id in column `id` is missing");
    assert_refused(&index, "id,x\n2,5\n2,6", "new.csv, line 3: id `2` has `6` in column `x`");
    assert_refused(&index, "x\n5", "new.csv: no column is named `id`");
    let error = try_update(&index, "id,x\n2,1.5e300", &Options::new()).unwrap_err();
    assert!(error.to_string().contains("would be rounded"), "{error}");
}

#[test]
fn numbered_rows_continue_after_the_highest_ever_used() {
    let mut edit = read("x\na\nb\nc", &Options::new()).0.edit();
    edit.delete(2).delete(3);
    let index = update(&update(&edit.apply().unwrap(), "x\nd"), "x\ne\nf");
    assert_eq!(ids(&index, "x IS NOT NULL"), "1 4 5 6");

    let index = try_update(&index, "row,x\n4,g", &Options::new().id("row")).unwrap();
    assert_eq!(ids(&update(&index, "x\ng"), "x = g"), "4 7");
    let full =
        try_update(&index, &format!("row\n{}", u64::MAX), &Options::new().id("row")).unwrap();
    assert_refused(&full, "x\nh", "an index holds at most");
}

#[test]
fn a_stored_notation_does_not_misread_typed_numbers() {
    for options in [by_id(), by_id().decimal_comma(true)] {
        let (index, _) = read("id;x\n1;2,5", &options);
        assert_eq!(shown(&update(&index, r#"{"id": 2, "x": 1.234}"#)), "1.234");
        assert_eq!(shown(&update(&index, "id;x\n2;1.234")), "1234.0");
        let later = update(&index, r#"{"id": 2, "x": 1.5}"#);
        assert_eq!(shown(&update(&later, "id;x\n2;1.234")), "1234.0");
    }
}

#[test]
fn a_later_file_in_another_notation_is_read_right_or_refused() {
    let (index, _) = read("id;x\n1;2,5", &by_id());
    assert_eq!(shown(&update(&index, "id,x\n2,1.5")), "1.5");
    assert_refused(&index, "id,x\n2,1.234", "new.csv, line 2: `1.234` in column `x` is ambiguous");

    let (index, _) = read("id;x\n1;2,5", &by_id().decimal_comma(true));
    assert_refused(&index, "id,x\n2,1.5", "new.csv, line 2: `1.5` does not fit");
    let index = try_update(&index, "id,x\n2,1.5", &Options::new().decimal_point(true)).unwrap();
    assert_eq!(shown(&update(&index, "id;x\n2;3,5")), "3.5");

    let (index, _) = read("id,x\n1,13/2/2026", &by_id());
    assert_eq!(shown(&update(&index, "id,x\n2,1/2/2026")), "2026-02-01");
    let index = update(&index, "id,x\n2,1/2/2026\n3,2/13/2026");
    assert_eq!(shown(&index), "2026-01-02");
    assert_refused(
        &index,
        "id,x\n2,3/4/2026",
        "new.csv, line 2: `3/4/2026` in column `x` is ambiguous",
    );
}

#[test]
fn json_numbers_go_with_a_file_of_semicolons() {
    let json = r#"{"id": 2, "x": 1.234, "y": "1.234"}"#;
    for (csv, same) in
        [("id;x\n1;5", "2"), ("id;x\n1;2,5\n3;1.234", "2"), ("id;x\n1;1,234\n3;2,5", "1 2")]
    {
        let sources = [csv, json].map(|text| Source::reader("data", text.as_bytes()));
        let (index, _) = Reader::new(&by_id()).read(sources).unwrap();
        assert_eq!((&*ids(&index, "x = 1.234"), &*ids(&index, "y = 1.234")), (same, "2"));
    }
}

#[test]
fn roles_given_to_an_update_last_and_the_rest_does_not() {
    let (index, _) = read("id,a,b\n1,2,3", &by_id().columns(["a"]));
    let given = Options::new().id("user").list("x").null("none").exclude(["a"]);
    let index = try_update(&index, "user,a,b,x\n1,9,9,none\n2,9,9,p|q", &given).unwrap();
    assert_eq!((&*ids(&index, "x IS NULL AND a = 2"), &*shown(&index)), ("1", "p|q"));
    let index = update(&index, "id,a,b,x\n2,9,9,none|r");
    assert_eq!((&*ids(&index, "a = 9"), &*shown(&index)), ("2", "none|r"));
    assert_eq!(index.attribute("b").unwrap(), None);
    let slip = try_update(&index, "id,x\n2,s", &Options::new().tags("y")).unwrap_err();
    assert!(slip.to_string().contains("no column is named `y`"), "{slip}");
}

#[test]
fn an_index_from_the_builder_needs_the_id_column_once() {
    let mut builder = TagIndex::builder();
    builder.add(2, ["vip"]).unwrap().push("x", "p").unwrap();
    let index = builder.build().unwrap();
    assert_refused(&index, "id,x\n2,q|r", "the index was not built from data files");
    let index = try_update(&index, "id,x\n2,q|r", &by_id()).unwrap();
    assert_eq!((&*ids(&index, "vip"), &*shown(&index)), ("2", "q|r"));
    assert_eq!(shown(&update(&index, "id,x\n2,s")), "s");
}

#[test]
fn the_cell_that_is_no_flag_is_blamed_wherever_it_stands() {
    let (index, _) = read("id,x\n1,yes", &by_id());
    for bad in ["N/A", "5", "maybe"] {
        for (rows, line) in [(format!("1,{bad}\n2,yes"), 2), (format!("1,yes\n2,{bad}"), 3)] {
            assert_refused(
                &index,
                &format!("id,x\n{rows}"),
                &format!("new.csv, line {line}: `{bad}`"),
            );
        }
    }
}

#[test]
fn a_tag_with_the_name_of_an_old_flag_is_named_with_its_row() {
    let (index, _) = read("id,t,vip\n1,a,yes", &by_id().tags("t"));
    assert_refused(&index, "id,t\n1,t\n2,vip", "new.csv, line 3: the tag `vip`");
}

#[test]
fn an_attribute_is_not_taken_for_the_id() {
    for options in [Options::new(), by_id()] {
        let (index, _) = read("id,user,x\n1,2,a\n2,3,b", &options);
        let error = try_update(&index, "user,x\n2,c", &Options::new().id("User")).unwrap_err();
        assert!(error.to_string().starts_with("`User` is an attribute"), "{error}");
    }
}

#[test]
fn a_stored_lack_of_a_header_can_be_overridden_once() {
    let (index, _) = read("1,a", &Options::new().no_header(true).id("column_1"));
    let index = try_update(&index, "x,column_1\nb,2", &Options::new().header(true)).unwrap();
    assert_eq!((&*shown(&index), &*ids(&update(&index, "3,c"), "*")), ("b", "1 2 3"));
}

#[test]
fn a_null_clears_the_object_that_it_replaces() {
    let old = r#"{"id": 1, "home": {"city": "Oslo", "at": {"floor": 2}}, "homes": 3, "x": null, "x.1": 4}"#;
    let (index, _) = read(old, &by_id());
    let kept = |new| {
        let entries = update(&index, new).profile(1).unwrap().unwrap().entries;
        entries.into_iter().map(|entry| entry.name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(kept(r#"{"id": 1, "HOME": null}"#), "homes x.1");
    assert_eq!(kept(r#"{"id": 1, "home": {"at": null}}"#), "home.city homes x.1");
    assert_eq!(kept(r#"{"id": 1, "x": null, "x.1": 5}"#), "home.city home.at.floor homes x.1");
}

#[test]
fn a_merge_remembers_only_what_its_parts_agree_on() {
    for (one, other, open, meant) in
        [("13/2/2026", "2/13/2026", "3/4/2026", "2026-04-03"), ("2,5", "2.5", "1,234", "1.234")]
    {
        let merged = |cells: &[&str]| {
            let part = |(id, cell)| read(format!("id;x;y\n{id};{cell};a"), &by_id()).0;
            let parts = Vec::from_iter((5..).zip(cells).map(part));
            TagIndex::merge_with(&parts, &MergeOptions::stored_in(&parts).unwrap()).unwrap()
        };
        let new = format!("id;x\n2;{open}");
        for agreed in [[one, one], ["", one], [one, ""]] {
            assert_eq!(shown(&update(&merged(&agreed), &new)), meant);
        }
        for mixed in [[one, other, one], [other, one, one], [one, one, other]] {
            assert_refused(&merged(&mixed), &new, &format!("new.csv, line 2: `{open}`"));
        }
    }
}

#[test]
fn a_column_without_values_takes_any_comparison() {
    let (index, _) = read("id,x,l\n1,,", &by_id().list("l"));
    for query in ["x > 3", "x BETWEEN 2026-03-01 AND 2026-03-07", "l <= 2026-03-01"] {
        assert_eq!((&*ids(&index, query), &*ids(&index, &*format!("NOT {query}"))), ("", "1"));
    }
}
