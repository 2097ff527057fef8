//! Lists an audience's ids: all of them, a page, in order of a number or id, or a sample.

use std::iter::FusedIterator;
use std::ops::Range;

use foldhash::HashSet;

use super::SortKey;
use super::by_id::{last_row_up_to, smallest_ids};
use super::ranking::Direction;
use crate::index::layout::memory;
use crate::index::sets::{first_row, tile_of, tiles};
use crate::index::{IndexError, QueryProblem, Selection};
use crate::sys::simd::Cpu;
use crate::value::text::fold;
use crate::{FileError, Id};

/// The most that sorting or drawing holds for each member of a page.
const BYTES_A_CHOSEN_MEMBER: u64 = 48;

/// Which members [`Selection::list`] gives, and in what order. By default, all in the index's order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Listing {
    order: Order,
    direction: Direction,
    after: Option<Id>,
    offset: u64,
    limit: Option<u64>,
}

#[derive(Clone, Debug, Default)]
enum Order {
    #[default]
    Rows,
    By(String),
    Sample {
        size: u64,
        seed: u64,
    },
}

impl Listing {
    /// Every member, in the order of the input unless the index is clustered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the largest values of a number, flag, date or time first. Ties keep the index's order,
    /// and members without a value come last. It replaces [`sample`](Self::sample).
    ///
    /// Only the page is sorted, so the top few of millions take a pass over each bit slice.
    ///
    /// `@id`, or the id column's name, orders by id instead. Ids always ascend, as [`Id`]s compare:
    /// numbers, then texts by their bytes. Unless the index stands in that order, a page takes one
    /// pass over the members' ids.
    pub fn by(mut self, attribute: impl Into<String>) -> Self {
        self.order = Order::By(attribute.into());
        self
    }

    /// Puts the smallest values of [`by`](Self::by) first. Ties still keep the index's order, and
    /// members without a value still come last.
    pub fn ascending(mut self, ascending: bool) -> Self {
        self.direction = if ascending { Direction::Ascending } else { Direction::Descending };
        self
    }

    /// Takes `size` members at random, or all if there are no more, in the index's order. Every
    /// choice is as likely as any other, and a seed gives the same one in every release and on
    /// every machine. It replaces [`by`](Self::by).
    pub fn sample(mut self, size: u64, seed: u64) -> Self {
        self.order = Order::Sample { size, seed };
        self
    }

    /// Starts after this profile, which need not be a member: the cursor for the next page. In
    /// order of id, it need not be in the index either.
    pub fn after(mut self, id: impl Into<Id>) -> Self {
        self.after = Some(id.into());
        self
    }

    /// Skips this many members, by counting them rather than stepping through them.
    pub fn offset(mut self, members: u64) -> Self {
        self.offset = members;
        self
    }

    /// Stops after this many members.
    pub fn limit(mut self, members: u64) -> Self {
        self.limit = Some(members);
        self
    }
}

impl Selection {
    /// The members' ids, in the order of the input unless the index is clustered.
    ///
    /// Each step is short, so no [`Cancellation`](crate::index::Cancellation) stops the iterator.
    pub fn ids(&self) -> Ids {
        self.start_listing();
        self.ids_from_start()
    }

    fn ids_from_start(&self) -> Ids {
        Ids {
            selection: self.clone(),
            tiles: tiles(self.file().rows()),
            rows: Vec::new(),
            taken: 0,
            left: u32::MAX,
            numbers: Vec::new(),
            numbers_start: 0,
        }
    }

    /// Some of the members' ids.
    ///
    /// ```
    /// use ewah::{Id, TagIndex, index::Listing};
    ///
    /// let mut builder = TagIndex::builder();
    /// for (id, spend) in [(1, 20), (2, 95), (3, 60), (4, 5)] {
    ///     builder.profile(id)?.set("spend", spend)?;
    /// }
    /// let index = builder.build()?;
    /// let audience = index.select("spend > 10")?;
    ///
    /// let best = audience.list(&Listing::new().by("spend").limit(2))?;
    /// assert_eq!(best.collect::<Result<Vec<_>, _>>()?, [Id::from(2), Id::from(3)]);
    /// assert_eq!(audience.list(&Listing::new().after(2))?.count(), 1);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no profile has the cursor's id, the attribute to order by is unknown or not a
    /// number, the file is damaged, memory is short, or the job is cancelled.
    pub fn list(&self, listing: &Listing) -> Result<Ids, IndexError> {
        self.cancellation().check()?;
        let narrow = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
        let (mut offset, limit) = (narrow(listing.offset), listing.limit.map_or(u32::MAX, narrow));
        let after = || listing.after.as_ref().map(|id| self.cursor(id)).transpose();
        let mut ids = self.ids();
        match listing.order {
            Order::Rows => {
                if let Some(row) = after()? {
                    ids.seek_past(row);
                }
            }
            Order::By(ref name) if self.is_id(name)? => {
                let map = self.id_map();
                let cursor = listing.after.as_ref().map(|id| self.spelling(id)).transpose()?;
                if !map.ascends() {
                    let (cursor, count) = (cursor.as_ref(), offset.saturating_add(limit));
                    ids.rows = smallest_ids(map, self.mask(), cursor, count, self.cancellation())?;
                    ids.tiles = 0..0;
                } else if let Some(cursor) = cursor
                    && let Some(row) = last_row_up_to(map, self.file().rows(), &cursor)?
                {
                    ids.seek_past(row);
                }
            }
            Order::By(ref attribute) => {
                let (after, direction) = (after()?, listing.direction);
                let mut measured = None;
                let numbers = self.field(attribute, &mut measured)?.into_numbers()?;
                let members = self.mask();
                memory::require_bytes(BYTES_A_CHOSEN_MEMBER * u64::from(members.len().min(limit)))?;
                (ids.rows, ids.tiles) = (
                    numbers.page(members, direction, after, offset, limit, self.cancellation())?,
                    0..0,
                );
                offset = 0;
            }
            Order::Sample { size, seed } => {
                let after = after()?;
                (ids.rows, ids.tiles) = (self.sample(size, seed)?, 0..0);
                ids.taken = ids.rows.partition_point(|&row| Some(row) <= after);
            }
        }
        if let Some(last_skipped) = offset.checked_sub(1) {
            ids.nth_row(last_skipped as usize);
        }
        Ok(Ids { left: limit, ..ids })
    }

    /// As [`list`](Self::list), with each member's [`SortKey`], so that the listings of several
    /// indexes can be merged. Ask each for its first `offset + limit` members.
    ///
    /// ```
    /// use ewah::{Id, TagIndex, index::Listing};
    ///
    /// let mut merged = Vec::new();
    /// for part in [[(1, 20), (2, 95)], [(3, 60), (4, 5)]] {
    ///     let mut builder = TagIndex::builder();
    ///     for (id, spend) in part {
    ///         builder.profile(id)?.set("spend", spend)?;
    ///     }
    ///     let everyone = builder.build()?.select("*")?;
    ///     merged.extend(everyone.list_with_keys(&Listing::new().by("spend").limit(2))?);
    /// }
    /// merged.sort();
    /// assert_eq!([&merged[0].1, &merged[1].1], [&Id::from(2), &Id::from(3)]);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `list`.
    pub fn list_with_keys(&self, listing: &Listing) -> Result<Vec<(SortKey, Id)>, IndexError> {
        let mut measured = None;
        let (is_by_id, numbers) = match &listing.order {
            Order::By(name) if self.is_id(name)? => (true, None),
            Order::By(name) => (false, Some(self.field(name, &mut measured)?.into_numbers()?)),
            Order::Rows | Order::Sample { .. } => (false, None),
        };
        let most = self.count().min(listing.limit.unwrap_or(u64::MAX));
        memory::require_bytes(most * size_of::<(SortKey, Id)>() as u64)?;
        let (mut ids, mut page) = (self.list(listing)?, Vec::new());
        while let Some(row) = ids.next_row() {
            self.cancellation().check_at(page.len())?;
            let id = self.id_map().id(row)?;
            let key = match &numbers {
                Some(numbers) if numbers.present.contains(row) => {
                    let value = numbers.value(numbers.scale.key(numbers.slices.get(row)))?;
                    SortKey::of_value(value, listing.direction)
                }
                _ if is_by_id => SortKey::of_id(id.clone()),
                _ => SortKey::MISSING,
            };
            page.push((key, id));
        }
        Ok(page)
    }

    /// Whether a name to order by means the id. An attribute can be called `@id`, and then keeps it.
    fn is_id(&self, name: &str) -> Result<bool, FileError> {
        let (file, key) = (self.file(), fold(name));
        Ok((key == "@id" || file.is_id(&key)) && file.catalogue()?.find(&key)?.is_none())
    }

    /// An id as the index spells it, which may be in other letter case.
    fn spelling(&self, id: &Id) -> Result<Id, FileError> {
        match self.id_map().row(id)? {
            Some(row) if id.is_email_address() => self.id_map().id(row),
            _ => Ok(id.clone()),
        }
    }

    fn cursor(&self, id: &Id) -> Result<u32, IndexError> {
        match self.id_map().row(id)? {
            // The row of a deleted profile has lost the values that said where it stood.
            Some(row) if self.file().live()?.load(self.file())?.contains(row) => Ok(row),
            _ => Err(QueryProblem::UnknownId { id: id.clone() }.into()),
        }
    }

    fn sample(&self, size: u64, seed: u64) -> Result<Vec<u32>, IndexError> {
        let (members, mut random) = (self.count(), SplitMix(seed));
        memory::require_bytes(BYTES_A_CHOSEN_MEMBER * members.min(size))?;
        // Floyd's algorithm: one draw for each member of the sample.
        let mut drawn = HashSet::default();
        for last in members.saturating_sub(size)..members {
            self.cancellation().check_at(drawn.len())?;
            if !drawn.insert(random.below(last + 1) as usize) {
                drawn.insert(last as usize);
            }
        }
        let mut ranks = Vec::from_iter(drawn);
        ranks.sort_unstable();
        let (mut all, mut passed) = (self.ids_from_start(), 0);
        let mut rows = Vec::with_capacity(ranks.len());
        for rank in ranks {
            self.cancellation().check_at(rows.len())?;
            rows.extend(all.nth_row(rank - passed));
            passed = rank + 1;
        }
        Ok(rows)
    }
}

/// SplitMix64. It is written out because a seed must mean the same in every release.
struct SplitMix(u64);

impl SplitMix {
    /// With a bound of at most 2^32, the bias is under one part in 2^32.
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(mixed ^ mixed >> 31) * u128::from(bound)) >> 64) as u64
    }
}

/// The ids of a [`Selection`]'s members. An item is an error if the id map is damaged there.
///
/// `nth` and `skip` count whole tiles of 65,536 rows instead of stepping through their members.
#[derive(Clone, Debug)]
pub struct Ids {
    selection: Selection,
    /// The next members, of which `taken` are behind us. Those of `tiles` follow them.
    rows: Vec<u32>,
    taken: usize,
    tiles: Range<u32>,
    /// How many more may be given.
    left: u32,
    /// The ids of some of `rows`, from `numbers_start` on, if ids are numbers.
    numbers: Vec<u64>,
    numbers_start: usize,
}

impl Ids {
    /// The next member's row.
    #[inline]
    pub(in crate::index) fn next_row(&mut self) -> Option<u32> {
        match self.rows.get(self.taken) {
            Some(&row) if self.left > 0 => {
                self.taken += 1;
                self.left -= 1;
                Some(row)
            }
            _ => self.nth_row(0),
        }
    }

    pub(in crate::index) fn nth_row(&mut self, skipped: usize) -> Option<u32> {
        let left = u32::try_from(skipped).ok().and_then(|skipped| self.left.checked_sub(skipped));
        let left = left.and_then(|left| left.checked_sub(1));
        self.left = left.unwrap_or(0);
        left?;
        match skipped.checked_sub(self.rows.len() - self.taken) {
            Some(beyond) => self.advance(beyond)?,
            None => self.taken += skipped,
        }
        self.taken += 1;
        Some(self.rows[self.taken - 1])
    }

    /// Moves past `skipped` members, to the tile that has the next one.
    fn advance(&mut self, mut skipped: usize) -> Option<()> {
        let cpu = Cpu::best();
        self.rows.clear();
        self.numbers.clear();
        self.numbers_start = 0;
        self.taken = 0;
        loop {
            let tile = self.tiles.next()?;
            let members = self.selection.tile(tile, cpu);
            match skipped.checked_sub(members.len(cpu) as usize) {
                Some(rest) => skipped = rest,
                None => {
                    members.append_rows(first_row(tile), &mut self.rows);
                    self.taken = skipped;
                    return Some(());
                }
            }
        }
    }

    /// Reads the id of the row that was just taken, and those after it: together they share the
    /// checks of their bytes.
    #[inline(never)]
    fn read_ahead(&mut self) -> Result<Id, FileError> {
        const AHEAD: u32 = 512;
        let (map, rest) = (self.selection.id_map(), &self.rows[self.taken - 1..]);
        let rows = &rest[..rest.len().min(1 + self.left.min(AHEAD) as usize)];
        // Damage is reported with the ids that it hits, as each is read alone.
        if map.texts().is_none()
            && let Ok(Some(numbers)) = map.numbers(rows)
        {
            (self.numbers, self.numbers_start) = (numbers, self.taken - 1);
        }
        map.id(rows[0])
    }

    fn seek_past(&mut self, row: u32) {
        self.tiles.start = tile_of(row);
        self.advance(0);
        self.taken = self.rows.partition_point(|&member| member <= row);
    }
}

impl Iterator for Ids {
    type Item = Result<Id, FileError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_row()?;
        Some(match self.numbers.get(self.taken - 1 - self.numbers_start) {
            Some(&number) => Ok(number.into()),
            None => self.read_ahead(),
        })
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.nth_row(skipped).map(|row| self.selection.id_map().id(row))
    }
}

impl FusedIterator for Ids {}
