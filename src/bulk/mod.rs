//! Exact answers on files far larger than memory: the most frequent lines, the lines that occur so
//! many times, and the lines that two files share.
//!
//! ```
//! use ewah::{Source, bulk::Job};
//!
//! let log = "10.0.0.7\n10.0.0.1\n10.0.0.7\n";
//! let (top, _) = Job::new().memory(256 << 20).top([Source::reader("log", log.as_bytes())], 1)?;
//! assert_eq!((top[0].count, &top[0].text[..]), (2, &b"10.0.0.7"[..]));
//!
//! let mut once = Vec::new();
//! let numbers = Source::reader("numbers", &b"7\n-3\n5\n7\n"[..]);
//! Job::new().occurs_ints([numbers], 1..=1, |number| Ok(once.push(number)))?;
//! assert_eq!(once, [-3, 5]);
//! # Ok::<(), ewah::bulk::BulkError>(())
//! ```
//!
//! Lines are bytes, as [`Lines`](crate::Lines) reads them. A job counts in memory while that fits
//! its budget, and *spills* the rest to temporary files. Those have no name, so they vanish however
//! the process ends.

mod approximate;
mod distinct;
mod error;
mod feed;
mod ints;
mod job;
mod partitioner;
mod progress;
mod question;
mod spill;
mod text;
mod top;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use approximate::ApproximateIntersection;
pub use error::BulkError;
pub use job::Job;
pub use progress::Summary;
pub use top::Frequent;

pub use crate::sys::progress::{Progress, Stage};

/// A panic ends the whole job anyway, so poisoning has nothing to add.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unlocked<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}
