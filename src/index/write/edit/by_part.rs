//! Applies one batch of changes to all the parts that it concerns.
//!
//! The batch is encoded once, as for one index, and then divided. The new form is settled first, by
//! applying the batch's outline to the dataset's. Each part is then edited by itself, and brought to
//! that form if it came out with another.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::apply::{Changes, ClearedRows, Lists, Names, Plan};
use super::editable::Revisable;
use super::whole::Whole;
use crate::FileError;
use crate::index::write::combine::{Overwritten, TagChange};
use crate::index::write::divide::Division;
use crate::index::write::log::{Load, Strays, find_strays, mask_of};
use crate::index::write::rounds::{any, make_parts, with_widest};
use crate::index::write::stage::{Profiles, Staged};
use crate::index::{IndexError, Parts, TagIndex};

/// One batch of changes.
#[derive(Default)]
pub(super) struct Edit {
    pub(super) batch: Staged,
    pub(super) lists: Lists,
    /// The folded names of the attributes that go.
    pub(super) dropped: Names,
    /// The folded names of the attributes whose overwritten values are counted.
    pub(super) counted: Vec<String>,
    /// By part. In any other, the batch only gives values.
    pub(super) plans: BTreeMap<usize, Plan>,
}

impl Edit {
    /// The edited `target`, which `whole` shows, and what was overwritten in each counted attribute.
    pub(super) fn apply<T: Revisable>(
        mut self,
        target: &T,
        whole: &Whole,
    ) -> Result<(T, Vec<Overwritten>), IndexError> {
        if whole.count() > 1 {
            return DividedEdit::new(self, whole)?.apply(target);
        }
        let (index, ids) = (&whole.form, &self.batch.profiles.ids);
        let plan = self.plans.remove(&0).map_or_else(|| index.plan_for(ids), Ok)?;
        let changes = index.encode_changes(self.batch, self.lists, &self.dropped)?;
        let (edited, counts) = index.apply(changes, plan, &self.dropped, &self.counted)?;
        Ok((target.replaced_by(edited)?, counts))
    }
}

/// An edit of several parts.
struct DividedEdit<'a> {
    whole: &'a Whole,
    changes: Changes,
    dropped: Names,
    counted: Vec<String>,
    plans: BTreeMap<usize, Plan>,
    /// By row of the changes.
    part_of_row: Vec<u16>,
    shares: BTreeMap<usize, Share>,
    /// The largest number among the batch's ids.
    highest_id: u64,
}

/// What one part has of a batch, beside the values.
struct Share {
    profiles: Profiles,
    /// As in [`Changes`], by the rows and events of this share.
    replaced: ClearedRows,
    records: Vec<u32>,
}

impl<'a> DividedEdit<'a> {
    fn new(edit: Edit, whole: &'a Whole) -> Result<Self, IndexError> {
        let Edit { batch, lists, dropped, counted, plans } = edit;
        let (mut shares, mut highest_id) = (BTreeMap::new(), 0);
        let (mut part_of_row, mut rows_in_shares) = (Vec::new(), Vec::new());
        for row in 0..batch.profiles.ids.len() {
            let id = batch.profiles.ids.get(row);
            let part = whole.part_of(&id);
            let share = shares.entry(part).or_insert_with(|| Share {
                profiles: Profiles::new(batch.profiles.matching),
                replaced: ClearedRows::default(),
                records: Vec::new(),
            });
            rows_in_shares.push(share.profiles.push(&id)?);
            part_of_row.push(part as u16);
            highest_id = highest_id.max(id.as_u64().unwrap_or(0));
        }

        let mut changes = whole.form.encode_changes(batch, lists, &dropped)?;
        let part_of = |row: u32| usize::from(part_of_row[row as usize]);
        let mut rows_by_part = vec![Vec::new(); whole.count()];
        for (key, rows) in changes.replaced.drain() {
            for row in rows {
                rows_by_part[part_of(row)].push(rows_in_shares[row as usize]);
            }
            for (&part, share) in &mut shares {
                share.replaced.insert(key.clone(), std::mem::take(&mut rows_by_part[part]));
            }
        }
        if let Some(log) = changes.index.file.log() {
            for (row, events) in log.owners()?.histories(0..u32::MAX) {
                let records = &changes.records[events.start as usize..events.end as usize];
                shares.entry(part_of(row)).and_modify(|share| share.records.extend(records));
            }
        }
        Ok(Self { whole, changes, dropped, counted, plans, part_of_row, shares, highest_id })
    }

    fn apply<T: Revisable>(&self, target: &T) -> Result<(T, Vec<Overwritten>), IndexError> {
        let (template, made) = with_widest(self.template()?, |it| self.make_parts(target, it))?;
        let (mut kept, mut counts) = (Vec::new(), vec![Overwritten::default(); self.counted.len()]);
        for (part, own_counts) in made {
            kept.extend(part);
            counts.iter_mut().zip(own_counts).for_each(|(sum, own)| sum.add(own));
        }
        Ok((target.revised(template, kept), counts))
    }

    /// The template of the result, but for what only the values can show.
    fn template(&self) -> Result<TagIndex, IndexError> {
        let (form, given) = (&self.whole.form, &self.changes.index);
        let has_event_values = |index, key: &str| Parts::has_event_values(index, 0, key);
        // The form is blank already.
        let old =
            form.file.standing_for(|key| self.keeps_values(key), |key| has_event_values(form, key));
        let old = TagIndex::new(old?);
        let new = given.outline(|key| given.has_values(key), |key| has_event_values(given, key))?;
        let mut plan = Plan::default();
        for (key, tag) in self.plans.values().flat_map(|plan| &plan.tags.by_key) {
            if tag.spelling.is_some() {
                let named = TagChange { spelling: tag.spelling.clone(), ..TagChange::default() };
                plan.tags.by_key.insert(key.clone(), named);
            }
        }
        let (edited, _) = old.apply(self.changes.with_index(new), plan, &self.dropped, &[])?;
        Ok(edited.blank_numbered_to(self.highest_id)?)
    }

    /// Whether an attribute has old values that the edit leaves. That matters only if the batch
    /// gives it another kind or shape, so only then are parts opened to find out.
    fn keeps_values(&self, key: &str) -> Result<bool, FileError> {
        let Whole { parts, form } = self.whole;
        let [held, given] = [form, &self.changes.index].map(|index| index.attribute(key));
        let both = held?.zip(given?);
        if both.is_none_or(|(a, b)| (a.kind(), a.shape()) == (b.kind(), b.shape())) {
            return form.has_values(key);
        }
        let (touched, others): (Vec<_>, Vec<_>) =
            (0..parts.count()).partition(|&part| self.touches(part));
        Ok(any(others, |part| parts.has_values(part, key))?
            || any(touched, |part| {
                Ok(parts.has_values(part, key)? && self.keeps_values_in(part, key)?)
            })?)
    }

    fn keeps_values_in(&self, part: usize, key: &str) -> Result<bool, FileError> {
        let index = self.whole.parts.open_once(part)?;
        let Some(column) = index.file.catalogue()?.find(key)? else { return Ok(false) };
        let mut lost = HashSet::default();
        if let Some(plan) = self.plans.get(&part) {
            lost.extend(plan.cleared.get(key).into_iter().flatten());
            lost.extend(&plan.placement.deleted);
        }
        if let Some(share) = self.shares.get(&part) {
            let map = index.file.ids()?;
            for &row in share.replaced.get(key).into_iter().flatten() {
                lost.extend(map.row(&share.profiles.ids.get(row))?);
            }
        }
        let (present, mut keeps) = (column.present()?.load_once(&index.file)?, false);
        present.for_each(|row| keeps = keeps || !lost.contains(&row));
        Ok(keeps)
    }

    /// Whether the edit may change a part's profiles.
    fn touches(&self, part: usize) -> bool {
        !self.dropped.is_empty()
            || self.plans.contains_key(&part)
            || self.shares.contains_key(&part)
    }

    /// For each part that may change: its number and new content if it does, and its counts.
    fn make_parts<T: Revisable>(
        &self,
        target: &T,
        template: &TagIndex,
    ) -> Result<Vec<Made<T::Kept>>, IndexError> {
        let parts = &self.whole.parts;
        let mut strays = self.strays(template)?;
        let clash = strays.clash.take().map(|(_, problem)| IndexError::from(problem));
        let loses_events = |part| !strays.losers(STORED, part).is_empty();
        let changes_form = !parts.template().has_form_of(template)?;
        let concerned = (0..parts.count())
            .filter(|&part| changes_form || self.touches(part) || loses_events(part));
        let lost_records = strays.losers(GIVEN, 0).iter();
        let lost_records =
            BTreeSet::from_iter(lost_records.map(|&event| self.changes.records[event as usize]));

        let mut division =
            Division::by_row(self.changes.index.clone(), self.part_of_row.clone(), 0);
        let share_of = |part| match self.shares.contains_key(&part) {
            true => division.take(part),
            false => Ok(None),
        };
        let made = make_parts(&Vec::from_iter(concerned), share_of, |part, values| {
            let old = parts.open_once(part)?;
            let (mut new, mut counts) = (old.clone(), Vec::new());
            if self.touches(part) || loses_events(part) {
                let changes = self.changes_for(part, values, &lost_records)?;
                let plan = self.plan_for(part, &old, strays.losers(STORED, part))?;
                (new, counts) = old.apply(changes, plan, &self.dropped, &self.counted)?;
            }
            let new = new.conformed(template)?;
            if clash.is_some() || new.as_bytes() == old.as_bytes() {
                return Ok((None, counts));
            }
            Ok((Some((part, target.keep(part, new)?)), counts))
        });
        // A part may have found an earlier clash of its own.
        match (made, clash) {
            (made, None) => made,
            (Ok(_), Some(clash)) => Err(clash),
            (Err(error), Some(clash)) => Err(error.joined(clash)),
        }
    }

    /// The events that share an id with one of the batch, but not its part.
    fn strays(&self, template: &TagIndex) -> Result<Strays, IndexError> {
        let Changes { index, records, last_wins, .. } = &self.changes;
        if records.is_empty() {
            return Ok(Strays::default());
        }
        let stored =
            Load { parts: &*self.whole.parts, listed_events: None, shift: 0, records: &[] };
        let given =
            Load { parts: index, listed_events: Some(index.event_count()), shift: 0, records };
        find_strays(&[stored, given], template, self.whole.count(), *last_wins, u64::MAX)
    }

    /// A part's share of the changes, which has these `values`, less the events of `lost_records`.
    fn changes_for(
        &self,
        part: usize,
        values: Option<TagIndex>,
        lost_records: &BTreeSet<u32>,
    ) -> Result<Changes, FileError> {
        let (Some(values), Some(share)) = (values, self.shares.get(&part)) else {
            return Ok(self.changes.with_index(self.changes.index.blank()?));
        };
        let events = (0..).zip(&share.records).filter(|(_, record)| lost_records.contains(record));
        let log = values.file.log().filter(|_| !lost_records.is_empty());
        Ok(Changes {
            replaced: share.replaced.clone(),
            records: share.records.clone(),
            lost_events: log.map(|log| mask_of(log, events.map(|(event, _)| event))),
            ..self.changes.with_index(values)
        })
    }

    fn plan_for(&self, part: usize, old: &TagIndex, losers: &[u32]) -> Result<Plan, IndexError> {
        let mut plan = match (self.plans.get(&part), self.shares.get(&part)) {
            (Some(plan), _) => plan.clone(),
            (None, Some(share)) => old.plan_for(&share.profiles.ids)?,
            (None, None) => Plan::default(),
        };
        if let Some(log) = old.file.log().filter(|_| !losers.is_empty()) {
            plan.expired.push(mask_of(log, losers.iter().copied()).into());
        }
        Ok(plan)
    }
}

type Made<K> = (Option<(usize, K)>, Vec<Overwritten>);

/// The positions of the dataset and of the batch among the loads that are searched for strays.
const STORED: usize = 0;
const GIVEN: usize = 1;
