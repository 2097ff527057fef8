//! Parquet files, through the `parquet` crate's Arrow reader and writer.

mod hybrid;
mod list_sizes;
mod page_sizes;
mod pages;
mod pandas;
mod plan;
mod reader;
mod row_sizes;
mod writer;

pub(crate) use reader::Footer;
pub use reader::ParquetReader;
pub use writer::ParquetWriter;
