use std::path::PathBuf;

use ewah::Content;
use ewah::ingest::Summary;

use super::describe;
use crate::cli::failure::Result;
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, Cell, Heading, Output, counted};
use crate::cli::progress;
use crate::cli::saving::{Force, Saving};

/// Index data files
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah build profiles.csv --id id --tags interests -o profiles.ewi
  ewah build orders.csv --id user --events time -o shop.ewi")]
pub struct Build {
    /// Data files, or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// The index to write; one that exists is replaced only if the build succeeds
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    /// Sort the rows by value: smaller sets and faster queries, but not listed in input order
    #[arg(long)]
    cluster: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    options: InputOptions,
}

impl Build {
    pub fn run(self) -> Result {
        self.force.check(
            &self.output,
            Content::Index,
            self.files.iter().chain(&self.options.schema),
        )?;
        let sources = self.files.iter().map(Input::source).collect::<Result<Vec<_>>>()?;
        let (index, summary) =
            progress::reading(&self.options.to_options()?, |reader| reader.read(sources))?;
        let index = if self.cluster { index.cluster()? } else { index };
        let index = self.saving.index(&self.output, || Ok(index))?;
        // The index is in place, so failing to describe it is no failure of the build.
        let _ = list_columns(&summary);
        self.saving.report(
            &self.output,
            format_args!(
                "{}{} from {}, {}",
                summary.events.map(|it| counted(it, "event") + " of ").unwrap_or_default(),
                counted(summary.profiles, "profile"),
                counted(summary.rows, "row"),
                output::size(index.as_bytes().len() as u64),
            ),
        );
        output::warn_of_data(&summary.warnings, 100)
    }
}

fn list_columns(summary: &Summary) -> Result {
    let mut stderr = Output::stderr();
    let row = |column: &ewah::ingest::ColumnSummary| {
        Ok([describe(column.kind, column.shape), column.name.clone()].map(Cell::text))
    };
    let headings = [Heading::Left("kind"), Heading::Left("column")];
    stderr.table(&headings, summary.columns.iter().map(row))
}
