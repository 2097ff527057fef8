//! A compressed set of `u64` positions.
