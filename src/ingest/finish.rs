//! Settles a column's kind once all of it is read, and says what stands in the way.

use super::column::RawColumn;
use super::convention::{Convention, Unsettled};
use super::held::Held;
use super::infer::{Distinct, Refusal, text_values};
use super::location::LineMap;
use super::remarks::Remarks;
use super::{ColumnSummary, IngestError, Options, Problem, Summary};
use crate::Kind;
use crate::index::write::stage::{Column, Numbers, Values};
use crate::value::Shape;
use crate::value::text::fold;
use crate::value::texts::Texts;

/// What the index under an update says of a column.
#[derive(Clone, Copy, Default)]
pub(super) struct Earlier {
    pub(super) kind: Option<Kind>,
    pub(super) convention: Option<Convention>,
    /// Whether it has the events' times, and so holds dates or times.
    pub(super) is_event_time: bool,
}

impl Earlier {
    pub(super) fn of(column: &str, options: &Options, held: &Held) -> Self {
        let convention = options.settled.get(&*fold(column)).copied();
        Self { kind: held.kind(column), convention, is_event_time: options.is_event_time(column) }
    }
}

/// How a column's texts are read.
pub(super) struct Conclusion {
    /// `None` for a column that is text for want of another kind.
    pub(super) kind: Option<Kind>,
    /// By code, unless the kind is text.
    pub(super) numbers: Option<Numbers>,
    pub(super) convention: Option<Convention>,
    pub(super) has_offsets: bool,
    /// Whether they are [plain times](Distinct::plain_times), which leave nothing to remark on.
    is_plain: bool,
}

/// Why they cannot be read, and the code of the text that shows it.
pub(super) struct Objection {
    pub(super) code: u32,
    pub(super) problem: Problem,
}

impl RawColumn {
    /// Settles the kind and reads the values, adding what it finds to `summary`.
    pub(super) fn finish(
        mut self,
        earlier: Earlier,
        lines: &LineMap,
        summary: &mut Summary,
    ) -> Result<Column, IngestError> {
        if let Some(draft) = self.source_type.draft.take() {
            let kind = self.source_type.kind.expect("a draft has a kind");
            summary.columns.push(self.summary(kind, None));
            return Ok(Column { name: self.name, ..draft.finish() });
        }
        let (texts, are_typed, cells) = self.take_texts();
        let distinct = self.distinct(&texts, &are_typed, earlier);
        let locate = |code| lines.locate(cells.first_record_with(code).expect("a text has a cell"));
        let conclusion =
            self.conclude(&distinct, earlier).map_err(|it| it.problem.at(locate(it.code)))?;

        let strays = conclusion.kind.is_none().then(|| distinct.strays(&cells)).flatten();
        let remarks = Remarks {
            strays: strays.map(|strays| strays.warning(&self.name, locate)),
            truncated: conclusion.first_truncated(&distinct).map(|it| (texts.get(it), locate(it))),
            merged: conclusion.merged_spellings(&distinct),
            first_array: self.first_array.map(|record| lines.locate(record)),
        };
        summary.warnings.extend(remarks.warnings(&self.name));

        let Conclusion { numbers, convention, has_offsets, .. } = conclusion;
        let kind = conclusion.kind.unwrap_or(Kind::Category);
        let values = match numbers {
            Some(numbers) => Values::Numbers(numbers),
            None => {
                let missing = distinct.missing_texts(kind == Kind::Exact);
                text_values(texts, missing, kind == Kind::Exact)
            }
        };
        summary.columns.push(self.summary(kind, convention));
        let Self { name, shape, .. } = self;
        Ok(Column { name, shape, has_offsets, is_declared: false, values, cells })
    }

    pub(super) fn summary(&self, kind: Kind, convention: Option<Convention>) -> ColumnSummary {
        ColumnSummary::new(&self.name, kind, self.shape, convention, self.options.clone())
    }

    /// The kind that it starts from, and the one that it must have.
    fn kinds(&self, earlier: Earlier) -> (Option<Kind>, Option<Kind>) {
        // The events' times are read as times, even from a column of text.
        let typed = self.source_type.kind.filter(|kind| !(earlier.is_event_time && kind.is_text()));
        let held = earlier.kind.or(typed);
        // Among text, `007` and `yes` stay text.
        (held, self.declared.or(held.filter(|kind| kind.is_text())))
    }

    /// Some `texts`, under this column's rules.
    pub(super) fn distinct<'a>(
        &'a self,
        texts: &'a Texts,
        are_typed: &'a [bool],
        earlier: Earlier,
    ) -> Distinct<'a> {
        Distinct {
            texts,
            are_typed,
            shape: self.shape,
            options: &self.options,
            is_declared: self.kinds(earlier).1.is_some(),
            has_semicolons: self.has_semicolons,
            earlier: earlier.convention,
        }
    }

    /// Reads `distinct` as if those were all of the column's texts.
    pub(super) fn conclude(
        &self,
        distinct: &Distinct,
        earlier: Earlier,
    ) -> Result<Conclusion, Objection> {
        let ((held, declared), has_offsets) = (self.kinds(earlier), self.source_type.has_offsets);
        if declared.or(held).is_none_or(|kind| kind == Kind::Time)
            && let numbers @ Some(_) = distinct.plain_times()
        {
            let kind = Some(Kind::Time);
            return Ok(Conclusion { kind, numbers, convention: None, has_offsets, is_plain: true });
        }
        let found = Found { name: &self.name, distinct, is_event_time: earlier.is_event_time };
        let reading = match (declared, held) {
            (None, None) if earlier.is_event_time => distinct.fit(Kind::Date).map(Some),
            (None, None) => distinct.infer(),
            // A new list is of integers only while no other source gives it other items.
            (None, Some(Kind::Int)) if self.shape == Shape::List && earlier.kind.is_none() => {
                Ok(distinct.fit(Kind::Int).ok())
            }
            (None, Some(kind)) => distinct.fit(kind).map(Some),
            (Some(kind), _) if kind.is_text() => Ok(None),
            (Some(kind), _) => distinct.declare(kind).map(Some),
        };
        let (numbers, convention) = reading.map_err(|refusal| found.explain(refusal))?.unzip();
        let convention = convention.flatten();
        let kind = numbers.as_ref().map(Numbers::kind).or(declared);
        if kind.is_none() && distinct.is_list_of_times() {
            let code = distinct.present().next().map_or(0, |(_, code)| code);
            return Err(found.refuse(code, |column, value| Problem::ListOfTimes { column, value }));
        }
        let has_times = kind == Some(Kind::Time) || declared == Some(Kind::Date);
        let offset = if has_times { distinct.first_with_offset(convention) } else { None };
        if let (Some(code), Some(Kind::Date), None) = (offset, kind, &self.options.time_zone) {
            return Err(found.refuse(code, |column, value| Problem::NoTimeZone { column, value }));
        }
        let has_offsets = (has_offsets || offset.is_some()) && kind == Some(Kind::Time);
        Ok(Conclusion { kind, numbers, convention, has_offsets, is_plain: false })
    }
}

impl Conclusion {
    /// The code of the first time that was cut to whole microseconds.
    pub(super) fn first_truncated(&self, distinct: &Distinct) -> Option<u32> {
        (self.kind == Some(Kind::Time) && !self.is_plain).then(|| distinct.first_truncated())?
    }

    /// The first two spellings that became one value.
    pub(super) fn merged_spellings(&self, distinct: &Distinct) -> Option<[String; 2]> {
        match &self.numbers {
            _ if self.is_plain || self.kind == Some(Kind::Exact) => None,
            // Joining the times of a day is what was asked for.
            Some(days)
                if days.kind() == Kind::Date
                    && distinct.shape == Shape::List
                    && distinct.is_declared =>
            {
                None
            }
            Some(numbers) => distinct.merged_numbers(numbers),
            None => distinct.merged_categories(),
        }
    }
}

/// Names the column and the text in a problem.
struct Found<'a> {
    name: &'a str,
    distinct: &'a Distinct<'a>,
    is_event_time: bool,
}

impl Found<'_> {
    fn refuse(&self, code: u32, problem: impl FnOnce(String, String) -> Problem) -> Objection {
        let value = self.distinct.texts.get(code).trim().to_owned();
        Objection { code, problem: problem(self.name.to_owned(), value) }
    }

    fn explain(&self, refusal: Refusal) -> Objection {
        match refusal {
            Refusal::Unfit(_, code) if self.is_event_time => {
                self.refuse(code, |column, value| Problem::NotATime { column, value })
            }
            Refusal::WrongKind(kind, code)
                if let Some(scale) = self.distinct.options.fixed_scale =>
            {
                self.refuse(code, |column, value| Problem::OutsideSchema {
                    column,
                    kind,
                    scale,
                    value,
                })
            }
            Refusal::WrongKind(kind, code) => {
                self.refuse(code, |column, value| Problem::WrongKind { column, kind, value })
            }
            Refusal::Unfit(kind, code) => {
                let shape = self.distinct.shape;
                self.refuse(code, |column, value| Problem::Unfit { column, kind, shape, value })
            }
            Refusal::Rounded(code) => {
                self.refuse(code, |column, value| Problem::Rounded { column, value })
            }
            Refusal::Unsettled(Unsettled { ambiguity, first }) => {
                let is_event_time = self.is_event_time;
                self.refuse(first, |column, value| Problem::Ambiguous {
                    column,
                    value,
                    ambiguity,
                    is_event_time,
                })
            }
        }
    }
}
