//! The options that choose whose events a report is about.

use ewah::Query;
use ewah::index::Selection;

use crate::audience::{Scope, given_query};
use crate::failure::Result;
use crate::input::Input;
use crate::output;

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
    /// The members, after a warning for each value in `conditions` that no event has.
    pub fn select<'a>(
        &self,
        index: &Input,
        conditions: impl IntoIterator<Item = &'a Query>,
    ) -> Result<Selection> {
        const MOST_WARNINGS: usize = 5;
        let query = given_query(self.query.as_deref(), self.query_file.as_ref())?;
        let members = self.scope.open(index)?.select(&query)?;
        let mut unknown = Vec::new();
        for condition in conditions {
            for value in members.unknown_event_values(condition, MOST_WARNINGS + 1)? {
                if !unknown.contains(&value) {
                    unknown.push(value);
                }
            }
        }
        output::warn(unknown.into_iter().map(Ok), MOST_WARNINGS)?;
        Ok(members)
    }

    /// The files that these options name.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.query_file.iter().chain(self.scope.ids_file())
    }
}
