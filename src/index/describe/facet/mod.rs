//! Counts an audience by the values of one attribute, or of several together.
//!
//! `plan` looks up the names, `count` turns each part of the audience into a `partial` result, and
//! `rows` finishes what those merge into. One index is the case of one part.

mod contenders;
mod count;
mod partial;
mod plan;
mod rows;
mod texts;

use std::sync::Arc;

use count::Counter;
use partial::Partial;
use plan::Plan;
pub use rows::{FacetRow, Facets};

use crate::Query;
use crate::index::{IndexError, QueryProblem, Selection, across, limits};
use crate::value::Step;

/// What [`Selection::facet`] counts by, and what else it works out for each row.
///
/// An attribute of any kind will do, and so will a tag, which is true or false, or a
/// [measure](crate::query::measure). The tags that belong to no column are the attribute with the
/// empty name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Facet {
    attributes: Vec<String>,
    steps: Vec<Step>,
    named_steps: Vec<(String, Step)>,
    pub(in crate::index) sums: Vec<String>,
    pub(in crate::index) means: Vec<String>,
    base: Option<Selection>,
    pub(in crate::index) order: FacetOrder,
    top: Option<usize>,
    min_count: u64,
    pub(in crate::index) lift: bool,
    missing: bool,
}

/// The order of a facet's rows. Rows that lack the figure come last, and ties go by value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FacetOrder {
    /// Most members first.
    #[default]
    Count,
    /// Smallest value first, and missing values last. Text sorts as it matches.
    Value,
    /// Highest lift first.
    Lift,
    /// By the first [sum](Facet::sum), largest first.
    Sum,
    /// By the first [mean](Facet::mean), largest first.
    Mean,
}

impl Facet {
    /// The most attributes in one facet.
    pub const MAX_ATTRIBUTES: usize = limits::MAX_FACET_ATTRIBUTES;

    /// The most attributes in a facet that counts [missing](Self::missing) values.
    pub const MAX_ATTRIBUTES_WITH_MISSING: usize = limits::MAX_FACET_ATTRIBUTES_WITH_MISSING;

    /// Lists let a member be in many combinations. A cross-tab is refused if that would have it
    /// hold more than one for each member plus this many, divided by the number of attributes.
    pub const MAX_EXTRA_COMBINATIONS: u64 = 100_000_000;

    /// Counts by one attribute, or cross-tabulates several.
    pub fn by(attributes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            attributes: attributes.into_iter().map(Into::into).collect(),
            steps: Vec::new(),
            named_steps: Vec::new(),
            sums: Vec::new(),
            means: Vec::new(),
            base: None,
            order: FacetOrder::Count,
            top: None,
            min_count: 0,
            lift: false,
            missing: false,
        }
    }

    /// Counts by range instead of by value, for the attributes that the step suits and that have
    /// no [step of their own](Self::step_of). A size is for the numbers, or if there are none, for
    /// the dates and times. A facet takes one such step for numbers, and one for dates and times.
    pub fn step(mut self, step: impl Into<Step>) -> Self {
        self.steps.push(step.into());
        self
    }

    /// Counts one of the attributes by range.
    pub fn step_of(mut self, attribute: impl Into<String>, step: impl Into<Step>) -> Self {
        self.named_steps.push((attribute.into(), step.into()));
        self
    }

    /// Adds to each row's [sums](FacetRow::sums) that of a number, flag or tag. It takes another
    /// pass over the facet's attributes.
    pub fn sum(mut self, attribute: impl Into<String>) -> Self {
        self.sums.push(attribute.into());
        self
    }

    /// Adds to each row's [means](FacetRow::means) that of a number, flag, tag, date or time. It
    /// shares its pass with the [sum](Self::sum) of the same attribute.
    pub fn mean(mut self, attribute: impl Into<String>) -> Self {
        self.means.push(attribute.into());
        self
    }

    /// Also gives each row its [lift](FacetRow::lift), which takes the same facet of the base.
    pub fn lift(mut self, wanted: bool) -> Self {
        self.lift = wanted;
        self
    }

    /// Has lifts compare with `base` instead of with everyone. It may come from another index
    /// with the same schema.
    pub fn base(mut self, base: &Selection) -> Self {
        self.base = Some(base.clone());
        self
    }

    /// Puts the rows in this order. That of [lift](FacetOrder::Lift) also gives them their lifts.
    pub fn sort(mut self, order: FacetOrder) -> Self {
        self.order = order;
        self
    }

    /// Keeps exactly the first `count` rows, after sorting. In order of count, values too rare to
    /// be among them are not read, unless the members are in several parts of a dataset.
    pub fn top(mut self, count: usize) -> Self {
        self.top = Some(count);
        self
    }

    /// Leaves out the rows with fewer members than this.
    pub fn min_count(mut self, members: u64) -> Self {
        self.min_count = members;
        self
    }

    /// Also counts the members without a value, as [`Bin::Missing`](super::Bin::Missing). It takes
    /// a facet for each set of attributes that some member lacks.
    pub fn missing(mut self, wanted: bool) -> Self {
        self.missing = wanted;
        self
    }
}

impl Selection {
    /// Counts the members by value: largest first unless the facet has another order.
    ///
    /// A member with a list counts once for each of its items, or of their steps. It takes about a
    /// pass over each attribute's sets and a step for each member, whatever the number of possible
    /// combinations. The first cross-tab or sum by nearly unique text also sorts that text, and the
    /// index keeps the result in memory. A dataset holds the rows of all its parts until they are
    /// merged, or 32 bytes a value for the [`top`](Facet::top) of nearly unique text. It spells text as the first part that has it does.
    ///
    /// ```
    /// use ewah::{TagIndex, index::Facet};
    ///
    /// let mut builder = TagIndex::builder();
    /// for (id, city, age) in [(1, "Oslo", 31), (2, "Lima", 45), (3, "Oslo", 38)] {
    ///     builder.add(id, ["programmer"])?.set("city", city)?.set("age", age)?;
    /// }
    /// let index = builder.build()?;
    ///
    /// let facet = Facet::by(["city", "age"]).step(10).mean("age");
    /// let first = index.select("programmer")?.facet(&facet)?.next().unwrap()?;
    /// assert_eq!(format!("{} {}s: {}", first.bins[0], first.bins[1], first.count), "Oslo 30s: 2");
    /// assert_eq!(first.means, [Some(34.5.into())]);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an attribute is unknown or has no sum or mean; a step suits none of the attributes,
    /// competes with another or needs a [time zone](crate::index::SelectOptions::time_zone); the
    /// order is by a sum or mean that is not asked for; a limit of [`Facet`] is passed; the file is
    /// damaged; or the job is cancelled.
    pub fn facet(&self, facet: &Facet) -> Result<Facets, IndexError> {
        let (has_lift, cancellation) =
            (facet.lift || facet.order == FacetOrder::Lift, self.cancellation());
        let base = match &facet.base {
            Some(base) => Some(base.with_cancellation(cancellation)?),
            None if has_lift => {
                let parts = Arc::clone(&self.whole().parts);
                Some(Self::new(parts, &Query::everyone(), &self.options())?)
            }
            None => None,
        };
        let plan = Plan::new(facet, self, base.as_ref())?;

        // Only an index by itself knows which of its rows are too rare to matter.
        let (top, contenders) = match facet.top.filter(|_| facet.order == FacetOrder::Count) {
            Some(top) if self.parts().len() > 1 => (None, contenders::members(&plan, self, top)?),
            top => (top, None),
        };
        let partials = across(self.parts().iter().enumerate(), |(number, part)| {
            let counter = Counter::new(&plan, part.file(), cancellation).with_totals().top(top);
            let members = contenders.as_ref().map_or(part.mask(), |by_part| &by_part[number]);
            let partial = counter.count(members)?;
            Ok::<_, IndexError>(Partial { members: part.mask().len().into(), ..partial })
        })?;
        let audience = Partial::merge(partials, cancellation)?;
        // Each part has kept within the limit, but together they may not.
        let extra = Facet::MAX_EXTRA_COMBINATIONS / plan.axes.len() as u64;
        if self.parts().len() > 1
            && plan.axes.len() > 1
            && audience.len() as u64 > audience.members + extra
        {
            return Err(QueryProblem::TooManyCombinations.into());
        }

        let mut in_base = None;
        if let Some(base) = base.as_ref().filter(|_| has_lift && audience.len() > 0) {
            let partials = across(base.parts(), |part| {
                Counter::new(&plan, part.file(), cancellation).count(part.mask())
            })?;
            in_base = Some(Partial::merge(partials, cancellation)?);
        }
        Facets::finish(facet, plan, audience, in_base.as_ref(), cancellation)
    }
}
