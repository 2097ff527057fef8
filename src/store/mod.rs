//! The container that all our files share: header, sections, checksums, mapping, atomic replace.
//!
//! `docs/file-format.md` gives the layout.

mod access;
mod bytes;
mod container;
#[cfg(feature = "dataset")]
pub(crate) mod dataset_names;
#[cfg(feature = "dataset")]
mod dataset_problem;
mod destination;
mod draft;
mod error;
mod followed;
mod packed;
mod record;
mod replace;
#[cfg(feature = "serde")]
pub(crate) mod serde;
mod splice;
mod target;

#[cfg(feature = "dataset")]
pub(crate) use access::{check_writable, copy_access};
pub(crate) use bytes::{Bytes, make_room, open_regular};
pub use container::FileKind;
pub(crate) use container::{Container, ContainerWriter, Need, Region, SectionId};
#[cfg(feature = "dataset")]
pub use dataset_problem::DatasetProblem;
#[cfg(feature = "dataset")]
pub(crate) use destination::folder_of;
pub use draft::{abandon_saves, on_save_wait};
pub use error::{Damage, FileError, FileProblem, Refusal};
pub use followed::Followed;
pub(crate) use packed::{Packed, PackedSlice, Strings, lower_bound};
pub(crate) use record::{Record, RecordWriter};
pub(crate) use replace::Replacement;
pub(crate) use splice::Splice;
#[cfg(feature = "dataset")]
pub(crate) use target::check_outside_datasets;
pub use target::{Content, Target, TargetError};
