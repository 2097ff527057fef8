use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ewah::Content;
use ewah::filter::{AnyFilter, CounterWidth, CountingBloomFilter, Filter, FilterKind};

use super::keys::{Keys, Overfill};
use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::output::{self, counted};
use crate::cli::quantities;
use crate::cli::reread::Rereadable;
use crate::cli::saving::{Force, Saving};

/// Build a filter from one key a line
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah filter build nicknames.txt -o nicknames.ewf --kind cuckoo --rate 0.001 --capacity 5000000")]
pub struct Build {
    /// One key a line; `-` is standard input
    keys: Input,
    /// The filter to write; one that exists is replaced only on success
    #[arg(short, long, value_name = "FILTER")]
    output: PathBuf,
    /// `scalable` grows; `counting` and `cuckoo` can remove keys
    #[arg(long, default_value = "bloom", value_parser = kinds())]
    kind: FilterKind,
    /// The share of absent keys that may be reported as present
    #[arg(long, value_name = "P", default_value = "0.01")]
    #[arg(value_parser = quantities::rate, allow_negative_numbers = true)]
    rate: f64,
    /// The most keys that it will hold [default: the number of lines in KEYS]
    #[arg(long, value_name = "N")]
    capacity: Option<u64>,
    /// The seed of the hash function; keep it secret if strangers choose the keys
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Give a counting filter counters of 8 bits, not 4
    #[arg(long)]
    wide_counters: bool,
    #[command(flatten)]
    overfill: Overfill,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    saving: Saving,
}

fn kinds() -> impl TypedValueParser<Value = FilterKind> {
    let kinds = || FilterKind::ALL.iter().copied();
    PossibleValuesParser::new(kinds().map(FilterKind::name))
        .map(move |name| kinds().find(|kind| kind.name() == name).expect("clap checked the name"))
}

impl Build {
    pub fn run(self) -> Result {
        self.force.check(&self.output, Content::Filter, [&self.keys])?;
        if self.wide_counters && self.kind != FilterKind::Counting {
            return Err(Usage::NoCounters.into());
        }
        let mut input = Rereadable::open(&self.keys, self.capacity.is_none())?;
        let capacity = match self.capacity {
            Some(capacity) => capacity,
            None => Keys::of(&self.keys, input.source()?)?.count()?,
        };
        let keys = Keys::of(&self.keys, input.source()?)?;
        let Self { kind, rate, seed, .. } = self;
        let mut filter = if self.wide_counters {
            let filter = CountingBloomFilter::with_seed(capacity, rate, CounterWidth::Eight, seed);
            AnyFilter::Counting(filter?)
        } else {
            AnyFilter::with_seed(kind, capacity, rate, seed)?
        };
        keys.add_to(&mut filter, &self.overfill)?;
        let filter = self.saving.filter(&self.output, || Ok(filter))?;
        self.saving.report(
            &self.output,
            format_args!(
                "a {kind} filter for {}, {}",
                counted(filter.capacity(), "key"),
                output::size(filter.size_in_bytes() as u64),
            ),
        );
        Ok(())
    }
}
