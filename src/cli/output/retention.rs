//! Cohorts as a line of counts each, or on a terminal as a shaded triangle of shares.

use ewah::index::{Cohort, Cohorts};

use super::{Cell, Heading, Output, terminal};
use crate::cli::failure::Result;

/// The periods that fit a wide screen.
const PERIODS_ON_SCREEN: usize = 12;

impl Output {
    /// If it `may_cut`, a terminal gets only the periods that fit.
    pub fn retention(&mut self, cohorts: &Cohorts, may_cut: bool) -> Result {
        if self.is_terminal() {
            let most = if may_cut { PERIODS_ON_SCREEN } else { usize::MAX };
            return self.triangle(cohorts, cohorts.periods.min(most));
        }
        let titles = Vec::from_iter((1..=cohorts.periods).map(|period| format!("period_{period}")));
        let lines = cohorts.rows.iter().map(|cohort| {
            let mut cells = vec![cohort.period.clone().into(), Cell::Count(cohort.size)];
            cells.extend(cohort.returned.iter().copied().map(Cell::Count));
            cells.resize(2 + cohorts.periods, Cell::Missing);
            Ok(cells)
        });
        self.table(&headings("size", &titles), lines)
    }

    fn triangle(&mut self, cohorts: &Cohorts, periods: usize) -> Result {
        let shown = cohorts.rows.iter().flat_map(|cohort| shares(cohort).take(periods));
        let largest = shown.fold(0.0, f64::max);
        let (mut lines, mut has_marks) = (Vec::new(), false);
        for cohort in &cohorts.rows {
            let mut figures = vec![cohort.size.to_string()];
            figures.extend(shares(cohort).take(periods).map(|share| shaded(share, largest)));
            let mut cells = vec![Cell::from(cohort.period.clone())];
            for (later, figure) in figures.into_iter().enumerate() {
                let is_marked = cohort.is_unfinished && later == cohort.returned.len();
                has_marks |= is_marked;
                cells.push(Cell::text(figure + if is_marked { "*" } else { " " }));
            }
            cells.resize(2 + periods, Cell::Missing);
            lines.push(Ok(cells));
        }
        // Titles leave room for the mark, as the figures do.
        let titles = Vec::from_iter((1..=periods).map(|period| format!("{period} ")));
        self.table(&headings("size ", &titles), lines)?;
        if has_marks {
            self.line("* unfinished: the log ends in this period")?;
        }
        if periods < cohorts.periods {
            self.line(format_args!("--periods {} shows all periods", cohorts.periods))?;
        }
        Ok(())
    }
}

fn headings<'a>(size: &'a str, periods: &'a [String]) -> Vec<Heading<'a>> {
    let mut headings = vec![Heading::Left("cohort"), Heading::Right(size)];
    headings.extend(periods.iter().map(|title| Heading::Right(title)));
    headings
}

fn shares(cohort: &Cohort) -> impl Iterator<Item = f64> {
    cohort.returned.iter().map(|&returned| returned as f64 / cohort.size as f64)
}

/// A share after its shade. The largest is darkest, and only nobody is blank.
fn shaded(share: f64, largest: f64) -> String {
    const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];
    let depth = if share > 0.0 { (4.0 * share / largest).ceil() as usize } else { 0 };
    format!("{}{:>6}", SHADES[depth.min(4)], terminal::show(&Cell::Share(share)))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use ewah::index::{Funnel, Retention, Step, Trend};
    use ewah::{Source, ingest};

    use super::super::Style;
    use super::super::tests::printed;

    #[test]
    fn a_terminal_gets_a_triangle_and_bars() {
        let log = "u,day,e\n1,2026-03-02,a\n2,2026-03-02,a\n1,2026-03-03,b\n3,2026-03-04,a\n";
        let options = ingest::Options::new().id("u").events("day");
        let source = Source::reader("log.csv", log.as_bytes());
        let (index, _) = ingest::Reader::new(&options).read([source]).unwrap();
        let everyone = index.select("*").unwrap();

        let cohorts = everyone.retention(&Retention::by(Step::Day)).unwrap();
        let lines = [
            "cohort      size         1         2",
            "2026-03-02     2   █ 50.0%      0.0%*",
            "2026-03-04     1*",
            "* unfinished: the log ends in this period\n",
        ];
        assert_eq!(printed(Style::Terminal, |it| it.retention(&cohorts, true)), lines.join("\n"));

        let steps = ["e = a", "e = b"].map(String::from);
        let rows = everyone.funnel(&Funnel::new(&steps, Duration::MAX).unwrap()).unwrap();
        let drawn = printed(Style::Terminal, |it| it.funnel(&rows, &steps, None));
        assert!(
            drawn.ends_with("2. e = b         1     33.3%        33.3%  ████████\n"),
            "{drawn}"
        );

        let rows = everyone.trend(&Trend::by(Step::Day)).unwrap();
        let drawn = printed(Style::Terminal, |it| it.trend(rows, None));
        assert!(drawn.ends_with("2026-03-04         1       1  ████████████\n"), "{drawn}");
    }
}
