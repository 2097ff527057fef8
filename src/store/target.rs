//! The one rule for which files an output may replace.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::access::check_writable;
use super::destination::Destination;
use super::{Container, FileError, FileKind};
use crate::bitmap::Format;
use crate::{ErrorCategory, Setting, Vocabulary};

/// A column of numbers under one of these names is a valid list, but more likely someone's data.
const TABLE_EXTENSIONS: [&str; 6] = ["csv", "tsv", "json", "jsonl", "ndjson", "parquet"];

/// A path that a user gave for output, to be checked before anything is saved there.
///
/// It passes if it is no input, and is absent, empty, a stream, or in the format being written.
/// It never passes within a dataset.
///
/// ```
/// use ewah::{Content, Target};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("profiles.csv");
///
/// std::fs::write(&path, "id,age\n1001,31\n")?;
/// assert!(Target::new(&path, Content::Index).check().is_err());
/// assert!(Target::new(&path, Content::Index).force(true).check().is_ok());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a target does nothing until it is checked"]
pub struct Target {
    path: PathBuf,
    content: Content,
    inputs: Vec<PathBuf>,
    force: bool,
}

/// What is to be written to a [`Target`]. It prints as a noun with its article.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A [`TagIndex`](crate::TagIndex).
    Index,
    /// A [`Filter`](crate::filter::Filter) of any kind.
    Filter,
    /// A set of integers.
    Bitmap(Format),
    /// CSV, JSON or Parquet. A file of that kind may be someone's data, so only force replaces it.
    Table,
}

/// Why a [`Target`] is not to be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// It is one of the inputs.
    #[non_exhaustive]
    IsInput {
        /// That input, as it was given.
        input: PathBuf,
    },
    /// It is, or may be, a data file.
    #[non_exhaustive]
    MayBeData {
        /// The target.
        path: PathBuf,
    },
    /// It holds something other than what is to be written.
    #[non_exhaustive]
    OtherContent {
        /// The target.
        path: PathBuf,
        /// What was to be written.
        content: Content,
    },
    /// It is a dataset's folder, or lies in one. Force does not help.
    #[non_exhaustive]
    InDataset {
        /// The folder.
        dataset: PathBuf,
    },
    /// It is a URL, where only a dataset can be written.
    Url,
    /// It cannot be looked at or written, with or without force.
    #[error(transparent)]
    File(#[from] FileError),
}

impl TargetError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::File(error) => error.category(),
            Self::IsInput { .. }
            | Self::MayBeData { .. }
            | Self::OtherContent { .. }
            | Self::InDataset { .. }
            | Self::Url => ErrorCategory::BadQuery,
        }
    }

    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::IsInput { input } => format!(
                "the output would overwrite the input, {}; give {} another path, or add {}",
                input.display(),
                words.name(Setting::Output),
                words.name(Setting::Force)
            ),
            Self::MayBeData { path } => format!(
                "{} exists and may be someone's data; give {} another path, or add {} to \
                 overwrite it",
                path.display(),
                words.name(Setting::Output),
                words.name(Setting::Force)
            ),
            Self::OtherContent { path, content } => format!(
                "{} exists and is not {content}; give {} another path, or add {} to overwrite it",
                path.display(),
                words.name(Setting::Output),
                words.name(Setting::Force)
            ),
            Self::InDataset { dataset } => format!(
                "{} is a dataset, in which no file can be written or changed on its own; name the \
                 whole dataset to edit it, or give {} a path outside it",
                dataset.display(),
                words.name(Setting::Output)
            ),
            Self::Url => format!(
                "only a dataset can be written to a URL; give {} a local path, and upload the file",
                words.name(Setting::Output)
            ),
            Self::File(error) => error.to_string(),
        }
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

impl Target {
    /// The path at which `content` is to be written.
    pub fn new(path: impl Into<PathBuf>, content: Content) -> Self {
        Self { path: path.into(), content, inputs: Vec::new(), force: false }
    }

    /// Adds a file that the output is made from. It is recognized under any name or link.
    pub fn input(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(path.into());
        self
    }

    /// Whether any file that can be written may be replaced.
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Applies the rule. It reads the header of one of our files, and all of a set in another format.
    ///
    /// # Errors
    ///
    /// If the target breaks the rule, is read-only or a folder, or is in a folder that does not exist.
    pub fn check(&self) -> Result<(), TargetError> {
        let (path, failed) = (&self.path, FileError::io(&self.path));
        check_outside_datasets(path)?;
        let destination = Destination::of(path).map_err(&failed)?;
        if let Destination::File(file) = &destination {
            check_outside_datasets(file)?;
            check_writable(file).map_err(&failed)?;
        }
        let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if self.force || !has_contents {
            return Ok(());
        }
        for input in &self.inputs {
            // Comparing opens both, and opening a pipe would disturb it.
            if input.is_file() && same_file::is_same_file(input, path).unwrap_or(false) {
                return Err(TargetError::IsInput { input: input.clone() });
            }
        }
        match destination {
            Destination::Stream(_) => Ok(()),
            _ if self.may_be_data() => Err(TargetError::MayBeData { path: path.clone() }),
            _ if self.holds_same_content().map_err(&failed)? => Ok(()),
            _ => Err(TargetError::OtherContent { path: path.clone(), content: self.content }),
        }
    }

    fn may_be_data(&self) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        let is_table = TABLE_EXTENSIONS.iter().any(|table| extension.eq_ignore_ascii_case(table));
        match self.content {
            Content::Table => true,
            Content::Bitmap(format) => format.is_text() && is_table,
            Content::Index | Content::Filter => false,
        }
    }

    fn holds_same_content(&self) -> io::Result<bool> {
        let file = File::open(&self.path)?;
        let expected = match self.content {
            Content::Index => FileKind::Index,
            Content::Filter => FileKind::Filter,
            Content::Bitmap(Format::Ewah) => FileKind::Bitmap,
            Content::Bitmap(format) => return Ok(format.accepts(BufReader::new(file))),
            Content::Table => return Ok(false),
        };
        // The header alone, so that a damaged file can be built again.
        let mut header = Vec::new();
        file.take(Container::HEADER_BYTES).read_to_end(&mut header)?;
        Ok(FileKind::of(&header).is_ok_and(|kind| kind == expected))
    }

    /// Whether `path` is a device, a pipe or a descriptor such as `/dev/stdout`. Saving writes to
    /// such a path as a stream, so nothing there is replaced, and it cannot be edited.
    pub fn is_stream(path: impl AsRef<Path>) -> bool {
        matches!(Destination::of(path.as_ref()), Ok(Destination::Stream(_)))
    }
}

/// Refuses a URL, a dataset's folder, and whatever lies in one.
#[cfg(feature = "dataset")]
pub(crate) fn check_outside_datasets(path: &Path) -> Result<(), TargetError> {
    use super::dataset_names::{dataset_around, split_url};

    if split_url(path).is_some() {
        return Err(TargetError::Url);
    }
    dataset_around(path).map_or(Ok(()), |dataset| Err(TargetError::InDataset { dataset }))
}

#[cfg(not(feature = "dataset"))]
fn check_outside_datasets(_: &Path) -> Result<(), TargetError> {
    Ok(())
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index => write!(f, "{:#}", FileKind::Index),
            Self::Filter => write!(f, "{:#}", FileKind::Filter),
            Self::Bitmap(format) => write!(f, "a set in the {format} format"),
            Self::Table => f.write_str("a table"),
        }
    }
}
