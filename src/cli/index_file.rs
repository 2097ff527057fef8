//! Opens a file argument: one of our files, a dataset, or a data file to index on the fly.

use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use ewah::bitmap::Format;
use ewah::dataset::Location;
use ewah::filter::FilterFile;
use ewah::{Bitmap, Dataset, FileKind, FileProblem, Source, TagIndex};

use crate::cli::attempts::Attempts;
use crate::cli::failure::{Failure, Result, Usage};
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::{output, progress};

/// The bytes that [`FileKind::of`] needs.
const HEADER_BYTES: u64 = 32;

/// An input whose first bytes have been looked at.
pub struct Opened<'a> {
    input: &'a Input,
    /// What it holds, if it is one of our files.
    pub kind: Option<FileKind>,
    pub is_data: bool,
    /// A pipe cannot be opened again, so its first bytes are put back.
    reader: Chain<Cursor<Vec<u8>>, Box<dyn Read + Send>>,
}

/// An INDEX argument, ready to be asked.
pub enum Index {
    /// A file or a dataset, which each question opens as it is then.
    Stored(Location),
    /// What was read from a pipe, or built from data.
    InMemory(Dataset),
}

pub fn open(input: &Input) -> Result<Opened<'_>> {
    let is_dataset = input.is_dataset();
    if is_dataset || input.path().is_some_and(Path::is_dir) {
        let reader = Cursor::new(Vec::new()).chain(Box::new(io::empty()) as _);
        let kind = is_dataset.then_some(FileKind::Index);
        return Ok(Opened { input, kind, is_data: !is_dataset, reader });
    }
    let mut reader = input.open()?;
    let mut start = Vec::new();
    let read = reader.by_ref().take(HEADER_BYTES).read_to_end(&mut start);
    read.map_err(|error| Failure::at(input, error))?;
    let (kind, is_data) = (FileKind::of(&start).ok(), is_data(input, &start));
    Ok(Opened { input, kind, is_data, reader: Cursor::new(start).chain(reader) })
}

/// The index file or dataset at `path`, to be mapped.
#[allow(unsafe_code)]
pub fn mapped(path: &Path) -> Location {
    // SAFETY: ewah replaces a file by renaming, which leaves a mapping as it was, and the manual
    // asks other writers to do the same.
    unsafe { Location::from(path).mapped() }
}

impl Index {
    /// Runs `ask`, and runs it again if a commit takes a part from it. So it must not print answers.
    pub fn read<T>(&self, mut ask: impl FnMut(&Dataset) -> Result<T>) -> Result<T> {
        match self {
            Self::InMemory(index) => ask(index),
            Self::Stored(location) => {
                let mut attempts = Attempts::default();
                Dataset::read(location, |index| attempts.run(|| ask(index)))
            }
        }
    }

    /// The version of this moment, for a save, which runs again by itself if that loses a part.
    pub fn open(&self) -> Result<Dataset> {
        match self {
            Self::InMemory(index) => Ok(index.clone()),
            Self::Stored(location) => Ok(Dataset::open(location)?),
        }
    }

    /// One version with all its parts open, which no commit can disturb.
    pub fn load(&self) -> Result<Dataset> {
        self.read(|index| Ok(index.load()?.clone()))
    }
}

impl Opened<'_> {
    /// The index that the input holds, or one built from it if it is data.
    pub fn index_or_build(self, options: &InputOptions) -> Result<Index> {
        self.locate_or_build(options, mapped)
    }

    /// The same, for a command that stays open. No overwrite of the file can disturb a copy.
    pub fn copy_or_build(self, options: &InputOptions) -> Result<Index> {
        self.locate_or_build(options, |path| path.into())
    }

    fn locate_or_build(
        self,
        options: &InputOptions,
        locate: fn(&Path) -> Location,
    ) -> Result<Index> {
        let input = self.input;
        if self.is_data {
            let options = options.to_options()?;
            let stream = || Source::reader(input.to_string(), self.reader);
            let source =
                input.path().filter(|_| !input.is_stream()).map_or_else(stream, Source::path);
            let (index, summary) = progress::reading(&options, |reader| reader.read([source]))?;
            output::warn_of_data(&summary.warnings, 5)?;
            return Ok(Index::InMemory(index.into()));
        }
        let index = self.locate(locate)?;
        if options.needs_data_file() {
            // If it is no index after all, that is the better message.
            return index.read(|_| Err(Usage::OptionsForIndex(input.to_string()).into()));
        }
        Ok(index)
    }

    pub fn index(self) -> Result<Index> {
        self.locate(mapped)
    }

    fn locate(self, locate: fn(&Path) -> Location) -> Result<Index> {
        self.map_or_read(
            |path| Ok(Index::Stored(locate(path))),
            |bytes| Ok(Index::InMemory(TagIndex::from_bytes(bytes)?.into())),
        )
    }

    #[allow(unsafe_code)]
    pub fn filter(self) -> Result<FilterFile> {
        // SAFETY: as for an index.
        self.map_or_read(
            |path| Ok(unsafe { FilterFile::map(path) }?),
            |bytes| Ok(FilterFile::from_bytes(bytes)?),
        )
    }

    fn map_or_read<T>(
        mut self,
        map: impl FnOnce(&Path) -> Result<T>,
        from_bytes: impl FnOnce(Vec<u8>) -> Result<T>,
    ) -> Result<T> {
        if let Some(path) = self.input.path().filter(|_| !self.input.is_stream()) {
            return map(path);
        }
        let read = || {
            let mut bytes = Vec::new();
            self.reader.by_ref().take(HEADER_BYTES).read_to_end(&mut bytes)?;
            // Checked first, so that an endless stream of something else is not read to its end.
            FileKind::of(&bytes)?;
            self.reader.read_to_end(&mut bytes)?;
            from_bytes(bytes)
        };
        read().map_err(|failure| Failure::at(self.input, failure))
    }

    /// The bitmap that the input holds, checked in full.
    pub fn bitmap(self) -> Result<Bitmap> {
        Bitmap::read_whole(self.reader, Format::Ewah)
            .map_err(|error| Failure::at(self.input, error))
    }
}

/// An empty or `.ewi` file is more likely an index that went wrong than data.
fn is_data(input: &Input, start: &[u8]) -> bool {
    let extension = input.path().and_then(Path::extension);
    !start.is_empty()
        && !extension.is_some_and(|extension| extension.eq_ignore_ascii_case("ewi"))
        && FileKind::of(start).is_err_and(|error| matches!(error.problem(), FileProblem::NotOurs))
}
