//! The flags that say how to read data files.

use std::io;
use std::num::NonZeroUsize;

use ewah::index::Repeats;
use ewah::ingest::{DateFormat, Delimiter, Encoding, LastRow, Options, Quoting};
use ewah::{Kind, Schema, TimeZone};

use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;
use crate::cli::{names, quantities};

/// Far more than the most attributes take.
const MAX_SCHEMA_BYTES: usize = 64 << 20;

const HEADING: &str = "Input options, for data files";

#[derive(clap::Args)]
#[command(next_help_heading = HEADING, mut_args = only_in_long_help)]
pub struct InputOptions {
    /// Use exactly this schema, as `ewah schema` prints it; nothing is inferred or widened
    #[arg(long, value_name = "FILE")]
    pub schema: Option<Input>,
    /// Take ids from this column, instead of numbering rows from 1
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// Each row is an event of its profile, at the date or time in this column
    #[arg(long, value_name = "NAME", conflicts_with = "row_numbers")]
    pub events: Option<String>,
    /// The column of the events' own ids: an event counts once, however often it is sent
    #[arg(long, value_name = "NAME")]
    event_id: Option<String>,
    /// Whether an event that equals one from an earlier load counts again
    #[arg(long, value_name = "keep|skip")]
    pub repeats: Option<Repeats>,
    /// Row numbers are the ids, even if a column is named like an id
    #[arg(long, conflicts_with = "id")]
    pub row_numbers: bool,
    /// Leave out the rows that have no id, and count them
    #[arg(long)]
    skip_missing_ids: bool,
    /// Set a column's kind: flag, int, decimal, float, date, time, category or exact
    #[arg(long = "type", value_name = "NAME=KIND", value_parser = name_and_kind)]
    kinds: Vec<(String, Kind)>,
    /// Read this column as a list of categories or dates, or of the kind that --type gives
    #[arg(long, value_name = "NAME")]
    list: Vec<String>,
    /// Read this column as a list, and turn each item into a tag
    #[arg(long, value_name = "NAME")]
    tags: Vec<String>,
    /// Split lists at this text, instead of at , ; and |
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    list_separator: Option<String>,
    /// Let several lists gather items from the rows of one id, forgetting which shared a row
    #[arg(long)]
    unpaired: bool,
    /// Read this text as a missing value, in every column or in one
    #[arg(long, value_name = "[NAME=]TEXT", allow_hyphen_values = true)]
    null: Vec<String>,
    /// When rows with one id disagree, keep the later value
    #[arg(long)]
    pub last_wins: bool,
    /// Index only these columns; a name that holds a comma takes "double quotes"
    #[arg(long, value_name = "NAME,...")]
    columns: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "NAME,...")]
    exclude: Vec<String>,
    /// The character between cells, `tab` or `whitespace`; found from the first lines if not given
    #[arg(long, value_name = "CHAR")]
    delimiter: Option<Delimiter>,
    /// How cells hold delimiters and quotes: csv, none or backslash
    #[arg(long, value_name = "STYLE")]
    quoting: Option<Quoting>,
    /// Let a row end early, with its last cells missing
    #[arg(long)]
    pad_rows: bool,
    /// The sheet of a workbook to read
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Where days begin, and the zone of times without an offset, such as Europe/Oslo
    #[arg(long, value_name = "ZONE")]
    pub time_zone: Option<TimeZone>,
    /// The text encoding, such as gbk or windows-1252
    #[arg(long, value_name = "LABEL")]
    encoding: Option<Encoding>,
    /// How dates or times are written, such as %d/%m/%Y
    #[arg(long, value_name = "PATTERN")]
    date_format: Option<DateFormat>,
    /// Numbers are written as 1.234,5
    #[arg(long)]
    decimal_comma: bool,
    /// Numbers are written as 1,234.5
    #[arg(long, conflicts_with = "decimal_comma")]
    decimal_point: bool,
    /// The first row is data; name the columns column_1, column_2 and so on
    #[arg(long)]
    no_header: bool,
    /// There is a header, even if it looks like data or the index was built with --no-header
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is the header, even if it looks like a title
    #[arg(long)]
    no_title: bool,
    /// The header has N rows, and the first gives the names
    #[arg(long, value_name = "N", value_parser = quantities::from_one, conflicts_with = "no_header")]
    header_rows: Option<NonZeroUsize>,
    /// Whether a last row that is labelled as a total is a profile
    #[arg(long, value_name = "keep|skip")]
    last_row: Option<LastRow>,
}

impl InputOptions {
    /// Whether any is given besides `--row-numbers` and `--time-zone`, which a query takes too.
    pub fn needs_data_file(&self) -> bool {
        let mut for_queries = Options::new().row_numbers(self.row_numbers);
        if let Some(zone) = &self.time_zone {
            for_queries = for_queries.time_zone(zone.clone());
        }
        self.schema.is_some() || self.without_schema() != for_queries
    }

    pub fn to_options(&self) -> Result<Options> {
        let Some(file) = &self.schema else { return Ok(self.without_schema()) };
        let text = file.text(MAX_SCHEMA_BYTES)?;
        let invalid = |cause: String| {
            let message = format!("not a schema: {cause}; `ewah schema FILE` prints one to edit");
            Failure::at(file, io::Error::new(io::ErrorKind::InvalidData, message))
        };
        let schema: Schema = serde_json::from_str(&text).map_err(|it| invalid(it.to_string()))?;
        schema.check().map_err(|error| invalid(error.to_string()))?;
        Ok(self.without_schema().schema(schema))
    }

    fn without_schema(&self) -> Options {
        let mut options = Options::new()
            .columns(self.columns.iter().flat_map(|list| names::split(list)))
            .exclude(self.exclude.iter().flat_map(|list| names::split(list)))
            .last_wins(self.last_wins)
            .decimal_comma(self.decimal_comma)
            .decimal_point(self.decimal_point)
            .no_header(self.no_header)
            .header(self.header)
            .no_title(self.no_title)
            .pad_rows(self.pad_rows)
            .row_numbers(self.row_numbers)
            .skip_missing_ids(self.skip_missing_ids)
            .unpaired(self.unpaired);
        for (name, kind) in &self.kinds {
            options = options.kind(name, *kind);
        }
        for null in &self.null {
            options = match null.split_once('=') {
                Some((name, text)) if !name.is_empty() => options.null_in(name, text),
                _ => options.null(null),
            };
        }
        options = self.id.iter().fold(options, Options::id);
        options = self.events.iter().fold(options, Options::events);
        options = self.event_id.iter().fold(options, Options::event_id);
        options = self.repeats.into_iter().fold(options, Options::repeats);
        options = self.list.iter().fold(options, Options::list);
        options = self.tags.iter().fold(options, Options::tags);
        options = self.list_separator.iter().fold(options, Options::list_separator);
        options = self.delimiter.into_iter().fold(options, Options::delimiter);
        options = self.quoting.into_iter().fold(options, Options::quoting);
        options = self.sheet.iter().fold(options, Options::sheet);
        options = self.header_rows.into_iter().fold(options, Options::header_rows);
        options = self.last_row.into_iter().fold(options, Options::last_row);
        options = self.encoding.into_iter().fold(options, Options::encoding);
        options = self.time_zone.iter().cloned().fold(options, Options::time_zone);
        self.date_format.iter().cloned().fold(options, Options::date_format)
    }
}

/// They are many, and would bury a command's own options.
fn only_in_long_help(argument: clap::Arg) -> clap::Arg {
    let is_input_option = argument.get_help_heading() == Some(HEADING);
    argument.hide_short_help(is_input_option)
}

fn name_and_kind(
    text: &str,
) -> std::result::Result<(String, Kind), Box<dyn std::error::Error + Send + Sync>> {
    let (name, kind) = text.rsplit_once('=').ok_or("expected NAME=KIND, such as zip=category")?;
    Ok((name.to_owned(), kind.trim().parse()?))
}
