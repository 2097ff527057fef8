//! An audience, and what can be asked of it: members, facets, statistics and profiles.

#[cfg(feature = "dataset")]
mod alone;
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
mod frequent;
mod ids;
mod listing;
mod merge;
mod overlap;
mod part_selection;
mod percentiles;
mod portrait;
mod profile;
mod ranking;
mod select;
pub(super) mod selection;
mod source;
mod stats;
mod summary;
mod total;

#[cfg(feature = "dataset")]
pub(crate) use alone::Surroundings;
pub(super) use bin_table::BinTable;
pub use bins::Bin;
pub(super) use bins::Bins;
pub use combine::Operand;
pub use explain::Explanation;
pub use export::ExportError;
pub use facet::{Facet, FacetOrder, FacetRow, Facets};
pub use ids::Ids;
pub(super) use ids::Member;
pub use listing::Listing;
pub use overlap::Overlap;
pub(super) use part_selection::PartSelection;
pub use portrait::{Portrait, PortraitLine};
pub use profile::{Profile, ProfileEntry};
pub use selection::Selection;
pub(super) use source::Source;
pub use stats::Stats;
pub use summary::Summary;
pub(super) use total::Total;
