//! Settles a column's kind once all of it is read, and says what stands in the way.

use super::column::{RawColumn, SourceType, first_record};
use super::convention::{Convention, Unsettled};
use super::infer::{Distinct, Refusal, text_values};
use super::location::LineMap;
use super::remarks::Strays;
use super::{ColumnSummary, IngestError, Location, Problem, Summary, Warning, typed};
use crate::Kind;
use crate::index::write::stage::{Cells, Column, Numbers, Values};
use crate::value::Shape;

/// What the index under an update says of a column.
#[derive(Clone, Copy, Default)]
pub(super) struct Earlier {
    pub(super) kind: Option<Kind>,
    pub(super) convention: Option<Convention>,
    /// Whether it has the events' times, and so holds dates or times.
    pub(super) is_event_time: bool,
}

impl RawColumn {
    /// Settles the kind and reads the values, adding what it finds to `summary`.
    pub(super) fn finish(
        self,
        earlier: Earlier,
        lines: &LineMap,
        summary: &mut Summary,
    ) -> Result<Column, IngestError> {
        let Self { name, shape, declared, options, texts, mut cells, has_semicolons, .. } = self;
        let SourceType { kind: source_kind, has_offsets, draft } = self.source_type;
        if let Some(draft) = draft {
            let column = Column { name, ..draft.finish() };
            let kind = source_kind.expect("a draft has a kind");
            summary.columns.push(ColumnSummary::new(&column.name, kind, shape, None, options));
            return Ok(column);
        }
        let earlier = Earlier { kind: earlier.kind.or(source_kind), ..earlier };
        let mut texts = texts.into_texts();
        let are_typed = &typed::separate(&self.typed, &mut texts, &mut cells);
        // Among text, `007` and `yes` stay text.
        let declared = declared.or(earlier.kind.filter(|kind| kind.is_text()));
        let distinct = Distinct {
            texts: &texts,
            are_typed,
            shape,
            options: &options,
            is_declared: declared.is_some(),
            has_semicolons,
            earlier: earlier.convention,
        };
        if declared.or(earlier.kind).is_none_or(|kind| kind == Kind::Time)
            && let Some(times) = distinct.plain_times()
        {
            summary.columns.push(ColumnSummary::new(&name, Kind::Time, shape, None, options));
            let values = Values::Numbers(times);
            return Ok(Column { name, shape, has_offsets, is_declared: false, values, cells });
        }
        let found = Found { name: &name, distinct: &distinct, cells: &cells, lines };
        let reading = match (declared, earlier.kind) {
            (None, None) if earlier.is_event_time => distinct.fit(Kind::Date).map(Some),
            (None, None) => distinct.infer(),
            (None, Some(kind)) => distinct.fit(kind).map(Some),
            (Some(kind), _) if kind.is_text() => Ok(None),
            (Some(kind), _) => distinct.declare(kind).map(Some),
        };
        let reading = reading.map_err(|refusal| match refusal {
            Refusal::Unfit(_, code) if earlier.is_event_time => {
                found.refuse(code, |column, value| Problem::NotATime { column, value })
            }
            refusal => found.explain(refusal),
        });
        let (numbers, convention) = reading?.unzip();
        let convention = convention.flatten();
        let kind = numbers.as_ref().map(Numbers::kind).or(declared);
        if kind.is_none() && distinct.is_list_of_times() {
            let code = distinct.present().next().map_or(0, |(_, code)| code);
            return Err(found.refuse(code, |column, value| Problem::ListOfTimes { column, value }));
        }
        let has_times = kind == Some(Kind::Time) || declared == Some(Kind::Date);
        let offset = if has_times { distinct.first_with_offset(convention) } else { None };
        if let (Some(code), Some(Kind::Date), None) = (offset, kind, &options.time_zone) {
            return Err(found.refuse(code, |column, value| Problem::NoTimeZone { column, value }));
        }
        found.remark(kind, numbers.as_ref(), &mut summary.warnings);
        if let Some(record) = self.first_array {
            let (column, first) = (name.clone(), lines.locate(record));
            summary.warnings.push(Warning::ArraysAsText { column, first });
        }

        let kind = kind.unwrap_or(Kind::Category);
        let values = match numbers {
            Some(numbers) => Values::Numbers(numbers),
            None => {
                let missing = distinct.missing_texts(kind == Kind::Exact);
                text_values(texts, missing, kind == Kind::Exact)
            }
        };
        summary.columns.push(ColumnSummary::new(&name, kind, shape, convention, options));
        let has_offsets = (has_offsets || offset.is_some()) && kind == Kind::Time;
        Ok(Column { name, shape, has_offsets, is_declared: false, values, cells })
    }
}

/// A column's texts, and where each was first found.
struct Found<'a> {
    name: &'a str,
    distinct: &'a Distinct<'a>,
    cells: &'a Cells,
    lines: &'a LineMap,
}

impl Found<'_> {
    /// The column's name, the text with this code, and its first location.
    fn cell(&self, code: u32) -> (String, String, Location) {
        let value = self.distinct.texts.get(code).trim().to_owned();
        (self.name.to_owned(), value, self.lines.locate(first_record(self.cells, code)))
    }

    fn refuse(&self, code: u32, problem: impl FnOnce(String, String) -> Problem) -> IngestError {
        let (column, value, location) = self.cell(code);
        problem(column, value).at(location)
    }

    fn explain(&self, refusal: Refusal) -> IngestError {
        match refusal {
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
                self.refuse(code, |column, value| Problem::Unfit { column, kind, value })
            }
            Refusal::Rounded(code) => {
                self.refuse(code, |column, value| Problem::Rounded { column, value })
            }
            Refusal::Unsettled(Unsettled { ambiguity, first }) => {
                self.refuse(first, |column, value| Problem::Ambiguous { column, value, ambiguity })
            }
        }
    }

    /// `kind` is `None` for a column that is text for want of another kind.
    fn remark(&self, kind: Option<Kind>, numbers: Option<&Numbers>, warnings: &mut Vec<Warning>) {
        let distinct = self.distinct;
        if kind.is_none()
            && let Some(Strays { kind, count, first, are_mixed }) = distinct.strays(self.cells)
        {
            let (column, value, first) = self.cell(first);
            warnings.push(if are_mixed {
                Warning::MixedConventions { column, kind, value, first }
            } else {
                Warning::StrayCells { column, kind, count, value, first }
            });
        }
        if kind == Some(Kind::Time)
            && let Some(code) = distinct.first_truncated()
        {
            let (column, value, first) = self.cell(code);
            warnings.push(Warning::TruncatedTimes { column, value, first });
        }
        let merged = match numbers {
            // Joining the times of a day is what was asked for.
            Some(_) if distinct.shape == Shape::List && distinct.is_declared => None,
            Some(numbers) => distinct.merged_numbers(numbers),
            None if kind == Some(Kind::Exact) => None,
            None => distinct.merged_categories(),
        };
        if let Some(spellings) = merged {
            let column = self.name.to_owned();
            warnings.push(Warning::MergedSpellings { column, spellings, other_columns: 0 });
        }
    }
}
