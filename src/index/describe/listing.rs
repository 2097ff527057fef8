//! Lists an audience's ids: all of them, a page, in order of a number or id, or a sample.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashSet;

use super::by_id::{last_row_up_to, smallest_ids};
use super::merge::{Merge, Ranking, Start};
use super::ranking::{Direction, Ties};
use super::{Ids, Member};
use crate::index::layout::memory;
use crate::index::{IndexError, QueryProblem, Selection, across};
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

    /// Puts the largest values of a number, flag, date, time or [measure](crate::query::measure)
    /// first. Ties keep the index's order, and members without a value come last. It replaces
    /// [`sample`](Self::sample).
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

    /// Skips this many members, by counting them rather than stepping through them. Only an order
    /// [`by`](Self::by) something across the parts of a dataset has to step.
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
        Ids::in_order(self, 0..self.parts().len())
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
        let (after, limit) = (listing.after.as_ref(), listing.limit.unwrap_or(u64::MAX));
        if let Order::By(name) = &listing.order
            && self.is_id(name)?
        {
            let ids = self.by_id(after, listing.offset.saturating_add(limit))?;
            return Ok(ids.page(listing.offset, limit)?);
        }
        // The cursor need not be a member, so its part may have none.
        let members = &self.widened(after.map(|id| id.part(self.whole().parts.count())))?;
        let after = after.map(|id| members.cursor(id)).transpose()?;
        let ids = match listing.order {
            Order::Rows => {
                let all = members.ids();
                after.map_or(Ok(all), |after| Ids::after(members, after))?
            }
            Order::By(ref name) => return members.by_value(name, after, listing),
            Order::Sample { size, seed } => members.sample(size, seed, after)?,
        };
        Ok(ids.page(listing.offset, limit)?)
    }

    /// The members with ids above `after`, in order: at least the first `wanted`.
    fn by_id(&self, after: Option<&Id>, wanted: u64) -> Result<Ids, IndexError> {
        let cursor = after.map(|id| self.spelling(id)).transpose()?;
        let [part] = self.parts() else {
            let starts = vec![Start::AfterId(cursor); self.parts().len()];
            return Ok(Ids::merged(self, Merge::new(self, starts, wanted)?));
        };
        let map = part.id_map();
        if !map.ascends() {
            let rows = smallest_ids(
                map,
                part.mask(),
                cursor.as_ref(),
                narrow(wanted),
                self.cancellation(),
            )?;
            return Ok(Ids::chosen(self, vec![(0, rows)]));
        }
        let all = self.ids();
        let last = cursor.map(|id| last_row_up_to(map, part.file().rows(), &id)).transpose()?;
        Ok(last.flatten().map_or(Ok(all), |row| Ids::after(self, Member { part: 0, row }))?)
    }

    fn by_value(
        &self,
        name: &str,
        after: Option<Member>,
        listing: &Listing,
    ) -> Result<Ids, IndexError> {
        let (direction, limit) = (listing.direction, listing.limit.unwrap_or(u64::MAX));
        let (ranking, cancellation) = (Arc::new(Ranking::by(self, name)?), self.cancellation());
        let numbers = ranking.numbers();
        let cursor = after.map(|after| (after, numbers[after.part].key_of(after.row)));
        let passed = across(self.parts().iter().enumerate(), |(position, part)| {
            let Some((after, key)) = cursor else { return Ok(0) };
            let ties = match position.cmp(&after.part) {
                Ordering::Less => Ties::All,
                Ordering::Equal => Ties::UpTo(after.row),
                Ordering::Greater => Ties::None,
            };
            numbers[position].passed(part.mask(), direction, (key, ties), cancellation)
        })?;
        let [part] = self.parts() else {
            let start = |passed| Start::Ranked(Arc::clone(&ranking), direction, passed);
            let starts = passed.into_iter().map(start).collect();
            let merge = Merge::new(self, starts, listing.offset.saturating_add(limit))?;
            return Ok(Ids::merged(self, merge).page(listing.offset, limit)?);
        };
        let (members, skipped) = (part.mask(), narrow(listing.offset).saturating_add(passed[0]));
        memory::require_bytes(BYTES_A_CHOSEN_MEMBER * limit.min(members.len().into()))?;
        let page = numbers[0].page(members, direction, skipped, narrow(limit), cancellation)?;
        let rows = page.valued.iter().map(|&(row, _)| row).chain(page.missing).collect();
        Ok(Ids::chosen(self, vec![(0, rows)]))
    }

    /// Whether a name to order by means the id. An attribute can be called `@id`, and then keeps it.
    fn is_id(&self, name: &str) -> Result<bool, FileError> {
        let (scope, key) = (self.scope(), fold(name));
        Ok((key == "@id" || scope.form().is_id(&key)) && scope.column(&key)?.is_none())
    }

    /// An id as the index spells it, which may be in other letter case.
    fn spelling(&self, id: &Id) -> Result<Id, FileError> {
        if !id.is_email_address() {
            return Ok(id.clone());
        }
        let map = self.whole().open(id.part(self.whole().parts.count()))?.ids()?;
        map.row(id)?.map_or_else(|| Ok(id.clone()), |row| map.id(row))
    }

    /// The id's part must be one of the selection's.
    fn cursor(&self, id: &Id) -> Result<Member, IndexError> {
        let number = id.part(self.whole().parts.count());
        let part = self.position_of(number).expect("the selection was widened to it");
        match self.parts()[part].file().live_row(id)? {
            Some(row) => Ok(Member { part, row }),
            // The row of a deleted profile has lost the values that said where it stood.
            None => Err(QueryProblem::UnknownId { id: id.clone() }.into()),
        }
    }

    fn sample(&self, size: u64, seed: u64, after: Option<Member>) -> Result<Ids, IndexError> {
        self.start_listing();
        let (members, mut random) = (self.count(), SplitMix(seed));
        memory::require_bytes(BYTES_A_CHOSEN_MEMBER * members.min(size))?;
        // Floyd's algorithm: one draw for each member of the sample.
        let mut drawn = HashSet::default();
        for last in members.saturating_sub(size)..members {
            self.cancellation().check_at(drawn.len())?;
            if !drawn.insert(random.below(last + 1)) {
                drawn.insert(last);
            }
        }
        let mut ranks = Vec::from_iter(drawn);
        ranks.sort_unstable();
        let (mut all, mut passed) = (Ids::in_order(self, 0..self.parts().len()), 0);
        let mut runs = Vec::from_iter((0..self.parts().len()).map(|part| (part, Vec::new())));
        for (step, rank) in ranks.into_iter().enumerate() {
            self.cancellation().check_at(step)?;
            if let Some(member) = all.nth_member(rank - passed).transpose()?
                && Some(member) > after
            {
                runs[member.part].1.push(member.row);
            }
            passed = rank + 1;
        }
        Ok(Ids::chosen(self, runs))
    }
}

/// A number of members, as far as one part can have them.
fn narrow(count: u64) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

/// SplitMix64. It is written out because a seed must mean the same in every release.
struct SplitMix(u64);

impl SplitMix {
    /// The bias is under `bound` parts in 2^64.
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(mixed ^ mixed >> 31) * u128::from(bound)) >> 64) as u64
    }
}
