//! The bitmap that borrows its words.

use std::borrow::Cow;
use std::ops::Deref;

use super::Bitmap;

/// A read-only [`Bitmap`] over the bytes that [`Bitmap::to_bytes`] wrote, with no decoding.
///
/// It has `Bitmap`'s own methods for reading, counting and iterating, and mixes with bitmaps and
/// other views in every set operation. Results are owned bitmaps.
///
/// ```
/// use ewah::{Bitmap, bitmap::BitmapView};
///
/// let stored = Bitmap::from([1, 2, 3, 500]).to_bytes();
/// let active = BitmapView::from_bytes(&stored)?;
/// let churned = Bitmap::from([2, 9]);
///
/// assert!(active.contains(500));
/// assert_eq!(active.intersection_len(&churned), 1);
/// assert_eq!(&active - &churned, Bitmap::from([1, 3, 500]));
/// # Ok::<(), ewah::bitmap::ViewError>(())
/// ```
pub type BitmapView<'a> = Bitmap<Cow<'a, [u64]>>;

/// Where a bitmap keeps its words. A function that takes `&Bitmap<impl Storage>` accepts both a
/// [`Bitmap`] and a [`BitmapView`]. It cannot be implemented outside this crate.
pub trait Storage: Deref<Target = [u64]> + Clone + Sealed {}

impl Storage for Vec<u64> {}
impl Storage for Cow<'_, [u64]> {}

pub trait Sealed {}

impl Sealed for Vec<u64> {}
impl Sealed for Cow<'_, [u64]> {}

impl<S: Storage> Bitmap<S> {
    /// This set as a view, to put it in one collection with views. It borrows the words and copies
    /// the skip directory, which is a fraction of their size.
    ///
    /// ```
    /// # use ewah::{Bitmap, bitmap::BitmapView};
    /// let (stored, today) = (Bitmap::from([1, 2]).to_bytes(), Bitmap::from([9]));
    /// let days = [BitmapView::from_bytes(&stored)?, today.as_view()];
    /// assert_eq!(Bitmap::union_all(days), Bitmap::from([1, 2, 9]));
    /// # Ok::<(), ewah::bitmap::ViewError>(())
    /// ```
    pub fn as_view(&self) -> BitmapView<'_> {
        BitmapView { words: Cow::Borrowed(&self.words), directory: self.directory.clone() }
    }
}

impl BitmapView<'_> {
    /// A copy that can be edited, and that outlives the bytes. It decodes nothing.
    pub fn to_bitmap(&self) -> Bitmap {
        self.view().to_bitmap()
    }
}
