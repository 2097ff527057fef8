//! EWAH compressed bitmaps, and a tag index that answers "which users are programmers, wear glasses
//! and have long hair?" over hundreds of millions of profiles in milliseconds.
//!
//! # Filter profiles
//!
//! ```
//! use ewah::{TagIndex, attr, tag};
//!
//! let mut builder = TagIndex::builder();
//! builder.add(1001, ["programmer", "glasses"])?.set("age", 31)?;
//! builder.add(1002, ["programmer"])?.set("age", 45)?;
//! let index = builder.build()?;
//!
//! assert_eq!(index.select("programmer AND NOT glasses")?.count(), 1);
//!
//! // A query built from values never mistakes a user's text for syntax.
//! let audience = index.select(tag("programmer") & attr("age").between(25, 35))?;
//! assert!(audience.contains(1001)?);
//! # Ok::<(), ewah::IndexError>(())
//! ```
//!
//! [`TagIndex::save`] writes a file that other processes [`open`](TagIndex::open) or
//! [`map`](TagIndex::map).
//!
//! # Ask what they did
//!
//! ```
//! use ewah::{Date, TagIndex};
//!
//! let day: Date = "2026-03-01".parse()?;
//! let mut builder = TagIndex::builder();
//! builder.event(1001)?.set("time", day)?.set("event", "purchase")?.set("amount", 600)?;
//! builder.event(1002)?.set("time", day)?.set("event", "view")?;
//! let index = builder.build()?;
//!
//! assert_eq!(index.select("SUM(amount WHERE event = purchase) > 500")?.count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The module [`index`] lists what else an index and its audiences can do. `ingest` builds one from
//! CSV, JSON, Parquet or Excel files, and `dataset` keeps one in many parts, in a folder or on S3.
//!
//! # Combine sets of integers
//!
//! ```
//! use ewah::Bitmap;
//!
//! let mut signed_up = Bitmap::new();
//! signed_up.insert_range(0..1_000_000_000);
//! let churned = Bitmap::from([7, 3, 500]);
//!
//! assert_eq!((&signed_up - &churned).len(), 999_999_997);
//! ```
//!
//! # Remember billions of strings approximately
//!
//! ```
//! use ewah::filter::{BloomFilter, Filter};
//!
//! let mut taken = BloomFilter::new(1_000_000, 0.001)?;
//! taken.insert("张三")?;
//!
//! assert!(taken.contains("张三") && !taken.contains("李四"));
//! # Ok::<(), ewah::filter::FilterError>(())
//! ```
//!
//! For exact answers, `bulk` counts and intersects the lines of files that are larger than memory.
//!
//! # Features
//!
//! All are on by default. Without any, the crate has the bitmap, the index and the filters.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | The `ewah` command |
//! | `parallel` | Large jobs on several [`Threads`], through rayon |
//! | `ingest` | The `ingest` module, which indexes data files |
//! | `dataset` | The `dataset` module: an index in many parts |
//! | `cloud` | Datasets on S3 |
//! | `bulk` | The `bulk` module, for files larger than memory |
//! | `decompress` | `Source`, which reads gzip and zstd. `ingest` and `bulk` turn it on |
//! | `arrow` | The `arrow` module: a [`Batch`] to and from Arrow record batches |
//! | `parquet` | Parquet files, in and out |
//! | `roaring` | Roaring's portable files, as a [`Format`](bitmap::Format) |
//! | `serde` | `Serialize` and `Deserialize` for [`Bitmap`], [`Query`], [`TagIndex`], filters, ids, values and results, and structs as rows |

// Has docs.rs mark each item with the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(target_endian = "big")]
compile_error!("ewah reads its little-endian files in place, so it needs a little-endian target");

// The command names the library as any other program does.
#[cfg(feature = "cli")]
extern crate self as ewah;

#[cfg(feature = "arrow")]
pub mod arrow;
pub mod batch;
pub mod bitmap;
#[cfg(feature = "bulk")]
pub mod bulk;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "dataset")]
pub mod dataset;
mod error;
pub mod filter;
pub mod index;
#[cfg(feature = "ingest")]
pub mod ingest;
mod io;
pub mod query;
mod store;
mod sys;
mod value;

pub use batch::Batch;
pub use bitmap::{BitSet, Bitmap};
#[cfg(feature = "dataset")]
pub use dataset::Dataset;
pub use error::{ErrorCategory, Setting, Vocabulary};
pub use index::{IndexError, TagIndex};
#[cfg(feature = "ingest")]
pub use ingest::id_list::{FoundIds, IdList, IdListError, IdListProblem};
pub use io::lines::{LineBatch, LineError, Lines};
#[cfg(feature = "decompress")]
pub use io::source::Source;
pub use query::{Query, attr, tag};
pub use store::{
    Content, Damage, FileError, FileKind, FileProblem, Followed, Target, TargetError,
    abandon_saves, on_save_wait,
};
pub use sys::simd::InstructionSet;
pub use sys::threads::Threads;
pub use value::{
    AttributeSchema, Date, Decimal, EventSchema, Id, IdMatching, IdSchema, Kind, ParseValueError,
    Schema, Time, TimeZone, Value,
};

/// Compiles and runs the Rust examples of the README and the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/bitmap.md")]
#[doc = include_str!("../docs/describing.md")]
#[doc = include_str!("../docs/editing.md")]
#[doc = include_str!("../docs/events.md")]
#[doc = include_str!("../docs/filters.md")]
#[doc = include_str!("../docs/formats.md")]
#[doc = include_str!("../docs/funnels.md")]
#[doc = include_str!("../docs/portrait.md")]
#[doc = include_str!("../docs/queries.md")]
#[doc = include_str!("../docs/recipes.md")]
#[doc = include_str!("../docs/services.md")]
mod manual {}

/// The same, for the pages that need features.
#[cfg(all(doctest, feature = "parquet", feature = "serde"))]
#[doc = include_str!("../docs/campaigns.md")]
#[doc = include_str!("../docs/data-formats.md")]
#[doc = include_str!("../docs/datasets.md")]
#[doc = include_str!("../docs/errors.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/measures.md")]
#[doc = include_str!("../docs/rows.md")]
mod manual_with_features {}
