//! A column that is given one typed value at a time.

use std::fmt::Write;

use super::numbers::Refusal;
use super::{Cells, Column, Numbers, Profiles, Values};
use crate::index::IndexError;
use crate::value::Shape;
use crate::value::texts::Interner;
use crate::{Kind, Value};

/// What values can do to a column's kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::index) enum Typing {
    /// The first that is not missing sets it, and later ones may widen it.
    Inferred,
    /// They may widen it.
    Widening,
    /// Nothing.
    Declared,
}

/// A column so far. Values of every kind get their codes by how they print.
pub(in crate::index) struct Draft {
    name: String,
    shape: Shape,
    typing: Typing,
    exact: bool,
    texts: Interner,
    numbers: Option<Numbers>,
    cells: Cells,
    printed: String,
}

impl Draft {
    pub(in crate::index) fn new(
        name: &str,
        kind: Kind,
        shape: Shape,
        typing: Typing,
    ) -> Result<Self, IndexError> {
        let draft = Self {
            name: name.to_owned(),
            shape,
            typing,
            exact: kind == Kind::Exact,
            texts: Interner::default(),
            numbers: Numbers::new(kind),
            cells: Cells::default(),
            printed: String::new(),
        };
        draft.check_item(kind).map(|()| draft)
    }

    /// Gives a record of `profiles` its one value or an item, as `shape` says. If that fails, the
    /// column stays as it was.
    pub(in crate::index) fn give(
        &mut self,
        record: u32,
        value: &Value,
        shape: Shape,
        profiles: &Profiles,
    ) -> Result<(), IndexError> {
        if (self.shape == Shape::One) != (shape == Shape::One) {
            let attribute = self.name.clone();
            return Err(IndexError::MixedShapes { attribute, held: self.shape, given: shape });
        }
        self.check_item(value.kind())?;
        let code = self.code(value).map_err(|why| self.explain(why, record, value, profiles))?;
        self.cells.push(record, code);
        Ok(())
    }

    /// For a column of tags.
    pub(in crate::index) fn tag(&mut self, record: u32, name: &str) {
        self.cells.push(record, self.texts.intern(name));
    }

    pub(in crate::index) fn finish(self) -> Column {
        let Self { name, shape, typing, exact, texts, numbers, cells, .. } = self;
        let values = match numbers {
            Some(numbers) => Values::Numbers(numbers),
            None => Values::Texts { texts: texts.into_texts(), missing: Vec::new(), exact },
        };
        let is_declared = typing == Typing::Declared;
        Column { name, shape, has_offsets: false, is_declared, values, cells }
    }

    fn kind(&self) -> Kind {
        match &self.numbers {
            Some(numbers) => numbers.kind(),
            None if self.exact => Kind::Exact,
            None => Kind::Category,
        }
    }

    fn check_item(&self, kind: Kind) -> Result<(), IndexError> {
        match (self.shape, kind) {
            (Shape::One, _) | (_, Kind::Category) | (Shape::List, Kind::Exact | Kind::Date) => {
                Ok(())
            }
            _ => Err(IndexError::ListKind { attribute: self.name.clone(), kind }),
        }
    }

    fn code(&mut self, value: &Value) -> Result<u32, Refusal> {
        if let (None, Value::Text(text)) = (&self.numbers, value) {
            return Ok(self.texts.intern(text));
        }
        self.printed.clear();
        write!(self.printed, "{}{value}", value.kind() as u8)
            .expect("writing to a string cannot fail");
        match &mut self.numbers {
            None => self.numbers = Some(self.first_number(value)?),
            Some(_) if let Some(code) = self.texts.find(&self.printed) => return Ok(code),
            Some(numbers) => match value {
                Value::Text(text) if text.trim().is_empty() => numbers.push_missing(),
                _ if self.typing != Typing::Declared => numbers.push_unrounded(value)?,
                _ if numbers.push_declared(value) => {}
                _ => return Err(Refusal::OtherKind),
            },
        }
        Ok(self.texts.intern(&self.printed))
    }

    /// Missing values say nothing of the kind, so a column that has only those can take any.
    fn first_number(&self, value: &Value) -> Result<Numbers, Refusal> {
        let texts = self.texts.texts();
        if self.typing != Typing::Inferred || texts.iter().any(|text| !text.trim().is_empty()) {
            return Err(Refusal::OtherKind);
        }
        let mut numbers = Numbers::new(value.kind()).ok_or(Refusal::OtherKind)?;
        numbers.keys.resize(texts.len(), None);
        numbers.push_unrounded(value)?;
        Ok(numbers)
    }

    #[cold]
    fn explain(&self, why: Refusal, record: u32, value: &Value, profiles: &Profiles) -> IndexError {
        let misfit = |kind, record, value| {
            IndexError::misfit(&self.name, kind, profiles.id_of(record), value)
        };
        match why {
            Refusal::OtherKind if self.typing == Typing::Declared => {
                misfit(self.kind(), record, value.clone())
            }
            Refusal::OtherKind => {
                let attribute = self.name.clone();
                IndexError::MixedKinds { attribute, held: self.kind(), given: value.kind() }
            }
            Refusal::Rounded => misfit(Kind::Float, record, value.clone()),
            Refusal::RoundsEarlier(code, earlier) => {
                let record = self.cells.first_record_with(code).expect("codes come from cells");
                misfit(Kind::Float, record, earlier)
            }
        }
    }
}
