use std::path::PathBuf;

use ewah::TagIndex;
use ewah::ingest::{Options, Summary};

use super::describe;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{self, counted};
use crate::progress;
use crate::saving::Saving;

/// Add or change profiles from data files
///
/// A column that is present replaces the old value, and an empty cell clears it. An absent column is
/// kept. The files are read with the input options that the index was built with, and any given here.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah update profiles.ewi changes.csv
  ewah update activity.ewi today.csv --append")]
pub struct Update {
    /// The index to change; it stays as it was unless every row is good
    index: PathBuf,
    /// Data files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// Add to lists and tags, instead of replacing them
    #[arg(long)]
    append: bool,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    options: InputOptions,
}

impl Update {
    pub fn run(self) -> Result {
        let sources = self.files.iter().map(Input::source).collect::<Result<Vec<_>>>()?;
        let (mut columns, mut outcome, mut warnings) = (Vec::new(), String::new(), Vec::new());
        self.saving.edit(&self.index, |old| {
            let (new, summary) = progress::reading(&self.options.to_options(), |reader| {
                if self.append { reader.append(old, sources) } else { reader.update(old, sources) }
            })
            .map_err(|failure| with_stored_options(failure, old))?;
            columns = changed_columns(old, &summary)?;
            outcome = changed_profiles(old, &new, &summary);
            warnings = summary.warnings;
            Ok(new)
        })?;
        for line in columns {
            output::note(line);
        }
        self.saving.report(&self.index, outcome);
        output::warn(warnings.iter().map(Ok), 100)
    }
}

/// A new column gets a line, since it may be a typo for an old one.
fn changed_columns(old: &TagIndex, summary: &Summary) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for column in &summary.columns {
        let (name, kind) = (&column.name, describe(column.kind, column.shape));
        match old.attribute(name)?.map(|held| describe(held.kind(), held.shape())) {
            None => lines.push(format!("new column `{name}`: {kind}")),
            Some(held) if held != kind => {
                lines.push(format!("column `{name}`: {held} became {kind}"))
            }
            Some(_) => {}
        }
    }
    Ok(lines)
}

fn changed_profiles(old: &TagIndex, new: &TagIndex, summary: &Summary) -> String {
    let added = new.len() - old.len();
    format!(
        "updated {} and added {} from {}",
        counted(summary.profiles - added, "profile"),
        counted(added, "profile"),
        counted(summary.rows, "row"),
    )
}

/// They may be why a file was refused, and nothing on the command line shows them.
fn with_stored_options(failure: Failure, index: &TagIndex) -> Failure {
    match Options::stored_in(index).ok().flatten().map(|options| options.to_string()) {
        Some(stored) if !stored.is_empty() => {
            Failure::UnderStoredOptions { cause: Box::new(failure), stored }
        }
        _ => failure,
    }
}
