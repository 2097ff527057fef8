//! Builds or updates an index from data files, inferring each column's kind.
//!
//! ```
//! use ewah::Source;
//! use ewah::ingest::{Options, Reader};
//!
//! let csv = "user,programmer,age\n1001,yes,31\n1002,no,45\n1003,yes,NA\n";
//! let options = Options::new().id("user");
//! let (index, summary) = Reader::new(&options).read([Source::reader("people", csv.as_bytes())])?;
//!
//! assert_eq!(summary.columns[1].kind, ewah::Kind::Int);
//! assert_eq!(index.select("programmer AND age < 40")?.count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Input is read once. Each column keeps its distinct texts and a small code for each cell; when
//! the input ends, the kind is inferred from those texts and each is parsed once. `docs/input.md`
//! gives the rules. [`Reader::read_parts`] does the same for input that is larger than memory.

mod assemble;
#[cfg(feature = "parquet")]
mod batches;
mod codes;
mod collect;
mod column;
mod column_options;
mod convention;
mod csv;
mod date_format;
mod dates;
mod dialect;
#[cfg(feature = "parquet")]
mod distributed;
mod epochs;
mod error;
mod events;
mod finish;
mod flags;
mod header;
mod held;
pub(crate) mod id_list;
mod infer;
mod items;
mod json;
mod location;
mod merge;
mod messages;
mod names;
mod notation;
mod numerals;
mod options;
mod pairs;
mod problem;
mod reader;
mod records;
mod remarks;
mod renames;
mod respelled_ids;
mod roles;
mod row_numbers;
mod rows;
mod scalar;
mod signature;
mod source;
mod spool;
mod stored;
mod summary;
mod table_problem;
mod task;
mod totals;
mod typed;
#[cfg(feature = "parquet")]
mod typed_column;
mod update;
mod workbook;

pub use date_format::DateFormat;
#[cfg(feature = "parquet")]
pub use distributed::{DistributedLoad, LoadedPart};
pub use error::IngestError;
pub use location::Location;
pub use notation::{Delimiter, Encoding, NotationError, Quoting};
pub use options::Options;
pub use problem::{Ambiguity, Problem};
pub use reader::Reader;
pub use spool::{PartOptions, PartProblem, Spool};
pub use summary::{ColumnSummary, Summary, Warning};
pub use table_problem::TableProblem;
pub use totals::LastRow;

pub use crate::io::other_format::OtherFormat;
pub use crate::sys::progress::{Progress, Stage};

/// The most bytes in one record of input: 16 MiB.
pub const MAX_RECORD_BYTES: usize = 16 << 20;

/// The most levels of objects within each other in a record.
pub const MAX_NESTING: usize = 32;

/// The most columns in the input.
pub const MAX_COLUMNS: usize = 65_535;
