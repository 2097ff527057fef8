//! Lists multiply, so a small index can have a cross-tab that fits in no memory.

use ewah::index::Facet;
use ewah::{IndexError, TagIndex};

use crate::MIB;
use crate::allocator::within;

fn with_items(profiles: u64, items: u32) -> TagIndex {
    let mut builder = TagIndex::builder();
    for id in 0..profiles {
        let mut profile = builder.profile(id).unwrap();
        profile.set("n", 1).unwrap();
        for item in 0..items {
            profile.push("list", item.to_string()).unwrap();
        }
    }
    builder.build().unwrap()
}

#[test]
fn a_cross_tab_of_lists_is_counted_or_refused_in_any_memory() {
    let pairs = || Facet::by(["list"; 2]);
    for (index, facet, rows) in [
        (with_items(1, 700), pairs(), 700 * 700),
        (with_items(1, 700), pairs().top(1), 1),
        (with_items(1, 70), Facet::by(["list"; 3]), 70 * 70 * 70),
        (with_items(1, 500), pairs().sum("n").lift(true), 500 * 500),
        (with_items(300, 100), pairs().sum("n"), 100 * 100),
    ] {
        let count = || Ok(index.select("*")?.facet(&facet)?.len());
        assert!(matches!(within(12 * MIB, count), Err(IndexError::OutOfMemory { .. })));
        for mebibytes in [20, 30, 45, 70, 100] {
            match within(mebibytes * MIB, count) {
                Ok(found) => assert_eq!(found, rows),
                Err(error) => assert!(matches!(error, IndexError::OutOfMemory { .. })),
            }
        }
        assert_eq!(within(200 * MIB, count).unwrap(), rows);
    }
}

#[test]
fn the_totals_of_many_measures_are_asked_for_too() {
    let names = Vec::from_iter((0..100).map(|number| format!("n{number}")));
    let mut builder = TagIndex::builder();
    let mut profile = builder.profile(1).unwrap();
    for name in &names {
        profile.set(name, 1).unwrap().push("list", name.as_str()).unwrap();
    }
    let everyone = builder.build().unwrap().select("*").unwrap();
    let pairs = || Facet::by(["list"; 2]);
    within(12 * MIB, || {
        assert_eq!(everyone.facet(&pairs().sum("n0")).unwrap().len(), 100 * 100);
        let refused = everyone.facet(&names.iter().fold(pairs(), Facet::sum));
        assert!(matches!(refused, Err(IndexError::OutOfMemory { .. })));
    });
}
