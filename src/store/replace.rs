//! Replaces a file whole or not at all, one writer at a time: lock, write beside it, sync, rename.
//!
//! The draft is the lock. Its name follows from the target's, and the writer that holds the system's
//! lock on it has the turn. So no lock file stays behind, and a draft that nobody has locked was left
//! by a writer that was killed.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::FileError;
use super::bytes::not_regular;

/// The sole right to replace a file. Dropping it leaves the file as it was.
pub(crate) struct Replacement {
    /// As the caller spelled it, for errors.
    name: PathBuf,
    /// Where any symbolic links in the name lead.
    target: PathBuf,
    /// `None` once it has been renamed, and its name may be the next writer's.
    draft_path: Option<PathBuf>,
    draft: Handle,
}

impl Replacement {
    /// Waits until no other writer, in this process or another, is replacing the file.
    pub(crate) fn begin(name: &Path) -> Result<Self, FileError> {
        let begin = || {
            // A rename would remove a device or a pipe, and cut a link off from its file.
            let (target, old) = match name.metadata() {
                Ok(old) if old.is_file() => (name.canonicalize()?, Some(old)),
                Ok(_) => return Err(not_regular()),
                Err(_) => (name.to_owned(), None),
            };
            // A hash, since the name with a suffix may be too long.
            let hash = crc32fast::hash(target.file_name().unwrap_or_default().as_encoded_bytes());
            let draft_path = folder_of(&target).join(format!(".ewah-{hash:08x}.tmp"));
            let draft = take_turn(&draft_path, old.as_ref())?;
            Ok(Self { name: name.to_owned(), target, draft_path: Some(draft_path), draft })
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
            let draft = self.draft.as_file_mut();
            if let Ok(old) = self.target.metadata() {
                keep_owner(draft, &old);
                draft.set_permissions(old.permissions())?;
            }
            write(draft)?;
            draft.sync_all()?;
            self.draft_path.iter().try_for_each(|draft| fs::rename(draft, &self.target))?;
            self.draft_path = None;
            // This makes the rename outlast a power cut. Not every system can sync a folder, and
            // the file is whole either way.
            let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
            Ok(())
        };
        commit().map_err(FileError::io(&self.name))
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        // The lock is still held, so the name is still ours. If this fails, the next writer does it.
        let _ = self.draft_path.as_ref().map(fs::remove_file);
    }
}

/// Creates the draft and locks it, once every earlier draft is gone.
fn take_turn(path: &Path, old: Option<&Metadata>) -> io::Result<Handle> {
    loop {
        let (file, is_new) = match create(path, old) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => (open_draft(path), false),
            created => (Ok(created?), true),
        };
        let locked = file.and_then(|file| {
            file.lock()?;
            // While we waited, its owner may have renamed or removed it.
            let draft = Handle::from_file(file)?;
            Ok((Handle::from_path(path)? == draft).then_some(draft))
        });
        match locked {
            Ok(Some(draft)) if is_new => return Ok(draft),
            Ok(Some(_abandoned)) => fs::remove_file(path)?,
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

fn open_draft(path: &Path) -> io::Result<File> {
    if !path.symlink_metadata()?.is_file() {
        let message = format!("{} is in the way of writing it; remove that", path.display());
        return Err(io::Error::new(ErrorKind::AlreadyExists, message));
    }
    File::open(path)
}

/// The draft of a private file is private from its first moment.
fn create(path: &Path, old: Option<&Metadata>) -> io::Result<File> {
    let mut options = File::options();
    if let Some(_old) = old {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            std::os::unix::fs::MetadataExt::mode(_old),
        );
    }
    options.write(true).create_new(true).open(path)
}

/// Only a privileged writer may give a file away, and only a member may give it to a group.
fn keep_owner(_draft: &File, _old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(_draft, None, Some(_old.gid()));
        let _ = fchown(_draft, Some(_old.uid()), None);
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
