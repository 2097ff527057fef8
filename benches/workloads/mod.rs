//! The generated profiles and tags that the index benchmarks share.

// Each benchmark uses its own part of this module.
#![allow(dead_code)]

pub mod peers;

use ewah::TagIndex;
use fastrand::Rng;

/// The number of values in each category column.
pub const COLUMNS: [usize; 13] = [2, 2, 2, 3, 4, 5, 8, 12, 20, 34, 60, 120, 300];
pub const AGES: std::ops::RangeInclusive<u8> = 18..=80;
pub const TAGS_EACH: usize = 20;

/// Ten million, unless `EWAH_BENCH_ROWS` says otherwise.
pub fn rows() -> u32 {
    std::env::var("EWAH_BENCH_ROWS")
        .map_or(10_000_000, |rows| rows.parse().expect("a number of rows"))
}

/// Draws from `0..n`, where value `i` has weight `1 / (i + 1)`, by the alias method.
pub struct Skewed(Vec<(f32, u32)>);

impl Skewed {
    pub fn new(n: usize) -> Self {
        let total: f64 = (1..=n).map(|i| 1.0 / i as f64).sum();
        let mut mass: Vec<f64> = (1..=n).map(|i| n as f64 / i as f64 / total).collect();
        let (mut light, mut heavy): (Vec<_>, Vec<_>) = (0..n).partition(|&i| mass[i] < 1.0);
        let mut slots = vec![(1.0, 0); n];
        while let (Some(low), Some(&high)) = (light.pop(), heavy.last()) {
            slots[low] = (mass[low] as f32, high as u32);
            mass[high] -= 1.0 - mass[low];
            if mass[high] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Self(slots)
    }

    pub fn draw(&self, rng: &mut Rng) -> usize {
        let slot = rng.usize(..self.0.len());
        let (kept, alias) = self.0[slot];
        if rng.f32() < kept { slot } else { alias as usize }
    }

    pub fn draw_distinct(&self, count: usize, rng: &mut Rng) -> Vec<usize> {
        let mut drawn = Vec::with_capacity(count);
        while drawn.len() < count {
            let value = self.draw(rng);
            if !drawn.contains(&value) {
                drawn.push(value);
            }
        }
        drawn
    }
}

/// Independent category columns `c0`, `c1`, … with values `v0`, `v1`, …, and an `age`.
pub struct Profiles {
    pub columns: Vec<Vec<u16>>,
    pub ages: Vec<u8>,
}

impl Profiles {
    pub fn generate(rows: u32) -> Self {
        let rng = &mut Rng::with_seed(1);
        let column = |values| {
            let skewed = Skewed::new(values);
            (0..rows).map(|_| skewed.draw(rng) as u16).collect()
        };
        let columns = COLUMNS.map(column).into();
        Self { columns, ages: (0..rows).map(|_| rng.u8(AGES)).collect() }
    }

    pub fn in_order(&self, rows: &[u32]) -> Self {
        fn pick<T: Copy>(cells: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| cells[row as usize]).collect()
        }
        let columns = self.columns.iter().map(|cells| pick(cells, rows)).collect();
        Self { columns, ages: pick(&self.ages, rows) }
    }

    /// Ids count from 1.
    pub fn builder(&self) -> ewah::index::Builder {
        let (names, values) = (names("c", COLUMNS.len()), names("v", 300));
        let mut builder = TagIndex::builder();
        for (row, &age) in self.ages.iter().enumerate() {
            let mut profile = builder.profile(row as u64 + 1).unwrap();
            for (name, column) in names.iter().zip(&self.columns) {
                profile.set(name, &values[usize::from(column[row])]).unwrap();
            }
            profile.set("age", age).unwrap();
        }
        builder
    }
}

pub fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}

/// The rows that have each value.
pub fn postings(values: usize, cells: impl IntoIterator<Item = usize>) -> Vec<Vec<u32>> {
    let mut postings = vec![Vec::new(); values];
    cells.into_iter().zip(0..).for_each(|(value, row)| postings[value].push(row));
    postings
}

/// A column and one of its values.
pub type Term = (usize, usize);

/// All of `all`, one of `any` if there are any, not `not`, and an age within `ages`.
#[derive(Clone)]
pub struct ProfileQuery {
    pub all: Vec<Term>,
    pub any: Vec<Term>,
    pub not: Option<Term>,
    pub ages: Option<(u8, u8)>,
}

impl ProfileQuery {
    /// A quarter each: 3 ANDs; 5 ANDs; 3 ANDs and a NOT; 2 ANDs, an IN of 3 values and a NOT.
    pub fn hundred() -> Vec<Self> {
        let rng = &mut Rng::with_seed(2);
        let shapes = [(3, false, false), (5, false, false), (3, false, true), (2, true, true)];
        let query = |(ands, has_in, has_not)| {
            let mut columns: Vec<usize> = (0..COLUMNS.len()).collect();
            rng.shuffle(&mut columns);
            let mut any = Vec::new();
            if has_in {
                let column =
                    columns.remove(columns.iter().position(|&column| COLUMNS[column] > 3).unwrap());
                any.extend(
                    Skewed::new(COLUMNS[column])
                        .draw_distinct(3, rng)
                        .iter()
                        .map(|&value| (column, value)),
                );
            }
            let mut terms =
                columns.into_iter().map(|column| (column, Skewed::new(COLUMNS[column]).draw(rng)));
            let all = terms.by_ref().take(ands).collect();
            Self { all, any, not: terms.next().filter(|_| has_not), ages: None }
        };
        shapes.into_iter().cycle().take(100).map(query).collect()
    }

    pub fn hundred_with_ages() -> Vec<Self> {
        let rng = &mut Rng::with_seed(3);
        let with_ages = |query| {
            let (a, b) = (rng.u8(AGES), rng.u8(AGES));
            Self { ages: Some((a.min(b), a.max(b))), ..query }
        };
        Self::hundred().into_iter().map(with_ages).collect()
    }

    /// In the query language. It is SQL as well.
    pub fn text(&self) -> String {
        let equal = |&(column, value): &Term| format!("c{column} = 'v{value}'");
        let mut terms: Vec<String> = self.all.iter().map(equal).collect();
        if let Some((column, _)) = self.any.first() {
            let values: Vec<String> =
                self.any.iter().map(|(_, value)| format!("'v{value}'")).collect();
            terms.push(format!("c{column} IN ({})", values.join(", ")));
        }
        terms.extend(self.not.map(|term| format!("NOT {}", equal(&term))));
        terms.extend(self.ages.map(|(low, high)| format!("age BETWEEN {low} AND {high}")));
        terms.join(" AND ")
    }
}

/// Saves an index and maps it, as a service would.
pub fn mapped(index: &TagIndex) -> (TagIndex, tempfile::TempPath) {
    let path =
        tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap().into_temp_path();
    index.save(&path).unwrap();
    (map(&path), path)
}

#[allow(unsafe_code)]
pub fn map(path: impl AsRef<std::path::Path>) -> TagIndex {
    // SAFETY: the benchmarks map only their own files, and write none of them while it is mapped.
    unsafe { TagIndex::map(path) }.unwrap()
}
