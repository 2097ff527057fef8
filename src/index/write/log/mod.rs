//! Makes event logs: [`sort`] from staged records, and [`combine`] from other logs,
//! less their [`repeats`].

mod combine;
mod repeats;
mod sort;
#[cfg(test)]
mod tests;

pub(super) use combine::{LogPart, combine_logs};
pub use repeats::{ParseRepeatsError, Repeats};
pub(super) use repeats::{RepeatRules, find_repeats};
pub(super) use sort::sorted_log;
