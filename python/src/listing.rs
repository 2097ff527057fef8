//! The order, page or sample of an audience's members.

use ewah::index;
use pyo3::prelude::*;

use crate::error::Result;
use crate::value;

#[pyclass(frozen, module = "pyewah._core")]
pub struct Listing(pub index::Listing);

#[pymethods]
impl Listing {
    /// A sample is its size and its seed.
    #[new]
    fn new(
        by: Option<&str>,
        ascending: bool,
        offset: u64,
        limit: Option<u64>,
        after: &Bound<'_, PyAny>,
        sample: Option<(u64, u64)>,
    ) -> Result<Self> {
        let mut listing = index::Listing::new().ascending(ascending).offset(offset);
        listing = by.into_iter().fold(listing, index::Listing::by);
        listing = limit.into_iter().fold(listing, index::Listing::limit);
        listing = value::read_id(after)?.into_iter().fold(listing, index::Listing::after);
        Ok(Self(
            sample.into_iter().fold(listing, |listing, (size, seed)| listing.sample(size, seed)),
        ))
    }
}
