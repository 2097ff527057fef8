//! Sums, means and percentiles, against SQLite and against sorting.

use ewah::index::{QueryProblem, Shape, Stats};
use ewah::{Kind, Value};

use crate::random::{self, DAY};
use crate::sqlite::with_random_tables;
use crate::table::{Column, Key, thousandths};
use crate::{is_refused, large};

/// Checks `stats` against all the audience's values, ascending.
fn summarizes(stats: &Stats, column: &Column, sorted: &[&Key]) {
    assert_eq!(stats.count, sorted.len() as u64);
    for (found, percent) in
        [(&stats.min, 0), (&stats.p50, 50), (&stats.p90, 90), (&stats.p99, 99), (&stats.max, 100)]
    {
        let expected = (1..).zip(sorted).find(|(rank, _)| rank * 100 >= percent * sorted.len());
        let found = found.as_ref().map(|value| column.key_of(value));
        assert_eq!(found.as_ref(), expected.map(|(_, &key)| key), "percentile {percent}");
    }
    let (mut total, mut real_mean, mut largest) = (0, 0.0, f64::MIN_POSITIVE);
    let count = sorted.len() as i128;
    for key in sorted {
        match **key {
            Key::Int(int) => total += i128::from(int),
            Key::Real(real) => {
                real_mean += real / 2.0 / count as f64;
                largest = largest.max(real.abs());
            }
            Key::Text(_) => unreachable!("text has no stats"),
        }
    }
    let is_near = |found: f64, expected: f64, size: f64| (found - expected).abs() <= size * 1e-12;
    let unit = if column.kind == Kind::Decimal { 1000 } else { 1 };
    let is_right = match (column.kind, &stats.sum) {
        (_, sum) if column.shape == Shape::List => sum.is_none(),
        (Kind::Date | Kind::Time, sum) => sum.is_none(),
        (Kind::Float, &Some(Value::Float(sum))) if sum.is_infinite() => {
            (real_mean * 2.1 * count as f64) == sum
        }
        (Kind::Float, &Some(Value::Float(sum))) => {
            is_near(sum / 2.0 / count.max(1) as f64, real_mean, largest)
        }
        (_, &Some(Value::Decimal(sum))) => thousandths(sum) * unit == total * 1000,
        _ => false,
    };
    assert!(is_right, "the sum in {stats:?}");
    let is_nearest = |micros: i64, unit: i64| {
        2 * (i128::from(micros) * count - total).abs() <= i128::from(unit) * count
    };
    let is_right = match (column.kind, &stats.mean) {
        (_, mean) if count == 0 => mean.is_none(),
        (Kind::Date, Some(Value::Date(mean))) => is_nearest(mean.unix_days() * DAY, DAY),
        (Kind::Time, Some(Value::Time(mean))) => is_nearest(mean.unix_micros(), 1),
        (Kind::Float, &Some(Value::Float(mean))) => is_near(mean / 2.0, real_mean, largest),
        (_, &Some(Value::Float(mean))) => {
            is_near(mean, total as f64 / (count * unit) as f64, mean.abs())
        }
        _ => false,
    };
    assert!(is_right, "the mean in {stats:?}");
}

#[test]
fn random_stats_summarize_what_sqlite_sorts() -> rusqlite::Result<()> {
    with_random_tables(35, |table, database, index, rng| {
        for (place, column) in table.columns.iter().enumerate().skip(1).cycle().take(39) {
            let filter = random::audience(table, rng);
            let audience = index.select(filter.query(table)).unwrap();
            let (stats, sum) = (audience.stats(&column.name), audience.sum(&column.name));
            let is_no_number = |p: &_| matches!(p, QueryProblem::NotANumber { .. });
            if matches!(column.kind, Kind::Category | Kind::Exact) {
                assert!(is_refused(stats, is_no_number) && is_refused(sum, is_no_number));
                continue;
            }
            let select = format!(
                "SELECT DISTINCT key, row FROM c{place} JOIN audience USING (row) ORDER BY key"
            );
            let (stats, rows) = (stats.unwrap(), database.ask(&filter, &select)?);
            summarizes(&stats, column, &Vec::from_iter(rows.iter().map(|row| &row[0])));
            match stats.sum {
                Some(expected) => assert_eq!(sum.unwrap(), expected),
                None if column.shape == Shape::List => assert!(is_refused(sum, is_no_number)),
                None => assert!(is_refused(sum, |p| matches!(p, QueryProblem::NoSum { .. }))),
            }
        }
        Ok(())
    })
}

#[test]
fn parts_give_the_stats_of_one_index() -> rusqlite::Result<()> {
    with_random_tables(21, |table, _, index, rng| {
        let parts = crate::in_parts(index, rng);
        for column in
            table.columns.iter().filter(|it| !matches!(it.kind, Kind::Category | Kind::Exact))
        {
            let query = random::audience(table, rng).query(table);
            let whole = index.select(&query).unwrap();
            let found = parts.select(&query).unwrap().stats(&column.name).unwrap();
            assert_eq!(found, whole.stats(&column.name).unwrap(), "{}", column.name);
        }
        Ok(())
    })
}

#[test]
fn stats_of_several_tiles_summarize_every_row() {
    let (table, index) = &*large::SHARED;
    for (filter, name) in
        large::audiences(table).zip(["uniform", "sorted", "seldom"].iter().cycle())
    {
        let (column, matches) = (table.column(name), filter.matches(table));
        let mut places = Vec::from_iter(column.cells.iter().filter(|c| matches[c.0]).map(|c| c.1));
        places.sort_unstable();
        let sorted = Vec::from_iter(places.into_iter().map(|place| &column.values[place].first));
        summarizes(
            &index.select(filter.query(table)).unwrap().stats(name).unwrap(),
            column,
            &sorted,
        );
    }
}

#[test]
fn a_tag_counts_as_zero_or_one() {
    let index = crate::index_of(|builder| {
        (0..4).try_for_each(|id| builder.add(id, (id == 2).then_some("paid")).map(drop))
    });
    let stats = index.select("*").unwrap().stats("PAID").unwrap();
    assert_eq!((stats.count, stats.sum.unwrap().to_string()), (4, "1".to_owned()));
    assert_eq!(
        [stats.mean, stats.p50, stats.max],
        [0.25.into(), false.into(), true.into()].map(Some)
    );
}
