//! Makes event logs: [`sort`] from staged records, and [`combine`] from other logs.

mod combine;
mod sort;
#[cfg(test)]
mod tests;

pub(super) use combine::{LogPart, combine_logs};
pub(super) use sort::sorted_log;
