//! All that the command prints: tab-separated for a pipe, aligned for a terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, IsTerminal, Write};

use unicode_width::UnicodeWidthStr;

use crate::failure::{Failure, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// For programs: no decoration, and escapes that can be undone.
    Piped,
    /// For people: aligned, and with nothing that a terminal would obey.
    Terminal,
}

/// A table column's title, and the side that its cells keep to on a terminal.
#[derive(Clone, Copy)]
pub enum Heading {
    Left(&'static str),
    Right(&'static str),
}

pub struct Output {
    sink: BufWriter<Box<dyn Write>>,
    style: Style,
    /// Reused, since a listing prints millions of values.
    scratch: String,
}

impl Output {
    pub fn stdout() -> Self {
        let style = if io::stdout().is_terminal() { Style::Terminal } else { Style::Piped };
        Self::new(Box::new(io::stdout().lock()), style)
    }

    /// Standard error, which people read even when it is redirected.
    pub fn stderr() -> Self {
        Self::new(Box::new(io::stderr()), Style::Terminal)
    }

    fn new(sink: Box<dyn Write>, style: Style) -> Self {
        Self { sink: BufWriter::with_capacity(64 << 10, sink), style, scratch: String::new() }
    }

    /// One value on a line of its own.
    pub fn value(&mut self, value: impl Display) -> Result {
        self.scratch.clear();
        write!(self.scratch, "{value}").expect("writing to a string cannot fail");
        if self.scratch.contains(|c| self.style.escapes(c)) {
            self.scratch = self.style.escape(&self.scratch);
        }
        self.scratch.push('\n');
        self.sink.write_all(self.scratch.as_bytes()).map_err(Failure::Write)
    }

    /// Free-form lines.
    pub fn text(&mut self, text: impl Display) -> Result {
        text.to_string().lines().try_for_each(|line| self.line(&Style::Terminal.escape(line)))
    }

    /// A name and a value a line.
    pub fn facts(&mut self, facts: impl IntoIterator<Item = (&'static str, String)>) -> Result {
        let rows = facts.into_iter().map(|(name, value)| [name.to_owned(), value]);
        self.rows([Heading::Left(""); 2], rows)
    }

    /// Rows of values, under their headings on a terminal.
    pub fn table<const N: usize>(
        &mut self,
        headings: [Heading; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Result {
        let titles = headings.map(|(Heading::Left(title) | Heading::Right(title))| title.into());
        let titles = (self.style == Style::Terminal).then_some(titles);
        self.rows(headings, titles.into_iter().chain(rows))
    }

    /// Bytes that have a format of their own.
    pub fn verbatim(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        write(&mut self.sink).map_err(Failure::Write)
    }

    pub fn is_terminal(&self) -> bool {
        self.style == Style::Terminal
    }

    pub fn flush(&mut self) -> Result {
        self.sink.flush().map_err(Failure::Write)
    }

    fn rows<const N: usize>(
        &mut self,
        headings: [Heading; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Result {
        /// A longer cell pushes its own row out of line, rather than widen all the others.
        const WIDEST: usize = 48;
        let style = self.style;
        let mut rows = rows.map(|row| row.map(|cell| style.escape(&cell)));
        if style == Style::Piped {
            return rows.try_for_each(|row| self.line(&row.join("\t")));
        }
        let rows: Vec<_> = rows.collect();
        let widths: [usize; N] = std::array::from_fn(|place| {
            rows.iter().map(|row| row[place].width().min(WIDEST)).max().unwrap_or(0)
        });
        rows.iter().try_for_each(|row| {
            let cells: [String; N] = std::array::from_fn(|place| {
                let padding = " ".repeat(widths[place].saturating_sub(row[place].width()));
                match headings[place] {
                    Heading::Left(_) => row[place].clone() + &padding,
                    Heading::Right(_) => padding + &row[place],
                }
            });
            self.line(cells.join("  ").trim_end())
        })
    }

    fn line(&mut self, line: &str) -> Result {
        writeln!(self.sink, "{line}").map_err(Failure::Write)
    }
}

impl Style {
    fn escapes(self, c: char) -> bool {
        match self {
            Self::Piped => matches!(c, '\t' | '\n' | '\r' | '\\'),
            // The ranges hold the separators and the changes of direction.
            Self::Terminal => {
                c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            }
        }
    }

    fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for c in text.chars() {
            if self.escapes(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
        }
        escaped
    }
}

/// Prints to standard error. If that is closed, there is nobody left to tell.
pub fn note(text: impl Display) {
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

    fn table_in(style: Style) -> String {
        let (mut reader, writer) = io::pipe().unwrap();
        let rows = [["北京", "7"], ["a\\\t\x1b[0m", "1000"]].map(|row| row.map(String::from));
        let headings = [Heading::Left("city"), Heading::Right("n")];
        Output::new(Box::new(writer), style).table(headings, rows).unwrap();
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        printed
    }

    #[test]
    fn a_pipe_gets_escaped_values_and_nothing_else() {
        assert_eq!(table_in(Style::Piped), "北京\t7\na\\\\\\t\x1b[0m\t1000\n");
    }

    #[test]
    fn a_terminal_gets_aligned_cells_and_no_control_characters() {
        let lines = ["city              n", "北京              7", r"a\\t\u{1b}[0m  1000"];
        assert_eq!(table_in(Style::Terminal), lines.join("\n") + "\n");
    }
}
