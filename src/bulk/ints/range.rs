//! The ranges that all integers are partitioned into, and what each keeps of them.

use std::sync::Mutex;

use super::answer::Answers;
use super::counters::Counters;
use super::list::List;
use super::pages::{Grant, Pool};
use crate::bulk::question::Question;
use crate::bulk::spill::Chain;
use crate::bulk::{BulkError, lock};

/// Two-bit counters for a narrow range take 4 MiB, which a cache can hold.
const NARROW_BITS: u32 = 24;
const NARROW_SPAN: u64 = 1 << NARROW_BITS;
const NARROW_RANGES: usize = 1 << (32 - NARROW_BITS);

/// A list holds this many pages at most while it is turned into counters, outside the budget.
pub(super) const MOST_PAGES_CONVERTED: usize = 256;

/// The negative integers, the narrow ranges up to 2^32, and two ranges above. None is wider than
/// 2^63, which leaves each entry a bit for its side.
pub(super) const RANGES: usize = NARROW_RANGES + 3;

/// The range of an integer and its offset there, if it is a signed or an unsigned 64-bit one.
#[inline(always)]
pub(super) fn locate(integer: i128) -> Option<(usize, u64)> {
    let range = match integer {
        0..0x1_0000_0000 => 1 + (integer >> NARROW_BITS) as usize,
        -0x8000_0000_0000_0000..0 => 0,
        0x1_0000_0000..0x8000_0000_0000_0000 => RANGES - 2,
        0x8000_0000_0000_0000..=0xffff_ffff_ffff_ffff => RANGES - 1,
        _ => return None,
    };
    Some((range, (integer - base(range)) as u64))
}

/// The integer at offset 0.
#[inline(always)]
pub(super) fn base(range: usize) -> i128 {
    match range {
        0 => i64::MIN.into(),
        1..=NARROW_RANGES => ((range - 1) as i128) << NARROW_BITS,
        _ => ((range - (RANGES - 2)) as i128) << 63,
    }
}

pub(super) enum Range<'a> {
    Wide(List<'a, u64>),
    /// While it has few entries, a list takes less than counters.
    Narrow(List<'a, u32>),
    Counted(Counters<'a>, Grant<'a>),
}

impl<'a> Range<'a> {
    pub(super) fn new(
        range: usize,
        pool: &'a Pool<'a>,
        chain: Chain<'a>,
        question: Question,
    ) -> Self {
        match range {
            1..=NARROW_RANGES => Self::Narrow(List::new(pool, chain, question)),
            _ => Self::Wide(List::new(pool, chain, question)),
        }
    }

    /// `converting` lets only one range at a time hold both its list and its counters.
    pub(super) fn add_all(
        &mut self,
        entries: &[u64],
        question: Question,
        converting: &Mutex<()>,
    ) -> Result<(), BulkError> {
        if let Self::Narrow(list) = self {
            let pages = Counters::pages_for(NARROW_SPAN, question) as usize;
            let most_pages = pages.min(MOST_PAGES_CONVERTED);
            let is_due = list.outgrows(most_pages, entries.len()) && !list.outgrows(most_pages, 0);
            if is_due && list.grant.raise_to(pages) {
                let (_alone, pool) = (lock(converting), list.grant.pool);
                let mut counters = Counters::new(pool, 0, NARROW_SPAN, question);
                list.count_into(&mut counters)?;
                *self =
                    Self::Counted(counters, std::mem::replace(&mut list.grant, pool.empty_grant()));
            }
        }
        match self {
            Self::Wide(list) => {
                for &entry in entries {
                    list.push(entry)?;
                }
            }
            Self::Narrow(list) => {
                for &entry in entries {
                    list.push(entry as u32)?;
                }
            }
            Self::Counted(counters, _) => counters.add_all(entries),
        }
        Ok(())
    }

    /// The bytes that are still to be counted.
    pub(super) fn listed_bytes(&self) -> u64 {
        match self {
            Self::Wide(list) => list.bytes(),
            Self::Narrow(list) => list.bytes(),
            Self::Counted(..) => 0,
        }
    }

    /// Gives `accept` the offsets that answer the question, in ascending order.
    pub(super) fn answer(
        self,
        answers: &Answers<'a>,
        mut accept: impl FnMut(u64) -> Result<(), BulkError>,
    ) -> Result<(), BulkError> {
        match self {
            Self::Wide(list) => answers.of(list, &mut accept),
            Self::Narrow(list) => answers.of(list, &mut accept),
            Self::Counted(counters, _grant) => counters.for_each_answer(accept),
        }
    }
}
