//! Gathers the leaves of rows into typed columns.

use foldhash::HashMap;
use serde::Serialize;

use super::tree::Tree;
use crate::batch::{Batch, BatchError, CellError, CellProblem, Column, Parents, Values, Zoning};
use crate::value::domain::{Domain, key_float};
use crate::value::text::fold;
use crate::{Decimal, Kind, Value};

/// Rows that were serialized.
pub(crate) struct Serialized {
    /// A nested struct that is `None` looks like any other field that is. So it has a column here,
    /// of no type, beside those of its fields.
    pub(crate) batch: Batch,
    /// By column, then by row: whether the row has the field at all, be it `None`.
    pub(crate) are_given: Vec<Vec<bool>>,
}

impl Serialized {
    pub(crate) fn of(rows: impl IntoIterator<Item = impl Serialize>) -> Result<Self, BatchError> {
        let mut table = Table::default();
        for (row, value) in rows.into_iter().enumerate() {
            let tree = Tree::of(&value).map_err(|error| error.in_row(row))?;
            if !matches!(tree, Tree::Fields(_)) {
                let message = "expected a struct or a map, whose fields name the columns".into();
                return Err(BatchError::Row { row, message });
            }
            table.add(tree)?;
            table.rows += 1;
        }
        let (mut columns, mut are_given) = (Vec::new(), Vec::new());
        for mut field in table.fields {
            field.skip_to(table.rows);
            are_given.push(std::mem::take(&mut field.are_given));
            columns.push(field.into_column()?);
        }
        Ok(Self { batch: Batch::new(columns)?, are_given })
    }

    /// The batch, without the columns of nested structs that were `None`.
    pub(crate) fn into_batch(mut self) -> Batch {
        let parents = Parents::of(self.batch.columns.iter().map(Column::name));
        let is_struct = |it: &Column| it.values().kind().is_none() && parents.contains(it.name());
        self.batch.columns.retain(|column| !is_struct(column));
        self.batch
    }
}

#[derive(Default)]
struct Table {
    fields: Vec<Field>,
    /// By folded name.
    positions: HashMap<String, usize>,
    /// The name of the field that is being added, after those around it.
    path: String,
    /// Those that are complete.
    rows: usize,
}

impl Table {
    fn add(&mut self, tree: Tree) -> Result<(), CellError> {
        let Tree::Fields(fields) = tree else {
            let row = self.rows;
            return self.field().add(row, tree).map_err(|problem| problem.at(row, &self.path));
        };
        let outer = self.path.len();
        for (name, tree) in fields {
            if outer > 0 {
                self.path.push('.');
            }
            self.path.push_str(&name);
            self.add(tree)?;
            self.path.truncate(outer);
        }
        Ok(())
    }

    fn field(&mut self) -> &mut Field {
        let key = fold(&self.path);
        let position = self.positions.get(&*key).copied().unwrap_or(self.fields.len());
        if position == self.fields.len() {
            self.positions.insert(key.into_owned(), position);
            self.fields.push(Field { name: self.path.clone(), ..Field::default() });
        }
        &mut self.fields[position]
    }
}

/// One field of all rows so far.
#[derive(Default)]
struct Field {
    name: String,
    /// The kind that holds all the values. Wide integers count as ints, and are held as decimals.
    kind: Option<Kind>,
    is_list: bool,
    values: Vec<Value>,
    /// By row: where its values end.
    ends: Vec<usize>,
    are_given: Vec<bool>,
}

impl Field {
    fn add(&mut self, row: usize, tree: Tree) -> Result<(), CellProblem> {
        if self.ends.len() > row {
            return Err(CellProblem::Type("two fields have this name; rename one".into()));
        }
        self.skip_to(row);
        match tree {
            Tree::List(items) => {
                self.is_list = true;
                for item in items {
                    self.push(item)?;
                }
            }
            leaf => self.push(leaf)?,
        }
        self.ends.push(self.values.len());
        self.are_given.push(true);
        Ok(())
    }

    fn skip_to(&mut self, row: usize) {
        self.ends.resize(row, self.values.len());
        self.are_given.resize(row, false);
    }

    fn push(&mut self, leaf: Tree) -> Result<(), CellProblem> {
        let (given, value) = match leaf {
            Tree::Missing => return Ok(()),
            Tree::Value(value) => (value.kind(), value),
            Tree::Wide(int) => (Kind::Int, Decimal::new(int, 0).expect("0 is a scale").into()),
            Tree::List(_) | Tree::Fields(_) => {
                let message = "a list cannot hold lists or structs; give text, or skip the field";
                return Err(CellProblem::Type(message.into()));
            }
        };
        let expected = self.kind.unwrap_or(given);
        // Which instant a date begins at is not known here.
        let kind = expected.widen(given).filter(|&kind| kind != Kind::Time || expected == given);
        let mixed = || CellProblem::Kind { expected, given, value: value.to_string() };
        self.kind = Some(kind.ok_or_else(mixed)?);
        self.values.push(value);
        Ok(())
    }

    fn into_column(self) -> Result<Column, BatchError> {
        let values = self.typed_values()?;
        if self.is_list {
            return Column::lists(self.name, values, self.ends);
        }
        Ok(Column::new(self.name, values))
    }

    fn typed_values(&self) -> Result<Values, CellError> {
        let digits = |value| CellProblem::Digits { value };
        let units = |value: &Value, scale| exact(value)?.units_at(scale);
        Ok(match self.kind {
            None => Values::Missing(if self.is_list { 0 } else { self.ends.len() }),
            Some(Kind::Flag) => Values::Flags(self.map(|it| Some(*it == true.into()), digits)?),
            Some(Kind::Int) => {
                if let Ok(ints) = self.map(|it| units(it, 0)?.try_into().ok(), digits) {
                    Values::Ints(ints)
                } else if let Ok(ints) = self.map(|it| units(it, 0)?.try_into().ok(), digits) {
                    Values::Unsigned(ints)
                } else {
                    Values::Decimals { units: self.map(|it| units(it, 0), digits)?, scale: 0 }
                }
            }
            Some(Kind::Decimal) => {
                let scale = self.values.iter().filter_map(exact).map(Decimal::scale).max();
                let scale = scale.unwrap_or(0);
                Values::Decimals { units: self.map(|it| units(it, scale), digits)?, scale }
            }
            Some(Kind::Float) => {
                Values::Floats(self.map(unrounded_float, |value| CellProblem::Rounded { value })?)
            }
            Some(Kind::Date) => {
                let date = |it: &Value| if let Value::Date(date) = it { Some(*date) } else { None };
                Values::Dates(self.map(date, digits)?)
            }
            Some(Kind::Time) => {
                let time = |it: &Value| if let Value::Time(time) = it { Some(*time) } else { None };
                Values::Times(self.map(time, digits)?, Zoning::Utc)
            }
            Some(Kind::Category | Kind::Exact) => {
                Values::Texts(self.map(text, digits)?.into_iter().collect())
            }
        })
    }

    /// Converts each row's value or items. `problem` describes the first that does not convert.
    fn map<'a, T>(
        &'a self,
        convert: impl Fn(&'a Value) -> Option<T>,
        problem: impl Fn(String) -> CellProblem,
    ) -> Result<Vec<Option<T>>, CellError> {
        let (mut converted, mut start) = (Vec::with_capacity(self.ends.len()), 0);
        for (row, &end) in self.ends.iter().enumerate() {
            for value in &self.values[start..end] {
                let failure = || problem(value.to_string()).at(row, &self.name);
                converted.push(Some(convert(value).ok_or_else(failure)?));
            }
            if start == end && !self.is_list {
                converted.push(None);
            }
            start = end;
        }
        Ok(converted)
    }
}

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

fn exact(value: &Value) -> Option<Decimal> {
    match *value {
        Value::Flag(flag) => Some(i64::from(flag).into()),
        Value::Int(int) => Some(int.into()),
        Value::Decimal(decimal) => Some(decimal),
        _ => None,
    }
}

fn unrounded_float(value: &Value) -> Option<f64> {
    if let Value::Float(float) = value {
        return Some(*float);
    }
    let domain = Domain::of(value)?;
    domain.convert(domain.key(value)?, Domain::Float).map(key_float)
}
