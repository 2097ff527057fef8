//! Counts the members of one index into a partial result.

use foldhash::HashMap;

use super::partial::{Group, GroupKey, Partial};
use super::plan::Plan;
use super::texts;
use crate::index::describe::Bin;
use crate::index::describe::axis::{Axis, Form, Key};
use crate::index::describe::cross::CrossTab;
use crate::index::describe::source::Source;
use crate::index::describe::total::Total;
use crate::index::eval::Mask;
use crate::index::layout::{IndexFile, memory};
use crate::index::plan::{Content, Field};
use crate::index::{Cancellation, IndexError};
use crate::value::domain::Domain;

pub(super) struct Counter<'a> {
    plan: &'a Plan,
    file: &'a IndexFile,
    cancellation: &'a Cancellation,
    measures: &'a [(Source, Domain)],
    top: Option<usize>,
}

impl<'a> Counter<'a> {
    pub(super) fn new(plan: &'a Plan, file: &'a IndexFile, cancellation: &'a Cancellation) -> Self {
        Self { plan, file, cancellation, measures: &[], top: None }
    }

    /// Also adds up the plan's measures.
    pub(super) fn with_totals(self) -> Self {
        Self { measures: &self.plan.measures, ..self }
    }

    /// Lets it leave out the rows that are not among this many largest.
    pub(super) fn top(self, top: Option<usize>) -> Self {
        Self { top, ..self }
    }

    pub(super) fn count(&self, members: &Mask) -> Result<Partial, IndexError> {
        self.cancellation.check()?;
        if !self.plan.has_missing || members.len() == 0 {
            return self.count_valued(members, &vec![true; self.plan.axes.len()]);
        }
        let mut partials = Vec::new();
        self.split_by_presence(members, &mut Vec::new(), &mut partials)?;
        Ok(Partial::merge(partials, self.cancellation)?)
    }

    /// Counts apart those who have the next attribute and those who lack it. For each earlier one,
    /// `has_value` tells which the members do.
    fn split_by_presence(
        &self,
        members: &Mask,
        has_value: &mut Vec<bool>,
        partials: &mut Vec<Partial>,
    ) -> Result<(), IndexError> {
        let Some((source, _)) = self.plan.axes.get(has_value.len()) else {
            partials.push(self.count_valued(members, has_value)?);
            return Ok(());
        };
        let present = source.present(self.file)?;
        for (has, rows) in [(true, present.clone()), (false, !present)] {
            let members = members.try_narrow(&rows, self.cancellation)?;
            if members.len() > 0 {
                has_value.push(has);
                self.split_by_presence(&members, has_value, partials)?;
                has_value.pop();
            }
        }
        Ok(())
    }

    /// Counts by the attributes of `has_value`. All `members` lack the others.
    fn count_valued(&self, members: &Mask, has_value: &[bool]) -> Result<Partial, IndexError> {
        let mut axes = Vec::new();
        for ((source, step), _) in self.plan.axes.iter().zip(has_value).filter(|(_, has)| **has) {
            let field = source.field(self.file)?;
            if let (Content::Texts(column), [_], []) = (&field.content, has_value, self.measures) {
                return texts::count(self.file, column, members, self.top, self.cancellation);
            }
            let mut axis = Axis::plain(self.file, field, self.cancellation)?;
            if let Some(step) = *step {
                axis.try_step(step, self.plan.zone.as_ref())?;
            }
            axes.push(axis);
        }
        let mut table = CrossTab::of(&axes, members, self.top, self.cancellation)?;
        if let Some(top) = self.top {
            table.keep_largest(top);
        }

        let mut partial = Partial {
            members: members.len().into(),
            groups: Vec::new(),
            positions: vec![0; table.counts.len() * has_value.len()],
            counts: table.counts.iter().map(|&count| count.into()).collect(),
            totals: Vec::new(),
        };
        let mut counted = axes.iter().enumerate();
        for (attribute, &has) in has_value.iter().enumerate() {
            let Some((column, axis)) = has.then(|| counted.next()).flatten() else {
                partial.groups.push(vec![Group { key: GroupKey::Missing, label: Bin::Missing }]);
                continue;
            };
            let keys = (0..table.counts.len()).map(|row| table.keys(row)[column]);
            let positions = partial.positions.iter_mut().skip(attribute).step_by(has_value.len());
            partial.groups.push(self.groups(axis, keys, positions)?);
        }
        // They are held once more while the facet's rows are made.
        let totals = table.counts.len() as u64 * self.measures.len() as u64;
        memory::require_bytes(2 * totals * size_of::<Total>() as u64)?;
        for (source, _) in self.measures {
            partial.totals.push(self.totals(&table, &axes, members, source.field(self.file)?)?);
        }
        Ok(partial)
    }

    /// The groups of the rows' `keys`. It sets each row's position among them.
    fn groups<'p>(
        &self,
        axis: &Axis<'_>,
        keys: impl Iterator<Item = Key> + Clone,
        positions: impl Iterator<Item = &'p mut usize>,
    ) -> Result<Vec<Group>, IndexError> {
        let mut position_of: HashMap<Key, usize> = HashMap::default();
        for key in keys.clone() {
            position_of.insert(key, 0);
        }
        let mut distinct = Vec::from_iter(position_of.iter_mut());
        distinct.sort_unstable_by_key(|(key, _)| **key);
        let mut groups = Vec::with_capacity(distinct.len());
        for (&key, position) in distinct {
            self.cancellation.check_at(groups.len())?;
            *position = groups.len();
            let label = axis.label(key)?;
            let key = match &axis.form {
                Form::Values(values) => GroupKey::Text(values.key(key as u64)?.into()),
                Form::Numbers(..) | Form::Ranges(..) => GroupKey::Number(key),
            };
            groups.push(Group { key, label });
        }
        for (key, position) in keys.zip(positions) {
            *position = position_of[&key];
        }
        Ok(groups)
    }

    /// The total of `measure` in each row of `table`.
    fn totals(
        &self,
        table: &CrossTab,
        axes: &[Axis<'_>],
        members: &Mask,
        measure: Field<'_>,
    ) -> Result<Vec<Total>, IndexError> {
        let (numbers, len) = (measure.into_numbers()?, table.counts.len());
        let rows: HashMap<_, _> = (0..len).map(|row| (table.keys(row), row)).collect();
        let mut totals = vec![Total::default(); len];
        CrossTab::add_up(axes, members, &numbers, self.cancellation, |keys, total| {
            if let Some(&row) = rows.get(keys) {
                totals[row].merge(total);
            }
        })?;
        Ok(totals)
    }
}
