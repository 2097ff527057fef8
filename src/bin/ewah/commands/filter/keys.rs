//! A file of keys, one a line.

use std::io::{self, Read, Seek};

use ewah::filter::{AnyFilter, Filter};
use ewah::{LineBatch, Lines, Source};

use crate::failure::{Failure, FilterFailure, Result};
use crate::input::Input;
use crate::output::{self, counted};

pub struct Keys<'a> {
    input: &'a Input,
    lines: Lines<Box<dyn Read + Send>>,
}

impl<'a> Keys<'a> {
    pub fn open(input: &'a Input) -> Result<Self> {
        Self::of(input, input.source()?)
    }

    /// The keys and their number. A pipe is copied to a temporary file, to be read twice.
    pub fn open_counted(input: &'a Input) -> Result<(Self, u64)> {
        if input.path().is_some_and(|path| path.is_file() || path.is_dir()) {
            let count = Self::open(input)?.count()?;
            return Ok((Self::open(input)?, count));
        }
        let mut pipe = input.open()?;
        let copy = tempfile::tempfile().and_then(|mut copy| {
            io::copy(&mut pipe, &mut copy)?;
            Ok(copy)
        });
        let mut copy = copy.map_err(|error| Failure::at(input, FilterFailure::Uncounted(error)))?;
        let mut from_start = || {
            copy.rewind()?;
            Self::of(input, Source::reader(input.to_string(), copy.try_clone()?))
        };
        let count = from_start()?.count()?;
        Ok((from_start()?, count))
    }

    fn of(input: &'a Input, source: Source<'static>) -> Result<Self> {
        Ok(Self { input, lines: source.lines().map_err(|error| Failure::at(input, error))? })
    }

    pub fn next_batch(&mut self) -> Result<Option<LineBatch<'_>>> {
        self.lines.next_batch().map_err(|error| Failure::at(self.input, Failure::Lines(error)))
    }

    fn count(mut self) -> Result<u64> {
        let mut count = 0;
        while let Some(batch) = self.next_batch()? {
            count += batch.iter().count() as u64;
        }
        Ok(count)
    }

    /// Adds them all, and warns if that takes the filter past its capacity.
    pub fn add_to(mut self, filter: &mut AnyFilter) -> Result {
        let input = self.input;
        while let Some(batch) = self.next_batch()? {
            filter.insert_all(batch.iter()).map_err(|refused| {
                let line = batch.first_line() + refused.accepted;
                Failure::at(format!("{input}, line {line}"), refused.cause)
            })?;
        }
        // A Bloom filter cannot count a key that it already claims, so its count alone may be late.
        let current_rate = filter.current_rate();
        if filter.len() > filter.capacity() || current_rate > filter.rate() {
            output::note(format_args!(
                "warning: the filter is past its capacity of {}, at a false-positive rate of \
                 {current_rate:.2e} where {:e} was asked; build it again with a larger --capacity",
                counted(filter.capacity(), "key"),
                filter.rate(),
            ));
        }
        Ok(())
    }
}
