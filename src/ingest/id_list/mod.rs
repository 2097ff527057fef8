//! Reads a list of ids, in whatever form it was saved, and finds them in an index.

mod error;
mod roster;
mod table;
mod text;

use std::collections::BTreeSet;
use std::fmt;
use std::io::Read;
use std::ops::RangeInclusive;

pub use error::{IdListError, IdListProblem};
use roster::Roster;

use crate::bitmap::Format;
use crate::ingest::MAX_RECORD_BYTES;
use crate::ingest::respelled_ids::whole_float;
use crate::io::decompress::{decompress, peek, peeked};
use crate::io::other_format::{OtherFormat, START_BYTES};
use crate::value::text::unguarded;
use crate::{Dataset, FileKind, Id, Query, Source};

/// A file of ids: one a line, a column of a data file, or a set in the `ewah` or a Roaring format.
///
/// What a line means can depend on the index, so the file is held in memory until it is
/// [looked up](Self::find_in).
///
/// ```
/// use ewah::{IdList, Source};
/// # let mut builder = ewah::TagIndex::builder();
/// # builder.add(1001, ["programmer"])?;
/// # let index = builder.build()?;
///
/// let list = IdList::read(Source::reader("opt-outs", "user_id\n1001\n9999\n".as_bytes()))?;
/// let found = list.find_in(&index)?;
///
/// assert_eq!((found.known.len(), found.unknown), (1, 1));
/// assert_eq!(index.select(ewah::query::ids(found.known))?.count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct IdList {
    name: String,
    column: Option<String>,
    contents: Contents,
}

enum Contents {
    /// Ascending ranges.
    Set(Vec<RangeInclusive<u64>>),
    Text(String),
    /// Parquet or a workbook, unless it is no data at all.
    Binary(Vec<u8>),
}

/// The ids of an [`IdList`], as one index knows them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundIds {
    /// The distinct ids that the index has, ascending.
    pub known: Vec<Id>,
    /// How many distinct ids it lacks.
    pub unknown: u64,
    /// The smallest of those.
    pub first_unknown: Option<Id>,
}

impl IdList {
    /// Reads all of `source`, which may be compressed.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is a damaged set, or is text in neither UTF-8 nor UTF-16.
    pub fn read<'s>(source: impl Into<Source<'s>>) -> Result<Self, IdListError> {
        let source: Source = source.into();
        let name = source.name.clone();
        match Contents::read(source) {
            Ok(contents) => Ok(Self { name, column: None, contents }),
            Err(problem) => Err(IdListError::new(&name, problem)),
        }
    }

    /// Takes the ids from this column (`--ids-column`), instead of the only one or the one that is
    /// named as the index's id. A name such as `column_2` says that there is no header.
    #[must_use]
    pub fn column(mut self, name: impl Into<String>) -> Self {
        self.column = Some(name.into());
        self
    }

    /// Looks each id up in a `&TagIndex` or a `&Dataset`. Only the parts of the ids are opened.
    ///
    /// # Errors
    ///
    /// If the column is not clear, a line could mean two profiles, a spreadsheet has rounded an id,
    /// or either file is malformed.
    pub fn find_in(&self, index: impl Into<Dataset>) -> Result<FoundIds, IdListError> {
        self.find(&index.into()).map_err(|problem| IdListError::new(&self.name, problem))
    }

    fn find(&self, index: &Dataset) -> Result<FoundIds, IdListProblem> {
        let (everyone, id_name) = (Roster::of(index), index.id_name());
        let table = match &self.contents {
            Contents::Set(ranges) => return find_ranges(ranges, &everyone),
            Contents::Text(text)
                if self.column.is_none() && text::is_list(text, id_name, &everyone)? =>
            {
                return text::find_lines(text, id_name, &everyone);
            }
            Contents::Text(text) => text.as_bytes(),
            Contents::Binary(bytes) => bytes,
        };
        let ids = table::read_ids(&self.name, table, self.column.as_deref(), index.template())?;
        let mut tally = Tally::default();
        for id in ids.select(Query::everyone())?.ids() {
            let id = id?;
            if everyone.contains(&id)? {
                tally.known.push(id);
            } else if let Some(bare) = id.as_str().and_then(|id| unguarded(id).or(whole_float(id)))
                && everyone.contains(bare)?
            {
                tally.known.push(bare.into());
            } else {
                tally.unknown.insert(id);
            }
        }
        Ok(tally.finish())
    }
}

impl fmt::Debug for IdList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IdList").field(&self.name).finish()
    }
}

impl Contents {
    fn read(source: Source) -> Result<Self, IdListProblem> {
        let mut input = peek(decompress(source.origin.open()?)?, START_BYTES)?;
        let start = peeked(&input);
        if let Some(format) = set_format(start) {
            return Ok(Self::Set(format.read_ranges(std::io::BufReader::new(input))?));
        }
        let encoding = encoding_rs::Encoding::for_bom(start).map(|(encoding, _)| encoding);
        let is_binary =
            encoding.is_none() && (start.contains(&0) || OtherFormat::of(start).is_some());
        let is_json_array = start.trim_ascii_start().starts_with(b"[");
        let mut bytes = Vec::new();
        loop {
            let read = input.by_ref().take(MAX_RECORD_BYTES as u64).read_to_end(&mut bytes)?;
            if read < MAX_RECORD_BYTES {
                break;
            }
            // An endless device must not fill memory.
            let block = &bytes[bytes.len() - read..];
            if !is_json_array && memchr::memchr2(b'\n', b'\r', block).is_none() {
                return Err(IdListProblem::LineTooLong);
            }
        }
        if is_binary {
            return Ok(Self::Binary(bytes));
        }
        let (text, has_errors) =
            encoding.unwrap_or(encoding_rs::UTF_8).decode_with_bom_removal(&bytes);
        if has_errors {
            let good = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            return Err(IdListProblem::NotUtf8 { line: 1 + good.matches('\n').count() as u64 });
        }
        Ok(Self::Text(text.into_owned()))
    }
}

/// The format of a set that starts with these bytes.
fn set_format(start: &[u8]) -> Option<Format> {
    match start {
        _ if FileKind::of(start).is_ok_and(|kind| kind == FileKind::Bitmap) => Some(Format::Ewah),
        // Roaring's cookies are 12346 and 12347.
        #[cfg(feature = "roaring")]
        [0x3a | 0x3b, 0x30, ..] if !may_be_text(start) => Some(Format::Roaring),
        #[cfg(feature = "roaring")]
        [0, 0, 0, 0, 0, 0, 0, 0] | [_, _, _, _, 0, 0, 0, 0, _, _, _, _, 0x3a | 0x3b, 0x30, ..] => {
            Some(Format::Roaring64)
        }
        _ => None,
    }
}

/// Whether `start` is UTF-8 without a NUL, but for a last character that is cut short.
#[cfg(feature = "roaring")]
fn may_be_text(start: &[u8]) -> bool {
    !start.contains(&0) && !str::from_utf8(start).is_err_and(|error| error.error_len().is_some())
}

/// Walks the smaller of the set and the index, since a few ranges can hold 2^64 ids.
fn find_ranges(
    ranges: &[RangeInclusive<u64>],
    everyone: &Roster<'_>,
) -> Result<FoundIds, IdListProblem> {
    let lengths = ranges.iter().map(|range| (range.end() - range.start()).saturating_add(1));
    let listed = lengths.fold(0, u64::saturating_add);
    let members = || ranges.iter().cloned().flatten().map(Id::from);
    let mut known = Vec::new();
    if listed <= everyone.dataset.len() {
        for id in members() {
            if everyone.contains(&id)? {
                known.push(id);
            }
        }
    } else {
        for id in everyone.dataset.select(Query::everyone())?.ids() {
            let Some(number) = id?.as_u64() else { continue };
            let next = ranges.get(ranges.partition_point(|range| *range.end() < number));
            if next.is_some_and(|range| range.contains(&number)) {
                known.push(number.into());
            }
        }
        known.sort_unstable();
    }
    let first_unknown = members().find(|id| known.binary_search(id).is_err());
    Ok(FoundIds { unknown: listed - known.len() as u64, known, first_unknown })
}

/// Ids in any order, with repeats.
#[derive(Default)]
struct Tally {
    known: Vec<Id>,
    unknown: BTreeSet<Id>,
}

impl Tally {
    fn finish(mut self) -> FoundIds {
        self.known.sort_unstable();
        self.known.dedup();
        let unknown = self.unknown.len() as u64;
        FoundIds { known: self.known, unknown, first_unknown: self.unknown.pop_first() }
    }
}
