use std::path::PathBuf;

use ewah::Query;

use crate::cli::audience::{Chosen, IfNobody};
use crate::cli::failure::Result;
use crate::cli::output::counted;
use crate::cli::saving::Saving;

/// Remove profiles with their ids and events, or only some events
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah delete profiles.ewi --ids erasure-requests.txt
  ewah delete profiles.ewi --where 'age < 18' --dry-run
  ewah delete shop.ewi --events-where 'time < 2026-01-01'")]
pub struct Delete {
    /// The index or dataset to change
    index: PathBuf,
    #[command(flatten)]
    chosen: Chosen,
    /// Remove the events that match, and keep their profiles; a value that no event has is an error
    #[arg(long, value_name = "CONDITION", group = "chosen", conflicts_with = "ids_column")]
    events_where: Option<String>,
    #[command(flatten)]
    saving: Saving,
}

impl Delete {
    pub fn run(self) -> Result {
        match &self.events_where {
            Some(condition) => self.delete_events(&Query::parse(condition)?),
            None => self.delete_profiles(),
        }
    }

    fn delete_events(&self, condition: &Query) -> Result {
        let mut before = 0;
        let new = self.saving.edit(&self.index, |old| {
            before = old.event_count();
            let mut edit = self.chosen.editor(old);
            edit.delete_events(condition)?;
            Ok(edit.apply()?)
        })?;
        let left = new.event_count();
        let [deleted, left] = [before - left, left].map(|n| counted(n, "event"));
        self.saving.report_index(
            &self.index,
            &new,
            format_args!("deleted {deleted}, leaving {left}"),
        );
        Ok(())
    }

    fn delete_profiles(&self) -> Result {
        let choice = self.chosen.read()?;
        let mut before = 0;
        let new = self.saving.edit(&self.index, |old| {
            before = old.len();
            let mut edit = self.chosen.editor(old);
            // An erasure may be repeated, and a day may bring no request.
            edit.delete_matching(self.chosen.query(&choice, old, IfNobody::Proceed)?)?;
            Ok(edit.apply()?)
        })?;
        let [deleted, left] = [before - new.len(), new.len()].map(|n| counted(n, "profile"));
        self.saving.report_index(
            &self.index,
            &new,
            format_args!("deleted {deleted}, leaving {left}"),
        );
        Ok(())
    }
}
