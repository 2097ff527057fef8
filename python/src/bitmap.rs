//! A compressed set of integers.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use arrow_array::Int64Array;
use ewah::bitmap::Format;
use ewah::{Content, ErrorCategory, Target, Value};
use pyo3::prelude::*;

use crate::error::{Failure, Result, parse};
use crate::table::Table;
use crate::work::{detached, guarded, lock, quick};
use crate::{many, value};

type Set = Arc<ewah::Bitmap>;

/// Work is done on a snapshot, without the lock. A change copies the set only if one is about.
#[pyclass(frozen, module = "pyewah._core")]
pub struct Bitmap(Mutex<Set>);

impl From<ewah::Bitmap> for Bitmap {
    fn from(set: ewah::Bitmap) -> Self {
        Self(Mutex::new(set.into()))
    }
}

impl Bitmap {
    pub fn snapshot(&self) -> Set {
        Arc::clone(&lock(&self.0))
    }
}

#[pymethods]
impl Bitmap {
    #[new]
    fn new(members: &Bound<'_, PyAny>) -> Result<Self> {
        let positions = many::collect(members, |member| position(member).map(Some))?;
        detached(members.py(), || Ok(ewah::Bitmap::try_from_iter(positions)?.into()))
    }

    #[staticmethod]
    fn of_range(py: Python<'_>, first: u64, last: u64, step: usize) -> Result<Self> {
        quick(py, |cancellation| {
            let mut set = ewah::Bitmap::new();
            if step == 1 {
                set.try_insert_range(first..=last)?;
                return Ok(set.into());
            }
            for (count, member) in (first..=last).step_by(step).enumerate() {
                if count.is_multiple_of(1 << 16) {
                    cancellation.check()?;
                }
                set.try_insert(member)?;
            }
            Ok(set.into())
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], format: &str) -> Result<Self> {
        detached(py, || Ok(ewah::Bitmap::read_whole(data, parse("format", format)?)?.into()))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, format: &str) -> Result<Self> {
        detached(py, || {
            let format = parse("format", format)?;
            let file =
                File::open(&path).map_err(|it| Failure::at(&path, ErrorCategory::Io, &it))?;
            let set = ewah::Bitmap::read_whole(BufReader::new(file), format);
            Ok(set.map_err(|error| Failure::at(&path, error.category(), &error))?.into())
        })
    }

    #[staticmethod]
    fn at_least(py: Python<'_>, threshold: usize, sets: Vec<Bound<'_, Self>>) -> Result<Self> {
        let sets = snapshots(&sets);
        detached(py, || Ok(ewah::Bitmap::at_least(threshold, sets.iter().map(Arc::as_ref)).into()))
    }

    fn to_bytes(&self, py: Python<'_>, format: &str) -> Result<Vec<u8>> {
        let set = self.snapshot();
        detached(py, || {
            let encoded = set.encode(parse("format", format)?)?;
            let mut bytes = room_for(encoded.size_in_bytes())?;
            encoded.write_to(&mut bytes)?;
            Ok(bytes)
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf, format: &str, force: bool) -> Result {
        let (set, format): (_, Format) = (self.snapshot(), parse("format", format)?);
        detached(py, || {
            Target::new(&path, Content::Bitmap(format)).force(force).check()?;
            Ok(set.encode(format)?.save(&path)?)
        })
    }

    fn to_table(&self, py: Python<'_>) -> Result<Table> {
        let set = self.snapshot();
        detached(py, || {
            let mut members = room_for(set.len())?;
            set.iter().for_each(|member| members.push(member.cast_signed()));
            Table::of_column("id", Arc::new(Int64Array::from(members)))
        })
    }

    fn copy(&self) -> Self {
        Self(Mutex::new(self.snapshot()))
    }

    fn len(&self) -> u64 {
        self.snapshot().len()
    }

    fn size_in_bytes(&self) -> usize {
        self.snapshot().size_in_bytes()
    }

    fn contains(&self, position: u64) -> bool {
        self.snapshot().contains(position)
    }

    fn min(&self) -> Option<u64> {
        ewah::Bitmap::min(&self.snapshot())
    }

    fn max(&self) -> Option<u64> {
        ewah::Bitmap::max(&self.snapshot())
    }

    fn rank(&self, position: u64) -> u64 {
        self.snapshot().rank(position)
    }

    fn select(&self, rank: u64) -> Option<u64> {
        self.snapshot().select(rank)
    }

    /// Up to `most` members from `start` on, or else backward from just below it.
    fn members_from(&self, start: u64, most: usize, is_backward: bool) -> Vec<u64> {
        let set = self.snapshot();
        if is_backward {
            set.range(..start).rev().take(most).collect()
        } else {
            set.range(start..).take(most).collect()
        }
    }

    /// Up to `most` runs from `start` on, each with the position after its last.
    fn ranges_from(&self, start: u64, most: usize) -> Vec<(u64, u64)> {
        let set = self.snapshot();
        let mut ranges = set.ranges();
        ranges.advance_to(start);
        ranges.take(most).map(|range| (*range.start(), range.end() + 1)).collect()
    }

    fn add(&self, member: &Bound<'_, PyAny>) -> Result {
        let position = position(value::read(member)?)?;
        guarded(|| Ok(Arc::make_mut(&mut lock(&self.0)).try_insert(position).map(drop)?))
    }

    fn discard(&self, position: u64) {
        Arc::make_mut(&mut lock(&self.0)).remove(position);
    }

    fn combine(
        &self,
        py: Python<'_>,
        operator: &str,
        others: Vec<Bound<'_, Self>>,
    ) -> Result<Self> {
        let (first, others) = (self.snapshot(), snapshots(&others));
        detached(py, || Ok(combined(operator, &first, &others).into()))
    }

    /// It keeps the GIL, so that no other thread's change is lost.
    fn combine_in_place(&self, operator: &str, others: Vec<Bound<'_, Self>>) -> Result {
        let result = guarded(|| Ok(combined(operator, &self.snapshot(), &snapshots(&others))))?;
        *lock(&self.0) = result.into();
        Ok(())
    }

    fn intersection_len(&self, py: Python<'_>, other: &Self) -> Result<u64> {
        let (ours, theirs) = (self.snapshot(), other.snapshot());
        detached(py, || Ok(ours.intersection_len(&theirs)))
    }

    fn is_disjoint(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        let (ours, theirs) = (self.snapshot(), other.snapshot());
        detached(py, || Ok(ours.is_disjoint(&theirs)))
    }

    fn is_subset(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        let (ours, theirs) = (self.snapshot(), other.snapshot());
        detached(py, || Ok(ours.is_subset(&theirs)))
    }

    fn shift_up(&self, py: Python<'_>, amount: u64) -> Result<Self> {
        let set = self.snapshot();
        detached(py, || Ok(set.try_shl(amount)?.into()))
    }

    fn shift_down(&self, py: Python<'_>, amount: u64) -> Result<Self> {
        let set = self.snapshot();
        detached(py, || Ok((&*set >> amount).into()))
    }
}

fn snapshots(sets: &[Bound<'_, Bitmap>]) -> Vec<Set> {
    sets.iter().map(|set| set.get().snapshot()).collect()
}

fn combined(operator: &str, first: &Set, others: &[Set]) -> ewah::Bitmap {
    let sets = [first].into_iter().chain(others).map(Arc::as_ref);
    match operator {
        "&" => ewah::Bitmap::intersection_all(sets),
        "|" => ewah::Bitmap::union_all(sets),
        "^" => ewah::Bitmap::symmetric_difference_all(sets),
        _ => ewah::Bitmap::difference_all(sets),
    }
}

fn position(member: Option<Value>) -> Result<u64> {
    let member = member.ok_or_else(|| Failure::data("a member is missing; drop the nulls"))?;
    match value::integer(&member) {
        Some(..0) => {
            Err(Failure::data(format!("a bitmap holds no negative integer such as {member}")))
        }
        Some(integer) => u64::try_from(integer).map_err(|_| {
            Failure::limit(format!("a bitmap holds only integers below 2**53, not {member}"))
        }),
        None => Err(Failure::wrong_type(format!(
            "a bitmap holds integers, not {:?}",
            member.to_string()
        ))),
    }
}

/// A few bytes of a set can stand for more members than any memory holds.
fn room_for<T>(len: u64) -> Result<Vec<T>> {
    let mut room = Vec::new();
    let reserved = room.try_reserve_exact(len.try_into().unwrap_or(usize::MAX));
    reserved
        .map(|()| room)
        .map_err(|_| Failure::limit("the members do not fit in memory in that form"))
}
