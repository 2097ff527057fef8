//! Why a bitmap refuses a position.

use super::{BitSetError, Bitmap};
use crate::ErrorCategory;

/// A position is not below [`Bitmap::LIMIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "position {position} is too large: a Bitmap holds positions below 2^53; \
     for sparse 64-bit ids use a TagIndex"
)]
#[non_exhaustive]
pub struct PositionTooLarge {
    /// The position that was refused, or `u64::MAX` if a shift took it further still.
    pub position: u64,
}

impl PositionTooLarge {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::Limit
    }

    #[inline]
    pub(super) fn check(position: u64) -> Result<u64, Self> {
        if position < Bitmap::LIMIT { Ok(position) } else { Err(Self { position }) }
    }

    #[inline]
    #[track_caller]
    pub(super) fn assert(position: u64) -> u64 {
        Self::or_panic(Self::check(position))
    }

    /// Unlike `unwrap`, this shows the message.
    #[inline]
    #[track_caller]
    pub(super) fn or_panic<T>(result: Result<T, Self>) -> T {
        match result {
            Ok(value) => value,
            Err(error) => panic!("{error}"),
        }
    }
}

/// A position cannot go at the end of a bitmap. See [`Bitmap::append`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AppendError {
    /// It is not above every member.
    #[error(
        "position {position} is not above the largest member, {max}; \
         `insert`, `extend` and `collect` take positions in any order"
    )]
    #[non_exhaustive]
    OutOfOrder {
        /// The position that was refused.
        position: u64,
        /// The largest member at that point.
        max: u64,
    },
    /// It is not below [`Bitmap::LIMIT`].
    #[error(transparent)]
    TooLarge(#[from] PositionTooLarge),
}

impl AppendError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        match self {
            Self::OutOfOrder { .. } => ErrorCategory::BadData,
            Self::TooLarge(error) => error.category(),
        }
    }
}

impl BitSetError {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::Limit
    }
}
