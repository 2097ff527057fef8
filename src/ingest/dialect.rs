//! Finds a table's delimiter, and any title above its header, from its first lines.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use super::{Delimiter, Location, Options, Warning, header};

const SAMPLE_BYTES: u64 = 64 << 10;
const SAMPLE_RECORDS: usize = 100;
const MAX_TITLE_RECORDS: usize = 20;

/// A later one wins a tie, being less likely to occur inside a header.
const CANDIDATES: [u8; 4] = *b"|,;\t";

/// How one source lays out its table.
pub(super) struct Dialect {
    pub(super) delimiter: Delimiter,
    title: Option<Title>,
}

struct Title {
    line: u64,
    header_line: u64,
    text: String,
}

impl Dialect {
    /// Also returns `input` with the lines above the header emptied, so that line numbers hold.
    pub(super) fn sniff<R: Read>(
        mut input: R,
        options: &Options,
    ) -> io::Result<(Self, impl Read + use<R>)> {
        let mut head = Vec::new();
        let is_whole =
            input.by_ref().take(SAMPLE_BYTES).read_to_end(&mut head)? < SAMPLE_BYTES as usize;
        let announced = take_announcement(&mut head);
        let given = options.delimiter.or(announced);
        let candidates = given.as_ref().map_or(&CANDIDATES[..], |it| std::slice::from_ref(&it.0));
        let tables = candidates.iter().map(|&byte| Table::new(&head, is_whole, byte, options));
        let best = tables.filter(|table| table.width() > 1).max_by_key(Table::merit);

        let found = best.as_ref().map(|table| Delimiter(table.delimiter));
        let title = best.filter(|table| table.header > 0).map(|table| {
            let (first, header) = (&table.records[0].span, &table.records[table.header].span);
            let text = String::from_utf8_lossy(&head[first.clone()]);
            let text = text.trim_end_matches(char::from(table.delimiter)).trim().to_owned();
            let [line, header_line] = [first.start, header.start].map(|at| line_at(&head, at));
            head.splice(..header.start, (1..header_line).map(|_| b'\n'));
            Title { line, header_line, text }
        });
        let delimiter = found.or(given).unwrap_or(Delimiter::COMMA);
        Ok((Self { delimiter, title }, Cursor::new(head).chain(input)))
    }

    /// The warning that a title was skipped, if one was.
    pub(super) fn warning(&self, source: &str) -> Option<Warning> {
        self.title.as_ref().map(|title| Warning::SkippedTitle {
            title: title.text.clone(),
            first: Location { source: source.to_owned(), line: Some(title.line) },
            header_line: title.header_line,
        })
    }
}

/// Empties a first line such as `sep=;`, by which Excel is told the delimiter.
fn take_announcement(head: &mut Vec<u8>) -> Option<Delimiter> {
    let line = head.split(|byte| matches!(byte, b'\r' | b'\n')).next()?;
    let (key, value) = str::from_utf8(line).ok()?.trim_matches(['"', ' ']).split_once('=')?;
    let delimiter = value.parse().ok().filter(|_| key.eq_ignore_ascii_case("sep"))?;
    head.drain(..line.len());
    Some(delimiter)
}

fn line_at(text: &[u8], at: usize) -> u64 {
    let ends_line = |&i: &usize| text[i] == b'\n' || text[i] == b'\r' && text[i + 1] != b'\n';
    1 + (0..at).filter(ends_line).count() as u64
}

/// The outline of a record that is not blank.
#[derive(Default)]
struct Outline {
    span: Range<usize>,
    width: usize,
    /// The cells that are not blank.
    filled: usize,
    /// Those among them that could name a column: words and years.
    names: usize,
    follows_blank: bool,
}

/// The sample as one delimiter splits it.
struct Table {
    delimiter: u8,
    records: Vec<Outline>,
    /// The header's place in `records`.
    header: usize,
}

impl Table {
    fn new(text: &[u8], is_whole: bool, delimiter: u8, options: &Options) -> Self {
        let records = outlines(text, is_whole, delimiter);
        // An option that names the first line's text shows it to be the header of one column.
        let is_named = |first: &Outline| {
            let cell = String::from_utf8_lossy(&text[first.span.clone()]);
            options.names_column(cell.trim_matches(['"', char::from(delimiter)]))
        };
        let may_have_title =
            !options.lacks_header() && !options.no_title && !records.first().is_some_and(is_named);
        let header = may_have_title.then(|| header_below_title(&records)).flatten().unwrap_or(0);
        Self { delimiter, records, header }
    }

    fn width(&self) -> usize {
        self.records.get(self.header).map_or(0, |header| header.width)
    }

    /// Greater for the likelier delimiter.
    fn merit(&self) -> impl Ord + use<> {
        let rows = &self.records[self.header..];
        let fits = |row: &&Outline| row.width == self.width();
        let fitting = rows.iter().filter(fits).count();
        let is_regular = fitting * 2 > rows.len() && rows.iter().take(2).all(|row| fits(&row));
        (is_regular, self.header == 0, fitting, self.width())
    }
}

/// The place of the first full row, if it reads as a header and all above it as a title.
fn header_below_title(records: &[Outline]) -> Option<usize> {
    let count = |width| records.iter().filter(|record| record.width == width).count();
    let width = records.iter().map(|record| record.width).max_by_key(|&width| count(width))?;
    let is_full = |record: &Outline| record.width == width && record.filled * 2 > width;
    let place = records.iter().take(MAX_TITLE_RECORDS + 1).position(is_full)?;
    let (header, first_row) = (&records[place], records.get(place + 1)?);
    let is_above_data = first_row.names < first_row.filled;
    let is_title = |record: &Outline| match record.filled {
        _ if header.follows_blank => true,
        // `name,` may as well be a header with a blank cell, unless the next row is a better one.
        1 if record.width == 2 && width == 2 => is_above_data,
        1 => true,
        filled => filled * 2 <= width && (record.width < width || is_above_data),
    };
    (header.names == header.filled && records[..place].iter().all(is_title)).then_some(place)
}

/// Splits leniently, since it is the parser that reports what is malformed.
fn outlines(text: &[u8], is_whole: bool, delimiter: u8) -> Vec<Outline> {
    let (mut records, mut record) = (Vec::new(), Outline::default());
    let (mut cell_start, mut is_quoted, mut in_quotes) = (0, false, false);
    for (at, &byte) in text.iter().chain(b"\n").enumerate() {
        let cell = &text[cell_start.min(at)..at];
        if byte == b'"' && (is_quoted || cell.trim_ascii_start().is_empty()) {
            (is_quoted, in_quotes) = (true, !in_quotes);
        }
        if in_quotes || ![delimiter, b'\r', b'\n'].contains(&byte) {
            continue;
        }
        (cell_start, is_quoted) = (at + 1, false);
        if byte == b'\n' && text[..at].ends_with(b"\r") {
            record.span.start = at + 1;
            continue;
        }
        record.add(String::from_utf8_lossy(cell).trim().trim_matches('"'));
        if byte == delimiter {
            continue;
        }
        let is_cut_short = at == text.len() && !is_whole && !records.is_empty();
        if is_cut_short || records.len() == SAMPLE_RECORDS {
            break;
        }
        record.span.end = at;
        let follows_blank = record.filled == 0;
        let next = Outline { span: at + 1..at + 1, follows_blank, ..Outline::default() };
        records.extend(Some(std::mem::replace(&mut record, next)).filter(|_| !follows_blank));
    }
    records
}

impl Outline {
    fn add(&mut self, cell: &str) {
        self.width += 1;
        if !cell.is_empty() {
            self.filled += 1;
            self.names += usize::from(header::could_be_name(cell, self.names > 0));
        }
    }
}
