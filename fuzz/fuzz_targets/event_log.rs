//! Opens arbitrary bytes as an index with a log, with its checksums repaired, then reports on the
//! events and changes them. If it verifies, every report must count the same events.
#![no_main]

use std::time::Duration;

use ewah::index::{EventListing, Funnel, Retention, RowFormat, Step, Trend};
use ewah::ingest::Options;
use ewah::query::measure::{count, did};
use ewah::{Dataset, EventSchema, IndexError, Query, TagIndex, attr};
use ewah_fuzz::dataset::assert_holds;
use ewah_fuzz::index::{MOST_VISITED, allowed, check_query};
use ewah_fuzz::{check_message, in_little_memory, repaired};
use libfuzzer_sys::fuzz_target;

/// The most columns that are measured.
const SAMPLED: usize = 4;

fuzz_target!(|bytes: &[u8]| {
    in_little_memory(|| {
        let Ok(index) = TagIndex::from_bytes(repaired(bytes)) else { return };
        let is_sound = index.verify().map_err(check_message).is_ok();
        let _ = Options::stored_for_events(&index).map_err(check_message);
        let Ok(Some(log)) = index.schema().map(|schema| schema.events) else { return };
        allowed(check_query(&index, &count(Query::everyone()).ge(2), is_sound), is_sound);
        if index.len().max(index.event_count()) > MOST_VISITED {
            return;
        }
        allowed(measure(&index, &log, is_sound), is_sound);
        allowed(check_reports(&index, is_sound), is_sound);
        for changed in [edited(&index, &log), index.cluster(), TagIndex::merge([&index, &index])] {
            if let Some(changed) = allowed(changed, is_sound).filter(|_| is_sound) {
                changed.verify().unwrap();
            }
        }
        let parts = Dataset::from(&index).with_parts(2.try_into().unwrap());
        // A file that claims version 1 gains a time zone when it is written again.
        if let Some(parts) =
            allowed(parts, is_sound).filter(|_| is_sound && index.format_version() > 1)
        {
            assert_holds(&parts, &index);
        }
    });
});

fn measure(index: &TagIndex, log: &EventSchema, is_sound: bool) -> Result<(), IndexError> {
    let everyone = index.select("*")?;
    for column in log.columns.iter().take(SAMPLED) {
        let name = column.name.replace('"', "\"\"");
        for measure in ["SUM", "MAX", "AVG", "DISTINCT"] {
            allowed(everyone.stats(&format!("{measure}(\"{name}\")")), is_sound);
        }
    }
    allowed(everyone.stats("DAYS(*)"), is_sound);
    if let Some(events) = allowed(everyone.events("*", &EventListing::new()), is_sound) {
        let _ = events.write_to(std::io::sink(), RowFormat::Csv).map_err(check_message);
    }
    index.log_summary().map(drop)
}

fn check_reports(index: &TagIndex, is_sound: bool) -> Result<(), IndexError> {
    let everyone = index.select("*")?;
    let active = index.select(did(Query::everyone()))?.count();
    let repeated = index.select(count(Query::everyone()).ge(2))?.count();

    let ten_thousand_years = Duration::from_hours(24 * 366 * 10_000);
    let funnel = everyone.funnel(&Funnel::new(["*", "*"], ten_thousand_years).unwrap())?;
    assert!(!is_sound || funnel[0].reached == [active, repeated]);

    let years = everyone.trend(&Trend::by(Step::Year))?;
    assert!(!is_sound || years.iter().map(|year| year.events).sum::<u64>() == index.event_count());

    let cohorts = everyone.retention(&Retention::by(Step::Week).periods(2))?.rows;
    assert!(!is_sound || cohorts.iter().map(|cohort| cohort.size).sum::<u64>() == active);
    Ok(())
}

/// Deletes a profile and the earliest events, and adds an event at the end.
fn edited(index: &TagIndex, log: &EventSchema) -> Result<TagIndex, IndexError> {
    let mut editor = index.edit();
    if let Some(id) = index.select(did(Query::everyone()))?.ids().next() {
        editor.delete(id?);
    }
    if let Some((first, last)) = index.log_summary()?.and_then(|summary| summary.span) {
        editor.delete_events(attr(&log.time).eq(first))?;
        let mut event = editor.event(u64::MAX);
        event.set(&log.time, last);
        if let Some(name) = &log.event_id {
            event.set(name, "77");
        }
    }
    editor.apply()
}
