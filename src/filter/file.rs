//! A filter's file: its layout, and lookups straight from it.
//!
//! `docs/filter-format.md` gives the layout.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, iter};

use super::common::Settings;
use super::hash::{BATCH, KeyHash, next_batch};
use super::layouts::AnyLayout;
use super::table::{Cells, FilterTable, Layout};
use super::{Filter, FilterError, FilterKind};
use crate::store::{Bytes, Container, ContainerWriter, Damage, Region, Replacement, SectionId};
use crate::sys::prefetch::{Cache, prefetch};
use crate::sys::simd::Cpu;
use crate::{FileError, FileKind};

const DESCRIPTION: SectionId = SectionId { role: 1, encoding: 1 };
const TABLES: SectionId = SectionId { role: 2, encoding: 1 };

/// Each stage of a scalable filter doubles it, so no real one has more.
pub(super) const MOST_TABLES: u64 = 64;

/// A filter as its file has it. `C` holds or locates a table's bytes.
pub(super) struct Contents<C> {
    pub(super) kind: FilterKind,
    pub(super) settings: Settings,
    pub(super) tables: Vec<Stored<C>>,
}

pub(super) struct Stored<C> {
    layout: AnyLayout,
    capacity: u64,
    len: u64,
    pub(super) cells: C,
}

impl<C> Contents<C> {
    pub(super) fn len(&self) -> u64 {
        self.tables.iter().map(|table| table.len).fold(0, u64::saturating_add)
    }

    pub(super) fn capacity(&self) -> u64 {
        self.tables.iter().map(|table| table.capacity).fold(0, u64::saturating_add)
    }
}

impl<L: Copy + Into<AnyLayout>> FilterTable<L> {
    pub(super) fn stored(&self) -> Stored<&[u8]> {
        Stored {
            layout: self.layout.into(),
            capacity: self.capacity,
            // A count that a file put just under the limit may have passed it since.
            len: self.len.min(i64::MAX as u64),
            cells: &self.cells,
        }
    }
}

impl Contents<&[u8]> {
    /// Gives `take` the file, in slices that follow each other.
    pub(super) fn write<R>(&self, take: impl FnOnce(&[&[u8]]) -> R) -> R {
        let mut container = ContainerWriter::new(FileKind::Filter);
        container.record(DESCRIPTION, |record| {
            record.choice(FilterKind::ALL, self.kind);
            record.number(self.settings.seed);
            record.number(self.settings.rate.to_bits());
            record.number(self.tables.len() as u64);
            for table in &self.tables {
                record.number(table.capacity);
                record.number(table.len);
                table.layout.write(record);
            }
        });
        let tables: Vec<_> = self.tables.iter().map(|table| table.cells).collect();
        container.finish_with(TABLES, &tables, take)
    }

    pub(super) fn commit(&self, replacement: Replacement) -> Result<(), FileError> {
        replacement.commit_with(|file| {
            self.write(|slices| {
                for slice in slices {
                    file.write_all(slice)?;
                }
                Ok(())
            })
        })
    }
}

/// A filter of any kind, asked straight from the bytes of its file. Clones share them.
///
/// Its bytes are checked when a lookup first needs them, so the first answer from a mapped
/// file of many gigabytes takes microseconds, and a damaged file gives an error, not a wrong answer.
#[derive(Clone)]
pub struct FilterFile(Arc<Opened>);

struct Opened {
    container: Container,
    /// With where each table starts in the file, and its length.
    contents: Contents<(u64, u64)>,
}

impl FilterFile {
    /// Reads a filter's file into memory.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is not a filter, is truncated, or is from a newer release.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::new(Bytes::read(path.as_ref())?, Some(path.as_ref()))
    }

    /// Maps a filter's file. Only the pages that lookups touch are read.
    ///
    /// # Safety
    ///
    /// As for [`TagIndex::map`](crate::TagIndex::map): nothing may write to the file or truncate it
    /// while this or a clone lives. Replacing it by a rename is fine.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self, FileError> {
        // SAFETY: the caller makes the same promise that `Bytes::map` asks for.
        Self::new(unsafe { Bytes::map(path.as_ref()) }?, Some(path.as_ref()))
    }

    /// Takes the contents of a filter's file.
    ///
    /// # Errors
    ///
    /// If the bytes are not a filter, are truncated, or are from a newer release.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, FileError> {
        Self::new(Bytes::from_vec(bytes.into()), None)
    }

    fn new(bytes: Bytes, path: Option<&Path>) -> Result<Self, FileError> {
        let container = Container::open(bytes, path, FileKind::Filter, &[DESCRIPTION, TABLES])?;
        let (record, cells) =
            (&mut container.section(DESCRIPTION)?.record()?, container.section(TABLES)?);
        let (kind, seed) = (record.choice(FilterKind::ALL)?, record.number()?);
        let (rate, count) = (f64::from_bits(record.number()?), record.number()?);
        let most = if kind == FilterKind::Scalable { MOST_TABLES } else { 1 };
        record
            .body()
            .require(rate > 0.0 && rate < 1.0 && (1..=most).contains(&count), Damage::Range)?;
        let (mut tables, mut used) = (Vec::new(), 0);
        for _ in 0..count {
            // Below 2^63, a count cannot be made to overflow.
            let (capacity, len) = (record.number::<u64>()?, record.number::<i64>()? as u64);
            let layout = AnyLayout::read(kind, record)?;
            let table = cells.part(used, layout.bytes().try_into().unwrap_or(u64::MAX))?;
            // A scalable filter grows by its capacity, which therefore must be in proportion.
            table.require(capacity / 8192 <= table.len(), Damage::Range)?;
            used += table.len();
            tables.push(Stored { layout, capacity, len, cells: (table.start(), table.len()) });
        }
        cells.require(used == cells.len(), Damage::Disagreement)?;
        let contents = Contents { kind, settings: Settings { seed, rate }, tables };
        Ok(Self(Arc::new(Opened { container, contents })))
    }

    /// As [`Filter::contains`].
    ///
    /// # Errors
    ///
    /// If the file is damaged where the key would be.
    #[inline]
    pub fn contains(&self, key: impl AsRef<[u8]>) -> Result<bool, FileError> {
        self.contains_hash(KeyHash::of(key.as_ref(), self.seed()))
    }

    /// As [`Filter::contains_each`]. An item is an error if the file is damaged where its key would be.
    pub fn contains_each(
        &self,
        keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> impl Iterator<Item = Result<bool, FileError>> {
        let (mut keys, mut batch) = (keys.into_iter().fuse(), [KeyHash::default(); BATCH]);
        let Opened { container, contents } = &*self.0;
        let prefetch_key = move |hash| {
            for Stored { layout, cells: (start, _), .. } in &contents.tables {
                layout.cache_lines(hash, |offset| {
                    prefetch(Cache::L2, container.bytes(), *start as usize + offset)
                });
            }
        };
        let batches = iter::from_fn(move || {
            let len = next_batch(&mut keys, contents.settings.seed, &mut batch, prefetch_key).len();
            (len > 0).then(|| batch.into_iter().take(len))
        });
        batches.flatten().map(|hash| self.contains_hash(hash))
    }

    /// Once lookups have checked the whole file, they read it as they would a filter in memory.
    #[inline(always)]
    fn contains_hash(&self, hash: KeyHash) -> Result<bool, FileError> {
        let Some(bytes) = self.0.container.checked_bytes() else {
            return self.check_and_find(hash);
        };
        let holds =
            |table: &Stored<(u64, u64)>| table.layout.holds(&bytes[table.cells.0 as usize..], hash);
        Ok(match &self.0.contents.tables[..] {
            // Without a branch on the answer, the next lookup need not wait for this one.
            [table] => holds(table),
            stages => stages.iter().rev().any(holds),
        })
    }

    #[inline(never)]
    fn check_and_find(&self, hash: KeyHash) -> Result<bool, FileError> {
        Cpu::best().run(
            #[inline(always)]
            || {
                for table in self.0.contents.tables.iter().rev() {
                    if table.layout.contains(&self.region(table)?, hash)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            },
        )
    }

    /// Checks every byte against its checksum.
    ///
    /// # Errors
    ///
    /// The first damage that it finds.
    pub fn verify(&self) -> Result<(), FileError> {
        self.0.container.check_all()
    }

    /// Checks every byte, and copies the filter into memory, where it can be changed.
    ///
    /// # Errors
    ///
    /// If the file is damaged or holds another kind than `F`, or the memory cannot be had.
    pub fn load<F: Filter>(&self) -> Result<F, FilterError> {
        F::read(self)
    }

    /// Which filter it holds.
    pub fn kind(&self) -> FilterKind {
        self.0.contents.kind
    }

    /// As [`Filter::len`].
    pub fn len(&self) -> u64 {
        self.0.contents.len()
    }

    /// Whether it has no key.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// As [`Filter::capacity`].
    pub fn capacity(&self) -> u64 {
        self.0.contents.capacity()
    }

    /// As [`Filter::rate`].
    pub fn rate(&self) -> f64 {
        self.0.contents.settings.rate
    }

    /// As [`Filter::seed`].
    #[inline]
    pub fn seed(&self) -> u64 {
        self.0.contents.settings.seed
    }

    /// The version of the file format that it is in.
    pub fn format_version(&self) -> u32 {
        self.0.container.version()
    }

    /// The contents of the file.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.container.bytes()
    }

    /// At least one table, copied out of a file that must hold a filter of the `expected` kind.
    pub(super) fn tables<L: TryFrom<AnyLayout>>(
        &self,
        expected: FilterKind,
    ) -> Result<(Settings, Vec<FilterTable<L>>), FilterError> {
        let Contents { kind: found, settings, ref tables } = self.0.contents;
        if found != expected {
            return Err(FilterError::WrongKind { expected, found });
        }
        self.verify()?;
        let copy = |table: &Stored<_>| {
            let layout =
                table.layout.try_into().map_err(|_| FilterError::WrongKind { expected, found })?;
            let cells = Cells::copy_of(self.region(table)?.bytes()?)?;
            Ok(FilterTable { layout, capacity: table.capacity, len: table.len, cells })
        };
        Ok((settings, tables.iter().map(copy).collect::<Result<_, FilterError>>()?))
    }

    #[inline(always)]
    fn region(&self, table: &Stored<(u64, u64)>) -> Result<Region<'_>, FileError> {
        self.0.container.whole().part(table.cells.0, table.cells.1)
    }
}

impl fmt::Debug for FilterFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("FilterFile");
        summary.field("kind", &self.kind()).field("len", &self.len()).finish_non_exhaustive()
    }
}
