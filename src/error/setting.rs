//! The settings that a message can offer as a way out.

/// Something that a caller can set, and that a message may name as the way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// The schema that data must fit.
    Schema,
    /// The column of ids.
    Id,
    /// The column of the events' times, which makes each row an event.
    Events,
    /// The column of the events' own ids.
    EventId,
    /// What becomes of an event that equals a stored one.
    Repeats,
    /// A column's kind. Its value is the kind's name.
    Kind,
    /// A column of lists.
    List,
    /// A column of tags.
    Tags,
    /// What stands between the items of a list.
    ListSeparator,
    /// A text that means a missing value.
    Null,
    /// Lets the later of two values win.
    LastWins,
    /// The columns to read.
    Columns,
    /// The columns to leave out.
    Exclude,
    /// What stands between cells.
    Delimiter,
    /// The encoding of text.
    Encoding,
    /// How dates are written.
    DateFormat,
    /// Reads a comma as the decimal mark.
    DecimalComma,
    /// Reads a point as the decimal mark.
    DecimalPoint,
    /// Says that there is a header.
    Header,
    /// Says that there is no header.
    NoHeader,
    /// Says that no title stands above the header.
    NoTitle,
    /// How many rows the header has.
    HeaderRows,
    /// How cells are quoted.
    Quoting,
    /// Fills short rows with missing values.
    PadRows,
    /// The sheet of a workbook.
    Sheet,
    /// Whether the last row is a profile.
    LastRow,
    /// Where days begin.
    TimeZone,
    /// Leaves out rows without an id.
    SkipMissingIds,
    /// Lets lists forget which items shared a row.
    Unpaired,
    /// An update that adds to lists.
    Append,
    /// An update that rewrites lists.
    Replace,
    /// The column of ids in a list of ids.
    IdsColumn,
    /// A way to print ids as JSON.
    JsonIds,
    /// A job's budget. Its value is a size, such as `64M`.
    Memory,
    /// The folder for a job's temporary files.
    TempDir,
    /// The number of a dataset's parts.
    Parts,
    /// Compares lines as integers.
    Ints,
    /// How many of the most frequent lines to give.
    TopCount,
    /// The path to write to.
    Output,
    /// Lets an output replace any file.
    Force,
}

impl Setting {
    /// Its name in snake case, such as `list_separator`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Schema => "schema",
            Self::Id => "id",
            Self::Events => "events",
            Self::EventId => "event_id",
            Self::Repeats => "repeats",
            Self::Kind => "kind",
            Self::List => "list",
            Self::Tags => "tags",
            Self::ListSeparator => "list_separator",
            Self::Null => "null",
            Self::LastWins => "last_wins",
            Self::Columns => "columns",
            Self::Exclude => "exclude",
            Self::Delimiter => "delimiter",
            Self::Encoding => "encoding",
            Self::DateFormat => "date_format",
            Self::DecimalComma => "decimal_comma",
            Self::DecimalPoint => "decimal_point",
            Self::Header => "header",
            Self::NoHeader => "no_header",
            Self::NoTitle => "no_title",
            Self::HeaderRows => "header_rows",
            Self::Quoting => "quoting",
            Self::PadRows => "pad_rows",
            Self::Sheet => "sheet",
            Self::LastRow => "last_row",
            Self::TimeZone => "time_zone",
            Self::SkipMissingIds => "skip_missing_ids",
            Self::Unpaired => "unpaired",
            Self::Append => "append",
            Self::Replace => "replace",
            Self::IdsColumn => "ids_column",
            Self::JsonIds => "json_ids",
            Self::Memory => "memory",
            Self::TempDir => "temp_dir",
            Self::Parts => "parts",
            Self::Ints => "ints",
            Self::TopCount => "top_count",
            Self::Output => "output",
            Self::Force => "force",
        }
    }

    /// What a Rust caller knows it as.
    pub(super) fn in_rust(self) -> String {
        let name = self.name();
        match self {
            Self::Append | Self::Replace => format!("`Reader::{name}`"),
            Self::Memory | Self::TempDir => format!("`Job::{name}`"),
            Self::Parts => "`PartOptions::parts`".to_owned(),
            Self::Force => "`Target::force`".to_owned(),
            Self::IdsColumn => "`IdList::column`".to_owned(),
            Self::JsonIds => "JSON".to_owned(),
            Self::Ints => "the method's `_ints`".to_owned(),
            Self::TopCount => "`k`".to_owned(),
            Self::Output => "the output".to_owned(),
            _ => format!("`Options::{name}`"),
        }
    }
}
