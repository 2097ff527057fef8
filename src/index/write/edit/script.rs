//! An editor's changes, in the order they were given.

use crate::value::Shape;
use crate::value::text::fold;
use crate::value::texts::{Interner, Texts};
use crate::{Id, Kind, Value};

#[derive(Default)]
pub(super) struct Script {
    pub(super) names: Names,
    pub(super) steps: Vec<Step>,
}

/// One call of an editor. Rows are those of the old index, ascending.
pub(super) enum Step {
    Profile(Id, Vec<(Name, Change)>),
    Delete(Id),
    DeleteRows(Vec<u32>),
    TagRows(Name, Vec<u32>),
    DropTag(Name),
    Declare(Name, Kind, Shape),
    DropAttribute(Name),
}

/// One call on a profile.
pub(super) enum Change {
    Set(Value),
    Push(Value),
    Clear,
    Tag,
    Untag,
}

impl Change {
    pub(super) fn is_removal(&self) -> bool {
        matches!(self, Self::Clear | Self::Untag)
    }
}

/// The name of an attribute, of a tag, or of both: its number among the [`Names`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Name(u32);

/// The names that an edit uses, in order of first mention.
#[derive(Default)]
pub(super) struct Names {
    keys: Interner,
    spellings: Texts,
}

impl Names {
    pub(super) fn intern(&mut self, spelling: &str) -> Name {
        let code = self.keys.intern(&fold(spelling));
        if code as usize == self.spellings.len() {
            self.spellings.push(spelling.trim());
        }
        Name(code)
    }

    pub(super) fn find(&self, spelling: &str) -> Option<Name> {
        self.keys.find(&fold(spelling)).map(Name)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Name> {
        (0..self.spellings.len() as u32).map(Name)
    }

    /// The folded name.
    pub(super) fn key(&self, name: Name) -> &str {
        self.keys.texts().get(name.0)
    }

    pub(super) fn spelling(&self, name: Name) -> &str {
        self.spellings.get(name.0)
    }
}

impl Name {
    /// Its position in a list that has an item for each of the [`Names`].
    pub(super) fn position(self) -> usize {
        self.0 as usize
    }
}
