//! Opens a file argument: one of our files, or a data file to index on the fly.

use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use ewah::bitmap::Format;
use ewah::filter::FilterFile;
use ewah::{Bitmap, FileKind, FileProblem, Source, TagIndex};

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

pub fn open(input: &Input) -> Result<Opened<'_>> {
    if input.path().is_some_and(Path::is_dir) {
        let reader = Cursor::new(Vec::new()).chain(Box::new(io::empty()) as _);
        return Ok(Opened { input, kind: None, is_data: true, reader });
    }
    let mut reader = input.open()?;
    let mut start = Vec::new();
    let read = reader.by_ref().take(HEADER_BYTES).read_to_end(&mut start);
    read.map_err(|error| Failure::at(input, error))?;
    let (kind, is_data) = (FileKind::of(&start).ok(), is_data(input, &start));
    Ok(Opened { input, kind, is_data, reader: Cursor::new(start).chain(reader) })
}

#[allow(unsafe_code)]
pub fn map(path: &Path) -> Result<TagIndex> {
    // SAFETY: ewah replaces a file by renaming, which leaves a mapping as it was, and the manual
    // asks other writers to do the same.
    Ok(unsafe { TagIndex::map(path) }?)
}

impl Opened<'_> {
    /// The index that the input holds, or one built from it if it is data.
    pub fn index_or_build(self, options: &InputOptions) -> Result<TagIndex> {
        self.load_or_build(options, map)
    }

    /// The same, for a command that stays open. No overwrite of the file can disturb a copy.
    pub fn copy_or_build(self, options: &InputOptions) -> Result<TagIndex> {
        self.load_or_build(options, |path| Ok(TagIndex::open(path)?))
    }

    fn load_or_build(
        self,
        options: &InputOptions,
        load: fn(&Path) -> Result<TagIndex>,
    ) -> Result<TagIndex> {
        let input = self.input;
        if self.is_data {
            let options = options.to_options()?;
            let stream = || Source::reader(input.to_string(), self.reader);
            let path = input.path().filter(|path| path.is_file() || path.is_dir());
            let source = path.map_or_else(stream, Source::path);
            let (index, summary) = progress::reading(&options, |reader| reader.read([source]))?;
            output::warn_of_data(&summary.warnings, 5)?;
            return Ok(index);
        }
        let index = self.map_or_read(load, |bytes| Ok(TagIndex::from_bytes(bytes)?))?;
        if options.needs_data_file() {
            return Err(Usage::OptionsForIndex(input.to_string()).into());
        }
        Ok(index)
    }

    pub fn index(self) -> Result<TagIndex> {
        self.map_or_read(map, |bytes| Ok(TagIndex::from_bytes(bytes)?))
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
        if let Some(path) = self.input.regular_file() {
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
