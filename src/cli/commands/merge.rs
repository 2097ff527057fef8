use std::path::PathBuf;

use ewah::index::MergeOptions;
use ewah::ingest::Options;
use ewah::{Content, TagIndex};

use crate::cli::failure::{Result, Usage};
use crate::cli::index_file;
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, counted};
use crate::cli::saving::{Force, Saving};

/// Join indexes that were built apart
///
/// The result is that of one build over all their inputs. Two values for one profile's attribute are
/// an error, unless --last-wins is given here or was given to every build. An event that two parts
/// have is an error, unless events have ids or --repeats is given.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah merge europe.ewi asia.ewi -o world.ewi")]
pub struct Merge {
    /// Indexes, or data files to index on the fly
    #[arg(required = true, value_name = "INDEX")]
    parts: Vec<Input>,
    /// The index to write, which may be one of the parts
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    options: InputOptions,
}

impl Merge {
    pub fn run(self) -> Result {
        // A part that is an index may be replaced, and one that is data is no index.
        self.force.check(&self.output, Content::Index, [])?;
        let merged = self.saving.index(&self.output, || self.merge())?;
        self.saving.report(
            &self.output,
            format_args!(
                "{} from {}, {}",
                counted(merged.len(), "profile"),
                counted(self.parts.len() as u64, "part"),
                output::size(merged.as_bytes().len() as u64),
            ),
        );
        Ok(())
    }

    fn merge(&self) -> Result<TagIndex> {
        let (mut parts, mut has_data) = (Vec::new(), false);
        for input in &self.parts {
            let opened = index_file::open(input)?;
            has_data |= opened.is_data;
            parts.push(if opened.is_data {
                opened.index_or_build(&self.options)?
            } else {
                opened.index()?
            });
        }
        let for_merges = self.options.repeats.into_iter().fold(Options::new(), Options::repeats);
        if !has_data && self.options.to_options()?.last_wins(false) != for_merges {
            return Err(Usage::OptionsForIndex(self.parts[0].to_string()).into());
        }
        let stored = MergeOptions::stored_in(&parts)?;
        let options = if self.options.last_wins { stored.last_wins(true) } else { stored };
        let options = options.repeats(self.options.repeats.unwrap_or_default());
        let merged = TagIndex::merge_with(&parts, &options)?;
        note_widenings(&parts, &merged)?;
        Ok(merged)
    }
}

/// A flag that became an int is no tag any more, and a decimal that became a float is not exact.
fn note_widenings(parts: &[TagIndex], merged: &TagIndex) -> Result {
    for attribute in merged.attributes()? {
        let (name, kind) = (attribute.name(), attribute.kind());
        for part in parts {
            if let Some(own) =
                part.attribute(name)?.filter(|it| it.profiles() > 0 && it.kind() != kind)
            {
                output::note(format_args!("column `{name}`: {} became {kind}", own.kind()));
                break;
            }
        }
    }
    Ok(())
}
