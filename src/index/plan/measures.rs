//! Turns a measure into a scan of events and a formula, and a test of one into an operand.

use std::mem::take;
use std::time::Duration;

use super::{Content, Field, Planner, Polarity, log_of, split};
use crate::TimeZone;
use crate::index::eval::{Chain, EventScan, Formula, Items, MeasureTest, Measurer, Node, Operands};
use crate::index::layout::{Dictionary, EventLog, IndexFile, memory};
use crate::index::{IndexError, QueryProblem};
use crate::query::measure::MAX_STEPS;
use crate::query::tree::{Aggregate, Expr, Measure, Test, Word};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::text::fold;

/// Past this many values, reading each one's set in every tile loses to decoding the column once.
const MAX_VALUE_SETS: u64 = 1024;

pub(super) struct PlannedMeasure<'a> {
    pub(super) measurer: Measurer<'a>,
    pub(super) domain: Domain,
    /// Whether its values are times whose days are in doubt without a zone.
    pub(super) has_offsets: bool,
}

impl<'a> PlannedMeasure<'a> {
    fn new(scan: EventScan<'a>, formula: Formula<'a>, domain: Domain) -> Self {
        Self { measurer: Measurer::new(scan, formula), domain, has_offsets: false }
    }
}

impl<'a> Planner<'a, '_> {
    #[inline(never)]
    pub(super) fn measure_test(
        &mut self,
        measure: &Measure,
        test: Option<&Test>,
    ) -> Result<Node<'a>, IndexError> {
        let polarity =
            if grows_with_events(measure, test) { self.polarity } else { Polarity::Either };
        let PlannedMeasure { measurer, domain, has_offsets } =
            self.with_polarity(polarity, |this| this.measure(measure))?;
        let (mut spans, mut opposite, mut passes_missing) = (Vec::new(), false, false);
        match (test.map(split), measure) {
            (Some((Some(test), is_opposite)), _) => {
                let name = measure.to_string();
                self.for_each_span(&name, domain, has_offsets, &test, |span| spans.push(span))?;
                opposite = is_opposite;
            }
            (Some((None, is_present)), _) => (opposite, passes_missing) = (is_present, !is_present),
            (None, Measure::Funnel(steps, _)) => spans.push(steps.len() as i128..=i128::MAX),
            (None, _) => spans.push(1..=1),
        }
        let cancellation = self.cancellation();
        Ok(Node::measure(MeasureTest::new(measurer, spans, opposite, passes_missing, cancellation)))
    }

    pub(super) fn measure(&mut self, measure: &Measure) -> Result<PlannedMeasure<'a>, IndexError> {
        if self.host.is_some() {
            return Err(QueryProblem::MeasureAmongEvents.into());
        }
        let log = log_of(self.file)?;
        let mut events =
            Planner::new(log.table(), self.query, self.options)?.inside(Some(self.file));
        (events.polarity, events.as_of, events.whole) = (self.polarity, self.as_of, self.whole);
        events.doubts = take(self.doubts.of_events());
        let planned = events.measure_in(log, measure);
        (*self.doubts.of_events(), self.as_of) = (events.doubts, events.as_of);
        planned
    }

    /// This planner is that of the log's table, as in all that follow.
    fn measure_in(
        &mut self,
        log: &'a EventLog,
        measure: &Measure,
    ) -> Result<PlannedMeasure<'a>, IndexError> {
        let formula = match measure {
            Measure::Of(aggregate, column, events) => {
                return self.aggregate(log, *aggregate, column, events);
            }
            Measure::Did(_) => Formula::Did,
            Measure::Count(_) => Formula::Count,
            Measure::Days(_) => self.days(log)?,
            Measure::Funnel(steps, seconds) => funnel(log, steps.len(), *seconds)?,
        };
        let room = Operands::ROOM / measure.conditions().len();
        let conditions = measure.conditions().iter().map(|condition| self.rows(condition, room));
        let mut scan = EventScan::new(log.owners()?, conditions.collect::<Result<_, _>>()?);
        if !matches!(formula, Formula::Did | Formula::Count) {
            let (_, times) = log.time()?;
            scan = scan.column(times.load(self.file)?, times.scale);
        }
        let domain = if matches!(formula, Formula::Did) { Domain::Flag } else { Domain::Int };
        Ok(PlannedMeasure::new(scan, formula, domain))
    }

    fn days(&self, log: &EventLog) -> Result<Formula<'a>, IndexError> {
        let (column, times) = log.time()?;
        match self.options.zone_for(self.file) {
            _ if times.domain == Domain::Date => Ok(Formula::DistinctKeys),
            None if column.has_offsets => {
                Err(QueryProblem::NoTimeZone { attribute: column.name.into() }.into())
            }
            zone => Ok(Formula::Days(zone.cloned().unwrap_or(TimeZone::UTC))),
        }
    }

    fn aggregate(
        &mut self,
        log: &'a EventLog,
        aggregate: Aggregate,
        name: &Word,
        events: &Expr,
    ) -> Result<PlannedMeasure<'a>, IndexError> {
        let (field, present) = self.column(name)?;
        let valued = Node::and([self.rows(events, Operands::ROOM)?, present]);
        let scan = EventScan::new(log.owners()?, vec![valued]);
        let Field { name: spelling, kind, shape, has_offsets, content } = field;
        let numbers = match (content, aggregate) {
            (Content::Numbers(numbers), _) => numbers,
            (Content::Values(values), Aggregate::Distinct) => {
                return self.distinct(scan, &values, shape);
            }
            (Content::Texts(texts), Aggregate::Distinct) => {
                let check = |step| self.cancellation().check_at(step).map_err(IndexError::from);
                return self.distinct(scan, &texts.try_dictionary(self.file, check)?, shape);
            }
            _ => {
                let problem = QueryProblem::NotANumber { name: spelling.into(), kind, shape };
                return Err(self.error(name, problem));
            }
        };
        let own = numbers.domain;
        let (formula, domain) = match (aggregate, own) {
            (Aggregate::Distinct, _) => (Formula::DistinctKeys, Domain::Int),
            (Aggregate::Min, _) => (Formula::Min, own),
            (Aggregate::Max, _) => (Formula::Max, own),
            (Aggregate::Avg, Domain::Date | Domain::Time) => (Formula::Mean(own), own),
            (Aggregate::Avg, _) => (Formula::Mean(own), Domain::Float),
            (Aggregate::Sum, Domain::Date | Domain::Time) => {
                return Err(self.error(name, QueryProblem::NoSum { name: spelling.into(), kind }));
            }
            (Aggregate::Sum, Domain::Flag) => (Formula::Sum(own), Domain::Int),
            (Aggregate::Sum, _) => (Formula::Sum(own), own),
        };
        let scan = scan.column(numbers.slices, numbers.scale);
        let has_offsets = has_offsets && domain == Domain::Time;
        Ok(PlannedMeasure { has_offsets, ..PlannedMeasure::new(scan, formula, domain) })
    }

    /// A column or a tag, and the events that have a value in it.
    fn column(&self, name: &Word) -> Result<(Field<'a>, Node<'a>), IndexError> {
        let text = name.text();
        let key = fold(&text);
        if let Some(column) = self.catalogue.find(&key)? {
            return Ok((Field::of(self.file, &column)?, self.present(&column)?));
        }
        match self.scope().tag(&key)? {
            Some(_) => Ok((Field::in_part(self.file, &key)?, Node::constant(true))),
            None => Err(self.error(name, self.scope().unknown_name(&text)?)),
        }
    }

    fn distinct(
        &self,
        scan: EventScan<'a>,
        values: &Dictionary<'a>,
        shape: Shape,
    ) -> Result<PlannedMeasure<'a>, IndexError> {
        let table: &IndexFile = self.file;
        let sets = (0..values.len()).map(|position| {
            let members = values.members(position)?;
            self.cancellation().check_before_set(position, members.len())?;
            Ok::<_, IndexError>(members.load(table)?)
        });
        let items = if shape == Shape::One && values.len() > MAX_VALUE_SETS {
            memory::require_bytes(u64::from(table.rows()) * size_of::<u32>() as u64)?;
            let mut codes = vec![0; table.rows() as usize];
            for (code, set) in (0..).zip(sets) {
                set?.for_each(|event| codes[event as usize] = code);
            }
            Items::Codes(codes)
        } else {
            Items::Sets(sets.collect::<Result<_, _>>()?)
        };
        Ok(PlannedMeasure::new(scan, Formula::DistinctItems(items), Domain::Int))
    }
}

fn funnel<'a>(log: &EventLog, steps: usize, seconds: u64) -> Result<Formula<'a>, IndexError> {
    if !(1..=MAX_STEPS).contains(&steps) {
        return Err(QueryProblem::MeasureSteps { steps }.into());
    }
    let window = Chain::window(Duration::from_secs(seconds), log.time()?.1.domain);
    Ok(Formula::Funnel { steps, window })
}

/// Whether a test is sure to pass no fewer profiles when the measure's condition matches more events.
fn grows_with_events(measure: &Measure, test: Option<&Test>) -> bool {
    use Aggregate::{Avg, Min, Sum};
    !matches!(measure, Measure::Of(Sum | Min | Avg, ..))
        && matches!(test, None | Some(Test::Greater(_) | Test::AtLeast(_)))
}
