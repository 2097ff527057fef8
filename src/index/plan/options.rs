//! How a query is read.

use crate::index::Cancellation;
use crate::index::layout::IndexFile;
use crate::{Date, TimeZone};

/// Options for [`TagIndex::select_with`](crate::TagIndex::select_with).
#[derive(Clone, Debug)]
pub struct SelectOptions {
    pub(crate) unknown_tags_match_nobody: bool,
    pub(crate) time_zone: Option<TimeZone>,
    pub(crate) as_of: Option<Date>,
    pub(in crate::index) cancellation: Cancellation,
    pub(in crate::index) is_lazy: bool,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self {
            unknown_tags_match_nobody: false,
            time_zone: None,
            as_of: None,
            cancellation: Cancellation::NEVER,
            is_lazy: false,
        }
    }
}

impl SelectOptions {
    /// The options of [`TagIndex::select`](crate::TagIndex::select).
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets a tag that the index lacks match nobody, instead of being an error. That suits queries
    /// that are stored, and run against indexes in which a tag may not have been used yet.
    #[must_use]
    pub fn unknown_tags_match_nobody(mut self, allowed: bool) -> Self {
        self.unknown_tags_match_nobody = allowed;
        self
    }

    /// Sets the zone in which days begin, in place of [the index's](crate::TagIndex::time_zone).
    /// Dates and times without an offset in the query follow it, and so do the steps of a facet.
    ///
    /// With neither zone, days are those of UTC. But a column whose times were written with other
    /// offsets then answers only questions about instants.
    ///
    /// ```
    /// use ewah::{TagIndex, Time, index::SelectOptions};
    ///
    /// let mut builder = TagIndex::builder();
    /// builder.profile(1)?.set("seen", "2026-04-01T01:30Z".parse::<Time>()?)?;
    /// let index = builder.build()?;
    ///
    /// let new_york = SelectOptions::default().time_zone("America/New_York".parse()?);
    /// assert_eq!(index.select_with("seen = 2026-03-31", &new_york)?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn time_zone(mut self, zone: TimeZone) -> Self {
        self.time_zone = Some(zone);
        self
    }

    /// Sets the last of the days of `IN LAST`. Without it, that is today in the query's zone, and
    /// each query reads the clock once.
    ///
    /// ```
    /// use ewah::{Date, TagIndex, index::SelectOptions};
    ///
    /// let mut builder = TagIndex::builder();
    /// builder.profile(1)?.set("seen", "2026-03-25".parse::<Date>()?)?;
    /// let index = builder.build()?;
    ///
    /// let march = SelectOptions::default().as_of("2026-03-31".parse()?);
    /// assert_eq!(index.select_with("seen IN LAST 7 DAYS", &march)?.count(), 1);
    /// assert_eq!(index.select_with("seen IN LAST 6 DAYS", &march)?.count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn as_of(mut self, last_day: Date) -> Self {
        self.as_of = Some(last_day);
        self
    }

    /// Lets a token or its deadline stop the query, and every later job on its selection.
    ///
    /// The query is then evaluated as it is selected, at a bit for each profile. So the error comes
    /// from `select_with`, and [`count`](crate::index::Selection::count) has nothing left to do.
    #[must_use]
    pub fn cancellation(mut self, cancellation: &Cancellation) -> Self {
        self.cancellation = cancellation.clone();
        self
    }

    /// Whether the query is left unevaluated even if there is a [token](Self::cancellation), as it
    /// always is without one.
    ///
    /// The token then stops only the planning, and the selection does not keep it. So give each job
    /// its own, with [`try_count`](crate::index::Selection::try_count) or
    /// [`with_cancellation`](crate::index::Selection::with_cancellation).
    #[must_use]
    pub fn lazy(mut self, is_lazy: bool) -> Self {
        self.is_lazy = is_lazy;
        self
    }

    /// Fixes the day of `IN LAST`, so that all parts and conditions of a job end on the same one.
    pub(in crate::index) fn with_fixed_day(mut self, file: &IndexFile) -> Self {
        let today = || self.zone_for(file).unwrap_or(&TimeZone::UTC).today();
        self.as_of = Some(self.as_of.unwrap_or_else(today));
        self
    }

    /// The zone that was asked for, or else the file's.
    pub(in crate::index) fn zone_for<'a>(&'a self, file: &'a IndexFile) -> Option<&'a TimeZone> {
        self.time_zone.as_ref().or(file.overview().time_zone.as_ref())
    }
}
