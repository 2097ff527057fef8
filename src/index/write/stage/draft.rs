//! A column that is given typed values, one at a time or a batch at a time.

use super::codes::Codes;
use super::numbers::Refusal;
use super::{Cells, Column, Numbers, Profiles};
use crate::batch::can_hold;
use crate::index::IndexError;
use crate::index::layout::{self, IndexFile};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::{FileError, Kind, TimeZone, Value};

/// What values can do to a column's kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Typing {
    /// The first that is not missing sets it, and later ones may widen it.
    Inferred,
    /// They may widen it.
    Widening,
    /// Nothing, but they may add decimal places.
    Declared,
    /// Nothing, and a decimal has this many places.
    Fixed { scale: u8 },
}

impl Typing {
    pub(super) fn is_declared(self) -> bool {
        matches!(self, Self::Declared | Self::Fixed { .. })
    }
}

impl layout::Column<'_> {
    /// What an edit's values can do to the kind of this column of `file`.
    pub(in crate::index) fn typing(&self, file: &IndexFile) -> Result<Typing, FileError> {
        Ok(match (self.kind, self.shape) {
            _ if file.overview().has_fixed_schema => Typing::Fixed { scale: self.schema().scale },
            _ if self.is_declared => Typing::Declared,
            // It is a category only for want of another kind.
            (Kind::Category, Shape::One) if !file.has_values(self)? => Typing::Inferred,
            _ => Typing::Widening,
        })
    }
}

/// A column so far.
pub(crate) struct Draft {
    pub(super) name: String,
    pub(super) shape: Shape,
    pub(super) typing: Typing,
    pub(super) codes: Codes,
    pub(super) cells: Cells,
    /// Whether a cell is not missing.
    pub(super) has_values: bool,
    pub(super) has_offsets: bool,
    /// Whether its decimals outgrew the places that batches stated, and have as few as are exact.
    pub(super) is_scale_reduced: bool,
}

impl Draft {
    pub(crate) fn new(
        name: &str,
        kind: Kind,
        shape: Shape,
        typing: Typing,
    ) -> Result<Self, IndexError> {
        let scale = if let Typing::Fixed { scale } = typing { scale } else { 0 };
        let draft = Self {
            name: name.to_owned(),
            shape,
            typing,
            codes: Codes::new(kind, scale),
            cells: Cells::default(),
            has_values: false,
            has_offsets: false,
            is_scale_reduced: false,
        };
        draft.check_item(kind).map(|()| draft)
    }

    pub(crate) fn kind(&self) -> Kind {
        self.codes.kind()
    }

    /// Gives a record of `profiles` its one value or an item, as `shape` says. A date among times
    /// is its first instant in `zone`. If that fails, the column stays as it was.
    pub(in crate::index) fn give(
        &mut self,
        record: u32,
        value: Option<&Value>,
        shape: Shape,
        zone: &TimeZone,
        profiles: &Profiles,
    ) -> Result<(), IndexError> {
        if (self.shape == Shape::One) != (shape == Shape::One) {
            let attribute = self.name.clone();
            return Err(IndexError::MixedShapes { attribute, held: self.shape, given: shape });
        }
        let code = match value {
            Some(value) => {
                self.check_item(value.kind())?;
                self.code(value, zone).map_err(|why| self.explain(why, record, value, profiles))?
            }
            None => self.codes.missing(),
        };
        self.cells.push(record, code);
        self.limit_table();
        Ok(())
    }

    /// For a column of tags.
    pub(in crate::index) fn tag(&mut self, record: u32, name: &str) {
        if let Codes::Texts { texts, .. } = &mut self.codes {
            self.cells.push(record, texts.intern(name));
        }
    }

    /// Notes that its times were written with offsets other than UTC.
    pub(in crate::index) fn note_offsets(&mut self) {
        self.has_offsets = true;
    }

    pub(crate) fn finish(self) -> Column {
        let has_offsets = self.has_offsets && self.kind() == Kind::Time;
        let Self { name, shape, typing, codes, cells, .. } = self;
        let (is_declared, values) = (typing.is_declared(), codes.into_values());
        Column { name, shape, has_offsets, is_declared, values, cells }
    }

    /// Missing values say nothing of the kind, so a column that has only those can take any.
    pub(in crate::index) fn is_open(&self) -> bool {
        self.typing == Typing::Inferred && !self.has_values
    }

    /// Gives an open column another kind.
    pub(super) fn restart(&mut self, kind: Kind, scale: u8) {
        self.codes = Codes::new(kind, scale);
        if self.cells.len() > 0 {
            self.cells.codes =
                std::iter::repeat_n(self.codes.missing(), self.cells.len()).collect();
        }
    }

    pub(super) fn limit_table(&mut self) {
        // Each code of a list's items is sorted later, so equal items go on sharing one.
        if let (Codes::Numbers(numbers), Shape::One) = (&mut self.codes, self.shape) {
            numbers.limit_table(&mut self.cells.codes);
        }
    }

    fn check_item(&self, kind: Kind) -> Result<(), IndexError> {
        if can_hold(self.shape, kind) {
            return Ok(());
        }
        Err(IndexError::ListKind { attribute: self.name.clone(), kind })
    }

    fn code(&mut self, value: &Value, zone: &TimeZone) -> Result<u32, Refusal> {
        let is_blank = matches!(value, Value::Text(text) if text.trim().is_empty());
        if self.is_open() && !is_blank {
            // A value that fails by itself must leave the kind open.
            if let Some(mut alone) = Numbers::new(value.kind()) {
                alone.push_unrounded(value)?;
            }
            self.restart(value.kind(), 0);
        }
        let code = match (&mut self.codes, value) {
            (Codes::Texts { texts, .. }, Value::Text(text)) => texts.intern(text),
            (Codes::Texts { .. }, _) => return Err(Refusal::OtherKind),
            (Codes::Numbers(codes), _) if is_blank => codes.code(None),
            (Codes::Numbers(codes), _) => {
                let key = codes.change(|numbers| key_of(value, numbers, self.typing, zone))?;
                codes.code(Some(key))
            }
        };
        self.has_values |= !is_blank;
        Ok(code)
    }

    #[cold]
    fn explain(&self, why: Refusal, record: u32, value: &Value, profiles: &Profiles) -> IndexError {
        let misfit = |kind, record, value| {
            IndexError::misfit(&self.name, kind, profiles.id_of(record), value)
        };
        match why {
            Refusal::OtherKind if self.typing.is_declared() => {
                misfit(self.kind(), record, value.clone())
            }
            Refusal::OtherKind => {
                let (attribute, shape) = (self.name.clone(), self.shape);
                IndexError::MixedKinds { attribute, shape, held: self.kind(), given: value.kind() }
            }
            Refusal::Rounded => misfit(Kind::Float, record, value.clone()),
            Refusal::RoundsEarlier(code, earlier) => {
                let record = self.cells.first_record_with(code).expect("codes come from cells");
                misfit(Kind::Float, record, earlier)
            }
        }
    }
}

/// The key of `value` among `numbers`, which first widen if they must and `typing` lets them.
fn key_of(
    value: &Value,
    numbers: &mut Numbers,
    typing: Typing,
    zone: &TimeZone,
) -> Result<i64, Refusal> {
    let held = numbers.domain;
    if Domain::of(value) == Some(held)
        && let Some(key) = held.key(value)
    {
        return Ok(key);
    }
    match (value, typing) {
        (Value::Date(date), _) if held == Domain::Time => {
            return Ok(zone.start_of(*date).unix_micros());
        }
        (Value::Time(time), Typing::Inferred | Typing::Widening) if held == Domain::Date => {
            *numbers = numbers.converted(Domain::Time, zone).map_err(|_| Refusal::OtherKind)?;
            return Ok(time.unix_micros());
        }
        (_, Typing::Fixed { .. }) => return numbers.key_as_is(value).ok_or(Refusal::OtherKind),
        (_, Typing::Declared) if numbers.push_declared(value) => {}
        (_, Typing::Declared) => return Err(Refusal::OtherKind),
        (_, Typing::Inferred | Typing::Widening) => numbers.push_unrounded(value)?,
    }
    Ok(numbers.keys.pop().flatten().expect("the value was just pushed"))
}
