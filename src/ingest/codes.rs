//! Gives a column's cells their codes, which is the inner loop of reading.

use foldhash::HashMap;

use super::rows::Span;
use crate::index::batch::{Interner, Texts};

/// Enough for most columns' values, and few enough to stay in cache.
const MOST_SHORT_TEXTS: usize = 2048;

/// An interner with a shortcut for a column's first short texts.
///
/// Hashing and comparing text branches on its length, which varies unpredictably from cell to
/// cell. A short text packed into one integer needs no such branch.
#[derive(Default)]
pub(super) struct Codes {
    all: Interner,
    short: HashMap<u128, u32>,
}

impl Codes {
    pub(super) fn of(&mut self, text: &str) -> u32 {
        self.all.intern(text)
    }

    /// The code of the text that `span` marks in `block`.
    #[inline]
    pub(super) fn of_span(&mut self, span: Span, block: &str) -> u32 {
        let key = span.packed(block);
        match key.and_then(|key| self.short.get(&key)) {
            Some(&code) => code,
            None => self.of_unpacked(span.of(block), key),
        }
    }

    #[inline(never)]
    fn of_unpacked(&mut self, text: &str, key: Option<u128>) -> u32 {
        let code = self.all.intern(text);
        if let Some(key) = key.filter(|_| self.short.len() < MOST_SHORT_TEXTS) {
            self.short.insert(key, code);
        }
        code
    }

    pub(super) fn into_texts(self) -> Texts {
        self.all.into_texts()
    }
}
