use std::path::PathBuf;

use ewah::Dataset;

use crate::cli::failure::Result;
use crate::cli::output::{self, counted};
use crate::cli::saving::{self, Saving};

/// Remove what killed writers left in a dataset
///
/// It commits a version first, so a writer that is still running loses its race and writes its
/// parts again. No file that ewah did not write is removed. It does not check the parts: `ewah verify`
/// does.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah vacuum s3://shop/profiles")]
pub struct Vacuum {
    /// A folder, or s3://bucket/prefix
    dataset: PathBuf,
    #[command(flatten)]
    saving: Saving,
}

impl Vacuum {
    pub fn run(self) -> Result {
        saving::prepare()?;
        let removed = Dataset::vacuum(self.saving.location(&self.dataset))?;
        let (files, size) = (counted(removed.files, "file"), output::size(removed.bytes));
        let verb = if self.saving.dry_run { "would remove" } else { "removed" };
        self.saving.report(&self.dataset, format_args!("{verb} {files}, {size}"));
        Ok(())
    }
}
