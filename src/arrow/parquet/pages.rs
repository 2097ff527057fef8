//! A file's pages, checked before they are decoded.
//!
//! The `parquet` crate allocates room for as many values as a page's header claims.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::Type;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

/// All row groups of a file whose counts of rows have been checked.
#[derive(Clone)]
pub(super) struct CheckedFile {
    pub(super) file: Arc<File>,
    pub(super) metadata: Arc<ParquetMetaData>,
}

impl CheckedFile {
    /// The bytes of the longest text in a chunk's dictionary, or 0 if it has none.
    pub(super) fn longest_dictionary_entry(&self, group: usize, leaf: usize) -> Result<u64> {
        if self.metadata.row_group(group).column(leaf).column_type() != Type::BYTE_ARRAY {
            return Ok(0);
        }
        let mut pages = self.pages(group, leaf)?;
        if !pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
            return Ok(0);
        }
        let Some(page) = pages.get_next_page()? else { return Ok(0) };
        Ok(entry_lengths(&page, Type::BYTE_ARRAY).max().unwrap_or(0).into())
    }

    pub(super) fn pages(&self, group: usize, leaf: usize) -> Result<Box<dyn PageReader>> {
        let group = self.metadata.row_group(group);
        let chunk = group.column(leaf);
        let rows = group.num_rows().try_into()?;
        let pages = SerializedPageReader::new(Arc::clone(&self.file), chunk, rows, None)?;
        Ok(Box::new(CheckedPages { pages, values_left: chunk.num_values() }))
    }
}

/// The bytes of each text of a `dictionary`. One of another type has none.
pub(super) fn entry_lengths(dictionary: &Page, stored: Type) -> impl Iterator<Item = u32> {
    let mut entries = if stored == Type::BYTE_ARRAY { &dictionary.buffer()[..] } else { &[] };
    // Each entry is its length in four bytes, and then its text.
    std::iter::from_fn(move || {
        let (length, rest) = entries.split_first_chunk()?;
        let length = rest.len().min(u32::from_le_bytes(*length) as usize);
        entries = &rest[length..];
        Some(length as u32)
    })
}

impl RowGroups for CheckedFile {
    fn num_rows(&self) -> usize {
        self.metadata.file_metadata().num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        Ok(Box::new(Chunks { file: self.clone(), leaf, groups: 0..self.metadata.num_row_groups() }))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(self.metadata.row_groups().iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }
}

/// One leaf's pages in each row group.
struct Chunks {
    file: CheckedFile,
    leaf: usize,
    groups: Range<usize>,
}

impl PageIterator for Chunks {}

impl Iterator for Chunks {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.file.pages(self.groups.next()?, self.leaf))
    }
}

struct CheckedPages {
    pages: SerializedPageReader<File>,
    /// Of those that the footer gives the chunk.
    values_left: i64,
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        let is_plausible = if page.is_dictionary_page() {
            // Each entry takes at least a bit.
            page.num_values().div_ceil(8) as usize <= page.buffer().len()
        } else {
            self.values_left -= i64::from(page.num_values());
            self.values_left >= 0
        };
        if !is_plausible {
            return Err(ParquetError::General("a page claims more values than it has".into()));
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
