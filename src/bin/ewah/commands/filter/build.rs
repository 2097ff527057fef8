use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ewah::FileKind;
use ewah::filter::{AnyFilter, CounterWidth, CountingBloomFilter, Filter, FilterKind};

use super::keys::Keys;
use crate::failure::{Result, Usage};
use crate::input::Input;
use crate::output::{self, counted};
use crate::{destination, index_file, quantities};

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
}

fn kinds() -> impl TypedValueParser<Value = FilterKind> {
    let kinds = || FilterKind::ALL.iter().copied();
    PossibleValuesParser::new(kinds().map(FilterKind::name))
        .map(move |name| kinds().find(|kind| kind.name() == name).expect("clap checked the name"))
}

/// Refuses to write over a data file or an index. A damaged filter is known by its name.
fn check_replaceable(path: &Path) -> Result {
    let input = Input::File(path.to_owned());
    let is_other = |opened: index_file::Opened<'_>| match opened.kind {
        Some(kind) => kind != FileKind::Filter,
        None => opened.is_data && path.extension().is_none_or(|extension| extension != "ewf"),
    };
    if path.is_file() && index_file::open(&input).is_ok_and(is_other) {
        return Err(Usage::OutputIsNoFilter(input.to_string()).into());
    }
    Ok(())
}

impl Build {
    pub fn run(self) -> Result {
        destination::check_is_new_file(&self.output, [&self.keys])?;
        check_replaceable(&self.output)?;
        if self.wide_counters && self.kind != FilterKind::Counting {
            return Err(Usage::NoCounters.into());
        }
        let (keys, capacity) = match self.capacity {
            Some(capacity) => (Keys::open(&self.keys)?, capacity),
            None => Keys::open_counted(&self.keys)?,
        };
        let Self { kind, rate, seed, .. } = self;
        let mut filter = if self.wide_counters {
            let filter = CountingBloomFilter::with_seed(capacity, rate, CounterWidth::Eight, seed);
            AnyFilter::Counting(filter?)
        } else {
            AnyFilter::with_seed(kind, capacity, rate, seed)?
        };
        keys.add_to(&mut filter)?;
        filter.save(&self.output)?;
        output::note(format_args!(
            "{}: a {kind} filter for {}, {}",
            self.output.display(),
            counted(filter.capacity(), "key"),
            output::size(filter.size_in_bytes() as u64),
        ));
        Ok(())
    }
}
