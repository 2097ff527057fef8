//! Turns the library's errors into the package's exceptions.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::iter::successors;
use std::path::Path;
use std::str::FromStr;

use ewah::dataset::DatasetProblem;
use ewah::ingest::{IngestError, Problem};
use ewah::{ErrorCategory, FileError, FileProblem, IndexError};
use pyo3::prelude::*;

use crate::keywords::KEYWORDS;

mod exceptions {
    pyo3::import_exception!(pyewah.errors, AccessError);
    pyo3::import_exception!(pyewah.errors, ArgumentTypeError);
    pyo3::import_exception!(pyewah.errors, DamagedFileError);
    pyo3::import_exception!(pyewah.errors, DataError);
    pyo3::import_exception!(pyewah.errors, InternalError);
    pyo3::import_exception!(pyewah.errors, InterruptedWaitError);
    pyo3::import_exception!(pyewah.errors, LimitError);
    pyo3::import_exception!(pyewah.errors, NotFoundError);
    pyo3::import_exception!(pyewah.errors, QueryError);
    pyo3::import_exception!(pyewah.errors, StorageError);
    pyo3::import_exception!(pyewah.errors, SupersededError);
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// An exception, which any error of the library converts into. Making one needs no GIL.
#[derive(Debug)]
pub struct Failure(PyErr);

impl Failure {
    pub fn request(message: impl Display) -> Self {
        Self(exceptions::QueryError::new_err(message.to_string()))
    }

    pub fn wrong_type(message: impl Display) -> Self {
        Self(exceptions::ArgumentTypeError::new_err(message.to_string()))
    }

    pub fn data(message: impl Display) -> Self {
        Self(exceptions::DataError::new_err(message.to_string()))
    }

    pub fn limit(message: impl Display) -> Self {
        Self(exceptions::LimitError::new_err(message.to_string()))
    }

    pub fn internal(message: impl Display) -> Self {
        Self(exceptions::InternalError::new_err(message.to_string()))
    }

    /// Whether a signal cut short the wait for another writer, before anything was written.
    pub fn is_interrupted_wait(&self, py: Python<'_>) -> bool {
        self.0.is_instance_of::<exceptions::InterruptedWaitError>(py)
    }

    /// An error about the file at `path`, which does not name that file itself.
    pub fn at(path: &Path, category: ErrorCategory, error: &(dyn Error + 'static)) -> Self {
        Self::of(category, format!("{}: {error}", path.display()), error)
    }

    fn of(category: ErrorCategory, message: String, error: &(dyn Error + 'static)) -> Self {
        Self(match category {
            ErrorCategory::BadQuery => exceptions::QueryError::new_err(message),
            ErrorCategory::BadData => exceptions::DataError::new_err(message),
            ErrorCategory::DamagedFile => exceptions::DamagedFileError::new_err(message),
            ErrorCategory::Limit => exceptions::LimitError::new_err(message),
            ErrorCategory::Io => {
                successors(Some(error), |&error| error.source())
                    .find_map(storage_exception)
                    .unwrap_or(exceptions::StorageError::new_err)(message)
            }
            // A job is cancelled only by an exception, which is raised in place of this.
            _ => exceptions::InternalError::new_err(message),
        })
    }
}

/// The exception for one of an error's causes, if that has its own.
fn storage_exception(cause: &(dyn Error + 'static)) -> Option<fn(String) -> PyErr> {
    let kind = match as_file_error(cause).map(FileError::problem) {
        Some(FileProblem::Dataset(DatasetProblem::Superseded)) => {
            return Some(exceptions::SupersededError::new_err);
        }
        Some(FileProblem::Dataset(DatasetProblem::NoDataset)) => ErrorKind::NotFound,
        _ => cause.downcast_ref::<io::Error>()?.kind(),
    };
    match kind {
        ErrorKind::Interrupted => Some(exceptions::InterruptedWaitError::new_err),
        ErrorKind::NotFound => Some(exceptions::NotFoundError::new_err),
        ErrorKind::PermissionDenied => Some(exceptions::AccessError::new_err),
        _ => None,
    }
}

/// The errors that wrap a file's show it in their own place, so it is none of their causes.
fn as_file_error<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a FileError> {
    let of_index = match error.downcast_ref().map(IngestError::problem) {
        Some(Problem::Index(error)) => Some(error),
        _ => error.downcast_ref(),
    };
    match of_index {
        Some(IndexError::File(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}

/// Reads the value of a keyword.
pub fn parse<T: FromStr<Err: Display>>(keyword: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| Failure::request(format!("{keyword}={text:?}: {error}")))
}

impl From<PyErr> for Failure {
    fn from(exception: PyErr) -> Self {
        Self(exception)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::of(ErrorCategory::Io, error.to_string(), &error)
    }
}

impl From<arrow_schema::ArrowError> for Failure {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::data(error)
    }
}

macro_rules! failures {
    ($message:ident $arguments:tt: $($Error:ty),+) => {$(
        impl From<$Error> for Failure {
            fn from(error: $Error) -> Self {
                Self::of(error.category(), error.$message $arguments, &error)
            }
        }
    )+};
}

failures!(message_in(KEYWORDS):
    ewah::IdListError,
    ewah::IndexError,
    ewah::TargetError,
    ewah::arrow::ColumnarError,
    ewah::index::WriteRowsError,
    ewah::ingest::IngestError
);
failures!(to_string():
    ewah::FileError,
    ewah::bitmap::FormatError,
    ewah::bitmap::PositionTooLarge,
    ewah::filter::FilterError,
    ewah::index::Cancelled,
    ewah::index::ExportError,
    ewah::query::SyntaxError
);
