//! The index against oracles, and against bad queries and bad files.
//!
//! `table` and `filter` model the data and the queries without using the index; `random` makes both.

mod check;
mod errors;
mod faults;
mod files;
mod filter;
mod format;
mod large;
mod random;
mod repair;
mod sqlite;
mod table;

use ewah::TagIndex;
use ewah::index::{Builder, IndexError};

/// The index of the profiles that `fill` adds.
fn index_of(fill: impl FnOnce(&mut Builder) -> Result<(), IndexError>) -> TagIndex {
    let mut builder = TagIndex::builder();
    fill(&mut builder).unwrap();
    builder.build().unwrap()
}
