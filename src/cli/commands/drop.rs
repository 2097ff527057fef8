use std::path::PathBuf;

use ewah::Dataset;

use crate::cli::failure::Result;
use crate::cli::output;
use crate::cli::saving::Saving;
use crate::value::text::Visible;

/// Remove attributes, tags and columns of events, with all their values
#[derive(clap::Args)]
#[command(after_help = "\
An update whose files still have a dropped column adds it again, unless it is given --exclude.

Example:
  ewah drop profiles.ewi hair glasses --dry-run")]
pub struct Drop {
    /// The index or dataset to change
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
        let mut warnings = Vec::new();
        let new = self.saving.edit(&self.index, |old| {
            let mut edit = old.edit();
            for name in &self.names {
                edit.drop_named(name)?;
            }
            let new = edit.apply()?;
            warnings = Vec::from_iter(self.names.iter().filter_map(|name| namesake(name, &new)));
            Ok(new)
        })?;
        warnings.iter().for_each(output::note);
        let dropped = Vec::from_iter(self.names.iter().map(|name| format!("`{}`", Visible(name))));
        let outcome = format_args!("dropped {}", dropped.join(", "));
        self.saving.report_index(&self.index, &new, outcome);
        Ok(())
    }
}

/// A warning, if something in `index` still has the dropped `name`.
fn namesake(name: &str, index: &Dataset) -> Option<String> {
    let other = if index.select(ewah::tag(name)).is_ok() {
        "a tag"
    } else if index.edit().drop_named(name).is_ok() {
        "a column of the events"
    } else {
        return None;
    };
    let name = Visible(name);
    Some(format!("warning: `{name}` also names {other}, which stays; drop it again to remove that"))
}
