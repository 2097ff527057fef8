//! Rows out of an index.

mod formats;
mod model;
mod properties;
mod round_trip;
mod spellings;
mod tiles;

use ewah::batch::{Batch, Values};
use ewah::index::RowOptions;
use ewah::{Id, TagIndex, Value};

/// An id, and each column's value or items.
type Row = (Id, Vec<Vec<Value>>);

fn batches(index: &TagIndex, query: &str, options: &RowOptions) -> Vec<Batch> {
    index.select(query).unwrap().rows(options).unwrap().map(Result::unwrap).collect()
}

fn rows_in(batches: &[Batch]) -> Vec<Row> {
    let mut rows = Vec::new();
    for batch in batches {
        let (ids, columns) = batch.columns().split_first().unwrap();
        for row in 0..batch.len() {
            let id = match ids.values() {
                Values::Unsigned(ids) => ids[row].unwrap().into(),
                Values::Texts(ids) => ids.get(row).unwrap().into(),
                other => panic!("ids are {other:?}"),
            };
            let cells = columns.iter().map(|column| {
                column.positions(row).filter_map(|position| column.values().get(position)).collect()
            });
            rows.push((id, cells.collect()));
        }
    }
    rows
}

fn names_in(batch: &Batch) -> Vec<&str> {
    batch.columns().iter().map(|column| column.name()).collect()
}
