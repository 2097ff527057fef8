//! A trend as a line for each period, on a terminal with a bar for its events.

use ewah::index::TrendRow;

use super::{Cell, Heading, Output, bar};
use crate::cli::failure::Result;

impl Output {
    /// `sum` is the name of the column that was added up.
    pub fn trend(&mut self, rows: Vec<TrendRow>, sum: Option<&str>) -> Result {
        let has_bars = self.is_terminal();
        let sum = sum.map(|name| format!("sum{}{name}", if has_bars { " " } else { "_" }));
        let mut headings = vec![Heading::Left("period")];
        headings
            .extend(["profiles", "events"].into_iter().chain(sum.as_deref()).map(Heading::Right));
        headings.extend(has_bars.then_some(Heading::Left("")));

        let most = rows.iter().map(|row| row.events).max().unwrap_or(0);
        let lines = rows.into_iter().map(|row| {
            let mut cells = vec![row.period.into(), row.profiles.into(), row.events.into()];
            cells.extend(row.sum.map(Cell::from));
            cells.extend(has_bars.then(|| bar(row.events, most)));
            Ok(cells)
        });
        self.table(&headings, lines)
    }
}
