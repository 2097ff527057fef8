//! How to read the input.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use super::column_options::ColumnOptions;
use super::convention::Convention;
use super::{DateFormat, Delimiter, Encoding, LastRow, Problem, Quoting};
use crate::index::Repeats;
use crate::value::text::fold;
use crate::{AttributeSchema, IdMatching, Kind, Schema, TimeZone};

/// How to read the input. Most methods have a flag of the same name in the command.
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
    /// The time column, if each row is an event.
    pub(super) events: Option<String>,
    pub(super) event_id: Option<String>,
    pub(super) repeats: Option<Repeats>,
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
    pub(super) schema: Option<Schema>,
    /// What each column, by folded name, showed in an earlier build.
    pub(super) settled: BTreeMap<String, Convention>,
    /// What else holds for single columns, by folded name, from earlier input.
    pub(super) own: BTreeMap<String, ColumnOptions>,
    /// The id columns of the later parts of a merge, which serve where a source lacks `id`.
    pub(super) other_ids: Vec<String>,
}

impl Options {
    /// UTF-8 CSV with a header, rows numbered from 1, and every kind inferred.
    pub fn new() -> Self {
        Self::default()
    }

    /// Builds with exactly this schema. Nothing is inferred or widened, then or in later edits. A
    /// column that it lacks is an error unless it is [excluded](Self::exclude), and in a column of
    /// text a quoted cell is never missing.
    pub fn schema(mut self, schema: Schema) -> Self {
        self.schema = Some(schema);
        self
    }

    /// Takes ids from this column. Rows that repeat an id merge.
    pub fn id(mut self, column: impl Into<String>) -> Self {
        self.id = Some(column.into());
        self
    }

    /// Makes each row an event of its profile, at the date or time in this column. The other
    /// columns become the events', and the rows need an [id](Self::id).
    pub fn events(mut self, time_column: impl Into<String>) -> Self {
        self.events = Some(time_column.into());
        self
    }

    /// Names the column of the events' own ids, which the index stores. An event then counts once
    /// however often it is read, and two different rows with one id are an error unless the
    /// [last wins](Self::last_wins). The column is of the kind `exact` unless it is given another.
    pub fn event_id(mut self, column: impl Into<String>) -> Self {
        self.event_id = Some(column.into());
        self
    }

    /// Says what an update does with a row that equals a stored event, if events have no ids.
    pub fn repeats(mut self, repeats: Repeats) -> Self {
        self.repeats = Some(repeats);
        self
    }

    /// Sets a column's kind instead of inferring it. [`Kind::Exact`] on the id column
    /// has ids match as they are spelled.
    pub fn kind(mut self, column: impl Into<String>, kind: Kind) -> Self {
        self.kinds.push((column.into(), kind));
        self
    }

    /// Reads a column as a list of categories or dates. Its items are integers if its source has
    /// that type for them, or [`kind`](Self::kind) says so.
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

    /// Says whether each source's last row is a profile. Without this, it is left out if it is
    /// labelled as a total and holds the sums of its columns.
    pub fn last_row(mut self, last_row: LastRow) -> Self {
        self.last_row = Some(last_row);
        self
    }

    /// Adds a text that means a missing value in one column.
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

    /// The columns that the options name.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.lists, &self.tags, &self.columns, &self.excluded].into_iter().flatten();
        let typed = self.kinds.iter().map(|(column, _)| column);
        let roles = self.id.iter().chain(&self.events).chain(&self.event_id);
        roles.chain(lists).chain(typed).chain(self.column_nulls.iter().map(|it| &it.0))
    }

    /// Whether the options name a column with any of these `headers`.
    pub(super) fn names_any(&self, headers: &[String]) -> bool {
        let keys = foldhash::HashSet::from_iter(headers.iter().map(|header| fold(header)));
        let attributes = self.schema_columns().iter().map(|attribute| &attribute.name);
        self.names().chain(attributes).any(|name| keys.contains(&fold(name)))
    }

    /// The columns that the schema has for these rows, which are profiles or events.
    pub(super) fn schema_columns(&self) -> &[AttributeSchema] {
        match &self.schema {
            Some(Schema { events: Some(log), .. }) if self.events.is_some() => &log.columns,
            Some(schema) => &schema.attributes,
            None => &[],
        }
    }

    pub(super) fn lacks_header(&self) -> bool {
        self.has_header == Some(false)
    }

    /// The kind that the options give this column.
    pub(super) fn kind_of(&self, name: &str) -> Option<Kind> {
        self.kinds.iter().rfind(|(other, _)| fold(other) == fold(name)).map(|&(_, kind)| kind)
    }

    pub(super) fn id_matching(&self) -> IdMatching {
        match self.id.as_ref().and_then(|id| self.kind_of(id)) {
            Some(Kind::Exact) => IdMatching::Exact,
            _ => self.schema.as_ref().map_or(IdMatching::Usual, |schema| schema.id.matching),
        }
    }

    /// These options, with the id, the zone and the events' roles of their schema where they name none.
    pub(super) fn completed(&self) -> Result<Self, Problem> {
        let Some(schema) = &self.schema else { return Ok(self.clone()) };
        schema.check()?;
        let id = self.id.clone().or((!schema.id.numbered).then(|| schema.id.name.clone()));
        let time_zone = self.time_zone.clone().or(schema.time_zone.clone());
        let mut options = Self { id, time_zone, ..self.clone() };
        match &schema.events {
            // Without attributes, events are all that the rows can be.
            Some(log) if self.events.is_some() || schema.attributes.is_empty() => {
                options.follow_log(log)?;
            }
            None if self.events.is_some() => return Err(Problem::NoEventsInSchema),
            _ => {}
        }
        Ok(options)
    }

    /// How to read this column. What is said of all columns comes before what it has of its own.
    pub(super) fn of_column(&self, name: &str) -> ColumnOptions {
        let key = fold(name);
        let mut own = self.own.get(&*key).cloned().unwrap_or_default();
        let named = self.column_nulls.iter().filter(|(column, _)| fold(column) == key);
        own.nulls.extend(self.nulls.iter().chain(named.map(|(_, text)| text)).cloned());
        ColumnOptions {
            list_separator: self.list_separator.clone().or(own.list_separator),
            date_format: self.date_format.clone().or(own.date_format),
            decimal_comma: self.decimal_comma.or(own.decimal_comma),
            time_zone: self.time_zone.clone().or(own.time_zone),
            last_wins: self.last_wins || own.last_wins,
            ..own
        }
    }
}

/// Sets or unsets one of two opposite flags. Unsetting one leaves the other.
fn choose(choice: &mut Option<bool>, side: bool, is_set: bool) {
    *choice = if is_set { Some(side) } else { choice.filter(|&current| current != side) };
}
