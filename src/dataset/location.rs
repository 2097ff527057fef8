//! Where an index or a dataset is kept, and how to reach it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::DatasetProblem;
use super::storage::{Folder, Storage};
use crate::store::dataset_names::split_url;
use crate::store::{Bytes, open_regular};
use crate::{FileError, TagIndex};

/// An index file, a folder or `s3://bucket/prefix`. Any path or string converts into one.
///
/// S3 is set up by the usual `AWS_*` variables, and by [`storage_option`](Self::storage_option).
/// `s3a://` and `s3n://` mean `s3://`, and any other scheme is refused. Printing a location never
/// shows a credential.
///
/// ```
/// use ewah::dataset::Location;
///
/// let location = Location::from("s3://shop/profiles")
///     .storage_option("aws_region", "eu-north-1")
///     .cache_size(50 << 30);
/// assert!(location.is_dataset() && location.local_path().is_none());
/// ```
#[derive(Clone)]
#[must_use]
pub struct Location {
    path: PathBuf,
    load: fn(&Path) -> io::Result<Bytes>,
    in_parts: bool,
    pub(super) is_dry_run: bool,
    pub(super) storage_options: Vec<(String, String)>,
    pub(super) cache_dir: Option<PathBuf>,
    pub(super) cache_size: Option<u64>,
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            load: Bytes::read_unnamed,
            in_parts: false,
            is_dry_run: false,
            storage_options: Vec::new(),
            cache_dir: None,
            cache_size: None,
        }
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Self {
        location.clone()
    }
}

impl Location {
    /// Sets an option of the store, such as `aws_endpoint`, in place of its `AWS_*` variable.
    /// An unknown one is an error when the store is first used.
    pub fn storage_option(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.storage_options.push((key.into(), value.into()));
        self
    }

    /// Sets the folder under which parts from S3 are cached, in place of `EWAH_CACHE_DIR`. Without
    /// either, it is `ewah` in the user's cache folder.
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache_dir = Some(folder.into());
        self
    }

    /// Sets the most bytes that the cache keeps, in place of `EWAH_CACHE_SIZE`. Without either,
    /// it is 10 GiB.
    pub fn cache_size(mut self, bytes: u64) -> Self {
        self.cache_size = Some(bytes);
        self
    }

    /// Maps local files instead of reading them, as [`TagIndex::map`] does.
    ///
    /// # Safety
    ///
    /// Nothing may write to or truncate a file that was opened through this location, while
    /// anything that came of it lives. No writer of this crate does.
    #[allow(unsafe_code)]
    pub unsafe fn mapped(mut self) -> Self {
        // SAFETY: the caller makes the promise that mapping asks for, for each file here.
        self.load = |path| unsafe { Bytes::map_file(&open_regular(path)?.0) };
        self
    }

    /// Lets a save make a dataset here even of one part. Otherwise one part becomes an index file,
    /// unless this is a folder, ends with a slash, or is on S3.
    ///
    /// Set it too for a large build into a new folder, so that each part leaves memory once made.
    pub fn in_parts(mut self, in_parts: bool) -> Self {
        self.in_parts = in_parts;
        self
    }

    /// Makes writers do all their work but keep none of it. Nothing is written here: new parts go
    /// to nameless files in the system's temporary folder.
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.is_dry_run = dry_run;
        self
    }

    /// The path, unless this is a URL.
    pub fn local_path(&self) -> Option<&Path> {
        split_url(&self.path).is_none().then_some(&self.path)
    }

    /// Whether this is a URL, or a folder with a dataset or its remains in it, rather than a file
    /// or a folder of data files. It reads at most the folder's names, and makes no request.
    pub fn is_dataset(&self) -> bool {
        self.local_path().is_none_or(Folder::holds_dataset)
    }

    /// The path, if reading should take it for an index file.
    pub(super) fn file_to_read(&self) -> Option<&Path> {
        self.local_path().filter(|path| !path.is_dir())
    }

    /// The path, if saving one part should make an index file of it.
    pub(super) fn file_to_write(&self) -> Option<&Path> {
        let names_folder = self.path.to_string_lossy().ends_with(std::path::is_separator);
        self.file_to_read().filter(|_| !self.in_parts && !names_folder)
    }

    /// The same place, whatever the working folder becomes.
    pub(super) fn absolute(mut self) -> Result<Self, FileError> {
        if let Some(path) = self.local_path() {
            let absolute = std::path::absolute(path).map_err(FileError::io(path))?;
            self.path = absolute;
        }
        Ok(self)
    }

    pub(super) fn open_file(&self) -> Result<TagIndex, FileError> {
        TagIndex::named((self.load)(&self.path).map_err(FileError::io(&self.path))?, &self.path)
    }

    /// The folder or the prefix, which need not hold anything yet.
    pub(super) fn storage(&self) -> Result<Arc<dyn Storage>, FileError> {
        #[cfg_attr(not(feature = "cloud"), allow(unused_variables))]
        let Some((scheme, path)) = split_url(&self.path) else {
            if self.path.components().as_path().metadata().is_ok_and(|found| !found.is_dir()) {
                return Err(self.refused(
                    "it is a file, and a dataset needs a folder; remove it, or write to another path",
                ));
            }
            return Ok(Arc::new(Folder::new(&self.path, self.load)?));
        };
        match scheme.to_ascii_lowercase().as_str() {
            #[cfg(feature = "cloud")]
            "s3" | "s3a" | "s3n" => Ok(Arc::new(super::storage::Bucket::new(self, path)?)),
            #[cfg(not(feature = "cloud"))]
            "s3" | "s3a" | "s3n" => {
                Err(self.refused("this program was built without S3; turn on the feature `cloud`"))
            }
            _ => Err(self.refused(format!(
                "{scheme}:// is not supported; give a local path, or s3://bucket/prefix"
            ))),
        }
    }

    pub(super) fn refused(&self, reason: impl Into<String>) -> FileError {
        FileError::new(Some(self.to_string().as_ref()), DatasetProblem::BadLocation(reason.into()))
    }
}

/// A URL is shown without a user, a password or a query.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((scheme, rest)) = split_url(&self.path) else { return self.path.display().fmt(f) };
        let (rest, query) = rest.split_once('?').map_or((rest, ""), |(rest, _)| (rest, "?***"));
        // A secret key may have slashes, so the host is known only when it has no `:` or `@`.
        let may_have_user = rest.split('/').next().is_some_and(|host| host.contains([':', '@']));
        match rest.rsplit_once('@').filter(|_| may_have_user) {
            Some((_, rest)) => write!(f, "{scheme}://***@{rest}{query}"),
            None if may_have_user && !query.is_empty() => write!(f, "{scheme}://***"),
            None => write!(f, "{scheme}://{rest}{query}"),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let option_names: Vec<_> = self.storage_options.iter().map(|(key, _)| key).collect();
        f.debug_struct("Location")
            .field("path", &self.to_string())
            .field("in_parts", &self.in_parts)
            .field("dry_run", &self.is_dry_run)
            .field("storage_options", &option_names)
            .field("cache_dir", &self.cache_dir)
            .field("cache_size", &self.cache_size)
            .finish()
    }
}
