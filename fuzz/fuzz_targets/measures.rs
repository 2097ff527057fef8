//! Takes arbitrary text as a query on an index with events, as a condition on those events and as a
//! measure's name. One index and its parts must give the same answers.
#![no_main]

use std::sync::LazyLock;

use ewah::index::{RowOptions, Selection, Step, Trend};
use ewah::query::measure::did;
use ewah::{Dataset, Query, TagIndex};
use ewah_fuzz::dataset::rows;
use ewah_fuzz::index::{allowed, check_query};
use ewah_fuzz::{check_message, in_little_memory};
use libfuzzer_sys::fuzz_target;

/// Its events have the columns `at`, `order`, `event` and `amount`.
static INDEX: LazyLock<TagIndex> = LazyLock::new(|| {
    TagIndex::from_bytes(include_bytes!("../../tests/index/version-2/all.ewi")).unwrap()
});

static PARTS: LazyLock<Dataset> =
    LazyLock::new(|| Dataset::from(&*INDEX).with_parts(3.try_into().unwrap()).unwrap());

fuzz_target!(|text: &str| {
    in_little_memory(|| {
        let sides = [INDEX.select("*").unwrap(), PARTS.select("*").unwrap()];
        check_name(&sides, text);
        if let Ok(query) = Query::parse(text).map_err(check_message) {
            assert_eq!(Query::parse(&query.to_string()).as_ref(), Ok(&query));
            check_audience(&query);
            check_condition(&sides, &query);
        }
    });
});

fn check_name([whole, parts]: &[Selection; 2], name: &str) {
    let column = RowOptions::new().columns([name]);
    assert_eq!(rows(parts, &column), rows(whole, &column));
    assert_eq!(allowed(parts.stats(name), true), allowed(whole.stats(name), true));
}

fn check_audience(query: &Query) {
    allowed(check_query(&INDEX, query, true), true);
    let [found, expected] = [PARTS.select(query), INDEX.select(query)]
        .map(|members| allowed(members, true).map(|members| members.count()));
    assert_eq!(found, expected);
}

/// The log lies within one year, so a trend by years counts what `DID` does.
fn check_condition([whole, parts]: &[Selection; 2], condition: &Query) {
    let trend = Trend::by(Step::Year).of(condition).unwrap().sum("amount");
    let years = allowed(whole.trend(&trend), true);
    assert_eq!(allowed(parts.trend(&trend), true), years);
    if let (Some(years), Ok(doers)) = (years, INDEX.select(did(condition.clone()))) {
        assert_eq!(years.iter().map(|year| year.profiles).sum::<u64>(), doers.count());
    }
}
