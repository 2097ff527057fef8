//! Text that is stored by row, for the few jobs that need its values in order.

use std::sync::OnceLock;

use super::sort::sort_by_text;
use super::{TextColumn, key_of};
use crate::index::layout::{
    Column, Dictionary, DictionaryWriter, IndexFile, MAIN, Provenance, SpelledRows, Storage,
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
        self.try_dictionary(file, |_| Ok(()))
    }

    /// As [`dictionary`](Self::dictionary), but it gives up, and keeps nothing, once `check` fails.
    /// That is called with the number of each short step.
    pub(in crate::index) fn try_dictionary<'f, E: From<FileError>>(
        &self,
        file: &'f IndexFile,
        check: impl Fn(usize) -> Result<(), E>,
    ) -> Result<Dictionary<'f>, E> {
        let attributes = file.catalogue()?.len();
        let slots = file.derived.get_or_init(|| (0..attributes).map(|_| OnceLock::new()).collect());
        let slot = &slots[self.attribute as usize];
        let container = match slot.get() {
            Some(container) => container,
            None => {
                let record = self.invert(check)?;
                let mut writer = ContainerWriter::new(FileKind::Index);
                writer.section(MAIN.catalogue, Need::Required, |out| out.extend(record));
                slot.get_or_init(|| writer.finish())
            }
        };
        match Column::read("", self.attribute, container.section(MAIN.catalogue)?)?.storage {
            Storage::Dictionary(dictionary) => Ok(dictionary),
            _ => unreachable!("it was written as a dictionary"),
        }
    }

    /// The record of a dictionary with these values.
    fn invert<E: From<FileError>>(
        &self,
        check: impl Fn(usize) -> Result<(), E>,
    ) -> Result<Vec<u8>, E> {
        let (mut texts, mut keys, mut reader) =
            (Texts::default(), Texts::default(), self.reader()?);
        let mut present = vec![0; self.rows().div_ceil(64) as usize];
        for row in 0..self.rows() {
            check(row as usize)?;
            let text = reader.text(row)?;
            let key = key_of(self.kind, text);
            keys.push(&key);
            texts.push(if key == text { "" } else { text });
            present[row as usize / 64] |= u64::from(!text.is_empty()) << (row % 64);
        }
        let spelling =
            |row| Some(texts.get(row)).filter(|it| !it.is_empty()).unwrap_or(keys.get(row));

        // Each value's usual spelling stays first.
        let rows = sort_by_text(self.rows_by_value()?, &keys, &check)?;

        let mut writer = DictionaryWriter::new(&present);
        for (step, rows) in rows.chunk_by(|&a, &b| keys.get(a) == keys.get(b)).enumerate() {
            check(step)?;
            let key = keys.get(rows[0]);
            if let [row] = *rows {
                writer.push(key, spelling(row)).push_rows(&[row]);
                continue;
            }
            let mut spelled = SpelledRows::default();
            for &row in rows {
                let spelling = spelled.spelling(spelling(row));
                spelled.add(row, spelling);
            }
            writer.push_spelled(key, spelled);
        }
        let provenance = Provenance { has_offsets: false, is_declared: false };
        Ok(writer.finish(self.kind, Shape::One, provenance))
    }
}
