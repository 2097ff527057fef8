//! Finds how far one profile gets through a funnel, in one pass over its events.
//!
//! Of all chains that have reached a level, the one that started last has the most time left, so
//! only its deadline is kept. Events with one time have no order. They are taken together, and a
//! bipartite matching tells which runs of steps they can fill with a different event each.

use std::hint::select_unpredictable;
use std::time::Duration;

use crate::sys::bits::ones;
use crate::value::domain::Domain;

/// The most steps of a funnel: the bits of a mask.
const MAX_STEPS: usize = u32::BITS as usize;

/// A funnel that takes the events of one profile after another.
pub(in crate::index) struct Chain {
    progress: Progress,
    /// The latest time so far.
    time: u64,
    /// The steps that the first event of that time matches. It waits for others of its time.
    waiting: u32,
    tie: Tie,
}

impl Chain {
    /// A funnel of at most 32 steps. `window` has the unit of the events' times.
    pub(in crate::index) fn new(steps: usize, window: u64) -> Self {
        debug_assert!(steps <= MAX_STEPS);
        let progress = Progress { window, level: 0, deadlines: [0; MAX_STEPS + 1] };
        Self { progress, time: 0, waiting: 0, tie: Tie::new(steps) }
    }

    /// A window in the unit of the keys of dates, or else of times.
    pub(in crate::index) fn window(length: Duration, domain: Domain) -> u64 {
        match domain {
            Domain::Date => length.as_secs() / 86_400,
            _ => length.as_micros().try_into().unwrap_or(u64::MAX),
        }
    }

    /// Takes the profile's next event in order of time. Bit 0 of `steps` says that it matches the
    /// first step, and so on. Events that match none may be left out.
    #[inline]
    pub(in crate::index) fn push(&mut self, time: u64, steps: u32) {
        if time == self.time && self.waiting != 0 {
            self.tie.add(steps);
        } else {
            self.settle();
            (self.time, self.waiting) = (time, steps);
        }
    }

    /// The number of steps that the profile reached. The next event is another profile's.
    #[inline]
    pub(in crate::index) fn finish(&mut self) -> u32 {
        self.settle();
        self.waiting = 0;
        std::mem::take(&mut self.progress.level) as u32
    }

    /// Extends the chains by the events of the latest time.
    #[inline]
    fn settle(&mut self) {
        self.progress.start(self.time);
        if self.tie.is_empty() {
            // Later steps come first, so that the event does not follow itself.
            let mut steps = self.waiting;
            while let Some(step) = steps.checked_ilog2() {
                self.progress.extend(step as usize, step as usize + 1, self.time);
                steps ^= 1 << step;
            }
        } else {
            self.settle_tie();
        }
    }

    #[inline(never)]
    fn settle_tie(&mut self) {
        self.tie.add(self.waiting);
        let matched = self.tie.matched;
        let firsts = self.tie.resolve();
        // The longest run that ends with a step extends the shortest chain, which started last.
        for step in (0..MAX_STEPS - matched.leading_zeros() as usize).rev() {
            if matched >> step & 1 == 1 {
                self.progress.extend(usize::from(firsts[step]), step + 1, self.time);
            }
        }
    }
}

struct Progress {
    window: u64,
    /// The length of the longest chain so far.
    level: usize,
    /// For each length up to `level`, the last time at which a chain of that length can go on.
    deadlines: [u64; MAX_STEPS + 1],
}

impl Progress {
    /// A chain may start at any time.
    #[inline]
    fn start(&mut self, time: u64) {
        self.deadlines[0] = time.saturating_add(self.window);
    }

    /// Makes the chain of length `from` one of length `to`, if there is one that has time left.
    /// Whether there is cannot be predicted, so this has no branch.
    #[inline]
    fn extend(&mut self, from: usize, to: usize, time: u64) {
        let (deadline, known) = (self.deadlines[from], self.deadlines[to]);
        let is_open = (from <= self.level) & (time <= deadline);
        self.deadlines[to] = select_unpredictable(is_open, deadline, known);
        self.level = self.level.max(to * usize::from(is_open));
    }
}

/// Events with one time, and an assignment of steps to them.
struct Tie {
    /// For each step, events that match it. With as many as there are steps, one is always free,
    /// so no more are kept.
    candidates: Vec<Vec<u16>>,
    /// The steps that have a candidate, and those that have enough.
    matched: u32,
    saturated: u32,
    /// For each event that is kept, the step that is assigned to it.
    holders: Vec<Option<u8>>,
    /// For each step that is assigned, its event.
    assigned: [u16; MAX_STEPS],
}

impl Tie {
    fn new(steps: usize) -> Self {
        let (candidates, holders) = (vec![Vec::new(); steps], Vec::new());
        Self { candidates, matched: 0, saturated: 0, holders, assigned: [0; MAX_STEPS] }
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.matched == 0
    }

    fn add(&mut self, steps: u32) {
        let wanted = steps & !self.saturated;
        if wanted == 0 {
            return;
        }
        let enough = self.candidates.len();
        for step in ones(&[u64::from(wanted)]) {
            let candidates = &mut self.candidates[step as usize];
            candidates.push(self.holders.len() as u16);
            self.saturated |= u32::from(candidates.len() == enough) << step;
        }
        self.matched |= wanted;
        self.holders.push(None);
    }

    /// For each step, the first step of the longest run that ends with it and that different
    /// events can fill. This empties the tie.
    fn resolve(&mut self) -> [u8; MAX_STEPS] {
        let (mut firsts, mut first) = ([0; MAX_STEPS], 0);
        for step in 0..self.candidates.len() as u8 {
            while first <= step && !self.assign(step, &mut 0) {
                if first < step {
                    self.holders[usize::from(self.assigned[usize::from(first)])] = None;
                }
                first += 1;
            }
            firsts[usize::from(step)] = first;
        }
        self.candidates.iter_mut().for_each(Vec::clear);
        self.holders.clear();
        (self.matched, self.saturated) = (0, 0);
        firsts
    }

    /// Finds `step` an event, and moves other steps to other events if need be.
    fn assign(&mut self, step: u8, visited: &mut u32) -> bool {
        *visited |= 1 << step;
        for index in 0..self.candidates[usize::from(step)].len() {
            let event = self.candidates[usize::from(step)][index];
            let is_free = match self.holders[usize::from(event)] {
                None => true,
                Some(holder) => *visited >> holder & 1 == 0 && self.assign(holder, visited),
            };
            if is_free {
                self.holders[usize::from(event)] = Some(step);
                self.assigned[usize::from(step)] = event;
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::Chain;

    const A: u32 = 1;
    const B: u32 = 2;
    const C: u32 = 4;
    const D: u32 = 8;

    fn level(chain: &mut Chain, events: &[(u64, u32)]) -> u32 {
        for &(time, steps) in events {
            chain.push(time, steps);
        }
        chain.finish()
    }

    /// Tries every way to go on from the events in `taken`.
    fn search(events: &[(u64, u32)], window: u64, taken: &mut Vec<usize>) -> u32 {
        let mut best = taken.len() as u32;
        for (index, &(time, steps)) in events.iter().enumerate() {
            let is_in_time = taken
                .last()
                .is_none_or(|&last| events[last].0 <= time && time - events[taken[0]].0 <= window);
            if steps >> taken.len() & 1 == 1 && is_in_time && !taken.contains(&index) {
                taken.push(index);
                best = best.max(search(events, window, taken));
                taken.pop();
            }
        }
        best
    }

    #[test]
    fn ties_overlaps_and_late_starts() {
        let check = |events: &[(u64, u32)], expected| {
            assert_eq!(level(&mut Chain::new(4, 10), events), expected, "{events:?}");
        };
        check(&[], 0);
        check(&[(5, A | B)], 1);
        check(&[(5, B), (5, A)], 2);
        check(&[(u64::MAX - 1, A), (u64::MAX, B)], 2);
        check(&[(0, A | B), (0, A)], 2);
        check(&[(0, A), (3, B), (7, B), (7, C)], 3);
        check(&[(0, A), (1, B), (8, A), (9, B), (18, C)], 3);
        check(&[(0, A), (1, B), (8, A), (9, B), (19, C)], 2);
        check(&[(0, A), (1, B), (2, D), (3, B)], 2);
    }

    #[test]
    fn a_huge_tie_keeps_few_events() {
        let mut chain = Chain::new(32, 0);
        assert_eq!(level(&mut chain, &[(7, u32::MAX); 31]), 31);
        for event in 0..100_000 {
            chain.push(7, 1 << (event % 32));
        }
        assert!(chain.tie.holders.len() <= 32 * 32);
        assert_eq!(chain.finish(), 32);
    }

    #[test]
    fn agrees_with_a_search_of_all_chains() {
        let mut state = 1_u64;
        let mut below = |limit: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % limit
        };
        for _ in 0..2_000 {
            let (steps, window, times) = (1 + below(6), below(5), 1 + below(8));
            let mut chain = Chain::new(steps as usize, window);
            for _ in 0..10 {
                let mut events = Vec::new();
                for _ in 0..below(10) {
                    let mask = below(1 << steps) & (below(1 << steps) | below(1 << steps));
                    events.push((below(times), mask as u32));
                }
                events.sort_by_key(|event| event.0);
                let expected = search(&events, window, &mut Vec::new());
                assert_eq!(level(&mut chain, &events), expected, "{events:?} within {window}");
            }
        }
    }
}
