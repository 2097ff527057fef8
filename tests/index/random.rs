//! Random tables and filters, aimed at the edges of each kind.

use std::collections::HashSet;
use std::iter::repeat_with;

use ewah::index::Shape;
use ewah::{Date, Decimal, Id, Kind, Time};
use fastrand::Rng;

use crate::filter::{Filter, Test};
use crate::table::{Column, Key, Literal, Table};

pub const DAY: i64 = 86_400_000_000;

/// Each line spells one category.
const SPELLINGS: [&[&str]; 9] = [
    &["long", "LONG", " Long\t"],
    &["New York", "new york ", "NEW YORK"],
    &["newyork"],
    &["caf\u{e9}", "cafe\u{301}", "CAF\u{c9}"],
    &["cafe"],
    &["Straße", "STRASSE", "strasse"],
    &["北京", "\u{3000}北京"],
    &["it's \"OR\"", "IT'S \"or\""],
    &["null", "NULL"],
];

#[derive(Clone, Copy, Debug)]
pub enum IdForm {
    Consecutive,
    Ascending,
    Shuffled,
    Text,
}

impl IdForm {
    pub const ALL: [Self; 4] = [Self::Consecutive, Self::Ascending, Self::Shuffled, Self::Text];

    pub fn ids(self, rows: usize, rng: &mut Rng) -> Vec<Id> {
        let first = pick(rng, &[0, 1, u64::from(u32::MAX) - 3, u64::MAX - rows.max(1) as u64 + 1]);
        let gap = pick(rng, &[3, 1000, 1 << 40]);
        let id = |row: u64| match self {
            Self::Consecutive => Id::from(first + row),
            Self::Ascending => (row * gap + rng.u64(..gap)).into(),
            Self::Shuffled => (!row.wrapping_mul(0x9e37_79b9_7f4a_7c15)).into(),
            Self::Text => format!("{}{row}", pick(rng, &["", "", "0", "u-", "用户 "])).into(),
        };
        (0..rows as u64).map(id).collect()
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// A table with a column of every kind and shape.
pub fn table(rows: usize, form: IdForm, rng: &mut Rng) -> Table {
    let columns = [
        ("", Kind::Category, Shape::Tags),
        ("flag", Kind::Flag, Shape::One),
        ("int", Kind::Int, Shape::One),
        ("Other Int", Kind::Int, Shape::One),
        ("decimal", Kind::Decimal, Shape::One),
        ("float", Kind::Float, Shape::One),
        ("date", Kind::Date, Shape::One),
        ("time", Kind::Time, Shape::One),
        ("城市", Kind::Category, Shape::One),
        ("exact", Kind::Exact, Shape::One),
        ("categories", Kind::Category, Shape::List),
        ("exacts", Kind::Exact, Shape::List),
        ("dates", Kind::Date, Shape::List),
        ("ints", Kind::Int, Shape::List),
    ];
    let columns = columns.map(|(name, kind, shape)| {
        let (distinct, spread) = (pick(rng, &[1, 2, 7, 150]), rng.usize(..SPREADS));
        let values = repeat_with(|| value(kind, spread, rng)).take(distinct).collect();
        let present = pick(rng, &[0.0, 0.05, 0.7, 0.7, 1.0, 1.0]);
        let most = if shape == Shape::One { 1 } else { 3 };
        Column::new(name, kind, shape, values).filled(rows, |_| {
            let items = if rng.f64() < present { rng.usize(1..=most) } else { 0 };
            Vec::from_iter(repeat_with(|| rng.usize(..distinct)).take(items))
        })
    });
    Table { ids: form.ids(rows, rng), columns: columns.into() }
}

/// A column's numbers are close together, in even steps, anywhere, or at the extremes.
const SPREADS: usize = 4;

fn value(kind: Kind, spread: usize, rng: &mut Rng) -> Literal {
    let mut within = |low: i64, high: i64| match spread {
        0 => rng.i64(-100..100),
        1 => rng.i64(-9..30) * 1000 + 7,
        2 => rng.i64(low..=high),
        _ => pick(rng, &[low, low + 1, -1, 0, 1, high - 1, high]),
    };
    let (first_day, last_day) = (-719_528, 2_932_896);
    match kind {
        Kind::Flag => {
            let flag = rng.bool();
            Literal::new(flag, Key::Int(flag.into()))
        }
        Kind::Int => Literal::int(within(i64::MIN, i64::MAX)),
        Kind::Decimal => {
            let (units, scale) = (within(-1 << 50, 1 << 50), rng.u8(..=2));
            let thousandths = units * 10_i64.pow(3 - u32::from(scale));
            Literal::new(Decimal::new(units.into(), scale).unwrap(), Key::Int(thousandths))
        }
        Kind::Float => {
            let extremes = [f64::MIN, -1e-300, -0.0, 0.0, 5e-324, 0.1, 1e21, f64::MAX];
            let float = within(i64::MIN, i64::MAX) as f64 / 7.0;
            let float = if spread == 3 { pick(rng, &extremes) } else { float };
            Literal::new(float, Key::Real(float))
        }
        Kind::Date => {
            let day = within(first_day, last_day);
            Literal::new(Date::from_unix_days(day).unwrap(), Key::Int(day * DAY))
        }
        Kind::Time => {
            let unit = if spread < 2 { DAY / 24 } else { 1 };
            time(within(first_day * DAY, (last_day + 1) * DAY - 1) * unit).unwrap()
        }
        _ => {
            let spellings = pick(rng, &SPELLINGS);
            let spelling = pick(rng, spellings);
            Literal::text(spelling, if kind == Kind::Exact { spelling } else { spellings[0] })
        }
    }
}

fn time(micros: i64) -> Option<Literal> {
    Some(Literal::new(Time::from_unix_micros(micros)?, Key::Int(micros)))
}

/// A value to compare a column with: one of its own, one just beside that, or any of its kind.
fn bound(column: &Column, rng: &mut Rng) -> Literal {
    let own = pick(rng, &column.values);
    let nudge = pick(rng, &[-1, 1]);
    let other = match (rng.u8(..8), column.kind, &own.first) {
        (0, kind, _) => Some(value(kind, rng.usize(..SPREADS), rng)),
        (1, Kind::Flag | Kind::Int, Key::Int(int)) => int.checked_add(nudge).map(Literal::int),
        (2, Kind::Flag | Kind::Int, _) => {
            let real = pick(rng, &[-1e30, -2.5, 0.5, 40.25, 1e19]);
            Some(Literal::new(real, Key::Real(real)))
        }
        (1 | 2, Kind::Decimal, Key::Int(units)) => Decimal::new((units + nudge).into(), 3)
            .map(|finer| Literal::new(finer, Key::Int(units + nudge))),
        (1 | 2, Kind::Float, Key::Real(real)) => Some(real.next_up())
            .filter(|next| next.is_finite())
            .map(|next| Literal::new(next, Key::Real(next))),
        (1, Kind::Date | Kind::Time, Key::Int(micros)) => time(micros + nudge),
        (2 | 3, Kind::Time, Key::Int(micros)) => {
            let day = micros.div_euclid(DAY);
            let (first, last) = (Key::Int(day * DAY), Key::Int((day + 1) * DAY - 1));
            Date::from_unix_days(day).map(|date| Literal { value: date.into(), first, last })
        }
        _ => None,
    };
    other.unwrap_or(own)
}

/// A filter with at most `depth` levels of operators.
pub fn filter(table: &Table, depth: usize, rng: &mut Rng) -> Filter {
    if depth == 0 {
        return condition(table, rng);
    }
    let (operator, width) = (rng.u8(..10), pick(rng, &[2, 2, 2, 3, 3, 5, 9]));
    let needed = rng.usize(..=width + 1);
    let mut operand = || filter(table, rng.usize(..depth), rng);
    if operator < 2 {
        return Filter::Not(Box::new(operand()));
    }
    let operands = repeat_with(operand).take(width).collect();
    match operator {
        2..=4 => Filter::And(operands),
        5..=7 => Filter::Or(operands),
        8 => Filter::Xor(operands),
        _ => Filter::AtLeast(needed, operands),
    }
}

/// Everyone, or a simple filter.
pub fn audience(table: &Table, rng: &mut Rng) -> Filter {
    if rng.u8(..4) == 0 { Filter::Everyone } else { filter(table, rng.usize(..2), rng) }
}

fn condition(table: &Table, rng: &mut Rng) -> Filter {
    let place = rng.usize(..table.columns.len());
    let column = &table.columns[place];
    let listed = pick(rng, &[0, 1, 1, 1, 1, 1, 2, 2, 4, 200]);
    match (rng.u8(..30), column.shape, column.kind) {
        (0, ..) => return Filter::Everyone,
        (1, ..) => return Filter::Ids(repeat_with(|| id(table, rng)).take(listed).collect()),
        // A tag that nobody has is unknown to the index.
        (_, Shape::Tags, _) if column.cells.is_empty() => return Filter::Everyone,
        (_, Shape::Tags, _) => {
            return Filter::Tag(place, column.values[pick(rng, &column.cells).1].clone());
        }
        (2..=4, ..) => return Filter::IsNull(place),
        (5..=15, _, Kind::Flag) => return Filter::Tag(place, Literal::int(1)),
        _ => {}
    }
    let is_ordered = !matches!(column.kind, Kind::Category | Kind::Exact);
    let (choice, others) = (if is_ordered { rng.u8(..9) } else { 0 }, rng.u8(..3) == 0);
    let mut bound = || bound(column, rng);
    let test = match choice {
        0..=2 => Test::In(repeat_with(bound).take(listed).collect()),
        3 | 4 => Test::Between(bound(), bound()),
        5 => Test::Less(bound()),
        6 => Test::AtMost(bound()),
        7 => Test::Greater(bound()),
        _ => Test::AtLeast(bound()),
    };
    if others && choice <= 4 {
        Filter::HasOnlyOthers(place, test)
    } else {
        Filter::Has(place, test)
    }
}

/// One of the table's ids, or one that is easily mistaken for it.
fn id(table: &Table, rng: &mut Rng) -> Id {
    let own = rng.choice(&table.ids).cloned().unwrap_or(Id::from(1));
    match (rng.u8(..8), own.as_u64()) {
        (0, Some(number)) => number.wrapping_add(1).into(),
        (1, Some(number)) => (number ^ 1 << 32).into(),
        (2, _) => format!("0{own}").into(),
        _ => own,
    }
}

/// Ids that the table lacks, close to ones that it has.
pub fn strangers(table: &Table, rng: &mut Rng) -> Vec<Id> {
    let known: HashSet<_> = table.ids.iter().collect();
    let near = repeat_with(|| id(table, rng)).take(30).chain([0, u64::MAX].map(Id::from));
    near.filter(|id| !known.contains(id)).collect()
}
