//! Turns a panic into an `InternalError`.

use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};
use std::sync::Mutex;

use pyo3::prelude::*;

use super::{detached, lock, long};
use crate::error::{Failure, Result};

static LATEST_PLACE: Mutex<String> = Mutex::new(String::new());

/// The library catches the panics with which the `parquet` crate meets some damage, and the default
/// hook would print them. The hook is this module's alone, as its standard library is.
pub fn keep_panics_quiet() {
    set_hook(Box::new(|panic| {
        *lock(&LATEST_PLACE) = panic.location().map(ToString::to_string).unwrap_or_default();
    }));
}

pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref().copied()).unwrap_or("no message");
        let place = lock(&LATEST_PLACE);
        Err(Failure::internal(format!("a fault in ewah, at {place}: {message}; please report it")))
    })
}

/// Panics, for the tests, since no input is known to.
#[pyfunction]
pub fn panic(py: Python<'_>, is_in_background: bool) -> Result {
    if is_in_background {
        long(py, |_| panic!("on request"))
    } else {
        detached(py, || panic!("on request"))
    }
}
