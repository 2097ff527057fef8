//! The flags that say how to read data files.

use ewah::Kind;
use ewah::ingest::{DateFormat, Delimiter, Encoding, Options};

use crate::names;

#[derive(clap::Args)]
#[command(next_help_heading = "Input options, for data files")]
pub struct InputOptions {
    /// Take ids from this column, instead of numbering rows from 1
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// Set a column's kind: flag, int, decimal, float, date, time, category or exact
    #[arg(long = "type", value_name = "NAME=KIND", value_parser = name_and_kind)]
    kinds: Vec<(String, Kind)>,
    /// Read this column as a list of categories or dates
    #[arg(long, value_name = "NAME")]
    list: Vec<String>,
    /// Read this column as a list, and turn each item into a tag
    #[arg(long, value_name = "NAME")]
    tags: Vec<String>,
    /// Split lists at this text, instead of at , ; and |
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    list_separator: Option<String>,
    /// Read this text as a missing value
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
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
    /// The character between cells, or `tab`; found from the first lines if not given
    #[arg(long, value_name = "CHAR")]
    delimiter: Option<Delimiter>,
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
}

impl InputOptions {
    pub fn to_options(&self) -> Options {
        let mut options = Options::new()
            .columns(self.columns.iter().flat_map(|list| names::split(list)))
            .exclude(self.exclude.iter().flat_map(|list| names::split(list)))
            .last_wins(self.last_wins)
            .decimal_comma(self.decimal_comma)
            .decimal_point(self.decimal_point)
            .no_header(self.no_header)
            .header(self.header)
            .no_title(self.no_title);
        options = self.id.iter().fold(options, Options::id);
        options =
            self.kinds.iter().fold(options, |options, (name, kind)| options.kind(name, *kind));
        options = self.list.iter().fold(options, Options::list);
        options = self.tags.iter().fold(options, Options::tags);
        options = self.list_separator.iter().fold(options, Options::list_separator);
        options = self.null.iter().fold(options, Options::null);
        options = self.delimiter.into_iter().fold(options, Options::delimiter);
        options = self.encoding.into_iter().fold(options, Options::encoding);
        self.date_format.iter().cloned().fold(options, Options::date_format)
    }
}

fn name_and_kind(text: &str) -> Result<(String, Kind), Box<dyn std::error::Error + Send + Sync>> {
    let (name, kind) = text.rsplit_once('=').ok_or("expected NAME=KIND, such as zip=category")?;
    Ok((name.to_owned(), kind.trim().parse()?))
}
