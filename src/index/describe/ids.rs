//! Steps through an audience's members, part after part or in a chosen order.

use std::iter::FusedIterator;
use std::ops::Range;
use std::{fmt, io, vec};

use super::merge::Merge;
use crate::index::layout::IdMap;
use crate::index::sets::{first_row, tile_of, tiles};
use crate::index::{IndexError, Selection};
use crate::sys::simd::Cpu;
use crate::{FileError, Id};

/// A row of one part. Members compare in the index's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::index) struct Member {
    /// A position among the selection's parts.
    pub(in crate::index) part: usize,
    pub(in crate::index) row: u32,
}

/// The ids of a [`Selection`]'s members. An item is an error if the id map is damaged there.
///
/// `nth` and `skip` count whole tiles of 65,536 rows instead of stepping through their members,
/// unless those are sorted across the parts of a dataset.
#[derive(Clone)]
pub struct Ids {
    selection: Selection,
    /// The position of the part that `rows` are in.
    part: usize,
    /// The next members, of which `taken` are behind us. Those of `rest` follow them.
    rows: Vec<u32>,
    taken: usize,
    rest: Rest,
    /// How many more may be given.
    left: u64,
    /// The ids of some of `rows`, from `numbers_start` on, if ids are numbers.
    numbers: Vec<u64>,
    numbers_start: usize,
}

#[derive(Clone)]
enum Rest {
    /// The members in more tiles of this part, and then those of later parts.
    InOrder {
        tiles: Range<u32>,
        parts: Range<usize>,
    },
    /// Runs of rows, each after its part.
    Chosen(vec::IntoIter<(usize, Vec<u32>)>),
    Merged(Box<Merge>),
}

impl Ids {
    /// All members in the parts at these positions.
    pub(super) fn in_order(selection: &Selection, parts: Range<usize>) -> Self {
        Self::new(selection, Rest::InOrder { tiles: 0..0, parts })
    }

    /// The members after one row, in the index's order.
    pub(super) fn after(selection: &Selection, cursor: Member) -> Result<Self, FileError> {
        let Member { part, row } = cursor;
        let tiles = tile_of(row)..tiles(selection.parts()[part].file().rows()).end;
        let rest = Rest::InOrder { tiles, parts: part + 1..selection.parts().len() };
        let mut ids = Self { part, ..Self::new(selection, rest) };
        ids.advance(0)?;
        ids.taken = ids.rows.partition_point(|&row| Member { part: ids.part, row } <= cursor);
        Ok(ids)
    }

    /// Takes runs of rows, each after the position of its part.
    pub(super) fn chosen(selection: &Selection, runs: Vec<(usize, Vec<u32>)>) -> Self {
        Self::new(selection, Rest::Chosen(runs.into_iter()))
    }

    pub(super) fn merged(selection: &Selection, merge: Merge) -> Self {
        Self::new(selection, Rest::Merged(Box::new(merge)))
    }

    fn new(selection: &Selection, rest: Rest) -> Self {
        Self {
            selection: selection.clone(),
            part: 0,
            rows: Vec::new(),
            taken: 0,
            rest,
            left: u64::MAX,
            numbers: Vec::new(),
            numbers_start: 0,
        }
    }

    /// At most `limit` of the members, after the first `offset`.
    pub(super) fn page(mut self, offset: u64, limit: u64) -> Result<Self, FileError> {
        if let Some(last_skipped) = offset.checked_sub(1) {
            self.nth_member(last_skipped).transpose()?;
        }
        Ok(Self { left: limit, ..self })
    }

    /// The selection whose parts the members refer to.
    pub(in crate::index) fn selection(&self) -> &Selection {
        &self.selection
    }

    /// Whether the members go back and forth among the parts.
    pub(in crate::index) fn is_merged(&self) -> bool {
        matches!(self.rest, Rest::Merged(_))
    }

    #[inline]
    pub(in crate::index) fn next_member(&mut self) -> Option<Result<Member, FileError>> {
        match self.rows.get(self.taken) {
            Some(&row) if self.left > 0 => {
                self.taken += 1;
                self.left -= 1;
                Some(Ok(Member { part: self.part, row }))
            }
            _ => self.nth_member(0),
        }
    }

    pub(super) fn nth_member(&mut self, skipped: u64) -> Option<Result<Member, FileError>> {
        let left = self.left.checked_sub(skipped).and_then(|left| left.checked_sub(1));
        self.left = left.unwrap_or(0);
        left?;
        match skipped.checked_sub((self.rows.len() - self.taken) as u64) {
            Some(beyond) => {
                if let Err(error) = self.advance(beyond) {
                    self.left = 0;
                    return Some(Err(error));
                }
            }
            None => self.taken += skipped as usize,
        }
        let row = *self.rows.get(self.taken)?;
        self.taken += 1;
        Some(Ok(Member { part: self.part, row }))
    }

    /// Moves past `skipped` members of `rest`, to rows that have the next one, or else to no rows.
    fn advance(&mut self, mut skipped: u64) -> Result<(), FileError> {
        let cpu = Cpu::best();
        self.numbers.clear();
        self.numbers_start = 0;
        self.taken = 0;
        loop {
            self.rows.clear();
            match &mut self.rest {
                Rest::InOrder { tiles: later, parts } => {
                    let Some(tile) = later.next() else {
                        let Some(part) = parts.next() else { return Ok(()) };
                        self.part = part;
                        *later = tiles(self.selection.parts()[part].file().rows());
                        continue;
                    };
                    let members = self.selection.parts()[self.part].tile(tile, cpu);
                    match skipped.checked_sub(members.len(cpu).into()) {
                        Some(rest) => skipped = rest,
                        None => members.append_rows(first_row(tile), &mut self.rows),
                    }
                }
                Rest::Chosen(runs) => {
                    let Some(run) = runs.next() else { return Ok(()) };
                    (self.part, self.rows) = run;
                }
                Rest::Merged(merge) => {
                    let Some(member) = merge.next().map_err(file_error)? else { return Ok(()) };
                    self.part = member.part;
                    self.rows.push(member.row);
                }
            }
            let Some(rest) = skipped.checked_sub(self.rows.len() as u64) else {
                self.taken = skipped as usize;
                return Ok(());
            };
            skipped = rest;
        }
    }

    #[inline]
    fn id_map(&self) -> &IdMap<'_> {
        self.selection.parts()[self.part].id_map()
    }

    /// Reads the id of the row that was just taken, and those after it: together they share the
    /// checks of their bytes.
    #[inline(never)]
    fn read_ahead(&mut self) -> Result<Id, FileError> {
        const AHEAD: u64 = 512;
        let (map, rest) =
            (self.selection.parts()[self.part].id_map(), &self.rows[self.taken - 1..]);
        let rows = &rest[..rest.len().min(1 + self.left.min(AHEAD) as usize)];
        // Damage is reported with the ids that it hits, as each is read alone.
        if rows.len() > 1
            && map.texts().is_none()
            && let Ok(Some(numbers)) = map.numbers(rows)
        {
            (self.numbers, self.numbers_start) = (numbers, self.taken - 1);
        }
        map.id(rows[0])
    }
}

/// Beside damage, only a lack of memory can stop a merge.
fn file_error(error: IndexError) -> FileError {
    match error {
        IndexError::File(error) => error,
        other => {
            FileError::new(None, io::Error::new(io::ErrorKind::OutOfMemory, other.to_string()))
        }
    }
}

impl Iterator for Ids {
    type Item = Result<Id, FileError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Err(error) = self.next_member()? {
            return Some(Err(error));
        }
        Some(match self.numbers.get(self.taken - 1 - self.numbers_start) {
            Some(&number) => Ok(number.into()),
            None => self.read_ahead(),
        })
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        Some(self.nth_member(skipped as u64)?.and_then(|member| self.id_map().id(member.row)))
    }
}

impl FusedIterator for Ids {}

impl fmt::Debug for Ids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ids").finish_non_exhaustive()
    }
}
