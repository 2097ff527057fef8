//! Jobs that run again if another writer commits to their dataset meanwhile.

use std::cell::RefCell;

use crate::cli::output;

thread_local! {
    /// The notes of the attempt that this thread is making.
    static HELD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Holds back what each attempt at a job notes. Dropping it prints the notes of the last.
#[derive(Default)]
pub struct Attempts {
    notes: Vec<String>,
}

impl Attempts {
    /// `attempt` must neither print answers nor use up an input.
    pub fn run<T>(&mut self, attempt: impl FnOnce() -> T) -> T {
        let outer = HELD.replace(Some(Vec::new()));
        let outcome = attempt();
        self.notes = HELD.replace(outer).unwrap_or_default();
        outcome
    }
}

impl Drop for Attempts {
    fn drop(&mut self) {
        self.notes.iter().for_each(output::note);
    }
}

/// Keeps `note` for later during an attempt, and otherwise gives it back.
pub fn hold(note: String) -> Option<String> {
    HELD.with_borrow_mut(|held| match held {
        Some(notes) => {
            notes.push(note);
            None
        }
        None => Some(note),
    })
}
