use std::num::NonZeroUsize;
use std::path::PathBuf;

use ewah::dataset::Location;
use ewah::ingest::{Options, PartOptions, Summary};
use ewah::{Dataset, Source};

use super::describe;
use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, Cell, Heading, Output, counted};
use crate::cli::saving::{Force, Saving};
use crate::cli::{progress, quantities};

/// Index data files
///
/// The result is a dataset with --parts or --memory, or if -o is a folder or on S3. Otherwise it is
/// one index file.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah build profiles.csv --id id --tags interests -o profiles.ewi
  ewah build orders.csv --id user --events time -o shop.ewi
  ewah build exports/ --id id -o s3://shop/profiles --memory 4G")]
pub struct Build {
    /// Data files, or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// The index or dataset to write; one that exists is replaced only if the build succeeds
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    /// Build a dataset of N parts [default: as many as its size needs, whatever it replaces]
    #[arg(long, value_name = "N", value_parser = quantities::parts)]
    parts: Option<NonZeroUsize>,
    /// Build a dataset within this much memory, such as 4G
    #[arg(long, value_name = "SIZE", value_parser = quantities::size)]
    memory: Option<u64>,
    /// The folder for what a dataset's build cannot hold in memory [default: the system's temporary folder]
    #[arg(long, value_name = "FOLDER")]
    temp_dir: Option<PathBuf>,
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
        let in_parts = self.parts.is_some() || self.memory.is_some();
        let inputs = self.files.iter().chain(&self.options.schema);
        let target = self.saving.target(&self.output, in_parts, &self.force, inputs)?;
        if self.temp_dir.is_some() && !target.saves_parts() {
            return Err(Usage::TempDirForFile.into());
        }
        let sources = self.files.iter().map(Input::source).collect::<Result<Vec<_>>>()?;
        let options = self.options.to_options()?;
        let (index, summary) = if target.saves_parts() {
            self.build_parts(sources, &options, &target)?
        } else {
            self.build_whole(sources, &options, &target)?
        };
        // The index is in place, so failing to describe it is no failure of the build.
        let _ = list_columns(&summary);
        self.saving.report_index(
            &self.output,
            &index,
            format_args!(
                "{}{} from {}, {}",
                summary.events.map(|it| counted(it, "event") + " of ").unwrap_or_default(),
                counted(summary.profiles, "profile"),
                counted(summary.rows, "row"),
                output::size(index.size_in_bytes()),
            ),
        );
        output::warn_of_data(&summary.warnings, 100)
    }

    fn build_whole(
        &self,
        sources: Vec<Source>,
        options: &Options,
        target: &Location,
    ) -> Result<(Dataset, Summary)> {
        let (index, summary) = progress::reading(options, |reader| reader.read(sources))?;
        let index = if self.cluster { index.cluster()? } else { index };
        Ok((self.saving.index(target, |_| Ok(Dataset::from(&index)))?, summary))
    }

    fn build_parts(
        &self,
        sources: Vec<Source>,
        options: &Options,
        target: &Location,
    ) -> Result<(Dataset, Summary)> {
        let mut layout = PartOptions::new().cluster(self.cluster).saved_to(target);
        layout = self.parts.into_iter().fold(layout, PartOptions::parts);
        layout = self.memory.into_iter().fold(layout, PartOptions::memory);
        layout = self.temp_dir.iter().fold(layout, PartOptions::temp_dir);
        // The input is read once, however often its parts have to be written.
        let spool = progress::reading(options, |reader| reader.spool(sources, &layout))?;
        let mut summary = Summary::default();
        let dataset = self.saving.index(target, |destination| {
            let dataset;
            (dataset, summary) = progress::indexing(|| spool.build(destination))?;
            Ok(dataset)
        })?;
        Ok((dataset, summary))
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
