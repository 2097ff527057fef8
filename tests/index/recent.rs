//! `IN LAST`, against SQLite's calendar.

use ewah::index::{QueryProblem, SelectOptions};
use ewah::{Date, Kind, Time, TimeZone, attr};

use crate::filter::Filter;
use crate::random::{DAY, pick};
use crate::sqlite::with_random_tables;
use crate::table::Key;
use crate::{column, is_refused};

#[test]
fn random_spans_select_what_sqlite_does() -> rusqlite::Result<()> {
    with_random_tables(21, |table, database, index, rng| {
        for (place, column) in table.columns.iter().enumerate() {
            if !matches!(column.kind, Kind::Date | Kind::Time) {
                continue;
            }
            for _ in 0..8 {
                let Key::Int(micros) = pick(rng, &column.values).first else { unreachable!() };
                let last = micros.div_euclid(DAY) + pick(rng, &[-1, 0, 0, 1, 6, 7]);
                let Some(as_of) = Date::from_unix_days(last) else { continue };
                let days = pick(rng, &[0, 1, 2, 7, 30, 5000, u32::MAX]);
                let day = format!("(key - (key % {DAY} + {DAY}) % {DAY}) / {DAY}");
                let is_recent = format!("max({last} - {day} BETWEEN 0 AND {days} - 1)");
                let name = || attr(&column.name);
                for (query, wanted) in
                    [(name().in_last_days(days), 1), (name().not_in_last_days(days), 0)]
                {
                    let select = format!(
                        "SELECT id FROM profiles JOIN c{place} USING (row) GROUP BY row \
                         HAVING {is_recent} = {wanted} ORDER BY row"
                    );
                    let options = SelectOptions::default().as_of(as_of);
                    let found = index.select_with(&query, &options).unwrap().ids();
                    let found =
                        Vec::from_iter(found.map(|id| [Key::Text(id.unwrap().to_string())]));
                    assert_eq!(
                        database.ask(&Filter::Everyone, &select)?,
                        found,
                        "{query}, {as_of}"
                    );
                }
            }
        }
        Ok(())
    })
}

#[test]
fn the_days_are_those_of_the_zone_across_a_clock_change() {
    // New York's clocks went forward on March 8.
    let times = ["03-08T04:59:59", "03-08T05:00:00", "03-10T03:59:59", "03-10T04:00:00"];
    let index = column(times.map(|time| format!("2026-{time}Z").parse::<Time>().unwrap()));
    let options = SelectOptions::default().as_of("2026-03-09".parse().unwrap());
    let new_york = options.clone().time_zone("America/New_York".parse().unwrap());
    for (options, expected) in [(options, [1, 2]), (new_york, [2, 3])] {
        let recent = index.select_with("c IN LAST 2 DAYS", &options).unwrap();
        assert!(recent.ids().map(|id| id.unwrap().as_u64().unwrap()).eq(expected));
    }
}

#[test]
fn the_days_end_today_by_default() {
    let today = TimeZone::UTC.today().unix_days();
    let index = column([-9, -1, 0, 3].map(|days| Date::from_unix_days(today + days).unwrap()));
    assert_eq!(index.select("c in last 5 days").unwrap().count(), 2);
}

#[test]
fn only_dates_and_times_have_days() {
    for index in [column([1]), column(["a"])] {
        assert!(is_refused(index.select("c IN LAST 1 DAY"), |problem| {
            matches!(problem, QueryProblem::NotADate { .. })
        }));
    }
}
