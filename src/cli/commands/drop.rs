use std::path::PathBuf;

use ewah::index::Visible;

use crate::cli::failure::Result;
use crate::cli::output;
use crate::cli::saving::Saving;

/// Remove attributes, tags and columns of events, with all their values
#[derive(clap::Args)]
#[command(after_help = "\
An update whose files still have a dropped column adds it again, unless it is given --exclude.

Example:
  ewah drop profiles.ewi hair glasses --dry-run")]
pub struct Drop {
    /// The index to change
    index: PathBuf,
    /// The names; that of a column of events counts only if no attribute or tag has it, and a column
    /// of tags goes with all its tags
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    saving: Saving,
}

impl Drop {
    pub fn run(self) -> Result {
        let new = self.saving.edit(&self.index, |old| {
            let mut edit = old.edit();
            for name in &self.names {
                edit.drop_named(name)?;
            }
            Ok(edit.apply()?)
        })?;
        let mut dropped = Vec::new();
        for name in &self.names {
            let quoted = format!("`{}`", Visible(name));
            if new.select(ewah::tag(name)).is_ok() {
                output::note(format_args!(
                    "warning: {quoted} also names a tag, which stays; drop it again to remove that"
                ));
            } else if new.edit().drop_named(name).is_ok() {
                output::note(format_args!(
                    "warning: {quoted} also names a column of the events, which stays; drop it \
                     again to remove that"
                ));
            }
            dropped.push(quoted);
        }
        self.saving.report(&self.index, format_args!("dropped {}", dropped.join(", ")));
        Ok(())
    }
}
