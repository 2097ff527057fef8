//! Times as databases write them, counted from an epoch, and in zones.

use ewah::Kind;
use ewah::ingest::Options;

use crate::{assert_stops, case, ids, read, try_update, values};

fn by_id() -> Options {
    Options::new().id("id")
}

fn in_zone(name: &str) -> Options {
    by_id().time_zone(name.parse().unwrap())
}

#[track_caller]
fn first(cells: &str, options: &Options) -> String {
    let rows = cells.split('|').zip(1..).map(|(cell, id)| format!("{id}\t{cell}\n"));
    values(&read(format!("id\tx\n{}", String::from_iter(rows)), options).0, 1, "x")
}

#[test]
fn the_times_of_databases_are_times() {
    assert_eq!(ids(&read(case("zerodate.csv"), &by_id()).0, "last_login IS NULL"), "2 3");
    for (cells, time) in [
        ("0000-00-00|2026-03-01", ""),
        ("0000-00-00 00:00:00.000000", ""),
        ("0001-01-01 00:00:00 UTC", "0001-01-01T00:00:00Z"),
        ("0001-01-01 00:00:00 +0000 UTC", "0001-01-01T00:00:00Z"),
        ("2026-03-01 10:00:00.5 +0100 CET", "2026-03-01T09:00:00.5Z"),
        ("2026-03-01 10:00:00 +0300 +03 m=+0.0012", "2026-03-01T07:00:00Z"),
    ] {
        assert_eq!(first(cells, &by_id()), time, "{cells}");
    }
}

#[test]
fn numbers_are_read_by_the_one_epoch_that_fits() {
    let (times, dates) = (by_id().kind("x", Kind::Time), by_id().kind("x", Kind::Date));
    let (index, _) = read(case("epoch.csv"), &by_id().kind("seen", Kind::Time));
    assert_eq!(ids(&index, "seen >= 2026-01-01"), "1");
    for cell in [
        "1772359200",
        "1772359200.0",
        "1772359200000",
        "1772359200000000",
        "1772359200000000000",
        "20260301100000",
        "46082.416666667",
    ] {
        assert_eq!(first(cell, &times), "2026-03-01T10:00:00Z", "{cell}");
    }
    for cell in ["19970101", "35431", "852076800"] {
        assert_eq!(first(cell, &dates), "1997-01-01");
    }
    for cells in ["1772359200\n2,1772359200000", "1772359200\n2,5", "19970101\n2,19971301"] {
        assert_stops(format!("id,x\n1,{cells}"), &times, 3, "--date-format");
    }
    assert_eq!(first("5", &by_id().date_format("%s".parse().unwrap())), "1970-01-01T00:00:05Z");
}

#[test]
fn a_zone_reads_times_without_an_offset_and_starts_dates() {
    let york = in_zone("America/New_York");
    for (cells, time) in [
        ("2026-03-31 21:30", "2026-04-01T01:30:00Z"),
        ("Jan 5, 2026 9:30 PM", "2026-01-06T02:30:00Z"),
        ("2026-03-31 21:30Z", "2026-03-31T21:30:00Z"),
        ("2026-03-31|2026-03-31 21:30", "2026-03-31T04:00:00Z"),
        ("2026-03-31", "2026-03-31"),
    ] {
        assert_eq!(first(cells, &york), time, "{cells}");
    }
    let (index, _) = read("id,x\n1,2026-03-31 21:30", &york);
    let (index, _) = try_update(&index, "id,x\n2,2026-03-31 21:30", &Options::new()).unwrap();
    assert_eq!(ids(&index, "x = 2026-03-31 AND x > 2026-04-01T00:00:00Z"), "1 2");
}

#[test]
fn days_of_times_with_offsets_need_a_zone() {
    let question = "Created = 2026-03-31";
    let (index, _) = read(case("shopify.csv"), &Options::new());
    assert!(index.select(question).unwrap_err().message_in(crate::FLAGS).contains("--time-zone"));
    let york = Options::new().time_zone("America/New_York".parse().unwrap());
    assert_eq!(ids(&read(case("shopify.csv"), &york).0, question), "1");

    let days = |options: Options| options.list("x").kind("x", Kind::Date);
    assert_stops("id,x\n1,2026-03-31 21:30 -0400", &days(by_id()), 2, "--time-zone");
    assert_eq!(first("2026-04-01T01:30Z", &days(in_zone("America/New_York"))), "2026-03-31");
    assert_eq!(first("2026-04-01T01:30Z", &days(by_id())), "2026-04-01");
}

#[test]
fn dates_keep_their_days_when_an_update_widens_them() {
    let (index, _) = read("id,x\n1,2026-03-31", &in_zone("America/New_York"));
    let (index, _) = try_update(&index, "id,x\n2,2026-03-31 21:30", &Options::new()).unwrap();
    assert_eq!(ids(&index, "x = 2026-03-31"), "1 2");
}

#[test]
fn a_merge_moves_no_time_to_another_day() {
    let york = read("id,x\n1,2026-03-31 21:30", &in_zone("America/New_York")).0;
    let merge = |csv| ewah::TagIndex::merge([&york, &read(csv, &by_id()).0]);
    assert!(merge("id,x\n2,2026-03-31 01:30").unwrap_err().to_string().contains("UTC"));
    for csv in ["id,y\n2,a", "id,x\n2,2026-04-01 09:00 -0400"] {
        assert_eq!(ids(&merge(csv).unwrap(), "x = 2026-03-31"), "1");
    }
}

#[test]
fn plain_times_are_read_as_the_general_parser_reads_them() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let [month, day, hour, second] = [13, 32, 25, 61].map(|end| rng.u8(..=end));
        let (mark, end) =
            (rng.choice(['T', ' ']).unwrap(), ["", "Z", ".5", ".000001Z"][rng.usize(..4)]);
        let cell = format!(
            "{:04}-{month:02}-{day:02}{mark}{hour:02}:30:{second:02}{end}",
            rng.u16(1..9999)
        );
        for options in [by_id(), in_zone("Europe/Vienna")] {
            // A time in another spelling sends the whole column the general way.
            assert_eq!(first(&cell, &options), first(&format!("{cell}|1 Mar 2026 9:30"), &options));
        }
    }
}
