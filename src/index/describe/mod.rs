//! An audience, and what can be asked of it: members, facets, statistics and profiles.

mod axis;
mod bin_table;
mod bins;
mod by_id;
mod combine;
mod costs;
mod cross;
mod decoded;
mod explain;
mod export;
mod facet;
mod float_sum;
mod listing;
mod overlap;
mod percentiles;
mod profile;
mod ranking;
pub(super) mod selection;
mod sort_key;
mod source;
mod stats;
mod total;

pub use bins::Bin;
pub use combine::Operand;
pub use explain::Explanation;
pub use export::ExportError;
pub use facet::{Facet, FacetOrder, FacetRow, Facets};
pub use listing::{Ids, Listing};
pub use overlap::Overlap;
pub use profile::{Profile, ProfileEntry};
pub use selection::Selection;
pub use sort_key::SortKey;
pub use stats::Stats;
