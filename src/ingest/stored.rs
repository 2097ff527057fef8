//! The record of the options that an index keeps, so that its updates are read alike.

use std::fmt::Display;
use std::str::FromStr;

use super::column_options::ColumnOptions;
use super::{ColumnSummary, Options};
use crate::store::{Record, RecordWriter};
use crate::value::text::fold;
use crate::{Damage, Dataset, FileError};

const DECIMAL_MARKS: [Option<bool>; 3] = [None, Some(false), Some(true)];

impl Options {
    /// The options that an index or a dataset was read with, unless it was not built from data files.
    ///
    /// They include the decimal mark and the order of day and month that each column showed, and
    /// apply them to input that is ambiguous by itself. The encoding, the sheet, and what was said
    /// of header rows and the last row hold for one run, and are not among them.
    ///
    /// # Errors
    ///
    /// If that part of the index is damaged.
    pub fn stored_in(index: impl Into<Dataset>) -> Result<Option<Self>, FileError> {
        let dataset = index.into();
        dataset
            .template()
            .input_options()?
            .map(|mut record| Self::from_record(&mut record))
            .transpose()
    }

    /// The options that the events of `index` were read with, unless none came from data files.
    ///
    /// # Errors
    ///
    /// If that part of the index is damaged.
    pub fn stored_for_events(index: impl Into<Dataset>) -> Result<Option<Self>, FileError> {
        let dataset = index.into();
        let index = dataset.template();
        let Some((table, log)) = index.log_table().zip(index.schema()?.events) else {
            return Ok(None);
        };
        let with_roles = |stored| Self { events: Some(log.time), event_id: log.event_id, ..stored };
        Ok(Self::stored_in(&table)?.map(with_roles))
    }

    /// Adds what `columns` showed. A convention that contradicts the last leaves it open.
    pub(super) fn remembering(mut self, columns: &[ColumnSummary]) -> Self {
        for column in columns {
            let key = fold(&column.name).into_owned();
            if let Some(shown) = column.convention
                && self.settled.insert(key.clone(), shown) == Some(shown.other())
            {
                self.settled.remove(&key);
            }
            if column.options.doubts_commas || column.options.header.is_some() {
                let own = self.own.entry(key).or_default();
                own.doubts_commas = column.options.doubts_commas;
                own.header.clone_from(&column.options.header);
            }
        }
        self
    }

    pub(super) fn to_record(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        RecordWriter::append(&mut bytes, |record| {
            write_list(record, &self.id);
            write_list(record, self.kinds.iter().map(|(column, _)| column));
            write_list(record, self.kinds.iter().map(|(_, kind)| kind));
            for texts in [&self.lists, &self.tags, &self.nulls, &self.columns, &self.excluded] {
                write_list(record, texts);
            }
            write_list(record, &self.list_separator);
            write_list(record, self.delimiter.map(|delimiter| delimiter.label()));
            // Version 1 has an encoding here.
            write_list(record, None::<&str>);
            write_list(record, self.date_format.as_ref().map(|format| &format.pattern));
            for flag in [self.last_wins, self.lacks_header(), self.no_title] {
                record.flag(flag);
            }
            record.choice(&DECIMAL_MARKS, self.decimal_comma);
            write_list(record, self.settled.keys());
            write_list(record, self.settled.values().map(|convention| convention.name()));

            // Version 1 ends here.
            record.flag(true);
            for flag in [self.pad_rows, self.row_numbers, self.skip_missing_ids, self.unpaired] {
                record.flag(flag);
            }
            write_list(record, self.quoting);
            write_list(record, &self.time_zone);
            write_list(record, &self.other_ids);
            write_list(record, self.column_nulls.iter().map(|(column, _)| column));
            write_list(record, self.column_nulls.iter().map(|(_, text)| text));
            write_list(record, self.own.keys());
            for own in self.own.values() {
                own.write(record);
            }
        });
        bytes
    }

    fn from_record(record: &mut Record) -> Result<Self, FileError> {
        let mut options = Self {
            id: read_list(record)?.pop(),
            kinds: read_list(record)?.into_iter().zip(read_list(record)?).collect(),
            lists: read_list(record)?,
            tags: read_list(record)?,
            nulls: read_list(record)?,
            columns: read_list(record)?,
            excluded: read_list(record)?,
            list_separator: read_list(record)?.pop(),
            delimiter: read_list(record)?.pop(),
            encoding: read_list::<String>(record).map(|_| None)?,
            date_format: read_list(record)?.pop(),
            last_wins: record.flag()?,
            has_header: record.flag()?.then_some(false),
            no_title: record.flag()?,
            decimal_comma: record.choice(&DECIMAL_MARKS)?,
            settled: read_list(record)?.into_iter().zip(read_list(record)?).collect(),
            ..Self::default()
        };
        if !record.optional_flag()? {
            return Ok(options);
        }
        options = Self {
            pad_rows: record.flag()?,
            row_numbers: record.flag()?,
            skip_missing_ids: record.flag()?,
            unpaired: record.flag()?,
            quoting: read_list(record)?.pop(),
            time_zone: read_list(record)?.pop(),
            other_ids: read_list(record)?,
            column_nulls: read_list(record)?.into_iter().zip(read_list(record)?).collect(),
            ..options
        };
        for key in read_list(record)? {
            options.own.insert(key, ColumnOptions::read(record)?);
        }
        Ok(options)
    }
}

impl ColumnOptions {
    fn write(&self, record: &mut RecordWriter) {
        write_list(record, &self.nulls);
        write_list(record, &self.list_separator);
        write_list(record, self.date_format.as_ref().map(|format| &format.pattern));
        record.choice(&DECIMAL_MARKS, self.decimal_comma);
        write_list(record, &self.time_zone);
        record.flag(self.last_wins);
        record.flag(self.doubts_commas);
        write_list(record, &self.header);
    }

    fn read(record: &mut Record) -> Result<Self, FileError> {
        Ok(Self {
            nulls: read_list(record)?,
            list_separator: read_list(record)?.pop(),
            date_format: read_list(record)?.pop(),
            decimal_comma: record.choice(&DECIMAL_MARKS)?,
            time_zone: read_list(record)?.pop(),
            last_wins: record.flag()?,
            doubts_commas: record.flag()?,
            header: read_list(record)?.pop(),
            fixed_scale: None,
        })
    }
}

fn write_list(record: &mut RecordWriter, items: impl IntoIterator<Item = impl Display>) {
    let texts = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    record.number(texts.len() as u64);
    for text in texts {
        record.bytes(text.as_bytes());
    }
}

fn read_list<T: FromStr>(record: &mut Record) -> Result<Vec<T>, FileError> {
    let count: u64 = record.number()?;
    let read = |_| {
        let part = record.part()?;
        part.text()?.parse().map_err(|_| part.damaged(Damage::Range))
    };
    (0..count).map(read).collect()
}
