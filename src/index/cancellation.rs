//! Stops a long job, on request or at a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A token that stops the jobs it was given to, when it is cancelled or its deadline passes.
///
/// Give it to [`SelectOptions::cancellation`](super::SelectOptions::cancellation) or
/// [`Selection::with_cancellation`](super::Selection::with_cancellation). A job looks at it between
/// tiles of 65,536 profiles, and a stopped job gives an error, never part of an answer. Clones share
/// one state, so any thread can cancel.
///
/// ```
/// use std::time::Duration;
///
/// use ewah::index::{Cancellation, SelectOptions};
/// # let index = ewah::TagIndex::builder().build()?;
///
/// let cancellation = Cancellation::after(Duration::from_secs(60));
/// let options = SelectOptions::default().cancellation(&cancellation);
/// assert!(index.select_with("*", &options).is_ok());
///
/// cancellation.cancel();
/// assert!(index.select_with("*", &options).is_err());
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cancellation(Option<Arc<State>>);

#[derive(Debug)]
struct State {
    is_cancelled: AtomicBool,
    deadline: Option<Instant>,
    is_due: Option<fn() -> bool>,
}

/// Why a [`Cancellation`] stopped a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cancelled {
    /// [`Cancellation::cancel`] was called.
    #[error("the query was cancelled")]
    OnRequest,
    /// The deadline passed.
    #[error("the query did not finish by its deadline; simplify it, or allow more time")]
    Deadline,
}

impl Cancellation {
    /// For the jobs that were given no token.
    pub(crate) const NEVER: Self = Self(None);

    /// A token without a deadline.
    pub fn new() -> Self {
        Self::with_deadline(None)
    }

    /// A token that also stops its jobs at `deadline`.
    pub fn at(deadline: Instant) -> Self {
        Self::with_deadline(Some(deadline))
    }

    /// A token that also stops its jobs once `timeout` has passed from now.
    pub fn after(timeout: Duration) -> Self {
        Self::with_deadline(Instant::now().checked_add(timeout))
    }

    fn with_deadline(deadline: Option<Instant>) -> Self {
        Self(Some(Arc::new(State { is_cancelled: AtomicBool::new(false), deadline, is_due: None })))
    }

    /// A token that cancels itself once `is_due` returns true, for a caller that has to poll, as
    /// an interpreter does for Ctrl-C. Each thread of a job calls it whenever it looks at the token,
    /// so it should take no longer than reading the clock.
    ///
    /// ```
    /// assert!(ewah::index::Cancellation::when(|| true).check().is_err());
    /// ```
    pub fn when(is_due: fn() -> bool) -> Self {
        let is_cancelled = AtomicBool::new(false);
        Self(Some(Arc::new(State { is_cancelled, deadline: None, is_due: Some(is_due) })))
    }

    /// Stops the jobs that have this token, now and in future. It does not wait for them.
    pub fn cancel(&self) {
        if let Some(state) = &self.0 {
            state.is_cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// Looks at the token, as a long loop of your own can. With a deadline, it reads the clock.
    ///
    /// # Errors
    ///
    /// If it was cancelled or its deadline has passed. Every later call then fails too.
    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        let Some(state) = &self.0 else { return Ok(()) };
        if state.is_cancelled.load(Ordering::Relaxed) {
            Err(Cancelled::OnRequest)
        } else if state.is_due.is_some_and(|is_due| is_due()) {
            self.cancel();
            Err(Cancelled::OnRequest)
        } else if state.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Cancelled::Deadline)
        } else {
            Ok(())
        }
    }

    /// As `check`, for a loop whose steps are too short to read the clock in each.
    #[inline]
    pub(super) fn check_at(&self, step: usize) -> Result<(), Cancelled> {
        if step.is_multiple_of(4096) { self.check() } else { Ok(()) }
    }

    /// As `check`, for a pass over a dictionary, most of whose sets take less time than the clock.
    #[inline]
    pub(super) fn check_before_set(&self, position: u64, len: u32) -> Result<(), Cancelled> {
        if len > 64 || position.is_multiple_of(64) { self.check() } else { Ok(()) }
    }

    pub(super) fn can_stop(&self) -> bool {
        self.0.is_some()
    }

    /// Runs a job that nothing can stop.
    pub(super) fn never<T>(job: impl FnOnce(&Self) -> Result<T, Cancelled>) -> T {
        job(&Self::NEVER).expect("a job without a token is never cancelled")
    }
}

impl Default for Cancellation {
    fn default() -> Self {
        Self::new()
    }
}
