use std::str::FromStr;

use clap::ValueEnum;
use ewah::index::{self, FacetOrder, Step};
use ewah::{ParseValueError, Query};

use crate::cli::audience::{Profiles, QueryArguments, Scope};
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::names;
use crate::cli::output::{self, FacetLayout, Output};

/// Count an audience by the values of an attribute, or cross-tabulate several
#[derive(clap::Args)]
#[command(after_help = "\
The columns are the values, the count, and then as asked: share, lift, sums and means.
On a terminal, a facet with a step is a histogram, and a cross-tab of two attributes is a grid.

Example:
  ewah facet profiles.ewi city --where programmer --top 5 --lift
  ewah facet profiles.ewi city --sum spend --mean age --sort sum
  ewah facet profiles.ewi age,joined --step age=10 --step joined=quarter")]
pub struct Facet {
    /// An index or dataset, or a data file to index on the fly
    index: Input,
    /// The attributes or tags; among several, a name that holds a comma takes "double quotes"
    #[arg(value_name = "NAME,...")]
    names: String,
    /// Count by ranges: a size, hour, day, week, month, quarter or year; can be repeated
    #[arg(long, value_name = "[NAME=]STEP")]
    step: Vec<StepArgument>,
    /// Add a column: the row's share of the audience
    #[arg(long)]
    share: bool,
    /// Add a column: the row's share of the audience over its share of the base
    #[arg(long)]
    lift: bool,
    /// What --lift compares with, which it implies [default: everyone]
    #[arg(long, value_name = "QUERY")]
    base: Option<String>,
    /// Add a column: the exact sum of an attribute; can be repeated
    #[arg(long, value_name = "NAME", required_if_eq("sort", "sum"))]
    sum: Vec<String>,
    /// Add a column: an attribute's mean over the members that have it; can be repeated
    #[arg(long, value_name = "NAME", required_if_eq("sort", "mean"))]
    mean: Vec<String>,
    /// The order of the rows: values ascend, and the others descend [default: count]
    #[arg(long, value_name = "ORDER")]
    sort: Option<Sort>,
    /// Print only the first K rows, after sorting
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Leave out the rows with fewer members
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Add rows for the members without a value
    #[arg(long)]
    missing: bool,
    #[command(flatten)]
    query: QueryArguments,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Sort {
    Count,
    Value,
    Lift,
    Sum,
    Mean,
}

/// `STEP` or `NAME=STEP`.
#[derive(Clone)]
struct StepArgument {
    name: Option<String>,
    step: Step,
}

impl FromStr for StepArgument {
    type Err = ParseValueError;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Ok(match text.rsplit_once('=') {
            Some((name, step)) => Self { name: Some(name.to_owned()), step: step.parse()? },
            None => Self { name: None, step: text.parse()? },
        })
    }
}

impl Facet {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.query.parse()?;
        let base = self.base.as_deref().map(Query::parse).transpose()?;
        let is_histogram = output.is_terminal() && !self.step.is_empty();
        let order = match self.sort {
            // The largest rows are those that a pipe gets too.
            None if is_histogram && self.top.is_none() => FacetOrder::Value,
            None | Some(Sort::Count) => FacetOrder::Count,
            Some(Sort::Value) => FacetOrder::Value,
            Some(Sort::Lift) => FacetOrder::Lift,
            Some(Sort::Sum) => FacetOrder::Sum,
            Some(Sort::Mean) => FacetOrder::Mean,
        };
        let shows_lift =
            self.lift || base.is_some() || (output.is_terminal() && order == FacetOrder::Lift);
        let rows = self.scope.read(&self.index, |profiles| {
            let audience = profiles.select(&query)?;
            let mut facet = self.facet(profiles)?.sort(order).lift(shows_lift);
            if let Some(base) = &base {
                let base = profiles.select_among_everyone(base)?;
                if base.is_empty() {
                    output::note("the base is empty, so no row has a lift");
                }
                facet = facet.base(&base);
            }
            Ok(audience.facet(&facet)?)
        })?;
        let layout = FacetLayout {
            share: self.share,
            lift: shows_lift,
            sums: &self.sum,
            means: &self.mean,
            is_stepped: !self.step.is_empty(),
            may_go_by_value: matches!(self.sort, None | Some(Sort::Value)),
        };
        layout.print(rows, output)
    }

    fn facet(&self, profiles: &Profiles) -> Result<index::Facet> {
        let attributes = names::of_attributes(&self.names, &profiles.index)?;
        profiles.warn_of_typos_in(attributes.iter().chain(&self.sum).chain(&self.mean))?;
        let mut facet = index::Facet::by(attributes).missing(self.missing);
        for StepArgument { name, step } in &self.step {
            facet = match name {
                Some(name) => facet.step_of(name, *step),
                None => facet.step(*step),
            };
        }
        for name in &self.sum {
            facet = facet.sum(name);
        }
        for name in &self.mean {
            facet = facet.mean(name);
        }
        if let Some(top) = self.top {
            facet = facet.top(top);
        }
        Ok(facet.min_count(self.min_count.unwrap_or(0)))
    }
}
