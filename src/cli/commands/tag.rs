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
    /// The index to change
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
        self.saving.edit(&self.index, |old| {
            let mut edit = self.chosen.editor(old);
            if self.drop {
                edit.drop_tag(&self.name);
            } else {
                let query = self.chosen.query(old, IfNobody::Refuse)?;
                edit.tag_matching(&self.name, &query)?;
                let members = old.select_with(&query, &self.chosen.options(old))?.count();
                outcome = format!("has {}", counted(members, "member"));
            }
            Ok(edit.apply()?)
        })?;
        self.saving.report(&self.index, format_args!("`{}` {outcome}", self.name));
        Ok(())
    }
}
