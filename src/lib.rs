//! EWAH compressed bitmaps and a tag index on top of them.

#[cfg(target_endian = "big")]
compile_error!("ewah reads its little-endian files in place, so it needs a little-endian target");

pub mod bitmap;
pub mod index;
#[cfg(feature = "ingest")]
pub mod ingest;
pub mod query;
mod simd;
mod store;
mod value;

pub use bitmap::Bitmap;
pub use index::{IndexError, TagIndex};
pub use query::{Query, attr, tag};
pub use simd::InstructionSet;
pub use store::{Damage, FileError, FileKind, FileProblem};
pub use value::{Date, Decimal, Id, Kind, ParseValueError, Time, Value};
