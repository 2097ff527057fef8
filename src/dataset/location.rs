//! Where an index or a dataset is kept, and how to reach it.
#![allow(unused, missing_docs, unsafe_code)]

use std::fmt;
use std::path::{Path, PathBuf};

use crate::FileError;

/// An index file, a folder or `s3://bucket/prefix`.
#[derive(Clone, Debug)]
pub struct Location {
    path: PathBuf,
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().to_owned() }
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Self {
        location.clone()
    }
}

impl Location {
    /// Sets an option of the store, such as `aws_endpoint`, in place of its `AWS_*` variable.
    pub fn storage_option(self, key: impl Into<String>, value: impl Into<String>) -> Self {
        todo!()
    }

    /// Maps local files instead of reading them.
    pub unsafe fn mapped(self) -> Self {
        self
    }

    /// Lets a save make a dataset here even of one part. Otherwise one part becomes an index file,
    /// unless this is a folder or on S3.
    pub fn in_parts(self, in_parts: bool) -> Self {
        todo!()
    }

    /// Makes writers do all their work but keep none of it.
    pub fn dry_run(self, dry_run: bool) -> Self {
        todo!()
    }

    /// The path, unless this is on S3.
    pub fn local_path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    /// Whether this is on S3, or is a folder with a dataset in it, rather than a file or a folder of data files.
    pub fn is_dataset(&self) -> bool {
        false
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
