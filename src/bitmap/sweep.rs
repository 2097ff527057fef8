//! Combines many bitmaps in one pass, a window of uncompressed words at a time.
//!
//! Windows open only where some operand has literals, or starts or ends a run of ones. Between
//! windows the result is a run, and an operand is not looked at until its next such word.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::cursor::{Cursor, END};
use super::reader::Reader;
use super::tally::Tally;
use super::window::{Encoder, WINDOW};
use super::{Bitmap, View};
use crate::sys::simd::Cpu;

/// Combines `sets` in the tally that `new_tally` makes for a number of words.
pub(super) fn sweep<T: Tally>(
    cpu: Cpu,
    sets: &[View<'_>],
    new_tally: impl FnOnce(usize) -> T,
) -> Bitmap {
    let coverage = sets.iter().map(|set| set.directory.coverage).max().unwrap_or(0);
    let stored: usize = sets.iter().map(|set| set.words.len()).sum();
    let (mut tally, mut encoder) = (new_tally(coverage.min(WINDOW) as usize), Encoder::new());
    let mut result = Bitmap::with_room_for(coverage.min(stored as u64) as usize);
    let mut operands: Vec<_> =
        sets.iter().map(|&set| Operand { reader: Reader::new(set), in_run: false }).collect();
    let mut queue: BinaryHeap<_> =
        operands.iter().map(Operand::due).zip(0..).map(Reverse).collect();
    // The operands that the next window reads. They stay out of the queue while each window has some
    // of their words.
    let mut due: Vec<usize> = Vec::new();
    let (mut in_runs, mut done) = (0, 0);

    loop {
        let queued = queue.peek().map_or(END, |&Reverse((word, _))| word);
        let start = due.iter().map(|&index| operands[index].due()).fold(queued, u64::min);
        if start == END {
            return result.finished();
        }
        if done < start && tally.accepts(in_runs) {
            result.append_ones(done, start);
        }
        let end = coverage.min(start + WINDOW);
        while let Some(&Reverse((word, index))) = queue.peek()
            && (word < end || word == start)
        {
            queue.pop();
            due.push(index);
        }
        in_runs -= due.iter().filter(|&&index| operands[index].in_run).count();
        cpu.specialize(
            #[inline(always)]
            |cpu| {
                done = start;
                let mut decided = 0;
                for &index in &due {
                    done = done.max(operands[index].add_to(cpu, &mut tally, start..end, decided));
                    decided = tally.decided(decided);
                }
                let len = (done - start) as usize;
                encoder.drain(cpu, tally.settle(len, in_runs), start..done, &mut result);
            },
        );
        due.retain(|&index| {
            in_runs += usize::from(operands[index].in_run);
            let word = operands[index].due();
            let stays = word < end + WINDOW;
            if !stays && word != END {
                queue.push(Reverse((word, index)));
            }
            stays
        });
    }
}

struct Operand<'a> {
    reader: Reader<'a>,
    /// Whether this filled its last window to the end, and goes on from there with a run of ones.
    in_run: bool,
}

impl Operand<'_> {
    /// The next word at which something changes.
    fn due(&self) -> u64 {
        if self.in_run { self.reader.end() } else { self.reader.start() }
    }

    /// Adds what lies in `window` to `tally`, except in the first `decided` words, and returns the
    /// word after the last one added.
    #[inline(always)]
    fn add_to(
        &mut self,
        cpu: Cpu,
        tally: &mut impl Tally,
        window: Range<u64>,
        decided: usize,
    ) -> u64 {
        let Range { start, end } = window;
        let undecided = start + decided as u64;
        if self.reader.start() < undecided {
            self.reader.seek(undecided);
        }
        let reached = self.reader.spread(
            undecided..end,
            #[inline(always)]
            |word, words, len| tally.add(cpu, (word - start) as usize, words, len),
        );
        self.in_run =
            reached == end && self.reader.start() == end && self.reader.literals().is_none();
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bitmap::operator::{Or, Xor};
    use crate::bitmap::tally::{Folded, counters};
    use crate::bitmap::tests::{assert_holds, compress, for_seeds, random_words};

    #[test]
    fn every_instruction_set_agrees_with_plain_words() {
        for_seeds(150, |random| {
            let mut words = [(); 3].map(|()| random_words(random));
            let len = words.iter().map(Vec::len).max().unwrap();
            for words in &mut words {
                words.resize(len, 0);
            }
            let sets = words.each_ref().map(|words| compress(words));
            let views = sets.each_ref().map(Bitmap::view);
            let plain = |rule: fn(u64, u64, u64) -> u64| {
                Vec::from_iter((0..len).map(|at| rule(words[0][at], words[1][at], words[2][at])))
            };
            let (any, odd) = (plain(|a, b, c| a | b | c), plain(|a, b, c| a ^ b ^ c));
            let most = plain(|a, b, c| a & b | a & c | b & c);
            for cpu in Cpu::available() {
                assert_holds(&sweep(cpu, &views, |len| Folded::new(Or, len)), &any);
                assert_holds(&sweep(cpu, &views, |len| Folded::new(Xor, len)), &odd);
                assert_holds(&sweep(cpu, &views, |len| counters(2, len)), &most);
            }
        });
    }
}
