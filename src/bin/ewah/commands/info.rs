use ewah::{InstructionSet, TagIndex};

use super::describe;
use crate::failure::Result;
use crate::index_file;
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{Heading, Output, size};

/// Describe an index, and the vector instructions in use
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah info profiles.ewi")]
pub struct Info {
    /// An index, or a data file to index on the fly
    file: Option<Input>,
    #[command(flatten)]
    options: InputOptions,
}

impl Info {
    pub fn run(self, output: &mut Output) -> Result {
        let program = [
            ("ewah", env!("CARGO_PKG_VERSION").to_owned()),
            ("instruction set", InstructionSet::in_use().to_string()),
        ];
        let Some(file) = &self.file else { return output.facts(program) };
        let index = index_file::open_or_build(file, &self.options)?;
        output.facts(program.into_iter().chain([
            ("format version", index.format_version().to_string()),
            ("size", size(index.as_bytes().len() as u64)),
            ("profiles", index.len().to_string()),
            ("id column", index.id_name().unwrap_or("(none)").to_owned()),
            ("id map", size(index.id_map_size())),
            ("tags", index.tags()?.len().to_string()),
        ]))?;
        output.value("")?;
        list_attributes(&index, output)
    }
}

fn list_attributes(index: &TagIndex, output: &mut Output) -> Result {
    use Heading::{Left, Right};
    let headings =
        [Left("attribute"), Left("kind"), Right("profiles"), Right("values"), Right("size")];
    let rows = index.attributes()?.into_iter().map(|attribute| {
        [
            attribute.name().to_owned(),
            describe(attribute.kind(), attribute.shape()),
            attribute.profiles().to_string(),
            attribute.distinct_values().map(|count| count.to_string()).unwrap_or_default(),
            size(attribute.size_in_bytes()),
        ]
    });
    output.table(headings, rows)
}
