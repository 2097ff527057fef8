//! How to read the input, and the record of that which an index keeps.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::convention::Convention;
use super::{ColumnSummary, DateFormat, Delimiter, Encoding, LastRow, Quoting};
use crate::store::{Record, RecordWriter};
use crate::value::text::fold;
use crate::{Damage, FileError, Kind, TagIndex, TimeZone};

const DECIMAL_MARKS: [Option<bool>; 3] = [None, Some(false), Some(true)];

/// How to read the input. Each method is the command's flag of the same name.
///
/// Columns are named as in queries, ignoring letter case and outer spaces. Naming one that no
/// source has is an error.
///
/// ```
/// use ewah::{Kind, ingest::Options};
///
/// let options = Options::new().id("user").kind("zip", Kind::Category).tags("interests").null("?");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Options {
    pub(super) id: Option<String>,
    pub(super) kinds: Vec<(String, Kind)>,
    pub(super) lists: Vec<String>,
    pub(super) tags: Vec<String>,
    pub(super) list_separator: Option<String>,
    pub(super) nulls: Vec<String>,
    pub(super) last_wins: bool,
    pub(super) columns: Vec<String>,
    pub(super) excluded: Vec<String>,
    pub(super) delimiter: Option<Delimiter>,
    pub(super) encoding: Option<Encoding>,
    pub(super) date_format: Option<DateFormat>,
    pub(super) decimal_comma: Option<bool>,
    pub(super) has_header: Option<bool>,
    pub(super) no_title: bool,
    pub(super) header_rows: Option<NonZeroUsize>,
    pub(super) quoting: Option<Quoting>,
    pub(super) pad_rows: bool,
    pub(super) sheet: Option<String>,
    pub(super) last_row: Option<LastRow>,
    /// Each with its column.
    pub(super) column_nulls: Vec<(String, String)>,
    pub(super) time_zone: Option<TimeZone>,
    pub(super) row_numbers: bool,
    pub(super) skip_missing_ids: bool,
    pub(super) unpaired: bool,
    /// What each column, by folded name, showed in an earlier build.
    pub(super) settled: BTreeMap<String, Convention>,
}

impl Options {
    /// UTF-8 CSV with a header, rows numbered from 1, and every kind inferred.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes ids from this column. Rows that repeat an id merge.
    pub fn id(mut self, column: impl Into<String>) -> Self {
        self.id = Some(column.into());
        self
    }

    /// Sets a column's kind instead of inferring it (`--type`).
    pub fn kind(mut self, column: impl Into<String>, kind: Kind) -> Self {
        self.kinds.push((column.into(), kind));
        self
    }

    /// Reads a column as a list of categories or dates.
    pub fn list(mut self, column: impl Into<String>) -> Self {
        self.lists.push(column.into());
        self
    }

    /// Reads a column as a list, and turns each item into a tag.
    pub fn tags(mut self, column: impl Into<String>) -> Self {
        self.tags.push(column.into());
        self
    }

    /// Splits lists at this text instead of at `,`, `;` and `|`. If it is empty they are not split.
    pub fn list_separator(mut self, separator: impl Into<String>) -> Self {
        self.list_separator = Some(separator.into());
        self
    }

    /// Adds a text that means a missing value in every column.
    pub fn null(mut self, text: impl Into<String>) -> Self {
        self.nulls.push(text.into());
        self
    }

    /// Whether a later row's value replaces an earlier one of the same id, instead of conflicting.
    pub fn last_wins(mut self, last_wins: bool) -> Self {
        self.last_wins = last_wins;
        self
    }

    /// Indexes only these columns, those of earlier calls, and the id.
    pub fn columns(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Leaves these columns out.
    pub fn exclude(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.excluded.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Sets the character between cells, instead of finding it from the first lines.
    pub fn delimiter(mut self, delimiter: Delimiter) -> Self {
        self.delimiter = Some(delimiter);
        self
    }

    /// Sets the encoding of sources that have no byte-order mark.
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = Some(encoding);
        self
    }

    /// Reads dates or times in this format, as well as in the usual ones.
    pub fn date_format(mut self, format: DateFormat) -> Self {
        self.date_format = Some(format);
        self
    }

    /// Whether numbers are written as `1.234,5`, instead of each column showing how they are.
    pub fn decimal_comma(self, decimal_comma: bool) -> Self {
        self.decimal_mark(true, decimal_comma)
    }

    /// Whether numbers are written as `1,234.5`, instead of each column showing how they are.
    pub fn decimal_point(self, decimal_point: bool) -> Self {
        self.decimal_mark(false, decimal_point)
    }

    fn decimal_mark(mut self, is_comma: bool, is_set: bool) -> Self {
        choose(&mut self.decimal_comma, is_comma, is_set);
        self
    }

    /// Whether the first row is data. The columns are then named `column_1`, `column_2` and so on.
    pub fn no_header(mut self, no_header: bool) -> Self {
        choose(&mut self.has_header, false, no_header);
        self
    }

    /// Whether there is a header for certain: even if it looks like data, or the index to update
    /// was built with [`no_header`](Self::no_header).
    pub fn header(mut self, header: bool) -> Self {
        choose(&mut self.has_header, true, header);
        self
    }

    /// Whether the first row is the header even if it looks like a title.
    pub fn no_title(mut self, no_title: bool) -> Self {
        self.no_title = no_title;
        self
    }

    /// Sets how many rows the header has. The first of them gives the names.
    pub fn header_rows(mut self, rows: NonZeroUsize) -> Self {
        self.header_rows = Some(rows);
        self
    }

    /// Sets how cells that hold a delimiter, a quote or a line end are written.
    pub fn quoting(mut self, quoting: Quoting) -> Self {
        self.quoting = Some(quoting);
        self
    }

    /// Whether a row may end early, with its last cells missing.
    pub fn pad_rows(mut self, pad_rows: bool) -> Self {
        self.pad_rows = pad_rows;
        self
    }

    /// Reads this sheet of a workbook.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.sheet = Some(name.into());
        self
    }

    /// Says whether a last row that is labelled as a total is data.
    pub fn last_row(mut self, last_row: LastRow) -> Self {
        self.last_row = Some(last_row);
        self
    }

    /// Adds a text that means a missing value in one column (`--null NAME=TEXT`).
    pub fn null_in(mut self, column: impl Into<String>, text: impl Into<String>) -> Self {
        self.column_nulls.push((column.into(), text.into()));
        self
    }

    /// Reads times without an offset in this zone, and has the index begin its days there.
    pub fn time_zone(mut self, zone: TimeZone) -> Self {
        self.time_zone = Some(zone);
        self
    }

    /// Whether row numbers are meant as the ids, even if a column is named like an id.
    pub fn row_numbers(mut self, row_numbers: bool) -> Self {
        self.row_numbers = row_numbers;
        self
    }

    /// Whether [`row_numbers`](Self::row_numbers) is set.
    pub fn has_row_numbers(&self) -> bool {
        self.row_numbers
    }

    /// Whether rows without an id are left out and counted, instead of being an error.
    pub fn skip_missing_ids(mut self, skip: bool) -> Self {
        self.skip_missing_ids = skip;
        self
    }

    /// Whether several lists may gather their items from the rows of one id, although the index
    /// does not keep which items shared a row.
    pub fn unpaired(mut self, unpaired: bool) -> Self {
        self.unpaired = unpaired;
        self
    }

    /// The options that `index` was read with, unless it was not built from data files.
    ///
    /// They include the decimal mark and the order of day and month that each column showed, and
    /// apply them to input that is ambiguous by itself.
    ///
    /// # Errors
    ///
    /// If that part of the index is damaged.
    pub fn stored_in(index: &TagIndex) -> Result<Option<Self>, FileError> {
        index.input_options()?.map(|mut record| Self::from_record(&mut record)).transpose()
    }

    /// Adds the conventions that `columns` showed. One that contradicts the last leaves it open.
    pub(super) fn remembering(mut self, columns: &[ColumnSummary]) -> Self {
        for (key, shown) in columns.iter().filter_map(|it| Some((fold(&it.name), it.convention?))) {
            if self.settled.insert(key.to_string(), shown) == Some(shown.other()) {
                self.settled.remove(&*key);
            }
        }
        self
    }

    /// The columns that the options name.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.lists, &self.tags, &self.columns, &self.excluded].into_iter().flatten();
        self.id.iter().chain(lists).chain(self.kinds.iter().map(|(column, _)| column))
    }

    pub(super) fn names_column(&self, name: &str) -> bool {
        self.names().any(|other| fold(other) == fold(name))
    }

    pub(super) fn lacks_header(&self) -> bool {
        self.has_header == Some(false)
    }

    pub(super) fn is_missing(&self, text: &str) -> bool {
        matches!(text, "" | "\\N" | "NULL") || self.nulls.iter().any(|null| null.trim() == text)
    }

    pub(super) fn to_record(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        RecordWriter::append(&mut bytes, |record| {
            write_texts(record, self.id.iter());
            write_texts(record, self.kinds.iter().map(|(column, _)| column));
            write_texts(record, self.kinds.iter().map(|(_, kind)| kind.to_string()));
            for texts in [&self.lists, &self.tags, &self.nulls, &self.columns, &self.excluded] {
                write_texts(record, texts.iter());
            }
            write_texts(record, self.list_separator.iter());
            write_texts(record, self.delimiter.iter().map(|delimiter| delimiter.label()));
            write_texts(record, self.encoding.iter().map(|encoding| encoding.0.name()));
            write_texts(record, self.date_format.iter().map(|format| &format.pattern));
            for flag in [self.last_wins, self.lacks_header(), self.no_title] {
                record.flag(flag);
            }
            record.choice(&DECIMAL_MARKS, self.decimal_comma);
            write_texts(record, self.settled.keys());
            write_texts(record, self.settled.values().map(|convention| convention.name()));
        });
        bytes
    }

    fn from_record(record: &mut Record) -> Result<Self, FileError> {
        Ok(Self {
            id: read_texts(record)?.pop(),
            kinds: read_texts(record)?.into_iter().zip(read_texts(record)?).collect(),
            lists: read_texts(record)?,
            tags: read_texts(record)?,
            nulls: read_texts(record)?,
            columns: read_texts(record)?,
            excluded: read_texts(record)?,
            list_separator: read_texts(record)?.pop(),
            delimiter: read_texts(record)?.pop(),
            encoding: read_texts(record)?.pop(),
            date_format: read_texts(record)?.pop(),
            last_wins: record.flag()?,
            has_header: record.flag()?.then_some(false),
            no_title: record.flag()?,
            decimal_comma: record.choice(&DECIMAL_MARKS)?,
            settled: read_texts(record)?.into_iter().zip(read_texts(record)?).collect(),
            ..Self::default()
        })
    }
}

/// Sets or unsets one of two opposite flags. Unsetting one leaves the other.
fn choose(choice: &mut Option<bool>, side: bool, is_set: bool) {
    *choice = if is_set { Some(side) } else { choice.filter(|&current| current != side) };
}

fn write_texts(record: &mut RecordWriter, texts: impl ExactSizeIterator<Item = impl AsRef<str>>) {
    record.number(texts.len() as u64);
    texts.for_each(|text| record.bytes(text.as_ref().as_bytes()));
}

fn read_texts<T: FromStr>(record: &mut Record) -> Result<Vec<T>, FileError> {
    let count: u64 = record.number()?;
    let read = |_| {
        let part = record.part()?;
        part.text()?.parse().map_err(|_| part.damaged(Damage::Range))
    };
    (0..count).map(read).collect()
}
