//! Reports at the edges: ties, clock changes, late loads and limits.

use std::time::Duration;

use ewah::index::{
    Cancellation, EventListing, Funnel, QueryProblem, Retention, SelectOptions, Selection, Step,
    Trend,
};
use ewah::{Date, ErrorCategory, TagIndex, Time, Value};

use crate::{column, index_of, is_refused};

fn when(text: &str) -> Value {
    match text.len() {
        10 => text.parse::<Date>().unwrap().into(),
        _ => text.parse::<Time>().unwrap().into(),
    }
}

/// The events of one profile, each with its kind and time.
fn log<'a>(events: impl IntoIterator<Item = (&'a str, Value)>) -> TagIndex {
    index_of(|builder| {
        builder.profile(1)?.set("city", "Oslo")?;
        for (kind, time) in events {
            builder.event(1)?.set("time", time)?.set("kind", kind)?;
        }
        Ok(())
    })
}

fn at(times: &[&str], zone: &str) -> Selection {
    let options = SelectOptions::default().time_zone(zone.parse().unwrap());
    log(times.iter().map(|time| ("A", when(time)))).select_with("*", &options).unwrap()
}

fn level(index: &TagIndex, steps: &[&str], seconds: u64) -> u64 {
    let steps = steps.iter().map(|kinds| format!("kind IN ({kinds})"));
    let funnel = Funnel::new(steps, Duration::from_secs(seconds)).unwrap();
    index.select("*").unwrap().funnel(&funnel).unwrap()[0].reached.iter().sum()
}

fn trend(members: &Selection, step: Step) -> Vec<String> {
    let rows = members.trend(&Trend::by(step)).unwrap();
    rows.iter().map(|row| format!("{} {}", row.period, row.events)).collect()
}

fn cohorts(members: &Selection, retention: Retention) -> Vec<String> {
    let rows = members.retention(&retention).unwrap().rows;
    let mark = |is_unfinished| if is_unfinished { "*" } else { "" };
    rows.iter()
        .map(|it| format!("{} {:?}{}", it.period, it.returned, mark(it.is_unfinished)))
        .collect()
}

#[test]
fn funnels_take_different_events_in_the_best_order() {
    let cases: [(&[&str], &str, u64); 8] = [
        (&["A", "A"], "A@5", 1),
        (&["A", "B"], "B@5 A@5", 2),
        (&["A", "B"], "A@253402300798 B@253402300799", 2),
        (&["A, B", "A"], "A@0 B@0", 2),
        (&["A", "B", "C"], "A@0 B@3 B@7 C@7", 3),
        (&["A", "B", "C"], "A@0 B@1 A@8 B@9 C@18", 3),
        (&["A", "B", "C"], "A@0 B@1 A@8 B@9 C@19", 2),
        (&["A", "B", "C", "D"], "A@0 B@1 D@2 B@3", 2),
    ];
    for (steps, events, expected) in cases {
        let index = log(events.split(' ').map(|event| {
            let seconds: i64 = event[2..].parse().unwrap();
            (&event[..1], Time::from_unix_micros(seconds * 1_000_000).unwrap().into())
        }));
        assert_eq!(level(&index, steps, 10), expected, "{events}");
    }
}

#[test]
fn dates_are_whole_days_apart() {
    let index = log([("A", when("2026-03-02")), ("B", when("2026-03-04"))]);
    let levels = [172_799, 172_800, u64::MAX].map(|seconds| level(&index, &["A", "B"], seconds));
    assert_eq!(levels, [1, 2, 2]);
}

#[test]
fn periods_follow_the_clocks() {
    let cairo = at(&["2025-04-24T21:59Z", "2025-04-24T22:00Z"], "Africa/Cairo");
    assert_eq!(trend(&cairo, Step::Day), ["2025-04-24 1", "2025-04-25 1"]);

    let vienna = |back| at(&["2023-10-28T22:00Z", back], "Europe/Vienna");
    assert_eq!(cohorts(&vienna("2023-10-29T22:59Z"), Retention::by(Step::Day)), ["2023-10-29 []*"]);
    assert_eq!(
        cohorts(&vienna("2023-10-29T23:00Z"), Retention::by(Step::Day)),
        ["2023-10-29 [1]*"]
    );
    assert_eq!(trend(&vienna("2023-10-29T22:59Z"), Step::Hour).len(), 25);

    let samoa = at(&["2011-12-29T22:00Z", "2011-12-31T22:00Z"], "Pacific/Apia");
    assert_eq!(trend(&samoa, Step::Day), ["2011-12-29 1", "2011-12-31 0", "2012-01-01 1"]);
}

#[test]
fn every_step_fills_its_gaps() {
    for times in [["2025-12-31", "2026-04-01"], ["2025-12-31T23:59Z", "2026-04-01T00:00Z"]] {
        let members = at(&times, "UTC");
        assert_eq!(trend(&members, Step::Quarter), ["2025-Q4 1", "2026-Q1 0", "2026-Q2 1"]);
        assert_eq!(trend(&members, Step::Year), ["2025 1", "2026 1"]);
        let lengths = [Step::Day, Step::Week, 7.into()].map(|step| trend(&members, step).len());
        assert_eq!(lengths, [92, 14, 14]);
        assert_eq!(cohorts(&members, Retention::by(Step::Month)), ["2025-12 [0, 0, 0, 1]*"]);
        assert_eq!(cohorts(&members, Retention::by(Step::Month).periods(2)), ["2025-12 [0, 0]"]);
    }
}

#[test]
fn a_late_load_moves_a_profile_to_its_first_cohort() {
    let mut editor = log([("A", when("2026-03-09"))]).edit();
    editor.event(1).set("time", when("2026-03-02")).set("kind", "A");
    let members = editor.apply().unwrap().select("*").unwrap();
    assert_eq!(cohorts(&members, Retention::by(Step::Day)), ["2026-03-02 [0, 0, 0, 0, 0, 0, 1]*"]);
}

#[test]
fn a_stray_time_is_refused_only_where_it_counts() {
    let members = at(&["0001-01-01", "2026-03-02", "2026-03-03", "9999-12-31"], "UTC");
    let is_limit = |error: ewah::IndexError| error.category() == ErrorCategory::Limit;
    assert!(members.trend(&Trend::by(Step::Day)).is_err_and(is_limit));
    assert!(members.retention(&Retention::by(Step::Year)).is_err_and(is_limit));
    assert!(members.retention(&Retention::by(Step::Day).periods(usize::MAX)).is_err_and(is_limit));
    assert_eq!(trend(&members, Step::Year).len(), 9999);

    let march = "time BETWEEN 2026-03-01 AND 2026-03-31";
    assert_eq!(members.trend(&Trend::by(Step::Day).of(march).unwrap()).unwrap().len(), 2);
    let retention = Retention::by(Step::Day).start(march).unwrap().returning(march).unwrap();
    assert_eq!(cohorts(&members, retention.clone().periods(2)), ["2026-03-02 [1, 0]"]);
    assert!(members.retention(&retention).is_err_and(is_limit));
}

#[test]
fn parts_may_spell_a_group_differently_or_have_no_events() {
    let id_in = |part| (0_u64..).find(|&id| ewah::Id::from(id).part(3) == part).unwrap();
    let profiles = [("Lima", &[][..]), ("Oslo", &["A"]), ("OSLO", &["A", "B"])];
    let index = index_of(|builder| {
        for (part, (city, kinds)) in profiles.into_iter().enumerate() {
            builder.profile(id_in(part))?.set("city", city)?;
            for &kind in kinds {
                builder.event(id_in(part))?.set("time", when("2026-03-02"))?.set("kind", kind)?;
            }
        }
        Ok(())
    });
    let parts = ewah::Dataset::from(index).with_parts(3.try_into().unwrap()).unwrap();
    let funnel = Funnel::new(["kind = A", "kind = B"], Duration::ZERO).unwrap().group("city");
    let rows = parts.select("*").unwrap().funnel(&funnel).unwrap();
    let rows = rows.iter().map(|row| format!("{} {:?}", row.group.as_ref().unwrap(), row.reached));
    assert_eq!(Vec::from_iter(rows), ["Oslo [2, 1]"]);
}

#[test]
fn questions_that_do_not_suit_the_log_are_refused() {
    let members = at(&["2026-03-02"], "UTC");
    let funnel = |steps| members.funnel(&Funnel::new(vec!["*"; steps], Duration::ZERO).unwrap());
    assert_eq!(funnel(32).unwrap()[0].reached[..2], [1, 0]);
    for steps in [0, 33] {
        assert!(is_refused(funnel(steps), |it| matches!(it, QueryProblem::FunnelLength { .. })));
    }
    let hourly = members.trend(&Trend::by(Step::Hour));
    assert!(is_refused(hourly, |it| matches!(it, QueryProblem::UnsuitablePeriod { .. })));
    let sum = |name| members.trend(&Trend::by(Step::Day).sum(name));
    assert!(is_refused(sum("time"), |it| matches!(it, QueryProblem::NoSum { .. })));
    assert!(is_refused(sum("kind"), |it| matches!(it, QueryProblem::NotANumber { .. })));
    assert!(is_refused(sum("city"), |it| matches!(it, QueryProblem::NotOfEvents { .. })));
    let cities = members.events("*", &EventListing::new().columns(["city"]));
    assert!(is_refused(cities, |it| matches!(it, QueryProblem::NotOfEvents { .. })));
    let without = column([1]).select("*").unwrap().retention(&Retention::by(Step::Day));
    assert!(is_refused(without, |it| matches!(it, QueryProblem::NoEvents)));

    let token = Cancellation::new();
    let members = members.with_cancellation(&token).unwrap();
    token.cancel();
    let stopped = members.funnel(&Funnel::new(["*"], Duration::ZERO).unwrap());
    assert!(is_refused(stopped, |it| matches!(it, QueryProblem::Cancelled(_))));
}
