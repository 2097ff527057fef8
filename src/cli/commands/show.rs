use ewah::index::Profile;

use crate::cli::audience::check_ids_are_meant;
use crate::cli::failure::{Failure, Result};
use crate::cli::index_file;
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{Cell, Heading, Output};

/// Print the attributes and tags of profiles
#[derive(clap::Args)]
#[command(after_help = "\
Each value gets a line, so a list has one for each item, and a missing value has none.

Example:
  ewah show profiles.ewi 1001 1002")]
pub struct Show {
    /// An index or dataset, or a data file to index on the fly
    index: Input,
    /// The profiles' ids
    #[arg(required = true, value_name = "ID", allow_negative_numbers = true)]
    ids: Vec<String>,
    #[command(flatten)]
    options: InputOptions,
}

impl Show {
    pub fn run(self, output: &mut Output) -> Result {
        let index = index_file::open(&self.index)?.index_or_build(&self.options)?;
        let found = index.read(|index| {
            check_ids_are_meant(index, self.options.row_numbers)?;
            Ok(index.profiles(&self.ids)?)
        })?;
        let found = found.into_iter().zip(&self.ids);
        let known = found.map(|(profile, id)| profile.ok_or_else(|| Failure::UnknownId(id.into())));
        let profiles = known.collect::<Result<Vec<_>>>()?;
        let headings = ["id", "name", "value"].map(Heading::Left);
        output.table(&headings, profiles.iter().flat_map(rows).map(Ok))
    }
}

fn rows(profile: &Profile) -> impl Iterator<Item = [Cell; 3]> {
    profile.entries.iter().flat_map(|entry| {
        let values = entry.values.iter().cloned();
        values.map(|value| [Cell::from(&profile.id), Cell::text(&entry.name), value.into()])
    })
}
