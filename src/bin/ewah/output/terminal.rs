//! Tables and bars for people.

use unicode_width::UnicodeWidthStr;

use super::{Cell, Heading};

/// Whether a terminal would act on `c` rather than show it.
fn obeys(c: char) -> bool {
    // The ranges hold the separators and the changes of direction.
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn visible(text: &str) -> String {
    super::escape(text, obeys)
}

pub fn show(cell: &Cell) -> String {
    match cell {
        Cell::Ratio(ratio) => format!("{ratio:.3}"),
        cell => visible(&cell.to_string()),
    }
}

/// The rows as lines, with each column as wide as its cells are on screen.
pub fn align(headings: &[Heading<'_>], rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    /// A longer cell pushes its own row out of line, rather than widen all the others.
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
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    })
}

/// A bar for `count`, to the eighth of a column. Any count above 0 shows.
pub fn bar(count: u64, largest: u64) -> Cell {
    const COLUMNS: u64 = 24;
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (count * COLUMNS * 8).div_ceil(largest.max(1)) as usize;
    Cell::text("█".repeat(eighths / 8) + PARTS[eighths % 8])
}
