use ewah::ingest::Options;
use ewah::{Bitmap, FileKind, InstructionSet, TagIndex};

use super::describe;
use crate::failure::{Result, Usage};
use crate::index_file;
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{Heading, Output, size};

/// Describe an index or a bitmap file, and the vector instructions in use
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah info profiles.ewi")]
pub struct Info {
    /// An index, a bitmap in the ewah format, or a data file to index on the fly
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
        let opened = index_file::open(file)?;
        if opened.kind == Some(FileKind::Bitmap) {
            if self.options.to_options() != Options::new() {
                return Err(Usage::OptionsForBitmap(file.to_string()).into());
            }
            return output.facts(program.into_iter().chain(bitmap_facts(&opened.bitmap()?)));
        }
        let index = opened.index_or_build(&self.options)?;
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

fn bitmap_facts(bitmap: &Bitmap) -> [(&'static str, String); 5] {
    let member = |member: Option<u64>| member.map_or("(none)".into(), |member| member.to_string());
    [
        ("kind", FileKind::Bitmap.to_string()),
        ("members", bitmap.len().to_string()),
        ("smallest", member(bitmap.min())),
        ("largest", member(bitmap.max())),
        ("size in memory", size(bitmap.size_in_bytes() as u64)),
    ]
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
