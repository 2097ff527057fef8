//! The members of a selection in one part.

use std::sync::{Arc, OnceLock};

use self_cell::self_cell;

use crate::index::eval::{Mask, Node, Tile};
use crate::index::layout::{IdMap, IndexFile};
use crate::index::plan::log_of;
use crate::index::sets::tiles;
use crate::index::{Cancellation, Cancelled, IndexError};
use crate::sys::simd::Cpu;
use crate::{FileError, Id};

/// Some profiles of one part, or some of its events.
pub(in crate::index) struct PartSelection {
    number: usize,
    /// The part, if the members are rows of its log.
    host: Option<Arc<IndexFile>>,
    table: PlannedTable,
    /// The members, once a job has needed them all.
    mask: OnceLock<Arc<Mask>>,
}

self_cell!(
    struct PlannedTable {
        owner: Arc<IndexFile>,
        #[covariant]
        dependent: Plan,
    }
);

struct Plan<'a> {
    members: Node<'a>,
    ids: IdMap<'a>,
}

impl PartSelection {
    /// The rows that `plan` gives, of the profiles of `index` or else of its log.
    pub(super) fn new(
        number: usize,
        index: &Arc<IndexFile>,
        is_log: bool,
        plan: impl for<'a> FnOnce(&'a IndexFile) -> Result<Node<'a>, IndexError>,
    ) -> Result<Self, IndexError> {
        let table = if is_log { log_of(index)?.table() } else { index };
        let table = PlannedTable::try_new(Arc::clone(table), |table| {
            Ok::<_, IndexError>(Plan { members: plan(table)?, ids: table.ids()? })
        })?;
        Ok(Self { number, host: is_log.then(|| Arc::clone(index)), table, mask: OnceLock::new() })
    }

    /// As [`new`](Self::new), for members that `evaluate` works out.
    pub(super) fn evaluated(
        number: usize,
        index: &Arc<IndexFile>,
        is_log: bool,
        evaluate: impl FnOnce(&IndexFile) -> Result<Arc<Mask>, IndexError>,
    ) -> Result<Self, IndexError> {
        let mask = OnceLock::new();
        let part = Self::new(number, index, is_log, |table| {
            let members = evaluate(table)?;
            Ok(Node::known(Arc::clone(mask.get_or_init(|| members)), table.rows()))
        })?;
        Ok(Self { mask, ..part })
    }

    /// Which of the dataset's parts it is.
    pub(in crate::index) fn number(&self) -> usize {
        self.number
    }

    /// The table that the members are rows of.
    #[inline]
    pub(in crate::index) fn file(&self) -> &Arc<IndexFile> {
        self.table.borrow_owner()
    }

    /// The part, if [`file`](Self::file) is the table of its events.
    pub(in crate::index) fn host(&self) -> Option<&IndexFile> {
        self.host.as_deref()
    }

    #[inline]
    pub(in crate::index) fn id_map(&self) -> &IdMap<'_> {
        &self.table.borrow_dependent().ids
    }

    #[inline]
    pub(super) fn plan(&self) -> &Node<'_> {
        &self.table.borrow_dependent().members
    }

    /// The number of members, if they have been evaluated.
    pub(super) fn known_count(&self) -> Option<u32> {
        self.mask.get().map(|mask| mask.len())
    }

    pub(super) fn is_empty(&self) -> bool {
        let cpu = Cpu::best();
        match self.mask.get() {
            Some(mask) => mask.len() == 0,
            None => tiles(self.file().rows()).all(|tile| self.plan().count(tile, cpu) == 0),
        }
    }

    #[inline]
    pub(super) fn contains(&self, id: &Id) -> Result<bool, FileError> {
        let Some(row) = self.id_map().row(id)? else { return Ok(false) };
        Ok(match self.mask.get() {
            Some(mask) => mask.contains(row),
            None => self.plan().contains(row),
        })
    }

    /// The members as an operand: the mask if it is there, or else the plan.
    pub(super) fn node(&self) -> Node<'_> {
        if self.mask.get().is_some() { self.known() } else { self.plan().clone() }
    }

    /// The mask as an operand.
    pub(super) fn known(&self) -> Node<'static> {
        Node::known(Arc::clone(self.mask()), self.file().rows())
    }

    /// The members, which are evaluated the first time.
    pub(in crate::index) fn mask(&self) -> &Arc<Mask> {
        Cancellation::never(|never| self.evaluate(never))
    }

    pub(super) fn evaluate(&self, cancellation: &Cancellation) -> Result<&Arc<Mask>, Cancelled> {
        cancellation.check()?;
        if let Some(mask) = self.mask.get() {
            return Ok(mask);
        }
        // Outside the lock: a pool's thread that waits may take up another job on this selection.
        let mask = Mask::try_of(self.plan(), self.file().rows(), cancellation)?;
        Ok(self.mask.get_or_init(|| Arc::new(mask)))
    }

    /// The members within one tile.
    pub(super) fn tile(&self, tile: u32, cpu: Cpu) -> Tile<'_> {
        match self.mask.get() {
            Some(mask) => mask.tile(tile),
            None => self.plan().tile(tile, cpu),
        }
    }
}
