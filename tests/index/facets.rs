//! Facets and cross-tabs, against SQLite and against counting row by row.

use std::collections::HashMap;

use ewah::index::{Bin, Facet, QueryProblem, Shape, Step};
use ewah::{Date, Kind, Value};
use fastrand::Rng;

use crate::filter::Filter;
use crate::random::{self, DAY, pick};
use crate::sqlite::with_random_tables;
use crate::table::{Column, Key, Table, thousandths};
use crate::{column, facet_lines, index_of, is_refused, large};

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
    let periods = [Step::Month, Step::Year, 7.into()];
    let period = pick(rng, &periods[..if axes.iter().any(Axis::is_number) { 2 } else { 3 }]);
    for (step, is_for_numbers) in [(size.into(), true), (period, false)] {
        let suits = |axis: &Axis| if is_for_numbers { axis.is_number() } else { axis.is_date() };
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
    let cases: [(Value, Step); 6] = [
        (1.into(), Step::Month),
        (1.into(), 0.into()),
        (1.5.into(), (-1).into()),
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
