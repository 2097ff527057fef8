//! Tables and bars for people.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Cell, Heading};
use crate::value::text::Visible;

pub fn visible(text: &str) -> String {
    Visible(text).to_string()
}

/// Passes on lines of text, with nothing else that a terminal would obey. No write may end within
/// a character.
pub struct VisibleLines<W>(pub W);

impl<W: Write> Write for VisibleLines<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let lines = Vec::from_iter(String::from_utf8_lossy(bytes).split('\n').map(visible));
        self.0.write_all(lines.join("\n").as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn show(cell: &Cell) -> String {
    match cell {
        Cell::Ratio(ratio) => format!("{ratio:.3}"),
        Cell::Share(share) => percentage(*share),
        Cell::Lift(lift) if *lift > 0.0 && *lift < 0.005 => "<0.01×".to_owned(),
        Cell::Lift(lift) => format!("{lift:.2}×"),
        cell => visible(&cell.to_string()),
    }
}

/// Only nobody is 0%, and only everyone is 100%.
fn percentage(share: f64) -> String {
    let rounded = format!("{:.1}%", 100.0 * share);
    match rounded.as_str() {
        "0.0%" if share > 0.0 => "<0.1%".to_owned(),
        "100.0%" if share < 1.0 => ">99.9%".to_owned(),
        _ => rounded,
    }
}

/// The rows as lines, with each column as wide as its cells are on screen.
pub fn align(headings: &[Heading<'_>], rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    /// A longer cell does not widen all the others. It gets a line of its own if it starts its
    /// row, and otherwise pushes that row out of line.
    const WIDEST: usize = 80;
    let widest = |place: usize| {
        rows.iter().map(|row| row[place].width()).filter(|&width| width <= WIDEST).max()
    };
    let widths: Vec<_> = (0..headings.len()).map(|place| widest(place).unwrap_or(0)).collect();
    rows.iter().map(move |row| {
        let cells = row.iter().zip(headings).zip(&widths).map(|((cell, heading), width)| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            match heading {
                Heading::Left(_) => cell.clone() + &padding,
                Heading::Right(_) => padding + cell,
            }
        });
        let mut cells = Vec::from_iter(cells);
        if row.first().is_some_and(|first| first.width() > WIDEST) {
            cells[0] = format!("{}\n{}", row[0], " ".repeat(widths[0]));
        }
        cells.join("  ").trim_end().to_owned()
    })
}

/// A bar for `count`, to the eighth of a column. Any count above 0 shows.
pub fn bar(count: u64, largest: u64) -> Cell {
    const COLUMNS: u64 = 24;
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (count * COLUMNS * 8).div_ceil(largest.max(1)) as usize;
    Cell::text("█".repeat(eighths / 8) + PARTS[eighths % 8])
}
