//! Counts an audience by the values of one attribute, or of several together.

use std::cmp::Reverse;
use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use foldhash::HashMap;
use self_cell::self_cell;

use super::Bin;
use super::axis::Axis;
use super::cross::CrossTab;
use crate::index::eval::Mask;
use crate::index::layout::IndexFile;
use crate::index::plan::Field;
use crate::index::{Cancellation, IndexError, QueryProblem, Selection};
use crate::value::Step;
use crate::{FileError, Kind, TimeZone};

/// What [`Selection::facet`] counts by.
///
/// An attribute of any kind will do, and so will a tag, which is true or false. The tags that
/// belong to no column are the attribute with the empty name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Facet {
    attributes: Vec<String>,
    steps: Vec<Step>,
    top: Option<usize>,
    lift: bool,
}

impl Facet {
    /// The most attributes in one facet.
    pub const MAX_ATTRIBUTES: usize = crate::index::limits::MAX_FACET_ATTRIBUTES;

    /// Lists let a member be in many combinations. A cross-tab is refused if that would have it
    /// hold more than one for each member plus this many, divided by the number of attributes.
    pub const MAX_EXTRA_COMBINATIONS: u64 = 100_000_000;

    /// Counts by one attribute, or cross-tabulates several.
    pub fn by(attributes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let attributes = attributes.into_iter().map(Into::into).collect();
        Self { attributes, steps: Vec::new(), top: None, lift: false }
    }

    /// Counts by range instead of by value, for the attributes that the step suits. A size is for
    /// the numbers, or if there are none, for the dates and times. Call it again for the others.
    pub fn step(mut self, step: impl Into<Step>) -> Self {
        self.steps.push(step.into());
        self
    }

    /// Keeps exactly the first `count` rows. Values too rare to be among them are not read.
    pub fn top(mut self, count: usize) -> Self {
        self.top = Some(count);
        self
    }

    /// Also gives each row its [lift](FacetRow::lift), which takes the same facet of everyone.
    pub fn lift(mut self, wanted: bool) -> Self {
        self.lift = wanted;
        self
    }
}

/// One value, or combination of values, and the members that have it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FacetRow {
    /// One for each attribute of the facet.
    pub bins: Vec<Bin>,
    /// The number of members.
    pub count: u64,
    /// Their share of the audience, over the share of all profiles that have these values.
    pub lift: Option<f64>,
}

impl Selection {
    /// Counts the members by value: largest first, ties by value.
    ///
    /// A member without a value is left out. One with a list counts once for each of its items, or
    /// of their steps. It takes about a pass over each attribute's sets and a step for each member,
    /// whatever the number of possible combinations. The first facet of nearly unique text also
    /// sorts that text, and the index keeps the result in memory.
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
    /// let mut rows = index.select("programmer")?.facet(&Facet::by(["city", "age"]).step(10))?;
    /// let first = rows.next().unwrap()?;
    /// assert_eq!(format!("{} {}s: {}", first.bins[0], first.bins[1], first.count), "Oslo 30s: 2");
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an attribute is unknown, a step suits none of them or needs a
    /// [time zone](crate::index::SelectOptions::time_zone), a limit of [`Facet`] is passed, the
    /// file is damaged, or the job is cancelled.
    pub fn facet(&self, facet: &Facet) -> Result<Facets, IndexError> {
        let snapshot = AxesOfSnapshot::try_new(Arc::clone(self.file()), |file| {
            axes(file, facet, self.time_zone(), self.cancellation())
        })?;
        let axes = snapshot.borrow_dependent();
        let (members, cancellation) = (self.mask(), self.cancellation());
        let table = CrossTab::of(axes, members, facet.top, cancellation)?;

        let mut order: Vec<usize> = (0..table.counts.len()).collect();
        let rank = |&row: &usize| (Reverse(table.counts[row]), table.keys(row));
        if let Some(top) = facet.top.filter(|&top| top < order.len()) {
            order.select_nth_unstable_by_key(top, rank);
            order.truncate(top);
        }
        order.sort_unstable_by_key(rank);
        cancellation.check()?;

        let mut lifts = Vec::new();
        if facet.lift && !order.is_empty() {
            let live = self.file().everyone()?;
            let everyone = Mask::try_of(&live, self.file().rows(), cancellation)?;
            let overall = CrossTab::of(axes, &everyone, None, cancellation)?;
            let mut totals: HashMap<_, _> = order.iter().map(|&row| (table.keys(row), 1)).collect();
            for (row, &count) in overall.counts.iter().enumerate() {
                totals.entry(overall.keys(row)).and_modify(|total| *total = count);
            }
            let product = |a: u32, b: u32| f64::from(a) * f64::from(b);
            lifts.extend(order.iter().map(|&row| {
                product(table.counts[row], everyone.len())
                    / product(totals[table.keys(row)], members.len())
            }));
        }
        Ok(Facets { snapshot, table, order: order.into_iter(), lifts: lifts.into_iter() })
    }
}

fn axes<'a>(
    file: &'a IndexFile,
    facet: &Facet,
    zone: Option<&TimeZone>,
    cancellation: &Cancellation,
) -> Result<Axes<'a>, IndexError> {
    if !(1..=Facet::MAX_ATTRIBUTES).contains(&facet.attributes.len()) {
        return Err(QueryProblem::FacetWidth { attributes: facet.attributes.len() }.into());
    }
    let mut axes = Vec::new();
    for name in &facet.attributes {
        let field = Field::find(file, name)?;
        let is_number = matches!(field.kind, Kind::Int | Kind::Decimal | Kind::Float);
        axes.push((Axis::plain(file, field, cancellation)?, is_number));
    }
    let has_number = axes.iter().any(|&(_, is_number)| is_number);
    for &step in &facet.steps {
        let is_for_numbers = has_number && matches!(step, Step::Size(_));
        let mut is_used = false;
        for (axis, _) in axes.iter_mut().filter(|(_, is_number)| *is_number == is_for_numbers) {
            is_used |= axis.try_step(step, zone)?;
        }
        if !is_used {
            return Err(QueryProblem::UnsuitableStep { step }.into());
        }
    }
    Ok(axes.into_iter().map(|(axis, _)| axis).collect())
}

type Axes<'a> = Vec<Axis<'a>>;

self_cell!(
    struct AxesOfSnapshot {
        owner: Arc<IndexFile>,
        #[covariant]
        dependent: Axes,
    }
);

/// The rows of a facet, largest first. Their values are read as they are reached, so an item is an
/// error if the file is damaged there.
pub struct Facets {
    snapshot: AxesOfSnapshot,
    table: CrossTab,
    order: std::vec::IntoIter<usize>,
    lifts: std::vec::IntoIter<f64>,
}

impl Facets {
    /// The attributes' names, as the index spells them.
    pub fn attributes(&self) -> Vec<String> {
        self.snapshot.borrow_dependent().iter().map(|axis| axis.name.to_owned()).collect()
    }
}

impl Iterator for Facets {
    type Item = Result<FacetRow, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.order.next()?;
        let (count, lift) = (self.table.counts[row].into(), self.lifts.next());
        let bins = self
            .snapshot
            .borrow_dependent()
            .iter()
            .zip(self.table.keys(row))
            .map(|(axis, &key)| axis.label(key));
        Some(bins.collect::<Result<_, _>>().map(|bins| FacetRow { bins, count, lift }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.order.size_hint()
    }
}

impl ExactSizeIterator for Facets {}

impl FusedIterator for Facets {}

impl fmt::Debug for Facets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Facets");
        summary.field("attributes", &self.attributes()).field("rows", &self.len()).finish()
    }
}
