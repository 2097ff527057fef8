use std::path::PathBuf;

use ewah::filter::{AnyFilter, Filter};

use super::keys::Keys;
use crate::destination;
use crate::failure::{Failure, FilterFailure, Result};
use crate::input::Input;
use crate::output::{self, counted};

#[derive(clap::Args)]
pub struct Change {
    /// The filter to change; it stays as it was unless every key is taken
    filter: PathBuf,
    /// One key a line; `-` is standard input
    keys: Input,
}

impl Change {
    pub fn add(self) -> Result {
        self.apply(|filter, keys| keys.add_to(filter))
    }

    pub fn remove(self) -> Result {
        let mut absent = 0;
        self.apply(|filter, mut keys| {
            // An empty list of keys is refused too, so a script fails on its first day.
            if !filter.kind().can_remove() {
                let cause = FilterFailure::CannotRemove(filter.kind());
                return Err(Failure::at(self.filter.display(), cause));
            }
            while let Some(batch) = keys.next_batch()? {
                for key in batch.iter() {
                    absent += u64::from(!filter.remove(key)?);
                }
            }
            Ok(())
        })?;
        if absent > 0 {
            output::note(format_args!("warning: {} not found", counted(absent, "key")));
        }
        Ok(())
    }

    fn apply(&self, change: impl FnOnce(&mut AnyFilter, Keys) -> Result) -> Result {
        destination::check_is_file(&self.filter)?;
        let open = || super::open(&Input::File(self.filter.clone()));
        // If the two files were swapped, the filter's error says so best.
        open()?;
        let keys = Keys::open(&self.keys)?;
        let changed = AnyFilter::save_with(&self.filter, || {
            let mut filter = open()?.load()?;
            change(&mut filter, keys).map(|()| filter)
        });
        changed.map(drop)
    }
}
