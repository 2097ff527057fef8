//! A table of profiles, with what each value means worked out apart from the index.

use std::cmp::Ordering;

use ewah::index::{IndexError, ProfileBuilder, Shape};
use ewah::{Decimal, Id, Kind, TagIndex, Value};
use fastrand::Rng;

/// What an oracle compares. Dates and times are microseconds, and decimals are thousandths.
#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Int(i64),
    Real(f64),
    Text(String),
}

impl Key {
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Real(a), Self::Real(b)) => a.partial_cmp(b).unwrap(),
            // Bounds that are no integers are small or far out of range, so rounding keeps the order.
            (Self::Int(a), Self::Real(_)) => Self::Real(*a as f64).compare(other),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => panic!("{self:?} is compared with {other:?}"),
        }
    }
}

/// A value as the index is given it, and the keys that it equals: one, except for a date on a time.
#[derive(Clone, Debug)]
pub struct Literal {
    pub value: Value,
    pub first: Key,
    pub last: Key,
}

impl Literal {
    pub fn new(value: impl Into<Value>, key: Key) -> Self {
        Self { value: value.into(), first: key.clone(), last: key }
    }

    pub fn int(int: i64) -> Self {
        Self::new(int, Key::Int(int))
    }

    /// Text whose every spelling has the key `meaning`.
    pub fn text(spelling: &str, meaning: &str) -> Self {
        Self::new(spelling, Key::Text(meaning.to_owned()))
    }
}

pub fn thousandths(decimal: Decimal) -> i128 {
    decimal.units() * 10_i128.pow(3 - u32::from(decimal.scale()))
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub shape: Shape,
    pub values: Vec<Literal>,
    /// Rows, ascending, each with a place in `values`. A row that is absent has no value.
    pub cells: Vec<(usize, usize)>,
}

impl Column {
    pub fn new(name: &str, kind: Kind, shape: Shape, values: Vec<Literal>) -> Self {
        Self { name: name.to_owned(), kind, shape, values, cells: Vec::new() }
    }

    /// Gives each of `rows` rows the places in `values` that `choose` returns for it.
    pub fn filled<I: IntoIterator<Item = usize>>(
        mut self,
        rows: usize,
        mut choose: impl FnMut(usize) -> I,
    ) -> Self {
        for row in 0..rows {
            self.cells.extend(choose(row).into_iter().map(|place| (row, place)));
        }
        self
    }

    /// The key of a value that the index gives back, which must be one that it was given.
    pub fn key_of(&self, value: &Value) -> Key {
        let is_given = |given: &&Literal| match (&given.value, value) {
            (Value::Text(given), Value::Text(shown)) if self.kind == Kind::Category => {
                given.trim() == shown
            }
            (Value::Decimal(given), Value::Decimal(shown)) => {
                thousandths(*given) == thousandths(*shown)
            }
            (given, shown) => given == shown,
        };
        let given = self.values.iter().find(is_given);
        given.unwrap_or_else(|| panic!("{} has no {value:?}", self.name)).first.clone()
    }

    /// The distinct keys of one row, ascending. Categories sort without regard to letter case.
    pub fn keys_of_row(&self, row: usize) -> Vec<Key> {
        let cells = self.cells.iter().filter(|cell| cell.0 == row);
        let mut keys = Vec::from_iter(cells.map(|cell| self.values[cell.1].first.clone()));
        keys.sort_by(|a, b| match (self.kind, a, b) {
            (Kind::Category, Key::Text(a), Key::Text(b)) => a.to_lowercase().cmp(&b.to_lowercase()),
            _ => a.compare(b),
        });
        keys.dedup();
        keys
    }

    fn give(&self, profile: &mut ProfileBuilder, place: usize) -> Result<(), IndexError> {
        let value = self.values[place].value.clone();
        match self.shape {
            Shape::One => profile.set(&self.name, value),
            Shape::Tags if self.name.is_empty() => profile.tag(value.to_string()),
            _ => profile.push(&self.name, value),
        }
        .map(drop)
    }
}

pub struct Table {
    /// By row, all different.
    pub ids: Vec<Id>,
    pub columns: Vec<Column>,
}

impl Table {
    pub fn column(&self, name: &str) -> &Column {
        self.columns.iter().find(|column| column.name == name).unwrap()
    }

    /// The index of the table, given one profile at a time.
    pub fn index(&self) -> TagIndex {
        self.build(|| (true, false), &mut Rng::with_seed(0))
    }

    /// The same, but some cells come only, or again, in a later mention of their id.
    pub fn index_with_repeated_ids(&self, rng: &mut Rng) -> TagIndex {
        let mut timing = rng.fork();
        self.build(|| [(true, false), (false, true), (true, true)][timing.usize(..3)], rng)
    }

    fn build(&self, mut now_and_later: impl FnMut() -> (bool, bool), rng: &mut Rng) -> TagIndex {
        crate::index_of(|builder| {
            for column in self.columns.iter().filter(|column| !column.name.is_empty()) {
                builder.declare(&column.name, column.kind, column.shape)?;
            }
            let mut rest: Vec<_> = self.columns.iter().map(|c| c.cells.iter().peekable()).collect();
            let mut postponed = Vec::new();
            for (row, id) in self.ids.iter().enumerate() {
                let mut profile = builder.profile(id)?;
                for (column, cells) in self.columns.iter().zip(&mut rest) {
                    while let Some(&(_, place)) = cells.next_if(|cell| cell.0 == row) {
                        let (now, later) = now_and_later();
                        if now {
                            column.give(&mut profile, place)?;
                        }
                        postponed.extend(later.then_some((id, column, place)));
                    }
                }
            }
            rng.shuffle(&mut postponed);
            postponed
                .into_iter()
                .try_for_each(|(id, column, place)| column.give(&mut builder.profile(id)?, place))
        })
    }
}
