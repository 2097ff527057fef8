//! What each problem with the input says.

use std::fmt;

use super::dates::Stamp;
use super::epochs::Epoch;
use super::error::Count;
use super::items::json_items;
use super::{Ambiguity, MAX_COLUMNS, MAX_NESTING, MAX_RECORD_BYTES, Problem};
use crate::batch::can_hold;
use crate::value::Shape;
use crate::value::text::{DidYouMean, Quoted, quoted_list};
use crate::{Kind, Setting, Vocabulary};

impl Problem {
    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::Io(error) => error.to_string(),
            Self::Index(error) => error.message_in(words),
            Self::Table(error) => error.message_in(words),
            Self::Parts(error) => error.message_in(words),
            Self::Empty => "there is no data: expected a header and rows".to_owned(),
            Self::Undecodable { encoding } => format!(
                "the text is not valid {encoding}; name its encoding with {}, such as gbk or \
                 windows-1252",
                words.name(Setting::Encoding)
            ),
            Self::NotData(format) => format!("this is {format}"),
            Self::BadJson { cause, line, byte, near } => format!(
                "this record is not valid JSON: {cause}, at byte {byte} of line {line}, near {}",
                Quoted(near)
            ),
            Self::NotAnObject { value } => format!(
                "expected a JSON object, such as {{\"id\": 1}}, but found {}",
                Quoted(value)
            ),
            Self::UnclosedArray => {
                "the JSON array that opens here is not closed; the file may be cut short".to_owned()
            }
            Self::HalfCharacter { column, value } => format!(
                "{} in column {} has a \\u escape for half a character; correct it, or leave the \
                 column out with {}",
                Quoted(value),
                Quoted(column),
                words.name(Setting::Exclude)
            ),
            Self::RepeatedKey { column } => format!(
                "the key {} comes twice in one record; rename one, or leave both out with {}",
                Quoted(column),
                words.name(Setting::Exclude)
            ),
            Self::TooDeep { column } => format!(
                "{} is nested more than {MAX_NESTING} levels deep; leave out its outermost key \
                 with {}",
                Quoted(column),
                words.name(Setting::Exclude)
            ),
            Self::NoParquet => {
                "this is a Parquet file, and ewah was built without its feature `parquet`"
                    .to_owned()
            }
            Self::RecordTooLong => format!(
                "this record is over the limit of {} MiB; check that the file has line ends",
                MAX_RECORD_BYTES >> 20
            ),
            Self::TooManyColumns => format!(
                "there are more than {MAX_COLUMNS} columns; put the yes-or-no ones in one {} \
                 column",
                words.name(Setting::Tags)
            ),
            Self::UnknownColumn { name, nearest, first } => format!(
                "no column is named {}{}",
                Quoted(name),
                if nearest.is_empty() {
                    FirstColumns(first).to_string()
                } else {
                    DidYouMean(nearest).to_string()
                }
            ),
            Self::TwinHeaders { headers } => format!(
                "{} and {} differ only in letter case, and earlier input does not show which \
                 column each is; spell them as that input does, or start with a file or record \
                 that has both",
                Quoted(&headers[0]),
                Quoted(&headers[1])
            ),
            Self::TagIsFlag { column, tag } => format!(
                "the tag {} in column {} has the name of a flag; rename one of them, or read the \
                 column with {}",
                Quoted(tag),
                Quoted(column),
                words.name(Setting::List)
            ),
            Self::IdIsAttribute { column } => format!(
                "{} is an attribute of this index, not its id, so its cells would address the \
                 wrong profiles; leave out {}, or build the index again with it",
                Quoted(column),
                words.name(Setting::Id)
            ),
            Self::TwoRoles { column } => format!(
                "{} can be only one of {}, {} and {}",
                Quoted(column),
                words.name(Setting::Id),
                words.name(Setting::List),
                words.name(Setting::Tags)
            ),
            Self::ItemKind { column, kind } => format!(
                "the items of {} cannot be of kind {kind}; {} takes category, exact, int or date, \
                 and {} category",
                Quoted(column),
                words.name(Setting::List),
                words.name(Setting::Tags)
            ),
            Self::MissingId { column } => format!(
                "the id in column {} is missing; give every row one, or leave such rows out with \
                 {}",
                Quoted(column),
                words.name(Setting::SkipMissingIds)
            ),
            Self::WrongKind { column, kind, value }
                if can_hold(Shape::List, *kind) && json_items(value).is_some() =>
            {
                format!(
                    "{} in column {} is not of kind {kind}; if it is a list of that kind, add {}",
                    Quoted(value),
                    Quoted(column),
                    words.name(Setting::List)
                )
            }
            Self::WrongKind { column, kind: Kind::Int, value } if are_spaced_ints(value) => {
                format!(
                    "{} in column {} is not of kind int; correct it, or if it is a list, give {} and \
                 set {} to a space",
                    Quoted(value),
                    Quoted(column),
                    words.name(Setting::List),
                    words.name(Setting::ListSeparator)
                )
            }
            Self::WrongKind { column, kind, value } => format!(
                "{} in column {} is not of kind {kind}; correct it, mark it missing with {}, \
                 {}or change {}",
                Quoted(value),
                Quoted(column),
                words.name(Setting::Null),
                date_format_advice(*kind, words),
                words.name(Setting::Kind)
            ),
            Self::Unfit { column, kind, shape, value } => format!(
                "{} does not fit column {}, which is of kind {kind}; correct it, mark it missing \
                 with {}, {}or build again with {}{}",
                Quoted(value),
                Quoted(column),
                words.name(Setting::Null),
                date_format_advice(*kind, words),
                words.set(Setting::Kind, Kind::Category),
                match shape {
                    Shape::List => format!(" and {}", words.name(Setting::List)),
                    _ => String::new(),
                }
            ),
            Self::NoIdColumn => format!(
                "the index was not built from data files, so name the column of ids with {}",
                words.name(Setting::Id)
            ),
            Self::Ambiguous { column, value, ambiguity, is_event_time } => format!(
                "{} in column {} is ambiguous: {}{}",
                Quoted(value),
                Quoted(column),
                ambiguity.message_in(words),
                match is_event_time {
                    true => String::new(),
                    false => format!(
                        ", or keep it as text with {}",
                        words.set(Setting::Kind, Kind::Category)
                    ),
                }
            ),
            Self::BadList { column, value } => format!(
                "{} in column {} is not a flat array; correct it, or split it as text with {}",
                Quoted(value),
                Quoted(column),
                words.name(Setting::ListSeparator)
            ),
            Self::DoubtfulComma { column, value } => format!(
                "the comma in {} in column {} may be part of an item, since it stands in \
                 brackets or the column also lists items in another way; give the one separator \
                 with {}, or '' for none",
                Quoted(value),
                Quoted(column),
                words.name(Setting::ListSeparator)
            ),
            Self::PairedLists { columns, id } => format!(
                "id {} has differing rows that fill the lists {} and {}, and the index would not \
                 keep which items shared a row; load such rows as events with {}, or if that does \
                 not matter, add {}",
                Quoted(&id.to_string()),
                Quoted(&columns[0]),
                Quoted(&columns[1]),
                words.name(Setting::Events),
                words.name(Setting::Unpaired)
            ),
            Self::ListOfTimes { column, value } => format!(
                "{} in column {} is a time, and a list holds no times; index their days with {}, \
                 or keep them as text with {}",
                Quoted(value),
                Quoted(column),
                words.set(Setting::Kind, Kind::Date),
                words.set(Setting::Kind, Kind::Category)
            ),
            Self::NoTimeZone { column, value } => format!(
                "{} in column {} has an offset, so its day depends on where days begin; name \
                 that zone with {}, such as America/New_York or UTC",
                Quoted(value),
                Quoted(column),
                words.name(Setting::TimeZone)
            ),
            Self::Rounded { column, value } => format!(
                "{} in column {} would be rounded, since no exact kind holds it beside the other \
                 numbers; accept that with {}, or keep them as text with {}",
                Quoted(value),
                Quoted(column),
                words.set(Setting::Kind, Kind::Float),
                words.set(Setting::Kind, Kind::Category)
            ),
            Self::RoundedId { column, id } => format!(
                "the id {} in column {} was rounded by a spreadsheet or data frame; export the \
                 ids again as text, or add {} if they are meant so",
                Quoted(id),
                Quoted(column),
                words.set(Setting::Kind, Kind::Exact)
            ),
            Self::DoubtfulTotal { label } => format!(
                "the last row is labelled {}, but does not hold the sums of its columns; say \
                 whether it is a profile with {} or {}",
                Quoted(label),
                words.set(Setting::LastRow, "keep"),
                words.set(Setting::LastRow, "skip")
            ),
            Self::LosesDates { column, count, id } => format!(
                "this would remove {} from the list {}, starting with id {}; add to the list \
                 with {}, or rewrite it with {}",
                Count(*count, "date"),
                Quoted(column),
                Quoted(&id.to_string()),
                words.name(Setting::Append),
                words.name(Setting::Replace)
            ),
            Self::NothingToStore { skipped } => format!(
                "the options leave out every column of this update, starting with {}; name those \
                 to store with {}",
                Quoted(&skipped[0]),
                words.name(Setting::Columns)
            ),
            Self::IdMatchingIsFixed => format!(
                "an index keeps its rule for matching ids; for exact ids, build it again with \
                 that {}",
                words.name(Setting::Kind)
            ),
            Self::TotalAmongRows { label } => format!(
                "this row, {}, holds the sums of the rows above it; remove it, give joined files \
                 one by one, or keep it as a profile with {}",
                Quoted(label),
                words.set(Setting::LastRow, "keep")
            ),
            Self::PlaceholderId { column, id } => format!(
                "the id {} in column {} looks like a missing number; leave such rows out with {} \
                 and {}, or keep it with {}",
                Quoted(id),
                Quoted(column),
                words.name(Setting::Null),
                words.name(Setting::SkipMissingIds),
                words.set(Setting::Kind, Kind::Exact)
            ),
            Self::SeveralIds { columns } => format!(
                "both {} and {} have been the id column of this index; say which it is here with \
                 {}",
                Quoted(&columns[0]),
                Quoted(&columns[1]),
                words.name(Setting::Id)
            ),
            Self::NotInSchema { column, nearest } => format!(
                "the schema has no column {}; add it there, or leave it out with {}{}",
                Quoted(column),
                words.name(Setting::Exclude),
                DidYouMean(nearest)
            ),
            Self::OutsideSchema { column, kind, scale, value } => format!(
                "{} in column {} is not of kind {kind}{}, as the schema has it; correct it, mark \
                 it missing with {}, {}or build with another schema",
                Quoted(value),
                Quoted(column),
                places(*kind, *scale),
                words.name(Setting::Null),
                date_format_advice(*kind, words)
            ),
            Self::AgainstSchema { column } => format!(
                "the options and the schema disagree about {}; leave out its {}, {}, {} or {}",
                Quoted(column),
                words.name(Setting::Id),
                words.name(Setting::Kind),
                words.name(Setting::List),
                words.name(Setting::Tags)
            ),
            Self::Cell { column, problem } => {
                format!("column {}: {problem}{}", Quoted(column), problem.advice_in(words))
            }
            Self::Schema(error) => error.to_string(),
            Self::OtherSchema => format!(
                "an update cannot change the schema; leave out {}, or build the index again",
                words.name(Setting::Schema)
            ),
            Self::EventsWithoutIds => format!(
                "each event belongs to a profile; name the column that says which with {}",
                words.name(Setting::Id)
            ),
            Self::NotEvents => format!(
                "{} and {} are for events; name the rows' time column with {}",
                words.name(Setting::EventId),
                words.name(Setting::Repeats),
                words.name(Setting::Events)
            ),
            Self::EventRole { column } => format!(
                "{} can be only one of {}, {}, {}, {}, {} and {}",
                Quoted(column),
                words.name(Setting::Events),
                words.name(Setting::EventId),
                words.name(Setting::Id),
                words.name(Setting::List),
                words.name(Setting::Tags),
                words.name(Setting::Exclude)
            ),
            Self::NoEventsInSchema => format!(
                "the schema has no events; build with one that has, or leave out {}",
                words.name(Setting::Events)
            ),
            Self::LooksLikeEvents { time } => format!(
                "these are the columns of the index's events; add {} with {} to read each row as \
                 an event, or name the columns with {} if they are attributes",
                words.name(Setting::Events),
                Quoted(time),
                words.name(Setting::Columns)
            ),
            Self::MissingTime { column } => format!(
                "this event has no time in column {}; give it one or remove the row, or name \
                 another column with {}",
                Quoted(column),
                words.name(Setting::Events)
            ),
            Self::NotATime { column, value } => format!(
                "{} in column {} is no date or time, which every event needs; {}, or name another \
                 column with {}",
                Quoted(value),
                Quoted(column),
                time_advice(value, words),
                words.name(Setting::Events)
            ),
            Self::MissingEventId { column } => format!(
                "this event has no id in column {}; give it one, or build without {}",
                Quoted(column),
                words.name(Setting::EventId)
            ),
            Self::RepeatedEvent { count } => format!(
                "this row equals an event that the index holds{}; add {} if it was sent again, or \
                 {} if it happened again",
                match count - 1 {
                    0 => String::new(),
                    others => format!(" (and {})", Count(others, "later row")),
                },
                words.set(Setting::Repeats, "skip"),
                words.set(Setting::Repeats, "keep")
            ),
            Self::RepeatedButFor { columns } => format!(
                "this row equals an event that the index holds, but for what the log has no \
                 column for: {}; leave that out with {} if the row was sent again, or add {} if it \
                 happened again",
                quoted_list(columns),
                words.name(Setting::Exclude),
                words.set(Setting::Repeats, "keep")
            ),
            Self::SameEventId { column, id, earlier } => format!(
                "the event id {} in column {} is that of a different event {}; correct one, or \
                 keep the later with {}",
                Quoted(id),
                Quoted(column),
                earlier.as_ref().map_or("in the index".to_owned(), |place| format!("at {place}")),
                words.name(Setting::LastWins)
            ),
            #[cfg(feature = "parquet")]
            Self::Columnar(error) => error.message_in(words),
            Self::Conflict { column, id, values, earlier } => format!(
                "id {} has {} in column {}, but {} at {earlier}; keep both with {} or {}, or the \
                 later with {}; if the rows are events, name their time with {}",
                Quoted(&id.to_string()),
                Quoted(&values[1].to_string()),
                Quoted(column),
                Quoted(&values[0].to_string()),
                words.name(Setting::List),
                words.name(Setting::Tags),
                words.name(Setting::LastWins),
                words.name(Setting::Events)
            ),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

impl Ambiguity {
    /// The message, with settings named in `words`.
    pub fn message_in(&self, words: Vocabulary) -> String {
        match self {
            Self::DecimalMark => format!(
                "no cell shows whether its mark is for decimals or thousands; add {} (1,234.5) \
                 or {} (1.234,5)",
                words.name(Setting::DecimalPoint),
                words.name(Setting::DecimalComma)
            ),
            Self::DateOrder => format!(
                "no cell shows whether the day or the month comes first; add {} or {}",
                words.set(Setting::DateFormat, "%d/%m/%Y"),
                words.set(Setting::DateFormat, "%m/%d/%Y")
            ),
            Self::Century => format!(
                "it looks like a date whose year has two digits; for years from 1969 to 2068 add \
                 {} with %d/%m/%y, %m/%d/%y or %y/%m/%d",
                words.name(Setting::DateFormat)
            ),
        }
    }
}

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_in(Vocabulary::RUST))
    }
}

/// One more way out, for a cell that should be a date or a time.
fn date_format_advice(kind: Kind, words: Vocabulary) -> String {
    match kind {
        Kind::Date | Kind::Time => format!("give its {}, ", words.name(Setting::DateFormat)),
        _ => String::new(),
    }
}

/// The way to have `cell` read as a date or a time.
fn time_advice(cell: &str, words: Vocabulary) -> String {
    let stamp = cell.parse().ok().and_then(|number| Epoch::of(number)?.read(number));
    let kind = match stamp {
        Some(Stamp::Date(_)) => Kind::Date,
        Some(_) => Kind::Time,
        None => return format!("correct it, give its {}", words.name(Setting::DateFormat)),
    };
    format!("read such numbers as {kind}s with {}", words.set(Setting::Kind, kind))
}

fn places(kind: Kind, scale: u8) -> String {
    match kind {
        Kind::Decimal => format!(" with {}", Count(scale.into(), "place")),
        _ => String::new(),
    }
}

/// Ends a message with the names of the first columns, if there are any.
struct FirstColumns<'a>(&'a [String]);

impl fmt::Display for FirstColumns<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => Ok(()),
            [only] => write!(f, "; the only column is {}", Quoted(only)),
            [first, rest @ ..] => {
                write!(f, "; the columns start with {}", Quoted(first))?;
                rest.iter().try_for_each(|name| write!(f, ", {}", Quoted(name)))
            }
        }
    }
}

fn are_spaced_ints(cell: &str) -> bool {
    cell.contains(' ') && cell.split(' ').all(|item| item.parse::<i64>().is_ok())
}
