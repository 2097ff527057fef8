use ewah::index::{self, Facets, Step};

use crate::audience::{QueryArguments, Scope};
use crate::failure::Result;
use crate::input::Input;
use crate::names;
use crate::output::{Cell, Heading, Output, bar};

/// Count an audience by the values of an attribute, or cross-tabulate several
#[derive(clap::Args)]
#[command(after_help = "\
The largest counts come first, and profiles without a value are left out.

Example:
  ewah facet profiles.ewi city --where programmer --top 5 --lift
  ewah facet profiles.ewi age,joined --step 10 --step year")]
pub struct Facet {
    /// An index, or a data file to index on the fly
    index: Input,
    /// The attributes or tags; among several, a name that holds a comma takes "double quotes"
    #[arg(value_name = "NAME,...")]
    names: String,
    /// Print only the K largest
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Add a last column: a value's share of the audience over its share of all profiles
    #[arg(long)]
    lift: bool,
    /// Count by ranges: a size, `month` or `year`; repeat it to step both numbers and dates
    #[arg(long, value_name = "STEP")]
    step: Vec<Step>,
    #[command(flatten)]
    query: QueryArguments,
    #[command(flatten)]
    scope: Scope,
}

impl Facet {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.query.parse()?;
        let profiles = self.scope.open(&self.index)?;
        let attributes = names::of_attributes(&self.names, &profiles.index)?;
        let facet = index::Facet::by(attributes).lift(self.lift);
        let facet = self.step.iter().copied().fold(facet, index::Facet::step);
        let facet = self.top.into_iter().fold(facet, index::Facet::top);
        self.print(profiles.select(&query)?.facet(&facet)?, output)
    }

    fn print(&self, rows: Facets, output: &mut Output) -> Result {
        let has_bars = output.is_terminal();
        let names = rows.attributes();
        let mut headings = Vec::from_iter(names.iter().map(|name| Heading::Left(name)));
        headings.push(Heading::Right("count"));
        headings.extend(self.lift.then_some(Heading::Right("lift")));
        headings.extend(has_bars.then_some(Heading::Left("")));

        let mut largest = None;
        let rows = rows.map(|row| {
            let row = row?;
            let mut cells = Vec::from_iter(row.bins.into_iter().map(Cell::from));
            cells.push(row.count.into());
            cells.extend(row.lift.map(Cell::Ratio));
            cells.extend(has_bars.then(|| bar(row.count, *largest.get_or_insert(row.count))));
            Ok(cells)
        });
        output.table(&headings, rows)
    }
}
