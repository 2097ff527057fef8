//! Portraits and summaries, against counts of their own conditions and against the table.

use std::collections::BTreeSet;

use ewah::index::{Facet, Portrait, PortraitLine, QueryProblem, SelectOptions, Selection, Shape};
use ewah::{Date, Decimal, Kind, Query, TagIndex, Time, Value};
use fastrand::Rng;

use crate::random::{self, DAY, IdForm, pick};
use crate::table::{Column, Key, Literal, Table};
use crate::{column, index_of, is_refused};

fn every_line() -> Portrait {
    Portrait::new().top(usize::MAX).min_count(1)
}

fn conditions(audience: &Selection, portrait: &Portrait) -> Vec<String> {
    audience.portrait(portrait).unwrap().iter().map(|line| line.condition.to_string()).collect()
}

/// A table of every kind, with awkward names, infinities, and a tag that is named as an attribute
/// is and stands in two columns.
fn awkward_table(rows: usize, rng: &mut Rng) -> Table {
    let mut table = random::table(rows, IdForm::Consecutive, rng);
    let mut add = |name, kind, shape, values: Vec<Literal>| {
        let count = values.len();
        let choose = |_| (rng.u8(..5) > 0).then(|| rng.usize(..count).min(rng.usize(..count)));
        table.columns.push(Column::new(name, kind, shape, values).filled(rows, choose));
    };
    let floats = [f64::NEG_INFINITY, f64::INFINITY].repeat(12).into_iter();
    let floats = floats.chain((0..30).map(|step| f64::from(step) / 7.0));
    let floats = floats.map(|float| Literal::new(float, Key::Real(float))).collect();
    add("it's \"x\" AND", Kind::Float, Shape::One, floats);
    let texts = |texts: &[&str]| texts.iter().map(|text| Literal::text(text, text)).collect();
    add("not", Kind::Exact, Shape::One, texts(&["a\\\tb\n", " ", "*", "@id", "(", "-1", "'"]));
    add("labels", Kind::Category, Shape::Tags, texts(&["int", "long", "or", "a \"b\""]));
    table
}

/// A random filter is often empty, so a random third of the profiles change sides.
fn random_query(table: &Table, rng: &mut Rng) -> Query {
    let filter = random::audience(table, rng).query(table);
    filter ^ ewah::query::ids(table.ids.iter().filter(|_| rng.u8(..3) == 0))
}

fn random_options(rng: &mut Rng) -> SelectOptions {
    match pick(rng, &[None, Some("America/Sao_Paulo"), Some("Asia/Kathmandu")]) {
        Some(zone) => SelectOptions::default().time_zone(zone.parse().unwrap()),
        None => SelectOptions::default(),
    }
}

/// Pastes each line's text into both queries.
fn check_lines(
    index: &TagIndex,
    options: &SelectOptions,
    [query, base]: [&Query; 2],
    lines: &[PortraitLine],
) {
    let count = |text: String| index.select_with(&text, options).expect(&text).count();
    let (members, everyone) = (count(query.to_string()) as f64, count(base.to_string()) as f64);
    for line in lines {
        let condition = &line.condition;
        assert_eq!(line.count, count(format!("({query}) AND ({condition})")), "{condition}");
        assert_eq!(line.share, line.count as f64 / members, "{condition}");
        let lift = line.share / (count(format!("({base}) AND ({condition})")) as f64 / everyone);
        assert!(lift == line.lift || (lift / line.lift - 1.0).abs() < 1e-12, "{condition}");
    }
    assert!(lines.is_sorted_by(|a, b| (a.lift, a.count) >= (b.lift, b.count)));
}

#[test]
fn every_line_counts_what_its_condition_matches() {
    let mut checked = 0;
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let table = awkward_table(pick(rng, &[3, 60, 200]), rng);
        let (index, options) = (table.index(), random_options(rng));
        let [query, base] = [(); 2].map(|()| random_query(&table, rng));
        let [audience, among] = [&query, &base].map(|it| index.select_with(it, &options).unwrap());
        if among.is_empty() {
            continue;
        }
        let lines = audience.portrait(&every_line().base(&among)).unwrap();
        check_lines(&index, &options, [&query, &base], &lines);
        checked += lines.len();

        // The limits only cut that list.
        let (top, least) = (rng.usize(..30), rng.u64(..40));
        let cut = audience.portrait(&Portrait::new().base(&among).top(top).min_count(least));
        let expected = lines.into_iter().filter(|line| line.count >= least).take(top);
        assert_eq!(cut.unwrap(), Vec::from_iter(expected), "seed {seed}");
    }
    assert!(checked > 500, "{checked}");
}

#[test]
fn the_lines_of_an_attribute_hold_every_member_once() {
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let table = awkward_table(300, rng);
        for column in table.columns.into_iter().filter(|it| it.shape == Shape::One) {
            let (name, is_empty) = (column.name.clone(), column.cells.is_empty());
            let index = Table { ids: table.ids.clone(), columns: vec![column] }.index();
            let lines = index.select("*").unwrap().portrait(&every_line()).unwrap();
            let members: u64 = lines.iter().map(|line| line.count).sum();
            assert_eq!(members, if is_empty { 0 } else { 300 }, "seed {seed}, {name}");
        }
    }
}

#[test]
fn parts_give_the_portrait_of_one_index() {
    let mut compared = 0;
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let table = awkward_table(300, rng);
        let options = random_options(rng).unknown_tags_match_nobody(true);
        let [query, base] = [(); 2].map(|()| random_query(&table, rng));
        let select = |index: &TagIndex, query: &Query| index.select_with(query, &options).unwrap();
        let (whole, limits) = (table.index(), every_line().min_count(pick(rng, &[1, 5, 25])));
        if select(&whole, &base).is_empty() {
            continue;
        }
        let expected =
            select(&whole, &query).portrait(&limits.clone().base(&select(&whole, &base)));

        let parts = crate::in_parts(&whole, rng);
        let [audience, base] = [&query, &base].map(|it| parts.select_with(it, &options).unwrap());
        let (expected, found) =
            (expected.unwrap(), audience.portrait(&limits.base(&base)).unwrap());
        assert_eq!(found.len(), expected.len(), "seed {seed}");
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!((found.count, found.lift), (expected.count, expected.lift), "seed {seed}");
            // Spellings may differ.
            let difference = found.condition.clone() ^ expected.condition.clone();
            assert!(select(&whole, &difference).is_empty(), "seed {seed}: {difference}");
            compared += 1;
        }
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn a_base_of_another_snapshot_is_refused() {
    let parts = [column([1, 2]), column(["a"])].map(|index| index.select("*").unwrap());
    assert!(is_refused(parts[0].portrait(&every_line().base(&parts[1])), |it| {
        matches!(it, QueryProblem::DifferentSnapshots)
    }));
}

#[track_caller]
fn assert_ranges(values: impl IntoIterator<Item = impl Into<Value>>, expected: &[&str]) {
    let found = conditions(&column(values).select("*").unwrap(), &every_line());
    let found = BTreeSet::from_iter(found.iter().map(|text| text.replace("c ", "")));
    assert_eq!(found, expected.iter().map(ToString::to_string).collect());
}

#[test]
fn ranges_are_round_and_follow_the_values() {
    assert_ranges([3, 1, 3, 700], &["= 1", "= 3", "= 700"]);
    let decades = [
        "< 30",
        "BETWEEN 30 AND 39",
        "BETWEEN 40 AND 49",
        "BETWEEN 50 AND 59",
        "BETWEEN 60 AND 69",
        ">= 70",
    ];
    assert_ranges((20..80).cycle().take(600).chain([i64::MAX]), &decades);
    let days = (0..1461).map(|day| Date::from_unix_days(18_262 + day).unwrap());
    let halves = conditions(&column(days).select("*").unwrap(), &every_line());
    assert!(halves.contains(&"c BETWEEN 2021-01-01 AND 2021-06-30".into()), "{halves:?}");
}

#[test]
fn skewed_numbers_get_ranges_of_similar_weight() {
    let shares = |index: TagIndex| {
        let lines = index.select("*").unwrap().portrait(&every_line()).unwrap();
        Vec::from_iter(lines.into_iter().map(|line| (line.condition.to_string(), line.share)))
    };
    let money = || (0..2000).map(|step| 5000_f64.powf(f64::from(step) / 2000.0));
    let cents = || money().map(|amount| Decimal::new((100.0 * amount) as i128, 2).unwrap());
    for lines in [
        shares(column(cents())),
        shares(column(money().chain([-1e300, 1e300, f64::INFINITY]))),
        shares(column(money().map(|amount| -amount / 1e9))),
    ] {
        assert!((6..=10).contains(&lines.len()), "{lines:?}");
        assert!(lines.iter().all(|(_, share)| (0.02..0.34).contains(share)), "{lines:?}");
    }
    let zeros = std::iter::repeat_n(0.0, 38_000);
    let lines = shares(column(money().chain(zeros)));
    assert_eq!(lines[0], ("c = 0".into(), 0.95));
    assert!(lines.len() > 6 && lines[1].1 < 0.02, "{lines:?}");
}

#[cfg(feature = "ingest")]
#[test]
fn times_with_offsets_are_cut_by_day_only_in_a_zone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("times.csv");
    let rows =
        (0..240).map(|row| format!("2026-03-{:02}T{:02}:30:00+02:00\n", 25 + row / 40, row % 24));
    std::fs::write(&path, format!("seen\n{}", String::from_iter(rows))).unwrap();
    let index = ewah::ingest::Reader::new(&ewah::ingest::Options::new()).read([path]).unwrap().0;

    let oslo = SelectOptions::default().time_zone("Europe/Oslo".parse().unwrap());
    let instants = "seen >= 2026-03-29T00:00:00Z AND seen < 2026-03-30T00:00:00Z";
    for (options, expected) in [(SelectOptions::default(), instants), (oslo, "seen = 2026-03-29")] {
        let lines = index.select_with("*", &options).unwrap().portrait(&every_line()).unwrap();
        check_lines(&index, &options, [&Query::everyone(); 2], &lines);
        assert!(lines.iter().any(|line| line.condition == expected.parse().unwrap()), "{lines:?}");
    }
}

#[test]
fn times_within_a_day_are_cut_by_the_clock() {
    let times = (0..600).map(|minute| Time::from_unix_micros(DAY + minute * 60_000_000).unwrap());
    let found = conditions(&column(times).select("*").unwrap(), &every_line());
    let hour = "c >= 1970-01-02T03:00:00Z AND c < 1970-01-02T04:00:00Z".parse::<Query>().unwrap();
    assert!(found.contains(&hour.to_string()), "{found:?}");
}

#[test]
fn what_the_queries_name_is_left_out() {
    let index = index_of(|builder| {
        builder.declare("hobbies", Kind::Category, Shape::Tags)?;
        for id in 0..4 {
            let mut profile = builder.add(id, ["city"])?;
            profile.set("city", "Oslo")?.set("vip", id < 2)?;
            profile.push("hobbies", "chess")?.push("hobbies", "go")?;
        }
        Ok(())
    });
    let select = |query: &str| index.select(query).unwrap();
    let left_out = |audience: Selection, portrait: Portrait| {
        let found = conditions(&audience, &portrait);
        let all = ["city", "city = Oslo", "vip = true", "chess", "go"];
        Vec::from_iter(all.into_iter().filter(|line| !found.contains(&line.to_string()))).join(", ")
    };
    for (audience, expected) in [
        (select("@id IN (0, 1)"), ""),
        (select("CITY"), "city"),
        (select("City = oslo"), "city = Oslo"),
        (select("vip"), "vip = true"),
        (select("chess = true"), "chess"),
        (select("hobbies = go"), "chess, go"),
        (select("go").within([0]).unwrap(), "go"),
        (select("go").and(&select("NOT vip").not().unwrap()).unwrap(), "vip = true, go"),
    ] {
        assert_eq!(left_out(audience, every_line()), expected);
    }
    assert_eq!(left_out(select("@id = 0"), every_line().base(&select("vip"))), "");
    assert_eq!(left_out(select("@id = 0"), every_line().base(&select("NOT vip"))), "vip = true");
}

#[test]
fn empty_sides_missing_values_and_the_default_minimum() {
    let index = index_of(|builder| {
        for id in 0..1000 {
            let mut profile = builder.profile(id)?;
            profile.set("flag", id >= 10)?;
            if id >= 9 {
                profile.set("text", "a")?;
            }
        }
        Ok(())
    });
    let select = |query: &str| index.select(query).unwrap();
    let default = Portrait::new();
    assert_eq!(conditions(&select("*"), &default), ["text = a", "flag = true", "flag = false"]);
    assert_eq!(conditions(&select("NOT flag"), &default), ["text IS NULL"]);
    assert!(conditions(&select("@id IN (1, 2, 3, 4)"), &default).is_empty());
    assert!(conditions(&select("NOT *"), &every_line()).is_empty());
    let apart = select("NOT flag").portrait(&Portrait::new().base(&select("flag"))).unwrap();
    assert_eq!(apart[0].lift, f64::INFINITY);
    assert!(is_refused(select("*").portrait(&default.base(&select("NOT *"))), |it| {
        matches!(it, QueryProblem::EmptyBase)
    }));
}

#[test]
fn nearly_unique_text_keeps_every_value_that_is_common_enough() {
    // The value `Vn` has `n` rows, in two spellings.
    let repeated =
        (2..=40).flat_map(|n| (0..n).map(move |row| format!("{}{n}", ["V", "v"][row % 2])));
    let mut texts = Vec::from_iter(repeated.chain((0..5000).map(|row| format!("u{row}"))));
    Rng::with_seed(1).shuffle(&mut texts);
    let index = column(texts);
    let everyone = index.select("*").unwrap();
    for audience in [&everyone, &everyone.within(1..1500).unwrap()] {
        let facet = audience.facet(&Facet::by(["c"])).unwrap().map(Result::unwrap);
        let facet = Vec::from_iter(facet.map(|row| (format!("c = {}", row.bins[0]), row.count)));
        for least in [1, 2, 3, 4, 5, 8, 9, 39, 40, 41, 900] {
            let lines = audience.portrait(&every_line().min_count(least)).unwrap();
            let found = lines.iter().map(|line| (line.condition.to_string(), line.count));
            let expected = facet.iter().filter(|row| row.1 >= least).cloned();
            assert_eq!(BTreeSet::from_iter(found), expected.collect(), "{least}");
        }
    }
    let counts = everyone.summary("c").unwrap().commonest.into_iter().map(|(_, count)| count);
    assert!(counts.eq((6..=40).rev()));
}

#[test]
fn a_summary_agrees_with_the_table() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let table = random::table(pick(rng, &[1, 40, 300]), IdForm::Consecutive, rng);
        let filter = random::audience(&table, rng);
        let (index, matches) = (table.index(), filter.matches(&table));
        let audience = index.select(filter.query(&table)).unwrap();
        for column in table.columns.iter().filter(|column| !column.name.is_empty()) {
            let members = (0..table.ids.len()).filter(|&row| matches[row]);
            let rows = Vec::from_iter(members.map(|row| column.keys_of_row(row)));
            let mut keys = rows.concat();
            keys.sort_by(Key::compare);

            let summary = audience.summary(&column.name).unwrap();
            assert_eq!(summary.missing, rows.iter().filter(|keys| keys.is_empty()).count() as u64);
            let is_ordered = !matches!(column.kind, Kind::Category | Kind::Exact);
            let range = keys.first().cloned().zip(keys.last().cloned()).filter(|_| is_ordered);
            let found = summary.range.map(|(min, max)| (column.key_of(&min), column.key_of(&max)));
            assert_eq!(found, range, "seed {seed}");

            assert!(summary.commonest.is_sorted_by(|a, b| a.1 >= b.1));
            let keyed = |(value, count): &(Value, u64)| (column.key_of(value), *count as usize);
            let mut found = Vec::from_iter(summary.commonest.iter().map(keyed));
            found.sort_by(|a, b| a.0.compare(&b.0));
            let runs = keys.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
            assert_eq!(found, Vec::from_iter(runs.map(|run| (run[0].clone(), run.len()))));
        }
    }
}
