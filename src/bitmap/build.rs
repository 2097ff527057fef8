//! Adding many members at once.

use super::counts::Counts;
use super::kernels::BLOCK;
use super::{AppendError, Bitmap, PositionTooLarge, Writer};

impl Bitmap {
    /// As `collect`, for positions that may be too large.
    pub fn try_from_iter(
        positions: impl IntoIterator<Item = u64>,
    ) -> Result<Self, PositionTooLarge> {
        let mut bitmap = Self::new();
        bitmap.try_extend(positions)?;
        Ok(bitmap)
    }

    /// As `extend`, for positions that may be too large. Those before a refused one are added.
    pub fn try_extend(
        &mut self,
        positions: impl IntoIterator<Item = u64>,
    ) -> Result<(), PositionTooLarge> {
        self.extend_until_error(positions.into_iter().map(PositionTooLarge::check))
    }

    /// Builds a set from strictly ascending positions, and refuses any others. Linear time.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// assert_eq!(Bitmap::from_sorted_iter([2, 5]), Ok(Bitmap::from([2, 5])));
    /// assert!(Bitmap::from_sorted_iter([5, 2]).is_err());
    /// ```
    pub fn from_sorted_iter(positions: impl IntoIterator<Item = u64>) -> Result<Self, AppendError> {
        let mut bitmap = Self::new();
        bitmap.append(positions)?;
        Ok(bitmap)
    }

    /// Adds strictly ascending positions above the largest member, and returns how many they were.
    /// Those before a refused one are added. Linear in their number.
    pub fn append(&mut self, positions: impl IntoIterator<Item = u64>) -> Result<u64, AppendError> {
        let (mut max, mut appended) = (self.max(), 0);
        self.extend_until_error(positions.into_iter().map(|position| {
            appended += 1;
            check_above(max.replace(position), position)
        }))?;
        Ok(appended)
    }

    /// Adds a position above the largest member, and refuses any other. Never rewrites the bitmap.
    pub fn try_push(&mut self, position: u64) -> Result<(), AppendError> {
        self.insert(check_above(self.max(), position)?);
        Ok(())
    }

    /// Reads uncompressed bits: bit `b` of `bytes[i]`, from the lowest up, is position
    /// `offset + 8 * i + b`. Linear time.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// assert_eq!(Bitmap::from_lsb0_bytes(100, &[0b101, 1]), Ok(Bitmap::from([100, 102, 108])));
    /// ```
    pub fn from_lsb0_bytes(offset: u64, bytes: &[u8]) -> Result<Self, PositionTooLarge> {
        let mut writer = Writer::default();
        for bytes in bytes.chunks(BLOCK * 8) {
            let mut block = [0_u64; BLOCK];
            bytemuck::bytes_of_mut(&mut block)[..bytes.len()].copy_from_slice(bytes);
            writer.push_words(&block);
        }
        if offset == 0 { Ok(writer.finish()) } else { writer.finish().try_shl(offset) }
    }

    fn extend_until_error<E>(
        &mut self,
        positions: impl Iterator<Item = Result<u64, E>>,
    ) -> Result<(), E> {
        let mut outcome = Ok(());
        self.extend(
            positions.map_while(|position| position.map_err(|error| outcome = Err(error)).ok()),
        );
        outcome
    }

    /// Appends positions until one goes back to an earlier word, and returns that one.
    #[inline]
    fn append_ascending(&mut self, positions: &mut impl Iterator<Item = u64>) -> Option<u64> {
        let mut first = positions.next()?;
        while first / 64 + 1 == self.directory.coverage {
            self.insert(first);
            first = positions.next()?;
        }
        let (mut word, mut bits) = (first / 64, 1 << (first % 64));
        if word < self.directory.coverage {
            return Some(first);
        }
        self.directory.counts = Counts::default();
        loop {
            let next = positions.find(|position| {
                let elsewhere = position / 64 != word;
                if !elsewhere {
                    bits |= 1 << (position % 64);
                }
                elsewhere
            });
            PositionTooLarge::assert(word * 64 + u64::from(u64::trailing_zeros(bits)));
            self.append_word(word, bits);
            match next {
                Some(position) if position / 64 > word => {
                    (word, bits) = (position / 64, 1 << (position % 64));
                }
                _ => return next,
            }
        }
    }
}

/// Takes positions in any order: ascending ones in linear time, others in the time of sorting them
/// plus one rewrite of the bitmap. Panics on a position that is not below [`Bitmap::LIMIT`], which
/// [`Bitmap::try_extend`] does not.
impl Extend<u64> for Bitmap {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, positions: I) {
        let mut positions = positions.into_iter();
        let Some(stray) = self.append_ascending(&mut positions) else { return };
        let mut rest: Vec<u64> = positions.chain([stray]).collect();
        rest.sort_unstable();
        let mut sorted = Self::new();
        sorted.append_ascending(&mut rest.into_iter());
        *self |= sorted;
    }
}

impl<'a> Extend<&'a u64> for Bitmap {
    fn extend<I: IntoIterator<Item = &'a u64>>(&mut self, positions: I) {
        self.extend(positions.into_iter().copied());
    }
}

/// Takes positions in any order, as `extend` does.
impl<T> FromIterator<T> for Bitmap
where
    Self: Extend<T>,
{
    fn from_iter<I: IntoIterator<Item = T>>(positions: I) -> Self {
        let mut bitmap = Self::new();
        bitmap.extend(positions);
        bitmap
    }
}

impl<const N: usize> From<[u64; N]> for Bitmap {
    fn from(positions: [u64; N]) -> Self {
        positions.into_iter().collect()
    }
}

#[inline]
fn check_above(max: Option<u64>, position: u64) -> Result<u64, AppendError> {
    match max {
        Some(max) if position <= max => Err(AppendError::OutOfOrder { position, max }),
        _ => Ok(PositionTooLarge::check(position)?),
    }
}
