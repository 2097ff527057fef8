//! The order in which the operands of an AND run.

/// What decides when one step of an AND runs: the lowest goes first.
#[derive(Clone, Copy)]
pub(super) struct Rank {
    /// Steps of long runs come before the others. Among them, fewer runs are longer, and more often
    /// settle a tile without being unpacked.
    pub(super) bytes_of_long_runs: Option<usize>,
    /// Then the most selective comes first.
    pub(super) share: f64,
}

impl Rank {
    fn key(self) -> (usize, u64) {
        // Floats that are not negative sort as their bits do.
        (self.bytes_of_long_runs.unwrap_or(usize::MAX), self.share.max(0.0).abs().to_bits())
    }

    /// Puts `steps` in the order in which they run. Ties keep theirs.
    pub(super) fn sort<T>(steps: &mut [T], rank: impl Fn(&T) -> Self) {
        steps.sort_by_cached_key(|step| rank(step).key());
    }

    pub(super) fn earlier(self, other: Self) -> Self {
        if other.key() < self.key() { other } else { self }
    }
}

/// What decides when an operand of an AND starts to run, given that its own steps join the AND's.
pub(in crate::index) struct Precedence {
    /// The rank of its earliest step, short exclusions aside.
    pub(super) first: Rank,
    /// The share that its short exclusions leave, if it has any. Those of all operands run as one step.
    pub(super) left_by_exclusions: Option<f64>,
}

impl Precedence {
    /// Puts operands in the order in which they start to run.
    pub(in crate::index) fn sort<T>(operands: &mut [(T, Self)]) {
        let share = operands.iter().filter_map(|(_, operand)| operand.left_by_exclusions).product();
        let exclusions = Rank { bytes_of_long_runs: None, share };
        Rank::sort(operands, |(_, operand)| match operand.left_by_exclusions {
            Some(_) => operand.first.earlier(exclusions),
            None => operand.first,
        });
    }
}
