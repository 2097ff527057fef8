//! The cuckoo hash map.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, RandomState};
use std::{fmt, iter, mem};

use super::hash::mix;

const SLOTS: usize = 8;

/// The tag of a slot without an entry.
const FREE: u8 = 0;

/// An insert that has evicted this many entries makes the table grow.
const MOST_KICKS: u64 = 16;

/// A hash map in which a key can be in only two buckets, so a lookup reads no others.
///
/// An insert into full buckets evicts entries to their other bucket, and the table doubles when
/// that takes too long. Keys whose hashes are equal cannot be separated by growing. Once their
/// buckets are full they wait in a list, which is searched in linear time.
///
/// ```
/// let mut ages = ewah::filter::CuckooMap::new();
/// ages.insert("张三", 31);
/// assert_eq!(ages.insert("张三", 32), Some(31));
/// assert_eq!(ages.remove("张三"), Some(32));
/// assert_eq!(ages.get("张三"), None);
/// ```
#[derive(Clone)]
pub struct CuckooMap<K, V, S = RandomState> {
    /// A byte of each entry's hash, by bucket. There are no buckets, or a power of two above 1.
    tags: Vec<[u8; SLOTS]>,
    /// An entry for each slot, then the entries that found no slot.
    entries: Vec<Option<(K, V)>>,
    len: usize,
    hasher: S,
}

impl<K, V> CuckooMap<K, V> {
    /// An empty map. It allocates nothing until the first insert.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<K, V, S> CuckooMap<K, V, S> {
    /// An empty map that hashes keys with `hasher`.
    pub fn with_hasher(hasher: S) -> Self {
        Self { tags: Vec::new(), entries: Vec::new(), len: 0, hasher }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of slots. It usually grows when about 95% are in use.
    pub fn capacity(&self) -> usize {
        self.tags.len() * SLOTS
    }

    /// The entries, in no particular order. Going through them takes time by the capacity.
    pub fn iter(&self) -> CuckooMapIter<'_, K, V> {
        CuckooMapIter { entries: self.entries.iter().flatten(), left: self.len }
    }

    /// A hash's tag, and its two buckets.
    #[inline]
    fn locate(&self, hash: u64) -> (u8, [usize; 2]) {
        let tag = ((hash >> 56) as u8).max(FREE + 1);
        let first = hash as usize & self.tags.len().wrapping_sub(1);
        (tag, [first, self.other(first, tag)])
    }

    /// It follows from the tag alone, so an eviction hashes no key.
    #[inline]
    fn other(&self, bucket: usize, tag: u8) -> usize {
        (bucket ^ (mix(tag.into()) as usize | 1)) & self.tags.len().wrapping_sub(1)
    }

    /// The top bit of each byte tells whether that slot of `bucket` has `tag`.
    #[inline]
    fn matches(&self, bucket: usize, tag: u8) -> u64 {
        const LOW_BITS: u64 = u64::from_le_bytes([0x7f; SLOTS]);
        let differences = u64::from_le_bytes(self.tags[bucket]) ^ u64::from_le_bytes([tag; SLOTS]);
        !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
    }

    /// Stores an entry in the emptier of two buckets, or gives it back if they are full.
    #[inline]
    fn settle(&mut self, buckets: [usize; 2], tag: u8, entry: (K, V)) -> Result<(), (K, V)> {
        let [first, second] = buckets.map(|bucket| self.matches(bucket, FREE));
        // Buckets fill from their first slot, so the emptier has the lower free one.
        let slot = (first | second).trailing_zeros() as usize / 8;
        if slot == SLOTS {
            return Err(entry);
        }
        let bucket = buckets[usize::from(second.trailing_zeros() < first.trailing_zeros())];
        self.tags[bucket][slot] = tag;
        self.entries[bucket * SLOTS + slot] = Some(entry);
        Ok(())
    }

    /// Stores a new entry. If the kicks run out, the one that is then homeless comes back.
    #[inline]
    fn store(&mut self, hash: u64, entry: (K, V)) -> Result<(), (K, V)> {
        if self.tags.is_empty() {
            return Err(entry);
        }
        let (mut tag, buckets @ [mut bucket, _]) = self.locate(hash);
        let Err(mut homeless) = self.settle(buckets, tag, entry) else { return Ok(()) };
        for kick in 0..MOST_KICKS {
            let can_move = |&slot: &usize| {
                self.matches(self.other(bucket, self.tags[bucket][slot]), FREE) != 0
            };
            let random = mix(hash.wrapping_add(kick)) as usize % SLOTS;
            let slot = (0..SLOTS).find(can_move).unwrap_or(random);
            tag = mem::replace(&mut self.tags[bucket][slot], tag);
            let evicted = self.entries[bucket * SLOTS + slot].replace(homeless);
            bucket = self.other(bucket, tag);
            match self.settle([bucket; 2], tag, evicted.expect("the bucket is full")) {
                Ok(()) => return Ok(()),
                Err(entry) => homeless = entry,
            }
        }
        Err(homeless)
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> CuckooMap<K, V, S> {
    /// The value of `key`, in constant time.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.entries[self.find(self.hash(key), key)?].as_ref().map(|(_, value)| value)
    }

    /// The value of `key`, to change it.
    #[inline]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let index = self.find(self.hash(key), key)?;
        self.entries[index].as_mut().map(|(_, value)| value)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    /// Sets the value of `key`, and returns the one that it had. It takes constant time on average.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let hash = self.hash(&key);
        if let Some(index) = self.find(hash, &key) {
            return self.entries[index].as_mut().map(|(_, old)| mem::replace(old, value));
        }
        if let Err(homeless) = self.store(hash, (key, value)) {
            self.overflow(homeless);
        }
        self.len += 1;
        None
    }

    /// Removes `key`, and returns its value, in constant time.
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let index = self.find(self.hash(key), key)?;
        self.len -= 1;
        let entry = match self.tags.as_flattened_mut().get_mut(index) {
            Some(tag) => {
                *tag = FREE;
                self.entries[index].take()
            }
            None => self.entries.swap_remove(index),
        };
        entry.map(|(_, value)| value)
    }

    /// Mixed again, since a weak hasher may vary only its low bits.
    #[inline]
    fn hash(&self, key: impl Hash) -> u64 {
        mix(self.hasher.hash_one(key))
    }

    #[inline]
    fn find<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        if self.len == 0 {
            return None;
        }
        let holds_key = |&index: &usize| {
            self.entries[index].as_ref().is_some_and(|(held, _)| held.borrow() == key)
        };
        let (tag, buckets) = self.locate(hash);
        // One loop over both, so that no branch depends on which bucket has the key.
        let mut matches = self.matches(buckets[0], tag) >> 1 | self.matches(buckets[1], tag);
        while matches != 0 {
            let bit = matches.trailing_zeros() as usize;
            let index = buckets[bit % 2] * SLOTS + bit / 8;
            if holds_key(&index) {
                return Some(index);
            }
            matches &= matches - 1;
        }
        (self.capacity()..self.entries.len()).find(holds_key)
    }

    #[cold]
    fn overflow(&mut self, homeless: (K, V)) {
        let in_slots = self.len - (self.entries.len() - self.capacity());
        // In a table that is half empty, the cause is the hashes, and more room would not help.
        if in_slots < self.capacity() / 2 {
            return self.entries.push(Some(homeless));
        }
        self.tags = vec![[FREE; SLOTS]; (2 * self.tags.len()).max(2)];
        let empty = iter::repeat_with(|| None).take(self.capacity()).collect();
        for entry in mem::replace(&mut self.entries, empty).into_iter().flatten().chain([homeless])
        {
            if let Err(homeless) = self.store(self.hash(&entry.0), entry) {
                self.entries.push(Some(homeless));
            }
        }
    }
}

impl<K, V, S: Default> Default for CuckooMap<K, V, S> {
    fn default() -> Self {
        Self::with_hasher(S::default())
    }
}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for CuckooMap<K, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> Extend<(K, V)> for CuckooMap<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Hash + Eq, V, S: BuildHasher + Default> FromIterator<(K, V)> for CuckooMap<K, V, S> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

impl<'a, K, V, S> IntoIterator for &'a CuckooMap<K, V, S> {
    type Item = (&'a K, &'a V);
    type IntoIter = CuckooMapIter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The entries of a [`CuckooMap`].
#[derive(Clone, Debug)]
pub struct CuckooMapIter<'a, K, V> {
    entries: iter::Flatten<std::slice::Iter<'a, Option<(K, V)>>>,
    left: usize,
}

impl<'a, K, V> Iterator for CuckooMapIter<'a, K, V> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.entries.next()?;
        self.left -= 1;
        Some((key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<K, V> ExactSizeIterator for CuckooMapIter<'_, K, V> {}

impl<K, V> iter::FusedIterator for CuckooMapIter<'_, K, V> {}
