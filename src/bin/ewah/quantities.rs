//! Reads the rates, sizes and counts that options take.

use std::num::NonZeroUsize;

#[derive(Debug, thiserror::Error)]
pub enum BadQuantity {
    #[error("give a rate above 0 and below 1, such as 0.01 for 1%")]
    Rate,
    #[error("give a number of bytes, or one with K, M, G or T after it, such as 256M")]
    Size,
    #[error("give a whole number from 1")]
    FromOne,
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
