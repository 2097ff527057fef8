//! How a command writes a file: `--dry-run`, `--force`, and what happens while it saves.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ewah::filter::{AnyFilter, Filter};
use ewah::{Content, TagIndex, Target};

use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::{index_file, output, signals};

/// `[--force]`, for every command that has `-o`.
#[derive(clap::Args)]
pub struct Force {
    /// Let -o replace any file, even one of another format or an input
    #[arg(long)]
    force: bool,
}

/// `[--dry-run]`, for every command that writes an index or a filter.
#[derive(clap::Args)]
pub struct Saving {
    /// Print the summary, and write nothing
    #[arg(long)]
    dry_run: bool,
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
    /// Saves the index that `make` returns, while other writers wait.
    pub fn index(&self, path: &Path, make: impl FnOnce() -> Result<TagIndex>) -> Result<TagIndex> {
        if self.dry_run {
            return make();
        }
        prepare()?;
        TagIndex::save_with(path, make)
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

    /// Replaces the index at `path` with what `change` makes of it.
    pub fn edit(
        &self,
        path: &Path,
        change: impl FnOnce(&TagIndex) -> Result<TagIndex>,
    ) -> Result<TagIndex> {
        check_editable(path, Content::Index)?;
        self.index(path, || change(&index_file::map(path)?))
    }

    /// Prints the last line of a summary.
    pub fn report(&self, path: &Path, outcome: impl Display) {
        let caveat = if self.dry_run { " (dry run: nothing was written)" } else { "" };
        output::note(format_args!("{}: {outcome}{caveat}", path.display()));
    }
}

/// Refuses a stream and a read-only file, in a dry run too. Opening the file checks its content.
pub fn check_editable(path: &Path, content: Content) -> Result {
    if path == "-" || Target::is_stream(path) {
        return Err(Usage::EditsStream(path.display().to_string()).into());
    }
    Ok(Target::new(path, content).force(true).check()?)
}

/// To be called once, before a save.
pub fn prepare() -> Result {
    ewah::on_save_wait(|path| {
        output::note(format_args!("{}: waiting for another writer to finish", path.display()));
    });
    signals::remove_drafts_on_exit()
}
