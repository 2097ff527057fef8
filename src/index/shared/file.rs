//! Keeps a handle and its file in step.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::{SharedIndex, Writer};
use crate::index::TagIndex;
use crate::store::{Refusal, open_regular};
use crate::{FileError, FileProblem};

/// The file that a handle follows.
pub(super) struct Source {
    path: PathBuf,
    load: Load,
    /// The file that was last looked at.
    seen: Stamp,
    /// Whether the snapshot stems from that one, which it does not if that was bad or refused.
    is_served: bool,
}

type Load = fn(&Path) -> Result<TagIndex, FileError>;

impl Source {
    fn refused(&self, refusal: Refusal) -> FileError {
        FileError::new(Some(&self.path), refusal)
    }
}

/// Tells one file at a path from the next.
#[derive(PartialEq)]
struct Stamp {
    /// Keeping the file open keeps its number from being given to another.
    identity: same_file::Handle,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(path: &Path) -> Result<Self, FileError> {
        let read = || {
            let (file, length) = open_regular(path)?;
            let modified = file.metadata()?.modified().ok();
            Ok(Self { identity: same_file::Handle::from_file(file)?, length, modified })
        };
        read().map_err(FileError::io(path))
    }
}

impl SharedIndex {
    /// Reads the file into memory, now and whenever it is refreshed.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or fails [`TagIndex::verify`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::follow(path.as_ref(), |path| TagIndex::open(path))
    }

    /// Maps the file, now and whenever it is refreshed.
    ///
    /// # Safety
    ///
    /// As for [`TagIndex::map`], and for every file that is ever at `path`: replace it by renaming
    /// a finished file over it, and never write to it there.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self, FileError> {
        // SAFETY: the caller makes `TagIndex::map`'s promise for each file at this path.
        Self::follow(path.as_ref(), |path| unsafe { TagIndex::map(path) })
    }

    fn follow(path: &Path, load: Load) -> Result<Self, FileError> {
        let path = std::path::absolute(path).map_err(FileError::io(path))?;
        let seen = Stamp::of(&path)?;
        let shared = Self::new(load(&path)?.verified()?);
        shared.writer().source = Some(Source { path, load, seen, is_served: true });
        Ok(shared)
    }

    /// Switches to the file at the path if that is a new one, and tells whether it did. Without a
    /// new one, it takes a few system calls. A handle without a file never switches.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, or is [refused](Refusal): it is empty, fails the
    /// check, or would undo unsaved changes. The old snapshot then stays, and a damaged or refused
    /// file is reported only once.
    pub fn refresh(&self) -> Result<bool, FileError> {
        let mut writer = self.writer();
        let Some(source) = &writer.source else { return Ok(false) };
        if Stamp::of(&source.path)? == source.seen {
            return Ok(false);
        }
        let discards_changes = writer.prefers_file;
        self.load(&mut writer, discards_changes).map(|_| true)
    }

    /// Switches to the file at the path, new or not, and so discards any unsaved changes. Returns
    /// the new generation's number.
    ///
    /// # Errors
    ///
    /// If there is no file, or it cannot be read, is damaged, is empty or fails the check.
    pub fn reload(&self) -> Result<u64, FileError> {
        self.load(&mut self.writer(), true)
    }

    /// Sets whether a new file replaces a snapshot that has unsaved changes, which are then lost.
    /// That suits a file which is rebuilt from the same source as the changes. At first it does not.
    pub fn prefer_file(&self, prefer_file: bool) -> &Self {
        self.writer().prefers_file = prefer_file;
        self
    }

    fn load(&self, writer: &mut Writer, discards_changes: bool) -> Result<u64, FileError> {
        let Writer { source, rules, .. } = writer;
        let source = source.as_mut().ok_or_else(|| FileError::new(None, Refusal::NoFile))?;
        // Taken first: if the file changes in between, the next refresh loads it again.
        let stamp = Stamp::of(&source.path)?;
        let loaded = (source.load)(&source.path).and_then(TagIndex::verified);
        // A failure of the system may pass, so that file gets another try.
        let may_pass = |error: &FileError| matches!(error.problem(), FileProblem::Io(_));
        if stamp != source.seen && !loaded.as_ref().is_err_and(may_pass) {
            (source.seen, source.is_served) = (stamp, false);
        }
        let (old, new) = (self.current(), loaded?);
        if old.has_unsaved_changes && !discards_changes && old.index.as_bytes() != new.as_bytes() {
            return Err(source.refused(Refusal::Diverged));
        }
        let verdict = rules.admit_replacement(&old.index, &new, TagIndex::is_empty);
        verdict.map_err(|refusal| source.refused(refusal))?;
        source.is_served = true;
        Ok(self.swap(new, false))
    }

    /// Writes the unsaved changes, if there are any, to the file that the handle follows, as
    /// [`TagIndex::save`] does. The generation stays. Other writers wait meanwhile; readers do not.
    ///
    /// # Errors
    ///
    /// If there is no file, it cannot be written, or another writer has replaced it, whose work
    /// would be lost. The file and the snapshot then stay as they were.
    pub fn save(&self) -> Result<(), FileError> {
        let mut writer = self.writer();
        let source = writer.source.as_mut().ok_or_else(|| FileError::new(None, Refusal::NoFile))?;
        let mut current = self.current();
        if !current.has_unsaved_changes {
            return Ok(());
        }
        TagIndex::save_with(&source.path, || {
            if !source.is_served || Stamp::of(&source.path)? != source.seen {
                return Err(source.refused(Refusal::Diverged));
            }
            Ok(current.index.clone())
        })?;
        // Another writer may have come next, and then its file must still count as new.
        if let Ok(stamp) = Stamp::of(&source.path)
            && (source.load)(&source.path).is_ok_and(|it| it.as_bytes() == current.index.as_bytes())
        {
            source.seen = stamp;
        }
        current.has_unsaved_changes = false;
        self.0.current.store(Arc::new(current));
        Ok(())
    }

    /// Starts a thread that calls [`refresh`](Self::refresh) after each `interval`, and gives its
    /// errors to `report`. The thread ends when the last handle is dropped, and
    /// outlives a panic in `report`.
    ///
    /// # Errors
    ///
    /// If the system refuses to start a thread.
    pub fn watch(
        &self,
        interval: Duration,
        report: impl FnMut(FileError) + Send + 'static,
    ) -> io::Result<()> {
        self.0.watchers.start(&self.0, interval, |shared| Self(shared).refresh(), report)
    }
}
