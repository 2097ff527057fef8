//! Writes rows to a sink or a file, in a format of the caller's choice.

use std::io::{self, Write};
use std::path::Path;

use super::{CsvWriter, JsonLinesWriter, Rows};
#[cfg(feature = "parquet")]
use crate::arrow::{ColumnarError, ParquetWriter};
use crate::index::IndexError;
use crate::store::Replacement;
use crate::{ErrorCategory, FileError, Vocabulary};

/// A format that [`Rows`] can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowFormat {
    /// CSV that is safe to open in a spreadsheet, as a [`CsvWriter`] writes it.
    Csv,
    /// CSV with all text [as it is](CsvWriter::raw).
    RawCsv,
    /// As a [`JsonLinesWriter`] writes it.
    JsonLines,
    /// As a [`ParquetWriter`] writes it.
    #[cfg(feature = "parquet")]
    Parquet,
}

impl RowFormat {
    /// The format that a file's extension stands for, in any letter case: `csv`; `jsonl`, `ndjson`
    /// or `json`; `parquet` or `pq`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "jsonl" | "ndjson" | "json" => Some(Self::JsonLines),
            #[cfg(feature = "parquet")]
            "parquet" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// Why [`Rows`] could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteRowsError {
    /// The rows could not be read from the index.
    #[error(transparent)]
    Index(#[from] IndexError),
    /// The file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Parquet cannot hold them.
    #[cfg(feature = "parquet")]
    #[error(transparent)]
    Parquet(ColumnarError),
    /// The sink failed.
    #[error("cannot write the rows: {0}")]
    Write(#[from] io::Error),
}

impl WriteRowsError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::Index(error) => error.category(),
            Self::File(error) => error.category(),
            #[cfg(feature = "parquet")]
            Self::Parquet(error) => error.category(),
            Self::Write(_) => ErrorCategory::Io,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Index(error) => error.message_in(words),
            _ => self.to_string(),
        }
    }
}

#[cfg(feature = "parquet")]
impl From<ColumnarError> for WriteRowsError {
    fn from(error: ColumnarError) -> Self {
        match error {
            ColumnarError::Io(error) => Self::Write(error),
            error => Self::Parquet(error),
        }
    }
}

impl Rows {
    /// Writes the rows to `sink`, a batch at a time, and flushes it.
    ///
    /// ```
    /// use ewah::index::{RowFormat, RowOptions};
    ///
    /// let mut builder = ewah::TagIndex::builder();
    /// builder.profile(1001)?.set("city", "Oslo")?;
    /// let rows = builder.build()?.select("*")?.rows(&RowOptions::new())?;
    ///
    /// let mut csv = Vec::new();
    /// rows.write_to(&mut csv, RowFormat::Csv)?;
    /// assert_eq!(csv, b"id,city\n1001,Oslo\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the index is damaged, or the sink fails.
    pub fn write_to(
        self,
        sink: impl Write + Send,
        format: RowFormat,
    ) -> Result<(), WriteRowsError> {
        match format {
            RowFormat::Csv | RowFormat::RawCsv => {
                let mut writer = CsvWriter::new(sink).raw(format == RowFormat::RawCsv);
                for batch in self {
                    writer.write(&batch?)?;
                }
                writer.finish()?;
            }
            RowFormat::JsonLines => {
                let mut writer = JsonLinesWriter::new(sink);
                for batch in self {
                    writer.write(&batch?)?;
                }
                writer.finish()?;
            }
            #[cfg(feature = "parquet")]
            RowFormat::Parquet => {
                let mut writer = ParquetWriter::new(sink);
                for batch in self {
                    writer.write(&batch?)?;
                }
                writer.finish()?;
            }
        }
        Ok(())
    }

    /// Writes the rows to `path`, which holds either what it did before or all of them, whatever
    /// fails. It replaces any file, so check a path that a user gave with a [`Target`](crate::Target).
    ///
    /// # Errors
    ///
    /// If the index is damaged, or the file cannot be written.
    pub fn save(self, path: impl AsRef<Path>, format: RowFormat) -> Result<(), WriteRowsError> {
        // The replacement knows only errors of its own file, so any other is kept aside.
        let mut cause = None;
        let saved = Replacement::begin(path.as_ref())?.commit_with(|file| {
            self.write_to(file, format).map_err(|error| match error {
                WriteRowsError::Write(error) => error,
                other => {
                    cause = Some(other);
                    io::ErrorKind::Other.into()
                }
            })
        });
        saved.map_err(|error| cause.unwrap_or(error.into()))
    }
}
