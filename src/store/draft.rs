//! The file that a writer fills beside its target, which is also the writers' lock.
//!
//! A draft's name follows from the target's, and the writer that holds the system's lock on it has
//! the turn. So no lock file stays behind, and a draft that nobody has locked was left by a writer
//! that was killed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use same_file::Handle;

use super::destination::folder_of;

/// A new draft is private for a moment, so one that cannot be opened gets this many more tries.
const RETRIES: u32 = 50;
const RETRY_PAUSE: Duration = Duration::from_millis(20);

/// The drafts that this process holds. They are made, renamed and removed only under this lock.
static HELD: Mutex<Vec<(PathBuf, ThreadId)>> = Mutex::new(Vec::new());

static ON_WAIT: OnceLock<fn(&Path)> = OnceLock::new();

/// Has every save in this process call `report` with its path, if it must wait for another writer.
/// Only the first call has an effect.
pub fn on_save_wait(report: fn(&Path)) {
    let _ = ON_WAIT.set(report);
}

/// Removes the drafts of all saves in progress, and then runs `exit`, which should end the process.
/// Their files stay as they were, and no save begins or ends while `exit` runs.
///
/// This is for a thread that handles Ctrl-C. It takes a lock, so a raw signal handler cannot call it.
pub fn abandon_saves(exit: impl FnOnce()) {
    let mut held = held();
    for (path, _) in held.drain(..) {
        let _ = fs::remove_file(path);
    }
    exit();
}

fn held() -> MutexGuard<'static, Vec<(PathBuf, ThreadId)>> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A locked draft. Dropping it removes the file, unless that was renamed.
pub(super) struct Draft {
    /// Its entry in `HELD`. Once that is gone, the path may be the next writer's.
    entry: (PathBuf, ThreadId),
    handle: Handle,
}

impl Draft {
    /// Creates the draft of `target`, which the caller calls `name`, once every earlier one is gone.
    pub(super) fn take_turn(target: &Path, name: &Path) -> io::Result<Self> {
        // A hash, since the name with a suffix may be too long.
        let hash = crc32fast::hash(target.file_name().unwrap_or_default().as_encoded_bytes());
        let path = folder_of(target).join(format!(".ewah-{hash:08x}.tmp"));
        let (mut report, mut retries) = (ON_WAIT.get(), 0);
        loop {
            if let Some(draft) = Self::create(&path, target.exists())? {
                return Ok(draft);
            }
            let before_waiting = || {
                if let Some(report) = report.take() {
                    report(name);
                }
            };
            match clear(&path, before_waiting) {
                Ok(()) => retries = 0,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) if error.kind() == ErrorKind::PermissionDenied && retries < RETRIES => {
                    retries += 1;
                    thread::sleep(RETRY_PAUSE);
                }
                Err(error) => {
                    let message = format!(
                        "{} is in the way of writing it ({error}); remove that, unless another \
                         writer is still running",
                        path.display()
                    );
                    return Err(io::Error::new(error.kind(), message));
                }
            }
        }
    }

    /// Gives `None` if another writer came first.
    fn create(path: &Path, _is_private: bool) -> io::Result<Option<Self>> {
        let (mut held, entry) = (held(), (path.to_owned(), thread::current().id()));
        if held.contains(&entry) {
            let message = "this thread is already saving it; return the new contents to \
                           `save_with` instead of saving them";
            return Err(io::Error::new(ErrorKind::Deadlock, message));
        }
        let mut options = File::options();
        #[cfg(unix)]
        if _is_private {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let file = match options.write(true).create_new(true).open(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            file => file?,
        };
        match file.try_lock() {
            Ok(()) => {}
            // Another writer took it for a dead one, and is removing it.
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => {
                let _ = fs::remove_file(path);
                return Err(error);
            }
        }
        let handle = Handle::from_file(file)?;
        if !is_at(&handle, path)? {
            return Ok(None);
        }
        held.push(entry.clone());
        Ok(Some(Self { entry, handle }))
    }

    pub(super) fn file(&mut self) -> &mut File {
        self.handle.as_file_mut()
    }

    pub(super) fn rename_to(self, target: &Path) -> io::Result<()> {
        self.release(|path| fs::rename(path, target))
    }

    /// Gives up the draft's name through `vacate`, if the name is still ours.
    fn release(&self, vacate: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let mut held = held();
        let Some(position) = held.iter().position(|entry| *entry == self.entry) else {
            return Err(io::Error::other("the save was abandoned"));
        };
        vacate(&self.entry.0)?;
        held.swap_remove(position);
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // If the file cannot be removed, the next writer does it.
        let _ = self.release(|path| fs::remove_file(path).or(Ok(())));
    }
}

/// Waits for the writer of the draft at `path`, and removes the draft if that writer has died.
fn clear(path: &Path, before_waiting: impl FnOnce()) -> io::Result<()> {
    if !path.symlink_metadata()?.is_file() {
        return Err(super::bytes::not_regular());
    }
    // NFS gives an exclusive lock only on a file that is open for writing.
    let file = File::options().write(true).open(path)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            before_waiting();
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error),
    }
    // While we waited, its writer may have renamed or removed it.
    let locked = Handle::from_file(file)?;
    if is_at(&locked, path)? { fs::remove_file(path) } else { Ok(()) }
}

fn is_at(handle: &Handle, path: &Path) -> io::Result<bool> {
    match Handle::from_path(path) {
        Ok(found) => Ok(found == *handle),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}
