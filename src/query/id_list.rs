//! The ids that a query lists.

use std::any::TypeId;
use std::borrow::Cow;
use std::ptr;
use std::sync::Arc;

use super::Query;
use crate::{Bitmap, Id, bitmap};

#[derive(Clone)]
pub(crate) enum IdList {
    Listed(Vec<Id>),
    Set(Arc<Bitmap>),
}

impl IdList {
    pub(super) fn new(ids: impl Iterator<Item = impl Into<Id>>) -> Self {
        match as_bitmap_iter(&ids) {
            Some(members) => Self::Set(members.to_bitmap().into()),
            None => Self::Listed(ids.map(Into::into).collect()),
        }
    }

    pub(super) fn len(&self) -> u64 {
        match self {
            Self::Listed(ids) => ids.len() as u64,
            Self::Set(ids) => ids.len(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Cow<'_, Id>> + Clone {
        let (listed, set) = match self {
            Self::Listed(ids) => (&ids[..], None),
            Self::Set(ids) => (&[][..], Some(&**ids)),
        };
        let in_set = set.into_iter().flatten().map(|id| Cow::Owned(id.into()));
        listed.iter().map(Cow::Borrowed).chain(in_set)
    }

    /// Whether it is a set whose text is sure to be past [`Query::MAX_TEXT_BYTES`]: so many
    /// different numbers take over 8 bytes each, with their commas and spaces.
    pub(super) fn is_too_long_to_print(&self) -> bool {
        matches!(self, Self::Set(ids) if ids.len() > Query::MAX_TEXT_BYTES as u64 / 8)
    }
}

/// A set equals the list that it prints as.
impl PartialEq for IdList {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Set(ours), Self::Set(theirs)) => ours == theirs,
            _ => self.iter().eq(other.iter()),
        }
    }
}

impl Eq for IdList {}

/// `iterator` itself, if it is a bitmap's. No trait can tell: a bitmap is one of the iterables that
/// a blanket implementation would cover, and `Any` takes no type that borrows.
#[allow(unsafe_code)]
fn as_bitmap_iter<T>(iterator: &T) -> Option<&bitmap::Iter<'_>> {
    if typeid::of::<T>() != TypeId::of::<bitmap::Iter<'static>>() {
        return None;
    }
    // SAFETY: `T` is `Iter<'a>` for some `'a`, which outlives this borrow of it. `Iter` is covariant,
    // so it is also an `Iter` of the shorter lifetime.
    Some(unsafe { &*ptr::from_ref(iterator).cast() })
}
