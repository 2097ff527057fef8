//! New snapshots of an index: edited, merged or clustered.

mod apply;
mod cluster;
mod editor;
mod merge;
mod replay;
mod script;
#[cfg(all(test, feature = "ingest"))]
mod tests;
#[cfg(feature = "ingest")]
mod update;

#[cfg(feature = "ingest")]
pub(crate) use apply::Lists;
pub use editor::{Editor, ProfileEditor};
pub use merge::MergeOptions;
