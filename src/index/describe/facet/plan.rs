//! What a facet's names and steps mean, worked out once for all parts.

use super::{Facet, FacetOrder};
use crate::index::describe::bins::Bins;
use crate::index::describe::source::Source;
use crate::index::{IndexError, QueryProblem, Selection};
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::value::{Shape, Step};
use crate::{Kind, TimeZone};

pub(super) struct Plan {
    /// What is counted by, each with its step.
    pub(super) axes: Vec<(Source, Option<Step>)>,
    /// What is added up, each once.
    pub(super) measures: Vec<(Source, Domain)>,
    /// The position in `measures` of each sum, and of each mean.
    pub(super) sums: Vec<usize>,
    pub(super) means: Vec<usize>,
    pub(super) zone: Option<TimeZone>,
    pub(super) has_missing: bool,
}

impl Plan {
    pub(super) fn new(
        facet: &Facet,
        audience: &Selection,
        base: Option<&Selection>,
    ) -> Result<Self, IndexError> {
        let attributes = facet.attributes.len();
        if !(1..=Facet::MAX_ATTRIBUTES).contains(&attributes) {
            return Err(QueryProblem::FacetWidth { attributes }.into());
        }
        if facet.missing && attributes > Facet::MAX_ATTRIBUTES_WITH_MISSING {
            return Err(QueryProblem::FacetWidthWithMissing { attributes }.into());
        }
        let sides = Vec::from_iter([audience].into_iter().chain(base));
        let mut plan = Self {
            axes: Vec::new(),
            measures: Vec::new(),
            sums: Vec::new(),
            means: Vec::new(),
            zone: audience.time_zone().cloned(),
            has_missing: facet.missing,
        };
        for name in &facet.attributes {
            plan.axes.push((Source::for_members(&sides, name)?, None));
        }
        for (name, step) in &facet.named_steps {
            plan.give_named_step(name, *step)?;
        }
        plan.give_plain_steps(&facet.steps)?;

        for name in &facet.sums {
            let source = Source::for_members(&[audience], name)?;
            if matches!(source.kind, Kind::Date | Kind::Time) && source.shape == Shape::One {
                return Err(QueryProblem::NoSum { name: source.name, kind: source.kind }.into());
            }
            let position = plan.add_measure(source)?;
            plan.sums.push(position);
        }
        for name in &facet.means {
            let position = plan.add_measure(Source::for_members(&[audience], name)?)?;
            plan.means.push(position);
        }
        let figure = match facet.order {
            FacetOrder::Sum if plan.sums.is_empty() => "sum",
            FacetOrder::Mean if plan.means.is_empty() => "mean",
            _ => return Ok(plan),
        };
        Err(QueryProblem::NothingToSortBy { figure }.into())
    }

    /// The ranges of an axis, if it has a step.
    pub(super) fn ranges(&self, axis: usize) -> Option<Bins> {
        let (source, step) = &self.axes[axis];
        Bins::new(source.domain?, (*step)?, self.zone.as_ref())
    }

    fn give_named_step(&mut self, name: &str, step: Step) -> Result<(), QueryProblem> {
        let (key, mut is_used) = (fold(name), false);
        for (source, own) in self.axes.iter_mut().filter(|(source, _)| source.key == key) {
            if !source.suits(step) {
                return Err(QueryProblem::UnsuitableStep { step });
            }
            if let Some(first) = own.replace(step) {
                return Err(QueryProblem::TwoSteps { first, second: step });
            }
            is_used = true;
        }
        if is_used { Ok(()) } else { Err(QueryProblem::StrayStep { name: name.to_owned() }) }
    }

    fn give_plain_steps(&mut self, steps: &[Step]) -> Result<(), QueryProblem> {
        let mut open = Vec::from_iter(self.axes.iter_mut().filter(|(_, step)| step.is_none()));
        let has_number = open.iter().any(|(source, _)| source.is_number());
        let (mut for_numbers, mut for_dates) = (None, None);
        for &step in steps {
            let is_for_numbers = has_number && matches!(step, Step::Size(_));
            let earlier = if is_for_numbers { &mut for_numbers } else { &mut for_dates };
            if let Some(first) = earlier.replace(step) {
                return Err(QueryProblem::TwoSteps { first, second: step });
            }
            let mut is_used = false;
            for (source, own) in &mut open {
                if source.is_number() == is_for_numbers && source.suits(step) {
                    *own = Some(step);
                    is_used = true;
                }
            }
            if !is_used {
                return Err(QueryProblem::UnsuitableStep { step });
            }
        }
        Ok(())
    }

    /// Its position among the measures.
    fn add_measure(&mut self, source: Source) -> Result<usize, QueryProblem> {
        let domain = source.single_domain()?;
        let known = self.measures.iter().position(|(known, _)| known.name == source.name);
        Ok(known.unwrap_or_else(|| {
            self.measures.push((source, domain));
            self.measures.len() - 1
        }))
    }
}
