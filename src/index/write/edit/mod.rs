//! Changes to profiles, from an editor or from data files.

mod apply;
mod batches;
mod editor;
mod replay;
mod script;
#[cfg(all(test, feature = "ingest"))]
mod tests;
#[cfg(feature = "ingest")]
mod update;

#[cfg(feature = "ingest")]
pub(crate) use apply::Lists;
pub use editor::{Editor, ProfileEditor};
