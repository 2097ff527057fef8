//! Reports as batches, and ids as a frame holds them.

use std::time::Duration;

use ewah::batch::Values;
use ewah::index::{Facet, Funnel, IdType, Portrait, Retention, RowOptions, Step, Trend};
use ewah::{Batch, Date, Id, TagIndex, Value};

/// Each column as `name: cells`.
fn printed(batch: &Batch) -> Vec<String> {
    let column = |column: &ewah::batch::Column| {
        let cell = |row| column.values().get(row).map_or("-".to_owned(), |it| it.to_string());
        format!("{}: {}", column.name(), Vec::from_iter((0..column.len()).map(cell)).join(" "))
    };
    batch.columns().iter().map(column).collect()
}

fn shop() -> TagIndex {
    let mut builder = TagIndex::builder();
    for (id, count, day) in
        [(1, Some(5), "2026-01-31"), (2, Some(5), "2026-02-01"), (3, None, "2026-02-02")]
    {
        builder.profile(id).unwrap().set("count", count).unwrap().set("age", 10 * id).unwrap();
        let day: Date = day.parse().unwrap();
        builder.event(id.min(2)).unwrap().set("time", day).unwrap().set("n", id).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn reports_have_the_columns_of_the_command() {
    let everyone = shop().select("*").unwrap();
    let facet = Facet::by(["count"]).missing(true).lift(true).sum("age").mean("age");
    assert_eq!(
        printed(&facet.to_batch(everyone.facet(&facet).unwrap(), false).unwrap()),
        ["count_2: 5 -", "count: 2 1", "lift: 1 1", "sum_age: 30 30", "mean_age: 15 30"]
    );
    let portrait = Portrait::new().min_count(1);
    let lines = shop().select("age < 30").unwrap().portrait(&portrait).unwrap();
    assert_eq!(
        printed(&portrait.to_batch(&lines)),
        ["condition: count = 5", "count: 2", "share: 1", "lift: 1.5"]
    );
    let funnel = Funnel::new(["*", "*"], Duration::MAX).unwrap().group("count");
    let reached = funnel.to_batch(&everyone.funnel(&funnel).unwrap());
    assert_eq!(printed(&reached), ["count: 5 5", "step: 1 2", "profiles: 2 1"]);
    let cohorts = everyone.retention(&Retention::by(Step::Month)).unwrap().to_batch();
    assert_eq!(printed(&cohorts), ["cohort: 2026-01-01 2026-02-01", "size: 1 1", "period_1: 0 -"]);
    let trend = Trend::by(Step::Year).sum("n");
    let years = trend.to_batch(&everyone.trend(&trend).unwrap());
    assert_eq!(printed(&years), ["period: 2026-01-01", "profiles: 2", "events: 3", "sum_n: 6"]);
    assert_eq!(years.columns()[3].values(), &Values::Ints(vec![Some(6)]));
}

#[test]
fn the_summary_of_a_log_comes_back_from_bincode() {
    let (summary, config) = (shop().log_summary().unwrap().unwrap(), bincode::config::standard());
    let bytes = bincode::serde::encode_to_vec(&summary, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice(&bytes, config).unwrap(), (summary, bytes.len()));
}

#[test]
fn gathered_values_lose_nothing() {
    let gathered = |values: &[Value]| Values::from_iter(values.iter().cloned().map(Some));
    let huge = Value::Decimal("9223372036854775808".parse().unwrap());
    assert_eq!(gathered(&[huge]), crate::decimals([1 << 63], 0));
    assert_eq!(gathered(&[true.into(), 2.into()]), crate::texts(["true", "2"]));
    assert_eq!(Values::from_iter([None, None]), Values::Missing(2));
}

#[test]
fn ids_get_the_narrowest_type_that_holds_them_all() {
    let (most, past) = (i64::MAX.to_string(), u64::MAX.to_string());
    for (ids, expected) in [
        (&["7", &most][..], IdType::Signed),
        (&["7", "-9223372036854775808"], IdType::Signed),
        (&[&past, "7"], IdType::Unsigned),
        (&[&past, "-1"], IdType::Text),
        (&["-0"], IdType::Text),
        (&["7", "-07"], IdType::Text),
    ] {
        let mut builder = TagIndex::builder();
        for &id in ids.iter().chain(&["gone"]) {
            builder.profile(id).unwrap();
        }
        let mut edit = builder.build().unwrap().edit();
        edit.delete("gone");
        let index = edit.apply().unwrap();
        assert_eq!(index.id_type().unwrap(), expected, "{ids:?}");

        let mut rows = index.select("*").unwrap().rows(&RowOptions::new()).unwrap();
        let batch = expected.convert(rows.next().unwrap().unwrap());
        assert_eq!(printed(&batch), [format!("id: {}", ids.join(" "))]);
        let is_signed = matches!(batch.columns()[0].values(), Values::Ints(_));
        assert_eq!(is_signed, ids.iter().all(|&id| Id::from(id).as_i64().is_some()));
    }
}
