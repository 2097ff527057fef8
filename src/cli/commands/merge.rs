use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use ewah::Dataset;
use ewah::dataset::{Destination, Location};
use ewah::index::MergeOptions;
use ewah::ingest::Options;

use crate::cli::failure::{Result, Usage};
use crate::cli::index_file::{self, Index};
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, counted};
use crate::cli::quantities;
use crate::cli::saving::{Force, Saving};

/// Join indexes that were built apart, or change their number of parts
///
/// The result is that of one build over all their inputs. Two values for one profile's attribute are
/// an error, unless --last-wins is given here or was given to every build. An event that two of them
/// have is an error, unless events have ids or --repeats is given.
///
/// The result is a dataset with --parts, or if -o is a folder or on S3. Otherwise it is one index file.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah merge europe.ewi asia.ewi -o world.ewi
  ewah merge world.ewi -o s3://shop/world --parts 16")]
pub struct Merge {
    /// Indexes, datasets, or data files to index on the fly
    #[arg(required = true, value_name = "INDEX")]
    inputs: Vec<Input>,
    /// The index or dataset to write, which may be one of those that are merged
    #[arg(short, long, value_name = "TARGET")]
    output: PathBuf,
    /// Make a dataset of N parts [default: as many as a dataset at -o has, or as the inputs need]
    #[arg(long, value_name = "N", value_parser = quantities::parts)]
    parts: Option<NonZeroUsize>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    options: InputOptions,
}

impl Merge {
    pub fn run(self) -> Result {
        // An input that is an index may be replaced, and one that is data is no index.
        let target = self.saving.target(&self.output, self.parts.is_some(), &self.force, [])?;
        let inputs = self.read_inputs()?;
        let merged =
            self.saving.index(&target, |destination| self.merge(&inputs, &target, destination))?;
        self.saving.report_index(
            &self.output,
            &merged,
            format_args!(
                "{} from {}, {}",
                counted(merged.len(), "profile"),
                counted(inputs.len() as u64, "input"),
                output::size(merged.size_in_bytes()),
            ),
        );
        Ok(())
    }

    /// Reads the pipes and the data files. The others are opened once it is this writer's turn.
    fn read_inputs(&self) -> Result<Vec<Index>> {
        let (mut indexes, mut has_data) = (Vec::new(), false);
        for input in &self.inputs {
            let opened = index_file::open(input)?;
            has_data |= opened.is_data;
            indexes.push(if opened.is_data {
                opened.index_or_build(&self.options)?
            } else {
                opened.index()?
            });
        }
        let for_merges = self.options.repeats.into_iter().fold(Options::new(), Options::repeats);
        if !has_data && self.options.to_options()?.last_wins(false) != for_merges {
            return Err(Usage::OptionsForIndex(self.inputs[0].to_string()).into());
        }
        Ok(indexes)
    }

    fn merge(&self, inputs: &[Index], target: &Location, to: &Destination) -> Result<Dataset> {
        let sources = inputs.iter().map(Index::open).collect::<Result<Vec<_>>>()?;
        let stored = MergeOptions::stored_in(&sources)?;
        let options = if self.options.last_wins { stored.last_wins(true) } else { stored };
        let options = options.repeats(self.options.repeats.unwrap_or_default());
        let parts = self.parts.map_or_else(|| target.parts_for(&sources), Ok)?;
        let merged = Dataset::merge_with(&sources, parts, &options, to)?;
        note_widenings(&sources, &merged)?;
        Ok(merged)
    }
}

/// A flag that became an int is no tag any more, and a decimal that became a float is not exact.
fn note_widenings(sources: &[Dataset], merged: &Dataset) -> Result {
    // Schemas come first, since they open no part.
    let mut kinds = Vec::new();
    for source in sources {
        let attributes = source.schema()?.attributes.into_iter();
        kinds.push(HashSet::<_>::from_iter(attributes.map(|it| (it.name, it.kind))));
    }
    for attribute in merged.schema()?.attributes {
        let new @ (name, kind) = &(attribute.name, attribute.kind);
        for (source, _) in sources.iter().zip(&kinds).filter(|(_, own)| !own.contains(new)) {
            if let Some(own) =
                source.attribute(name)?.filter(|it| it.profiles() > 0 && it.kind() != *kind)
            {
                output::note(format_args!("column `{name}`: {} became {kind}", own.kind()));
                break;
            }
        }
    }
    Ok(())
}
