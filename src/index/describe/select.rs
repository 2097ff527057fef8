//! Plans a query in each part that can have members, and judges it against all of them.

use std::sync::{Arc, Mutex, PoisonError};

use super::PartSelection;
use crate::index::eval::{Mask, Node, Operands, Words};
use crate::index::plan::{Doubts, Named, Planner, Routes, Whole, log_of};
use crate::index::sets::tiles;
use crate::index::{IndexError, Parts, SelectOptions, Selection, across_if_slow};
use crate::{Date, Query};

impl Selection {
    /// The profiles that match `query`. If it is about given ids, only their parts are asked.
    pub(crate) fn new(
        parts: Arc<dyn Parts>,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let routes = Routes::new(&*parts, query.expr()?, &options.cancellation)?;
        let chosen = match parts.alone() {
            Some(alone) => vec![alone.part],
            None => routes.as_ref().map_or(Vec::new(), Routes::chosen_parts),
        };
        let whole = Arc::new(Whole::new(parts, chosen));
        Question { whole: &whole, is_log: false, routes: routes.as_ref(), query }.ask(options)
    }

    /// The events that match `condition`, as members of the logs' tables.
    pub(in crate::index) fn of_events(
        parts: Arc<dyn Parts>,
        condition: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        Self::of_events_in(Whole::new(parts, Vec::new()), condition, options)
    }

    /// As [`of_events`](Self::of_events), in the parts that can have members of this selection.
    pub(in crate::index) fn events_in_parts(
        &self,
        condition: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let whole = Whole::new(Arc::clone(&self.whole().parts), self.part_numbers().collect());
        Self::of_events_in(whole, condition, options)
    }

    fn of_events_in(
        whole: Whole,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        log_of(whole.scope().form())?;
        Question { whole: &Arc::new(whole), is_log: true, routes: None, query }.ask(options)
    }
}

struct Question<'a> {
    whole: &'a Arc<Whole>,
    is_log: bool,
    routes: Option<&'a Routes>,
    query: &'a Query,
}

/// What planning noticed in one part.
#[derive(Default)]
struct Findings {
    doubts: Doubts,
    named: Named,
    as_of: Option<Date>,
}

impl Question<'_> {
    fn ask(&self, options: &SelectOptions) -> Result<Selection, IndexError> {
        let mut numbers = self.whole.numbers();
        // One part goes ahead. It finds most errors, and reads the clock for all.
        let (first, findings) = self.plan(numbers.next().expect("there is a part"), options)?;
        let (Findings { mut doubts, named, as_of }, mut parts) = (findings, vec![first]);
        let mut options = options.clone();
        options.as_of = as_of;

        if self.whole.parts.count() > 1 && self.whole.parts.alone().is_none() {
            let splits_sets = self.routes.is_some_and(Routes::splits_sets);
            let chosen = Vec::from_iter(numbers.by_ref().take(self.whole.chosen_count() - 1));
            let merged = Mutex::new(&mut doubts);
            parts.extend(across_if_slow(chosen, |number| {
                let (part, Findings { doubts, .. }) = self.plan(number, &options)?;
                merged.lock().unwrap_or_else(PoisonError::into_inner).merge(doubts, splits_sets);
                Ok::<_, IndexError>(part)
            })?);
            // The rest have no members, but may have a value that those lack.
            while doubts.could_be_settled()
                && let Some(number) = numbers.next()
            {
                doubts.merge(self.plan(number, &options)?.1.doubts, splits_sets);
            }
        }
        Ok(Selection::of_parts(Arc::clone(self.whole), parts, doubts, named, options)?)
    }

    /// The parts share the room of one plan. One that would take more is evaluated, if that saves memory.
    fn room_for_plan(&self, rows: u32) -> usize {
        match self.whole.chosen_count() {
            1 => usize::MAX,
            parts => (Operands::ROOM / parts).max(tiles(rows).len() * size_of::<Words>()),
        }
    }

    fn plan(
        &self,
        number: usize,
        options: &SelectOptions,
    ) -> Result<(PartSelection, Findings), IndexError> {
        let (index, mut findings) = (self.whole.open(number)?, Findings::default());
        let part = PartSelection::new(number, index, self.is_log, |table| {
            let mut planner = Planner::new(table, self.query, options)?
                .inside(self.is_log.then_some(&**index))
                .among(self.whole)
                .routed(self.routes, number);
            let mut members = planner.profiles(self.query.expr()?)?;
            if members.memory() > self.room_for_plan(table.rows()) {
                let mask = Mask::try_of(&members, table.rows(), &options.cancellation)?;
                members = Node::known(mask, table.rows());
            }
            findings =
                Findings { doubts: planner.doubts, named: planner.named, as_of: planner.as_of };
            Ok(members)
        })?;
        Ok((part, findings))
    }
}
