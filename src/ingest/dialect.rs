//! Finds a table's delimiter and header from its first lines.

use std::io::{Cursor, Read};

use super::csv::{self, Syntax};
use super::error::Fault;
use super::header::{Head, SAMPLE_BYTES, header_index};
use super::rows::Row;
use super::{Delimiter, Options, TableProblem};

/// A later one wins a tie, being less likely to occur inside a header.
const CANDIDATES: [Delimiter; 5] =
    [Delimiter::BAR, Delimiter::COMMA, Delimiter::SEMICOLON, Delimiter::TAB, Delimiter::CONTROL_A];

/// How one source lays out its table.
pub(super) struct Dialect {
    pub(super) syntax: Syntax,
    pub(super) head: Head,
    /// The rows above the header that are not blank: the title, and any line such as `sep=;`.
    pub(super) skipped: Vec<Row>,
    /// The most cells in a sampled row.
    pub(super) widest: usize,
}

impl Dialect {
    /// Also returns `input` from the line at which the head says that the table starts.
    pub(super) fn sniff<R: Read>(
        mut input: R,
        options: &Options,
    ) -> Result<(Self, impl Read + use<R>), Fault> {
        let mut start = Vec::new();
        let is_whole =
            input.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut start)? < SAMPLE_BYTES;
        let text = String::from_utf8_lossy(&start);
        let announced = announced_delimiter(&text);
        let split = |delimiter| {
            let syntax = Syntax { delimiter, quoting: options.quoting };
            let mut rows = csv::sample(&text, is_whole, syntax);
            let announcement = (announced.is_some() && !rows.is_empty()).then(|| rows.remove(0));
            Candidate { syntax, announcement, header: header_index(&rows, options), rows }
        };
        let given = options.delimiter.or(announced);
        let table = match given {
            Some(delimiter) => split(delimiter),
            None => {
                let tables = CANDIDATES.into_iter().map(split).filter(|table| table.width() > 1);
                tables.max_by_key(Candidate::merit).unwrap_or_else(|| split(Delimiter::COMMA))
            }
        };
        if given.is_none() {
            table.check_alignment(options)?;
        }
        // In quotes, `\N` is text.
        let has_bare_null = text.split("\\N").skip(1).any(|after| !after.starts_with('"'));
        if options.quoting.is_none() && has_bare_null {
            table.check_escapes()?;
        }
        let head = Head::find(&table.rows, options)?;
        let widest = table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let skipped = table.announcement.into_iter().chain(head.title.iter().cloned()).collect();
        let first_line = head.line.max(1 + u64::from(announced.is_some()));
        start.drain(..csv::lines_length(&start, first_line - 1));
        let head = Head { line: first_line, ..head };
        Ok((Self { syntax: table.syntax, head, skipped, widest }, Cursor::new(start).chain(input)))
    }
}

/// Excel is told the delimiter by a first line such as `sep=;`.
fn announced_delimiter(text: &str) -> Option<Delimiter> {
    let line = text.split(['\r', '\n']).next()?;
    let (key, value) = line.trim_matches(['"', ' ']).split_once('=')?;
    value.parse().ok().filter(|_| key.eq_ignore_ascii_case("sep"))
}

/// The sample as one delimiter splits it.
struct Candidate {
    syntax: Syntax,
    announcement: Option<Row>,
    rows: Vec<Row>,
    /// The header's index in `rows`.
    header: usize,
}

impl Candidate {
    fn width(&self) -> usize {
        self.rows.get(self.header).map_or(0, |header| header.cells.len())
    }

    /// Greater for the likelier delimiter.
    fn merit(&self) -> impl Ord + use<> {
        let rows = &self.rows[self.header..];
        let fits = |row: &&Row| row.cells.len() == self.width();
        let fitting = rows.iter().filter(fits).count();
        let is_regular = fitting * 2 > rows.len() && rows.iter().take(2).all(|row| fits(&row));
        (is_regular, self.header == 0, fitting, self.width())
    }

    /// Columns that are lined up with spaces would pass for one column.
    fn check_alignment(&self, options: &Options) -> Result<(), Fault> {
        if let Some(header) = self.rows.get(self.header)
            && let [name] = &header.cells[..]
            && name.contains("  ")
            && !options.names_any(&header.cells)
        {
            return Err(TableProblem::Aligned.on_line(header.line));
        }
        Ok(())
    }

    /// A program that writes `\N` for a missing value usually escapes other characters too.
    fn check_escapes(&self) -> Result<(), Fault> {
        if !self.rows.iter().flat_map(|row| &row.cells).any(|cell| cell == "\\N") {
            return Ok(());
        }
        for row in &self.rows {
            let has_escape =
                |cell: &&String| ["\\\\", "\\t", "\\n", "\\r"].iter().any(|it| cell.contains(it));
            if let Some(cell) = row.cells.iter().find(has_escape) {
                return Err(TableProblem::Escapes { cell: cell.clone() }.on_line(row.line));
            }
        }
        Ok(())
    }
}
