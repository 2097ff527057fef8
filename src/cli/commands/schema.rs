use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, Output};
use crate::cli::{index_file, progress};

/// Print the schema of an index, or the one that `build` would infer
#[derive(clap::Args)]
#[command(after_help = "\
The schema is JSON that you can edit, and then give to `build --schema`.

Example:
  ewah schema profiles.csv --id id --tags interests > schema.json")]
pub struct Schema {
    /// An index or dataset, or data files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    #[command(flatten)]
    options: InputOptions,
}

impl Schema {
    pub fn run(self, output: &mut Output) -> Result {
        let schema = if let [only] = &self.files[..] {
            let index = index_file::open(only)?.index_or_build(&self.options)?;
            index.read(|index| Ok(index.schema()?))?
        } else {
            let sources = self.files.iter().map(Input::source).collect::<Result<Vec<_>>>()?;
            let (index, summary) =
                progress::reading(&self.options.to_options()?, |reader| reader.read(sources))?;
            output::warn_of_data(&summary.warnings, 100)?;
            index.schema()?
        };
        output.schema(&schema)
    }
}
