//! Adding one amount to every member.

use std::iter::zip;
use std::ops::{Shl, ShlAssign, Shr, ShrAssign};

use super::kernels::BLOCK;
use super::{Bitmap, PositionTooLarge, Run, Storage, Writer};

impl<S: Storage> Bitmap<S> {
    /// As `<<`, for an `amount` that may take a member past the limit. Linear in the compressed size.
    ///
    /// ```
    /// # use ewah::Bitmap;
    /// let bitmap = Bitmap::from([1, 100]);
    /// assert_eq!(&bitmap << 10, Bitmap::from([11, 110]));
    /// assert_eq!(&bitmap >> 10, Bitmap::from([90]));
    /// assert!(bitmap.try_shl(Bitmap::LIMIT - 100).is_err());
    /// ```
    pub fn try_shl(&self, amount: u64) -> Result<Bitmap, PositionTooLarge> {
        if let Some(max) = self.max() {
            PositionTooLarge::check(max.saturating_add(amount))?;
        }
        let mut writer = Writer::default();
        writer.push_zeros(amount / 64);
        Ok(realign(writer, 0, self.runs(), 64 - amount % 64))
    }
}

/// Writes the word `first` and then `runs`, without the lowest `dropped` bits, which are at most 64.
fn realign<'a>(
    mut writer: Writer,
    first: u64,
    runs: impl Iterator<Item = Run<'a>>,
    dropped: u64,
) -> Bitmap {
    let mut low = first;
    let mut join = |high: u64| {
        let joined = (u128::from(high) << 64 | u128::from(low)) >> dropped;
        low = high;
        joined as u64
    };
    let mut block = [0; BLOCK];
    for run in runs {
        match run {
            Run::Zeros(words) => {
                writer.push_words(&[join(0)]);
                writer.push_zeros(words - 1);
            }
            Run::Ones(words) => {
                writer.push_words(&[join(u64::MAX)]);
                writer.push_ones(words - 1);
            }
            Run::Literals(literals) => {
                for words in literals.chunks(BLOCK) {
                    for (joined, &word) in zip(&mut block, words) {
                        *joined = join(word);
                    }
                    writer.push_words(&block[..words.len()]);
                }
            }
        }
    }
    // An empty last word could lie past the limit.
    if let last @ 1.. = join(0) {
        writer.push_words(&[last]);
    }
    writer.finish()
}

/// Adds `amount` to every member. Panics if one reaches [`Bitmap::LIMIT`], which
/// [`Bitmap::try_shl`] does not.
impl<S: Storage> Shl<u64> for &Bitmap<S> {
    type Output = Bitmap;

    #[track_caller]
    fn shl(self, amount: u64) -> Bitmap {
        PositionTooLarge::or_panic(self.try_shl(amount))
    }
}

/// Subtracts `amount` from every member, and drops those below it.
impl<S: Storage> Shr<u64> for &Bitmap<S> {
    type Output = Bitmap;

    fn shr(self, amount: u64) -> Bitmap {
        let (view, word) = (self.view(), amount / 64);
        realign(Writer::default(), view.word(word), view.runs_from(word + 1), amount % 64)
    }
}

macro_rules! owned_shift {
    ($Op:ident::$op:ident, $Assign:ident::$assign:ident) => {
        impl<S: Storage> $Op<u64> for Bitmap<S> {
            type Output = Bitmap;

            #[track_caller]
            fn $op(self, amount: u64) -> Bitmap {
                (&self).$op(amount)
            }
        }

        impl $Assign<u64> for Bitmap {
            #[track_caller]
            fn $assign(&mut self, amount: u64) {
                *self = (&*self).$op(amount);
            }
        }
    };
}

owned_shift!(Shl::shl, ShlAssign::shl_assign);
owned_shift!(Shr::shr, ShrAssign::shr_assign);
