//! Reports on the events of an audience: funnels, retention, trends and the events themselves.
//!
//! Each is one pass over the matching events, by profile and then time. All that it keeps of a
//! profile is a few words, so threads and parts can each count their own, and the counts add up.

mod calendar;
mod funnel;
mod listing;
mod part;
mod retention;
mod trend;

pub use funnel::{Funnel, FunnelRow};
pub use listing::EventListing;
pub use retention::{Cohort, Cohorts, Retention};
pub use trend::{Trend, TrendRow};
