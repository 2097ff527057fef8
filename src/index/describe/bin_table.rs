//! Finds the bin of a stored number by looking it up, where dividing or asking a calendar is slow.

use super::axis::Key;

/// The bins of the stored numbers from 0 up, each of which is named by its position.
pub(in crate::index) struct BinTable {
    pub(in crate::index) keys: Vec<Key>,
    /// The first stored number of each bin but the first.
    edges: Vec<u64>,
    /// Stored numbers that agree above this many bits share a bucket.
    shift: u32,
    /// For each bucket, the bins of its first and last number. Nearly always they are the same.
    buckets: Vec<[u16; 2]>,
}

impl BinTable {
    /// The table up to the stored number `last`, unless that takes more than `most` bins. `key_of`
    /// must give each bin one unbroken range. It is asked a few dozen times for each bin.
    pub(in crate::index) fn new(
        last: u64,
        most: usize,
        key_of: impl Fn(u64) -> Key,
    ) -> Option<Self> {
        let (mut keys, mut edges, mut start) = (vec![key_of(0)], Vec::new(), 0);
        while let Some(edge) = next_edge(start, last, &key_of) {
            if keys.len() >= most.min(1 << u16::BITS) {
                return None;
            }
            keys.push(key_of(edge));
            edges.push(edge);
            start = edge;
        }
        // With some hundred buckets to a bin, few have an edge inside.
        let bucket_bits = (keys.len().ilog2() + 8).min(16);
        let shift = (u64::BITS - last.leading_zeros()).saturating_sub(bucket_bits);
        let mut passed = 0;
        let mut bin_of = |stored: u64| {
            passed += edges[passed..].iter().take_while(|&&edge| edge <= stored).count();
            passed as u16
        };
        let firsts = (0..=last >> shift).map(|bucket| bucket << shift);
        let buckets = firsts.map(|first| [bin_of(first), bin_of(first | ((1 << shift) - 1))]);
        let buckets = buckets.collect();
        Some(Self { keys, edges, shift, buckets })
    }

    /// The position of a number's bin. Numbers past the table are in its last.
    #[inline]
    pub(in crate::index) fn position(&self, stored: u64) -> u64 {
        match self.buckets.get((stored >> self.shift) as usize) {
            Some(&[first, last]) if first == last => first.into(),
            Some(&[first, last]) => {
                let inside = &self.edges[first.into()..last.into()];
                u64::from(first) + inside.partition_point(|&edge| edge <= stored) as u64
            }
            None => self.edges.len() as u64,
        }
    }
}

/// The first number after `start`, and up to `last`, that has another key.
pub(super) fn next_edge(start: u64, last: u64, key_of: impl Fn(u64) -> Key) -> Option<u64> {
    let key = key_of(start);
    let (mut inside, mut stride) = (start, 1_u64);
    let mut outside = loop {
        let probe = inside.saturating_add(stride).min(last);
        if key_of(probe) != key {
            break probe;
        }
        if probe == last {
            return None;
        }
        (inside, stride) = (probe, stride.saturating_mul(4));
    };
    while outside - inside > 1 {
        let middle = inside.midpoint(outside);
        if key_of(middle) == key { inside = middle } else { outside = middle }
    }
    Some(outside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_its_function() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let even: fn(u64) -> Key = |stored| (stored / 700) as Key;
        let uneven: fn(u64) -> Key = |stored| stored.leading_zeros().into();
        for (last, key_of) in [(0, even), (699, even), (1 << 22, even), (u64::MAX, uneven)] {
            let table = BinTable::new(last, usize::MAX, key_of).unwrap();
            let random = (0..5000).map(|_| rng.u64(..=last) >> rng.u32(..64));
            let edges = table.edges.iter().flat_map(|&edge| [edge - 1, edge]);
            for stored in random.chain(edges).chain([0, last]) {
                assert_eq!(table.keys[table.position(stored) as usize], key_of(stored), "{stored}");
            }
        }
        assert!(BinTable::new(7000, 10, even).is_none());
        assert!(BinTable::new(u64::MAX, usize::MAX, even).is_none());
    }
}
