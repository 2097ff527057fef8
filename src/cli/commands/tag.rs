use std::path::PathBuf;

use crate::cli::audience::{Chosen, IfNobody};
use crate::cli::failure::Result;
use crate::cli::output::counted;
use crate::cli::saving::Saving;

/// Save an audience or a list of ids as a tag
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah tag profiles.ewi campaign --where 'programmer AND age < 30'
  ewah tag profiles.ewi campaign --drop")]
pub struct Tag {
    /// The index or dataset to change
    index: PathBuf,
    /// The tag; one that exists gets exactly the new members
    name: String,
    #[command(flatten)]
    chosen: Chosen,
    /// Remove the tag, name and all
    #[arg(long, group = "chosen")]
    drop: bool,
    #[command(flatten)]
    saving: Saving,
}

impl Tag {
    pub fn run(self) -> Result {
        let mut outcome = "is dropped".to_owned();
        let choice = (!self.drop).then(|| self.chosen.read()).transpose()?;
        let new = self.saving.edit(&self.index, |old| {
            let mut edit = self.chosen.editor(old);
            if let Some(choice) = &choice {
                let query = self.chosen.query(choice, old, IfNobody::Refuse)?;
                edit.tag_matching(&self.name, &query)?;
                let members = old.select_with(&query, &self.chosen.options(old))?.count();
                outcome = format!("has {}", counted(members, "member"));
            } else {
                edit.drop_tag(&self.name);
            }
            Ok(edit.apply()?)
        })?;
        self.saving.report_index(&self.index, &new, format_args!("`{}` {outcome}", self.name));
        Ok(())
    }
}
