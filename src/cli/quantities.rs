//! Reads the rates, sizes, counts and durations that options take.

use std::num::NonZeroUsize;
use std::time::Duration;

use ewah::Dataset;
use indicatif::HumanCount;

#[derive(Debug, thiserror::Error)]
pub enum BadQuantity {
    #[error("give a rate above 0 and below 1, such as 0.01 for 1%")]
    Rate,
    #[error("give a number of bytes, or one with K, M, G or T after it, such as 256M")]
    Size,
    #[error("give a whole number from 1")]
    FromOne,
    #[error("give a whole number from 1 to {}", HumanCount(Dataset::MAX_PARTS as u64))]
    Parts,
    #[error("give a whole number with s, m, h or d after it, such as 30m or 7d")]
    Duration,
}

pub fn rate(text: &str) -> Result<f64, BadQuantity> {
    text.parse().ok().filter(|&rate| rate > 0.0 && rate < 1.0).ok_or(BadQuantity::Rate)
}

/// Units are powers of 1,024, as for `sort`, however they are spelled: `256M`, `1.5gb`, `2 GiB`.
pub fn size(text: &str) -> Result<u64, BadQuantity> {
    let size = parse_size::Config::new().with_binary().parse_size(text);
    size.map_err(|_| BadQuantity::Size)
}

pub fn from_one(text: &str) -> Result<NonZeroUsize, BadQuantity> {
    text.parse().map_err(|_| BadQuantity::FromOne)
}

pub fn parts(text: &str) -> Result<NonZeroUsize, BadQuantity> {
    from_one(text).ok().filter(|parts| parts.get() <= Dataset::MAX_PARTS).ok_or(BadQuantity::Parts)
}

pub fn duration(text: &str) -> Result<Duration, BadQuantity> {
    ewah::index::Funnel::parse_window(text).ok_or(BadQuantity::Duration)
}
