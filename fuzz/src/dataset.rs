//! Compares a dataset with one index of the same data.

use ewah::index::{EventListing, RowFormat, RowOptions, Rows, Selection};
use ewah::{Dataset, TagIndex};

/// Panics unless `dataset` verifies, and has the schema, the rows and the events of `index`.
pub fn assert_holds(dataset: &Dataset, index: &TagIndex) {
    dataset.verify().unwrap();
    let schema = index.schema().unwrap();
    assert_eq!(dataset.schema().unwrap(), schema);
    assert_eq!((dataset.len(), dataset.event_count()), (index.len(), index.event_count()));

    let sides = [dataset.select("*").unwrap(), index.select("*").unwrap()];
    let [found, expected] = sides.each_ref().map(|side| rows(side, &RowOptions::new()));
    assert_eq!(found, expected);
    if schema.events.is_some() {
        let events = |side: &Selection| side.events("*", &EventListing::new()).ok().map(lines);
        assert_eq!(events(&sides[0]), events(&sides[1]));
    }
}

/// The members' rows, sorted, or `None` if they are refused.
pub fn rows(members: &Selection, options: &RowOptions) -> Option<Vec<String>> {
    members.rows(options).ok().and_then(lines)
}

fn lines(rows: Rows) -> Option<Vec<String>> {
    let mut json = Vec::new();
    rows.write_to(&mut json, RowFormat::JsonLines).ok()?;
    let mut lines = Vec::from_iter(str::from_utf8(&json).unwrap().lines().map(String::from));
    lines.sort();
    Some(lines)
}
