//! The options that choose whose events a report is about.

use ewah::index::{QueryProblem, Selection};
use ewah::{IndexError, Query};

use crate::cli::audience::{Scope, given_query};
use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;
use crate::cli::output;

/// `[--where QUERY | --query-file FILE] [--ids FILE]`. Arguments are left for conditions on events.
#[derive(clap::Args)]
pub struct EventAudience {
    /// Only the events of the profiles that match this query
    #[arg(long = "where", value_name = "QUERY")]
    query: Option<String>,
    /// Read the query of --where from this file
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    query_file: Option<Input>,
    #[command(flatten)]
    scope: Scope,
}

impl EventAudience {
    /// What `report` makes of the members, after a warning for each value that no event has: in
    /// `conditions`, or in the `group` of a funnel if that is a measure.
    pub fn report<'a, T>(
        &self,
        index: &Input,
        conditions: impl IntoIterator<Item = &'a Query> + Clone,
        group: Option<&String>,
        report: impl Fn(&Selection) -> std::result::Result<T, IndexError>,
    ) -> Result<T> {
        let query = given_query(self.query.as_deref(), self.query_file.as_ref())?;
        self.scope.read(index, |profiles| {
            let members = profiles.select(&query)?;
            profiles.warn_of_typos_in(group)?;
            warn_of_unknown_values(&members, conditions.clone())?;
            Ok(report(&members)?)
        })
    }

    /// The files that these options name.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.query_file.iter().chain(self.scope.ids_file())
    }
}

fn warn_of_unknown_values<'a>(
    members: &Selection,
    conditions: impl IntoIterator<Item = &'a Query>,
) -> Result {
    const MOST_WARNINGS: usize = 5;
    let mut unknown = Vec::new();
    for condition in conditions {
        let values = members.unknown_event_values(condition, MOST_WARNINGS + 1);
        for value in values.map_err(with_advice)? {
            if !unknown.contains(&value) {
                unknown.push(value);
            }
        }
    }
    output::warn(unknown.into_iter().map(Ok), MOST_WARNINGS)
}

/// Names the options that choose profiles, if a condition on events tried to.
fn with_advice(error: IndexError) -> Failure {
    let IndexError::Query(cause) = &error else { return error.into() };
    match cause.problem() {
        QueryProblem::NotOfEvents { .. } | QueryProblem::MeasureAmongEvents => {
            Failure::ProfilesAmongEvents(error)
        }
        _ => error.into(),
    }
}
