//! Days and clock times in a zone, against the dates that `jiff` gives each instant.

use std::collections::BTreeMap;

use ewah::index::{Facet, FacetOrder, SelectOptions, Step};
use ewah::{Date, TagIndex, Time, Value};
use jiff::{SignedDuration, Timestamp, civil};

use crate::{column, facet_lines};

fn in_zone(name: &str) -> SelectOptions {
    SelectOptions::default().time_zone(name.parse().unwrap())
}

fn count(index: &TagIndex, query: &str, zone: &str) -> u64 {
    index.select_with(query, &in_zone(zone)).unwrap().count()
}

fn times<const N: usize>(texts: [&str; N]) -> TagIndex {
    column(texts.map(|text| text.parse::<Time>().unwrap()))
}

#[test]
fn bounds_and_steps_follow_the_zone_across_clock_changes() {
    for (zone, day) in [
        ("Africa/Cairo", "2025-04-25"),
        ("Africa/Cairo", "2025-10-31"),
        ("America/Havana", "2025-11-02"),
        ("America/New_York", "2026-03-08"),
        ("America/New_York", "2026-11-01"),
        ("Europe/Vienna", "2023-10-29"),
        ("Australia/Lord_Howe", "2026-04-05"),
        ("Asia/Kathmandu", "2026-01-01"),
        ("Pacific/Apia", "2011-12-30"),
        ("UTC", "1970-01-01"),
    ] {
        // Each quarter of an hour for three days either way, and the microsecond before it.
        let middle: Timestamp = format!("{day}T00:00Z").parse().unwrap();
        let mut instants = Vec::new();
        for quarter in -288..288 {
            let instant = middle + SignedDuration::from_mins(15 * quarter);
            instants.extend([instant - SignedDuration::from_micros(1), instant]);
        }
        let index =
            column(instants.iter().map(|at| Time::from_unix_micros(at.as_microsecond()).unwrap()));
        let dates = Vec::from_iter(instants.iter().map(|at| at.in_tz(zone).unwrap().date()));

        let day: civil::Date = day.parse().unwrap();
        for bound in [day.yesterday().unwrap(), day, day.tomorrow().unwrap()] {
            let before = dates.iter().filter(|&&date| date < bound).count() as u64;
            let on = dates.iter().filter(|&&date| date == bound).count() as u64;
            let after = dates.len() as u64 - before - on;
            for (operator, expected) in [
                ("<", before),
                ("<=", before + on),
                ("=", on),
                ("!=", before + after),
                (">=", on + after),
                (">", after),
            ] {
                let query = format!("c {operator} {bound}");
                assert_eq!(count(&index, &query, zone), expected, "{query} in {zone}");
            }
        }

        let everyone = index.select_with("*", &in_zone(zone)).unwrap();
        for (step, label) in [(Step::from(1), "%F"), (Step::Month, "%Y-%m"), (Step::Year, "%Y")] {
            let mut expected = BTreeMap::<_, u32>::new();
            for date in &dates {
                *expected.entry(date.strftime(label).to_string()).or_default() += 1;
            }
            let expected = Vec::from_iter(expected.iter().map(|(bin, n)| format!("{bin}: {n}")));
            let mut lines = facet_lines(&everyone, Facet::by(["c"]).step(step));
            lines.sort();
            assert_eq!(lines, expected, "{step} in {zone}");
        }

        for step in [Step::Hour, Step::Day, Step::Week, Step::Quarter] {
            let period = |at: &Timestamp| {
                let at = at.in_tz(zone).unwrap();
                match step {
                    Step::Hour => at.strftime("%F %H %z").to_string(),
                    Step::Day => at.strftime("%F").to_string(),
                    Step::Week => at.strftime("%G %V").to_string(),
                    _ => at.strftime("%Y %q").to_string(),
                }
            };
            let runs = Vec::from_iter(instants.chunk_by(|a, b| period(a) == period(b)));
            let facet = Facet::by(["c"]).step(step).sort(FacetOrder::Value);
            let rows = Vec::from_iter(everyone.facet(&facet).unwrap().map(Result::unwrap));
            let counts = Vec::from_iter(rows.iter().map(|row| row.count as usize));
            assert_eq!(
                counts,
                Vec::from_iter(runs.iter().map(|run| run.len())),
                "{step} in {zone}"
            );
            for (row, run) in rows.iter().zip(&runs).skip(1).filter(|_| step == Step::Hour) {
                assert_eq!(row.bins[0].to_string(), run[0].to_string(), "in {zone}");
            }
        }
    }
}

#[test]
fn a_time_without_an_offset_is_on_the_zones_clock() {
    let index = times(["2026-04-01T01:30Z", "2026-11-01T05:30Z", "2026-11-01T06:30Z"]);
    for (query, expected) in [
        ("c = 2026-03-31T21:30", 1),
        ("c = 2026-04-01T01:30", 0),
        ("c = 2026-04-01T01:30Z", 1),
        ("c = 2026-04-01T03:30+02:00", 1),
        // Of an hour that the clocks show twice, it is the first.
        ("c <= 2026-11-01T01:30", 2),
    ] {
        assert_eq!(count(&index, query, "America/New_York"), expected, "{query}");
    }
}

#[test]
fn dates_are_the_same_in_every_zone() {
    let index = column([Date::new(2026, 3, 31).unwrap()]);
    for zone in ["America/New_York", "Asia/Tokyo"] {
        assert_eq!(count(&index, "c = 2026-03-31 AND c = 2026-03-31T00:00", zone), 1);
        let everyone = index.select_with("*", &in_zone(zone)).unwrap();
        assert_eq!(facet_lines(&everyone, Facet::by(["c"]).step(1)), ["2026-03-31: 1"]);
    }
    assert_eq!(count(&index, "c = 2026-03-30T15:00Z", "Asia/Tokyo"), 1);
}

#[test]
fn steps_agree_with_bounds_where_clocks_went_back_over_midnight() {
    // At 00:01 on the 7th, the clocks went back to 23:01.
    let index = times(["2010-11-07T02:29Z", "2010-11-07T02:30Z", "2010-11-07T03:00Z"]);
    let everyone = index.select_with("*", &in_zone("America/St_Johns")).unwrap();
    let lines = facet_lines(&everyone, Facet::by(["c"]).step(1));
    assert_eq!(lines, ["2010-11-07: 2", "2010-11-06: 1"]);
    assert_eq!(count(&index, "c = 2010-11-07", "America/St_Johns"), 2);
}

#[test]
fn the_first_and_last_instants_have_a_day_in_every_zone() {
    let index = times(["0000-01-01T00:00Z", "9999-12-31T23:59:59.999999Z"]);
    for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago", "America/New_York", "UTC"] {
        assert_eq!(count(&index, "c <= 0000-01-01 OR c = 9999-12-31", zone), 2, "{zone}");
        let everyone = index.select_with("*", &in_zone(zone)).unwrap();
        let lines = facet_lines(&everyone, Facet::by(["c"]).step(Step::Year));
        assert_eq!(lines, ["0000: 1", "9999: 1"], "{zone}");
    }
}

#[test]
fn overlap_and_explain_take_a_zone() {
    let index = column([Value::Time("2026-04-01T01:30Z".parse().unwrap())]);
    let (query, new_york) = ("c = 2026-03-31", in_zone("America/New_York"));
    assert_eq!(index.overlap_with(query, query, &new_york).unwrap().both, 1);
    assert_eq!(index.explain_with(query, &new_york).unwrap().count(), 1);
    assert_eq!(index.overlap(query, query).unwrap().both, 0);
}

#[cfg(feature = "ingest")]
mod from_files {
    use ewah::Source;
    use ewah::index::QueryProblem;
    use ewah::ingest::{Options, Reader};

    use super::*;
    use crate::is_refused;

    fn orders(options: &Options) -> TagIndex {
        let csv = include_bytes!("../cases/shopify.csv");
        Reader::new(options).read([Source::reader("orders", &csv[..])]).unwrap().0
    }

    #[test]
    fn times_with_offsets_have_no_days_until_they_have_a_zone() {
        let index = orders(&Options::new());
        let needs_zone = |problem: &_| matches!(problem, QueryProblem::NoTimeZone { .. });
        for test in
            ["= 2026-03-31", "< 2026-04-01T09:00", "BETWEEN 2026-03-01T00:00Z AND 2026-04-01"]
        {
            assert!(is_refused(index.select(format!("Created {test}")), needs_zone), "{test}");
        }
        let audience = index.select("Created < 2026-04-01T12:00Z AND Created IS NOT NULL").unwrap();
        assert_eq!(audience.stats("Created").unwrap().count, 1);
        assert_eq!(facet_lines(&audience, Facet::by(["Created"])), ["2026-04-01T01:30:00Z: 1"]);
        for step in [Step::from(7), Step::Month, Step::Year] {
            assert!(is_refused(audience.facet(&Facet::by(["Created"]).step(step)), needs_zone));
        }
        assert_eq!(count(&index, "Created = 2026-03-31", "America/New_York"), 1);
    }

    #[test]
    fn a_stored_zone_holds_unless_the_query_has_its_own() {
        let index = orders(&Options::new().time_zone("America/New_York".parse().unwrap()));
        assert_eq!(index.select("Created = 2026-03-31").unwrap().count(), 1);
        let by_month = Facet::by(["Created"]).step(Step::Month);
        assert_eq!(
            facet_lines(&index.select("*").unwrap(), by_month),
            ["2026-03: 1", "2026-04: 1"]
        );
        assert_eq!(count(&index, "Created = 2026-04-01", "UTC"), 2);
    }
}
