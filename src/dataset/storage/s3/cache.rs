//! Local copies of remote parts, in a private folder of bounded size that processes share.
//!
//! A copy is written under a temporary name, and once it has its own name it is only ever deleted.
//! So it can be mapped, and no lock is needed.

use std::collections::HashSet;
use std::env;
use std::fs::{self, DirBuilder, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::FileError;
use crate::dataset::Location;
use crate::dataset::manifest::Entry;
use crate::store::dataset_names::Token;
use crate::store::{Bytes, open_regular};

const DEFAULT_BYTES: u64 = 10 << 30;

/// One in so many bytes is left free, so that the folder need not be measured for each small part.
const SPARE_SHARE: u64 = 64;

/// The cache, as one dataset sees it.
pub(super) struct Cache {
    folder: PathBuf,
    /// What the copies are cut down to.
    room: u64,
    /// What may be added to that before they are measured again.
    spare: u64,
    /// What is left of that.
    spare_left: AtomicU64,
    dataset: Token,
}

/// A file of the cache, whole or still being written.
struct Cached {
    file: DirEntry,
    dataset: Token,
    part: Token,
}

impl Cache {
    /// Nothing is made until a part is downloaded.
    pub(super) fn new(location: &Location, identity: &Path) -> Result<Self, String> {
        let most_bytes = match (location.cache_size, variable("EWAH_CACHE_SIZE")) {
            (Some(bytes), _) => bytes,
            (None, None) => DEFAULT_BYTES,
            (None, Some(size)) => (parse_size::Config::new().with_binary())
                .parse_size(size.as_os_str().as_encoded_bytes())
                .map_err(|_| "EWAH_CACHE_SIZE is not a size such as 20G")?,
        };
        let root = location.cache_dir.clone().or_else(|| variable("EWAH_CACHE_DIR"));
        let root = root.or_else(|| Some(usual_folder()?.join("ewah")));
        let root = root.unwrap_or_else(|| env::temp_dir().join("ewah-cache"));
        let folder = std::path::absolute(root.join("parts")).map_err(|error| error.to_string())?;
        let dataset = Token(xxh3_64(identity.as_os_str().as_encoded_bytes()));
        let spare = most_bytes / SPARE_SHARE;
        Ok(Self { folder, room: most_bytes - spare, spare, spare_left: 0.into(), dataset })
    }

    fn path(&self, entry: &Entry) -> PathBuf {
        self.folder.join(format!("{}-{}.part", self.dataset, key_of(entry)))
    }

    /// The copy of a part, if there is one. It then counts as just used.
    pub(super) fn get(&self, entry: &Entry) -> Result<Option<Bytes>, FileError> {
        self.make_private().map_err(self.failed())?;
        let Ok((file, _)) = open_regular(&self.path(entry)) else { return Ok(None) };
        let _ = file.set_modified(SystemTime::now());
        Ok(map(&file).ok())
    }

    /// Makes room for a part, and gives the file to write it to.
    pub(super) fn begin(&self, entry: &Entry) -> Result<NamedTempFile, FileError> {
        self.make_private().map_err(self.failed())?;
        if entry.bytes <= self.room && entry.bytes > self.spare_left.load(Relaxed) {
            self.shrink_to(self.room - entry.bytes);
        }
        let begin = || {
            let prefix = format!("{}-{}.part-", self.dataset, key_of(entry));
            let draft = tempfile::Builder::new().prefix(&prefix).tempfile_in(&self.folder)?;
            // So that other processes count it in full.
            draft.as_file().set_len(entry.bytes)?;
            Ok(draft)
        };
        begin().map_err(self.failed())
    }

    /// The bytes of a `draft` that is written.
    pub(super) fn read(&self, draft: &NamedTempFile) -> Result<Bytes, FileError> {
        map(draft.as_file()).map_err(self.failed())
    }

    /// Keeps a `draft` that has passed its checks, unless it is larger than the whole cache.
    pub(super) fn keep(&self, entry: &Entry, draft: NamedTempFile) {
        // Another process may have evicted the draft, which its mapping outlives.
        if entry.bytes > self.room || draft.persist(self.path(entry)).is_err() {
            return;
        }
        let take = |left: u64| left.checked_sub(entry.bytes);
        if self.spare_left.fetch_update(Relaxed, Relaxed, take).is_err() {
            self.shrink_to(self.room);
            self.spare_left.store(self.spare, Relaxed);
        }
    }

    /// Deletes the copies of this dataset's parts, apart from the `live` ones.
    pub(super) fn keep_only(&self, live: &[Entry]) {
        let live: HashSet<_> = live.iter().map(key_of).collect();
        for copy in self.copies() {
            if copy.dataset == self.dataset && !live.contains(&copy.part) {
                let _ = fs::remove_file(copy.file.path());
            }
        }
    }

    /// Keeps those copies that were used last and fit in `room`.
    fn shrink_to(&self, mut room: u64) {
        let measure = |copy: Cached| Some((copy.file.metadata().ok()?, copy.file.path()));
        let mut copies = Vec::from_iter(self.copies().into_iter().filter_map(measure));
        copies.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.modified().ok()));
        for (metadata, path) in copies {
            if metadata.len() <= room {
                room -= metadata.len();
            } else {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn copies(&self) -> Vec<Cached> {
        let describe = |file: DirEntry| {
            let name = file.file_name();
            let (dataset, part) = name.to_str()?.split_once(".part")?.0.split_once('-')?;
            Some(Cached { dataset: Token::parse(dataset)?, part: Token::parse(part)?, file })
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten();
        entries.map_while(Result::ok).filter_map(describe).collect()
    }

    /// Makes the folder, or checks that it is one that only this user can enter.
    fn make_private(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let folder = self.folder.symlink_metadata()?;
            let user = tempfile::tempfile_in(&self.folder)?.metadata()?.uid();
            if !folder.is_dir() || folder.uid() != user || folder.mode() & 0o077 != 0 {
                let message = "it must be a folder of your own with the mode 700";
                return Err(io::Error::new(ErrorKind::PermissionDenied, message));
            }
        }
        Ok(())
    }

    pub(super) fn failed(&self) -> impl Fn(io::Error) -> FileError {
        |error| {
            let message = format!(
                "cannot cache a dataset's parts here ({error}); EWAH_CACHE_DIR sets another place"
            );
            FileError::new(Some(&self.folder), io::Error::new(error.kind(), message))
        }
    }
}

/// The file's name is hashed in too, since the checksum rests on 32 bits for each block.
fn key_of(entry: &Entry) -> Token {
    let (file, checksum) = (entry.file.map(String::from), entry.checksum.map(String::from));
    Token(xxh3_64((file.unwrap_or_default() + &checksum.unwrap_or_default()).as_bytes()))
}

#[allow(unsafe_code)]
fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: only this user can enter the folder, and this module writes to no file there once
    // that is complete.
    unsafe { Bytes::map_file(file) }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn usual_folder() -> Option<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let home = || Some(env::home_dir().filter(|home| home.is_dir())?.join(in_home));
    variable(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" }).or_else(home)
}
