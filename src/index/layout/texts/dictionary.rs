//! Text that is stored by row, for the few jobs that need its values in order.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{TextColumn, key_of};
use crate::index::layout::{
    CATALOGUE, Column, Dictionary, DictionaryWriter, IndexFile, Provenance, SpelledRows, Storage,
};
use crate::index::sets::{TILE_WORDS, first_row, tiles};
use crate::store::{Container, ContainerWriter, Need};
use crate::sys::threads;
use crate::value::Shape;
use crate::value::texts::Texts;
use crate::{FileError, FileKind};

/// By attribute, from the first time that any is needed.
pub(in crate::index::layout) type DerivedDictionaries = OnceLock<Box<[Derived]>>;

#[derive(Default)]
pub(in crate::index::layout) struct Derived {
    /// Its one section is a column's record.
    container: OnceLock<Container>,
    /// How often a pass over the texts was made instead.
    passes: AtomicU64,
}

impl TextColumn<'_> {
    /// The same column as a dictionary. The first call sorts all the texts, and `file` then keeps
    /// the result in memory.
    pub(in crate::index) fn dictionary<'f>(
        &self,
        file: &'f IndexFile,
    ) -> Result<Dictionary<'f>, FileError> {
        let slot = &self.derived(file)?.container;
        let container = match slot.get() {
            Some(container) => container,
            None => {
                let (record, mut writer) = (self.invert()?, ContainerWriter::new(FileKind::Index));
                writer.section(CATALOGUE, Need::Required, |out| out.extend(record));
                slot.get_or_init(|| writer.finish())
            }
        };
        match Column::read("", self.attribute, container.section(CATALOGUE)?)?.storage {
            Storage::Dictionary(dictionary) => Ok(dictionary),
            _ => unreachable!("it was written as a dictionary"),
        }
    }

    /// Ascending keys, among them the `count` nearest on each side of each of `probes`. This takes
    /// a pass over the texts, so it gives `None` once the [`dictionary`](Self::dictionary) is cheaper.
    pub(in crate::index) fn keys_around(
        &self,
        file: &IndexFile,
        mut probes: Vec<&str>,
        count: usize,
    ) -> Result<Option<Vec<String>>, FileError> {
        /// These cost about as much as the dictionary.
        const MOST_PASSES: u64 = 16;
        let derived = self.derived(file)?;
        if derived.container.get().is_some() || derived.passes.fetch_add(1, Relaxed) >= MOST_PASSES
        {
            return Ok(None);
        }
        probes.sort_unstable();
        let tiles = tiles(self.rows());
        let by_thread = threads::share(tiles.len(), tiles, |tiles| -> Result<_, FileError> {
            let (mut reader, mut gaps) = (self.reader()?, vec![Edges::default(); probes.len() + 1]);
            for row in tiles.flat_map(|tile| (first_row(tile)..self.rows()).take(64 * TILE_WORDS)) {
                let key = reader.key(row)?;
                if !key.is_empty() {
                    gaps[probes.partition_point(|&probe| probe <= &*key)].offer(&key, count);
                }
            }
            Ok(gaps)
        });
        let mut keys = BTreeSet::new();
        for gaps in by_thread {
            keys.extend(gaps?.into_iter().flat_map(|edges| edges.0));
        }
        Ok(Some(keys.into_iter().collect()))
    }

    fn derived<'f>(&self, file: &'f IndexFile) -> Result<&'f Derived, FileError> {
        let attributes = file.catalogue()?.len();
        let all =
            file.derived.get_or_init(|| (0..attributes).map(|_| Derived::default()).collect());
        Ok(&all[self.attribute as usize])
    }

    /// The record of a dictionary with these values.
    fn invert(&self) -> Result<Vec<u8>, FileError> {
        let (mut texts, mut keys, mut reader) =
            (Texts::default(), Texts::default(), self.reader()?);
        let mut present = vec![0; self.rows().div_ceil(64) as usize];
        for row in 0..self.rows() {
            let text = reader.text(row)?;
            let key = key_of(self.kind, text);
            keys.push(&key);
            texts.push(if key == text { "" } else { text });
            present[row as usize / 64] |= u64::from(!text.is_empty()) << (row % 64);
        }
        let spelling =
            |row| Some(texts.get(row)).filter(|it| !it.is_empty()).unwrap_or(keys.get(row));

        // Sorting on the first bytes keeps most comparisons out of the texts.
        let lead = |row| {
            let (mut lead, key) = ([0; size_of::<u64>()], keys.get(row).as_bytes());
            let len = key.len().min(lead.len());
            lead[..len].copy_from_slice(&key[..len]);
            u64::from_be_bytes(lead)
        };
        let mut rows =
            Vec::from_iter(self.rows_by_value()?.into_iter().map(|row| (lead(row), row)));
        // Stable, so that each value's usual spelling stays first.
        rows.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| keys.get(a.1).cmp(keys.get(b.1))));

        let mut writer = DictionaryWriter::new(&present);
        for rows in rows.chunk_by(|a, b| a.0 == b.0 && keys.get(a.1) == keys.get(b.1)) {
            let key = keys.get(rows[0].1);
            if let [(_, row)] = *rows {
                writer.push(key, spelling(row)).push_rows(&[row]);
                continue;
            }
            let mut spelled = SpelledRows::default();
            for &(_, row) in rows {
                let spelling = spelled.spelling(spelling(row));
                spelled.add(row, spelling);
            }
            writer.push_spelled(key, spelled);
        }
        let provenance = Provenance { has_offsets: false, is_declared: false };
        Ok(writer.finish(self.kind, Shape::One, provenance))
    }
}

/// The lowest and the highest keys between two probes, ascending.
#[derive(Clone, Default)]
struct Edges(Vec<String>);

impl Edges {
    /// Keeps `count` keys at each end.
    fn offer(&mut self, key: &str, count: usize) {
        let keys = &mut self.0;
        let is_full = keys.len() == 2 * count;
        if is_full && (&*keys[count - 1]..=&*keys[count]).contains(&key) {
            return;
        }
        if let Err(position) = keys.binary_search_by(|other| other.as_str().cmp(key)) {
            keys.insert(position, key.to_owned());
            if is_full {
                keys.remove(count);
            }
        }
    }
}
