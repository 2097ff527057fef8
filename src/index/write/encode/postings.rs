//! Sorts a column's cells by value, to give the rows of each.

use crate::index::layout::SetsWriter;
use crate::index::write::stage::{Cells, Ints};
use crate::sys::bits::ones;
use crate::sys::simd::Cpu;

/// A value that one row in this many has takes no more room as bits than as a list of rows.
const COMMON_SHARE: usize = 32;

/// The rows of each value. A value is known by its rank, and the last rank is the missing value.
pub(super) struct Postings {
    /// The rows of the rare values, side by side: a counting sort of their cells.
    rows: Vec<u32>,
    ends: Vec<usize>,
    /// The common values' ranks, ascending, each with a bit for every row.
    common: Vec<(usize, Vec<u64>)>,
    /// A bit for each row that has a value.
    pub(super) present: Vec<u64>,
}

/// The rows of one value.
pub(super) enum Members<'a> {
    Rows(&'a [u32]),
    Words(&'a [u64]),
}

impl Members<'_> {
    pub(super) fn write(self, sets: &mut SetsWriter) {
        match self {
            Self::Rows(rows) => sets.push_rows(rows),
            Self::Words(words) => sets.push_words(words),
        }
    }

    pub(super) fn for_each(self, visit: impl FnMut(u32)) {
        match self {
            Self::Rows(rows) => rows.iter().copied().for_each(visit),
            Self::Words(words) => ones(words).for_each(visit),
        }
    }
}

impl Postings {
    /// `ranks` has each code's rank, which is at most `missing`.
    pub(super) fn of(cells: &Cells, ranks: &[u32], missing: usize, words: usize) -> Self {
        let mut ends = vec![0; missing + 1];
        cells.for_each(|_, code| ends[ranks[code as usize] as usize] += 1);
        let is_cell_per_row = matches!(cells.records, Ints::Counting(_));
        let mut common = Vec::new();
        for (rank, count) in ends.iter_mut().enumerate() {
            if is_cell_per_row && *count > words * 64 / COMMON_SHARE {
                common.push((rank, vec![0; words]));
                *count = 0;
            }
        }
        // Each entry becomes where its value starts, and the filling moves it to the end.
        let rare = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut postings = Self { rows: vec![0; rare], ends, common, present: vec![0; words] };
        if is_cell_per_row {
            Cpu::best().run(
                #[inline(always)]
                || postings.fill_by_word(&cells.codes, ranks, missing),
            );
        } else {
            cells.for_each(|row, code| {
                let rank = ranks[code as usize] as usize;
                postings.push_rare(rank, row);
                postings.present[row as usize / 64] |= u64::from(rank != missing) << (row % 64);
            });
        }
        postings
    }

    /// Finds each common value among 64 rows at once, and sorts only the rows that are left.
    #[inline(always)]
    fn fill_by_word(&mut self, codes: &Ints, ranks: &[u32], missing: usize) {
        for word in 0..codes.len().div_ceil(64) {
            let first = word * 64;
            let mut group = [0; 64];
            codes.read(first, &mut group);
            group.iter_mut().for_each(|code| *code = ranks[*code as usize]);
            let mut left = u64::MAX >> (first + 64).saturating_sub(codes.len());
            self.present[word] = left & !places_of(missing, &group);
            for (rank, words) in &mut self.common {
                words[word] = left & places_of(*rank, &group);
                left ^= words[word];
            }
            for bit in ones(&[left]) {
                self.push_rare(group[bit as usize] as usize, first as u32 + bit);
            }
        }
    }

    #[inline(always)]
    fn push_rare(&mut self, rank: usize, row: u32) {
        self.rows[self.ends[rank]] = row;
        self.ends[rank] += 1;
    }

    /// The rows of one value, strictly ascending, if it has any.
    pub(super) fn members(&mut self, rank: usize) -> Option<Members<'_>> {
        let start = rank.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        let rows = &mut self.rows[start..self.ends[rank]];
        if rows.is_empty() {
            let common = self.common.iter().find(|(other, _)| *other == rank);
            return common.map(|(_, words)| Members::Words(words));
        }
        if rows.is_sorted_by(|a, b| a < b) {
            return Some(Members::Rows(rows));
        }
        rows.sort_unstable();
        let mut distinct = 1;
        for place in 1..rows.len() {
            rows[distinct] = rows[place];
            distinct += usize::from(rows[distinct] != rows[distinct - 1]);
        }
        Some(Members::Rows(&rows[..distinct]))
    }
}

#[inline(always)]
fn places_of(rank: usize, group: &[u32; 64]) -> u64 {
    let mut places = 0;
    for (place, &other) in group.iter().enumerate() {
        places |= u64::from(other == rank as u32) << place;
    }
    places
}
