//! A table of row sets, each in the encoding that suits it.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::IndexFile;
use crate::FileError;
use crate::bitmap::{Directory, View, Writer};
use crate::index::sets::{Set, TILE_WORDS, tile_of};
use crate::store::{Damage, Packed, Record, RecordWriter, Region};
use crate::sys::bits::append_ones;
use crate::sys::simd::Cpu;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Encoding {
    /// `u32` rows.
    Rows,
    /// A `u32` count of tiles, a `u32` for each where its offsets end, and `u16` offsets.
    Offsets,
    /// `u64` marker and literal words.
    Ewah,
}

impl Encoding {
    const ALL: [Self; 3] = [Self::Rows, Self::Offsets, Self::Ewah];

    fn alignment(self) -> usize {
        if self == Self::Ewah { 8 } else { 4 }
    }

    /// The smaller way to list `len` rows up to `last`, and its size in bytes.
    fn listing(len: usize, last: u32) -> (Self, usize) {
        let (rows, offsets) = (4 * len, 4 * (tile_of(last) as usize + 2) + 2 * len);
        if rows <= offsets { (Self::Rows, rows) } else { (Self::Offsets, offsets) }
    }
}

/// EWAH is faster to combine than a listing, so it is kept until it is half as large again.
fn is_worth_ewah(ewah_bytes: usize, listing_bytes: usize) -> bool {
    2 * ewah_bytes <= 3 * listing_bytes
}

#[derive(Clone, Copy)]
pub(super) struct Sets<'a> {
    encodings: Packed<'a>,
    lens: Packed<'a>,
    ends: Packed<'a>,
    data: Region<'a>,
}

impl<'a> Sets<'a> {
    pub(super) fn read(record: &mut Record<'a>) -> Result<Self, FileError> {
        let data = record.part()?;
        let (encodings, lens) = (Packed::read(record)?, Packed::read(record)?);
        Ok(Self { data, encodings, lens, ends: Packed::read(record)? })
    }

    pub(super) fn len(&self) -> u64 {
        self.ends.len()
    }

    pub(super) fn region(&self) -> Region<'a> {
        self.data
    }

    pub(super) fn get(&self, place: u64) -> Result<StoredSet<'a>, FileError> {
        let encoding = usize::try_from(self.encodings.get(place)?).ok();
        let encoding = encoding.and_then(|code| Encoding::ALL.get(code));
        let encoding = *encoding.ok_or_else(|| self.data.newer_encoding())?;
        let len = self.lens.get(place)?.try_into().map_err(|_| self.data.damaged(Damage::Range))?;
        let (start, end) = self.ends.span(place)?;
        let start = start.checked_next_multiple_of(encoding.alignment() as u64).unwrap_or(u64::MAX);
        Ok(StoredSet { encoding, len, region: self.data.between(start, end)? })
    }
}

/// Where a set is in the file. Its members have not been read.
#[derive(Clone, Copy)]
pub(in crate::index) struct StoredSet<'a> {
    encoding: Encoding,
    len: u32,
    region: Region<'a>,
}

/// The sets that have passed their checks, with the skip directory of each EWAH one.
pub(super) type CheckedSets = RwLock<HashMap<(usize, u64, u8, u32), Option<Arc<Directory>>>>;

impl<'a> StoredSet<'a> {
    /// Checking a set this small again takes no longer than looking it up.
    const ALWAYS_CHECKED_BYTES: u64 = 256;

    pub(in crate::index) fn len(&self) -> u32 {
        self.len
    }

    /// The members, after checking that they ascend, are rows of `file`, and are as many as stated.
    pub(in crate::index) fn load(&self, file: &IndexFile) -> Result<Set<'a>, FileError> {
        if self.region.len() <= Self::ALWAYS_CHECKED_BYTES {
            return self.load_once(file);
        }
        let key = (self.region.address(), self.region.len(), self.encoding as u8, self.len);
        let known = file.checked.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        if let Some(directory) = known {
            return self.decode(directory, file.rows());
        }
        let set = self.load_once(file)?;
        let directory =
            if let Set::Ewah { directory, .. } = &set { Some(directory.clone()) } else { None };
        file.checked.write().unwrap_or_else(PoisonError::into_inner).insert(key, directory);
        Ok(set)
    }

    /// Whether it has `row`. Of a set in offsets, this reads only that row's tile.
    pub(in crate::index) fn contains(&self, file: &IndexFile, row: u32) -> Result<bool, FileError> {
        if self.encoding != Encoding::Offsets {
            return Ok(self.load(file)?.contains(row));
        }
        let entry = |index: u64| -> Result<u64, FileError> {
            Ok(self.region.part(4 * index, 4)?.cast::<u32>()?[0].into())
        };
        let (tile, tiles) = (u64::from(tile_of(row)), entry(0)?);
        if tile >= tiles {
            return Ok(false);
        }
        let (start, end) = (if tile == 0 { 0 } else { entry(tile)? }, entry(tile + 1)?);
        let table_end = 4 + 4 * tiles;
        let offsets = self.region.between(table_end + 2 * start, table_end + 2 * end)?;
        Ok(offsets.cast::<u16>()?.binary_search(&(row as u16)).is_ok())
    }

    /// As [`load`](Self::load), for a scan of many sets that are not worth remembering.
    pub(in crate::index) fn load_once(&self, file: &IndexFile) -> Result<Set<'a>, FileError> {
        self.load_within(file.rows())
    }

    /// As [`load_once`](Self::load_once), for a set of the first `rows` rows.
    pub(super) fn load_within(&self, rows: u32) -> Result<Set<'a>, FileError> {
        let set = self.decode(None, rows)?;
        let (len, last) = match &set {
            Set::Rows(rows) => {
                self.region.require(ascends(rows), Damage::Order)?;
                (rows.len() as u64, rows.last().map(|&row| row.into()))
            }
            Set::Offsets { ends, offsets } => {
                let (mut start, mut last) = (0, None);
                for (tile, &end) in (0_u64..).zip(*ends) {
                    let within = offsets.get(start..end as usize).filter(|within| ascends(within));
                    let within = within.ok_or_else(|| self.region.damaged(Damage::Order))?;
                    last = within.last().map(|&offset| tile << 16 | u64::from(offset)).or(last);
                    start = end as usize;
                }
                self.region.require(start == offsets.len(), Damage::Disagreement)?;
                (start as u64, last)
            }
            Set::Ewah { words, directory } => {
                let view = View::new(words, directory);
                (view.len(), view.max())
            }
        };
        self.region.require(last < Some(rows.into()), Damage::Range)?;
        self.region.require(len == u64::from(self.len), Damage::Disagreement)?;
        Ok(set)
    }

    fn decode(&self, directory: Option<Arc<Directory>>, rows: u32) -> Result<Set<'a>, FileError> {
        let region = self.region;
        Ok(match self.encoding {
            Encoding::Rows => Set::Rows(region.cast::<u32>()?.into()),
            Encoding::Offsets => {
                let table_end = 4 + 4 * u64::from(region.part(0, 4)?.cast::<u32>()?[0]);
                let ends = region.between(4, table_end)?.cast()?;
                Set::Offsets { ends, offsets: region.between(table_end, region.len())?.cast()? }
            }
            Encoding::Ewah => {
                let words = region.cast()?;
                let derive = || Directory::of(words, rows.div_ceil(64).into()).map(Arc::new);
                let directory = directory.map_or_else(derive, Ok);
                Set::Ewah {
                    words,
                    directory: directory.map_err(|_| region.damaged(Damage::Bounds))?,
                }
            }
        })
    }
}

/// Has no early exit, so that it vectorizes.
fn ascends<T: PartialOrd>(items: &[T]) -> bool {
    items.iter().zip(items.iter().skip(1)).fold(true, |so_far, (a, b)| so_far & (a < b))
}

#[derive(Default)]
pub(in crate::index) struct SetsWriter {
    data: Vec<u8>,
    encodings: Vec<Encoding>,
    lens: Vec<u32>,
    ends: Vec<u64>,
}

impl SetsWriter {
    /// Adds a set of strictly ascending rows.
    pub(in crate::index) fn push_rows(&mut self, rows: &[u32]) {
        let (_, listing_bytes) = Encoding::listing(rows.len(), rows.last().copied().unwrap_or(0));
        // Words with members that are not full must be literals, which rules EWAH out for most sets.
        let touched =
            rows.iter().zip(rows.iter().skip(1)).filter(|&(a, b)| a / 64 != b / 64).count();
        let fewest_words = 2 + touched.saturating_sub(rows.len() / 64 + 1);
        if is_worth_ewah(8 * fewest_words, listing_bytes) {
            let bitmap = ewah_of(rows);
            if is_worth_ewah(size_of_val(bitmap.words()), listing_bytes) {
                return self.push(Encoding::Ewah, rows.len(), bytemuck::cast_slice(bitmap.words()));
            }
        }
        self.push_listing(rows);
    }

    /// Adds a set given as one bit for each row.
    pub(in crate::index) fn push_words(&mut self, words: &[u64]) {
        let used = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        let mut writer = Writer::default();
        writer.push_words(&words[..used]);
        let bitmap = writer.finish();
        let (len, last) = (bitmap.view().len() as usize, bitmap.view().max().unwrap_or(0) as u32);
        if len > 0 && is_worth_ewah(size_of_val(bitmap.words()), Encoding::listing(len, last).1) {
            self.push(Encoding::Ewah, len, bytemuck::cast_slice(bitmap.words()));
        } else {
            let mut rows = Vec::with_capacity(len);
            append_ones(Cpu::best(), &words[..used], 0, &mut rows);
            self.push_listing(&rows);
        }
    }

    /// Adds a set of another file as it is stored.
    pub(in crate::index) fn copy(&mut self, set: &StoredSet<'_>) -> Result<(), FileError> {
        self.push(set.encoding, set.len as usize, set.region.bytes()?);
        Ok(())
    }

    fn push_listing(&mut self, rows: &[u32]) {
        let last = rows.last().copied().unwrap_or(0);
        if Encoding::listing(rows.len(), last).0 == Encoding::Rows {
            return self.push(Encoding::Rows, rows.len(), bytemuck::cast_slice(rows));
        }
        let ends = (0..=tile_of(last))
            .map(|tile| rows.partition_point(|&row| tile_of(row) <= tile) as u32);
        let mut bytes: Vec<u8> =
            [tile_of(last) + 1].into_iter().chain(ends).flat_map(u32::to_le_bytes).collect();
        bytes.extend(rows.iter().flat_map(|&row| (row as u16).to_le_bytes()));
        self.push(Encoding::Offsets, rows.len(), &bytes);
    }

    fn push(&mut self, encoding: Encoding, len: usize, bytes: &[u8]) {
        self.data.resize(self.data.len().next_multiple_of(encoding.alignment()), 0);
        self.data.extend_from_slice(bytes);
        self.encodings.push(encoding);
        self.lens.push(len as u32);
        self.ends.push(self.data.len() as u64);
    }

    pub(super) fn finish(self, record: &mut RecordWriter) {
        record.bytes(&self.data);
        Packed::write(record, self.encodings.iter().map(|&encoding| encoding as u64));
        Packed::write(record, self.lens.iter().map(|&len| len.into()));
        Packed::write(record, self.ends.iter().copied());
    }
}

fn ewah_of(mut rows: &[u32]) -> crate::Bitmap {
    let (mut writer, mut written) = (Writer::default(), 0);
    let mut words = [0_u64; TILE_WORDS];
    while let Some(first) = rows.first().map(|row| row / 64) {
        let (near, rest) =
            rows.split_at(rows.partition_point(|row| row / 64 - first < TILE_WORDS as u32));
        let end = near[near.len() - 1] / 64 + 1;
        // Storing the word on every row, rather than updating it in memory, leaves no stall.
        let (mut place, mut word) = (first, 0);
        for row in near {
            word = if row / 64 == place { word } else { 0 } | 1 << (row % 64);
            place = row / 64;
            words[(place - first) as usize % TILE_WORDS] = word;
        }
        let used = &mut words[..(end - first) as usize];
        writer.push_zeros((first - written).into());
        writer.push_words(used);
        used.fill(0);
        (rows, written) = (rest, end);
    }
    writer.finish()
}
