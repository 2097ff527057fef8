//! The container that all our files share: header, sections, checksums, mapping, atomic replace.
//!
//! `docs/file-format.md` gives the layout.

mod bytes;
mod container;
mod error;
mod packed;
mod record;
mod replace;
#[cfg(feature = "serde")]
pub(crate) mod serde;

pub(crate) use bytes::{Bytes, make_room, open_regular};
pub use container::FileKind;
pub(crate) use container::{Container, ContainerWriter, Need, Region, SectionId};
pub use error::{Damage, FileError, FileProblem};
pub(crate) use packed::{Packed, Strings, lower_bound};
pub(crate) use record::{Record, RecordWriter};
pub(crate) use replace::Replacement;
