//! Rows or events that are read once.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ewah::index::{self, IdType, RowFormat};
use ewah::{Content, Target, TimeZone};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::table::Table;
use crate::work::{lock, quick};

#[pyclass(frozen, module = "pyewah._core")]
pub struct Rows {
    /// `None` while a call is reading them, and after one that failed or read them all.
    unread: Mutex<Option<Unread>>,
    id_type: IdType,
    zone: Option<TimeZone>,
}

struct Unread {
    rows: index::Rows,
    is_whole: bool,
}

impl Rows {
    pub fn new(rows: index::Rows, id_type: IdType, zone: Option<TimeZone>) -> Self {
        Self { unread: Mutex::new(Some(Unread { rows, is_whole: true })), id_type, zone }
    }

    /// All the rows as one table.
    pub fn collect(&self) -> Result<Table> {
        let mut rows = self.take_whole()?;
        let mut table = self.read(&mut rows)?.expect("there is at least one batch");
        while let Some(more) = self.read(&mut rows)? {
            table.append(more);
        }
        Ok(table)
    }

    fn read(&self, rows: &mut index::Rows) -> Result<Option<Table>> {
        let Some(batch) = rows.next().transpose()? else { return Ok(None) };
        Table::of_batch(&self.id_type.convert(batch), self.zone.as_ref()).map(Some)
    }

    fn take_whole(&self) -> Result<index::Rows> {
        let unread = lock(&self.unread).take_if(|unread| unread.is_whole);
        unread.map(|unread| unread.rows).ok_or_else(used)
    }
}

#[pymethods]
impl Rows {
    fn read_next(&self, py: Python<'_>) -> Result<Option<Table>> {
        let mut rows = lock(&self.unread).take().ok_or_else(used)?.rows;
        let table = quick(py, |_| self.read(&mut rows))?;
        *lock(&self.unread) = Some(Unread { rows, is_whole: false });
        Ok(table)
    }

    fn read_all(&self, py: Python<'_>) -> Result<Table> {
        quick(py, |_| self.collect())
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        to: Option<&str>,
        raw: bool,
        force: bool,
    ) -> Result {
        let format = match format(&path, to)? {
            RowFormat::Csv if raw => RowFormat::RawCsv,
            format => format,
        };
        quick(py, |_| {
            Target::new(&path, Content::Table).force(force).check()?;
            Ok(self.take_whole()?.save(&path, format)?)
        })
    }
}

fn format(path: &Path, to: Option<&str>) -> Result<RowFormat> {
    let format = match to {
        Some("csv") => Some(RowFormat::Csv),
        Some("jsonl") => Some(RowFormat::JsonLines),
        Some("parquet") => Some(RowFormat::Parquet),
        Some(_) => None,
        None => RowFormat::of_path(path),
    };
    format.ok_or_else(|| {
        Failure::request(
            "give to=\"csv\", \"jsonl\" or \"parquet\", or a path with such an extension",
        )
    })
}

/// An end of the rows here would pass for all of them.
fn used() -> Failure {
    Failure::request(
        "the stream has been read, is being read or has failed; ask for the rows again",
    )
}
