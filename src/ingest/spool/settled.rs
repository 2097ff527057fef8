//! A column whose kind is settled, and whose values any part can read.

use std::mem::take;

use super::PartProblem;
use super::lexicon::Lexicon;
use super::runs::{Runs, Slice};
use crate::Kind;
use crate::index::write::stage::{Column, Numbers, Values};
use crate::ingest::column::RawColumn;
use crate::ingest::finish::{Earlier, Objection};
use crate::ingest::infer::text_values;
use crate::ingest::remarks::{Remarks, StraySearch};
use crate::ingest::{IngestError, Problem, Summary, Warning};
use crate::value::domain::Domain;
use crate::value::texts::Texts;

pub(super) struct SettledColumn {
    pub(super) raw: RawColumn,
    pub(super) kind: Kind,
    earlier: Earlier,
    reading: Reading,
    has_offsets: bool,
    is_declared: bool,
}

#[derive(Clone, Copy)]
enum Reading {
    Texts,
    /// Texts that are read as values.
    Parsed(Domain),
    /// Values that came as such.
    Typed(Domain),
}

impl SettledColumn {
    /// As [`RawColumn::finish`], for a column whose cells are all in `runs`.
    pub(super) fn new(
        mut raw: RawColumn,
        earlier: Earlier,
        is_declared: bool,
        runs: &Runs,
        summary: &mut Summary,
    ) -> Result<Self, IngestError> {
        if let Some(Column { values: Values::Numbers(numbers), has_offsets, .. }) =
            raw.source_type.draft.take().map(|draft| draft.finish())
        {
            let (kind, reading) = (numbers.kind(), Reading::Typed(numbers.domain));
            summary.columns.push(raw.summary(kind, None));
            return Ok(Self { raw, kind, earlier, reading, has_offsets, is_declared });
        }
        raw.complete_survey(runs, earlier)?;
        let witnesses = &raw.spilled.survey.witnesses;
        let locate = |code: u32| runs.locate(witnesses.places[code as usize].record());
        let distinct = raw.distinct(&witnesses.texts, &witnesses.are_typed, earlier);
        let conclusion = raw.conclude(&distinct, earlier);
        let conclusion =
            conclusion.map_err(|Objection { code, problem }| problem.at(locate(code)))?;

        let truncated = conclusion.first_truncated(&distinct);
        let first_array = raw.spilled.first_array.filter(|_| !raw.spilled.is_unpacked);
        let remarks = Remarks {
            strays: if conclusion.kind.is_none() { raw.strays(runs, earlier)? } else { None },
            truncated: truncated.map(|code| (witnesses.texts.get(code), locate(code))),
            merged: raw.spilled.survey.merged_spellings(),
            first_array: first_array.map(|record| runs.locate(record)),
        };
        summary.warnings.extend(remarks.warnings(&raw.name));

        let (kind, has_offsets) =
            (conclusion.kind.unwrap_or(Kind::Category), conclusion.has_offsets);
        summary.columns.push(raw.summary(kind, conclusion.convention));
        let reading = conclusion.numbers.map_or(Reading::Texts, |it| Reading::Parsed(it.domain));
        Ok(Self { raw, kind, earlier, reading, has_offsets, is_declared })
    }

    /// The values of the rows of `slices`.
    pub(super) fn read(&self, runs: &Runs, slices: &[Slice]) -> Result<Column, Problem> {
        let Self { raw, has_offsets, is_declared, .. } = self;
        let (values, cells) = match self.reading {
            Reading::Typed(domain) => {
                let (numbers, cells) = raw.load_keys(runs, slices, domain)?;
                (Values::Numbers(numbers), cells)
            }
            Reading::Parsed(domain) => {
                let (texts, are_typed, cells) = raw.load(runs, slices)?.take_texts();
                let numbers = self.parse(texts, &are_typed).filter(|it| it.domain == domain);
                let unsettled = || PartProblem::Unsettled { column: raw.name.clone() };
                (Values::Numbers(numbers.ok_or_else(unsettled)?), cells)
            }
            Reading::Texts => {
                let (texts, are_typed, cells) = raw.load(runs, slices)?.take_texts();
                let is_exact = self.kind == Kind::Exact;
                let missing =
                    raw.distinct(&texts, &are_typed, self.earlier).missing_texts(is_exact);
                (text_values(texts, missing, is_exact), cells)
            }
        };
        let (name, has_offsets, is_declared) = (raw.name.clone(), *has_offsets, *is_declared);
        Ok(Column { name, shape: raw.shape, has_offsets, is_declared, values, cells })
    }

    /// The witnesses go first, so that the rules decide on `texts` as they did on the whole column.
    fn parse(&self, texts: Texts, are_typed: &[bool]) -> Option<Numbers> {
        let Lexicon { texts: first, are_typed: first_typed, .. } =
            &self.raw.spilled.survey.witnesses;
        let mut all = first.clone();
        all.extend_from(&texts, 0..texts.len());
        drop(texts);
        let are_typed = [first_typed, are_typed].concat();
        let distinct = self.raw.distinct(&all, &are_typed, self.earlier);
        let mut numbers = self.raw.conclude(&distinct, self.earlier).ok()?.numbers?;
        numbers.keys.drain(..first.len());
        Some(numbers)
    }
}

impl RawColumn {
    /// Hears again the lexicons that have not met all the witnesses, until none adds one.
    fn complete_survey(&mut self, runs: &Runs, earlier: Earlier) -> Result<(), Problem> {
        let (mut survey, origins) = (take(&mut self.spilled.survey), self.origins(runs));
        survey.follow(self);
        while !origins.iter().all(|&origin| survey.agrees_with(origin)) {
            for &origin in &origins {
                if !survey.agrees_with(origin) {
                    survey.hear(self, earlier, origin, &*self.lexicon(runs, origin)?);
                }
            }
        }
        self.spilled.survey = survey;
        Ok(())
    }

    /// The warning for a column that a few cells keep from having another kind.
    fn strays(&self, runs: &Runs, earlier: Earlier) -> Result<Option<Warning>, Problem> {
        let witnesses = &self.spilled.survey.witnesses;
        let distinct = self.distinct(&witnesses.texts, &witnesses.are_typed, earlier);
        // Arrays have not had their items counted, and too high a number only prolongs the search.
        let cells = if self.spilled.is_unpacked { u64::MAX } else { self.spilled.cells };
        let mut search = StraySearch::new(&distinct, cells);
        for origin in self.origins(runs) {
            if search.is_over() {
                break;
            }
            let lexicon = self.lexicon(runs, origin)?;
            let distinct = self.distinct(&lexicon.texts, &lexicon.are_typed, earlier);
            let (counts, places) = (&lexicon.counts, &lexicon.places);
            search.add(&distinct, |code| counts[code as usize], |code| places[code as usize]);
        }
        Ok(search.finish().map(|it| it.warning(&self.name, |place| runs.locate(place.record()))))
    }
}
