//! The members in one word.

#[derive(Clone, Debug, Default)]
pub(in crate::bitmap) struct Bits {
    first_position: u64,
    bits: u64,
}

impl Bits {
    #[inline(always)]
    pub(in crate::bitmap) fn of(word: u64, bits: u64) -> Self {
        Self { first_position: word * 64, bits }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.bits == 0
    }

    #[inline]
    pub(super) fn len(&self) -> u64 {
        self.bits.count_ones().into()
    }

    #[inline(always)]
    pub(super) fn lowest(&self) -> Option<u64> {
        (self.bits != 0).then(|| self.first_position + u64::from(self.bits.trailing_zeros()))
    }

    #[inline(always)]
    pub(super) fn highest(&self) -> Option<u64> {
        Some(self.first_position + u64::from(self.bits.checked_ilog2()?))
    }

    /// Drops the members below `position`.
    #[inline]
    pub(super) fn start_at(&mut self, position: u64) {
        self.bits &= self.mask_from(position);
    }

    /// Drops `position` and the members above it.
    #[inline]
    pub(super) fn end_at(&mut self, position: u64) {
        self.bits &= !self.mask_from(position);
    }

    /// Takes the lowest consecutive members, and tells how many they are.
    #[inline]
    pub(super) fn pop_lowest_range(&mut self) -> u64 {
        let gap = self.bits.trailing_zeros();
        let len = self.bits.unbounded_shr(gap).trailing_ones();
        self.bits &= u64::MAX.unbounded_shl(gap + len);
        len.into()
    }

    /// Takes the highest consecutive members, and tells how many they are.
    #[inline]
    pub(super) fn pop_highest_range(&mut self) -> u64 {
        let gap = self.bits.leading_zeros();
        let len = self.bits.unbounded_shl(gap).leading_ones();
        self.bits &= u64::MAX.unbounded_shr(gap + len);
        len.into()
    }

    #[inline]
    fn mask_from(&self, position: u64) -> u64 {
        u64::MAX.unbounded_shl(position.saturating_sub(self.first_position).min(64) as u32)
    }
}

impl Iterator for Bits {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        let member = self.lowest()?;
        self.bits &= self.bits - 1;
        Some(member)
    }
}

impl DoubleEndedIterator for Bits {
    #[inline(always)]
    fn next_back(&mut self) -> Option<u64> {
        let member = self.highest()?;
        self.bits ^= 1 << (member % 64);
        Some(member)
    }
}
