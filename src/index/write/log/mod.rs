//! Makes event logs: [`sort`] from staged records, and [`combine`] from other logs,
//! less their [`repeats`] and their [`strays`].

mod combine;
mod repeats;
mod sort;
mod strays;
#[cfg(test)]
mod tests;

pub(super) use combine::{LogPart, combine_logs};
pub(super) use repeats::{RepeatRules, find_repeats, mask_of};
pub(super) use sort::sorted_log;
pub(crate) use strays::{Load, Strays, find_strays};
