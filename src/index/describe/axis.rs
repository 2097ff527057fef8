//! One attribute of a facet: which members fall into which of its bins.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::HashMap;

use super::bins::{Bin, Bins};
use crate::index::eval::{Mask, Node, threads_for};
use crate::index::layout::{Dictionary, IndexFile};
use crate::index::plan::{Content, Field, Numbers};
use crate::index::{Cancellation, Cancelled, IndexError, QueryProblem};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use crate::value::{Shape, Step};
use crate::{FileError, TimeZone};

/// Names a bin of one axis. Keys sort as the bins' values do.
pub(super) type Key = i64;

pub(super) struct Axis<'a> {
    pub(super) file: &'a IndexFile,
    pub(super) name: &'a str,
    has_offsets: bool,
    /// Whether no row is in two bins.
    pub(super) is_one_valued: bool,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    Numbers(Numbers<'a>, Bins),
    /// A key is a position in the dictionary.
    Values(Dictionary<'a>),
    /// A list of integers or dates with a step: each bin's key, and the positions of its items.
    Ranges(Dictionary<'a>, Bins, Vec<(Key, Range<u64>)>),
}

impl<'a> Axis<'a> {
    /// A bin for each value.
    pub(super) fn plain(
        file: &'a IndexFile,
        field: Field<'a>,
        cancellation: &Cancellation,
    ) -> Result<Self, IndexError> {
        let form = match field.content {
            Content::Values(values) => Form::Values(values),
            Content::Texts(texts) => {
                let check = |step| cancellation.check_at(step).map_err(IndexError::from);
                Form::Values(texts.try_dictionary(file, check)?)
            }
            Content::Numbers(numbers) => {
                let bins = Bins::each_value(numbers.domain);
                Form::Numbers(numbers, bins)
            }
        };
        let is_one_valued = field.shape == Shape::One;
        Ok(Self { file, name: field.name, has_offsets: field.has_offsets, is_one_valued, form })
    }

    /// Groups the values by `step`, and tells whether it suits them.
    pub(super) fn try_step(
        &mut self,
        step: Step,
        zone: Option<&TimeZone>,
    ) -> Result<bool, IndexError> {
        match &mut self.form {
            Form::Numbers(numbers, bins) => {
                let Some(stepped) = Bins::new(numbers.domain, step, zone) else { return Ok(false) };
                if self.has_offsets && zone.is_none() {
                    return Err(QueryProblem::NoTimeZone { attribute: self.name.into() }.into());
                }
                *bins = stepped;
                Ok(true)
            }
            Form::Values(items) | Form::Ranges(items, ..) => {
                let bins = items.domain().and_then(|domain| Bins::new(domain, step, None));
                let Some(bins) = bins else { return Ok(false) };
                let keys = (0..items.len()).map(|position| Ok(bins.of(items.number(position)?)));
                let ranges = spans(&keys.collect::<Result<Vec<_>, FileError>>()?);
                self.form = Form::Ranges(*items, bins, ranges);
                Ok(true)
            }
        }
    }

    /// Whether its sets' lengths are the counts of `members`, so that no set need be read.
    pub(super) fn has_counts_of(&self, members: &Mask) -> bool {
        matches!(self.form, Form::Values(_)) && members.len() == self.file.profiles()
    }

    /// At least as many as there are bins.
    pub(super) fn most_bins(&self) -> u64 {
        match &self.form {
            Form::Numbers(numbers, _) => 2_u64.saturating_pow(numbers.bits.len() as u32),
            Form::Values(values) => values.len(),
            Form::Ranges(.., ranges) => ranges.len() as u64,
        }
    }

    /// Each bin with its rows. This takes [`most_bins`](Self::most_bins) steps.
    pub(super) fn bins(&self) -> Result<Vec<(Key, Node<'a>)>, FileError> {
        match &self.form {
            Form::Numbers(numbers, bins) => {
                let keys = (0..self.most_bins()).map(|stored| bins.of(numbers.scale.key(stored)));
                let rows = |stored: Range<u64>| {
                    Node::and([
                        numbers.present.clone(),
                        numbers.between(stored.start, stored.end - 1),
                    ])
                };
                let spans = spans(&keys.collect::<Vec<_>>()).into_iter();
                Ok(spans.map(|(key, stored)| (key, rows(stored))).collect())
            }
            Form::Values(values) => (0..values.len())
                .map(|position| Ok((position as Key, self.union(values, position..position + 1)?)))
                .collect(),
            Form::Ranges(items, _, ranges) => (ranges.iter())
                .map(|(key, positions)| Ok((*key, self.union(items, positions.clone())?)))
                .collect(),
        }
    }

    /// The bins that hold some of `members`, ascending, with how many. Given `top`, bins that
    /// cannot be among that many largest may be left out.
    pub(super) fn counts(
        &self,
        members: &Mask,
        top: Option<usize>,
        cancellation: &Cancellation,
    ) -> Result<Vec<(Key, u32)>, IndexError> {
        cancellation.check()?;
        let mut counts = match &self.form {
            _ if members.len() == 0 => Vec::new(),
            Form::Numbers(numbers, bins) => count_numbers(numbers, bins, members, cancellation)?,
            Form::Values(values) => self.count_values(values, members, top, cancellation)?,
            Form::Ranges(..) => {
                let mut counts = Vec::new();
                for (key, rows) in self.bins()? {
                    counts.push((key, members.try_narrow(&rows, cancellation)?.len()));
                }
                counts
            }
        };
        counts.retain(|&(_, count)| count > 0);
        counts.sort_by_key(|&(key, _)| key);
        // Each thread has counted the numbers of its own tiles.
        counts.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
        Ok(counts)
    }

    /// Calls `visit` once for each of `members` and each bin that it is in.
    pub(super) fn try_for_each(
        &self,
        members: &Mask,
        cancellation: &Cancellation,
        mut visit: impl FnMut(u32, Key),
    ) -> Result<(), IndexError> {
        match &self.form {
            Form::Numbers(numbers, bins) => {
                let valued = numbers.valued(members, cancellation)?;
                numbers.try_for_each(
                    valued.as_ref().unwrap_or(members),
                    cancellation,
                    |row, stored| visit(row, bins.of(numbers.scale.key(stored))),
                )?;
            }
            Form::Values(values) => {
                for position in 0..values.len() {
                    let set = values.members(position)?;
                    cancellation.check_before_set(position, set.len())?;
                    members.for_each_in(&set.load(self.file)?, |row| visit(row, position as Key));
                }
            }
            Form::Ranges(..) => {
                for (key, rows) in self.bins()? {
                    for row in members.try_narrow(&rows, cancellation)?.rows_after(0) {
                        visit(row, key);
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn label(&self, key: Key) -> Result<Bin, FileError> {
        match &self.form {
            Form::Numbers(numbers, bins) => bins.label(key).ok_or_else(|| numbers.out_of_range()),
            Form::Values(values) => values.value(key as u64).map(Bin::Value),
            Form::Ranges(_, bins, _) => Ok(bins.label(key).expect("the key came from an item")),
        }
    }

    fn union(&self, values: &Dictionary<'a>, positions: Range<u64>) -> Result<Node<'a>, FileError> {
        let rows =
            |position| Ok(Node::set(values.members(position)?.load(self.file)?, self.file.rows()));
        positions.map(rows).collect::<Result<Vec<_>, _>>().map(Node::or)
    }

    fn count_values(
        &self,
        values: &Dictionary<'_>,
        members: &Mask,
        top: Option<usize>,
        cancellation: &Cancellation,
    ) -> Result<Vec<(Key, u32)>, IndexError> {
        let is_everyone = self.has_counts_of(members);
        let batch = (values.len() / 256).clamp(1, 4096);
        let batches = (0..values.len()).step_by(batch as usize);
        let shares = threads::share(threads_for(values.bytes()), batches, |starts| {
            let (mut counts, mut best) = (Vec::new(), BinaryHeap::new());
            for position in starts.flat_map(|start| start..values.len().min(start + batch)) {
                let set = values.members(position)?;
                cancellation.check_before_set(position, set.len())?;
                // A value cannot have more members here than overall, and it loses a tie with an
                // earlier one. So most sets need not be read.
                let to_beat = best.peek().filter(|_| Some(best.len()) == top);
                let to_beat = to_beat.map_or(0, |&Reverse(count)| count);
                let count = match set.len() {
                    len if len <= to_beat => continue,
                    len if is_everyone => len,
                    _ => members.count_in(&set.load(self.file)?),
                };
                if count > to_beat {
                    counts.push((position as Key, count));
                    if let Some(top) = top {
                        best.push(Reverse(count));
                        if best.len() > top {
                            best.pop();
                        }
                    }
                }
            }
            Ok(counts)
        });
        shares.into_iter().collect::<Result<Vec<_>, _>>().map(|shares| shares.concat())
    }
}

fn count_numbers(
    numbers: &Numbers<'_>,
    bins: &Bins,
    members: &Mask,
    cancellation: &Cancellation,
) -> Result<Vec<(Key, u32)>, Cancelled> {
    let valued = numbers.valued(members, cancellation)?;
    let valued = valued.as_ref().unwrap_or(members);
    let most = threads_for(valued.bytes() * numbers.bits.len());
    let by_thread = threads::share(most, valued.filled_tiles(), |tiles| {
        let mut counts = HashMap::<Key, u32>::default();
        for (tile, rows) in tiles {
            cancellation.check()?;
            numbers.slices.tile(tile, Cpu::best()).tally(rows, |stored, count| {
                *counts.entry(bins.of(numbers.scale.key(stored))).or_default() += count;
            });
        }
        Ok(counts)
    });
    let mut all = Vec::new();
    for counts in by_thread {
        all.extend(counts?);
    }
    Ok(all)
}

/// Each run of equal keys, with its positions.
fn spans(keys: &[Key]) -> Vec<(Key, Range<u64>)> {
    let mut end = 0;
    let span = |run: &[Key]| {
        end += run.len() as u64;
        (run[0], end - run.len() as u64..end)
    };
    keys.chunk_by(|a, b| a == b).map(span).collect()
}
