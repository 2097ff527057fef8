//! Profiles read back from the index, against the table that they came from.

use ewah::index::Shape;
use ewah::{TagIndex, Value};
use fastrand::Rng;

use crate::large::{self, TILE};
use crate::random::{self, IdForm};
use crate::table::Table;

fn reads_back(table: &Table, index: &TagIndex, rows: &[usize]) {
    let profiles = index.profiles(rows.iter().map(|&row| &table.ids[row])).unwrap();
    assert_eq!(profiles.len(), rows.len());
    for (&row, profile) in rows.iter().zip(profiles) {
        let profile = profile.unwrap();
        assert_eq!(profile.id, table.ids[row]);
        let (mut found, mut tags) = (Vec::new(), Vec::new());
        for entry in profile.entries {
            if let Some(column) = table.columns.iter().find(|column| column.name == entry.name) {
                assert_eq!(entry.shape, column.shape);
                found.push((
                    &column.name,
                    Vec::from_iter(entry.values.iter().map(|v| column.key_of(v))),
                ));
            } else {
                assert_eq!((entry.shape, entry.values), (Shape::One, vec![Value::Flag(true)]));
                tags.push(table.column("").key_of(&entry.name.into()));
            }
        }
        let (loose, named): (Vec<_>, _) = table.columns.iter().partition(|c| c.name.is_empty());
        let expected = named.iter().map(|column| (&column.name, column.keys_of_row(row)));
        assert_eq!(
            found,
            Vec::from_iter(expected.filter(|entry| !entry.1.is_empty())),
            "row {row}"
        );
        assert_eq!(tags, Vec::from_iter(loose.iter().flat_map(|tags| tags.keys_of_row(row))));
    }
}

#[test]
fn every_kind_comes_back() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let table = random::table(70, IdForm::ALL[seed as usize % 4], rng);
        let index = table.index_with_repeated_ids(rng);
        reads_back(&table, &index, &Vec::from_iter((0..70).rev().chain([3, 3])));
        assert!(
            index.profiles(random::strangers(&table, rng)).unwrap().iter().all(Option::is_none)
        );
    }
}

#[test]
fn profiles_come_back_from_every_tile() {
    let (table, index) = &*large::SHARED;
    reads_back(table, index, &[2 * TILE, 0, TILE - 1, TILE, 9001, table.ids.len() - 1]);
}
