//! Batches as Arrow record batches, and as Parquet files.
//!
//! A [`Batch`](crate::Batch) converts from and to a [`RecordBatch`] with `TryFrom`. Both directions
//! copy the values. The Arrow crates are re-exported, so that a program can use the same versions.
//!
//! ```
//! use std::sync::Arc;
//!
//! use ewah::Batch;
//! use ewah::arrow::RecordBatch;
//! use ewah::arrow::arrow_array::{ArrayRef, Int16Array};
//! use ewah::batch::Values;
//!
//! let ages: ArrayRef = Arc::new(Int16Array::from(vec![Some(31), None]));
//! let batch = Batch::try_from(&RecordBatch::try_from_iter([("age", ages)])?)?;
//! assert_eq!(batch.columns()[0].values(), &Values::Ints(vec![Some(31), None]));
//!
//! assert_eq!(RecordBatch::try_from(&batch)?.num_rows(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod export;
mod flatten;
mod float;
mod leaf;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "parquet")]
mod stream;

pub use arrow_array::{self, RecordBatch};
pub use arrow_buffer;
pub use arrow_schema;
pub use error::ColumnarError;

#[cfg(feature = "parquet")]
pub(crate) use self::parquet::Footer as ParquetFooter;
#[cfg(feature = "parquet")]
pub use self::parquet::{ParquetReader, ParquetWriter};
#[cfg(feature = "parquet")]
pub(crate) use stream::StreamReader;

/// The most text in one column of one batch, which is what Arrow's `Utf8` can hold.
const MAX_TEXT_BYTES: usize = i32::MAX as usize;
