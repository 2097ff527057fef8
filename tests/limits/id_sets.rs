//! A bitmap of ids costs its words in a query, however many ids it holds.

use std::collections::BTreeSet;

use ewah::query::ids;
use ewah::{Bitmap, Id, Query, TagIndex};

use crate::MIB;
use crate::allocator::within;

/// An index that had these ids, and then lost every seventh. Also returns the others.
fn index_with(all: &[Id]) -> (TagIndex, Vec<Id>) {
    let mut builder = TagIndex::builder();
    for id in all {
        builder.profile(id).unwrap();
    }
    let (mut editor, mut kept) = (builder.build().unwrap().edit(), Vec::new());
    for (row, id) in all.iter().enumerate() {
        if row % 7 == 3 {
            editor.delete(id);
        } else {
            kept.push(id.clone());
        }
    }
    (editor.apply().unwrap(), kept)
}

#[test]
fn a_set_picks_its_ids_from_every_form_of_id_map() {
    let mut huge = Bitmap::new();
    huge.insert_range(0..1 << 40);
    huge.remove(1005);
    let sets = [huge, Bitmap::full(), Bitmap::new(), Bitmap::from([0, 3, 1003, 1010, 1 << 50])];
    let maps: [fn(u64) -> Id; 7] = [
        |row| row.into(),
        |row| (row + 1000).into(),
        |row| (row + Bitmap::LIMIT - 100).into(),
        |row| (u64::MAX - 299 + row).into(),
        |row| (row * 5).into(),
        |row| (row * 1003 % 2000).into(),
        |row| if row % 2 == 0 { row.into() } else { format!("u{row}").into() },
    ];
    for map in maps {
        let (index, kept) = index_with(&Vec::from_iter((0..300).map(map)));
        for set in &sets {
            let is_in = |id: &&Id| id.as_u64().is_some_and(|id| set.contains(id));
            let expected = Vec::from_iter(kept.iter().filter(is_in).cloned());
            let known = BTreeSet::from_iter(expected.iter().filter_map(Id::as_u64));
            within(8 * MIB, || {
                let audience = index.select(ids(set)).unwrap();
                assert!(audience.ids().map(Result::unwrap).eq(expected.iter().cloned()));
                assert!(kept.iter().all(|id| audience.contains(id).unwrap() == is_in(&id)));
                assert_eq!(index.explain(ids(set)).unwrap().count(), expected.len() as u64);
                let others = index.select(!ids(set)).unwrap().count();
                assert_eq!(others, (kept.len() - expected.len()) as u64);

                let unknown = set.iter().filter(|id| !known.contains(id)).map(|id| id.to_string());
                let reported = audience.unknown_values().map(|unknown| unknown.unwrap().value);
                assert_eq!(reported.len() as u64, set.len() - known.len() as u64);
                assert!(reported.take(50).eq(unknown.take(50)));
            });
        }
    }
}

#[test]
fn a_set_is_the_same_query_as_its_list() {
    let set = Bitmap::from([1, 5, 70, 200, 201]);
    let mut inner = set.iter();
    _ = (inner.next(), inner.next_back());
    for (query, text) in [
        (ids(&set), "@id IN (1, 5, 70, 200, 201)"),
        (ids(set.clone()), "@id IN (1, 5, 70, 200, 201)"),
        (ids(inner), "@id IN (5, 70, 200)"),
        (ids(set.range(2..6)), "@id = 5"),
        (ids(set.range(300..)), "@id IN ()"),
        (ids(set.iter().rev().take(2)), "@id IN (201, 200)"),
    ] {
        assert_eq!(query.to_string(), text);
        assert!(query == Query::parse(text).unwrap() && query.mentions_ids());
    }
}

#[test]
fn a_query_that_could_not_be_read_back_is_not_written() {
    let huge = ids(Bitmap::full());
    within(MIB, || assert!(Query::parse(&huge.to_string()).is_err()));
    #[cfg(feature = "serde")]
    {
        let of_length = |bytes| ewah::attr("x").eq("v".repeat(bytes - "x = ".len()));
        for query in [huge, of_length(Query::MAX_TEXT_BYTES + 1)] {
            let error = serde_json::to_string(&query).unwrap_err();
            assert!(error.to_string().contains("could not be read back"), "{error}");
        }
        assert!(serde_json::to_writer(std::io::sink(), &of_length(Query::MAX_TEXT_BYTES)).is_ok());
    }
}
