//! Replaces a file whole or not at all: write beside it, sync, rename.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::FileError;
use super::bytes::not_regular;

/// A file that will take the place of another. Dropping it leaves the other as it was.
pub(crate) struct Replacement {
    /// As the caller spelled it, for errors.
    name: PathBuf,
    /// Where any symbolic links in the name lead.
    target: PathBuf,
    draft: tempfile::NamedTempFile,
}

impl Replacement {
    pub(crate) fn begin(name: &Path) -> Result<Self, FileError> {
        let begin = || {
            // A rename would remove a device or a pipe, and cut a link off from its file.
            let target = match name.metadata() {
                Ok(old) if old.is_file() => name.canonicalize()?,
                Ok(_) => return Err(not_regular()),
                Err(_) => name.to_owned(),
            };
            let create = |path: &Path| File::create_new(path);
            let draft = tempfile::Builder::new().make_in(folder_of(&target), create)?;
            Ok(Self { name: name.to_owned(), target, draft })
        };
        begin().map_err(FileError::io(name))
    }

    pub(crate) fn commit(self, bytes: &[u8]) -> Result<(), FileError> {
        self.commit_with(|file| file.write_all(bytes))
    }

    pub(crate) fn commit_with(
        mut self,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let commit = || -> io::Result<()> {
            // Before any byte is written, so that a private file's contents are never exposed.
            if let Ok(old) = self.target.metadata() {
                self.draft.as_file().set_permissions(old.permissions())?;
            }
            write(self.draft.as_file_mut())?;
            self.draft.as_file().sync_all()?;
            self.draft.persist(&self.target)?;
            // This makes the rename outlast a power cut. Not every system can sync a folder, and
            // the file is whole either way.
            let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
            Ok(())
        };
        commit().map_err(FileError::io(&self.name))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
