//! Infers the kind of a column whose texts are never in memory together.
//!
//! The rules are not restated here. They are put to a few *witnesses*, and to those together with
//! each lexicon of the column. Where the two verdicts differ, bisection finds a text that made the
//! difference, and it becomes a witness. Once no lexicon changes the verdict, that is the one for the
//! whole column. Usually the first run has all the witnesses, so each lexicon is read once.

use std::collections::BTreeMap;

use super::lexicon::{Lexicon, Place};
use crate::Kind;
use crate::ingest::column::RawColumn;
use crate::ingest::convention::Convention;
use crate::ingest::finish::{Conclusion, Earlier, Objection};
use crate::ingest::infer::{Distinct, Leanings};
use crate::value::Shape;
use crate::value::domain::Domain;

/// Which of a column's lexicons: its dictionary, or the texts of a run that are not in that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Dictionary,
    Run(usize),
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) witnesses: Lexicon,
    /// Those that the witnesses were found under.
    premises: Option<Premises>,
    agreed: BTreeMap<Origin, Agreed>,
}

/// What a later source can change of how a column's texts are read.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Premises {
    shape: Shape,
    source_kind: Option<Kind>,
    has_semicolons: bool,
}

/// A lexicon that did not change the verdict.
struct Agreed {
    /// How many there were then.
    witnesses: usize,
    /// Its first two spellings of one value.
    merged: Option<[String; 2]>,
}

/// All that the rules make of some texts, but for their values.
#[derive(PartialEq)]
struct Verdict {
    /// If they are refused, that of the texts before the culprit. Otherwise the refusal would hide
    /// those that lead up to an earlier one.
    reading: Option<Reading>,
    /// The message, and the culprit.
    refusal: Option<(String, Place)>,
    leanings: Leanings<Place>,
}

#[derive(PartialEq)]
struct Reading {
    domain: Option<Domain>,
    convention: Option<Convention>,
    has_offsets: bool,
    first_truncated: Option<Place>,
}

/// Puts texts to the rules of one column.
struct Judge<'a> {
    column: &'a RawColumn,
    earlier: Earlier,
}

impl Survey {
    /// Starts anew if the column is no longer read as it was.
    pub(super) fn follow(&mut self, column: &RawColumn) {
        let premises = Some(Premises {
            shape: column.shape,
            source_kind: column.source_type.kind,
            has_semicolons: column.has_semicolons,
        });
        if self.premises != premises {
            *self = Self { premises, ..Self::default() };
        }
    }

    /// Whether that lexicon is known not to change the verdict of the present witnesses.
    pub(super) fn agrees_with(&self, origin: Origin) -> bool {
        self.agreed.get(&origin).is_some_and(|it| it.witnesses == self.witnesses.len())
    }

    /// Notes that a lexicon has gained texts.
    pub(super) fn forget(&mut self, origin: Origin) {
        self.agreed.remove(&origin);
    }

    /// The first two spellings of one value that any one lexicon has.
    pub(super) fn merged_spellings(&self) -> Option<[String; 2]> {
        self.agreed.values().find_map(|agreed| agreed.merged.clone())
    }

    /// Takes witnesses from `lexicon` until the rest of it makes no difference.
    pub(super) fn hear(
        &mut self,
        column: &RawColumn,
        earlier: Earlier,
        origin: Origin,
        lexicon: &Lexicon,
    ) {
        /// Most witnesses are among the first texts, where they cost little to find.
        const FEW: usize = 1 << 10;
        self.follow(column);
        let judge = Judge { column, earlier };
        let wants_spellings = self.agreed.iter().all(|(&other, agreed)| {
            other >= origin || agreed.merged.is_none() || !self.agrees_with(other)
        });
        let mut len = lexicon.len().min(FEW);
        loop {
            let verdict = judge.verdict(&self.witnesses, false).0;
            let is_whole = len == lexicon.len();
            let together = self.witnesses.merged(lexicon, 0..len);
            let (other, merged) = judge.verdict(&together, is_whole && wants_spellings);
            drop(together);
            if other != verdict {
                let differs = |len| {
                    judge.verdict(&self.witnesses.merged(lexicon, 0..len), false).0 != verdict
                };
                let end = turning_point(len, differs);
                self.witnesses = self.witnesses.merged(lexicon, end - 1..end);
            } else if is_whole {
                self.agreed.insert(origin, Agreed { witnesses: self.witnesses.len(), merged });
                return;
            } else {
                len = lexicon.len();
            }
        }
    }
}

/// An early length that `differs`, unlike the one below it. 0 does not differ, and `most` does.
fn turning_point(most: usize, differs: impl Fn(usize) -> bool) -> usize {
    let (mut below, mut above) = (0, 1);
    while above < most && !differs(above) {
        (below, above) = (above, most.min(2 * above));
    }
    while above - below > 1 {
        let middle = below.midpoint(above);
        *(if differs(middle) { &mut above } else { &mut below }) = middle;
    }
    above
}

impl Judge<'_> {
    /// The verdict, and on request the first two spellings of one value.
    fn verdict(&self, texts: &Lexicon, wants_spellings: bool) -> (Verdict, Option<[String; 2]>) {
        let distinct = self.column.distinct(&texts.texts, &texts.are_typed, self.earlier);
        let place = |code: u32| texts.places[code as usize];
        let conclusion = self.column.conclude(&distinct, self.earlier);
        let leanings = distinct.leanings(self.column.declared, conclusion.is_err(), place);
        let merged = match &conclusion {
            Ok(conclusion) if wants_spellings => conclusion.merged_spellings(&distinct),
            _ => None,
        };
        let (reading, refusal) = match conclusion {
            Ok(conclusion) => (Some(Reading::of(&conclusion, &distinct, place)), None),
            Err(Objection { code, problem }) => {
                let before = Lexicon::default().merged(texts, 0..code as usize);
                let distinct = self.column.distinct(&before.texts, &before.are_typed, self.earlier);
                let conclusion = self.column.conclude(&distinct, self.earlier).ok();
                let reading = conclusion.map(|it| Reading::of(&it, &distinct, place));
                (reading, Some((problem.to_string(), place(code))))
            }
        };
        (Verdict { reading, refusal, leanings }, merged)
    }
}

impl Reading {
    fn of(conclusion: &Conclusion, distinct: &Distinct, place: impl Fn(u32) -> Place) -> Self {
        Self {
            domain: conclusion.numbers.as_ref().map(|numbers| numbers.domain),
            convention: conclusion.convention,
            has_offsets: conclusion.has_offsets,
            first_truncated: conclusion.first_truncated(distinct).map(place),
        }
    }
}
