use std::path::PathBuf;

use crate::audience::Chosen;
use crate::failure::Result;
use crate::index_file;
use crate::output::{self, counted};

/// Remove profiles, ids included
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah delete profiles.ewi --ids erasure-requests.txt
  ewah delete profiles.ewi --where 'age < 18'")]
pub struct Delete {
    /// The index to change
    index: PathBuf,
    #[command(flatten)]
    chosen: Chosen,
}

impl Delete {
    pub fn run(self) -> Result {
        let mut before = 0;
        let new = index_file::replace(&self.index, |old| {
            before = old.len();
            let mut edit = old.edit();
            edit.delete_matching(self.chosen.query(old)?)?;
            Ok(edit.apply()?)
        })?;
        let [deleted, left] = [before - new.len(), new.len()].map(|n| counted(n, "profile"));
        output::note(format_args!("{}: deleted {deleted}, leaving {left}", self.index.display()));
        Ok(())
    }
}
