//! Merges the sorted members of several parts, holding only a page of each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::vec;

use self_cell::self_cell;

use super::by_id::{last_row_up_to, smallest_ids};
use super::ranking::Direction;
use super::{Member, Source};
use crate::Id;
use crate::index::plan::Numbers;
use crate::index::{Cancellation, IndexError, Selection, across};

/// About the most members that the pages of all parts hold together.
const HELD: u64 = 1 << 22;
/// A part's page has this many times its share of the members that are wanted.
const SLACK: u64 = 2;

self_cell!(
    /// A selection, and the values that order it in each of its parts.
    pub(super) struct Ranking {
        owner: (Selection, Source),
        #[covariant]
        dependent: ByPart,
    }
);

type ByPart<'a> = Vec<Numbers<'a>>;

impl Ranking {
    pub(super) fn by(selection: &Selection, name: &str) -> Result<Self, IndexError> {
        let source = Source::for_members(&[selection], name)?;
        Self::try_new((selection.clone(), source), |(selection, source)| {
            across(selection.parts(), |part| source.numbers(part.file()))
        })
    }

    pub(super) fn numbers(&self) -> &[Numbers<'_>] {
        self.borrow_dependent()
    }
}

/// What a member is ordered by, in terms that hold in every part.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// The key of a value, with its bits flipped if values descend.
    Value(i64),
    Id(Id),
    Missing,
}

/// Where one part's next page starts.
#[derive(Clone)]
pub(super) enum Start {
    /// After so many members.
    Ranked(Arc<Ranking>, Direction, u32),
    AfterId(Option<Id>),
}

#[derive(Clone)]
struct Queue {
    page: vec::IntoIter<(Key, u32)>,
    /// `None` after the last page.
    next: Option<Start>,
}

#[derive(Clone)]
pub(super) struct Merge {
    selection: Selection,
    page_len: u32,
    queues: Vec<Queue>,
    /// The next member of each part, but for that of `due`.
    heads: BinaryHeap<Reverse<(Key, Member)>>,
    /// The part of the last member. It moves on only if another is asked for.
    due: Option<usize>,
}

impl Merge {
    /// Takes a start for each of the selection's parts. At most `wanted` members will be asked for.
    pub(super) fn new(
        selection: &Selection,
        starts: Vec<Start>,
        wanted: u64,
    ) -> Result<Self, IndexError> {
        let parts = starts.len() as u64;
        let page_len =
            (wanted.saturating_mul(SLACK).min(HELD) / parts).max(wanted.clamp(1, 64)) as u32;
        let mut queues = across(starts.into_iter().enumerate(), |(part, start)| {
            Queue::read(selection, part, start, page_len, selection.cancellation())
        })?;
        let mut heads = BinaryHeap::new();
        for (part, queue) in queues.iter_mut().enumerate() {
            heads.extend(queue.page.next().map(|(key, row)| Reverse((key, Member { part, row }))));
        }
        Ok(Self { selection: selection.clone(), page_len, queues, heads, due: None })
    }

    pub(super) fn next(&mut self) -> Result<Option<Member>, IndexError> {
        if let Some(part) = self.due.take() {
            let queue = &mut self.queues[part];
            if queue.page.len() == 0
                && let Some(start) = queue.next.take()
            {
                let never = &Cancellation::NEVER;
                *queue = Queue::read(&self.selection, part, start, self.page_len, never)?;
            }
            let head = queue.page.next().map(|(key, row)| Reverse((key, Member { part, row })));
            self.heads.extend(head);
        }
        let member = self.heads.pop().map(|Reverse((_, member))| member);
        self.due = member.map(|member| member.part);
        Ok(member)
    }
}

impl Queue {
    fn read(
        selection: &Selection,
        position: usize,
        start: Start,
        len: u32,
        cancellation: &Cancellation,
    ) -> Result<Self, IndexError> {
        let (part, mut page) = (&selection.parts()[position], Vec::new());
        let members = part.mask();
        let next = match start {
            Start::Ranked(ranking, direction, passed) => {
                let numbers = &ranking.numbers()[position];
                let ranked = numbers.page(members, direction, passed, len, cancellation)?;
                for (row, stored) in ranked.valued {
                    let key = numbers.scale.key(stored);
                    page.push((
                        Key::Value(if direction == Direction::Ascending { key } else { !key }),
                        row,
                    ));
                }
                page.extend(ranked.missing.into_iter().map(|row| (Key::Missing, row)));
                Start::Ranked(ranking, direction, passed + page.len() as u32)
            }
            Start::AfterId(cursor) => {
                let map = part.id_map();
                let rows = if map.ascends() {
                    let last = cursor.map(|id| last_row_up_to(map, part.file().rows(), &id));
                    let passed = last.transpose()?.flatten().map_or(0, |row| members.rank(row));
                    members.rows_after(passed).take(len as usize).collect()
                } else {
                    smallest_ids(map, members, cursor.as_ref(), len, cancellation)?
                };
                for &row in &rows {
                    page.push((Key::Id(map.id(row)?), row));
                }
                Start::AfterId(rows.last().map(|&row| map.id(row)).transpose()?)
            }
        };
        Ok(Self { next: (page.len() == len as usize).then_some(next), page: page.into_iter() })
    }
}
