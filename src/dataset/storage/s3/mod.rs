//! A dataset under a prefix of an S3 bucket.

mod cache;
mod connection;
mod refusal;
mod settings;
mod transfer;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path as Key;
use object_store::{Error, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutPayload};

use super::{Creation, Listing, Storage};
use crate::dataset::abandon::Step;
use crate::dataset::manifest::{Entry, Manifest};
use crate::dataset::{DatasetProblem, Location};
use crate::store::Bytes;
use crate::store::dataset_names::{MANIFESTS, Name, PartName, Token, is_clutter};
use crate::{FileError, TagIndex};
use cache::Cache;
use connection::Connection;
use settings::Settings;

/// The keys in one page of a listing.
const PAGE: u64 = 1000;

/// A request that fails within this time has not been through the client's retries.
const AT_ONCE: Duration = Duration::from_secs(2);

pub(in crate::dataset) struct Bucket {
    name: PathBuf,
    identity: PathBuf,
    connection: Connection,
    cache: Cache,
    /// The newest version so far, where the next search starts.
    last_seen: AtomicU64,
    /// Set once the store has refused a second conditional put.
    is_probed: OnceLock<()>,
}

impl Bucket {
    /// `path` is what follows `s3://`. It makes no request.
    pub(in crate::dataset) fn new(location: &Location, path: &str) -> Result<Self, FileError> {
        let settings = Settings::new(location, path).map_err(|why| location.refused(why))?;
        let name = format!("s3://{}/{}", settings.bucket, settings.prefix);
        let identity = PathBuf::from(format!("{name} at {}", settings.endpoint().unwrap_or("AWS")));
        let cache = Cache::new(location, &identity).map_err(|why| location.refused(why))?;
        let (name, connection) = (name.into(), Connection::new(settings));
        let (last_seen, is_probed) = Default::default();
        Ok(Self { name, identity, connection, cache, last_seen, is_probed })
    }

    fn key(&self, relative: impl ToString) -> Key {
        let (prefix, relative) = (self.connection.settings.prefix.clone(), relative.to_string());
        relative.split('/').fold(prefix, Key::join)
    }

    fn failed(&self, file: Name) -> impl Fn(io::Error) -> FileError {
        move |error| FileError::new(Some(&self.path_of(file)), error)
    }

    /// The first page after `version` that has a manifest, or else the last, and whether more follow.
    fn manifests_after(&self, version: u64) -> Result<(Vec<ObjectMeta>, bool), FileError> {
        let folder = format!("{}/", self.key(MANIFESTS));
        let offset = (version > 0).then(|| self.key(Name::Manifest(version)).to_string());
        let page = self.connection.run(async |client| {
            let mut options = PaginatedListOptions { offset, ..Default::default() };
            loop {
                let page = client.list_paginated(Some(&folder), options.clone()).await?;
                let (objects, next) = (page.result.objects, page.page_token);
                if next.is_none()
                    || next == options.page_token
                    || objects.iter().any(|object| self.version_of(object) > Some(version))
                {
                    return Ok((objects, next.is_some()));
                }
                options.page_token = next;
            }
        });
        page.map_err(FileError::io(&self.name))
    }

    fn version_of(&self, object: &ObjectMeta) -> Option<u64> {
        let version = Name::parse_version(object.location.filename()?)?;
        (object.location == self.key(Name::Manifest(version))).then_some(version)
    }

    fn refuses_second_put(&self, probe: Name) -> io::Result<bool> {
        let key = self.key(probe);
        self.connection.run(async |client| {
            let twice = async {
                create(client, &key, &[]).await?;
                create(client, &key, &[]).await
            };
            match twice.await {
                Err(Error::NotImplemented { .. } | Error::NotSupported { .. }) => Ok(false),
                Err(error) if error.to_string().contains("501 Not Implemented") => Ok(false),
                result => result.map(|is_created| !is_created),
            }
        })
    }

    /// Opens `bytes` if they are the part that `entry` describes, with every block whole.
    fn checked(&self, bytes: Bytes, file: PartName, entry: &Entry) -> Result<TagIndex, FileError> {
        let path = self.path_of(Name::Part(file));
        let index = TagIndex::named(bytes, &path)?;
        entry.check_index(&index, &path)?;
        index.check_blocks().map(|()| index)
    }
}

impl Storage for Bucket {
    fn name(&self) -> &Path {
        &self.name
    }

    fn identity(&self) -> &Path {
        &self.identity
    }

    /// One page usually has it. In a long history, it takes a binary search over the pages.
    fn newest(&self) -> Result<u64, FileError> {
        // The newest is at least `found`, and was at most `ceiling` when that was learned.
        let (mut found, mut ceiling) = (0, None);
        let mut after = self.last_seen.load(Relaxed).saturating_sub(1);
        loop {
            let (objects, has_more) = self.manifests_after(after)?;
            let last = objects.iter().filter_map(|object| self.version_of(object)).max();
            match last.filter(|&last| last > after) {
                Some(last) if has_more => found = last,
                None if after > found => ceiling = Some(after),
                last => {
                    self.last_seen.store(last.unwrap_or(found), Relaxed);
                    return Ok(last.unwrap_or(found));
                }
            }
            after = match ceiling {
                None => found * 2,
                Some(ceiling) if ceiling > found + PAGE => found.midpoint(ceiling),
                Some(_) => found,
            };
        }
    }

    fn read_manifest(&self, version: u64) -> Result<Option<Vec<u8>>, FileError> {
        let key = self.key(Name::Manifest(version));
        let read = async |client: &AmazonS3| {
            let (mut pieces, mut bytes) = (client.get(&key).await?.into_stream(), Vec::new());
            while bytes.len() as u64 <= Manifest::MAX_BYTES
                && let Some(piece) = pieces.try_next().await?
            {
                bytes.extend_from_slice(&piece);
            }
            Ok(bytes)
        };
        let bytes = self.connection.run(async |client| match read(client).await {
            // It was emptied while a broken download was resumed.
            Err(Error::Precondition { .. }) => Ok(None),
            result => present(result),
        });
        bytes.map_err(self.failed(Name::Manifest(version)))
    }

    fn full_manifests(&self) -> Result<Vec<u64>, FileError> {
        let folder = self.key(MANIFESTS);
        let listed = self.connection.run(async |it| it.list_with_delimiter(Some(&folder)).await);
        let objects = listed.map_err(FileError::io(&self.name))?.objects;
        let full = objects.iter().filter(|object| object.size > 0);
        Ok(full.filter_map(|object| self.version_of(object)).collect())
    }

    fn list(&self) -> Result<Listing, FileError> {
        let (prefix, mut listing) = (&self.connection.settings.prefix, Listing::default());
        let listed = self.connection.run(async |it| it.list_with_delimiter(Some(prefix)).await);
        let listed = listed.map_err(FileError::io(&self.name))?;
        // A console makes a folder as an empty object with the folder's name.
        for object in listed.objects.iter().filter(|object| object.location != *prefix) {
            let name = object.location.filename().unwrap_or_default();
            match Name::parse(name) {
                Some(file) => listing.ours.push((file, object.size)),
                None if is_clutter(name) => {}
                None => listing.foreign.push(name.to_owned()),
            }
        }
        let manifests = self.key(MANIFESTS);
        for folder in listed.common_prefixes {
            if folder != manifests {
                listing.foreign.extend(folder.filename().map(str::to_owned));
                continue;
            }
            // One page tells whether this is someone else's folder of that name.
            for object in self.manifests_after(0)?.0 {
                let name = object.location.filename().unwrap_or_default();
                let is_ours = self.version_of(&object).is_some() || object.location == manifests;
                if !is_ours && !is_clutter(name) {
                    listing.foreign.push(format!("{MANIFESTS}/{name}"));
                }
            }
        }
        Ok(listing)
    }

    fn open_part(&self, file: PartName, entry: &Entry) -> Result<Option<TagIndex>, FileError> {
        // A copy is checked in full, since a query could not fetch it again.
        match self.cache.get(entry)?.map(|copy| self.checked(copy, file, entry)) {
            Some(Ok(index)) => Ok(Some(index)),
            Some(Err(_)) | None => self.fetch_part(file, entry),
        }
    }

    fn fetch_part(&self, file: PartName, entry: &Entry) -> Result<Option<TagIndex>, FileError> {
        let (name, key) = (Name::Part(file), self.key(file));
        let head = self.connection.run(async |client| present(client.head(&key).await));
        let Some(head) = head.map_err(self.failed(name))? else { return Ok(None) };
        if head.size != entry.bytes {
            let problem = DatasetProblem::WrongPart("size");
            return Err(FileError::new(Some(&self.path_of(name)), problem));
        }
        let draft = self.cache.begin(entry)?;
        let written = self.connection.run(async |client| {
            present(transfer::download(client, &key, entry.bytes, draft.as_file()).await)
        });
        let Some(written) = written.map_err(self.failed(name))? else { return Ok(None) };
        written.map_err(self.cache.failed())?;
        let index = self.checked(self.cache.read(&draft)?, file, entry)?;
        self.cache.keep(entry, draft);
        Ok(Some(index))
    }

    /// A store may ignore the condition, so only a refusal shows that it knows it.
    fn check_writable(&self, _: u64) -> Result<(), FileError> {
        while self.is_probed.get().is_none() {
            let (probe, newest) = (Name::Draft(Token::random()), self.newest()?);
            let _step = Step::begin();
            let is_refused = repeated(|| self.refuses_second_put(probe));
            let removed = self.remove(&[probe]);
            if is_refused.map_err(FileError::io(&self.name))? {
                removed?;
                self.is_probed.get_or_init(|| ());
            } else if self.newest()? == newest {
                // With a new version, a vacuum may have removed the probe between the two puts.
                return Err(self.error(DatasetProblem::NoConditionalPut));
            }
        }
        Ok(())
    }

    /// Some stores take keys below an object's, and then leave them out of every listing.
    fn check_name_is_free(&self) -> Result<(), FileError> {
        let key = &self.connection.settings.prefix;
        if key.as_ref().is_empty() {
            return Ok(());
        }
        let object = self.connection.run(async |client| present(client.head(key).await));
        if unless_denied(object).map_err(FileError::io(&self.name))?.is_none() {
            return Ok(());
        }
        let reason = "it is an object, and a dataset needs a prefix of its own; remove it, or write \
                      to another prefix";
        Err(self.error(DatasetProblem::BadLocation(reason.into())))
    }

    fn enclosing_dataset(&self) -> Result<Option<PathBuf>, FileError> {
        let Settings { bucket, prefix, .. } = &self.connection.settings;
        for depth in 0..prefix.parts().count() {
            let outer = Key::from_iter(prefix.parts().take(depth));
            let folder = format!("{}/", outer.clone().join(MANIFESTS));
            let objects = self.connection.run(async |client| {
                Ok(client.list_paginated(Some(&folder), Default::default()).await?.result.objects)
            });
            let objects = unless_denied(objects).map_err(FileError::io(&self.name))?;
            let mut names =
                objects.iter().filter_map(|it| it.location.as_ref().strip_prefix(&folder));
            if names.any(|name| Name::parse_version(name).is_some()) {
                return Ok(Some(format!("s3://{bucket}/{outer}").into()));
            }
        }
        Ok(None)
    }

    fn put_part(&self, file: PartName, index: &TagIndex, _: Name) -> Result<(), FileError> {
        let key = self.key(file);
        let upload = async |client: &AmazonS3| transfer::upload(client, &key, index).await;
        let put = repeated(|| self.connection.upload(index.as_bytes().len(), upload));
        put.map_err(self.failed(Name::Part(file)))
    }

    fn create_manifest(&self, version: u64, bytes: &[u8]) -> Result<Creation, FileError> {
        let key = self.key(Name::Manifest(version));
        let put = self.connection.upload(bytes.len(), async |it| create(it, &key, bytes).await);
        Ok(match put {
            Ok(true) => Creation::Created,
            Ok(false) => Creation::Taken,
            Err(error) => Creation::Unknown(self.failed(Name::Manifest(version))(error)),
        })
    }

    fn empty_manifest(&self, version: u64) -> Result<(), FileError> {
        let key = self.key(Name::Manifest(version));
        let put = self.connection.run(async |client| client.put(&key, PutPayload::new()).await);
        put.map(drop).map_err(self.failed(Name::Manifest(version)))
    }

    fn remove(&self, files: &[Name]) -> Result<(), FileError> {
        let remove = async |client: &AmazonS3| {
            let keys: Vec<_> = files.iter().map(|file| Ok(self.key(file))).collect();
            let results = client.delete_stream(stream::iter(keys).boxed());
            results.map(|result| present(result).map(drop)).try_collect().await
        };
        let removed = repeated(|| self.connection.run(remove));
        removed.map_err(FileError::io(&self.name))
    }

    fn forget_all_but(&self, live: &[Entry]) {
        self.cache.keep_only(live);
    }
}

/// Makes a request again if it fails at once. A server may close a connection after a refusal, and
/// the client repeats only those requests that it knows to be harmless, which these are too.
fn repeated<T>(request: impl Fn() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..3 {
        let start = Instant::now();
        match request() {
            Err(error) if error.kind() == ErrorKind::Other && start.elapsed() < AT_ONCE => {}
            result => return result,
        }
    }
    request()
}

/// Puts `bytes` unless there is an object with this key, and tells whether it did.
async fn create(client: &AmazonS3, key: &Key, bytes: &[u8]) -> object_store::Result<bool> {
    match client.put_opts(key, bytes.to_vec().into(), PutMode::Create.into()).await {
        Err(Error::AlreadyExists { .. }) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Finds nothing where it may not look: a user may have rights to their own prefix alone.
fn unless_denied<T: Default>(found: io::Result<T>) -> io::Result<T> {
    match found {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(T::default()),
        found => found,
    }
}

/// Turns "not found" into `None`.
fn present<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        result => result.map(Some),
    }
}
