//! The bitwise operators behind the set operations.

/// A bitwise operator that gives zero for two zeros, so that gaps stay gaps.
pub trait WordOperator: Copy {
    fn apply(self, left: u64, right: u64) -> u64;
}

macro_rules! word_operators {
    ($($name:ident: |$left:ident, $right:ident| $result:expr;)*) => {$(
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl WordOperator for $name {
            #[inline(always)]
            fn apply(self, $left: u64, $right: u64) -> u64 {
                $result
            }
        }
    )*};
}

word_operators! {
    And: |left, right| left & right;
    Or: |left, right| left | right;
    Xor: |left, right| left ^ right;
    AndNot: |left, right| left & !right;
}

/// Which positions an operator keeps, by the operands that have them. It is known at compile time,
/// so each merge holds only the branches that its operator needs.
#[derive(Clone, Copy)]
pub(super) struct Keeps {
    pub(super) only_left: bool,
    pub(super) only_right: bool,
    pub(super) both: bool,
}

impl Keeps {
    #[inline(always)]
    pub(super) fn of(operator: impl WordOperator) -> Self {
        let keeps = |left, right| operator.apply(left, right) == 1;
        Self { only_left: keeps(1, 0), only_right: keeps(0, 1), both: keeps(1, 1) }
    }

    /// The size of the result, for operands of these sizes that share nothing.
    #[inline(always)]
    pub(super) fn unshared(self, left: usize, right: usize) -> usize {
        usize::from(self.only_left) * left + usize::from(self.only_right) * right
    }

    #[inline(always)]
    pub(super) fn is_and(self) -> bool {
        !self.only_left && !self.only_right
    }
}
