//! Replaces a file whole or not at all, one writer at a time: lock, write beside it, sync, rename.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::FileError;
use super::access::{check_writable, copy_access};
use super::destination::{Destination, Stream, folder_of};
use super::draft::Draft;

/// The sole right to replace a file. Dropping it leaves the file as it was.
pub(crate) struct Replacement {
    /// As the caller spelled it, for errors.
    name: PathBuf,
    output: Output,
}

enum Output {
    File {
        target: PathBuf,
        draft: Draft,
    },
    /// It has no contents to keep, so it needs no draft and no lock.
    Stream(Stream),
}

impl Replacement {
    /// Waits until no other writer, in this process or another, is replacing the file.
    pub(crate) fn begin(name: &Path) -> Result<Self, FileError> {
        let output = Output::begin(name).map_err(FileError::io(name))?;
        Ok(Self { name: name.to_owned(), output })
    }

    pub(crate) fn commit(self, bytes: &[u8]) -> Result<(), FileError> {
        self.commit_with(|file| file.write_all(bytes))
    }

    pub(crate) fn commit_with(
        self,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), FileError> {
        self.output.commit(write).map_err(FileError::io(&self.name))
    }
}

impl Output {
    fn begin(name: &Path) -> io::Result<Self> {
        let target = match Destination::of(name)? {
            Destination::Stream(stream) => return Ok(Self::Stream(stream)),
            Destination::File(target) => target,
        };
        check_writable(&target)?;
        let mut draft = Draft::take_turn(&target, name)?;
        // Whoever may write the file can now wait for this draft, or clear it if we are killed.
        copy_access(&target, draft.file())?;
        Ok(Self::File { target, draft })
    }

    fn commit(self, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let (target, mut draft) = match self {
            Self::Stream(stream) => return write(&mut stream.open()?),
            Self::File { target, draft } => (target, draft),
        };
        // Again, since making the contents may have taken a long time.
        check_writable(&target)?;
        copy_access(&target, draft.file())?;
        write(draft.file())?;
        draft.file().sync_all()?;
        draft.rename_to(&target)?;
        // This makes the rename outlast a power cut. Not every system can sync a folder, and the
        // file is whole either way.
        let _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}
