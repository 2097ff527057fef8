//! Random ids and values, for attributes of every kind and shape.

use ewah::index::Shape;
use ewah::{Date, Decimal, Id, Kind, Time, Value};
use fastrand::Rng;

pub const FLAG: &str = "active";
pub const TAG_COLUMN: &str = "interests";

/// The first three are also the values of [`TAG_COLUMN`].
pub const TAGS: [&str; 5] = ["chess", "hiking", "jazz", "trial", "vip"];

/// Starts each text that only one profile has. A semicolon ends it.
pub const PRIVATE: &str = "private-";

pub struct Attribute {
    pub name: &'static str,
    /// The kinds that it may widen through.
    pub kinds: &'static [Kind],
    pub shape: Shape,
    pub value: fn(&mut Rng) -> Value,
}

impl Attribute {
    pub fn is_exact(&self) -> bool {
        self.kinds == [Kind::Exact]
    }

    /// Whether its values alone would not bring it about. A flag's may be given as tags.
    pub fn needs_declaring(&self) -> bool {
        self.is_exact() || self.shape == Shape::Tags || self.name == FLAG
    }
}

const fn one(
    name: &'static str,
    kinds: &'static [Kind],
    value: fn(&mut Rng) -> Value,
) -> Attribute {
    Attribute { name, kinds, shape: Shape::One, value }
}

pub static ATTRIBUTES: [Attribute; 16] = [
    one("level", &[Kind::Int], |rng| (pick(rng, &[6, 6, 6, 1000]) * rng.i32(-3..9)).into()),
    one("city", &[Kind::Category], text),
    one("amount", &[Kind::Flag, Kind::Int, Kind::Decimal, Kind::Float], |rng| match rng.u8(..40) {
        0 => float(rng),
        1..3 => decimal(rng),
        3..8 => rng.i32(-5..300).into(),
        _ => rng.bool().into(),
    }),
    one(FLAG, &[Kind::Flag], |rng| rng.bool().into()),
    one("extreme", &[Kind::Int], |rng| {
        pick(rng, &[i64::MIN, i64::MIN + 1, -1, 0, 1 << 40, i64::MAX]).into()
    }),
    one("price", &[Kind::Decimal], decimal),
    one("ratio", &[Kind::Float], float),
    one("born", &[Kind::Date], date),
    one("seen", &[Kind::Date, Kind::Time], |rng| match rng.u8(..9) {
        0 => Time::from_unix_micros(rng.i64(-99..99) * pick(rng, &[1, 1 << 33])).unwrap().into(),
        _ => date(rng),
    }),
    one("code", &[Kind::Exact], text),
    one("note", &[Kind::Category], |rng| private(rng).into()),
    Attribute { shape: Shape::List, ..one("places", &[Kind::Category], text) },
    Attribute { shape: Shape::List, ..one("tokens", &[Kind::Exact], text) },
    Attribute { shape: Shape::List, ..one("visits", &[Kind::Date], date) },
    Attribute {
        shape: Shape::List,
        ..one("segments", &[Kind::Int], |rng| {
            pick(rng, &[i64::MIN, -10, -1, 0, 9, 10, 255, i64::MAX]).into()
        })
    },
    Attribute {
        shape: Shape::Tags,
        ..one(TAG_COLUMN, &[Kind::Category], |rng| respelled(pick(rng, &TAGS[..3]), rng).into())
    },
];

pub fn attribute(name: &str) -> &'static Attribute {
    ATTRIBUTES.iter().find(|attribute| attribute.name == name).unwrap()
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn respelled(name: &str, rng: &mut Rng) -> String {
    if rng.u8(..4) == 0 { format!(" {}", name.to_uppercase()) } else { name.to_owned() }
}

fn private(rng: &mut Rng) -> String {
    format!("{PRIVATE}{};", rng.u64(..))
}

fn text(rng: &mut Rng) -> Value {
    match rng.u8(..30) {
        0 => private(rng).into(),
        1..20 => "oslo".into(),
        _ => respelled(pick(rng, &["oslo", "rome", "北京", "café"]), rng).into(),
    }
}

fn decimal(rng: &mut Rng) -> Value {
    Decimal::new(rng.i128(-500..500), pick(rng, &[0, 1, 1, 1, 1, 1, 1, 3])).unwrap().into()
}

fn float(rng: &mut Rng) -> Value {
    (f64::from(rng.i32(-99..99)) / 8.0).into()
}

fn date(rng: &mut Rng) -> Value {
    Date::from_unix_days(7 * rng.i64(-4..20)).unwrap().into()
}

/// The forms of the id map.
#[derive(Clone, Copy, Debug)]
pub enum IdForm {
    Consecutive,
    Ascending,
    Shuffled,
    Text,
}

/// Makes ids that it has not made before.
pub struct NewIds {
    pub form: IdForm,
    next: u64,
}

impl NewIds {
    pub fn new(seed: u64) -> Self {
        let forms = [IdForm::Consecutive, IdForm::Ascending, IdForm::Shuffled, IdForm::Text];
        let firsts = [0, 1, u64::MAX - 70];
        Self { form: forms[seed as usize % 4], next: firsts[seed as usize % 3] }
    }

    pub fn next(&mut self, rng: &mut Rng) -> Id {
        let number = self.next;
        let gap = if matches!(self.form, IdForm::Ascending) { rng.u64(1..300) } else { 1 };
        self.next = number.wrapping_add(gap);
        match self.form {
            IdForm::Shuffled => rng.u64(..).into(),
            IdForm::Text if rng.u8(..5) > 0 => private(rng).into(),
            _ => number.into(),
        }
    }
}
