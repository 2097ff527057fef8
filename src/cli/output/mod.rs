//! All that the command prints: tab-separated for a pipe, aligned for a terminal, CSV or JSON Lines.

mod cell;
mod facet;
mod funnel;
mod json;
mod retention;
mod terminal;
mod trend;

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

pub use cell::{Cell, Heading};
use ewah::index::{CsvWriter, RowFormat};
use ewah::ingest::Warning;
use ewah::{Id, Schema};
pub use facet::FacetLayout;
pub use terminal::bar;

use crate::cli::attempts;
use crate::cli::failure::{Failure, Result, Usage};
use crate::cli::flags::FLAGS;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// For programs: no decoration, and escapes that can be undone.
    Piped,
    /// For people: aligned, and with nothing that a terminal would obey.
    Terminal,
    Json,
    Csv,
}

/// The options that choose a style.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct OutputOptions {
    /// Print JSON Lines
    #[arg(long, global = true)]
    json: bool,
    /// Print CSV with a header
    #[arg(long, global = true, conflicts_with = "json")]
    csv: bool,
    /// In CSV, put no ' before text that a spreadsheet would run
    #[arg(long, global = true)]
    raw: bool,
}

pub struct Output {
    sink: BufWriter<Box<dyn Write + Send>>,
    style: Style,
    is_raw: bool,
    has_csv_header: bool,
}

impl Output {
    pub fn stdout(options: &OutputOptions) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let style = match options {
            OutputOptions { json: true, .. } => Style::Json,
            OutputOptions { csv: true, .. } => Style::Csv,
            _ if is_terminal => Style::Terminal,
            _ => Style::Piped,
        };
        let sink: Box<dyn Write + Send> = match style {
            Style::Csv if is_terminal => Box::new(terminal::VisibleLines(io::stdout())),
            _ => Box::new(io::stdout()),
        };
        Self { is_raw: options.raw, ..Self::new(sink, style) }
    }

    /// Standard error, which people read even when it is redirected.
    pub fn stderr() -> Self {
        Self::new(Box::new(io::stderr()), Style::Terminal)
    }

    fn new(sink: Box<dyn Write + Send>, style: Style) -> Self {
        let sink = BufWriter::with_capacity(64 << 10, sink);
        Self { sink, style, is_raw: false, has_csv_header: false }
    }

    /// Names the columns in CSV, which has one header, even if no row follows.
    pub fn header(&mut self, titles: &[impl AsRef<str>]) -> Result {
        if self.style != Style::Csv || std::mem::replace(&mut self.has_csv_header, true) {
            return Ok(());
        }
        self.csv_row(&Vec::from_iter(titles.iter().map(|title| Cell::text(title.as_ref()))))
    }

    /// One value on a line of its own. `key` names it in CSV and JSON.
    pub fn value(&mut self, key: &str, value: impl Into<Cell>) -> Result {
        match self.style {
            Style::Terminal => self.line(terminal::show(&value.into())),
            Style::Piped => self.line(field(&value.into())),
            Style::Json | Style::Csv => self.record(&[key], &[value.into()]),
        }
    }

    /// An id on a line of its own.
    pub fn id(&mut self, id: &Id) -> Result {
        match id.as_u64() {
            Some(number) => self.integer("id", number.into()),
            None => self.value("id", id),
        }
    }

    /// A line of a user's file, in any encoding. A pipe gets it unchanged.
    pub fn bytes(&mut self, key: &str, bytes: &[u8]) -> Result {
        if self.style != Style::Piped {
            return self.value(key, Cell::Line(bytes.into()));
        }
        self.raw_line(bytes)
    }

    /// A count and a line of a user's file in each row. A pipe gets the lines unchanged.
    pub fn counted_lines(&mut self, mut rows: impl Iterator<Item = (u64, Vec<u8>)>) -> Result {
        if self.style != Style::Piped {
            let rows = rows.map(|(count, line)| Ok([Cell::Count(count), Cell::Line(line)]));
            return self.table(&[Heading::Right("count"), Heading::Left("text")], rows);
        }
        rows.try_for_each(|(count, line)| {
            write!(self.sink, "{count}\t").map_err(Failure::Write)?;
            self.raw_line(&line)
        })
    }

    /// An integer on a line of its own. JSON gets it as text, as it does an id.
    #[inline]
    pub fn integer(&mut self, key: &str, integer: i128) -> Result {
        // Listings run to billions of lines, and digits need no escaping.
        let mut digits = itoa::Buffer::new();
        let digits = match u64::try_from(integer) {
            Ok(narrower) => digits.format(narrower),
            Err(_) => digits.format(integer),
        };
        match self.style {
            Style::Json => self.line(format_args!(r#"{{"{key}":"{digits}"}}"#)),
            Style::Csv => self.header(&[key]).and_then(|()| self.raw_line(digits.as_bytes())),
            Style::Piped | Style::Terminal => self.raw_line(digits.as_bytes()),
        }
    }

    /// Free-form lines, which CSV and JSON leave out.
    pub fn text(&mut self, text: impl Display) -> Result {
        if self.has_records() {
            return Ok(());
        }
        text.to_string().lines().try_for_each(|line| self.line(terminal::visible(line)))
    }

    /// A schema as JSON: indented for people to edit, or on one line for `--json`.
    pub fn schema(&mut self, schema: &Schema) -> Result {
        let json = match self.style {
            Style::Csv => return Err(Usage::OwnFormat("--csv").into()),
            Style::Json => serde_json::to_string(schema),
            Style::Piped | Style::Terminal => serde_json::to_string_pretty(schema),
        };
        let json = json.map_err(|error| Failure::Write(error.into()))?;
        if self.is_terminal() { self.text(json) } else { self.line(json) }
    }

    /// A name and a value a line, or one record of CSV or JSON.
    pub fn facts(&mut self, facts: impl IntoIterator<Item = (&'static str, Cell)>) -> Result {
        if self.has_records() {
            let keyed = facts.into_iter().map(|(name, value)| (name.replace(' ', "_"), value));
            let (keys, values): (Vec<_>, Vec<_>) = keyed.unzip();
            return self.record(&keys, &values);
        }
        let rows = facts.into_iter().map(|(name, value)| Ok([Cell::text(name), value]));
        self.table(&[Heading::Left(""); 2], rows)
    }

    /// Rows of values. A pipe gets no titles, and a terminal waits for the last row.
    pub fn table<Row: AsRef<[Cell]>>(
        &mut self,
        headings: &[Heading<'_>],
        rows: impl IntoIterator<Item = Result<Row>>,
    ) -> Result {
        let (titles, mut rows) = (headings.iter().map(|heading| heading.title()), rows.into_iter());
        match self.style {
            Style::Piped => rows.try_for_each(|row| self.line(tab_separated(row?.as_ref()))),
            Style::Json | Style::Csv => {
                let keys = json::distinct_keys(&Vec::from_iter(titles));
                self.header(&keys)?;
                rows.try_for_each(|row| self.record(&keys, row?.as_ref()))
            }
            Style::Terminal => {
                let titles = Vec::from_iter(titles.map(terminal::visible));
                let titles = titles.iter().any(|title| !title.is_empty()).then_some(Ok(titles));
                let rows = rows.map(|row| Ok(row?.as_ref().iter().map(terminal::show).collect()));
                let rows = titles.into_iter().chain(rows).collect::<Result<Vec<_>>>()?;
                terminal::align(headings, &rows).try_for_each(|line| self.line(line))
            }
        }
    }

    /// Where to write bytes that have a format of their own.
    pub fn verbatim(&mut self) -> Result<impl Write> {
        match self.style {
            Style::Json => Err(Usage::OwnFormat("--json").into()),
            Style::Csv => Err(Usage::OwnFormat("--csv").into()),
            Style::Piped | Style::Terminal => Ok(&mut self.sink),
        }
    }

    /// The format that `--json` or `--csv` asks for.
    pub fn row_format(&self) -> Option<RowFormat> {
        match self.style {
            Style::Json => Some(RowFormat::JsonLines),
            Style::Csv => Some(RowFormat::Csv),
            Style::Piped | Style::Terminal => None,
        }
    }

    /// Where to write rows that the library prints.
    pub fn rows(&mut self) -> Box<dyn Write + Send + '_> {
        match self.style {
            Style::Terminal => Box::new(terminal::VisibleLines(&mut self.sink)),
            _ => Box::new(&mut self.sink),
        }
    }

    pub fn is_raw(&self) -> bool {
        self.is_raw
    }

    pub fn is_terminal(&self) -> bool {
        self.style == Style::Terminal
    }

    pub fn is_csv(&self) -> bool {
        self.style == Style::Csv
    }

    /// Whether it prints CSV or JSON, where every value has a name.
    pub fn has_records(&self) -> bool {
        matches!(self.style, Style::Json | Style::Csv)
    }

    pub fn flush(&mut self) -> Result {
        self.sink.flush().map_err(Failure::Write)
    }

    fn record(&mut self, keys: &[impl AsRef<str>], cells: &[Cell]) -> Result {
        if self.style == Style::Json {
            return json::write_object(&mut self.sink, keys, cells).map_err(Failure::Write);
        }
        self.header(keys)?;
        self.csv_row(cells)
    }

    fn csv_row(&mut self, cells: &[Cell]) -> Result {
        let values = Vec::from_iter(cells.iter().map(Cell::to_value));
        CsvWriter::new(&mut self.sink).raw(self.is_raw).write_row(&values).map_err(Failure::Write)
    }

    #[inline]
    fn raw_line(&mut self, bytes: &[u8]) -> Result {
        self.sink.write_all(bytes).and_then(|()| self.sink.write_all(b"\n")).map_err(Failure::Write)
    }

    fn line(&mut self, line: impl Display) -> Result {
        writeln!(self.sink, "{line}").map_err(Failure::Write)
    }
}

fn tab_separated(cells: &[Cell]) -> String {
    Vec::from_iter(cells.iter().map(field)).join("\t")
}

fn field(cell: &Cell) -> String {
    let mut escaped = String::new();
    for c in cell.to_string().chars() {
        match c {
            '\t' | '\n' | '\r' | '\\' => escaped.extend(c.escape_default()),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Prints to standard error, once the job that it is about will not run again.
pub fn note(text: impl Display) {
    attempts::hold(text.to_string()).into_iter().for_each(note_at_once);
}

/// Prints to standard error. If that is closed, there is nobody left to tell.
pub fn note_at_once(text: impl Display) {
    let _ = Output::stderr().text(text);
}

/// Prints the first few of `warnings`, and says so if there are more.
pub fn warn<W: Display>(warnings: impl IntoIterator<Item = Result<W>>, most: usize) -> Result {
    let mut warnings = warnings.into_iter();
    for warning in warnings.by_ref().take(most) {
        note(format_args!("warning: {}", warning?));
    }
    if warnings.next().is_some() {
        note("warning: more warnings like these are not shown");
    }
    Ok(())
}

/// As [`warn`], for what was noticed in data files. They name the command's flags.
pub fn warn_of_data(warnings: &[Warning], most: usize) -> Result {
    warn(warnings.iter().map(|warning| Ok(warning.message_in(FLAGS))), most)
}

/// A number of bytes, in the unit that suits it.
pub fn size(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string()
}

/// A number and its noun, as in `1 row` and `1,058 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    pub(super) fn printed(style: Style, print: impl FnOnce(&mut Output) -> Result) -> String {
        let (mut reader, writer) = io::pipe().unwrap();
        print(&mut Output::new(Box::new(writer), style)).unwrap();
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        printed
    }

    fn cities(output: &mut Output) -> Result {
        let rows = [("北京", 7), ("a\\\t\x1b[0m", 1000)];
        let rows = rows.map(|(city, count)| Ok([Cell::text(city), Cell::Count(count)]));
        output.table(&[Heading::Left("city"), Heading::Right("n")], rows)
    }

    #[test]
    fn a_pipe_gets_escaped_values_and_nothing_else() {
        assert_eq!(printed(Style::Piped, cities), "北京\t7\na\\\\\\t\x1b[0m\t1000\n");
    }

    #[test]
    fn a_terminal_gets_aligned_cells_and_no_control_characters() {
        let lines = ["city              n", "北京              7", r"a\\t\u{1b}[0m  1000"];
        assert_eq!(printed(Style::Terminal, cities), lines.join("\n") + "\n");
        assert_eq!(printed(Style::Terminal, |output| output.id(&"a\x07".into())), "a\\u{7}\n");
    }

    #[test]
    fn figures_stay_in_line_beside_a_label_of_any_length() {
        for length in [1, 80, 81, 500] {
            let label = "x".repeat(length);
            let rows = [&label[..], "y"].map(|label| Ok([Cell::text(label), Cell::Count(7)]));
            let headings = [Heading::Left("name"), Heading::Right("n")];
            let text = printed(Style::Terminal, |output| output.table(&headings, rows));
            let places = Vec::from_iter(text.lines().filter_map(|line| line.find('7')));
            assert!(text.contains(&label) && places == [places[0]; 2], "{text}");
        }
    }

    #[test]
    fn rows_on_a_terminal_keep_only_their_line_ends() {
        let print = |output: &mut Output| Ok(output.rows().write_all("é\x1b[0m\n".as_bytes())?);
        assert_eq!(printed(Style::Terminal, print), "é\\u{1b}[0m\n");
    }

    #[test]
    fn facts_on_a_terminal_have_no_titles_and_short_ratios() {
        let facts = [("both", Cell::Count(1)), ("jaccard", Cell::Ratio(1.0 / 3.0))];
        let printed = printed(Style::Terminal, |output| output.facts(facts));
        assert_eq!(printed, "both     1\njaccard  0.333\n");
    }

    #[test]
    fn bars_are_in_proportion_and_never_vanish() {
        let bars = [4800, 300, 1].map(|count| bar(count, 4800).to_string());
        assert_eq!(bars, ["█".repeat(24).as_str(), "█▌", "▏"]);
    }
}
