//! Folders of data files, and the columns that Hive writes into their names.

use std::io;
use std::path::{Component, Path};

use percent_encoding::percent_decode;
use walkdir::{DirEntry, WalkDir};

use crate::io::source::{Origin, Source};
use crate::store::dataset_names::{has_manifest, is_dataset_file};

/// What Hive and Spark write for a missing value.
const MISSING_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

impl Source<'_> {
    /// The data files of a folder, at any depth and in order of their names. Any other source is
    /// returned as it is.
    ///
    /// Files and folders whose names start with `_` or `.`, such as Spark's `_SUCCESS`, are left
    /// out, and so are the files of a dataset within it. Links are followed.
    ///
    /// # Errors
    ///
    /// If the folder has no data files, a part of it cannot be listed, or its links form a loop.
    /// If it is a Delta Lake, Hudi or Iceberg table, whose files also hold rows that were deleted.
    /// If it is a dataset itself.
    pub fn expand(self) -> io::Result<Vec<Self>> {
        let folder = match &self.origin {
            Origin::Path(path) if path.is_dir() => path,
            _ => return Ok(vec![self]),
        };
        if has_manifest(folder) {
            let problem = "this is a dataset, not a folder of data files; open or merge it instead";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        }
        let mut files = Vec::new();
        let mut entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                // Editors leave hidden links to nowhere, as locks.
                Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
                Err(error) => return Err(error.into()),
            };
            refuse_table_log(&entry)?;
            let is_left_out = entry.depth() > 0 && is_hidden(entry.path());
            match (entry.file_type().is_dir(), is_left_out) {
                (true, true) => entries.skip_current_dir(),
                // An earlier build may have written its output among its inputs.
                (false, false) if is_dataset_file(entry.path()) => {}
                (false, false) => files.push(Self::path(entry.path())),
                _ => {}
            }
        }
        if files.is_empty() {
            let problem =
                "the folder has no data files; names that start with `_` or `.` are left out";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        }
        Ok(files)
    }

    /// The names and values of the `name=value` folders in its path, from the outermost. Where a
    /// name comes twice, the inner folder counts.
    pub fn partitions(&self) -> Vec<(String, Option<String>)> {
        let Origin::Path(path) = &self.origin else { return Vec::new() };
        let mut folders = Vec::new();
        for component in path.parent().into_iter().flat_map(Path::components) {
            match component {
                Component::Normal(folder) => folders.push(folder.to_string_lossy()),
                Component::ParentDir => drop(folders.pop()),
                _ => {}
            }
        }
        let mut partitions: Vec<(String, Option<String>)> = Vec::new();
        for folder in &folders {
            if let Some((name, value)) = folder.split_once('=')
                && !name.is_empty()
            {
                let name = decode(name);
                partitions.retain(|(outer, _)| *outer != name);
                partitions.push((name, (value != MISSING_PARTITION).then(|| decode(value))));
            }
        }
        partitions
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}

/// Only a table's log says which of its files are current, so reading them all would be wrong.
fn refuse_table_log(entry: &DirEntry) -> io::Result<()> {
    let format = match &*entry.file_name().to_string_lossy() {
        "_delta_log" => "a Delta Lake",
        ".hoodie" => "a Hudi",
        name if name.ends_with(".metadata.json") && is_in_metadata_folder(entry) => "an Iceberg",
        _ => return Ok(()),
    };
    let problem = format!(
        "the folder holds {format} table, whose files may include deleted and outdated rows; \
         export the table, or name its current files"
    );
    Err(io::Error::new(io::ErrorKind::InvalidInput, problem))
}

fn is_in_metadata_folder(entry: &DirEntry) -> bool {
    entry.path().parent().is_some_and(|folder| folder.ends_with("metadata"))
}

/// Undoes percent-encoding. Text that does not decode to UTF-8 was not encoded, as in `5%cap`.
fn decode(text: &str) -> String {
    percent_decode(text.as_bytes()).decode_utf8().map_or_else(|_| text.to_owned(), Into::into)
}
