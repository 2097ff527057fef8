//! The limits of `docs/limits.md`, in capped memory. Those of syntax alone are in `tests/query`, and
//! those of data files in `tests/ingest`.

mod allocator;
mod combinations;
mod id_sets;
mod long_lists;
mod long_queries;
mod long_runs;
mod nesting;
#[path = "../index/repair.rs"]
mod repair;
mod stated_rows;
mod unique_text;

const MIB: usize = 1 << 20;
