//! Headers that differ only in letter case.

use ewah::ingest::{Options, Reader};
use ewah::{Source, TagIndex};

use crate::{case, names, read, try_update, values};

fn by_id() -> Options {
    Options::new().id("id")
}

fn scores(index: &TagIndex, id: u64) -> [String; 2] {
    ["Score", "score_2"].map(|name| values(index, id, name))
}

#[test]
fn columns_match_by_exact_spelling_first() {
    let files = [case("headers.1.csv"), case("headers.2.csv")];
    let sources = files.iter().map(|file| Source::reader("data", &file[..]));
    let (together, _) = Reader::new(&by_id()).read(sources).unwrap();
    let (first, _) = read(&files[0], &by_id());
    let (updated, _) = try_update(&first, &files[1], &Options::new()).unwrap();
    for index in [together, updated] {
        assert_eq!([scores(&index, 1), scores(&index, 2)], [["5", "100"], ["6", "200"]]);
        let (index, _) = try_update(&index, "id,score\n1,7", &Options::new()).unwrap();
        assert_eq!(scores(&index, 1), ["5", "7"]);
        let error = try_update(&index, "id,SCORE\n1,7", &Options::new()).unwrap_err();
        assert!(error.to_string().contains("differ only in letter case"), "{error}");
    }
}

#[test]
fn keys_match_by_the_same_rule() {
    let (index, summary) = read(case("keycase.jsonl"), &by_id());
    assert_eq!(names(&summary)[..2], ["properties.email", "properties.Email_2"]);
    assert_eq!(values(&index, 2, "properties.Email_2"), "b@example.com");
    assert_eq!(values(&index, 2, "properties.email"), "");
}

#[test]
fn one_spelling_a_file_is_one_column() {
    let (index, _) = read("id,Address,address_2\n1,a,b", &by_id());
    let (index, _) = try_update(&index, "ID,address\n1,c", &Options::new()).unwrap();
    assert_eq!(["Address", "address_2"].map(|name| values(&index, 1, name)), ["c", "b"]);
}

#[test]
fn an_option_means_the_header_that_it_spells() {
    let (index, _) = read("id,ID\n5,7", &Options::new().id("ID"));
    assert_eq!(values(&index, 7, "id_2"), "5");
}

#[test]
fn a_file_with_twins_updates_its_own_index() {
    let csv = "ID,id,Score,score\n1,2,5,100";
    for options in [Options::new().id("ID"), Options::new().id("ID").columns(["score_2"])] {
        let (index, _) = try_update(&read(csv, &options).0, csv, &Options::new()).unwrap();
        assert_eq!((index.len(), values(&index, 1, "score_2")), (1, "100".into()));
    }
}

#[test]
fn a_row_that_spells_the_first_name_again_may_be_a_header() {
    let csv = "ResponseId,Q1\nResponse ID,Favourite colour?\nR_1,Red";
    crate::assert_stops(csv, &Options::new(), 2, "--header-rows");
}
