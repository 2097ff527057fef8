use std::path::PathBuf;

use ewah::filter::{AnyFilter, Filter};

use super::keys::Keys;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::output::{self, counted};
use crate::{destination, index_file};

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
            let in_filter = |error| Failure::at(self.filter.display(), error);
            // An empty list of keys is refused too, so a script fails on its first day.
            filter.remove_all([b""; 0]).map_err(in_filter)?;
            while let Some(batch) = keys.next_batch()? {
                absent += filter.remove_all(batch.iter()).map_err(in_filter)?;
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
        let keys = Keys::open(&self.keys)?;
        let changed = AnyFilter::save_with(&self.filter, || {
            let mut filter =
                index_file::open(&Input::File(self.filter.clone()))?.filter()?.load()?;
            change(&mut filter, keys).map(|()| filter)
        });
        changed.map(drop)
    }
}
