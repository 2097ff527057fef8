use std::path::{Path, PathBuf};

use ewah::TagIndex;
use ewah::ingest::Summary;

use super::describe;
use crate::failure::{Result, Usage};
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{self, Cell, Heading, Output, counted};
use crate::{destination, progress};

/// Index data files
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah build profiles.csv --id id --tags interests -o profiles.ewi")]
pub struct Build {
    /// CSV files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// The index to write; one that exists is replaced only if the build succeeds
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    #[command(flatten)]
    options: InputOptions,
}

impl Build {
    pub fn run(self) -> Result {
        self.check_output()?;
        let sources = self.files.iter().map(Input::source).collect::<Result<_>>()?;
        let (index, summary) = progress::read(&self.options.to_options(), sources)?;
        index.save(&self.output)?;
        // The index is in place, so failing to describe it is no failure of the build.
        let _ = self.summarize(&index, &summary);
        output::warn(summary.warnings.iter().map(Ok), 100)
    }

    fn check_output(&self) -> std::result::Result<(), Usage> {
        if self.output == Path::new("-") {
            return Err(Usage::OutputIsStdout);
        }
        destination::check_is_none_of(&self.output, &self.files)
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
