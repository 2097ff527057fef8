//! Changes to profiles, from an editor or from data files.

mod apply;
mod batches;
mod by_part;
mod editable;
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
mod whole;

pub(crate) use apply::Lists;
pub use editable::Editable;
pub(crate) use editable::Revisable;
pub use editor::{Editor, ProfileEditor};
pub use events::EventEditor;
pub use partial::Rejected;
pub(crate) use whole::Whole;
