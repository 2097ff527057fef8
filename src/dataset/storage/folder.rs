//! A dataset in a local folder.

use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tempfile::NamedTempFile;

use super::{Creation, Listing, Storage};
use crate::dataset::DatasetProblem;
use crate::dataset::manifest::{Entry, Manifest};
use crate::store::dataset_names::{
    MANIFESTS, Name, PartName, Token, dataset_around, has_manifest, is_clutter,
};
use crate::store::{Bytes, check_writable, copy_access, folder_of, open_regular};
use crate::{FileError, TagIndex};

pub(in crate::dataset) struct Folder {
    name: PathBuf,
    /// Absolute and without links, so that parts opened later come from the same place.
    root: PathBuf,
    /// Reads or maps a file.
    load: fn(&Path) -> io::Result<Bytes>,
    /// Whether the folder is one that a write of ours made.
    is_new: AtomicBool,
}

impl Folder {
    /// The folder need not exist, but its parent must.
    pub(in crate::dataset) fn new(
        name: &Path,
        load: fn(&Path) -> io::Result<Bytes>,
    ) -> Result<Self, FileError> {
        let root = name.canonicalize().or_else(|error| match name.file_name() {
            Some(last) if error.kind() == ErrorKind::NotFound => {
                Ok(folder_of(name).canonicalize()?.join(last))
            }
            _ => Err(error),
        });
        let root = root.map_err(FileError::io(name))?;
        Ok(Self { name: name.to_owned(), root, load, is_new: AtomicBool::new(false) })
    }

    /// Whether `folder` has a manifest, a part or a draft. It stops at the first.
    pub(in crate::dataset) fn holds_dataset(folder: &Path) -> bool {
        let mut entries = fs::read_dir(folder).into_iter().flatten().map_while(Result::ok);
        has_manifest(folder) || entries.any(|entry| Name::parse(&name_of(&entry)).is_some())
    }

    fn path(&self, file: Name) -> PathBuf {
        self.root.join(file.to_string())
    }

    fn failed(&self, file: Name) -> impl Fn(io::Error) -> FileError {
        move |error| FileError::new(Some(&self.path_of(file)), error)
    }

    /// Where `relative` leads, which must be within the folder. `None` if it is absent.
    fn resolve(&self, relative: &str) -> Result<Option<PathBuf>, FileError> {
        let name = self.name.join(relative);
        match present(self.root.join(relative).canonicalize()).map_err(FileError::io(&name))? {
            Some(path) if !path.starts_with(&self.root) => {
                Err(FileError::new(Some(&name), DatasetProblem::LinkOutside))
            }
            path => Ok(path),
        }
    }

    /// What `read` makes of a file, if that exists.
    fn read<T>(
        &self,
        file: Name,
        read: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<Option<T>, FileError> {
        let Some(path) = self.resolve(&file.to_string())? else { return Ok(None) };
        present(read(&path)).map_err(self.failed(file))
    }

    /// Calls `visit` with each entry of the folder at `relative`, if that exists.
    fn for_each_in(
        &self,
        relative: &str,
        mut visit: impl FnMut(DirEntry) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let Some(folder) = self.resolve(relative)? else { return Ok(()) };
        // An entry may be deleted while it is looked at.
        let visit = |entry| present(visit(entry?)).map(drop);
        let visited = fs::read_dir(folder).and_then(|mut entries| entries.try_for_each(visit));
        present(visited).map(drop).map_err(FileError::io(&self.name))
    }

    fn make_folders(&self) -> io::Result<()> {
        let is_made = |folder: &Path| match fs::create_dir(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            made => made.map(|()| true),
        };
        if is_made(&self.root)? {
            self.is_new.store(true, Relaxed);
            sync_folder(folder_of(&self.root))?;
        }
        let manifests = self.root.join(MANIFESTS);
        if is_made(&manifests)? {
            // Whoever may add parts must be able to commit them. Some file systems have no modes.
            let _ = fs::set_permissions(manifests, self.root.metadata()?.permissions());
        }
        Ok(())
    }

    /// Writes a new file with the permissions of `like`. It is deleted unless it is kept.
    fn write(&self, file: Name, bytes: &[u8], like: Name) -> io::Result<NamedTempFile> {
        let is_first = like == Name::Manifest(0);
        if is_first {
            self.make_folders()?;
        }
        let mut options = File::options();
        #[cfg(unix)]
        if !is_first {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let mut new = tempfile::Builder::new()
            .prefix(&file.to_string())
            .rand_bytes(0)
            .make_in(&self.root, |path| options.write(true).create_new(true).open(path))?;
        if !is_first {
            self.copy_access(like, new.as_file())?;
        }
        new.as_file_mut().write_all(bytes)?;
        Ok(new)
    }

    /// If a commit has removed `like`, a part that is still there stands in for it.
    fn copy_access(&self, like: Name, new: &File) -> io::Result<()> {
        let is_copied = |model: &Path| -> io::Result<bool> {
            Ok(present(copy_access(model, new))?.is_some() && model.exists())
        };
        if is_copied(&self.path(like))? {
            return Ok(());
        }
        let new = same_file::Handle::from_file(new.try_clone()?)?;
        for entry in fs::read_dir(&self.root)? {
            let entry = entry?;
            if matches!(Name::parse(&name_of(&entry)), Some(Name::Part(_)))
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && same_file::Handle::from_path(entry.path()).is_ok_and(|other| other != new)
                && is_copied(&entry.path())?
            {
                break;
            }
        }
        Ok(())
    }
}

impl Storage for Folder {
    fn name(&self) -> &Path {
        &self.name
    }

    fn identity(&self) -> &Path {
        &self.root
    }

    fn enclosing_dataset(&self) -> Result<Option<PathBuf>, FileError> {
        Ok(dataset_around(folder_of(&self.root)))
    }

    fn newest(&self) -> Result<u64, FileError> {
        let mut newest = 0;
        self.for_each_in(MANIFESTS, |entry| {
            newest = newest.max(Name::parse_version(&name_of(&entry)).unwrap_or(0));
            Ok(())
        })?;
        // A listing may miss a name that is being renamed onto.
        while self.path(Name::Manifest(newest + 1)).exists() {
            newest += 1;
        }
        Ok(newest)
    }

    fn read_manifest(&self, version: u64) -> Result<Option<Vec<u8>>, FileError> {
        self.read(Name::Manifest(version), |path| {
            let mut bytes = Vec::new();
            open_regular(path)?.0.take(Manifest::MAX_BYTES + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    fn full_manifests(&self) -> Result<Vec<u64>, FileError> {
        let mut versions = Vec::new();
        self.for_each_in(MANIFESTS, |entry| {
            let metadata = entry.metadata()?;
            if metadata.is_file() && metadata.len() > 0 {
                versions.extend(Name::parse_version(&name_of(&entry)));
            }
            Ok(())
        })?;
        Ok(versions)
    }

    fn list(&self) -> Result<Listing, FileError> {
        let mut listing = Listing::default();
        self.for_each_in("", |entry| {
            let (name, metadata) = (name_of(&entry), entry.metadata()?);
            match Name::parse(&name) {
                Some(file) if metadata.is_file() => listing.ours.push((file, metadata.len())),
                _ if is_clutter(&name) || name == MANIFESTS && metadata.is_dir() => {}
                _ => listing.foreign.push(name),
            }
            Ok(())
        })?;
        if !listing.foreign.iter().any(|name| name == MANIFESTS) {
            self.for_each_in(MANIFESTS, |entry| {
                let name = name_of(&entry);
                if Name::parse_version(&name).is_none() && !is_clutter(&name) {
                    listing.foreign.push(format!("{MANIFESTS}/{name}"));
                }
                Ok(())
            })?;
        }
        Ok(listing)
    }

    fn open_part(&self, file: PartName, entry: &Entry) -> Result<Option<TagIndex>, FileError> {
        let Some(bytes) = self.read(Name::Part(file), self.load)? else { return Ok(None) };
        let path = self.path_of(Name::Part(file));
        let index = TagIndex::named(bytes, &path)?;
        entry.check_index(&index, &path).map(|()| Some(index))
    }

    fn check_writable(&self, newest: u64) -> Result<(), FileError> {
        let manifest = Name::Manifest(newest);
        check_writable(&self.path(manifest)).map_err(self.failed(manifest))
    }

    fn put_part(&self, file: PartName, index: &TagIndex, like: Name) -> Result<(), FileError> {
        let put = || {
            let new = self.write(Name::Part(file), index.as_bytes(), like)?;
            new.as_file().sync_all()?;
            new.keep().map(drop).map_err(|failure| failure.error)
        };
        put().map_err(self.failed(Name::Part(file)))
    }

    fn create_manifest(&self, version: u64, bytes: &[u8]) -> Result<Creation, FileError> {
        let (manifest, before) = (Name::Manifest(version), Name::Manifest(version - 1));
        let prepare = || {
            let draft = self.write(Name::Draft(Token::random()), bytes, before)?;
            draft.as_file().sync_all()?;
            // The parts' names must outlast a power cut before anything refers to them.
            sync_folder(&self.root).map(|()| draft)
        };
        let (draft, path) = (prepare().map_err(self.failed(manifest))?, self.path(manifest));
        match draft.persist_noclobber(&path) {
            Ok(_) => Ok(match sync_folder(folder_of(&path)) {
                Ok(()) => Creation::Created,
                Err(error) => Creation::Unknown(self.failed(manifest)(error)),
            }),
            // Besides the plain case, a vacuum that came first may have taken the draft.
            Err(_) if path.symlink_metadata().is_ok() => Ok(Creation::Taken),
            Err(failure) => Err(self.failed(manifest)(failure.error)),
        }
    }

    fn empty_manifest(&self, version: u64) -> Result<(), FileError> {
        let manifest = Name::Manifest(version);
        // A rename, since truncating would also empty a backup that is made of hard links.
        let empty = || {
            let draft = self.write(Name::Draft(Token::random()), &[], manifest)?;
            draft.persist(self.path(manifest)).map_err(|failure| failure.error)
        };
        // A vacuum that takes the draft also empties the manifest.
        present(empty()).map(drop).map_err(self.failed(manifest))
    }

    fn remove(&self, files: &[Name]) -> Result<(), FileError> {
        // The commit that made them needless may be another writer's, which has not synced it yet.
        present(sync_folder(&self.root.join(MANIFESTS))).map_err(FileError::io(&self.name))?;
        for &file in files {
            let path = self.path(file);
            // We make no links.
            if !path.is_symlink() {
                present(fs::remove_file(path)).map_err(self.failed(file))?;
            }
        }
        Ok(())
    }

    fn remove_empty_folders(&self) {
        // Another first build needs the folder of manifests once it has put a part.
        if self.list().is_ok_and(|listing| listing.ours.is_empty()) {
            let _ = fs::remove_dir(self.root.join(MANIFESTS));
            if self.is_new.load(Relaxed) {
                let _ = fs::remove_dir(&self.root);
            }
        }
    }
}

fn name_of(entry: &DirEntry) -> String {
    entry.file_name().to_string_lossy().into_owned()
}

/// Turns "not found" into `None`.
fn present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Makes the folder's entries outlast a power cut, on systems that can.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        result => result,
    }
}
