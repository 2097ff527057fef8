use std::collections::HashMap;
use std::path::PathBuf;

use ewah::Dataset;
use ewah::ingest::{ColumnSummary, Options, Summary};

use super::describe;
use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, counted};
use crate::cli::progress;
use crate::cli::reread::Rereadable;
use crate::cli::saving::Saving;

/// Add or change profiles, or add events, from data files
///
/// A column that is present replaces the old value, and an empty cell clears it. An absent column is
/// kept. The files are read with the input options that the index was built with, and any given here.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah update profiles.ewi changes.csv
  ewah update activity.ewi today.csv --append
  ewah update shop.ewi orders.csv --events time")]
pub struct Update {
    /// The index or dataset to change; it stays as it was unless every row is good
    index: PathBuf,
    /// Data files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// Add to lists and tags, instead of replacing them
    #[arg(long)]
    append: bool,
    /// Let a list of dates lose the items that the files lack
    #[arg(long, conflicts_with_all = ["append", "events"])]
    replace: bool,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    options: InputOptions,
}

impl Update {
    pub fn run(self) -> Result {
        let options = self.options.to_options()?;
        let may_repeat = Saving::may_repeat(&self.index);
        let files = self.files.iter().map(|file| Rereadable::open(file, may_repeat));
        let mut files = files.collect::<Result<Vec<_>>>()?;
        let (mut columns, mut outcome, mut warnings) = (Vec::new(), String::new(), Vec::new());
        let new = self.saving.edit(&self.index, |old| {
            let sources = files.iter_mut().map(Rereadable::source).collect::<Result<Vec<_>>>()?;
            let (new, summary) = progress::reading(&options, |reader| {
                match (self.append, self.replace) {
                    (true, _) => reader.append(old, sources),
                    (_, true) => reader.replace(old, sources),
                    _ => reader.update(old, sources),
                }
            })
            .map_err(|failure| with_stored_options(failure, old, self.options.events.is_some()))?;
            columns = changed_columns(old, &summary)?;
            outcome = changed_profiles(old, &new, &summary);
            warnings = summary.warnings;
            Ok(new)
        })?;
        for line in columns {
            output::note(line);
        }
        self.saving.report_index(&self.index, &new, outcome);
        output::warn_of_data(&warnings, 100)
    }
}

/// A new column gets a line, since it may be a typo for an old one.
fn changed_columns(old: &Dataset, summary: &Summary) -> Result<Vec<String>> {
    let (schema, mut lines) = (old.schema()?, Vec::new());
    let log = schema.events.iter().flat_map(|log| &log.columns);
    let events = HashMap::<_, _>::from_iter(log.map(|it| (it.name.to_lowercase(), it)));
    let attributes = schema.attributes.iter();
    let attributes = HashMap::<_, _>::from_iter(attributes.map(|it| (it.name.to_lowercase(), it)));
    for column in &summary.columns {
        let (name, kind) = (&column.name, describe(column.kind, column.shape));
        let held = match summary.events {
            Some(_) => events.get(&name.to_lowercase()).map(|held| describe(held.kind, held.shape)),
            // The schema comes first, since describing an attribute opens every part.
            None if let Some(held) = attributes.get(&name.to_lowercase()) => {
                Some(describe(held.kind, held.shape))
            }
            None => old.attribute(name)?.map(|held| describe(held.kind(), held.shape())),
        };
        match held {
            None => lines.push(format!("new column `{name}`: {kind}")),
            Some(held) if held != kind => {
                lines.push(format!("column `{name}`: {held} became {kind}"))
            }
            Some(_) => {}
        }
        if column.cleared + column.replaced + column.items_removed > 0 {
            lines.push(format!("column `{name}`: {}", losses(std::slice::from_ref(column))));
        }
    }
    for name in &summary.skipped_columns {
        lines.push(format!("skipped column `{name}`, which the options leave out"));
    }
    Ok(lines)
}

fn changed_profiles(old: &Dataset, new: &Dataset, summary: &Summary) -> String {
    let added = new.len() - old.len();
    if let Some(events) = summary.events {
        let repeats = match summary.rows - events {
            0 => String::new(),
            repeats => format!("; {} counted once", counted(repeats, "repeat")),
        };
        let (events, added) = (counted(events, "event"), counted(added, "profile"));
        return format!(
            "added {events} and {added} from {}{repeats}",
            counted(summary.rows, "row")
        );
    }
    format!(
        "updated {} and added {} from {}; {}",
        counted(summary.profiles - added, "profile"),
        counted(added, "profile"),
        counted(summary.rows, "row"),
        losses(&summary.columns),
    )
}

fn losses(columns: &[ColumnSummary]) -> String {
    let sum = |count: fn(&ColumnSummary) -> u64| columns.iter().map(count).sum::<u64>();
    let (replaced, cleared) = (sum(|column| column.replaced), sum(|column| column.cleared));
    let values = format!("replaced {}, cleared {cleared}", counted(replaced, "value"));
    match sum(|column| column.items_removed) {
        0 => values,
        items => format!("{values}, removed {}", counted(items, "list item")),
    }
}

/// They may be why a file was refused, and nothing on the command line shows them.
fn with_stored_options(failure: Failure, index: &Dataset, are_events: bool) -> Failure {
    let stored =
        if are_events { Options::stored_for_events(index) } else { Options::stored_in(index) };
    match stored.ok().flatten().map(|options| options.to_string()) {
        Some(stored) if !stored.is_empty() => {
            Failure::UnderStoredOptions { cause: Box::new(failure), stored }
        }
        _ => failure,
    }
}
