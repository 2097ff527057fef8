//! Edits, updates and merges of a dataset give what they give on one index.

mod locality;
mod merges;
mod random;
mod sequences;
mod whole;

use ewah::index::{Attribute, EventListing, RowFormat};
use ewah::ingest::{Options, Reader};
use ewah::{Dataset, Source, TagIndex};

fn csv(text: &str) -> [Source<'_>; 1] {
    [Source::reader("input.csv", text.as_bytes())]
}

fn read(text: &str, options: &Options) -> TagIndex {
    Reader::new(options).read(csv(text)).unwrap().0
}

fn in_parts(index: &TagIndex, parts: usize) -> Dataset {
    Dataset::from(index).with_parts(parts.try_into().unwrap()).unwrap()
}

fn parts_of(dataset: &Dataset) -> Vec<&TagIndex> {
    (0..dataset.part_count()).map(|number| dataset.part(number).unwrap().unwrap()).collect()
}

/// The first ids from 1 that lie in this one of so many parts.
fn ids_in(part: usize, parts: usize) -> impl Iterator<Item = u64> {
    (1..).filter(move |&id| ewah::Id::from(id).part(parts) == part)
}

/// All that an index holds, as lines that do not depend on the order of its rows.
fn contents(index: &TagIndex) -> Vec<String> {
    let lower = |names: Vec<&str>| names.join(" ").to_lowercase();
    let mut lines = vec![
        format!("{:?}", index.schema().unwrap()),
        format!("fixed: {}, clustered: {}", index.has_fixed_schema(), index.is_clustered()),
        format!("tags: {}", lower(index.tags().unwrap())),
        format!("saved: {}", lower(index.saved_tags().unwrap())),
        format!("{:?}", Options::stored_in(index).unwrap()),
        format!("{:?}", Options::stored_for_events(index).unwrap()),
    ];
    for it in index.attributes().unwrap() {
        let counts = (it.profiles(), it.distinct_values());
        lines.push(format!("{:?}: {counts:?}, declared: {}", it.name(), it.is_declared()));
    }
    let everyone = index.select("*").unwrap();
    let mut ids = Vec::from_iter(everyone.ids().map(Result::unwrap));
    ids.sort();
    lines.extend(index.profiles(&ids).unwrap().iter().map(|profile| format!("{profile:?}")));
    if index.schema().unwrap().events.is_some() {
        let mut text = Vec::new();
        let events = everyone.events("*", &EventListing::new()).unwrap();
        events.write_to(&mut text, RowFormat::Csv).unwrap();
        let mut events = Vec::from_iter(String::from_utf8(text).unwrap().lines().map(String::from));
        // Stable, so that each profile's events stay in their order.
        events.sort_by_key(|line| line.split(',').next().map(String::from));
        lines.extend(events);
    }
    lines
}

#[track_caller]
fn assert_same(dataset: &Dataset, index: &TagIndex, context: &str) {
    let parts = parts_of(dataset);
    for (number, part) in parts.iter().enumerate() {
        part.verify().unwrap();
        let mut ids = Vec::from_iter(part.select("*").unwrap().ids().map(Result::unwrap));
        ids.retain(|id| id.part(parts.len()) != number);
        assert_eq!(ids, [], "{context}");
    }
    // Asked where it is, since a merge into one index would mend what the parts disagree on.
    let facts = |attributes: Vec<Attribute>| {
        let each = |it: &Attribute| (it.name().to_owned(), it.profiles(), it.distinct_values());
        Vec::from_iter(attributes.iter().map(each))
    };
    assert_eq!(dataset.schema().unwrap(), index.schema().unwrap(), "{context}");
    let [found, expected] = [dataset.attributes(), index.attributes()].map(|it| facts(it.unwrap()));
    assert_eq!(found, expected, "{context}");

    let (found, expected) = (contents(&dataset.to_index().unwrap()), contents(index));
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found, expected, "{context}");
    }
    assert_eq!(found.len(), expected.len(), "{context}");
}
