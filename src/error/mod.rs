//! What all errors share: a category, and a way to name settings in the caller's own words.

mod category;
mod setting;
mod vocabulary;

pub use category::ErrorCategory;
pub use setting::Setting;
pub use vocabulary::Vocabulary;
