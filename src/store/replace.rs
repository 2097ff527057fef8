//! Replaces a file whole or not at all: write beside it, sync, rename.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::FileError;

/// A file that will take the place of another. Dropping it leaves the other as it was.
pub(crate) struct Replacement {
    target: PathBuf,
    draft: tempfile::NamedTempFile,
}

impl Replacement {
    pub(crate) fn begin(target: &Path) -> Result<Self, FileError> {
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().make_in(folder_of(target), create);
        Ok(Self { target: target.to_owned(), draft: draft.map_err(FileError::io(target))? })
    }

    pub(crate) fn commit(mut self, bytes: &[u8]) -> Result<(), FileError> {
        let commit = || -> io::Result<()> {
            self.draft.write_all(bytes)?;
            self.draft.as_file().sync_all()?;
            self.draft.persist(&self.target)?;
            Ok(())
        };
        commit().map_err(FileError::io(&self.target))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
