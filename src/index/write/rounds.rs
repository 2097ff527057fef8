//! Makes the parts of a dataset a few at a time, so that memory stays at a few parts.

use std::convert::Infallible;

use crate::FileError;
use crate::index::{IndexError, TagIndex, across};
use crate::sys::threads;

/// `make` of each of `parts`, in order. `prepare` gives it its input, on this thread and in order.
///
/// The error is the one that a single index would give.
pub(crate) fn make_parts<I: Send, R: Send>(
    parts: &[usize],
    mut prepare: impl FnMut(usize) -> Result<I, IndexError>,
    make: impl Fn(usize, I) -> Result<R, IndexError> + Sync,
) -> Result<Vec<R>, IndexError> {
    let (mut made, mut fault) = (Vec::new(), None::<IndexError>);
    for round in parts.chunks(threads::count()) {
        let inputs = round.iter().map(|&part| Ok((part, prepare(part)?)));
        let inputs = inputs.collect::<Result<Vec<_>, IndexError>>()?;
        let Ok(outcomes) = across(inputs, |(part, input)| Ok::<_, Infallible>(make(part, input)));
        for outcome in outcomes {
            match (outcome, fault.take()) {
                (Ok(part), earlier) => {
                    made.push(part);
                    fault = earlier;
                }
                (Err(error), Some(earlier)) => fault = Some(earlier.joined(error)),
                (Err(error), None) => fault = Some(error),
            }
        }
        if fault.as_ref().is_some_and(|error| !error.awaits_other_parts()) {
            break;
        }
    }
    fault.map_or(Ok(made), Err)
}

/// Calls `make` with `template`, and again with a wider one for as long as that mends its error.
/// Only the values can tell that a column of decimals must become one of floats.
pub(crate) fn with_widest<R>(
    mut template: TagIndex,
    mut make: impl FnMut(&TagIndex) -> Result<R, IndexError>,
) -> Result<(TagIndex, R), IndexError> {
    loop {
        match make(&template) {
            Ok(made) => return Ok((template, made)),
            Err(error) => template = template.widened_for(&error)?.ok_or(error)?,
        }
    }
}

/// Whether `test` holds for any of `items`. It stops at the first.
pub(crate) fn any<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool, FileError>,
) -> Result<bool, FileError> {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}
