//! A file of keys, one a line.

use std::io::Read;

use ewah::filter::{AnyFilter, Filter};
use ewah::{LineBatch, Lines, Source};

use crate::cli::failure::{Failure, FilterFailure, Result};
use crate::cli::input::Input;
use crate::cli::output::{self, counted};

#[derive(clap::Args)]
pub struct Overfill {
    /// Take keys past the capacity, even if the false-positive rate is then higher than was asked
    #[arg(long)]
    overfill: bool,
}

pub struct Keys<'a> {
    input: &'a Input,
    lines: Lines<Box<dyn Read + Send + 'a>>,
}

impl<'a> Keys<'a> {
    pub fn open(input: &'a Input) -> Result<Self> {
        Self::of(input, input.source()?)
    }

    /// `source` has the bytes of `input`.
    pub fn of(input: &'a Input, source: Source<'a>) -> Result<Self> {
        Ok(Self { input, lines: source.lines().map_err(|error| Failure::at(input, error))? })
    }

    pub fn next_batch(&mut self) -> Result<Option<LineBatch<'_>>> {
        self.lines.next_batch().map_err(|error| Failure::at(self.input, Failure::Lines(error)))
    }

    pub fn count(mut self) -> Result<u64> {
        let mut count = 0;
        while let Some(batch) = self.next_batch()? {
            count += batch.iter().count() as u64;
        }
        Ok(count)
    }

    /// Adds them all, and gives their number. It fails if the filter then no longer keeps its rate.
    pub fn add_to(mut self, filter: &mut AnyFilter, overfill: &Overfill) -> Result<u64> {
        let (input, before, mut added) = (self.input, filter.len(), 0);
        while let Some(batch) = self.next_batch()? {
            filter.insert_all(batch.iter().inspect(|_| added += 1)).map_err(|refused| {
                let line = batch.first_line() + refused.accepted;
                Failure::at(format!("{input}, line {line}"), refused.cause)
            })?;
        }
        // A Bloom filter cannot count a key that it already claims, so its own count may be late.
        let (capacity, asked, reached) = (filter.capacity(), filter.rate(), filter.current_rate());
        if before + added > capacity && reached > asked && !overfill.overfill {
            return Err(Failure::at(input, FilterFailure::Overfull { capacity, asked, reached }));
        }
        if filter.len() > capacity || reached > asked {
            output::note(format_args!(
                "warning: the filter is past its capacity of {}, at a false-positive rate of \
                 {reached:.2e} where {asked:e} was asked; build it again with a larger --capacity",
                counted(capacity, "key"),
            ));
        }
        Ok(added)
    }
}
