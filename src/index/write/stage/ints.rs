//! A list of `u32` that takes only the memory its values need.

use crate::sys::pages::{collect_huge, prefer_huge_pages};

/// Starts as a count and widens as values demand, so row numbers and a few distinct codes are cheap.
#[derive(Clone)]
pub(crate) enum Ints {
    /// 0, 1, 2 and so on, this many times.
    Counting(u32),
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    Words(Vec<u32>),
}

impl Default for Ints {
    fn default() -> Self {
        Self::Counting(0)
    }
}

impl Ints {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Counting(len) => *len as usize,
            Self::Bytes(values) => values.len(),
            Self::Shorts(values) => values.len(),
            Self::Words(values) => values.len(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, place: usize) -> u32 {
        match self {
            Self::Counting(_) => place as u32,
            Self::Bytes(values) => values[place].into(),
            Self::Shorts(values) => values[place].into(),
            Self::Words(values) => values[place],
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, value: u32) {
        match self {
            Self::Counting(len) if *len == value && value < u32::MAX => *len += 1,
            Self::Bytes(values) if value <= u8::MAX.into() => values.push(value as u8),
            Self::Shorts(values) if value <= u16::MAX.into() => values.push(value as u16),
            Self::Words(values) => with_room(values, 1).push(value),
            _ => self.widen_and_push(value),
        }
    }

    /// Chooses the width once for all of `more`.
    pub(crate) fn extend_from_slice(&mut self, more: &[u32]) {
        let bits = more.iter().fold(0, |bits, value| bits | value);
        match self {
            Self::Bytes(values) if bits <= u8::MAX.into() => {
                values.extend(more.iter().map(|&value| value as u8));
            }
            Self::Shorts(values) if bits <= u16::MAX.into() => {
                values.extend(more.iter().map(|&value| value as u16));
            }
            Self::Words(values) => with_room(values, more.len()).extend_from_slice(more),
            _ => more.iter().for_each(|&value| self.push(value)),
        }
    }

    /// Appends consecutive values, at no cost while the list is still counting.
    pub(crate) fn push_range(&mut self, values: std::ops::Range<u32>) {
        match self {
            Self::Counting(len) if *len == values.start => *len = values.end.max(*len),
            _ => values.for_each(|value| self.push(value)),
        }
    }

    /// Fills `out` with the values from `start` on.
    pub(crate) fn read(&self, start: usize, out: &mut [u32]) {
        fn fill(out: &mut [u32], values: impl Iterator<Item = impl Into<u32>>) {
            out.iter_mut().zip(values).for_each(|(out, value)| *out = value.into());
        }
        match self {
            Self::Counting(len) => fill(out, start as u32..*len),
            Self::Bytes(values) => fill(out, values[start..].iter().copied()),
            Self::Shorts(values) => fill(out, values[start..].iter().copied()),
            Self::Words(values) => fill(out, values[start..].iter().copied()),
        }
    }

    /// The values at these positions.
    pub(crate) fn gathered(&self, positions: &[u32]) -> Self {
        fn gather<T: Copy>(values: &[T], positions: &[u32]) -> Vec<T> {
            collect_huge(positions.iter().map(|&position| values[position as usize]))
        }
        match self {
            Self::Counting(_) => Self::Words(positions.to_vec()),
            Self::Bytes(values) => Self::Bytes(gather(values, positions)),
            Self::Shorts(values) => Self::Shorts(gather(values, positions)),
            Self::Words(values) => Self::Words(gather(values, positions)),
        }
    }

    /// The values, each moved to its position in `places`. Where those fill a few stretches in
    /// turn, that misses the cache far less than gathering does.
    pub(crate) fn scattered(&self, places: &[u32]) -> Self {
        fn scatter<T: Copy + Default>(values: impl Iterator<Item = T>, places: &[u32]) -> Vec<T> {
            let mut moved = vec![T::default(); places.len()];
            for (value, &place) in values.zip(places) {
                moved[place as usize] = value;
            }
            moved
        }
        match self {
            Self::Counting(len) => Self::Words(scatter(0..*len, places)),
            Self::Bytes(values) => Self::Bytes(scatter(values.iter().copied(), places)),
            Self::Shorts(values) => Self::Shorts(scatter(values.iter().copied(), places)),
            Self::Words(values) => Self::Words(scatter(values.iter().copied(), places)),
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        (0..self.len()).map(|place| self.get(place))
    }

    #[cold]
    fn widen_and_push(&mut self, value: u32) {
        let values = self.iter().chain([value]);
        *self = match values.clone().max() {
            Some(0..=0xff) => Self::Bytes(values.map(|value| value as u8).collect()),
            Some(0..=0xffff) => Self::Shorts(values.map(|value| value as u16).collect()),
            _ => Self::Words(values.collect()),
        };
    }
}

/// A long list is later read at random, which is much quicker in huge pages.
#[inline]
fn with_room(values: &mut Vec<u32>, more: usize) -> &mut Vec<u32> {
    if values.capacity() - values.len() < more {
        values.reserve(more);
        prefer_huge_pages(values);
    }
    values
}

impl FromIterator<u32> for Ints {
    fn from_iter<I: IntoIterator<Item = u32>>(values: I) -> Self {
        let mut ints = Self::default();
        values.into_iter().for_each(|value| ints.push(value));
        ints
    }
}
