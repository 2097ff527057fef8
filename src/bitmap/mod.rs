//! The EWAH compressed bitmap and its supporting types.

mod append;
mod directory;
mod kernels;
mod marker;
mod runs;
mod view;
mod writer;

pub(crate) use directory::{Directory, Malformed};
pub use runs::{Run, Runs};
pub(crate) use view::View;
pub(crate) use writer::Writer;

/// A compressed set of `u64` positions below 2^53.
#[derive(Clone, Debug, Default)]
pub struct Bitmap {
    words: Vec<u64>,
    directory: Directory,
}

impl Bitmap {
    /// Every position is below this: 2^53.
    pub const LIMIT: u64 = 1 << 53;

    /// The empty set. It does not allocate.
    pub fn new() -> Self {
        Self::default()
    }

    /// The standard EWAH words.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn view(&self) -> View<'_> {
        View::new(&self.words, &self.directory)
    }

    fn finished(mut self) -> Self {
        self.trim();
        self
    }
}
