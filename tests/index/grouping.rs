//! Facets and percentiles of many rows, against working them out row by row.
//!
//! The audiences run from everyone to a handful, and the columns from one bit to 63 and from 5
//! values to thousands. So some cases go by passes, some by decoding and some member by member.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ewah::index::{Bin, Facet, Selection, Step};
use ewah::{Date, TagIndex, Value};
use fastrand::Rng;

use crate::index_of;
use crate::large::TILE;

const ROWS: usize = 2 * TILE + 900;

/// A column's name, and how it draws a row's number.
type Draw = (&'static str, fn(usize, &mut Rng) -> Option<i64>);

fn skewed(most: f64, rng: &mut Rng) -> i64 {
    most.powf(rng.f64()) as i64
}

const COLUMNS: [Draw; 13] = [
    ("lot", |_, rng| Some(rng.i64(0..10_000))),
    ("text_few", |_, rng| Some(rng.i64(0..5))),
    ("text_skewed", |_, rng| (rng.u8(..) > 20).then(|| skewed(300.0, rng))),
    ("text_runs", |row, _| Some(row as i64 / 1500)),
    ("text_many", |_, rng| Some(skewed(3000.0, rng))),
    ("bit", |_, rng| Some(rng.i64(0..2))),
    ("same", |_, _| Some(7)),
    ("cents", |_, rng| (rng.u8(..) > 9).then(|| skewed(200_000.0, rng) - 500)),
    ("stepped", |_, rng| Some(35 * rng.i64(-9..2_000_000))),
    ("wide", |_, rng| Some(rng.i64(..) >> 1)),
    // So many rows share their high bits that percentiles take every round.
    ("tied", |_, rng| Some(if rng.u8(..) < 2 { rng.i64(0..) } else { rng.i64(0..3) << 20 })),
    ("float", |_, rng| Some(skewed(5000.0, rng) - 40)),
    ("day", |_, rng| (rng.u8(..) > 9).then(|| rng.i64(-400..2700))),
];

fn value(name: &str, number: i64) -> Value {
    match name {
        "float" => (number as f64).into(),
        "day" => Date::from_unix_days(number).unwrap().into(),
        _ if name.starts_with("text") => format!("v{number:04}").into(),
        _ => number.into(),
    }
}

struct Table {
    columns: BTreeMap<&'static str, Vec<Option<i64>>>,
    index: TagIndex,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rng = &mut Rng::with_seed(1);
    let columns = COLUMNS.map(|(name, draw)| (name, (0..ROWS).map(|row| draw(row, rng)).collect()));
    let columns = BTreeMap::<_, Vec<_>>::from(columns);
    let index = index_of(|builder| {
        for row in 0..ROWS {
            let mut profile = builder.profile(row as u64)?;
            for (&name, numbers) in &columns {
                if let Some(number) = numbers[row] {
                    profile.set(name, value(name, number))?;
                }
            }
        }
        Ok(())
    });
    Table { columns, index }
});

/// Each audience with its rows.
fn audiences() -> [(Selection, Vec<usize>); 4] {
    [10_000, 1600, 60, 1].map(|bound| {
        let rows = (0..ROWS).filter(|&row| TABLE.columns["lot"][row] < Some(bound));
        (TABLE.index.select(format!("lot < {bound}")).unwrap(), rows.collect())
    })
}

/// The first number of the bin that `number` is in, by a step of `size` and by months.
fn bin_start(name: &str, number: i64, size: Option<i64>) -> i64 {
    match size {
        Some(_) if name == "day" => {
            let day_of_month: i64 = value(name, number).to_string()[8..].parse().unwrap();
            number + 1 - day_of_month
        }
        Some(size) if !name.starts_with("text") => number - number.rem_euclid(size),
        _ => number,
    }
}

fn value_of(bin: &Bin) -> Value {
    match bin {
        Bin::Value(value) | Bin::From(value) => value.clone(),
        Bin::Month(start) => (*start).into(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_way_to_group_counts_each_row_once() {
    let facets: [(&[&str], Option<i64>); 16] = [
        (&["text_skewed"], None),
        (&["text_runs"], None),
        (&["cents"], None),
        (&["cents"], Some(1000)),
        (&["cents"], Some(3)),
        (&["stepped"], Some(1_000_003)),
        (&["wide"], Some(1 << 57)),
        (&["float"], Some(64)),
        (&["day"], Some(1)),
        (&["bit", "text_few"], None),
        (&["text_few", "text_skewed"], None),
        (&["text_many", "text_runs"], None),
        (&["same", "bit", "tied"], None),
        (&["tied", "text_skewed"], None),
        (&["stepped", "text_few"], None),
        (&["day", "text_few", "cents", "float"], Some(4096)),
    ];
    for (audience, rows) in audiences() {
        for (names, size) in facets {
            let mut counts = BTreeMap::<Vec<i64>, u64>::new();
            for &row in &rows {
                let start = |&name: &&str| Some(bin_start(name, TABLE.columns[name][row]?, size));
                if let Some(starts) = names.iter().map(start).collect() {
                    *counts.entry(starts).or_default() += 1;
                }
            }
            let mut expected = Vec::from_iter(counts.into_iter().map(|(starts, count)| {
                let values = names.iter().zip(starts).map(|(name, start)| value(name, start));
                (Vec::from_iter(values), count)
            }));
            expected.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

            let mut facet = Facet::by(names.iter().copied());
            if let Some(size) = size.filter(|_| names != ["day"]) {
                facet = facet.step(size);
            }
            if size.is_some() && names.contains(&"day") {
                facet = facet.step(Step::Month);
            }
            for top in [usize::MAX, 3] {
                let found = audience.facet(&facet.clone().top(top)).unwrap().map(Result::unwrap);
                let found = found.map(|row| (row.bins.iter().map(value_of).collect(), row.count));
                let is_right = found.eq(expected.iter().take(top).cloned());
                assert!(is_right, "{facet:?} of {} rows", rows.len());
            }
        }
    }
}

#[test]
fn percentiles_of_every_width_are_those_of_the_sorted_values() {
    for (audience, rows) in audiences() {
        for (&name, column) in TABLE.columns.iter().filter(|(name, _)| !name.starts_with("text")) {
            let mut sorted = Vec::from_iter(rows.iter().filter_map(|&row| column[row]));
            sorted.sort_unstable();
            let expected = [0, 50, 90, 99, 100].map(|percent| {
                let rank = (1..).find(|rank| rank * 100 >= percent * sorted.len()).unwrap();
                Some(value(name, sorted[rank - 1]))
            });
            let stats = audience.stats(name).unwrap();
            let found = [stats.min, stats.p50, stats.p90, stats.p99, stats.max];
            assert_eq!(found, expected, "{name} of {} rows", rows.len());
            let sum: i128 = sorted.iter().map(|&number| i128::from(number)).sum();
            match stats.sum {
                Some(Value::Decimal(found)) => assert_eq!(found.units(), sum, "{name}"),
                Some(found) => assert_eq!(found, Value::Float(sum as f64)),
                None => assert_eq!(name, "day"),
            }
        }
    }
}
