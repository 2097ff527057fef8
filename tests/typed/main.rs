//! Typed data on its way in: batches, Rust values, structs and schemas.

mod batches;
mod fixed;
mod natives;
mod reports;
mod schemas;
mod structs;

use ewah::batch::{Batch, BatchError, CellError, Column, Values};
use ewah::{Id, IndexError, TagIndex};

/// A batch of these columns, whose `id` counts from `first`.
fn batch(first: u64, columns: impl IntoIterator<Item = Column>) -> Batch {
    let mut columns = Vec::from_iter(columns);
    let ids = (first..).take(columns[0].len()).map(Some).collect();
    columns.insert(0, Column::new("id", Values::Unsigned(ids)));
    Batch::new(columns).unwrap()
}

fn texts<const N: usize>(texts: [&str; N]) -> Values {
    Values::Texts(texts.into_iter().map(Some).collect())
}

fn decimals<const N: usize>(units: [i128; N], scale: u8) -> Values {
    Values::Decimals { units: units.map(Some).into(), scale }
}

/// How a profile's values of an attribute print, joined by `|`.
fn shown(index: &TagIndex, id: impl Into<Id>, attribute: &str) -> String {
    let profile = index.profile(id).unwrap().unwrap();
    let entries = profile.entries.iter().filter(|entry| entry.name == attribute);
    let values: Vec<_> = entries.flat_map(|it| &it.values).map(ToString::to_string).collect();
    values.join("|")
}

/// Each attribute's name, kind, scale and shape.
fn forms(index: &TagIndex) -> Vec<String> {
    let attributes = index.schema().unwrap().attributes.into_iter();
    attributes.map(|it| format!("{} {} {} {:?}", it.name, it.kind, it.scale, it.shape)).collect()
}

fn cell_error<T: std::fmt::Debug>(outcome: Result<T, IndexError>) -> CellError {
    match outcome {
        Err(IndexError::Batch(BatchError::Cell(error))) => error,
        other => panic!("{other:?}"),
    }
}
