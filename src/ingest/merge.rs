//! The options of an index that is merged from parts, each read in its own way.

use super::Options;
use super::column_options::ColumnOptions;
use crate::index::MergeOptions;
use crate::value::text::fold;
use crate::{Dataset, FileError, TagIndex};

impl MergeOptions {
    /// The options that `parts`, which are indexes or datasets, were built with: the last value wins
    /// if it did in all of them.
    ///
    /// Each column of the result keeps the options of the first part that has it, and its decimal
    /// mark or order of day and month unless the parts disagree. An update may have the id column
    /// of any part. The options of the parts' events are joined likewise, and apart.
    ///
    /// # Errors
    ///
    /// If a part's file is damaged.
    pub fn stored_in(
        parts: impl IntoIterator<Item = impl Into<Dataset>>,
    ) -> Result<Self, FileError> {
        let (mut profiles, mut logs) = (Vec::new(), Vec::new());
        for dataset in parts.into_iter().map(Into::into) {
            let part = dataset.template();
            // A part that has only events says nothing of how profiles are read.
            if part.log_table().is_none() || !part.attributes()?.is_empty() {
                profiles.push(part.clone());
            }
            logs.extend(part.log_table());
        }
        let mut options = Self::default();
        (options.input_options, options.last_wins) = joined_record(&profiles)?;
        (options.event_options, options.last_event_wins) = joined_record(&logs)?;
        Ok(options)
    }
}

/// The record of the options of `tables` together, and whether the last value wins in them all.
fn joined_record(tables: &[TagIndex]) -> Result<(Option<Vec<u8>>, bool), FileError> {
    let (mut stored, mut last_wins) = (Vec::new(), true);
    for table in tables {
        let options = Options::stored_in(table)?;
        last_wins &= options.as_ref().is_some_and(|options| options.last_wins);
        stored.extend(options.map(|options| (table, options)));
    }
    Ok((join(&stored)?.map(|joined| joined.to_record()), last_wins))
}

fn join(parts: &[(&TagIndex, Options)]) -> Result<Option<Options>, FileError> {
    let Some((_, first)) = parts.first() else { return Ok(None) };
    let all = || parts.iter().map(|(_, options)| options);
    let mut joined = first.clone();
    joined.own.clear();
    for part in all().skip(1) {
        joined.keep_shared(part);
    }
    for (index, part) in parts {
        joined.add_roles(part);
        for attribute in index.attributes()? {
            let key = fold(attribute.name()).into_owned();
            let own = joined.own_part_of(part.of_column(&key));
            if own != ColumnOptions::default() {
                joined.own.entry(key).or_insert(own);
            }
        }
    }
    let shown = || all().flat_map(|part| part.settled.clone());
    joined.settled = shown().collect();
    for (key, convention) in shown() {
        if joined.settled.get(&key) == Some(&convention.other()) {
            joined.settled.remove(&key);
        }
    }
    Ok(Some(joined))
}

impl Options {
    /// Of what is said of all columns or of whole files, keeps what `other` says too.
    fn keep_shared(&mut self, other: &Self) {
        fn keep<T: PartialEq>(option: &mut Option<T>, other: &Option<T>) {
            if option != other {
                *option = None;
            }
        }
        self.nulls.retain(|null| other.nulls.contains(null));
        keep(&mut self.list_separator, &other.list_separator);
        keep(&mut self.date_format, &other.date_format);
        keep(&mut self.decimal_comma, &other.decimal_comma);
        keep(&mut self.time_zone, &other.time_zone);
        keep(&mut self.delimiter, &other.delimiter);
        keep(&mut self.quoting, &other.quoting);
        keep(&mut self.has_header, &other.has_header);
        self.no_title &= other.no_title;
        self.pad_rows &= other.pad_rows;
        self.last_wins &= other.last_wins;
        self.row_numbers &= other.row_numbers;
    }

    /// Adds what `other` says of the columns that it names.
    fn add_roles(&mut self, other: &Self) {
        fn add<T: PartialEq + Clone>(items: &mut Vec<T>, more: &[T]) {
            for item in more {
                if !items.contains(item) {
                    items.push(item.clone());
                }
            }
        }
        let other_id = other.id.as_ref().filter(|&id| self.id.as_ref() != Some(id));
        add(
            &mut self.other_ids,
            &Vec::from_iter(other_id.into_iter().chain(&other.other_ids).cloned()),
        );
        add(&mut self.kinds, &other.kinds);
        add(&mut self.lists, &other.lists);
        add(&mut self.tags, &other.tags);
        add(&mut self.columns, &other.columns);
        add(&mut self.excluded, &other.excluded);
        add(&mut self.column_nulls, &other.column_nulls);
        self.skip_missing_ids |= other.skip_missing_ids;
        self.unpaired |= other.unpaired;
    }

    /// What is left of a column's options without those that all parts share.
    fn own_part_of(&self, mut own: ColumnOptions) -> ColumnOptions {
        own.nulls.retain(|null| !self.nulls.contains(null));
        own.list_separator.take_if(|_| self.list_separator.is_some());
        own.date_format.take_if(|_| self.date_format.is_some());
        own.decimal_comma.take_if(|_| self.decimal_comma.is_some());
        own.last_wins &= !self.last_wins;
        own.time_zone.take_if(|_| self.time_zone.is_some());
        own
    }
}
