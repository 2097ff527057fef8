use std::path::PathBuf;

use crate::cli::failure::Result;
use crate::cli::saving::Saving;
use crate::value::text::Visible;

/// Give an attribute, a tag or a column of events another name
#[derive(clap::Args)]
#[command(after_help = "\
Later updates name the column by its new name, and read it as before.

Example:
  ewah rename profiles.ewi city town")]
pub struct Rename {
    /// The index or dataset to change
    index: PathBuf,
    /// The attribute or tag, or else the column of events
    old: String,
    /// A name that no attribute, tag or id column has
    new: String,
    #[command(flatten)]
    saving: Saving,
}

impl Rename {
    pub fn run(self) -> Result {
        let renamed = self.saving.edit(&self.index, |index| {
            let mut edit = index.edit();
            edit.rename(&self.old, &self.new);
            Ok(edit.apply()?)
        })?;
        let (old, new) = (Visible(&self.old), Visible(&self.new));
        self.saving.report_index(&self.index, &renamed, format_args!("renamed `{old}` to `{new}`"));
        Ok(())
    }
}
