//! The Roaring libraries behind one interface, each used in its fastest way.

use super::{AGES, COLUMNS, ProfileQuery, Profiles, Term, postings};

pub trait Peer: Clone {
    /// Run-optimized.
    fn of(rows: &[u32]) -> Self;
    fn len(&self) -> u64;
    fn is_empty(&self) -> bool;
    fn bytes(&self) -> u64;
    fn contains(&self, row: u32) -> bool;
    fn and(&self, other: &Self) -> Self;
    fn and_in_place(&mut self, other: &Self);
    fn and_len(&self, other: &Self) -> u64;
    fn and_not_len(&self, other: &Self) -> u64;
    fn union(all: &[&Self]) -> Self;
}

impl Peer for croaring::Bitmap {
    fn of(rows: &[u32]) -> Self {
        let mut bitmap = Self::of(rows);
        bitmap.run_optimize();
        bitmap.shrink_to_fit();
        bitmap
    }
    fn len(&self) -> u64 {
        self.cardinality()
    }
    fn is_empty(&self) -> bool {
        self.is_empty()
    }
    fn bytes(&self) -> u64 {
        self.get_serialized_size_in_bytes::<croaring::Portable>() as u64
    }
    fn contains(&self, row: u32) -> bool {
        self.contains(row)
    }
    fn and(&self, other: &Self) -> Self {
        self.and(other)
    }
    fn and_in_place(&mut self, other: &Self) {
        self.and_inplace(other);
    }
    fn and_len(&self, other: &Self) -> u64 {
        self.and_cardinality(other)
    }
    fn and_not_len(&self, other: &Self) -> u64 {
        self.andnot_cardinality(other)
    }
    fn union(all: &[&Self]) -> Self {
        Self::fast_or(all)
    }
}

impl Peer for roaring::RoaringBitmap {
    fn of(rows: &[u32]) -> Self {
        let mut bitmap = Self::from_sorted_iter(rows.iter().copied()).unwrap();
        bitmap.optimize();
        bitmap
    }
    fn len(&self) -> u64 {
        self.len()
    }
    fn is_empty(&self) -> bool {
        self.is_empty()
    }
    fn bytes(&self) -> u64 {
        self.serialized_size() as u64
    }
    fn contains(&self, row: u32) -> bool {
        self.contains(row)
    }
    fn and(&self, other: &Self) -> Self {
        self & other
    }
    fn and_in_place(&mut self, other: &Self) {
        *self &= other;
    }
    fn and_len(&self, other: &Self) -> u64 {
        self.intersection_len(other)
    }
    fn and_not_len(&self, other: &Self) -> u64 {
        self.difference_len(other)
    }
    fn union(all: &[&Self]) -> Self {
        roaring::MultiOps::union(all.iter().copied())
    }
}

/// A bitmap with its size at hand, for ordering operands.
pub struct Counted<P>(pub P, pub u64);

impl<P: Peer> Counted<P> {
    pub fn new(bitmap: P) -> Self {
        let len = bitmap.len();
        Self(bitmap, len)
    }

    pub fn each(postings: &[Vec<u32>]) -> Vec<Self> {
        postings.iter().map(|rows| Self::new(P::of(rows))).collect()
    }
}

/// Smallest first, in place, stopping once empty, and only counting in the last step.
pub fn count_all<P: Peer>(mut operands: Vec<&Counted<P>>, not: Option<&P>) -> u64 {
    operands.sort_by_key(|operand| operand.1);
    let last = not.unwrap_or_else(|| &operands.pop().unwrap().0);
    let finish = |rest: &P| if not.is_some() { rest.and_not_len(last) } else { rest.and_len(last) };
    let [first, second, others @ ..] = &operands[..] else { return finish(&operands[0].0) };
    let mut rest = first.0.and(&second.0);
    for operand in others {
        if rest.is_empty() {
            return 0;
        }
        rest.and_in_place(&operand.0);
    }
    finish(&rest)
}

/// A bitmap for each value of each column, and for each age.
pub struct PeerIndex<P> {
    columns: Vec<Vec<Counted<P>>>,
    ages: Vec<Counted<P>>,
}

impl<P: Peer> PeerIndex<P> {
    pub fn new(profiles: &Profiles) -> Self {
        let column = |(cells, values): (&Vec<u16>, usize)| {
            Counted::each(&postings(values, cells.iter().map(|&value| value.into())))
        };
        let ages =
            postings(usize::from(*AGES.end()) + 1, profiles.ages.iter().map(|&age| age.into()));
        Self {
            columns: profiles.columns.iter().zip(COLUMNS).map(column).collect(),
            ages: Counted::each(&ages),
        }
    }

    pub fn category_bytes(&self) -> u64 {
        self.columns.iter().flatten().map(|bitmap| bitmap.0.bytes()).sum()
    }

    /// The size of the category sets that `query` names.
    pub fn operand_bytes(&self, query: &ProfileQuery) -> u64 {
        let terms = query.all.iter().chain(&query.any).chain(&query.not);
        terms.map(|&(column, value)| self.columns[column][value].0.bytes()).sum()
    }

    pub fn count(&self, query: &ProfileQuery) -> u64 {
        let bitmap = |&(column, value): &Term| &self.columns[column][value];
        let any: Vec<&P> = query.any.iter().map(|term| &bitmap(term).0).collect();
        let ages = query.ages.iter().flat_map(|&(low, high)| &self.ages[low.into()..=high.into()]);
        let ages: Vec<&P> = ages.map(|age| &age.0).collect();
        let unions = [any, ages].into_iter().filter(|parts| !parts.is_empty());
        let unions: Vec<_> = unions.map(|parts| Counted::new(P::union(&parts))).collect();
        let operands = query.all.iter().map(bitmap).chain(&unions).collect();
        count_all(operands, query.not.as_ref().map(|term| &bitmap(term).0))
    }
}
