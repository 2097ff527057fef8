//! Parquet files, whose types may disagree with each other and with text.

use ewah::arrow::ParquetWriter;
use ewah::batch::{Batch, Column, Values, Zoning};
use ewah::ingest::Options;
use ewah::{Date, Time};
use fastrand::Rng;

use super::{Squeeze, check, columns, files, pick, rounds};

const ROWS: usize = 3;

fn cells<T: Clone>(rng: &mut Rng, values: &[T]) -> Vec<Option<T>> {
    (0..ROWS).map(|_| (rng.u8(..5) > 0).then(|| pick(rng, values))).collect()
}

fn values(rng: &mut Rng, sort: u8) -> Values {
    match sort {
        0 => Values::Flags(cells(rng, &[true, false])),
        1 => Values::Ints(cells(rng, &[0, 1, -7, 300, i64::MIN + 1, i64::MAX])),
        2 => Values::Decimals {
            units: cells(rng, &[0, 150, -25, 1200]),
            scale: pick(rng, &[1, 2, 6]),
        },
        3 => Values::Floats(cells(rng, &[0.5, -1e300, 3.0])),
        4 => Values::Dates(cells(rng, &[1, 2].map(|day| Date::new(2026, 1, day).unwrap()))),
        5 => {
            let times = [0, 1_700_000_000_000_001].map(|it| Time::from_unix_micros(it).unwrap());
            Values::Times(cells(rng, &times), pick(rng, &[Zoning::Local, Zoning::Offset]))
        }
        _ => Values::Texts(cells(rng, &["a", "NULL", "007", "1"]).into_iter().collect()),
    }
}

pub fn parquet(first: usize, column: Column) -> Vec<u8> {
    let ids = (first..first + column.len()).map(|id| Some(id as i64));
    let batch = Batch::new(vec![Column::new("id", Values::Ints(ids.collect())), column]).unwrap();
    let mut writer = ParquetWriter::new(Vec::new());
    writer.write(&batch).unwrap();
    writer.finish().unwrap()
}

#[test]
fn random_types_meet_as_in_one_index() {
    let mut built = 0;
    for seed in rounds(150) {
        let rng = &mut Rng::with_seed(seed);
        let (usual, mut sources, mut input) = (rng.u8(..7), Vec::new(), String::new());
        for first in (0..rng.usize(2..5)).map(|file| file * ROWS) {
            let sort = if rng.u8(..4) == 0 { rng.u8(..7) } else { usual };
            let column = match (rng.u8(..12), values(rng, sort)) {
                (0 | 1, _) => {
                    let cells = columns::column(rng, ROWS);
                    let text = columns::file(rng, first, &cells);
                    input += &text;
                    sources.push(text.into_bytes());
                    continue;
                }
                (2..=4, values @ (Values::Texts(_) | Values::Ints(_) | Values::Dates(_))) => {
                    Column::lists("v", values, vec![2, 2, ROWS]).unwrap()
                }
                (_, values) => Column::new("v", values),
            };
            input += &format!("{column:?}\n");
            sources.push(parquet(first, column));
        }
        let options = Options::new().id("id");
        let options = if rng.bool() { options } else { columns::random_options(rng, options, "v") };
        built +=
            u64::from(check(|| files(&sources), &options, Squeeze::random(rng), &input).is_ok());
    }
    assert!(built > 60, "{built}");
}

#[test]
fn decimals_that_were_set_aside_still_limit_the_scale() {
    let file = |first, units, scale| {
        parquet(first, Column::new("v", Values::Decimals { units: vec![Some(units)], scale }))
    };
    let (large, options) = (10_i128.pow(17), Options::new().id("id"));
    for squeeze in Squeeze::some() {
        let fitting = [file(0, large, 2), file(1, 15, 1), file(2, 1000, 6)];
        check(|| files(&fitting), &options, squeeze, "").unwrap();
        let too_fine = [file(0, large, 2), file(1, 15, 1), file(2, 1, 6)];
        check(|| files(&too_fine), &options, squeeze, "").unwrap_err();
    }
}
