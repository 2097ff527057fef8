//! How keys become the numbers that bit slices store.

/// How keys are stored: as their distance from `base`, in steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::index) struct Scale {
    pub(in crate::index) base: i64,
    pub(in crate::index) step: u64,
}

impl Scale {
    #[inline]
    pub(in crate::index) fn key(self, stored: u64) -> i64 {
        self.base.wrapping_add_unsigned(stored.wrapping_mul(self.step))
    }

    /// The stored numbers, of at most `depth` bits, whose keys are from `first` to `last`.
    pub(in crate::index) fn stored(
        self,
        first: i128,
        last: i128,
        depth: usize,
    ) -> Option<(u64, u64)> {
        let (base, step) = (i128::from(self.base), i128::from(self.step));
        let low = (first - base + step - 1).div_euclid(step).max(0);
        let high = (last - base).div_euclid(step).min((1 << depth) - 1);
        (low <= high).then_some((low as u64, high as u64))
    }
}
