//! Compares all the fingerprints in a 64-bit *window* of a cuckoo filter's table at once.

/// The lowest and the highest bit of each slot of a window.
#[derive(Clone, Copy)]
pub(super) struct Edges {
    lowest: u64,
    highest: u64,
}

impl Edges {
    pub(super) fn new(slots: u32, bits: u32) -> Self {
        let lowest = (0..slots).map(|slot| 1 << (slot * bits)).sum();
        Self { lowest, highest: lowest << (bits - 1) }
    }

    /// A number whose lowest set bit is the highest of the first slot that holds `fingerprint`.
    #[inline(always)]
    pub(super) fn matches(self, window: u64, fingerprint: u64) -> u64 {
        let differences = window ^ (fingerprint * self.lowest);
        differences.wrapping_sub(self.lowest) & !differences & self.highest
    }

    /// Whether either window [`matches`](Self::matches).
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    pub(super) fn either_holds(self, [first, second]: [u64; 2], fingerprint: u64) -> bool {
        self.matches(first, fingerprint) | self.matches(second, fingerprint) != 0
    }

    /// Whether either window [`matches`](Self::matches). Work that waits for memory holds registers,
    /// and doing it in vector ones lets the CPU start more of the next lookups meanwhile.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    #[inline(always)]
    pub(super) fn either_holds(self, windows: [u64; 2], fingerprint: u64) -> bool {
        use std::arch::x86_64::*;

        let both = |number: u64| bytemuck::cast([number; 2]);
        // SAFETY: every x86-64 CPU has SSE2, and none of these touches memory.
        unsafe {
            let differences =
                _mm_xor_si128(bytemuck::cast(windows), both(fingerprint * self.lowest));
            let borrows = _mm_sub_epi64(differences, both(self.lowest));
            let matches = _mm_and_si128(_mm_andnot_si128(differences, borrows), both(self.highest));
            _mm_movemask_epi8(_mm_cmpeq_epi8(matches, both(0))) != 0xffff
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_slots_at_once_agree_with_one_at_a_time() {
        let mut random = fastrand::Rng::with_seed(1);
        for (slots, bits) in (2..=16).map(|bits| (4, bits)).chain((17..=32).map(|bits| (2, bits))) {
            let (edges, largest) = (Edges::new(slots, bits), (1 << bits) - 1);
            for _ in 0..500 {
                let windows = [(); 2].map(|()| random.u64(..) & random.u64(..) & random.u64(..));
                let get = |window: u64, slot| window >> (slot * bits) & largest;
                let wanted = get(windows[random.usize(..2)], random.u32(..slots)) ^ random.u64(..2);
                let firsts = windows.map(|it| (0..slots).find(|&slot| get(it, slot) == wanted));
                assert_eq!(edges.either_holds(windows, wanted), firsts != [None; 2]);
                let end = firsts[0].map_or(65, |slot| (slot + 1) * bits);
                assert_eq!(edges.matches(windows[0], wanted).trailing_zeros() + 1, end);
            }
        }
    }
}
