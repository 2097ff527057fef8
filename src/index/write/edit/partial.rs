//! Applies the changes that are valid, and tells which were not.

use std::collections::BTreeMap;
use std::fmt;

use super::script::{Script, Step};
use super::whole::Whole;
use super::{Editable, Editor};
use crate::index::IndexError;
use crate::value::text::Quoted;
use crate::{ErrorCategory, Id};

/// A change to one profile, or an event, of which nothing was applied.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rejected {
    /// The profile, as the change spelled it.
    pub id: Id,
    /// What is wrong with the change.
    pub cause: IndexError,
}

impl Rejected {
    /// What kind of failure its cause is.
    pub fn category(&self) -> ErrorCategory {
        self.cause.category()
    }
}

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the change to {} was rejected: {}", Quoted(&self.id.to_string()), self.cause)
    }
}

impl std::error::Error for Rejected {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}

/// Why steps are left out, by their numbers.
pub(super) type Faults = BTreeMap<usize, IndexError>;

/// Each search applies the edit several times over, so their number has a limit.
const MOST_SEARCHES: usize = 100;

impl<T: Editable> Editor<T> {
    /// As [`apply`](Self::apply), but a bad change to a profile is left out and the rest apply.
    ///
    /// A change is all that one call of [`profile`](Self::profile) or [`event`](Self::event) was
    /// given, or one row. Nothing of a rejected one applies: it adds no profile, tag or attribute, and widens no kind. Of two
    /// that clash, the later is rejected. They are returned in the order they were given.
    ///
    /// ```
    /// use ewah::TagIndex;
    ///
    /// let mut edit = TagIndex::builder().build()?.edit();
    /// edit.profile(1001).set("age", 31);
    /// edit.profile(1002).tag("trial").set("age", "unknown");
    /// let (index, rejected) = edit.apply_valid()?;
    ///
    /// assert_eq!((index.len(), rejected[0].id.as_u64()), (1, Some(1002)));
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// Rejecting a change costs next to nothing, unless only the whole column shows the fault, as
    /// when a float would round another profile's integer. Finding one of those takes about
    /// `log2(changes)` edits.
    ///
    /// # Errors
    ///
    /// If a step that is not about one profile fails, such as dropping an unknown name, the file is
    /// damaged, memory is short, or over 100 changes have faults of the costly kind.
    pub fn apply_valid(mut self) -> Result<(T, Vec<Rejected>), IndexError> {
        let mut faults = std::mem::take(&mut self.script.faults);
        let (Self { target, script, .. }, whole) = (&self, &*self.whole()?);
        let (mut valid_steps, mut searches) = (0, 0);
        loop {
            let error = match script.run_valid(target, whole, script.steps.len(), &faults) {
                Ok((edited, screened)) => {
                    faults.extend(screened);
                    return Ok((self.conclude(edited)?, script.rejections(faults)));
                }
                Err(error) if searches == MOST_SEARCHES || !may_be_a_changes(&error) => {
                    return Err(error);
                }
                Err(error) => error,
            };
            let (step, cause) =
                script.find_failing_step(target, whole, valid_steps, error, &faults)?;
            if !matches!(script.steps.get(step), Some(Step::Profile(..) | Step::Event(..))) {
                return Err(cause);
            }
            faults.insert(step, cause);
            (valid_steps, searches) = (step + 1, searches + 1);
        }
    }
}

impl Script {
    /// A step that turns a valid start of the script into a failing one, by bisection. The first
    /// `valid` steps apply, and all of them give `error`.
    fn find_failing_step(
        &self,
        target: &impl Editable,
        whole: &Whole,
        mut valid: usize,
        mut error: IndexError,
        faults: &Faults,
    ) -> Result<(usize, IndexError), IndexError> {
        let mut failing = self.steps.len();
        while valid + 1 < failing {
            let middle = valid.midpoint(failing);
            match self.run_valid(target, whole, middle, faults) {
                Ok(_) => valid = middle,
                Err(other) if may_be_a_changes(&other) => (failing, error) = (middle, other),
                Err(other) => return Err(other),
            }
        }
        Ok((valid, error))
    }

    fn rejections(&self, faults: Faults) -> Vec<Rejected> {
        let reject = |(step, cause): (usize, _)| match &self.steps[step] {
            Step::Profile(id, _) | Step::Event(id, _) => Rejected { id: id.clone(), cause },
            _ => unreachable!("only changes to profiles are rejected"),
        };
        faults.into_iter().map(reject).collect()
    }
}

/// Whether one change can be the cause of `error`.
fn may_be_a_changes(error: &IndexError) -> bool {
    match error {
        IndexError::File(_) => false,
        IndexError::TooManyAttributes => true,
        _ => error.category() == ErrorCategory::BadData,
    }
}
