//! Members as `u32`.
//!
//! These are methods and not trait impls: beside `Extend<u32>`, the integers in `(0..10).collect()`
//! would no longer be inferred as `u64`.

use std::borrow::Borrow;
use std::iter::FusedIterator;

use super::{Bitmap, Storage};
use crate::ErrorCategory;

/// A member does not fit a `u32`. See [`Bitmap::iter_u32`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("member {member} does not fit a u32; `iter` gives the members as u64")]
#[non_exhaustive]
pub struct MemberTooLarge {
    /// The largest member.
    pub member: u64,
}

impl MemberTooLarge {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::Limit
    }
}

impl Bitmap {
    /// As `collect`, for `u32` positions or references to them, in any order. It never panics.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let ids: Vec<u32> = vec![7, 3, 500];
    /// let mut bitmap = Bitmap::from_u32s(&ids);
    /// bitmap.extend_u32s(10..12);
    /// assert_eq!(Vec::from_iter(bitmap.iter_u32()?), [3, 7, 10, 11, 500]);
    /// # Ok::<(), ewah::bitmap::MemberTooLarge>(())
    /// ```
    pub fn from_u32s(positions: impl IntoIterator<Item: Borrow<u32>>) -> Self {
        let mut bitmap = Self::new();
        bitmap.extend_u32s(positions);
        bitmap
    }

    /// As `extend`, for `u32` positions or references to them, in any order. It never panics.
    pub fn extend_u32s(&mut self, positions: impl IntoIterator<Item: Borrow<u32>>) {
        self.extend(positions.into_iter().map(|position| u64::from(*position.borrow())));
    }
}

impl<S: Storage> Bitmap<S> {
    /// The members in ascending order, as `u32`.
    ///
    /// # Errors
    ///
    /// If a member does not fit, which is known in constant time.
    pub fn iter_u32(
        &self,
    ) -> Result<impl DoubleEndedIterator<Item = u32> + FusedIterator + Clone, MemberTooLarge> {
        match self.max() {
            Some(member) if member > u32::MAX.into() => Err(MemberTooLarge { member }),
            _ => Ok(self.iter().map(|member| member as u32)),
        }
    }
}
