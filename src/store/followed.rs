//! Keeps up with a file that is replaced or overwritten while a program runs.

use std::fs::{File, Metadata};
use std::path::PathBuf;
use std::time::SystemTime;

use super::{FileError, open_regular};

/// What was loaded from a path, loaded again whenever the file there has changed.
///
/// It never gives stale contents: a bad new file is an error. A service that should carry on with
/// the old index wants a [`SharedIndex`](crate::index::SharedIndex).
///
/// ```no_run
/// use ewah::{Followed, filter::FilterFile};
///
/// let mut taken = Followed::new("nicknames.ewf");
/// // For each request:
/// let is_taken = taken.current(|| FilterFile::open("nicknames.ewf"))?.contains("张三")?;
/// # Ok::<(), ewah::FileError>(())
/// ```
#[derive(Debug)]
pub struct Followed<T> {
    path: PathBuf,
    loaded: Option<Loaded<T>>,
}

#[derive(Debug)]
struct Loaded<T> {
    contents: T,
    version: Version,
    /// Keeping the file open keeps its number from being given to another.
    _file: File,
}

/// Tells one state of a path from the next.
#[derive(Debug, PartialEq)]
struct Version {
    length: u64,
    modified: Option<SystemTime>,
    /// The device, the file's number, and the time of its last change, which `cp -p` cannot set.
    #[cfg(unix)]
    inode: (u64, u64, i64, i64),
}

impl Version {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.dev(), file.ino(), file.ctime(), file.ctime_nsec()),
        }
    }
}

impl<T> Followed<T> {
    /// Follows `path`. Nothing is read yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), loaded: None }
    }

    /// The contents, from `load` if the file is new or has changed. Otherwise it takes one system
    /// call. `load` should read the file into memory, since a mapping does not survive an overwrite.
    ///
    /// # Errors
    ///
    /// If the file is gone or `load` fails. The next call tries again.
    pub fn current<E: From<FileError>>(
        &mut self,
        load: impl FnOnce() -> Result<T, E>,
    ) -> Result<&T, E> {
        let failed = FileError::io(&self.path);
        let now = Version::of(&self.path.metadata().map_err(&failed)?);
        // Old contents are dropped first, so that memory never holds both.
        let loaded = match self.loaded.take().filter(|loaded| loaded.version == now) {
            Some(loaded) => loaded,
            None => {
                // The version is taken first: a change during the load leads to another load.
                let (file, _) = open_regular(&self.path).map_err(&failed)?;
                let version = Version::of(&file.metadata().map_err(&failed)?);
                Loaded { contents: load()?, version, _file: file }
            }
        };
        Ok(&self.loaded.insert(loaded).contents)
    }
}
