use ewah::Query;
use ewah::index::{self, PortraitLine};

use crate::cli::audience::{AudienceArguments, Profiles};
use crate::cli::failure::Result;
use crate::cli::output::{self, Cell, Heading, Output, bar};

/// Show what sets an audience apart, as conditions that can be pasted into a query
#[derive(clap::Args)]
#[command(after_help = "\
It covers every attribute and tag that the query does not name. The lift is a condition's share of
the audience over its share of the base, and the highest comes first.

Example:
  ewah portrait profiles.ewi programmer
  ewah portrait profiles.ewi 'programmer AND glasses' --base programmer --top 5 --min-count 2")]
pub struct Portrait {
    /// What to compare with, whatever --ids says [default: everyone]
    #[arg(long, value_name = "QUERY")]
    base: Option<String>,
    /// Print only the K highest lifts
    #[arg(long, value_name = "K", default_value_t = index::Portrait::DEFAULT_TOP)]
    top: usize,
    /// Leave out what fewer members have [default: 1% of the audience, and at least 5]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Portrait {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.audience.query()?;
        let base = self.base.as_deref().map(Query::parse).transpose()?;
        let lines = self.audience.read(|profiles| self.lines(profiles, &query, base.as_ref()))?;
        print(&lines, output)
    }

    fn lines(
        &self,
        profiles: &Profiles,
        query: &Query,
        base: Option<&Query>,
    ) -> Result<Vec<PortraitLine>> {
        let audience = profiles.select(query)?;
        let mut portrait = index::Portrait::new().top(self.top);
        if let Some(base) = base {
            portrait = portrait.base(&profiles.select_among_everyone(base)?);
        }
        if let Some(count) = self.min_count {
            portrait = portrait.min_count(count);
        }
        let lines = audience.portrait(&portrait)?;
        if lines.is_empty() && self.top > 0 {
            explain_no_lines(audience.count());
        }
        Ok(lines)
    }
}

fn explain_no_lines(members: u64) {
    if members == 0 {
        return output::note("the audience is empty");
    }
    output::note(format_args!(
        "nothing but what the query names is common enough among its {}; try a lower --min-count",
        output::counted(members, "member")
    ));
}

fn print(lines: &[PortraitLine], output: &mut Output) -> Result {
    use Heading::{Left, Right};
    let has_bars = output.is_terminal();
    let mut headings = vec![Left("condition"), Right("count"), Right("share"), Right("lift")];
    if has_bars {
        headings.push(Left(""));
    }
    // An infinite lift gets a full bar, as the highest finite one does.
    let highest = lines.iter().map(|line| line.lift).find(|lift| lift.is_finite()).unwrap_or(1.0);
    let rows = lines.iter().map(|line| {
        let mut cells = vec![
            Cell::text(&line.condition),
            Cell::Count(line.count),
            Cell::Share(line.share),
            Cell::Lift(line.lift),
        ];
        if has_bars {
            const FULL: u64 = 1000;
            cells.push(bar(((line.lift / highest).min(1.0) * FULL as f64).ceil() as u64, FULL));
        }
        Ok(cells)
    });
    output.table(&headings, rows)
}
