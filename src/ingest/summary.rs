//! What was read, and what deserves a second look.

use std::fmt;

use super::Location;
use super::column_options::ColumnOptions;
use super::convention::Convention;
use super::error::Count;
use crate::value::Shape;
use crate::value::text::{Quoted, fold};
use crate::{Kind, Setting, Vocabulary};

/// What a [`Reader`](super::Reader) found in its input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The rows of data, without headers and empty rows.
    pub rows: u64,
    /// The distinct ids among them.
    pub profiles: u64,
    /// If the rows are events: how many the log gained. The other rows were repeats, or replaced
    /// an event with their id.
    pub events: Option<u64>,
    /// The columns that were indexed, in input order and without the id.
    pub columns: Vec<ColumnSummary>,
    /// The columns that the options left out.
    pub skipped_columns: Vec<String>,
    /// What may not have been read as its author meant.
    pub warnings: Vec<Warning>,
}

impl Summary {
    /// Letter case varies in any column that people typed, so all such columns share one warning,
    /// which comes after the weightier ones.
    pub(super) fn gather_case_merges(&mut self) {
        let is_of_case = |warning: &mut Warning| matches!(warning, Warning::MergedSpellings { spellings: [a, b], .. } if fold(a) == fold(b));
        let mut merges: Vec<_> = self.warnings.extract_if(.., is_of_case).collect();
        if let [Warning::MergedSpellings { other_columns, .. }, rest @ ..] = &mut merges[..] {
            *other_columns = rest.len() as u64;
        }
        self.warnings.extend(merges.into_iter().next());
    }
}

/// How one column was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its name in the index.
    pub name: String,
    /// The kind of its values.
    pub kind: Kind,
    /// Whether it holds one value, a list or tags.
    pub shape: Shape,
    /// In an update: the old values that became missing.
    pub cleared: u64,
    /// In an update: the old values that became other values.
    pub replaced: u64,
    /// In an update: the list items or tags that profiles lost.
    pub items_removed: u64,
    pub(super) convention: Option<Convention>,
    /// Those that it was read with.
    pub(super) options: ColumnOptions,
}

impl ColumnSummary {
    pub(super) fn new(
        name: &str,
        kind: Kind,
        shape: Shape,
        convention: Option<Convention>,
        options: ColumnOptions,
    ) -> Self {
        let name = name.to_owned();
        Self { name, kind, shape, cleared: 0, replaced: 0, items_removed: 0, convention, options }
    }
}

/// Something in the input that was indexed, but perhaps not as its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A header was blank or repeated, so its column got another name.
    #[non_exhaustive]
    Renamed {
        /// The header as written.
        header: String,
        /// The column's name in the index.
        name: String,
    },
    /// Rows in which every cell is empty were skipped.
    #[non_exhaustive]
    EmptyRows {
        /// How many, in one source.
        count: u64,
        /// The first of them.
        first: Location,
    },
    /// The lines above the header were taken for a title, and skipped.
    #[non_exhaustive]
    SkippedTitle {
        /// The first of them.
        title: String,
        /// Where that is.
        first: Location,
        /// The line that was read as the header.
        header_line: u64,
    },
    /// A column holds arrays that cannot be lists, so each array is one text.
    #[non_exhaustive]
    ArraysAsText {
        /// The column's name.
        column: String,
        /// Where the first array is.
        first: Location,
    },
    /// The last row was left out, because it holds the totals or the options say so.
    #[non_exhaustive]
    SkippedLastRow {
        /// Its first cell that is filled.
        label: String,
        /// Where it is.
        location: Location,
    },
    /// Rows without an id were left out, as the options say.
    #[non_exhaustive]
    SkippedWithoutId {
        /// How many, in one source.
        count: u64,
        /// The first of them.
        first: Location,
    },
    /// Different spellings became one value.
    #[non_exhaustive]
    MergedSpellings {
        /// The column's name.
        column: String,
        /// The first two that did.
        spellings: [String; 2],
        /// If they differ only in letter case, the number of later columns with such a pair.
        other_columns: u64,
    },
    /// Times were cut to whole microseconds.
    #[non_exhaustive]
    TruncatedTimes {
        /// The column's name.
        column: String,
        /// The first that was.
        value: String,
        /// Where that is.
        first: Location,
    },
    /// A column mixes two ways to write numbers or dates, so it is a category.
    #[non_exhaustive]
    MixedConventions {
        /// The column's name.
        column: String,
        /// The kind that it would have.
        kind: Kind,
        /// The first cell that is written the less usual way, or against the options.
        value: String,
        /// Where that is.
        first: Location,
    },
    /// A few cells keep a column from being flags, numbers or dates, so it is a category.
    #[non_exhaustive]
    StrayCells {
        /// The column's name.
        column: String,
        /// The kind that the other cells have.
        kind: Kind,
        /// How many cells do not.
        count: u64,
        /// The first of them.
        value: String,
        /// Where that is.
        first: Location,
    },
    /// An update made floats of all the values of a column, so its sums are exact no more.
    #[non_exhaustive]
    BecameFloat {
        /// The column's name.
        column: String,
        /// The kind that it had.
        was: Kind,
    },
}

impl Warning {
    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Renamed { header, name } if header.is_empty() => {
                format!("a column has no header, and is named {}", Quoted(name))
            }
            Self::Renamed { header, name } => {
                // A long name is shown cut short, which would hide the part that changed.
                let suffix = Quoted(name.strip_prefix(header).unwrap_or(name));
                format!("the header {} repeats, so a later one ends in {suffix}", Quoted(header))
            }
            Self::EmptyRows { count, first } => {
                format!("{first}: skipped {}, starting here", Count(*count, "empty row"))
            }
            Self::SkippedTitle { title, first, header_line } => format!(
                "{first}: skipped {} as a title, and read line {header_line} as the header; if \
                 the header is here, add {}",
                Quoted(title),
                words.name(Setting::NoTitle)
            ),
            Self::ArraysAsText { column, first } => format!(
                "{first}: column {} holds arrays, and each is kept as its JSON text; only a new \
                 column of flat arrays becomes a list",
                Quoted(column)
            ),
            Self::SkippedLastRow { label, location } => format!(
                "{location}: left out the last row, {}; if it is a profile, add {}",
                Quoted(label),
                words.set(Setting::LastRow, "keep")
            ),
            Self::SkippedWithoutId { count, first } => {
                format!("{first}: left out {} without an id, starting here", Count(*count, "row"))
            }
            Self::MergedSpellings { column, spellings: [first, second], other_columns } => {
                let [first, second, column] = [first, second, column].map(|text| Quoted(text));
                let others = match *other_columns {
                    0 => String::new(),
                    count => format!(", as did such pairs in {}", Count(count, "more column")),
                };
                format!(
                    "{first} and {second} in column {column} became one value{others}; {} keeps \
                     spellings apart",
                    words.set(Setting::Kind, Kind::Exact)
                )
            }
            Self::TruncatedTimes { column, value, first } => format!(
                "{first}: times in column {} were cut to whole microseconds, starting with {}; \
                 {} keeps them as text",
                Quoted(column),
                Quoted(value),
                words.set(Setting::Kind, Kind::Exact)
            ),
            Self::MixedConventions { column, kind, value, first } => format!(
                "{first}: column {} is a category, not {kind}, because {} has another {} than \
                 its other cells or the options; write them all one way",
                Quoted(column),
                Quoted(value),
                if matches!(kind, Kind::Date | Kind::Time) {
                    "order of day and month"
                } else {
                    "decimal mark"
                }
            ),
            Self::StrayCells { column, kind, count, value, first } => format!(
                "{first}: column {} is a category, not {kind}, because of {}, starting with {}; \
                 if that means missing, add {}, and if it is a code, {}",
                Quoted(column),
                Count(*count, "cell"),
                Quoted(value),
                words.name(Setting::Null),
                words.set(Setting::Kind, Kind::Category)
            ),
            Self::BecameFloat { column, was } => format!(
                "the new values make column {} a float for all rows, so its sums are no longer \
                 exact; to keep it {was}, start again from the earlier index or data, with rounded \
                 values and {}",
                Quoted(column),
                words.set(Setting::Kind, was)
            ),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}
