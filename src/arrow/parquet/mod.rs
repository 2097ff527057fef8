//! Parquet files, through the `parquet` crate's Arrow reader and writer.

mod pages;
mod pandas;
mod plan;
mod reader;
mod writer;

pub use reader::ParquetReader;
pub use writer::ParquetWriter;
