use std::path::PathBuf;

use ewah::Content;
use ewah::filter::{AnyFilter, Filter};

use super::keys::{Keys, Overfill};
use crate::cli::failure::{Failure, FilterFailure, Result};
use crate::cli::input::Input;
use crate::cli::output::counted;
use crate::cli::saving::{self, Saving};

#[derive(clap::Args)]
pub struct Add {
    #[command(flatten)]
    change: Change,
    #[command(flatten)]
    overfill: Overfill,
}

#[derive(clap::Args)]
pub struct Remove {
    #[command(flatten)]
    change: Change,
    /// Pass over the keys that are not in the filter, and count them
    #[arg(long)]
    skip_absent: bool,
}

#[derive(clap::Args)]
struct Change {
    /// The filter to change; it stays as it was unless every key is taken
    filter: PathBuf,
    /// One key a line; `-` is standard input
    keys: Input,
    #[command(flatten)]
    saving: Saving,
}

impl Add {
    pub fn run(self) -> Result {
        self.change.apply(|filter, keys| {
            Ok(format!("added {}", counted(keys.add_to(filter, &self.overfill)?, "key")))
        })
    }
}

impl Remove {
    pub fn run(self) -> Result {
        self.change.apply(|filter, keys| self.remove(filter, keys))
    }

    fn remove(&self, filter: &mut AnyFilter, mut keys: Keys) -> Result<String> {
        // An empty list of keys is refused too, so a script fails on its first day.
        if !filter.kind().can_remove() {
            let cause = FilterFailure::CannotRemove(filter.kind());
            return Err(Failure::at(self.change.filter.display(), cause));
        }
        let (mut removed, mut absent) = (0, 0);
        while let Some(batch) = keys.next_batch()? {
            for (line, key) in (batch.first_line()..).zip(batch.iter()) {
                if filter.remove(key)? {
                    removed += 1;
                } else if self.skip_absent {
                    absent += 1;
                } else {
                    let location = format!("{}, line {line}", self.change.keys);
                    return Err(Failure::at(location, FilterFailure::Absent));
                }
            }
        }
        let mut outcome = format!("removed {}", counted(removed, "key"));
        if absent > 0 {
            outcome += &format!("; {} not found", counted(absent, "key"));
        }
        Ok(outcome)
    }
}

impl Change {
    /// `change` gives the summary.
    fn apply(&self, change: impl FnOnce(&mut AnyFilter, Keys) -> Result<String>) -> Result {
        saving::check_editable(&self.filter, Content::Filter)?;
        let open = || super::open(&Input::File(self.filter.clone()));
        // If the two files were swapped, the filter's error says so best.
        open()?;
        let (keys, mut outcome) = (Keys::open(&self.keys)?, String::new());
        self.saving.filter(&self.filter, || {
            let mut filter = open()?.load()?;
            outcome = change(&mut filter, keys)?;
            Ok(filter)
        })?;
        self.saving.report(&self.filter, outcome);
        Ok(())
    }
}
