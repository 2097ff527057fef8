//! Adds words at the end of a stream. This is where the encoding is chosen.
//!
//! Each method takes the uncompressed word to start at, which is at or past the stream's end; the
//! gap before it is zeros. The remembered member count is the caller's business.

use super::Bitmap;
use super::kernels::{BLOCK, CleanWords, LANES};
use super::marker::{GroupStart, Marker};

/// A clean run of fewer words is stored as literals: its marker would cost a reader more, in
/// mispredicted branches, than the words do.
pub(super) const SHORT_RUN: u64 = 8;

/// The most words that an append writes past its end, and then takes back.
pub(super) const OVERSHOOT: usize = 2 * LANES;

impl Bitmap {
    /// Appends `literals` as they are: at least one, and no more than a marker can announce.
    #[inline(always)]
    pub(super) fn append_literals(&mut self, start: u64, literals: &[u64]) {
        self.announce_literals(start, literals.len() as u64);
        match literals {
            // The commonest case in sparse sets is not worth a call to `memcpy`.
            &[word] => self.words.push(word),
            _ => self.words.extend_from_slice(literals),
        }
    }

    /// Appends the first `len` of `words` as literals.
    #[inline(always)]
    pub(super) fn append_first_of(&mut self, start: u64, words: &[u64], len: usize) {
        self.announce_literals(start, len as u64);
        self.push_first_of(words, len);
    }

    /// Stores the first `len` of `words`, which the markers and the directory already account for.
    #[inline(always)]
    pub(super) fn push_first_of(&mut self, words: &[u64], len: usize) {
        let end = self.words.len() + len;
        // Copying a fixed number and taking some back needs no call and no branch on `len`.
        match &words[..words.len().min(OVERSHOOT)] {
            fixed if fixed.len() == OVERSHOOT && len <= OVERSHOOT => {
                self.words.extend_from_slice(fixed)
            }
            fixed if fixed.len() == LANES && len <= LANES => self.words.extend_from_slice(fixed),
            _ => self.words.extend_from_slice(&words[..len]),
        }
        self.words.truncate(end);
    }

    /// Appends one word that is not zero.
    #[inline(always)]
    pub(super) fn append_word(&mut self, start: u64, word: u64) {
        match word {
            u64::MAX => self.append_ones(start, start + 1),
            _ => self.append_literals(start, &[word]),
        }
    }

    /// Appends 1 to [`BLOCK`] words, turning the long clean stretches among them into runs.
    #[inline(always)]
    pub(super) fn append_block(&mut self, start: u64, block: &[u64], clean: CleanWords) {
        let CleanWords { zeros, ones } = clean;
        let all = u64::MAX >> (BLOCK - block.len());
        if zeros == all {
            return;
        }
        let ones = if ones == 0 { 0 } else { possible_runs(ones, all) };
        let literals = all & !possible_runs(zeros, all) & !ones;
        let mut pending = literals | ones;
        while pending != 0 {
            let from = pending.trailing_zeros() as usize;
            let to;
            if ones >> from & 1 == 1 {
                to = from + (ones >> from).trailing_ones() as usize;
                self.append_ones(start + from as u64, start + to as u64);
            } else {
                to = from + (literals >> from).trailing_ones() as usize;
                self.append_literals(start + from as u64, &block[from..to]);
            }
            pending &= u64::MAX.unbounded_shl(to as u32);
        }
    }

    /// Appends all-one words over `start..end`, which is not empty.
    #[inline(always)]
    pub(super) fn append_ones(&mut self, start: u64, end: u64) {
        // Most runs follow the partial word in which their range starts.
        if start == self.directory.coverage
            && self.directory.last_marker + 1 < self.words.len()
            && self.words.last() != Some(&u64::MAX)
            && (SHORT_RUN..=Marker::MAX_RUN).contains(&(end - start))
        {
            self.append_marker(Marker::new(true, end - start, 0));
            self.directory.coverage = end;
        } else {
            self.join_ones(start, end);
        }
    }

    /// As [`append_ones`](Self::append_ones), for any length and whatever the stream ends in.
    fn join_ones(&mut self, mut start: u64, end: u64) {
        if let Some(last) = self.last_marker().filter(|_| start == self.directory.coverage) {
            // All-one literals just before belong to the same run.
            let literals = self.words[self.directory.last_marker + 1..].iter();
            let full = literals.rev().take_while(|&&word| word == u64::MAX).count() as u64;
            if full == last.literals() && (last.fill() || last.run() == 0) {
                start -= full;
                let added = (end - start).min(Marker::MAX_RUN - last.run());
                self.drop_literals(full);
                self.set_last_marker(Marker::new(true, last.run() + added, 0));
                start += added;
                self.directory.coverage = start;
                return self.append_run(true, end);
            }
            if full + (end - start) >= SHORT_RUN {
                start -= full;
                self.drop_literals(full);
            }
        }
        if end - start < SHORT_RUN {
            self.append_literals(start, &[u64::MAX; SHORT_RUN as usize][..(end - start) as usize]);
        } else {
            self.append_run(false, start);
            self.append_run(true, end);
        }
    }

    /// Drops the zero words at the end, which a finished bitmap never has.
    #[inline]
    pub(super) fn trim(&mut self) {
        if self.view().ends_in_zeros() {
            self.truncate_to_max();
        }
    }

    #[cold]
    fn truncate_to_max(&mut self) {
        let view = self.view();
        let last_word = view.max().map(|max| max / 64);
        let Some((word, (last, marker))) = last_word.zip(last_word.and_then(|w| view.group_of(w)))
        else {
            return *self = Self::new();
        };
        let literals = word + 1 - last.word - marker.run();
        self.words.truncate(last.offset + 1 + literals as usize);
        self.words[last.offset] = marker.with_literals(literals).0;

        let directory = &mut self.directory;
        let kept = directory.entries.partition_point(|entry| entry.offset <= last.offset);
        directory.entries.truncate(kept);
        directory.tail_groups = 0;
        directory.coverage = word + 1;
        let mut group = directory.group_before(word);
        while let Some(&marker) = self.words.get(group.offset) {
            directory.add_group(group);
            group = group.after(Marker(marker));
        }
    }

    /// Makes the last marker announce `count` more literals from `start` on, or writes a new one.
    #[inline(always)]
    pub(super) fn announce_literals(&mut self, start: u64, count: u64) {
        let gap = start - self.directory.coverage;
        match self.last_marker() {
            Some(last)
                if gap < SHORT_RUN && last.literals() + gap + count <= Marker::MAX_LITERALS =>
            {
                self.set_last_marker(last.with_literals(last.literals() + gap + count));
                // Writing a fixed number of zeros and taking some back has no branch to mispredict.
                let len = self.words.len() + gap as usize;
                self.words.extend_from_slice(&[0; SHORT_RUN as usize]);
                self.words.truncate(len);
            }
            _ if gap <= Marker::MAX_RUN => self.append_marker(Marker::new(false, gap, count)),
            _ => {
                self.append_run(false, start);
                let last = Marker(self.words[self.directory.last_marker]);
                self.set_last_marker(last.with_literals(count));
            }
        }
        self.directory.coverage = start + count;
    }

    /// Appends as many markers as it takes to fill up to uncompressed word `end`.
    #[inline(never)]
    fn append_run(&mut self, fill: bool, end: u64) {
        while self.directory.coverage < end {
            let run = (end - self.directory.coverage).min(Marker::MAX_RUN);
            self.append_marker(Marker::new(fill, run, 0));
            self.directory.coverage += run;
        }
    }

    #[inline(always)]
    fn append_marker(&mut self, marker: Marker) {
        self.directory
            .add_group(GroupStart { word: self.directory.coverage, offset: self.words.len() });
        self.words.push(marker.0);
    }

    /// Takes back the last `count` literals of the last group.
    pub(super) fn drop_literals(&mut self, count: u64) {
        let last = Marker(self.words[self.directory.last_marker]);
        self.set_last_marker(last.with_literals(last.literals() - count));
        self.words.truncate(self.words.len() - count as usize);
        self.directory.coverage -= count;
    }

    #[inline(always)]
    fn last_marker(&self) -> Option<Marker> {
        self.words.get(self.directory.last_marker).copied().map(Marker)
    }

    #[inline(always)]
    fn set_last_marker(&mut self, marker: Marker) {
        self.words[self.directory.last_marker] = marker.0;
    }
}

/// The stretches of set bits in `clean` that may deserve a marker: the long ones, and those at
/// either end of `all`, which can go on in the next block.
#[inline(always)]
fn possible_runs(clean: u64, all: u64) -> u64 {
    const STEPS: [u32; SHORT_RUN.ilog2() as usize] = [1, 2, 4];
    let starts = STEPS.iter().fold(clean, |mask, step| mask & mask >> step);
    let long = STEPS.iter().fold(starts, |mask, step| mask | mask << step);
    let others = all & !clean;
    let first = !others & others.wrapping_sub(1);
    let last = !u64::MAX.unbounded_shr(others.leading_zeros());
    (long | first | last) & all
}
