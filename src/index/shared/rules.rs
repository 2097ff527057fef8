//! What a new snapshot must pass before it is served.

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};

use super::SharedIndex;
use crate::index::TagIndex;
use crate::store::Refusal;

type Check<T> = dyn FnMut(&T, &T) -> Result<(), Box<dyn Error>> + Send;

/// The rules for snapshots of an index or of a dataset.
pub(crate) struct Rules<T> {
    pub(crate) allows_empty: bool,
    pub(crate) check: Option<Box<Check<T>>>,
}

impl<T> Default for Rules<T> {
    fn default() -> Self {
        Self { allows_empty: false, check: None }
    }
}

impl<T> Rules<T> {
    /// For a snapshot that was made elsewhere, perhaps by a job that failed.
    pub(crate) fn admit_replacement(
        &mut self,
        old: &T,
        new: &T,
        is_empty: fn(&T) -> bool,
    ) -> Result<(), Refusal> {
        if is_empty(new) && !is_empty(old) && !self.allows_empty {
            return Err(Refusal::Empty);
        }
        self.admit(old, new)
    }

    pub(super) fn admit(&mut self, old: &T, new: &T) -> Result<(), Refusal> {
        let Some(check) = &mut self.check else { return Ok(()) };
        // A panic would end the watching thread, and stale data would be served for good.
        let verdict = panic::catch_unwind(AssertUnwindSafe(|| check(old, new)));
        let verdict = verdict.unwrap_or_else(|_| Err("it panicked".into()));
        verdict.map_err(|reason| Refusal::Check(reason.to_string()))
    }
}

impl SharedIndex {
    /// Sets the check, instead of any before, that sees the old snapshot and the new one before each
    /// swap: of a file, a published index or applied changes. If it fails or panics, the old stays.
    ///
    /// It runs in the writer's turn, so it must not write to this handle. Readers go on meanwhile.
    ///
    /// ```
    /// use ewah::{TagIndex, index::SharedIndex};
    ///
    /// let shared = SharedIndex::new(TagIndex::builder().build()?);
    /// shared.set_check(|old, new| {
    ///     if new.len() < old.len() / 10 * 9 {
    ///         return Err(format!("{} profiles became {}", old.len(), new.len()).into());
    ///     }
    ///     new.select("paying AND age >= 18")?;
    ///     Ok(())
    /// });
    /// assert!(shared.publish(TagIndex::builder().build()?).is_err());
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    pub fn set_check(
        &self,
        check: impl FnMut(&TagIndex, &TagIndex) -> Result<(), Box<dyn Error>> + Send + 'static,
    ) -> &Self {
        self.writer().rules.check = Some(Box::new(check));
        self
    }

    /// Sets whether a file or a published index without profiles may replace a snapshot that has
    /// some. At first it may not, since that is what a failed export leaves.
    /// [`apply`](Self::apply) can always delete the last profile.
    pub fn allow_empty(&self, allow_empty: bool) -> &Self {
        self.writer().rules.allows_empty = allow_empty;
        self
    }
}
