//! How often, and how soon, a job starts again after other writers came first.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::DatasetProblem;
use crate::FileError;
use crate::store::dataset_names::Token;

const MOST_TRIES: u32 = 500;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Retries<'a> {
    /// What the error names.
    path: &'a Path,
    failures: u32,
    /// When the current try began.
    since: Instant,
}

impl<'a> Retries<'a> {
    pub(super) fn new(path: &'a Path) -> Self {
        Self { path, failures: 0, since: Instant::now() }
    }

    /// Counts a try that failed, and gives up after too many. A reader need not pause, since it is
    /// in nobody's way.
    pub(super) fn count(&mut self) -> Result<(), FileError> {
        self.failures += 1;
        if self.failures < MOST_TRIES {
            Ok(())
        } else {
            Err(FileError::new(Some(self.path), DatasetProblem::Contended(self.failures)))
        }
    }

    /// Counts a try that failed, and waits for a random time of up to a few such tries, so that
    /// racing writers fall out of step.
    pub(super) fn pause(&mut self) -> Result<(), FileError> {
        self.count()?;
        let longest = (self.since.elapsed() * self.failures.min(6)).min(LONGEST_PAUSE);
        thread::sleep(longest.mul_f64(Token::random().0 as f64 / u64::MAX as f64));
        self.since = Instant::now();
        Ok(())
    }
}
