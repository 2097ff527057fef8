//! Scratch space for one tile, reused so that evaluating allocates and clears nothing.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use super::{Offsets, Words};
use crate::index::sets::TILE_WORDS;

#[repr(align(64))]
struct Aligned(Words);

thread_local! {
    static SPARE: RefCell<Vec<Box<Aligned>>> = const { RefCell::new(Vec::new()) };
}

/// Enough for the slices of a number and the expression around them.
const MAX_SPARE: usize = 96;

/// A tile's worth of words, which goes back to its thread's pool when dropped.
pub(in crate::index) struct Block(Option<Box<Aligned>>);

impl Block {
    /// How many offsets fit instead of the words.
    pub(super) const OFFSETS: usize = TILE_WORDS * 4;

    /// A block that holds whatever it last did.
    #[inline]
    pub(super) fn dirty() -> Self {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
        Self(Some(spare.unwrap_or_else(allocate)))
    }

    pub(super) fn filled(word: u64) -> Self {
        let mut block = Self::dirty();
        block.fill(word);
        block
    }

    #[inline]
    pub(super) fn offsets(&self) -> &Offsets {
        bytemuck::cast_ref(&**self)
    }

    #[inline]
    pub(super) fn offsets_mut(&mut self) -> &mut Offsets {
        bytemuck::cast_mut(&mut **self)
    }
}

#[cold]
#[inline(never)]
fn allocate() -> Box<Aligned> {
    Box::new(Aligned([0; TILE_WORDS]))
}

impl Deref for Block {
    type Target = Words;

    #[inline]
    fn deref(&self) -> &Words {
        &self.0.as_ref().expect("only dropping empties a block").0
    }
}

impl DerefMut for Block {
    #[inline]
    fn deref_mut(&mut self) -> &mut Words {
        &mut self.0.as_mut().expect("only dropping empties a block").0
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        // While a thread ends its pool may be gone, and then the block is simply freed.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MAX_SPARE {
                spare.extend(self.0.take());
            }
        });
    }
}
