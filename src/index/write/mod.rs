//! Makes index files.
//!
//! Input is gathered in [`stage`], and [`encode`] turns that into an index. An [`edit`] encodes its
//! changes as a small index, and [`combine`] then writes one file from several, as it does for a
//! [`merge`] and for [`cluster`].

mod builder;
mod cluster;
pub(crate) mod combine;
pub(crate) mod divide;
pub(crate) mod edit;
mod encode;
mod event_options;
mod faults;
mod form;
pub(crate) mod log;
mod merge;
pub(crate) mod rounds;
pub(crate) mod stage;

#[cfg(feature = "serde")]
pub(super) use builder::attributes_of;
pub use builder::{Builder, EventBuilder, ProfileBuilder};
pub(super) use builder::{named, value_of};
pub use edit::{Editable, Editor, EventEditor, ProfileEditor, Rejected};
pub use event_options::EventOptions;
pub use merge::MergeOptions;
