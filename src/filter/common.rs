//! What every filter can do.
#![expect(private_interfaces, reason = "`Core` seals `Filter`: no other crate can name it")]

use std::iter;
use std::path::Path;

use super::file::Contents;
use super::hash::{BATCH, KeyHash, next_batch};
use super::{FilterError, FilterFile, FilterKind, Refused};
use crate::FileError;
use crate::store::Replacement;
use crate::sys::simd::Cpu;

/// What a filter is made with, and keeps for life.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) seed: u64,
    pub(super) rate: f64,
}

/// The private side of [`Filter`]. The methods on hashes are inlined into the vector kernels.
pub trait Core: Sized {
    #[doc(hidden)]
    fn contents(&self) -> Contents<&[u8]>;

    #[doc(hidden)]
    fn settings(&self) -> Settings;

    #[doc(hidden)]
    fn read(file: &FilterFile) -> Result<Self, FilterError>;

    #[doc(hidden)]
    #[inline(always)]
    fn cpu(&self) -> Cpu {
        Cpu::best()
    }

    #[doc(hidden)]
    fn prefetch(&self, hash: KeyHash);

    #[doc(hidden)]
    fn contains_hash(&self, hash: KeyHash) -> bool;

    #[doc(hidden)]
    fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, FilterError>;
}

/// An approximate set of byte strings. It cannot be implemented outside this crate.
///
/// Keys are hashed with seeded XXH3, so a saved filter means the same on every machine and in
/// every release. Someone who knows the seed can find false positives, so give a filter that faces
/// strangers a secret one.
pub trait Filter: Core {
    /// Whether the key may have been inserted. `false` is certain. It takes constant time, most of
    /// which is one or two cache misses.
    #[inline]
    fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        let hash = KeyHash::of(key.as_ref(), self.seed());
        self.cpu().run(
            #[inline(always)]
            move || self.contains_hash(hash),
        )
    }

    /// [`contains`](Self::contains) for each key in turn. It reads up to 64 keys ahead and fetches
    /// their memory together, which is faster once a filter outgrows the cache.
    #[inline]
    fn contains_each(
        &self,
        keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> impl Iterator<Item = bool> {
        let (mut keys, mut batch) = (keys.into_iter().fuse(), [KeyHash::default(); BATCH]);
        let (seed, cpu) = (self.seed(), self.cpu());
        let answer_batch = move || {
            let hashes = next_batch(&mut keys, seed, &mut batch, |hash| self.prefetch(hash));
            let mut found = [false; BATCH];
            cpu.run(
                #[inline(always)]
                || {
                    for (found, &hash) in found.iter_mut().zip(hashes) {
                        *found = self.contains_hash(hash);
                    }
                },
            );
            (!hashes.is_empty()).then(|| found.into_iter().take(hashes.len()))
        };
        iter::from_fn(answer_batch).flatten()
    }

    /// Adds a key, and tells whether it is certainly new.
    ///
    /// # Errors
    ///
    /// If a cuckoo filter has no room, or a scalable one cannot grow. The others never fail.
    #[inline]
    fn insert(&mut self, key: impl AsRef<[u8]>) -> Result<bool, FilterError> {
        let hash = KeyHash::of(key.as_ref(), self.seed());
        self.cpu().run(
            #[inline(always)]
            move || self.insert_hash(hash),
        )
    }

    /// Adds keys, fetching the memory for up to 64 together.
    ///
    /// # Errors
    ///
    /// At the first key that [`insert`](Self::insert) would refuse.
    #[inline]
    fn insert_all(
        &mut self,
        keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<(), Refused> {
        let (mut keys, mut batch) = (keys.into_iter().fuse(), [KeyHash::default(); BATCH]);
        let (seed, cpu, mut accepted) = (self.seed(), self.cpu(), 0);
        loop {
            let hashes = next_batch(&mut keys, seed, &mut batch, |hash| self.prefetch(hash));
            if hashes.is_empty() {
                return Ok(());
            }
            cpu.run(
                #[inline(always)]
                || {
                    for &hash in hashes {
                        self.insert_hash(hash).map_err(|cause| Refused { accepted, cause })?;
                        accepted += 1;
                    }
                    Ok(())
                },
            )?;
        }
    }

    /// The chance that a key that was never inserted is found now. A Bloom filter reads all its
    /// memory for this.
    fn current_rate(&self) -> f64;

    /// Which of the filters this is.
    fn kind(&self) -> FilterKind {
        self.contents().kind
    }

    /// The number of keys. Filters that can remove keys count every insert. The others count those
    /// that were certainly new, which misses a few.
    fn len(&self) -> u64 {
        self.contents().len()
    }

    /// Whether it has no key.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of keys up to which [`rate`](Self::rate) holds. A scalable filter raises it as needed.
    fn capacity(&self) -> u64 {
        self.contents().capacity()
    }

    /// The false-positive rate that it was sized for.
    fn rate(&self) -> f64 {
        self.settings().rate
    }

    /// The seed of its hash function.
    #[inline]
    fn seed(&self) -> u64 {
        self.settings().seed
    }

    /// The bytes that its tables take.
    fn size_in_bytes(&self) -> usize {
        self.contents().tables.iter().map(|table| table.cells.len()).sum()
    }

    /// Reads a file of this kind of filter, to change it. Every byte is checked. [`FilterFile`] is
    /// for only asking.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, or holds something else.
    fn open(path: impl AsRef<Path>) -> Result<Self, FilterError> {
        FilterFile::open(path)?.load()
    }

    /// As [`open`](Self::open), from the contents of a file.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged, or hold something else.
    fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, FilterError> {
        FilterFile::from_bytes(bytes)?.load()
    }

    /// The contents of its file.
    fn to_bytes(&self) -> Vec<u8> {
        self.contents().write(|slices| slices.concat())
    }

    /// Writes it to `path`, as [`TagIndex::save`](crate::TagIndex::save) does an index: whole or not
    /// at all. It needs no memory for a copy.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.contents().commit(Replacement::begin(path.as_ref())?)
    }

    /// Saves the filter that `make` returns, and keeps other writers of `path` waiting from before
    /// it is called, as [`TagIndex::save_with`](crate::TagIndex::save_with) does.
    ///
    /// # Errors
    ///
    /// If `make` fails or the file cannot be written. The file then stays as it was. Saving to
    /// `path` from within `make` is an error.
    fn save_with<E: From<FileError>>(
        path: impl AsRef<Path>,
        make: impl FnOnce() -> Result<Self, E>,
    ) -> Result<Self, E> {
        let replacement = Replacement::begin(path.as_ref())?;
        let filter = make()?;
        filter.contents().commit(replacement)?;
        Ok(filter)
    }
}

/// Gives filters a `Debug` that leaves out their tables, and the seed, which may be secret.
macro_rules! summarize {
    ($Filter:ident) => {
        impl std::fmt::Debug for $Filter {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($Filter))
                    .field("len", &self.len())
                    .field("capacity", &self.capacity())
                    .field("rate", &self.rate())
                    .finish_non_exhaustive()
            }
        }
    };
}

pub(super) use summarize;

/// Implements [`Core`] for a filter of one `table`, given `settings` and its own `add`.
macro_rules! one_table {
    ($Filter:ident: $kind:ident) => {
        #[expect(private_interfaces, reason = "`Core` is sealed")]
        impl $crate::filter::common::Core for $Filter {
            fn contents(&self) -> $crate::filter::file::Contents<&[u8]> {
                let (kind, settings) = ($crate::filter::FilterKind::$kind, self.settings);
                $crate::filter::file::Contents { kind, settings, tables: vec![self.table.stored()] }
            }

            #[inline]
            fn settings(&self) -> Settings {
                self.settings
            }

            fn read(file: &$crate::filter::FilterFile) -> Result<Self, FilterError> {
                let (settings, mut tables) = file.tables($crate::filter::FilterKind::$kind)?;
                Ok(Self { settings, table: tables.remove(0) })
            }

            #[inline(always)]
            fn cpu(&self) -> $crate::sys::simd::Cpu {
                $crate::filter::table::Layout::cpu(self.table.layout)
            }

            #[inline(always)]
            fn prefetch(&self, hash: KeyHash) {
                self.table.prefetch(hash);
            }

            #[inline(always)]
            fn contains_hash(&self, hash: KeyHash) -> bool {
                self.table.contains(hash)
            }

            #[inline(always)]
            fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, FilterError> {
                self.add(hash)
            }
        }

        $crate::filter::common::summarize!($Filter);
    };
}

pub(super) use one_table;
