//! A facet as a list of rows, or on a terminal as a histogram or a grid where one suits it.

use std::collections::HashMap;

use ewah::Value;
use ewah::index::{Bin, FacetRow, Facets};
use unicode_width::UnicodeWidthStr;

use super::{Cell, Heading, Output, bar, terminal};
use crate::cli::failure::Result;

/// A histogram or a grid with more lines than this is printed as a list.
const MOST_LINES: usize = 200;
/// So is a grid that takes more columns of the screen.
const WIDEST_GRID: usize = 120;

/// Which columns a facet has after its values and count, and which forms it may take.
#[derive(Default)]
pub struct FacetLayout<'a> {
    pub share: bool,
    pub lift: bool,
    pub sums: &'a [String],
    pub means: &'a [String],
    pub is_stepped: bool,
    /// Whether no other order was asked for.
    pub may_go_by_value: bool,
}

impl FacetLayout<'_> {
    pub fn print(&self, facets: Facets, output: &mut Output) -> Result {
        let names = facets.attributes();
        if !output.is_terminal() {
            let rows = facets.map(|row| Ok(self.cells(row?, Cell::from, Cell::from)));
            return output.table(&headings(&names, &self.titles("_")), rows);
        }

        let axis = |attribute| facets.axis(attribute, MOST_LINES).filter(|_| self.may_go_by_value);
        let has_one_figure = !self.lift && self.sums.is_empty() && self.means.is_empty();
        let (histogram_axis, grid_axes) = match names.len() {
            1 if self.is_stepped => (axis(0), None),
            2 if has_one_figure => (None, axis(0).zip(axis(1))),
            _ => (None, None),
        };
        let mut rows = facets.collect::<std::result::Result<Vec<_>, _>>()?;
        if let Some((down, across)) = grid_axes.filter(|_| !rows.is_empty())
            && let Some(lines) = self.grid(&names, [&down, &across], &rows)
        {
            return lines.into_iter().try_for_each(|line| output.line(line));
        }
        if self.is_stepped && self.may_go_by_value && names.len() == 1 {
            rows.sort_by(|a, b| a.bins.cmp(&b.bins));
        }
        self.print_with_bars(&names, rows, histogram_axis.unwrap_or_default(), output)
    }

    /// Each bin of `axis` gets a line, even if it has no row. The rows then follow its order.
    fn print_with_bars(
        &self,
        names: &[String],
        rows: Vec<FacetRow>,
        axis: Vec<Bin>,
        output: &mut Output,
    ) -> Result {
        let titles = self.titles(" ");
        let mut headings = headings(names, &titles);
        headings.push(Heading::Left(""));
        let largest = rows.iter().map(|row| row.count).max().unwrap_or(0);
        let (mut lines, mut axis) = (Vec::new(), axis.into_iter());
        for row in rows {
            for empty in axis.by_ref().take_while(|bin| *bin != row.bins[0]) {
                let mut cells = vec![label(empty), Cell::Count(0)];
                cells.resize(headings.len(), Cell::Missing);
                lines.push(cells);
            }
            let bar = bar(row.count, largest);
            lines.push([self.cells(row, label, rounded), vec![bar]].concat());
        }
        output.table(&headings, lines.iter().map(Ok))
    }

    /// The first attribute runs down, unless only the other way round fits the screen.
    fn grid(&self, names: &[String], axes: [&[Bin]; 2], rows: &[FacetRow]) -> Option<Vec<String>> {
        let show = |bin: &Bin| terminal::show(&label(bin.clone()));
        for (down, across) in [(0, 1), (1, 0)] {
            let by_bins: HashMap<_, _> =
                rows.iter().map(|row| ((&row.bins[down], &row.bins[across]), row)).collect();
            let mut table =
                vec![vec![terminal::visible(&format!("{} \\ {}", names[down], names[across]))]];
            table[0].extend(axes[across].iter().map(show));
            for first in axes[down] {
                let mut cells = vec![show(first)];
                for second in axes[across] {
                    cells.push(match by_bins.get(&(first, second)) {
                        Some(row) if self.share => terminal::show(&Cell::Share(row.share)),
                        Some(row) => row.count.to_string(),
                        None => "·".to_owned(),
                    });
                }
                table.push(cells);
            }
            let mut headings = vec![Heading::Right(""); 1 + axes[across].len()];
            headings[0] = Heading::Left("");
            let lines = Vec::from_iter(terminal::align(&headings, &table));
            if lines.iter().all(|line| line.width() <= WIDEST_GRID) {
                return Some(lines);
            }
        }
        None
    }

    /// The titles of the figures. `joint` stands between `sum` or `mean` and the attribute's name.
    fn titles(&self, joint: &str) -> Vec<String> {
        let mut titles = vec!["count".to_owned()];
        if self.share {
            titles.push("share".to_owned());
        }
        if self.lift {
            titles.push("lift".to_owned());
        }
        titles.extend(self.sums.iter().map(|name| format!("sum{joint}{name}")));
        titles.extend(self.means.iter().map(|name| format!("mean{joint}{name}")));
        titles
    }

    fn cells(&self, row: FacetRow, bin: fn(Bin) -> Cell, mean: fn(Value) -> Cell) -> Vec<Cell> {
        let mut cells = Vec::from_iter(row.bins.into_iter().map(bin));
        cells.push(row.count.into());
        if self.share {
            cells.push(Cell::Share(row.share));
        }
        if self.lift {
            cells.push(row.lift.map(Cell::Lift).into());
        }
        cells.extend(row.sums.into_iter().map(Cell::from));
        cells.extend(row.means.into_iter().map(|value| value.map(mean).into()));
        cells
    }
}

fn headings<'a>(names: &'a [String], figures: &'a [String]) -> Vec<Heading<'a>> {
    let names = names.iter().map(|name| Heading::Left(name));
    names.chain(figures.iter().map(|title| Heading::Right(title))).collect()
}

/// An empty label would be easy to overlook.
pub(super) fn label(bin: Bin) -> Cell {
    if bin == Bin::Missing { Cell::text("(missing)") } else { bin.into() }
}

/// A mean with three decimal places, unless that would hide it or spell out a huge one.
fn rounded(mean: Value) -> Cell {
    match mean {
        Value::Float(mean) if mean == 0.0 || (1e-3..1e15).contains(&mean.abs()) => {
            Cell::Ratio(mean)
        }
        mean => mean.into(),
    }
}

#[cfg(test)]
mod tests {
    use ewah::TagIndex;
    use ewah::index::Facet;

    use super::super::Style;
    use super::super::tests::printed;
    use super::*;

    fn shown(facet: Facet, share: bool) -> Vec<String> {
        let mut builder = TagIndex::builder();
        for (id, age) in (1..).zip([Some(41), Some(12), Some(45), None]) {
            let mut profile = builder.profile(id).unwrap();
            profile.set("age", age).unwrap().set("sex", ["f", "m"][id % 2]).unwrap();
        }
        let facets = builder.build().unwrap().select("*").unwrap().facet(&facet).unwrap();
        let layout =
            FacetLayout { share, is_stepped: true, may_go_by_value: true, ..Default::default() };
        let text = printed(Style::Terminal, |output| layout.print(facets, output));
        text.lines().map(|line| line.trim_end_matches(['█', ' ']).to_owned()).collect()
    }

    #[test]
    fn a_histogram_is_in_order_and_shows_empty_steps() {
        let lines = [
            "age        count  share",
            "10             1  25.0%",
            "20             0",
            "30             0",
            "40             2  50.0%",
            "(missing)      1  25.0%",
        ];
        assert_eq!(shown(Facet::by(["age"]).step(10).missing(true), true), lines);
    }

    #[test]
    fn a_step_that_was_cut_does_not_pass_for_empty() {
        let lines = shown(Facet::by(["age"]).step(10).top(2), false);
        assert_eq!(lines, ["age  count", "10       1", "40       2"]);
    }

    #[test]
    fn two_attributes_make_a_grid() {
        let lines = [r"sex \ age  0  20  40", "f          1   ·   ·", "m          ·   ·   2"];
        assert_eq!(shown(Facet::by(["sex", "age"]).step(20), false), lines);
    }

    #[test]
    fn a_grid_that_is_too_wide_is_turned() {
        let lines = shown(Facet::by(["sex", "age"]).step(1), false);
        assert_eq!((&lines[0][..], lines.len()), (r"age \ sex  f  m", 35));
    }
}
