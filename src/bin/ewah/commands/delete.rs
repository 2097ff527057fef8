use std::path::PathBuf;

use crate::audience::{Chosen, IfNobody};
use crate::failure::Result;
use crate::output::counted;
use crate::saving::Saving;

/// Remove profiles, ids included
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah delete profiles.ewi --ids erasure-requests.txt
  ewah delete profiles.ewi --where 'age < 18' --dry-run")]
pub struct Delete {
    /// The index to change
    index: PathBuf,
    #[command(flatten)]
    chosen: Chosen,
    #[command(flatten)]
    saving: Saving,
}

impl Delete {
    pub fn run(self) -> Result {
        let mut before = 0;
        let new = self.saving.edit(&self.index, |old| {
            before = old.len();
            let mut edit = self.chosen.editor(old);
            // An erasure may be repeated, and a day may bring no request.
            edit.delete_matching(self.chosen.query(old, IfNobody::Proceed)?)?;
            Ok(edit.apply()?)
        })?;
        let [deleted, left] = [before - new.len(), new.len()].map(|n| counted(n, "profile"));
        self.saving.report(&self.index, format_args!("deleted {deleted}, leaving {left}"));
        Ok(())
    }
}
