//! How a command writes a file or a dataset: `--dry-run`, `--force`, and what happens while it saves.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ewah::dataset::{Destination, Location};
use ewah::filter::{AnyFilter, Filter};
use ewah::{Content, Dataset, Target};

use crate::cli::attempts::Attempts;
use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::output::{self, counted};
use crate::cli::{index_file, signals};

/// `[--force]`, for every command that has `-o`.
#[derive(clap::Args)]
pub struct Force {
    /// Let -o replace any file, even one of another format or an input
    #[arg(long)]
    force: bool,
}

/// `[--dry-run]`, for every command that writes an index, a dataset or a filter.
#[derive(clap::Args)]
pub struct Saving {
    /// Print the summary, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Force {
    /// Refuses a target that a typo may have named, before any work is done.
    pub fn check<'a>(
        &self,
        path: &Path,
        content: Content,
        inputs: impl IntoIterator<Item = &'a Input>,
    ) -> Result {
        if path == "-" {
            return Err(Usage::OutputIsStream.into());
        }
        let mut target = Target::new(path, content).force(self.force);
        for input in inputs {
            let input = input.path().unwrap_or(Path::new("/dev/stdin"));
            // Every file in a folder is an input.
            let is_within =
                |folder: PathBuf| path.canonicalize().is_ok_and(|it| it.starts_with(folder));
            let holds_target = input.is_dir() && input.canonicalize().is_ok_and(is_within);
            target = target.input(if holds_target { path } else { input });
        }
        Ok(target.check()?)
    }
}

impl Saving {
    /// The index file or dataset that `-o` names, once it is clear that it may be replaced.
    pub fn target<'a>(
        &self,
        path: &Path,
        in_parts: bool,
        force: &Force,
        inputs: impl IntoIterator<Item = &'a Input>,
    ) -> Result<Location> {
        let location = self.location(path).in_parts(in_parts);
        if !location.saves_parts() {
            force.check(path, Content::Index, inputs)?;
        } else if is_stream(path) {
            return Err(Usage::PartsToStream(location.to_string()).into());
        } else {
            // The check writes a probe to S3.
            prepare()?;
            location.check_for_parts()?;
        }
        Ok(location)
    }

    pub fn location(&self, path: &Path) -> Location {
        index_file::mapped(path).dry_run(self.dry_run)
    }

    /// Saves what `make` returns. It runs again if another writer's commit spoils its work.
    pub fn index(
        &self,
        target: &Location,
        mut make: impl FnMut(&Destination) -> Result<Dataset>,
    ) -> Result<Dataset> {
        prepare()?;
        let mut attempts = Attempts::default();
        Dataset::save_with(target, |destination| attempts.run(|| make(destination)))
    }

    /// Saves the filter that `make` returns, while other writers wait.
    pub fn filter(
        &self,
        path: &Path,
        make: impl FnOnce() -> Result<AnyFilter>,
    ) -> Result<AnyFilter> {
        if self.dry_run {
            return make();
        }
        prepare()?;
        AnyFilter::save_with(path, make)
    }

    /// Replaces the index or dataset at `path` with what `change` makes of it. That runs again if
    /// another writer commits first.
    pub fn edit(
        &self,
        path: &Path,
        mut change: impl FnMut(&Dataset) -> Result<Dataset>,
    ) -> Result<Dataset> {
        if !Self::may_repeat(path) {
            check_editable(path, Content::Index)?;
        }
        prepare()?;
        let mut attempts = Attempts::default();
        Dataset::change(self.location(path), |old| attempts.run(|| change(old)))
    }

    /// Whether writers race for `path`, rather than take turns.
    pub fn may_repeat(path: &Path) -> bool {
        Location::from(path).is_dataset()
    }

    /// Prints the last line of a summary.
    pub fn report(&self, path: &Path, outcome: impl Display) {
        let caveat = if self.dry_run { " (dry run: nothing was written)" } else { "" };
        output::note(format_args!("{}: {outcome}{caveat}", Location::from(path)));
    }

    /// The same, with the parts and the version of a dataset.
    pub fn report_index(&self, path: &Path, new: &Dataset, outcome: impl Display) {
        let parts = counted(new.part_count() as u64, "part");
        match new.version().filter(|_| !self.dry_run) {
            Some(version) => {
                self.report(path, format_args!("{outcome} ({parts}, version {version})"))
            }
            None if new.part_count() > 1 => self.report(path, format_args!("{outcome} ({parts})")),
            None => self.report(path, outcome),
        }
    }
}

fn is_stream(path: &Path) -> bool {
    path == "-" || Target::is_stream(path)
}

/// Refuses a stream and a read-only file, in a dry run too. Opening the file checks its content.
pub fn check_editable(path: &Path, content: Content) -> Result {
    if is_stream(path) {
        return Err(Usage::EditsStream(path.display().to_string()).into());
    }
    Ok(Target::new(path, content).force(true).check()?)
}

/// To be called before anything is written.
pub fn prepare() -> Result {
    ewah::on_save_wait(|path| {
        output::note_at_once(format_args!(
            "{}: waiting for another writer to finish",
            path.display()
        ));
    });
    signals::tidy_before_exit()
}
