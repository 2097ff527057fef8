use std::path::PathBuf;

use ewah::TagIndex;
use ewah::ingest::Summary;

use super::describe;
use crate::failure::Result;
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{self, Cell, Heading, Output, counted};
use crate::{destination, index_file, progress};

/// Index data files
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah build profiles.csv --id id --tags interests -o profiles.ewi")]
pub struct Build {
    /// Data files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// The index to write; one that exists is replaced only if the build succeeds
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    /// Sort the rows by value: smaller sets and faster queries, but not listed in input order
    #[arg(long)]
    cluster: bool,
    #[command(flatten)]
    options: InputOptions,
}

impl Build {
    pub fn run(self) -> Result {
        destination::check_is_new_file(&self.output, &self.files)?;
        index_file::check_replaceable(&self.output)?;
        let sources = self.files.iter().map(Input::source).collect::<Result<Vec<_>>>()?;
        let (index, summary) =
            progress::reading(&self.options.to_options(), |reader| reader.read(sources))?;
        let index = if self.cluster { index.cluster()? } else { index };
        index.save(&self.output)?;
        // The index is in place, so failing to describe it is no failure of the build.
        let _ = self.summarize(&index, &summary);
        output::warn(summary.warnings.iter().map(Ok), 100)
    }

    fn summarize(&self, index: &TagIndex, summary: &Summary) -> Result {
        let mut stderr = Output::stderr();
        let row = |column: &ewah::ingest::ColumnSummary| {
            Ok([describe(column.kind, column.shape), column.name.clone()].map(Cell::text))
        };
        let headings = [Heading::Left("kind"), Heading::Left("column")];
        stderr.table(&headings, summary.columns.iter().map(row))?;
        stderr.text(format_args!(
            "{}: {} from {}, {}",
            self.output.display(),
            counted(summary.profiles, "profile"),
            counted(summary.rows, "row"),
            output::size(index.as_bytes().len() as u64),
        ))
    }
}
