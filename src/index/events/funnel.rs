//! How many members get how far through a sequence of steps.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::part::{NOBODY, Part};
use crate::index::eval::{Chain, EventBatch, EventScan, Mask};
use crate::index::{Bin, Facet, IndexError, QueryProblem, Selection, across};
use crate::query::{IntoQuery, SyntaxError};
use crate::value::text::fold;
use crate::{Query, Value};

/// Steps that profiles take in turn, within a window of time. See [`Selection::funnel`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Funnel {
    steps: Vec<Query>,
    window: Duration,
    pub(in crate::index) group: Option<String>,
}

/// How far the members of an audience, or those of one group, got through a [`Funnel`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FunnelRow {
    /// The value that they have in common, if the funnel has a [`group`](Funnel::group).
    pub group: Option<Bin>,
    /// For each step, the profiles that reached it.
    pub reached: Vec<u64>,
}

impl Funnel {
    /// The most steps.
    pub const MAX_STEPS: usize = EventScan::MAX_CONDITIONS;

    /// Each step is a condition on events. The last may come at most `within` after the first.
    ///
    /// # Errors
    ///
    /// If a step is text that does not parse.
    pub fn new<'q>(
        steps: impl IntoIterator<Item = impl IntoQuery<'q>>,
        within: Duration,
    ) -> Result<Self, SyntaxError> {
        let steps = steps.into_iter().map(|step| Ok(step.into_query()?.into_owned()));
        Ok(Self { steps: steps.collect::<Result<_, _>>()?, window: within, group: None })
    }

    /// Reads a window such as `30m` or `7d`: a whole number of `s`, `m`, `h`, or `d` of 86,400 seconds.
    pub fn parse_window(text: &str) -> Option<Duration> {
        let units = [('s', 1), ('m', 60), ('h', 3_600), ('d', 86_400)];
        let in_unit =
            |(unit, seconds)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(seconds);
        units.into_iter().find_map(in_unit).map(Duration::from_secs)
    }

    /// Gives a row for each value of an attribute of profiles, and one for those who lack it. The
    /// rows with the most at the first step come first, and those with nobody there are left out.
    pub fn group(mut self, attribute: impl Into<String>) -> Self {
        self.group = Some(attribute.into());
        self
    }

    fn count(&self, members: &Selection) -> Result<Vec<FunnelRow>, IndexError> {
        let steps = self.steps.len();
        if !(1..=Self::MAX_STEPS).contains(&steps) {
            return Err(QueryProblem::FunnelLength { steps }.into());
        }
        let parts = Part::all(members)?;
        let by_part = across(&parts, |part| self.tally(part))?;
        let Some(attribute) = &self.group else {
            let reached =
                |step: usize| by_part.iter().flatten().flat_map(|it| &it.counts[step + 1..]).sum();
            return Ok(vec![FunnelRow { group: None, reached: (0..steps).map(reached).collect() }]);
        };
        let mut audiences = Vec::new();
        for step in 0..steps {
            let mut masks = Vec::new();
            for (part, tallies) in parts.iter().zip(&by_part) {
                let levels = tallies.iter().flat_map(|it| it.levels.iter().flatten());
                let beyond = levels.filter(|&&(_, level)| level as usize > step);
                let words = beyond.map(|&(row, _)| (row / 64, 1 << (row % 64)));
                masks.push(Arc::new(Mask::of_numbered_words(words, part.members.file().rows())));
            }
            audiences.push(members.with_masks(masks)?);
        }
        grouped(attribute, &audiences)
    }

    fn tally(&self, part: &Part<'_>) -> Result<Vec<Tally>, IndexError> {
        let steps = self.steps.iter().map(|step| part.plan(step));
        let scan = part.timed(steps.collect::<Result<_, _>>()?)?;
        let window = Chain::window(self.window, part.time.domain);
        let new = || Tally {
            chain: Chain::new(self.steps.len(), window),
            profile: NOBODY,
            counts: [0; Self::MAX_STEPS + 1],
            levels: self.group.as_ref().map(|_| Vec::new()),
        };
        let mut tallies = part.fold(&scan, new, Tally::add)?;
        tallies.iter_mut().for_each(Tally::finish_profile);
        Ok(tallies)
    }
}

/// The levels of the profiles that one thread has seen.
struct Tally {
    chain: Chain,
    /// The profile whose events are in `chain`.
    profile: u32,
    /// The profiles that ended at each level.
    counts: [u64; Funnel::MAX_STEPS + 1],
    /// The row and level of each profile that started, if they are to be grouped.
    levels: Option<Vec<(u32, u32)>>,
}

impl Tally {
    fn add(&mut self, batch: &EventBatch) {
        let events = batch.profiles.iter().zip(&batch.keys[0]).zip(&batch.matched);
        for ((&profile, &time), &steps) in events {
            if profile != self.profile {
                self.finish_profile();
                self.profile = profile;
            }
            self.chain.push(time.abs_diff(i64::MIN), steps);
        }
    }

    #[inline]
    fn finish_profile(&mut self) {
        let level = self.chain.finish();
        self.counts[level as usize] += 1;
        if let Some(levels) = &mut self.levels
            && level > 0
        {
            levels.push((self.profile, level));
        }
    }
}

/// Takes each step's audience.
fn grouped(attribute: &str, audiences: &[Selection]) -> Result<Vec<FunnelRow>, IndexError> {
    let facet = Facet::by([attribute]).missing(true);
    let mut rows = Vec::new();
    // The first part that has a value spells it, and at a later step that may be another.
    let (mut by_bin, mut by_folded) = (HashMap::default(), HashMap::default());
    let folded = |bin: &Bin| match bin {
        Bin::Value(Value::Text(text)) => Some(fold(text).into_owned()),
        _ => None,
    };
    for (step, audience) in audiences.iter().enumerate() {
        for counted in audience.facet(&facet)? {
            let counted = counted?;
            let bin = &counted.bins[0];
            let known = by_bin.get(bin).copied();
            let known =
                known.or_else(|| by_folded.get(&folded(bin).filter(|_| step > 0)?).copied());
            let position = known.unwrap_or_else(|| {
                by_bin.insert(bin.clone(), rows.len());
                by_folded.extend(folded(bin).map(|text| (text, rows.len())));
                rows.push(FunnelRow {
                    group: Some(bin.clone()),
                    reached: vec![0; audiences.len()],
                });
                rows.len() - 1
            });
            rows[position].reached[step] = counted.count;
        }
    }
    Ok(rows)
}

impl Selection {
    /// Counts the members that reach each step of a funnel. Without a group there is one row.
    ///
    /// A member reaches step `n` if `n` different events of its own match the first `n` steps in
    /// turn, at times that never fall and that lie within the window. Events with one time count in
    /// whichever order gets furthest. It takes one pass over the events that match any step.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use ewah::index::Funnel;
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.id_name("user")?;
    /// # for (user, day, event) in [(1, 2, "view"), (1, 3, "buy"), (2, 2, "view")] {
    /// #     builder.event(user)?.set("time", ewah::Date::new(2026, 3, day))?.set("event", event)?;
    /// # }
    /// # let index = builder.build()?;
    ///
    /// let funnel = Funnel::new(["event = view", "event = buy"], Duration::from_hours(48))?;
    /// assert_eq!(index.select("*")?.funnel(&funnel)?[0].reached, [2, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the index has no events, a step does not suit them, there is no step or more than
    /// [`Funnel::MAX_STEPS`], the group is unknown, the file is damaged, or the job is cancelled.
    pub fn funnel(&self, funnel: &Funnel) -> Result<Vec<FunnelRow>, IndexError> {
        funnel.count(self)
    }
}
