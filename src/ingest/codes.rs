//! Gives a column's cells their codes, which is the inner loop of reading.

use super::rows::{Rows, Span};
use crate::index::write::stage::{Ints, TABLE_BYTES};
use crate::value::code_table::WARM_KEYS;
use crate::value::texts::{Interner, Texts};

/// Enough for most columns' values, and few enough to stay in cache.
const MOST_SLOTS: usize = 1 << 14;
/// Slots for each distinct text, so that few texts share one.
const SLOTS_EACH: usize = 16;

/// A column is not judged to be nearly unique before it has this many texts.
const DISTINCT_TEXTS: usize = 1 << 18;

/// An interner with a cache of short texts in front.
///
/// Hashing and comparing text branches on its length, which varies unpredictably from cell to
/// cell. A short text packed into one integer needs no such branch. Texts that share a slot only
/// take the longer way.
pub(super) struct Codes {
    all: Interner,
    /// A power of two of packed texts, with their codes.
    slots: Vec<(u128, u32)>,
    most_slots: usize,
    /// The cells that have been looked up.
    lookups: usize,
    /// Those of them that had the text of the cell above.
    echoes: usize,
    /// All the texts, once nearly every cell has proved to bring a new one or to echo the cell above.
    /// From then on no cell is looked up, since that would cost more time and memory than it saves.
    unshared: Option<Unshared>,
}

struct Unshared {
    texts: Texts,
    /// Whether a cell takes the code of an equal one above it, as suits the times of a log.
    has_runs: bool,
}

impl Unshared {
    fn push_all<'a>(&mut self, cells: impl Iterator<Item = &'a str>, codes: &mut Ints) {
        let first = self.texts.len() as u32;
        if !self.has_runs {
            cells.for_each(|text| self.texts.push(text));
            return codes.push_range(first..self.texts.len() as u32);
        }
        let mut above = None;
        for text in cells {
            if above.replace(text) != Some(text) {
                self.texts.push(text);
            }
            codes.push(self.texts.len() as u32 - 1);
        }
    }
}

/// No text packs to this, since UTF-8 never holds the byte 0xfe.
const VACANT: (u128, u32) = (0xfe, 0);

impl Default for Codes {
    fn default() -> Self {
        Self {
            all: Interner::default(),
            slots: vec![VACANT],
            most_slots: MOST_SLOTS,
            lookups: 0,
            echoes: 0,
            unshared: None,
        }
    }
}

impl Codes {
    /// By code. The first [`DISTINCT_TEXTS`] differ, and later ones may repeat.
    pub(super) fn texts(&self) -> &Texts {
        self.unshared.as_ref().map_or(self.all.texts(), |unshared| &unshared.texts)
    }

    /// How many texts a cell is looked up among.
    pub(super) fn table_len(&self) -> usize {
        self.all.texts().len()
    }

    /// Keeps the cache from growing past `bytes`.
    pub(super) fn limit_cache(&mut self, bytes: usize) {
        self.most_slots = 1 << (bytes / size_of_val(&VACANT)).clamp(1, MOST_SLOTS).ilog2();
    }

    /// Roughly its memory.
    pub(super) fn bytes(&self) -> usize {
        self.texts().bytes() + self.table_len() * TABLE_BYTES + size_of_val(&*self.slots)
    }

    /// Appends to `codes` those of `texts`.
    pub(super) fn of_texts(&mut self, texts: &Texts, codes: &mut Ints) {
        self.of_each(texts.iter(), codes);
    }

    /// The same, for texts that lie anywhere.
    pub(super) fn of_each<'a>(
        &mut self,
        texts: impl ExactSizeIterator<Item = &'a str> + Clone,
        codes: &mut Ints,
    ) {
        if let Some(all) = self.unshared(texts.len()) {
            return all.push_all(texts, codes);
        }
        let mut ahead = texts.clone();
        for (place, text) in texts.enumerate() {
            if place % WARM_KEYS == 0 {
                self.all.warm(ahead.by_ref().take(WARM_KEYS));
            }
            codes.push(self.all.intern(text));
        }
    }

    /// Appends to `codes` those of the cells at `place` in `rows`.
    pub(super) fn of_column(&mut self, rows: &Rows, place: usize, codes: &mut Ints) {
        if let Some(all) = self.unshared(rows.lines.len()) {
            return all.push_all(rows.column(place), codes);
        }
        let (mut found, mut missed) = ([0; WARM_KEYS], [0; WARM_KEYS]);
        for cells in rows.cells.chunks(WARM_KEYS * rows.width.max(1)) {
            // Misses are noted without a branch, and then looked up together.
            let mut misses = 0;
            for (row, (code, cells)) in
                found.iter_mut().zip(cells.chunks_exact(rows.width)).enumerate()
            {
                let is_cached;
                (*code, is_cached) = self.cached(cells[place], &rows.text);
                missed[misses] = row;
                misses += usize::from(!is_cached);
            }
            let span = |row: usize| cells[row * rows.width + place];
            self.all.warm(missed[..misses].iter().map(|&row| span(row).of(&rows.text)));
            for &row in &missed[..misses] {
                found[row] = self.look_up(span(row), &rows.text);
            }
            let found = &found[..cells.len() / rows.width];
            self.echoes += found.array_windows().filter(|[above, code]| above == code).count();
            codes.extend_from_slice(found);
        }
    }

    /// The texts to add the next `cells` to, if those are not to be looked up.
    fn unshared(&mut self, cells: usize) -> Option<&mut Unshared> {
        let distinct = self.all.texts().len();
        if distinct >= DISTINCT_TEXTS && distinct >= (self.lookups - self.echoes) / 10 * 9 {
            let texts = std::mem::take(&mut self.all).into_texts();
            self.unshared = Some(Unshared { texts, has_runs: distinct < self.lookups / 10 * 9 });
        }
        self.lookups += cells;
        self.unshared.as_mut()
    }

    /// The code in the cell's slot, and whether that is the cell's own.
    #[inline]
    fn cached(&self, span: Span, block: &str) -> (u32, bool) {
        let Some(key) = span.packed(block) else { return (0, false) };
        let (cached, code) = self.slots[self.slot(key)];
        (code, cached == key)
    }

    #[inline]
    fn slot(&self, key: u128) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let folded = key as u64 ^ ((key >> 64) as u64).rotate_left(29);
        (folded.wrapping_mul(ODD) >> (u64::BITS - MOST_SLOTS.ilog2())) as usize
            & (self.slots.len() - 1)
    }

    /// The cell's code, which is cached if its text is short.
    #[inline]
    fn look_up(&mut self, span: Span, block: &str) -> u32 {
        let code = self.all.intern(span.of(block));
        let Some(key) = span.packed(block) else { return code };
        let wanted = (self.all.texts().len() * SLOTS_EACH).min(self.most_slots);
        if self.slots.len() < wanted {
            self.slots = vec![VACANT; wanted.next_power_of_two()];
        }
        let slot = self.slot(key);
        self.slots[slot] = (key, code);
        code
    }

    pub(super) fn into_texts(self) -> Texts {
        self.unshared.map_or_else(|| self.all.into_texts(), |unshared| unshared.texts)
    }
}
