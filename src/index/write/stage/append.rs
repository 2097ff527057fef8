//! Adds a column of a batch to a draft: first checked as a whole, then added without fail.

use super::codes::Codes;
use super::{Draft, Numbers, STRETCH, Typing, keys};
use crate::batch::{self, CellError, CellProblem, TextValues, Values, Zoning, can_hold};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::{Decimal, Kind, TimeZone, Value};

/// A column that fits a draft, as long as nothing else is added to that.
pub(crate) struct Checked<'a> {
    column: &'a batch::Column,
    shape: Shape,
    values: Fitted<'a>,
}

enum Fitted<'a> {
    Missing,
    Texts(&'a TextValues),
    Numbers {
        /// By position in the column.
        given: Numbers,
        /// The draft's numbers, if they move to the domain of the given ones.
        widened: Option<Numbers>,
        is_scale_reduced: bool,
    },
}

/// The position of a value that does not fit, and why.
type Unfit = (usize, CellProblem);

impl Checked<'_> {
    /// The shape that the draft would have.
    pub(in crate::index) fn shape(&self) -> Shape {
        self.shape
    }

    /// The value at a position of the column as the draft would hold it, unless it is missing.
    pub(in crate::index) fn value(&self, position: usize) -> Option<Value> {
        match &self.values {
            Fitted::Missing => None,
            Fitted::Texts(texts) => texts.get(position).map(Value::from),
            Fitted::Numbers { given, .. } => given.value(position as u32),
        }
    }
}

impl Draft {
    /// Gives the rows of `column` to the records from `first_record` on. Local times, and dates
    /// among times, are read in `zone`. If that fails, the draft stays as it was.
    pub(crate) fn append(
        &mut self,
        column: &batch::Column,
        first_record: u32,
        zone: &TimeZone,
    ) -> Result<(), CellError> {
        let checked = self.check(column, zone)?;
        self.commit(checked, first_record);
        Ok(())
    }

    /// The half of [`append`](Self::append) that can fail.
    pub(crate) fn check<'a>(
        &self,
        column: &'a batch::Column,
        zone: &TimeZone,
    ) -> Result<Checked<'a>, CellError> {
        let is_list = column.list_ends().is_some();
        let shape = if is_list && self.is_open() && self.shape == Shape::One {
            Shape::List
        } else {
            self.shape
        };
        match self.fit(column.values(), is_list, shape, zone) {
            Ok(values) => Ok(Checked { column, shape, values }),
            Err((position, problem)) => Err(problem.at(column.row_of(position), column.name())),
        }
    }

    /// The half of [`append`](Self::append) that cannot fail.
    pub(crate) fn commit(&mut self, checked: Checked<'_>, first_record: u32) {
        let Checked { column, shape, mut values } = checked;
        self.shape = shape;
        self.settle_kind(column.values(), &mut values);
        if matches!(values, Fitted::Missing) || column.list_ends().is_none() {
            self.cells.records.push_range(first_record..first_record + column.len() as u32);
            let mut codes = Vec::with_capacity(STRETCH);
            for start in (0..column.len()).step_by(STRETCH) {
                codes.clear();
                self.code_stretch(&values, start..column.len().min(start + STRETCH), &mut codes);
                self.cells.codes.extend_from_slice(&codes);
                self.limit_table();
            }
            return;
        }
        let mut codes = Vec::new();
        for (row, record) in (0..column.len()).zip(first_record..) {
            codes.clear();
            self.code_stretch(&values, column.positions(row), &mut codes);
            if codes.is_empty() {
                codes.push(self.codes.missing());
            }
            for &code in &codes {
                self.cells.push(record, code);
            }
        }
    }

    /// Takes the kind and the scale that the checked values have.
    fn settle_kind(&mut self, values: &Values, fitted: &mut Fitted<'_>) {
        let has_values = values.first_present().is_some();
        match fitted {
            Fitted::Missing => {}
            Fitted::Texts(_) if self.kind().is_text() => {}
            Fitted::Texts(_) => self.restart(Kind::Category, 0),
            Fitted::Numbers { given, widened, is_scale_reduced } => {
                if self.is_open() {
                    self.restart(given.kind(), given.domain.scale());
                } else if let (Codes::Numbers(codes), Some(widened)) =
                    (&mut self.codes, widened.take())
                {
                    codes.change(|numbers| *numbers = widened);
                }
                self.is_scale_reduced = *is_scale_reduced;
            }
        }
        self.has_values |= has_values;
        self.has_offsets |= has_values && matches!(values, Values::Times(_, Zoning::Offset));
    }

    fn code_stretch(
        &mut self,
        values: &Fitted<'_>,
        positions: std::ops::Range<usize>,
        out: &mut Vec<u32>,
    ) {
        match (&mut self.codes, values) {
            (Codes::Texts { texts, .. }, Fitted::Texts(given)) => {
                let stretch = positions.map(|position| given.get(position).unwrap_or_default());
                if stretch.len() == STRETCH {
                    texts.warm(stretch.clone());
                }
                out.extend(stretch.map(|text| texts.intern(text)));
            }
            (Codes::Numbers(codes), Fitted::Numbers { given, .. }) => {
                out.extend(given.keys[positions].iter().map(|&key| codes.code(key)));
            }
            (codes, _) => out.extend(positions.map(|_| codes.missing())),
        }
    }

    fn fit<'a>(
        &self,
        values: &'a Values,
        is_list: bool,
        shape: Shape,
        zone: &TimeZone,
    ) -> Result<Fitted<'a>, Unfit> {
        let (Some(kind), first) = (values.kind(), values.first_present()) else {
            return Ok(Fitted::Missing);
        };
        let problem = if is_list && shape == Shape::One {
            Some(CellProblem::List)
        } else {
            (!can_hold(shape, kind) && self.is_open()).then_some(CellProblem::ItemKind { kind })
        };
        if let Some(problem) = problem {
            return first.map_or(Ok(Fitted::Missing), |position| Err((position, problem)));
        }
        match (values, &self.codes, first) {
            (Values::Texts(texts), Codes::Texts { .. }, _) => Ok(Fitted::Texts(texts)),
            (Values::Texts(texts), _, Some(_)) if self.is_open() => Ok(Fitted::Texts(texts)),
            // Missing values have a say in the kind only while nothing else has.
            (_, Codes::Numbers(_), None) if kind != self.kind() => Ok(Fitted::Missing),
            _ if self.is_open() => {
                let given = keys::of(values, zone)?;
                let is_scale_reduced = given.domain.scale() != values.scale();
                Ok(Fitted::Numbers { given, widened: None, is_scale_reduced })
            }
            (_, _, None) => Ok(Fitted::Missing),
            (Values::Texts(_), _, Some(position)) | (_, Codes::Texts { .. }, Some(position)) => {
                Err(self.other_kind(values, position))
            }
            (_, Codes::Numbers(codes), Some(position)) => {
                self.fit_numbers(codes.numbers(), values, position, zone)
            }
        }
    }

    /// `first` is the position of the first value that is not missing.
    fn fit_numbers(
        &self,
        held: &Numbers,
        values: &Values,
        first: usize,
        zone: &TimeZone,
    ) -> Result<Fitted<'static>, Unfit> {
        let is_declared = self.typing.is_declared();
        let other_kind = |code: u32| self.other_kind(values, code as usize);
        let mut given = match values {
            Values::Decimals { units, scale } if is_declared && held.domain == Domain::Float => {
                keys::of_decimals_as_floats(units, *scale)
            }
            _ => keys::of(values, zone)?,
        };
        let is_widening_scale = self.typing == Typing::Declared && held.kind() == Kind::Decimal;
        if is_widening_scale && given.domain == Domain::Float {
            given = given.declared(Kind::Decimal).map_err(other_kind)?;
        }
        if (is_declared && !is_widening_scale) || self.shape != Shape::One {
            let given = given.into_domain(held.domain, zone).map_err(other_kind)?;
            return Ok(Fitted::Numbers { given, widened: None, is_scale_reduced: false });
        }

        let widest = held.domain.widen(given.domain).ok_or_else(|| other_kind(first as u32))?;
        let (domain, is_scale_reduced) = match widest {
            Domain::Decimal(scale) => self.common_scale(held, &given, scale.max(values.scale())),
            widest => (widest, false),
        };
        let lost = |numbers: &Numbers, code| {
            let value = numbers.value(code).map(|value| value.to_string()).unwrap_or_default();
            match domain {
                Domain::Float => CellProblem::Rounded { value },
                _ => CellProblem::Digits { value },
            }
        };
        if let Some(code) = given.first_lost_in(domain) {
            return Err((code as usize, lost(&given, code)));
        }
        if let Some(code) = held.first_lost_in(domain) {
            let cause = given.first_lost_in(held.domain).map_or(first, |code| code as usize);
            return Err((cause, lost(held, code)));
        }
        let widened = (domain != held.domain).then(|| held.converted(domain, zone));
        Ok(Fitted::Numbers {
            widened: widened.transpose().map_err(|_| other_kind(first as u32))?,
            given: given.into_domain(domain, zone).map_err(other_kind)?,
            is_scale_reduced,
        })
    }

    /// The `stated` scale if all values fit it, or else the smallest that is exact, and which it is.
    fn common_scale(&self, held: &Numbers, given: &Numbers, stated: u8) -> (Domain, bool) {
        let fits = |numbers: &Numbers| numbers.first_lost_in(Domain::Decimal(stated)).is_none();
        if !self.is_scale_reduced && stated <= Decimal::MAX_SCALE && fits(given) && fits(held) {
            return (Domain::Decimal(stated), false);
        }
        let held = if self.is_scale_reduced { held.domain.scale() } else { held.smallest_scale() };
        (Domain::Decimal(held.max(given.smallest_scale())), true)
    }

    fn other_kind(&self, values: &Values, position: usize) -> Unfit {
        let value = values.get(position).map(|value| value.to_string()).unwrap_or_default();
        let (expected, given) = (self.kind(), values.kind().unwrap_or(Kind::Category));
        let problem = match self.typing {
            Typing::Fixed { scale } if expected == Kind::Decimal => {
                CellProblem::Scale { scale, value }
            }
            _ => CellProblem::Kind { expected, given, value },
        };
        (position, problem)
    }
}
