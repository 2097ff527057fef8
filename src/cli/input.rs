//! A file named on the command line, where `-` is standard input.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ewah::dataset::Location;
use ewah::{Lines, Source};

use crate::cli::failure::{Failure, Result, Usage};

#[derive(Clone)]
pub enum Input {
    Stdin,
    File(PathBuf),
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Stdin => None,
            Self::File(path) => Some(path),
        }
    }

    /// The path, unless it leads to something that cannot be mapped or read twice.
    pub fn regular_file(&self) -> Option<&Path> {
        self.path().filter(|path| path.is_file())
    }

    /// Whether reading uses it up, as it does a pipe.
    pub fn is_stream(&self) -> bool {
        self.path().is_none_or(|path| path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()))
    }

    pub fn is_dataset(&self) -> bool {
        self.path().is_some_and(|path| Location::from(path).is_dataset())
    }

    fn refuse_dataset(&self) -> Result {
        match self.path().map(Location::from).filter(Location::is_dataset) {
            Some(it) if it.local_path().is_some() => Err(Failure::at(it, Failure::DatasetAsFile)),
            Some(location) => Err(Failure::at(location, Failure::RemoteFile)),
            None => Ok(()),
        }
    }

    pub fn open(&self) -> Result<Box<dyn Read + Send>> {
        // A second reader would find standard input empty, and answer as if that were meant.
        static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);
        self.refuse_dataset()?;
        match self {
            Self::Stdin if STDIN_IS_TAKEN.swap(true, Ordering::Relaxed) => {
                Err(Usage::StdinTwice.into())
            }
            Self::Stdin => Ok(Box::new(io::stdin())),
            Self::File(path) => {
                Ok(Box::new(File::open(path).map_err(|error| Failure::at(self, error))?))
            }
        }
    }

    pub fn source(&self) -> Result<Source<'static>> {
        match self {
            Self::Stdin => Ok(Source::reader(self.to_string(), self.open()?)),
            Self::File(path) => self.refuse_dataset().map(|()| Source::path(path)),
        }
    }

    /// The whole text, if it has at most `limit` bytes.
    pub fn text(&self, limit: usize) -> Result<String> {
        let mut bytes = Vec::new();
        let read = self.open()?.take(limit as u64 + 1).read_to_end(&mut bytes);
        let text = match read {
            Ok(length) if length > limit => Err(Failure::TooLong { limit }),
            Ok(_) => decode(&bytes),
            Err(error) => Err(error.into()),
        };
        text.map(str::to_owned).map_err(|failure| Failure::at(self, failure))
    }

    /// The lines, each of at most `limit` bytes.
    pub fn lines(&self, limit: usize) -> Result<TextLines<'_>> {
        Ok(TextLines { input: self, lines: Lines::new(self.open()?, limit), number: 0 })
    }
}

impl From<OsString> for Input {
    fn from(argument: OsString) -> Self {
        if argument == "-" { Self::Stdin } else { Self::File(argument.into()) }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("standard input"),
            // This hides the password that a URL may have.
            Self::File(path) => Location::from(path).fmt(f),
        }
    }
}

/// The lines of an input, as text.
pub struct TextLines<'a> {
    input: &'a Input,
    lines: Lines<Box<dyn Read + Send>>,
    number: u64,
}

impl TextLines<'_> {
    /// What `read` makes of the next line, without its line end. A failure names the line.
    pub fn read<T>(&mut self, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.number += 1;
        let attempt = || self.lines.next_line()?.map(|line| read(decode(line)?)).transpose();
        attempt()
            .map_err(|cause| Failure::at(format!("{}, line {}", self.input, self.number), cause))
    }

    /// Whether the next line may have to be waited for.
    pub fn may_wait(&self) -> bool {
        self.lines.may_wait()
    }
}

fn decode(bytes: &[u8]) -> Result<&str> {
    Ok(str::from_utf8(bytes).map_err(|_| Failure::NotUtf8)?.trim_start_matches('\u{feff}'))
}
