//! What several targets share. `docs/fuzzing.md` says how to run them.

#[path = "../../tests/limits/allocator.rs"]
mod allocator;
pub mod dataset;
pub mod index;
#[path = "../../tests/index/repair.rs"]
mod repair;
#[path = "../../tests/index/survey.rs"]
mod survey;

use std::fmt::Display;

/// Runs `job` in an amount of memory that no input of a few kilobytes should need.
pub fn in_little_memory(job: impl FnOnce()) {
    allocator::within(256 << 20, job);
}

/// `file` with checksums that suit it, so that a mutation reaches the checks behind those.
pub fn repaired(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    repair::repair(&mut file);
    file
}

/// What comes before the first `mark`, and what comes after it.
pub fn split(bytes: &[u8], mark: u8) -> (&[u8], &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == mark);
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

/// Panics unless `message` is short and safe to show on a terminal.
pub fn check_message(message: impl Display) {
    let message = message.to_string();
    assert!(message.len() < 4096, "{message}");
    assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{message:?}");
}
