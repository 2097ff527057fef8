//! Describes an audience by its attributes: facets, statistics, rankings and single profiles.

mod axis;
mod bins;
mod cross;
mod facet;
mod field;
mod float_sum;
mod profile;
mod ranking;
mod stats;

pub use bins::Bin;
pub use facet::{Facet, FacetRow, Facets};
pub(super) use field::{Content, Field};
pub use profile::{Profile, ProfileEntry};
pub use stats::Stats;
