use std::path::PathBuf;

use ewah::TagIndex;
use ewah::ingest::{Options, Summary};

use super::describe;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{self, counted};
use crate::{index_file, progress};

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
    options: InputOptions,
}

impl Update {
    pub fn run(self) -> Result {
        let sources = self.files.iter().map(Input::source).collect::<Result<Vec<_>>>()?;
        let (mut report, mut warnings) = (Vec::new(), Vec::new());
        index_file::replace(&self.index, |old| {
            let (new, summary) = progress::reading(&self.options.to_options(), |reader| {
                if self.append { reader.append(old, sources) } else { reader.update(old, sources) }
            })
            .map_err(|failure| with_stored_options(failure, old))?;
            report = self.summarize(old, &new, &summary)?;
            warnings = summary.warnings;
            Ok(new)
        })?;
        report.iter().for_each(output::note);
        output::warn(warnings.iter().map(Ok), 100)
    }

    /// A new column gets a line, since it may be a slip for an old one.
    fn summarize(&self, old: &TagIndex, new: &TagIndex, summary: &Summary) -> Result<Vec<String>> {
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
        let added = new.len() - old.len();
        lines.push(format!(
            "{}: updated {} and added {} from {}",
            self.index.display(),
            counted(summary.profiles - added, "profile"),
            counted(added, "profile"),
            counted(summary.rows, "row"),
        ));
        Ok(lines)
    }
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
