//! Changes to profiles, from an editor or from data files.

mod apply;
mod batches;
mod editor;
mod event_columns;
mod events;
mod partial;
mod rename;
mod replay;
mod script;
#[cfg(test)]
mod tests;
mod update;

pub(crate) use apply::Lists;
pub use editor::{Editor, ProfileEditor};
pub use events::EventEditor;
pub use partial::Rejected;
