//! EWAH words as they are exchanged: any valid stream in, the one canonical stream out.

use super::{Fault, FormatProblem, Location};
use crate::Bitmap;
use crate::bitmap::directory::Malformed;
use crate::bitmap::marker::Marker;
use crate::bitmap::{Directory, Run, Runs, Writer};

/// The bitmap that untrusted `words` stand for. They start at byte `start` of the input.
pub(in crate::bitmap) fn decode(words: &[u64], start: u64) -> Result<Bitmap, Fault> {
    Directory::of(words, u64::MAX).map_err(|malformed| {
        let (offset, problem) = match malformed {
            Malformed::MissingLiterals { offset, announced, present } => {
                (offset, FormatProblem::MissingLiterals { announced, present: present as u64 })
            }
            Malformed::TooLong { offset, .. } => (offset, FormatProblem::StreamTooLong),
        };
        problem.at(Location::Byte(start + 8 * offset as u64))
    })?;
    // Compressing again drops the empty markers and trailing zeros that a `Bitmap` never has.
    let mut writer = Writer::default();
    for run in Runs::new(words) {
        match run {
            Run::Zeros(words) => writer.push_zeros(words),
            Run::Ones(words) => writer.push_ones(words),
            Run::Literals(words) => writer.push_words(words),
        }
    }
    Ok(writer.finish())
}

/// The encoding that every peer reads, compares and appends to correctly.
///
/// It covers exactly the size. Each whole word of equal bits is in a run, and a partial last word
/// is a literal. No marker is empty, but for the only word of a stream of size 0.
pub(in crate::bitmap) struct Canonical {
    pub(in crate::bitmap) words: Vec<u64>,
    pub(super) last_marker: usize,
    pub(super) size_in_bits: u64,
}

impl Canonical {
    /// The size is one more than the largest member, unless `size_in_bits` is larger.
    pub(in crate::bitmap) fn new(bitmap: &Bitmap, size_in_bits: u64) -> Self {
        let size_in_bits = size_in_bits.max(bitmap.max().map_or(0, |max| max + 1));
        let mut stream = Self { words: vec![0], last_marker: 0, size_in_bits };
        let (whole_words, mut covered) = (size_in_bits / 64, 0);
        for run in bitmap.runs() {
            match run {
                Run::Zeros(words) => stream.push_run(false, words),
                Run::Ones(words) => stream.push_run(true, words),
                Run::Literals(words) => {
                    for &word in words {
                        match word {
                            // A partial last word is never all ones, and a bitmap never ends in zeros.
                            0 | u64::MAX => stream.push_run(word != 0, 1),
                            _ => stream.push_literal(word),
                        }
                    }
                }
            }
            covered += run.words();
        }
        if covered <= whole_words {
            stream.push_run(false, whole_words - covered);
            if !size_in_bits.is_multiple_of(64) {
                stream.push_literal(0);
            }
        }
        stream
    }

    fn push_run(&mut self, fill: bool, mut words: u64) {
        while words > 0 {
            let last = self.last();
            let can_grow = last.literals() == 0
                && (last.run() == 0 || last.fill() == fill)
                && last.run() < Marker::MAX_RUN;
            if !can_grow {
                self.start_group();
            }
            let run = self.last().run();
            let added = words.min(Marker::MAX_RUN - run);
            self.words[self.last_marker] = Marker::new(fill, run + added, 0).0;
            words -= added;
        }
    }

    fn push_literal(&mut self, word: u64) {
        if self.last().literals() == Marker::MAX_LITERALS {
            self.start_group();
        }
        let last = self.last();
        self.words[self.last_marker] = last.with_literals(last.literals() + 1).0;
        self.words.push(word);
    }

    fn start_group(&mut self) {
        self.last_marker = self.words.len();
        self.words.push(0);
    }

    fn last(&self) -> Marker {
        Marker(self.words[self.last_marker])
    }
}
