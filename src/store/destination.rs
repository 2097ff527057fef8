//! What a path to write leads to: a file to replace, or a stream.

use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::bytes::not_regular;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    /// A regular file, which need not exist yet. Its path is absolute and has no links.
    File(PathBuf),
    Stream(Stream),
}

pub(super) enum Stream {
    /// A device, a pipe, or a descriptor of another process.
    Path(PathBuf),
    /// An open descriptor of this process, as in `/dev/stdout`.
    #[cfg(unix)]
    Descriptor(std::os::fd::OwnedFd),
}

impl Destination {
    /// Follows links one at a time, since the last may dangle, and one that stands for a descriptor
    /// must not be followed to the file behind it.
    pub(super) fn of(name: &Path) -> io::Result<Self> {
        let mut path = name.to_owned();
        for _ in 0..MAX_LINKS {
            let folder = folder_of(&path).canonicalize()?;
            let resolved = folder.join(path.file_name().ok_or_else(not_regular)?);
            let kind = match path.symlink_metadata() {
                Ok(metadata) => metadata.file_type(),
                Err(error) if error.kind() == ErrorKind::NotFound && !names_folder(&path) => {
                    return Ok(Self::File(resolved));
                }
                Err(error) => return Err(error),
            };
            if folder == Path::new("/dev/fd")
                || folder.starts_with("/proc") && folder.ends_with("fd")
            {
                return Stream::of_descriptor(resolved).map(Self::Stream);
            } else if kind.is_symlink() {
                path = folder.join(fs::read_link(&path)?);
            } else if kind.is_file() {
                return Ok(Self::File(resolved.canonicalize()?));
            } else if is_device_or_pipe(kind) {
                return Ok(Self::Stream(Stream::Path(resolved)));
            } else {
                return Err(not_regular());
            }
        }
        Err(io::Error::other("its symbolic links lead in a circle"))
    }
}

impl Stream {
    /// Opening a descriptor's path anew would not share its offset, and fails for a socket.
    #[allow(unsafe_code)]
    fn of_descriptor(path: PathBuf) -> io::Result<Self> {
        #[cfg(unix)]
        if Path::new("/dev/fd").canonicalize().is_ok_and(|ours| ours == folder_of(&path))
            && let Some(number) = path.file_name().and_then(|name| name.to_str()?.parse().ok())
        {
            // SAFETY: the system has just listed the descriptor as open, and the caller named it
            // for writing. It is borrowed only to be duplicated.
            let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
            return descriptor.try_clone_to_owned().map(Self::Descriptor);
        }
        Ok(Self::Path(path))
    }

    /// For a named pipe, this waits for the reader.
    pub(super) fn open(self) -> io::Result<File> {
        match self {
            Self::Path(path) => File::options().append(true).open(path),
            #[cfg(unix)]
            Self::Descriptor(descriptor) => Ok(descriptor.into()),
        }
    }
}

#[cfg(unix)]
fn is_device_or_pipe(kind: FileType) -> bool {
    use std::os::unix::fs::FileTypeExt;
    kind.is_fifo() || kind.is_char_device() || kind.is_block_device()
}

#[cfg(not(unix))]
fn is_device_or_pipe(kind: FileType) -> bool {
    !kind.is_dir()
}

fn names_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
