//! Numbers the names of attributes and tags, which match in any letter case.

use foldhash::HashMap;

use crate::value::text::fold;
use crate::value::texts::{Interner, Texts};

/// The name of an attribute, of a tag, or of both: its number among the [`Names`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::index) struct Name(u32);

impl Name {
    /// Its position in a list that has an item for each of the [`Names`].
    pub(in crate::index) fn position(self) -> usize {
        self.0 as usize
    }
}

/// Names in order of first mention.
#[derive(Default)]
pub(in crate::index) struct Names {
    keys: Interner,
    /// The first of each.
    spellings: Texts,
    /// All that were interned or looked up, so that each is folded once.
    by_spelling: HashMap<Box<str>, Name>,
}

impl Names {
    pub(in crate::index) fn intern(&mut self, spelling: &str) -> Name {
        self.look_up(spelling).unwrap_or_else(|| {
            self.spellings.push(spelling.trim());
            Name(self.keys.intern(&fold(spelling)))
        })
    }

    /// As [`find`](Self::find), but quicker the next time.
    #[inline]
    pub(in crate::index) fn look_up(&mut self, spelling: &str) -> Option<Name> {
        if let Some(&name) = self.by_spelling.get(spelling) {
            return Some(name);
        }
        let name = self.find(spelling)?;
        self.by_spelling.insert(spelling.into(), name);
        Some(name)
    }

    pub(in crate::index) fn find(&self, spelling: &str) -> Option<Name> {
        self.keys.find(&fold(spelling)).map(Name)
    }

    pub(in crate::index) fn iter(&self) -> impl Iterator<Item = Name> {
        (0..self.spellings.len() as u32).map(Name)
    }

    pub(in crate::index) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter()
    }

    /// The folded name.
    pub(in crate::index) fn key(&self, name: Name) -> &str {
        self.keys.texts().get(name.0)
    }

    pub(in crate::index) fn spelling(&self, name: Name) -> &str {
        self.spellings.get(name.0)
    }
}
