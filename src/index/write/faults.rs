//! Makes one error of those that the parts of a dataset give.

use crate::index::{EventProblem, IndexError};

impl IndexError {
    /// The error that one index gives, where one part gives this and a later one gives `other`.
    pub(crate) fn joined(mut self, mut other: Self) -> Self {
        if other.precedence() < self.precedence() {
            std::mem::swap(&mut self, &mut other);
        }
        if let (Some(count), Some(more)) = (self.repeats_mut(), other.repeats_mut()) {
            *count += *more;
        }
        self
    }

    /// Whether other parts can change it, so that they must still be tried. That is so for the
    /// errors that count repeats, or name the first.
    pub(crate) fn awaits_other_parts(&self) -> bool {
        self.precedence().0 > 0
    }

    /// The check that finds it, its source in a merge, and its record in an input.
    fn precedence(&self) -> (u8, usize, Option<u32>) {
        match self {
            Self::InPart { part, cause, .. } => {
                let (check, _, record) = cause.precedence();
                (check, *part, record)
            }
            Self::Events(EventProblem::SameEventId { records, .. }) => (1, 0, records[1]),
            Self::Events(EventProblem::Repeated { record, .. }) => (1, 0, *record),
            Self::Events(EventProblem::RepeatedButFor { record, .. }) => (2, 0, Some(*record)),
            _ => (0, 0, None),
        }
    }

    fn repeats_mut(&mut self) -> Option<&mut u64> {
        match self {
            Self::InPart { cause, .. } => cause.repeats_mut(),
            Self::Events(EventProblem::Repeated { count, .. }) => Some(count),
            _ => None,
        }
    }
}
