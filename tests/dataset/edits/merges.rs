//! Merges of indexes and datasets, and changes of the number of parts.

use ewah::dataset::Destination;
use ewah::index::{MergeOptions, Repeats};
use ewah::ingest::{Options, Reader};
use ewah::{Dataset, IndexError, Kind, TagIndex};
use fastrand::Rng;

use super::random::{self, describe, pick};
use super::{assert_same, contents, csv, ids_in, in_parts, parts_of, read};

fn merged(
    sources: &[Dataset],
    parts: usize,
    options: &MergeOptions,
) -> Result<Dataset, IndexError> {
    Dataset::merge_with(sources, parts.try_into().unwrap(), options, &Destination::memory())
}

fn source(rng: &mut Rng, has_ids: bool, has_event_ids: bool) -> Option<TagIndex> {
    let (text, options) = random::profiles(rng, has_ids);
    let mut index = Reader::new(&options).read(csv(&text)).ok()?.0;
    if rng.bool() {
        let (text, options) = random::events(rng, has_event_ids);
        index = Reader::new(&options).update(&index, csv(&text)).ok()?.0;
    }
    let mut edit = index.edit();
    edit.delete(rng.u64(1..25)).tag_matching("nobody", "NOT *").unwrap();
    if rng.bool() { edit.apply().ok() } else { Some(index) }
}

/// Of several conflicts or clashes, parts may meet another first than one index.
fn reason(error: &IndexError) -> String {
    let text = describe(error);
    let is_one_of_many = ["two values", "two different events"].iter().any(|it| text.contains(it));
    if is_one_of_many { "they disagree".into() } else { text }
}

#[test]
fn any_mix_of_sources_merges_as_indexes_do() {
    let cases = 120;
    let mut successes = 0;
    for case in 0..cases {
        let (rng, context) = (&mut Rng::with_seed(case), format!("case {case}"));
        let (has_ids, has_event_ids) = (rng.u8(..4) > 0, rng.bool());
        let indexes = (0..rng.usize(1..5)).filter_map(|_| source(rng, has_ids, has_event_ids));
        let indexes = Vec::from_iter(indexes);
        let counts = [1, 1, 2, 3, 4, 7, 40];
        let datasets = Vec::from_iter(indexes.iter().map(|it| in_parts(it, pick(rng, &counts))));
        let (last_wins, repeats) = (rng.u8(..4) > 0, pick(rng, &[Repeats::Stop, Repeats::Skip]));
        let [of_indexes, of_datasets] =
            [MergeOptions::stored_in(&indexes), MergeOptions::stored_in(&datasets)]
                .map(|stored| stored.unwrap().last_wins(last_wins).repeats(repeats));
        let found = merged(&datasets, pick(rng, &counts), &of_datasets);
        match (found, TagIndex::merge_with(&indexes, &of_indexes)) {
            (Ok(dataset), Ok(index)) => {
                assert_same(&dataset, &index, &context);
                successes += 1;
            }
            (found, expected) => {
                let [found, expected] =
                    [found.err(), expected.err()].map(|it| it.as_ref().map(reason));
                // A dataset settles all kinds before it looks at any value.
                let is_of_kinds = |it: &String| it.contains("do not fit beside");
                let has_two_faults = found.as_ref().is_some_and(is_of_kinds)
                    && expected.as_ref().is_some_and(|it| !is_of_kinds(it));
                assert!(found == expected || has_two_faults, "{context}: {found:?}, {expected:?}");
            }
        }
    }
    assert!(successes > cases / 4, "{successes}");
}

#[test]
fn parts_keep_the_order_of_rows_and_only_their_own_tags() {
    let rows = (1..=3000).rev().map(|id| format!("{id},mail{id}@example.org,t{}\n", id % 1500));
    let text = format!("user,mail,likes\n{}", String::from_iter(rows));
    let index = read(&text, &Options::new().id("user").tags("likes"));
    let dataset = in_parts(&index, 37);
    for part in parts_of(&dataset) {
        let ids = Vec::from_iter(part.select("*").unwrap().ids().map(Result::unwrap));
        assert!(ids.is_sorted_by(|a, b| a > b) && part.tags().unwrap().len() <= ids.len());
    }
    assert_same(&dataset.with_parts(5.try_into().unwrap()).unwrap(), &index, "");
}

#[test]
fn a_fixed_schema_holds_for_all_sources() {
    let options = Options::new().id("user");
    let loose = read("user,age\n1,30\n2,40\n", &options);
    let fixed = read("user,age\n3,50\n", &options.clone().schema(loose.schema().unwrap()));
    let wider = read("user,age\n4,0.5\n", &options);
    let merge = |other| merged(&[in_parts(&fixed, 2), in_parts(other, 3)], 4, &Default::default());
    for other in [&fixed, &loose] {
        assert_same(&merge(other).unwrap(), &TagIndex::merge([&fixed, other]).unwrap(), "");
    }
    let expected = TagIndex::merge([&fixed, &wider]).unwrap_err();
    assert_eq!(merge(&wider).unwrap_err().to_string(), expected.to_string());
}

#[test]
fn numbering_goes_on_after_a_deleted_last_row() {
    let mut edit = read("age\n1\n2\n3\n", &Options::new()).edit();
    edit.delete(3);
    let index = in_parts(&edit.apply().unwrap(), 4).to_index().unwrap();
    let (index, _) = Reader::new(&Options::new()).update(&index, csv("age\n9\n")).unwrap();
    assert_eq!(index.select("@id = 4 AND age = 9").unwrap().count(), 1);
}

#[test]
fn decimals_that_outgrow_one_part_become_floats_in_all() {
    let [near, far] = [0, 1].map(|part| ids_in(part, 2).next().unwrap());
    let indexes = [format!("user,n\n{near},0.25\n"), format!("user,n\n{far},{}\n", 10_i64.pow(18))]
        .map(|text| read(&text, &Options::new().id("user")));
    let dataset = merged(&indexes.each_ref().map(Dataset::from), 2, &MergeOptions::default());
    let index = TagIndex::merge(&indexes).unwrap();
    assert!(contents(&index)[0].contains("Float"));
    assert_same(&dataset.unwrap(), &index, "");
}

#[test]
fn floats_widen_a_merge_only_if_one_is_left() {
    let of = |rows: &str| read(&format!("user,n\n{rows}"), &Options::new().id("user"));
    let (floats, ints, decimals) = (of("1,1.5e-30\n2,2.5e-30\n"), of("1,5\n3,6\n"), of("2,0.25\n"));
    let options = MergeOptions::default().last_wins(true);
    for (indexes, kind) in [
        (vec![&floats, &ints, &decimals], Kind::Decimal),
        (vec![&ints, &floats, &floats, &of("1,5\n2,6\n")], Kind::Int),
        (vec![&floats, &ints], Kind::Float),
        (vec![&decimals, &ints, &floats], Kind::Float),
    ] {
        let index = TagIndex::merge_with(indexes.iter().copied(), &options).unwrap();
        assert_eq!(index.attribute("n").unwrap().unwrap().kind(), kind);
        let sources = Vec::from_iter(indexes.iter().map(|it| in_parts(it, 2)));
        assert_same(&merged(&sources, 3, &options).unwrap(), &index, "");
    }
}

#[test]
fn an_error_names_the_folder_of_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["user,age\n1,30\n2,40\n", "user,age\n2,41\n"]
        .map(|text| in_parts(&read(text, &Options::new().id("user")), 3));
    let path = folder.path().join("april");
    second.save(&path).unwrap();
    let sources = [first, Dataset::open(&path).unwrap()];
    let error = merged(&sources, 2, &MergeOptions::default()).unwrap_err().to_string();
    assert!(error.starts_with(&format!("{}: profile", path.display())), "{error}");
    let error = merged(&sources, Dataset::MAX_PARTS + 1, &MergeOptions::default()).unwrap_err();
    assert!(matches!(error, IndexError::TooManyParts { .. }));
}

#[test]
fn an_index_of_format_version_1_divides_as_it_merges() {
    let old =
        TagIndex::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/index/version-1/clustered.ewi"))
            .unwrap();
    assert_eq!(old.format_version(), 1);
    assert_same(&in_parts(&old, 3), &TagIndex::merge([&old]).unwrap(), "");
}
