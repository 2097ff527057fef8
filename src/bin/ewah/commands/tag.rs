use std::path::PathBuf;

use crate::audience::Chosen;
use crate::failure::Result;
use crate::index_file;
use crate::output::{self, counted};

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
}

impl Tag {
    pub fn run(self) -> Result {
        let mut outcome = "is dropped".to_owned();
        index_file::replace(&self.index, |old| {
            let mut edit = old.edit();
            if self.drop {
                edit.drop_tag(&self.name);
            } else {
                let query = self.chosen.query(old)?;
                edit.tag_matching(&self.name, &query)?;
                outcome = format!("has {}", counted(old.select(&query)?.count(), "member"));
            }
            Ok(edit.apply()?)
        })?;
        output::note(format_args!("{}: `{}` {outcome}", self.index.display(), self.name));
        Ok(())
    }
}
