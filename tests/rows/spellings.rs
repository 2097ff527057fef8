//! Several spellings of one value.

use ewah::index::{Facet, MergeOptions, RowOptions};
use ewah::{Source, TagIndex};

use crate::{batches, rows_in};

fn codes(spellings: &[(u64, &str)]) -> TagIndex {
    let mut builder = TagIndex::builder();
    builder.last_wins(true);
    for &(id, spelling) in spellings {
        builder.profile(id).unwrap().set("code", spelling).unwrap();
    }
    builder.build().unwrap()
}

fn texts(index: &TagIndex) -> Vec<String> {
    index.verify().unwrap();
    let rows = rows_in(&batches(index, "*", &RowOptions::new()));
    rows.iter().flat_map(|row| &row.1[0]).map(ToString::to_string).collect()
}

fn holds(index: &TagIndex, text: &str) -> bool {
    index.as_bytes().windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

#[test]
fn they_match_each_other_and_count_as_one() {
    let index = codes(&[(1, "aB3x"), (2, "Ab3X"), (3, "ab3x")]);
    let matches = index.select("code = AB3X").unwrap();
    let facets = matches.facet(&Facet::by(["code"])).unwrap().map(Result::unwrap);
    let counts = Vec::from_iter(facets.map(|row| (row.bins[0].to_string(), row.count)));
    assert_eq!(counts, [("aB3x".to_owned(), 3)]);
    assert_eq!(texts(&index), ["aB3x", "Ab3X", "ab3x"]);
}

#[test]
fn a_spelling_leaves_the_file_with_its_last_profile() {
    const SPELLINGS: [&str; 3] = ["SeCret", "sEcRET", "SECRET"];
    let mut builder = TagIndex::builder();
    for (id, spelling) in (0_u64..).zip(SPELLINGS) {
        let mut profile = builder.add(id, [spelling]).unwrap();
        profile.set("code", spelling).unwrap().push("list", spelling).unwrap();
    }
    let index = builder.build().unwrap();
    for (id, deleted) in (0_u64..).zip(SPELLINGS) {
        let mut editor = index.edit();
        editor.delete(id);
        let edited = editor.apply().unwrap();
        for spelling in SPELLINGS {
            assert_eq!(holds(&edited, spelling), spelling != deleted);
        }
        assert!(texts(&edited).iter().eq(SPELLINGS.iter().filter(|&&it| it != deleted)));
    }
}

#[test]
fn a_later_spelling_replaces_a_single_value() {
    let built = codes(&[(1, "OsLo"), (2, "oslO"), (1, "OSLO")]);
    let parts = [&codes(&[(1, "OsLo"), (2, "oslO")]), &codes(&[(1, "OSLO")])];
    for index in [built, TagIndex::merge_with(parts, &MergeOptions::default()).unwrap()] {
        assert_eq!(texts(&index), ["OSLO", "oslO"]);
        assert!(!holds(&index, "OsLo"));
    }
}

#[test]
fn an_item_that_is_added_again_keeps_its_spelling() {
    let options = ewah::ingest::Options::new().id("id").list("skills");
    let reader = || ewah::ingest::Reader::new(&options);
    let source = |text: &'static str| [Source::reader("skills.csv", text.as_bytes())];
    let (index, _) = reader().read(source("id,skills\n1,Rust\n2,RUST\n")).unwrap();
    let (index, _) = reader().append(&index, source("id,skills\n2,rust\n3,rUst\n")).unwrap();
    assert_eq!(texts(&index), ["Rust", "RUST", "rUst"]);
}

#[test]
fn a_tag_keeps_each_members_spelling_through_edits() {
    let mut index = TagIndex::builder().build().unwrap();
    for (id, spelling) in [(1_u64, "Vip"), (2, "VIP"), (3, "vip")] {
        let mut editor = index.edit();
        editor.profile(id).tag(spelling);
        index = editor.apply().unwrap();
    }
    assert_eq!(texts(&index), ["Vip", "VIP", "vip"]);
    let mut editor = index.edit();
    editor.profile(1).untag("vip");
    assert_eq!(texts(&editor.apply().unwrap()), ["VIP", "vip"]);
}
