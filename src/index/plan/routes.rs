//! Deals the ids that a query lists to their parts, so that each part looks up only its own.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use foldhash::HashMap;

use crate::index::layout::IndexFile;
use crate::index::{Cancellation, IndexError, Parts};
use crate::query::tree::{Expr, IdList, Test};
use crate::value::text::fold;
use crate::{Bitmap, Id};

/// The lists of one query, each by its address there.
#[derive(Default)]
pub(in crate::index) struct Routes {
    /// Sorted by part.
    lists: HashMap<usize, Vec<Routed>>,
    /// Each set by part, unless they were left whole.
    sets: HashMap<usize, BTreeMap<usize, Bitmap>>,
    /// The parts of all the ids, if nobody else can match.
    bounds: Option<BTreeSet<usize>>,
}

pub(super) struct Routed {
    part: u32,
    /// Where the id stands in its list.
    pub(super) position: u32,
    pub(super) id: Id,
}

impl Routes {
    /// `None` for one part, which has all ids.
    pub(in crate::index) fn new(
        parts: &dyn Parts,
        expr: &Expr,
        cancellation: &Cancellation,
    ) -> Result<Option<Self>, IndexError> {
        let count = parts.count();
        if count == 1 {
            return Ok(None);
        }
        let form = &parts.template().file;
        let mut walk =
            Walk { form, count, cancellation, routes: Self::default(), sets: Vec::new() };
        let mut is_bounded = walk.visit(expr)?;
        let Walk { mut routes, sets, .. } = walk;

        // A few runs can hold far more ids than there are profiles. Parts then go through their rows.
        let profiles: u64 = (0..count).map(|part| parts.profiles_in(part)).sum();
        if sets.iter().any(|set| set.len() > profiles) {
            is_bounded = false;
        } else {
            for set in sets {
                routes.sets.insert(ptr::from_ref(set).addr(), split(set, count, cancellation)?);
            }
        }
        if is_bounded {
            let listed = routes.lists.values().flatten().map(|routed| routed.part as usize);
            let in_sets = routes.sets.values().flat_map(|by_part| by_part.keys().copied());
            let mut bounds = BTreeSet::new();
            bounds.extend(listed.chain(in_sets));
            routes.bounds = Some(bounds);
        }
        Ok(Some(routes))
    }

    /// The parts to ask, ascending, or none if that is all of them.
    pub(in crate::index) fn chosen_parts(&self) -> Vec<usize> {
        match &self.bounds {
            // Some part must check the rest of the query.
            Some(bounds) if bounds.is_empty() => vec![0],
            bounds => bounds.iter().flatten().copied().collect(),
        }
    }

    /// Whether each part is given only its own share of the query's sets.
    pub(in crate::index) fn splits_sets(&self) -> bool {
        !self.sets.is_empty()
    }

    /// The ids that `part` may have, of one of the query's lists.
    pub(super) fn of_list<T>(&self, list: &[T], part: usize) -> Option<&[Routed]> {
        let all = self.lists.get(&list.as_ptr().addr())?;
        let own = &all[all.partition_point(|routed| (routed.part as usize) < part)..];
        Some(&own[..own.partition_point(|routed| routed.part as usize == part)])
    }

    /// The ids that `part` may have, of one of the query's sets, unless that is none.
    pub(super) fn of_set<'s>(&'s self, set: &'s Bitmap, part: usize) -> Option<&'s Bitmap> {
        self.sets.get(&ptr::from_ref(set).addr()).map_or(Some(set), |by_part| by_part.get(&part))
    }
}

struct Walk<'a> {
    form: &'a IndexFile,
    count: usize,
    cancellation: &'a Cancellation,
    routes: Routes,
    sets: Vec<&'a Bitmap>,
}

impl<'a> Walk<'a> {
    /// Notes the lists in `expr`, and tells whether only profiles that they name can match it.
    fn visit(&mut self, expr: &'a Expr) -> Result<bool, IndexError> {
        let (operands, needed) = match expr {
            Expr::And(operands) => (operands, operands.len()),
            Expr::Or(operands) | Expr::Xor(operands) => (operands, 1),
            Expr::AtLeast(needed, operands) => (operands, *needed),
            Expr::Not(operand) => return self.visit(operand).map(|_| false),
            leaf => return self.visit_leaf(leaf),
        };
        let mut unbounded = 0;
        for operand in operands {
            unbounded += usize::from(!self.visit(operand)?);
        }
        Ok(unbounded < needed)
    }

    /// Kept out of `visit`, whose stack frame repeats for each level of nesting.
    #[inline(never)]
    fn visit_leaf(&mut self, leaf: &'a Expr) -> Result<bool, IndexError> {
        match leaf {
            Expr::Ids(IdList::Listed(ids)) => self.deal(ids, Id::clone)?,
            Expr::Ids(IdList::Set(ids)) => self.sets.push(ids),
            Expr::Attribute(condition) => {
                let (name, test @ (Test::In(ids) | Test::NotIn(ids))) = &**condition else {
                    return Ok(false);
                };
                let name = name.text();
                let key = fold(&name);
                if !self.form.is_id(&key) || self.form.catalogue()?.find(&key)?.is_some() {
                    return Ok(false);
                }
                self.deal(ids, |id| Id::from(&*id.text()))?;
                return Ok(matches!(test, Test::In(_)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn deal<T>(&mut self, list: &[T], id_of: impl Fn(&T) -> Id) -> Result<(), IndexError> {
        let mut routed = Vec::with_capacity(list.len());
        for (position, id) in list.iter().map(id_of).enumerate() {
            self.cancellation.check_at(position)?;
            routed.push(Routed { part: id.part(self.count) as u32, position: position as u32, id });
        }
        routed.sort_by_key(|routed| routed.part);
        self.routes.lists.insert(list.as_ptr().addr(), routed);
        Ok(())
    }
}

fn split(
    set: &Bitmap,
    parts: usize,
    cancellation: &Cancellation,
) -> Result<BTreeMap<usize, Bitmap>, IndexError> {
    let mut by_part = BTreeMap::<usize, Bitmap>::new();
    for (step, id) in set.iter().enumerate() {
        cancellation.check_at(step)?;
        by_part.entry(Id::from(id).part(parts)).or_default().insert(id);
    }
    Ok(by_part)
}
