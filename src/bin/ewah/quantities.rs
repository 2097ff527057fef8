//! Reads the rates and sizes that options take.

#[derive(Debug, thiserror::Error)]
pub enum BadQuantity {
    #[error("give a rate above 0 and below 1, such as 0.01 for 1%")]
    Rate,
}

pub fn rate(text: &str) -> Result<f64, BadQuantity> {
    text.parse().ok().filter(|&rate| rate > 0.0 && rate < 1.0).ok_or(BadQuantity::Rate)
}
