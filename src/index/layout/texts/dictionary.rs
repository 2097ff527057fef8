//! Text that is stored by row, for the few jobs that need its values in order.

use std::sync::OnceLock;

use super::{TextColumn, key_of};
use crate::index::layout::{
    CATALOGUE, Column, Dictionary, DictionaryWriter, IndexFile, Provenance, SpelledRows, Storage,
};
use crate::store::{Container, ContainerWriter, Need};
use crate::value::Shape;
use crate::value::texts::Texts;
use crate::{FileError, FileKind};

/// By attribute, from the first time that any is needed. Each one's section is a column's record.
pub(in crate::index::layout) type DerivedDictionaries = OnceLock<Box<[OnceLock<Container>]>>;

impl TextColumn<'_> {
    /// The same column as a dictionary. The first call sorts all the texts, and `file` then keeps
    /// the result in memory.
    pub(in crate::index) fn dictionary<'f>(
        &self,
        file: &'f IndexFile,
    ) -> Result<Dictionary<'f>, FileError> {
        let attributes = file.catalogue()?.len();
        let slots = file.derived.get_or_init(|| (0..attributes).map(|_| OnceLock::new()).collect());
        let slot = &slots[self.attribute as usize];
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
