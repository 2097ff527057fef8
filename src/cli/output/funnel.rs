//! A funnel as a line for each step, on a terminal with its conversion and a bar.

use ewah::index::FunnelRow;

use super::facet::label;
use super::{Cell, Heading, Output, bar};
use crate::cli::failure::Result;

impl Output {
    /// `steps` are the conditions as they were written, and `group` is the attribute's name.
    pub fn funnel(&mut self, rows: &[FunnelRow], steps: &[String], group: Option<&str>) -> Result {
        let mut headings = Vec::from_iter(group.map(Heading::Left));
        if self.is_terminal() {
            headings.push(Heading::Left("step"));
            headings.extend(["profiles", "of first", "of previous"].map(Heading::Right));
            headings.push(Heading::Left(""));
            return self.table(&headings, rows.iter().flat_map(|row| drawn(row, steps)).map(Ok));
        }
        headings.extend(["step", "profiles"].map(Heading::Right));
        let lines = rows.iter().flat_map(|row| {
            (1..).zip(&row.reached).map(|(step, &profiles)| {
                let group = row.group.clone().map(Cell::from);
                Ok(Vec::from_iter(group.into_iter().chain([step, profiles].map(Cell::Count))))
            })
        });
        self.table(&headings, lines)
    }
}

/// The bars of each group start at full length, so that conversions can be compared.
fn drawn(row: &FunnelRow, steps: &[String]) -> Vec<Vec<Cell>> {
    let (first, mut previous, mut lines) = (row.reached[0], 0, Vec::new());
    for (number, (&profiles, condition)) in (1..).zip(row.reached.iter().zip(steps)) {
        let share_of = |whole| match whole {
            0 => Cell::Missing,
            _ => Cell::Share(profiles as f64 / whole as f64),
        };
        let group =
            row.group.clone().map(|bin| if number == 1 { label(bin) } else { Cell::Missing });
        let mut cells = Vec::from_iter(group);
        cells.extend([Cell::text(format_args!("{number}. {condition}")), Cell::Count(profiles)]);
        cells.extend([share_of(first), share_of(previous), bar(profiles, first)]);
        lines.push(cells);
        previous = profiles;
    }
    lines
}
