//! Random profiles of every kind, held plainly beside their index.

use std::collections::BTreeMap;

use ewah::index::Shape;
use ewah::{Date, Decimal, Id, Kind, TagIndex, Time, Value};
use fastrand::Rng;

use crate::Row;

pub const COLUMNS: [(&str, Kind, Shape); 13] = [
    ("vip", Kind::Flag, Shape::One),
    ("int", Kind::Int, Shape::One),
    ("spend", Kind::Decimal, Shape::One),
    ("float", Kind::Float, Shape::One),
    ("joined", Kind::Date, Shape::One),
    ("seen", Kind::Time, Shape::One),
    ("=city, or \"town\"", Kind::Category, Shape::One),
    ("code", Kind::Exact, Shape::One),
    ("languages", Kind::Category, Shape::List),
    ("codes", Kind::Exact, Shape::List),
    ("days", Kind::Date, Shape::List),
    ("segments", Kind::Int, Shape::List),
    ("interests", Kind::Category, Shape::Tags),
];

/// Each line spells one category. They are in the order of their folded text.
const CATEGORIES: [&[&str]; 14] = [
    &["\"q\"", "\"Q\""],
    &["+47 (0) 22-33"],
    &["-x", "-X"],
    &["0000-00-00"],
    &["007"],
    &["=a1", "=A1"],
    &["[1]"],
    &["\\N", "\\n"],
    &["a\r\nb", "A\r\nb"],
    &["a,b;c|d"],
    &["Ab3X", "aB3x", "ab3x", "AB3X"],
    &["NULL", "null"],
    &["Straße", "STRASSE"],
    &["北京"],
];

/// Ascending.
const CODES: [&str; 8] = ["\ta", " a", "#1", "@A", "NULL", "a", "a ", "\u{feff}b"];

/// Each profile's cells, in the order of [`COLUMNS`].
#[derive(Default)]
pub struct Model(pub BTreeMap<Id, Vec<Vec<Value>>>);

impl Model {
    pub fn random(profiles: usize, has_text_ids: bool, rng: &mut Rng) -> Self {
        let profile = |_| {
            let cells = (0..COLUMNS.len()).map(|column| cell(column, rng)).collect();
            (id(has_text_ids, rng), cells)
        };
        Self((0..profiles).map(profile).collect())
    }

    pub fn index(&self) -> TagIndex {
        let mut builder = TagIndex::builder();
        for (name, kind, shape) in COLUMNS {
            builder.declare(name, kind, shape).unwrap();
        }
        for (id, cells) in &self.0 {
            let mut profile = builder.profile(id).unwrap();
            for ((name, _, shape), cell) in COLUMNS.into_iter().zip(cells) {
                for value in cell.iter().rev().cloned() {
                    match shape {
                        Shape::One => profile.set(name, value).unwrap(),
                        _ => profile.push(name, value).unwrap(),
                    };
                }
            }
        }
        builder.build().unwrap()
    }

    /// Makes the same random changes to both.
    pub fn edit(&mut self, index: &TagIndex, has_text_ids: bool, rng: &mut Rng) -> TagIndex {
        let mut editor = index.edit();
        for _ in 0..rng.usize(1..40) {
            let id = id(has_text_ids, rng);
            if rng.u8(..3) == 0 {
                editor.delete(&id);
                self.0.remove(&id);
                continue;
            }
            editor.profile(&id);
            let column = rng.usize(..COLUMNS.len());
            let ((name, _, shape), cell) = (COLUMNS[column], cell(column, rng));
            let mut profile = editor.profile(&id);
            profile.clear(name);
            for value in cell.iter().cloned() {
                match shape {
                    Shape::One => profile.set(name, value),
                    _ => profile.push(name, value),
                };
            }
            self.0.entry(id).or_insert(vec![Vec::new(); COLUMNS.len()])[column] = cell;
        }
        editor.apply().unwrap()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.0.clone().into_iter().collect()
    }
}

fn id(may_be_text: bool, rng: &mut Rng) -> Id {
    match rng.u64(..60) {
        0 => u64::MAX.into(),
        number if !may_be_text || number < 20 => number.into(),
        20 => "NULL".into(),
        number => format!("-u{number}").into(),
    }
}

/// Ascending, and empty if missing.
fn cell(column: usize, rng: &mut Rng) -> Vec<Value> {
    let (_, kind, shape) = COLUMNS[column];
    let count = rng.usize(..if shape == Shape::One { 4 } else { 5 });
    let count = if shape == Shape::One { count.min(1) } else { count };
    let mut choices = Vec::from_iter((0..count).map(|_| match kind {
        Kind::Category => rng.usize(..CATEGORIES.len()),
        _ => rng.usize(..CODES.len()),
    }));
    choices.sort_unstable();
    choices.dedup();
    choices.into_iter().map(|choice| value(kind, choice, rng)).collect()
}

fn value(kind: Kind, choice: usize, rng: &mut Rng) -> Value {
    const DAYS: [i64; 8] = [-719_528, -1, 0, 59, 11_016, 20_000, 20_001, 2_932_896];
    match kind {
        Kind::Flag => rng.bool().into(),
        Kind::Int => {
            [i64::MIN, rng.i64(i64::MIN + 1..-1), -1, 0, 9, 10, rng.i64(11..i64::MAX), i64::MAX]
                [choice]
                .into()
        }
        Kind::Decimal => Decimal::new(rng.i128(-999..999) << (6 * choice), 2).unwrap().into(),
        Kind::Float => {
            let odd = [f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 5e-324, 0.0, 1e20, -3.0];
            odd.get(choice).copied().unwrap_or(rng.f64()).into()
        }
        Kind::Date => Date::from_unix_days(DAYS[choice]).unwrap().into(),
        Kind::Time => {
            let micros = DAYS[choice] * 86_400_000_000 + rng.i64(0..3) * 999_999;
            Time::from_unix_micros(micros).unwrap().into()
        }
        Kind::Category => (*rng.choice(CATEGORIES[choice]).unwrap()).into(),
        _ => CODES[choice].into(),
    }
}
