//! Facets and cross-tabs, against SQLite and against counting row by row.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use ewah::index::{Bin, Facet, FacetOrder, FacetRow, Facets, QueryProblem, Shape, Step};
use ewah::{Date, Decimal, Kind, TagIndex, Value};
use fastrand::Rng;

use crate::filter::Filter;
use crate::random::{self, DAY, pick};
use crate::sqlite::with_random_tables;
use crate::table::{Column, Key, Table, thousandths};
use crate::{column, facet_lines, index_of, is_refused, large};

/// Stands for a missing value in SQL, where it sorts last.
const MISSING: &str = "\u{10ffff}";

/// One attribute of a facet.
struct Axis<'a> {
    place: usize,
    column: &'a Column,
    /// One of the column's tags, which stands in for it.
    tag: Option<String>,
    step: Option<Step>,
}

impl<'a> Axis<'a> {
    fn random(table: &'a Table, rng: &mut Rng) -> Self {
        let place = rng.usize(..table.columns.len());
        let column = &table.columns[place];
        match (column.shape, rng.choice(&column.cells)) {
            (Shape::Tags, None) => Self::random(table, rng),
            (Shape::Tags, Some(&(_, value))) if rng.bool() => {
                let Key::Text(tag) = column.values[value].first.clone() else { unreachable!() };
                Self { place, column, tag: Some(tag), step: None }
            }
            _ => Self { place, column, tag: None, step: None },
        }
    }

    fn is_number(&self) -> bool {
        matches!(self.column.kind, Kind::Int | Kind::Decimal | Kind::Float)
    }

    fn is_date(&self) -> bool {
        matches!(self.column.kind, Kind::Date | Kind::Time)
    }

    /// A step's size in the column's keys.
    fn size(&self) -> i64 {
        let Some(Step::Size(size)) = self.step else { return 1 };
        size.units() as i64 * if self.column.kind == Kind::Decimal { 1000 } else { 1 }
    }

    /// SQL for the distinct pairs of a row and a bin.
    fn sql(&self) -> String {
        let (place, size) = (self.place, self.size());
        if let Some(tag) = &self.tag {
            let members =
                format!("SELECT row FROM c{place} WHERE key = '{}'", tag.replace('\'', "''"));
            return format!("SELECT row, row IN ({members}) AS bin FROM profiles");
        }
        let floor = |divisor: i64| format!("(key / {divisor} - (key % {divisor} < 0))");
        let day = format!("{} * 86400, 'unixepoch'", floor(DAY));
        let bin = match (self.step, self.column.kind) {
            (None, _) => "key".to_owned(),
            (Some(Step::Month), _) => format!("strftime('%Y-%m', {day})"),
            (Some(Step::Hour), _) => format!("{} * {}", floor(DAY / 24), DAY / 24),
            (Some(Step::Day), _) => format!("date({day})"),
            (Some(Step::Quarter), _) => {
                format!("strftime('%Y-Q', {day}) || ((strftime('%m', {day}) + 2) / 3)")
            }
            (Some(Step::Year), _) => format!("strftime('%Y', {day})"),
            (_, Kind::Date | Kind::Time) => {
                format!("max(coalesce(date({day}, '-6 days', 'weekday 1'), ''), '0000-01-01')")
            }
            (_, Kind::Float) => {
                let start = format!("CAST(key / {size} AS INTEGER) * {size}");
                format!("iif(abs(key) > 8e18, key, 1.0 * ({start} - {size} * (key < {start})))")
            }
            _ => floor(size),
        };
        format!("SELECT DISTINCT row, {bin} AS bin FROM c{place}")
    }

    /// A bin as [`sql`](Self::sql) names it.
    fn key_of(&self, bin: &Bin) -> Key {
        let steps = |start: i128| {
            assert_eq!(start % i128::from(self.size()), 0, "{bin:?}");
            Key::Int((start / i128::from(self.size())).try_into().unwrap())
        };
        match *bin {
            Bin::Value(Value::Flag(has)) if self.tag.is_some() => Key::Int(has.into()),
            Bin::Value(ref value) => self.column.key_of(value),
            Bin::From(Value::Int(start)) => steps(start.into()),
            Bin::From(Value::Decimal(start)) if self.column.kind == Kind::Int => {
                steps(start.units())
            }
            Bin::From(Value::Decimal(start)) => steps(thousandths(start)),
            Bin::From(Value::Float(start)) => Key::Real(start),
            Bin::From(Value::Time(start)) => Key::Int(start.unix_micros()),
            Bin::Missing => Key::Text(MISSING.to_owned()),
            _ => Key::Text(bin.to_string()),
        }
    }
}

/// A facet of `axes`, to which it gives the steps that it has.
fn with_steps(axes: &mut [Axis], rng: &mut Rng) -> Facet {
    let mut facet = Facet::by(axes.iter().map(|a| a.tag.as_ref().unwrap_or(&a.column.name)));
    // SQLite divides floats exactly only by a power of two.
    let has_float = axes.iter().any(|axis| axis.column.kind == Kind::Float);
    let size = pick(rng, if has_float { &[1, 4, 1024] } else { &[3, 10, 1 << 40] });
    let periods =
        [Step::Hour, Step::Day, Step::Week, Step::Month, Step::Quarter, Step::Year, 7.into()];
    let period = pick(rng, &periods[..if axes.iter().any(Axis::is_number) { 6 } else { 7 }]);
    for (step, is_for_numbers) in [(size.into(), true), (period, false)] {
        let suits = |axis: &Axis| match step {
            Step::Hour => axis.column.kind == Kind::Time,
            _ if is_for_numbers => axis.is_number(),
            _ => axis.is_date(),
        };
        if rng.u8(..4) == 0
            && let Some(place) = axes.iter().find(|axis| suits(axis)).map(|it| it.place)
        {
            facet =
                facet.step_of(&axes.iter().find(|it| it.place == place).unwrap().column.name, step);
            for axis in axes.iter_mut().filter(|axis| axis.place == place) {
                axis.step = Some(step);
            }
            continue;
        }
        if rng.bool() && axes.iter().any(suits) {
            axes.iter_mut().filter(|axis| suits(axis)).for_each(|axis| axis.step = Some(step));
            facet = facet.step(step);
        }
    }
    facet
}

/// SQL for the bins and the count of each row, among the rows of the table `members`.
fn grouped(axes: &[Axis], members: &str) -> String {
    let (mut bins, mut joins, mut order) = (Vec::new(), String::new(), String::new());
    for (n, axis) in axes.iter().enumerate() {
        bins.push(format!("a{n}.bin"));
        joins += &format!(" JOIN ({}) a{n} USING (row)", axis.sql());
        let case = if axis.column.kind == Kind::Category { "NOCASE" } else { "BINARY" };
        order += &format!(", a{n}.bin COLLATE {case}");
    }
    let bins = bins.join(", ");
    format!(
        "SELECT {bins}, count(*) FROM {members}{joins} GROUP BY {bins} ORDER BY count(*) DESC{order}"
    )
}

/// As [`grouped`], in order of value, with the count and then `figures` of `m.key`, which is in the
/// column at `measure`.
fn aggregated(axes: &[Axis], missing: bool, measure: usize, figures: &str) -> String {
    let (mut bins, mut joins, mut order) = (Vec::new(), String::new(), Vec::new());
    for (n, axis) in axes.iter().enumerate() {
        bins.push(format!("coalesce(a{n}.bin, '{MISSING}')"));
        let side = if missing { "LEFT" } else { "" };
        joins += &format!(" {side} JOIN ({}) a{n} USING (row)", axis.sql());
        let case = if axis.column.kind == Kind::Category { "NOCASE" } else { "BINARY" };
        order.push(format!("{} COLLATE {case}", bins[n]));
    }
    let (bins, order) = (bins.join(", "), order.join(", "));
    format!(
        "SELECT {bins}, count(*){figures} FROM audience{joins} LEFT JOIN c{measure} m USING (row) \
        GROUP BY {bins} ORDER BY {order}"
    )
}

fn all_rows(facets: Facets) -> Vec<FacetRow> {
    facets.map(Result::unwrap).collect()
}

fn keys_of(axes: &[Axis], row: &FacetRow) -> Vec<Key> {
    axes.iter().zip(&row.bins).map(|(axis, bin)| axis.key_of(bin)).collect()
}

/// The position of a flag or a number among the columns.
fn random_measure(rng: &mut Rng) -> usize {
    rng.usize(1..=5)
}

/// SQL for what [`check_sum_and_mean`] takes. Integers are added in halves, which cannot overflow.
fn totals_sql(kind: Kind) -> &'static str {
    match kind {
        Kind::Float => ", count(m.key), total(m.key / 1024), coalesce(max(abs(m.key)), 0.0)",
        _ => ", count(m.key), coalesce(sum(m.key >> 32), 0), coalesce(sum(m.key & 0xffffffff), 0)",
    }
}

fn check_sum_and_mean(row: &FacetRow, kind: Kind, totals: &[Key]) {
    let (values, mean, tolerance) = match (totals, &row.sums[..]) {
        (&[Key::Int(values), Key::Int(high), Key::Int(low)], &[Some(Value::Decimal(sum))]) => {
            let unit = if kind == Kind::Decimal { 1 } else { 1000 };
            let expected = unit * ((i128::from(high) << 32) + i128::from(low));
            assert_eq!(thousandths(sum), expected);
            let mean = expected as f64 / 1000.0 / values as f64;
            (values, mean, mean.abs() * 1e-12)
        }
        (&[Key::Int(values), Key::Real(part), Key::Real(largest)], &[Some(Value::Float(sum))]) => {
            let tolerance = largest * 1e-12 + 1e-310;
            assert!(sum.is_infinite() || (sum / 1024.0 - part).abs() <= tolerance, "{sum} {part}");
            (values, (part / values as f64 * 1024.0).clamp(f64::MIN, f64::MAX), tolerance)
        }
        other => panic!("{other:?}"),
    };
    match row.means[..] {
        [None] => assert_eq!(values, 0),
        [Some(Value::Float(found))] => assert!((found - mean).abs() <= tolerance, "{found} {mean}"),
        _ => panic!("{row:?}"),
    }
}

const ORDERS: [FacetOrder; 5] =
    [FacetOrder::Count, FacetOrder::Value, FacetOrder::Lift, FacetOrder::Sum, FacetOrder::Mean];

#[test]
fn every_option_gives_what_sqlite_does() -> rusqlite::Result<()> {
    with_random_tables(21, |table, database, index, rng| {
        for width in [1, 2, 1, 3, 1, 2, 1, 2] {
            let mut axes = Vec::from_iter((0..width).map(|_| Axis::random(table, rng)));
            let (filter, base) = (random::audience(table, rng), random::audience(table, rng));
            let select = |filter: &Filter| index.select(filter.query(table)).unwrap();
            let (missing, place) = (rng.bool(), random_measure(rng));
            let Column { name, kind, .. } = &table.columns[place];
            let facet = with_steps(&mut axes, rng).missing(missing).sum(name).mean(name);
            let (facet, audience) = (facet.lift(true).base(&select(&base)), select(&filter));
            println!("{facet:?} of {}", filter.query(table));

            let rows = all_rows(audience.facet(&facet.clone().sort(FacetOrder::Value)).unwrap());
            let sql = aggregated(&axes, missing, place, totals_sql(*kind));
            let (expected, in_base) = (database.ask(&filter, &sql)?, database.ask(&base, &sql)?);
            assert_eq!(rows.len(), expected.len());
            for (row, expected) in rows.iter().zip(&expected) {
                assert_eq!(keys_of(&axes, row), expected[..width]);
                assert_eq!(Key::Int(row.count as i64), expected[width]);
                assert_eq!(row.share, row.count as f64 / audience.count() as f64);
                check_sum_and_mean(row, *kind, &expected[width + 1..]);
                let same = in_base.iter().find(|other| other[..width] == expected[..width]);
                match (same.map(|same| &same[width]), row.lift) {
                    (Some(&Key::Int(count)), Some(lift)) => {
                        let base_share = count as f64 / select(&base).count() as f64;
                        assert!((lift * base_share / row.share - 1.0).abs() < 1e-12);
                    }
                    other => assert_eq!(other, (None, None)),
                }
            }

            for order in ORDERS {
                let (top, min_count) = (pick(rng, &[0, 1, 4, usize::MAX]), rng.u64(..4));
                let mut expected = rows.clone();
                expected.retain(|row| row.count >= min_count);
                expected.sort_by_key(|row| {
                    Reverse(match order {
                        FacetOrder::Count => Some(Value::Int(row.count as i64)),
                        FacetOrder::Lift => row.lift.map(Value::Float),
                        FacetOrder::Sum => row.sums[0].clone(),
                        FacetOrder::Mean => row.means[0].clone(),
                        _ => None,
                    })
                });
                expected.truncate(top);
                let cut = facet.clone().sort(order).top(top).min_count(min_count);
                assert_eq!(all_rows(audience.facet(&cut).unwrap()), expected, "{cut:?}");
            }
        }
        Ok(())
    })
}

#[test]
fn parts_give_the_facet_of_one_index() -> rusqlite::Result<()> {
    with_random_tables(14, |table, _, index, rng| {
        let parts = crate::in_parts(index, rng);
        for round in 0..15 {
            let mut axes = Vec::from_iter((0..=round % 3).map(|_| Axis::random(table, rng)));
            let (filter, name) =
                (random::audience(table, rng), &table.columns[random_measure(rng)].name);
            let facet = with_steps(&mut axes, rng).missing(rng.bool()).sum(name).mean(name);
            let facet =
                facet.mean("time").lift(true).sort(ORDERS[round % 5]).min_count(rng.u64(..3));
            let facet = facet.top(pick(rng, &[3, usize::MAX]));

            let whole = index.select(filter.query(table)).unwrap();
            let members = parts.select(filter.query(table)).unwrap();
            // A part may spell text in its own way.
            let meaning = |facets| {
                Vec::from_iter(all_rows(facets).into_iter().map(|mut row| {
                    let keys = keys_of(&axes, &row);
                    row.bins.clear();
                    (keys, row)
                }))
            };
            let found = meaning(members.facet(&facet).unwrap());
            assert_eq!(found, meaning(whole.facet(&facet).unwrap()), "{facet:?}");
        }
        Ok(())
    })
}

#[test]
fn a_part_may_lack_a_name_but_a_base_may_not_disagree_on_it() {
    let mut edit = column([5, 7]).edit();
    edit.profile(9).tag("vip");
    let parts = ewah::Dataset::from(edit.apply().unwrap()).with_parts(16.try_into().unwrap());
    let parts = parts.unwrap().select("*").unwrap();
    let rows =
        all_rows(parts.facet(&Facet::by(["c", "vip"]).step(10).missing(true).sum("c")).unwrap());
    let rows = Vec::from_iter(rows.into_iter().map(|row| (row.bins, row.count, row.sums)));
    let sum = |sum: i64| vec![Some(Decimal::from(sum).into())];
    let first = (vec![Bin::From(0.into()), Bin::Value(false.into())], 2, sum(12));
    assert_eq!(rows, [first, (vec![Bin::Missing, Bin::Value(true.into())], 1, sum(0))]);

    let parts = [column([5]), column(["5"])].map(|index| index.select("*").unwrap());
    let facet = parts[0].facet(&Facet::by(["c"]).lift(true).base(&parts[1]));
    assert!(is_refused(facet, |p| matches!(p, QueryProblem::BaseDisagrees { .. })));
}

/// Large audiences follow the stored order, and small ones read their own rows.
#[test]
fn nearly_unique_text_is_counted_as_any_other() {
    for distinct in [5000, 4700] {
        let text =
            |id: u32| format!("{}/{}", if id < distinct { "Page" } else { "pAGE" }, id % distinct);
        let index = index_of(|builder| {
            for id in 0..5000 {
                let url = (id % 11 != 3).then(|| text(id));
                builder.profile(id)?.set("url", url)?.set("n", id)?;
            }
            Ok(())
        });
        for ids in [0..5000, 100..4900, 4600..4800, 0..0] {
            let mut counts = BTreeMap::<_, u64>::new();
            for id in ids.clone().filter(|id| id % 11 != 3) {
                *counts.entry(text(id).to_lowercase()).or_default() += 1;
            }
            let mut expected = Vec::from_iter(counts);
            expected.sort_by_key(|&(_, count)| Reverse(count));
            let expected = Vec::from_iter(expected.iter().map(|(key, n)| format!("{key}: {n}")));
            let audience = index.select(format!("n >= {} AND n < {}", ids.start, ids.end)).unwrap();
            for top in [0, 7, 400, usize::MAX] {
                let found = facet_lines(&audience, Facet::by(["url"]).top(top));
                let folded = Vec::from_iter(found.iter().map(|line| line.to_lowercase()));
                assert_eq!(folded, expected[..top.min(expected.len())], "{ids:?}");
                // A sum goes by way of a dictionary, whose spellings must be the same.
                assert_eq!(found, facet_lines(&audience, Facet::by(["url"]).top(top).sum("n")));
            }
        }
    }
}

#[test]
fn sums_of_several_tiles_are_those_of_stats() {
    let (_, index) = &*large::SHARED;
    let everyone = index.select("*").unwrap();
    for (names, measure) in [(["skewed", "half"], "sorted"), (["uniform", "seldom"], "sorted")] {
        let rows = all_rows(everyone.facet(&Facet::by(names).missing(true).sum(measure)).unwrap());
        let units = |sum: &Option<Value>| match sum {
            Some(Value::Decimal(sum)) => sum.units(),
            other => panic!("{other:?}"),
        };
        let total: i128 = rows.iter().map(|row| units(&row.sums[0])).sum();
        assert_eq!(total, units(&everyone.stats(measure).unwrap().sum));
        assert_eq!(BTreeSet::from_iter(rows.iter().map(|row| &row.bins)).len(), rows.len());
    }
}

#[test]
fn an_axis_has_the_empty_steps_unless_they_are_too_many() {
    let axis = |index: TagIndex, step: &str| {
        let facet = Facet::by(["c"]).step(step.parse::<Step>().unwrap());
        let bins = index.select("*").unwrap().facet(&facet).unwrap().axis(0, 5)?;
        Some(Vec::from_iter(bins.iter().map(Bin::to_string)).join(" "))
    };
    assert_eq!(axis(column([25, -3]), "10").unwrap(), "-10 0 10 20");
    assert_eq!(axis(column([0.35, -0.1]), "0.1").unwrap(), "-0.1 0 0.1 0.2 0.3");
    assert_eq!(axis(column([1.0, f64::INFINITY]), "1").unwrap(), "1 inf");
    let times =
        ["2025-12-31T23:00Z", "2026-07-01T00:00Z"].map(|it| it.parse::<ewah::Time>().unwrap());
    assert_eq!(axis(column(times), "quarter").unwrap(), "2025-Q4 2026-Q1 2026-Q2 2026-Q3");
    assert_eq!(axis(column(times), "hour"), None);
    assert_eq!(axis(column([i64::MIN, i64::MAX]), "1"), None);
}

#[test]
fn options_that_contradict_are_refused() {
    let everyone = column([1, 2]).select("*").unwrap();
    let by_c = || Facet::by(["c"]);
    for (facet, message) in [
        (by_c().step(10).step(5), "the steps 10 and 5 are for the same"),
        (by_c().step_of("c", 10).step_of("C", 5), "the steps 10 and 5 are for the same"),
        (by_c().step_of("c", 10).step(5), "the step 5 suits none"),
        (by_c().step_of("c", Step::Week), "the step week suits none"),
        (by_c().step_of("d", 10), "is not among"),
        (by_c().mean("c").sort(FacetOrder::Sum), "no sum to sort by"),
        (Facet::by(["c"; 11]).missing(true), "at most 10 attributes"),
    ] {
        let error = everyone.facet(&facet).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Columns have from 1 to 150 values, so cross-tabs go both by sets and by rows.
#[test]
fn random_facets_count_what_sqlite_does() -> rusqlite::Result<()> {
    with_random_tables(35, |table, database, index, rng| {
        for round in 0..24 {
            let mut axes = Vec::from_iter(
                (0..[1, 1, 2, 2, 3, 4][round % 6]).map(|_| Axis::random(table, rng)),
            );
            let (facet, filter) = (with_steps(&mut axes, rng), random::audience(table, rng));
            let (query, top) = (filter.query(table), rng.usize(..6));
            let audience = index.select(&query).unwrap();
            let ask =
                |facet: Facet| Vec::from_iter(audience.facet(&facet).unwrap().map(Result::unwrap));

            let rows = ask(facet.clone());
            let found = Vec::from_iter(rows.iter().map(|row| {
                let bins = axes.iter().zip(&row.bins).map(|(axis, bin)| axis.key_of(bin));
                Vec::from_iter(bins.chain([Key::Int(row.count as i64)]))
            }));
            assert_eq!(
                found,
                database.ask(&filter, &grouped(&axes, "audience"))?,
                "{facet:?} of {query}"
            );
            assert_eq!(
                ask(facet.clone().top(top)),
                rows[..top.min(rows.len())],
                "{facet:?} of {query}"
            );

            let overall = database.ask(&Filter::Everyone, &grouped(&axes, "profiles"))?;
            for (row, keys) in ask(facet.clone().top(top).lift(true)).iter().zip(&found) {
                let same = overall.iter().find(|all| all[..axes.len()] == keys[..axes.len()]);
                let Some([.., Key::Int(total)]) = same.map(Vec::as_slice) else {
                    panic!("{keys:?}")
                };
                let share = row.count as f64 / audience.count() as f64;
                let expected = share / (*total as f64 / table.ids.len() as f64);
                assert!((row.lift.unwrap() / expected - 1.0).abs() < 1e-12, "{facet:?} of {query}");
            }
        }
        Ok(())
    })
}

#[test]
fn facets_of_several_tiles_count_every_row() {
    let (table, index) = &*large::SHARED;
    // A column of one tag beside another goes by sets, and two of 300 values go by rows.
    let facets: [&[&str]; 7] = [
        &["skewed"],
        &["list"],
        &["sorted"],
        &["seldom"],
        &["uniform", "half"],
        &["runs", "list"],
        &["seldom", "list"],
    ];
    for (filter, names) in large::audiences(table).zip(facets.into_iter().cycle()) {
        let columns = Vec::from_iter(names.iter().map(|name| table.column(name)));
        let members = filter.matches(table).into_iter().enumerate().filter(|member| member.1);
        let mut cells = Vec::from_iter(members.map(|(row, _)| (row, Vec::new())));
        for column in &columns {
            let mut joined = Vec::new();
            for (row, places) in cells {
                let own = &column.cells[column.cells.partition_point(|cell| cell.0 < row)..];
                let own = own.iter().take_while(|cell| cell.0 == row);
                joined.extend(own.map(|cell| (row, [&places[..], &[cell.1]].concat())));
            }
            joined.dedup();
            cells = joined;
        }
        let mut counts = HashMap::<_, u64>::new();
        cells.into_iter().for_each(|(_, places)| *counts.entry(places).or_default() += 1);
        let mut expected = Vec::from_iter(counts.into_iter().map(|(places, count)| {
            (Vec::from_iter(columns.iter().zip(places).map(|(c, place)| &c.values[place])), count)
        }));
        expected.sort_by(|a, b| {
            let values = a.0.iter().zip(&b.0).map(|(a, b)| a.first.compare(&b.first));
            values.fold(b.1.cmp(&a.1), std::cmp::Ordering::then)
        });
        let expected = Vec::from_iter(expected.iter().map(|(values, count)| {
            format!(
                "{}: {count}",
                Vec::from_iter(values.iter().map(|v| v.value.to_string())).join(" ")
            )
        }));
        let query = filter.query(table);
        let audience = index.select(&query).unwrap();
        for top in [usize::MAX, 40] {
            let found = facet_lines(&audience, Facet::by(names.iter().copied()).top(top));
            assert!(found == expected[..top.min(expected.len())], "{names:?} of {query}");
        }
    }
}

#[test]
fn a_step_that_suits_nothing_is_refused() {
    let day = Value::from(Date::new(2026, 3, 1).unwrap());
    let half = "0.5".parse().unwrap();
    let cases: [(Value, Step); 7] = [
        (1.into(), Step::Month),
        (1.into(), 0.into()),
        (1.5.into(), (-1).into()),
        (day.clone(), Step::Hour),
        (day, half),
        ("a".into(), half),
        (true.into(), half),
    ];
    for (value, step) in cases {
        let index = column([value]);
        let facet = index.select("*").unwrap().facet(&Facet::by(["c"]).step(step));
        assert!(is_refused(facet, |p| matches!(p, QueryProblem::UnsuitableStep { .. })), "{step}");
    }
}

#[test]
fn a_facet_past_the_limits_is_refused() {
    let index = index_of(|builder| {
        (0..40).try_for_each(|item| builder.profile(1)?.push("c", item.to_string()).map(drop))
    });
    let crossed = |times| index.select("*").unwrap().facet(&Facet::by(vec!["c"; times]));
    assert_eq!(crossed(2).unwrap().len(), 1600);
    assert!(is_refused(crossed(Facet::MAX_ATTRIBUTES), |p| matches!(
        p,
        QueryProblem::TooManyCombinations
    )));
    for times in [0, Facet::MAX_ATTRIBUTES + 1] {
        assert!(is_refused(crossed(times), |p| matches!(p, QueryProblem::FacetWidth { .. })));
    }
}
