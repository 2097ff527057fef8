//! Data files that are read as events.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::Folder;

const ORDERS: &str = "\
user,time,event,amount
1,2026-03-01T10:00:00,view,
1,2026-03-01T10:05:00,buy,20
2,2026-03-02T09:00:00,buy,5
2,2026-03-02T09:00:00,buy,5
";
const BUILD: &str = "build orders.csv --id user --events time -o shop.ewi";

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("orders.csv", ORDERS);
    folder.line(BUILD).prints("").says("4 events of 2 profiles from 4 rows");
    folder
}

#[track_caller]
fn fact(folder: &Folder, index: &str, name: &str) -> Value {
    let info = folder.run(&["info", index, "--json"]).shows(name).stdout;
    serde_json::from_str::<Value>(info.lines().next().unwrap()).unwrap()[name].clone()
}

#[test]
fn info_describes_the_log() {
    let folder = shop();
    assert_eq!(fact(&folder, "shop.ewi", "events"), 4);
    assert_eq!(fact(&folder, "shop.ewi", "profiles_with_events"), 2);
    assert_eq!(fact(&folder, "shop.ewi", "last_event"), "2026-03-02T09:00:00Z");
    folder.line("info orders.csv --id user --events time").shows("amount\tint\t3");
}

#[test]
fn events_and_profiles_are_each_read_as_before() {
    let folder = Folder::new();
    folder.write("log.txt", "user;at;skip;sum\n1;13/01/2026;x;1,5\n");
    folder.line("build log.txt --id user --events at --exclude skip -o log.ewi").prints("");
    folder.write("users.csv", "user,skip,sum\n1,yes,2.5\n9,no,?\n");
    folder.line("update log.ewi users.csv --null ?").prints("");
    folder.write("users.csv", "user,sum\n8,?\n");
    folder.line("update log.ewi users.csv").prints("");
    folder.write("log.txt", "user;at;skip;sum\n2;01/02/2026;y;1,250\n");
    folder.line("update log.ewi log.txt").fails(1).says("add --events with `at`");
    folder.line("update log.ewi log.txt --events at").says("added 1 event and 1 profile");
    assert_eq!(fact(&folder, "log.ewi", "last_event"), "2026-02-01");
    folder.line("ids log.ewi 'skip AND sum = 2.5'").prints("1\n");

    folder.write("visits.jsonl", r#"{"id": 10, "at": "2026-01-01", "pages": ["a", "b"]}"#);
    folder.line("update people.ewi visits.jsonl --events at").says("added 1 event and 0 profiles");
    folder.line("update people.ewi visits.jsonl").fails(1).says("--events");
    folder.line("update people.ewi visits.jsonl --events pages").fails(1).says("time is in `at`");
}

#[test]
fn merged_logs_keep_the_options_of_all_parts() {
    let folder = shop();
    folder.write("other.csv", "customer,time,coins\n7,2026-04-01,?\n7,2026-04-02,3\n");
    folder.line("build other.csv --id customer --events time --null ? -o other.ewi").prints("");
    folder.line("merge shop.ewi other.ewi -o all.ewi").prints("");
    folder.write("more.csv", "customer,time,coins\n8,2026-04-03,?\n");
    folder.line("update all.ewi more.csv --events time").says("added 1 event");
}

#[test]
fn a_bad_event_names_its_line_and_the_way_out() {
    let folder = Folder::new();
    for (rows, flags, line, way_out) in [
        ("1,2026-01-01,a\n2,,b", "", 3, "no time in column `time`"),
        ("1,,a", "", 2, "no time in column `time`"),
        ("1,2026-01-01,a\n,2026-01-01,b", "", 3, "--skip-missing-ids"),
        ("1,19970101,a", "", 2, "--type NAME=date"),
        ("1,1767225600,a", "", 2, "--type NAME=time"),
        ("1,2026-01-01,a\n2,soon,b", "", 3, "--date-format"),
        ("1,2026-01-01,a", "--type time=category", 2, "is no date or time"),
        ("1,2026-01-01,a\n2,2026-01-01,", "--event-id key", 3, "no id in column `key`"),
        ("2,2026-01-02,a\n1,2026-01-01,a", "--event-id key", 3, "orders.csv, line 2; correct"),
    ] {
        folder.write("orders.csv", format!("user,time,key\n{rows}\n"));
        let failure = folder.line(&format!("{BUILD} {flags}")).fails(1);
        failure.says(&format!("orders.csv, line {line}:")).says(way_out);
    }
    folder.line("build orders.csv --events time -o x.ewi").fails(1).says("with --id");
    folder.line("build orders.csv --event-id key -o x.ewi").fails(1).says("with --events");
    folder.line(&format!("{BUILD} --exclude time")).fails(1).says("only one of");
}

#[test]
fn rows_that_would_be_doubtful_as_profiles_are_plain_events() {
    let folder = Folder::new();
    folder.write("orders.csv", "user,time,a,b\n1,2026-01-01,\"x,y\",p\n1,2026-01-02,z,q\n");
    folder.line(&format!("{BUILD} --list a --list b --columns a,b")).says("2 events");
    folder.write("orders.csv", "user,time,n\nann,2026-01-01,1\ntotal,2026-01-02,7\n");
    folder.line(BUILD).says("2 events");
    folder.write("orders.csv", "user,time,n\nann,2026-01-01,1\nbo,2026-01-02,7\nTotal,,8\n");
    folder.line(BUILD).says("2 events").says("left out the last row");
}

#[test]
fn a_log_can_start_empty() {
    let folder = Folder::new();
    folder.write("orders.csv", "user,time,event,amount\n");
    folder.line(BUILD).says("0 events");
    assert_eq!(fact(&folder, "shop.ewi", "first_event"), Value::Null);
    folder.write("full.csv", ORDERS);
    folder.line("update shop.ewi full.csv --events time").says("added 4 events");
    folder.line("update shop.ewi orders.csv --events time").says("added 0 events");
    folder.line("verify shop.ewi").shows("");
}

#[test]
fn a_later_zone_moves_no_days() {
    let folder = shop();
    folder.write("users.csv", "user,vip\n1,yes\n");
    folder.line("update shop.ewi users.csv --time-zone Asia/Tokyo").prints("");
    folder.write("late.csv", "user,time\n1,2026-03-05T08:00:00\n");
    folder.line("update shop.ewi late.csv --events time --time-zone Asia/Tokyo").prints("");
    folder.line("schema shop.ewi").shows("\"time_zone\": null");
    assert_eq!(fact(&folder, "shop.ewi", "last_event"), "2026-03-04T23:00:00Z");
}

#[test]
fn a_row_that_was_stored_stops_an_update_or_a_merge() {
    let folder = shop();
    // Its columns are in another order, and its amounts are of another kind.
    let again =
        "user,amount,time,event\n1,20.5,2026-03-01T10:05:00,buy\n2,5.0,2026-03-02 09:00,Buy\n";
    folder.write("again.csv", again);
    let before = folder.read("shop.ewi");
    let update = "update shop.ewi again.csv --events time";
    folder.line(update).fails(1).says("again.csv, line 3:").says("--repeats skip");
    assert_eq!(folder.read("shop.ewi"), before);

    let merge = "merge shop.ewi shop.ewi -o both.ewi";
    folder.line(merge).fails(1).says("4 of the events").says("--repeats keep|skip");
    for (choice, events) in [("keep", 8), ("skip", 4)] {
        folder.line(&format!("{merge} --repeats {choice}")).prints("");
        assert_eq!(fact(&folder, "both.ewi", "events"), events);
    }
    folder.line(&format!("{update} --repeats skip")).says("added 1 event ").says("1 repeat");
    folder.line(&format!("{update} --repeats keep")).says("added 2 events");
}

#[test]
fn a_column_that_the_log_lacks_hides_no_repeat() {
    let update = "update shop.ewi orders.csv --events time";
    for (column, line) in [("event", "line 2:"), ("amount", "line 3:")] {
        let folder = shop();
        folder.run(&["drop", "shop.ewi", column]).prints("");
        folder.line(update).fails(1).says("orders.csv, line 2:");
        let skip = format!("{update} --repeats skip");
        folder.line(&skip).fails(1).says(line).says(&format!("`{column}`")).says("--exclude");
        folder.line(&format!("{skip} --exclude {column}")).says("added 0 events");
        folder.line(&format!("{update} --repeats keep")).says("added 4 events");
    }
    let folder = shop();
    folder.write("orders.csv", "user,time,event,page\n1,2026-03-01T10:00:00,scroll,home\n");
    folder.line(update).says("added 1 event");
}

#[test]
fn events_are_not_taken_for_profiles_whatever_columns_were_left_out() {
    let folder = shop();
    folder.write("next.csv", "user,time,event,amount\n1,2026-04-01T10:00:00,buy,7\n");
    folder.write("users.csv", "user,time,vip\n1,2026-01-01,yes\n");
    for choice in ["", "--columns event", "--exclude amount"] {
        folder.line(&format!("{BUILD} {choice}")).prints("");
        folder.line("update shop.ewi next.csv").fails(1).says("add --events");
        folder.line("update shop.ewi users.csv").says("updated 1 profile");
        folder
            .line("update shop.ewi next.csv --columns event,time,amount")
            .says("updated 1 profile");
    }
}

#[test]
fn refusals_speak_of_events() {
    let folder = shop();
    folder.line("update shop.ewi orders.csv --events time --replace").fails(2).says("--replace");
    folder
        .run(&["delete", "shop.ewi", "--events-where", "event LIKE 'x%'"])
        .fails(1)
        .says("no event has");
    folder.write(
        "orders.csv",
        format!("user,time,n\n{}", "1,2026-01-01,9.14285714285714285\n".repeat(20)),
    );
    folder.line("stats orders.csv --id user --events time SUM(n)").fails(1).says("floats (--type");
    folder.write("users.csv", "user,vip\n1,yes\n");
    folder.line("build users.csv --id user -o users.ewi").prints("");
    for command in ["count users.ewi DID(*)", "trend users.ewi --step day"] {
        folder.line(command).fails(1).says("--events");
    }
}

#[test]
fn skipping_repeats_holds_an_event_as_often_as_any_load_has_it() {
    let (folder, mut state) = (Folder::new(), 7_u64);
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % bound
    };
    let mut most = BTreeMap::<String, u64>::new();
    for load in 0..4 {
        let (mut text, mut counts) = ("user,time,n,tags\n".to_owned(), BTreeMap::new());
        for _ in 0..80 {
            let n = ["", "0", "5"][below(3) as usize];
            let tags = ["", "a", "a|b"][below(3) as usize];
            let row = format!("{},2026-01-0{},{n},{tags}\n", below(3), 1 + below(3));
            text += &row;
            *counts.entry(row).or_insert(0) += 1;
        }
        for (row, count) in counts {
            let held = most.entry(row).or_default();
            *held = count.max(*held);
        }
        folder.write("orders.csv", text);
        folder.line(&format!("{BUILD}{load} --list tags")).prints("");
        match load {
            0 => folder.line(&format!("{BUILD} --list tags")),
            _ => folder.line("update shop.ewi orders.csv --events time --repeats skip"),
        }
        .prints("");
        assert_eq!(fact(&folder, "shop.ewi", "events"), most.values().sum::<u64>());
    }
    folder
        .line("merge shop.ewi2 shop.ewi0 shop.ewi3 shop.ewi1 --repeats skip -o all.ewi")
        .prints("");
    assert_eq!(fact(&folder, "all.ewi", "events"), most.values().sum::<u64>());
}

#[test]
fn an_event_with_an_id_counts_once() {
    let folder = Folder::new();
    let rows = "user,time,key\n1,2026-01-05,aB\n1,2026-01-05,Ab\n2,2026-01-02,c\n1,2026-01-05,aB\n";
    folder.write("orders.csv", rows);
    folder.line(&format!("{BUILD} --event-id key")).says("3 events");
    folder.line("update shop.ewi orders.csv --events time").says("added 0 events");
    folder.line("merge shop.ewi shop.ewi -o both.ewi").prints("");
    assert_eq!(fact(&folder, "both.ewi", "events"), 3);

    folder.write("fix.csv", "user,time,key\n3,2026-01-09,d\n2,2026-02-02,c\n2,2026-01-20,c\n");
    let update = "update shop.ewi fix.csv --events time";
    folder.line(update).fails(1).says("fix.csv, line 3: the event id `c`").says("--last-wins");
    folder.line(&format!("{update} --last-wins")).says("added 1 event");
    assert_eq!(fact(&folder, "shop.ewi", "first_event"), "2026-01-05");
    assert_eq!(fact(&folder, "shop.ewi", "last_event"), "2026-01-20");
    folder.line("merge shop.ewi both.ewi -o x.ewi").fails(1).says("both.ewi").says("--last-wins");
}

#[test]
fn a_schema_fixes_the_attributes_and_the_log() {
    let folder = shop();
    folder.write("only.json", folder.line("schema shop.ewi").shows("\"time\": \"time\"").stdout);
    folder.line("build orders.csv --schema only.json -o only.ewi").says("4 events");

    folder.write("users.csv", "user,vip\n1,yes\n");
    folder.line("update shop.ewi users.csv").prints("");
    let schema = folder.line("schema shop.ewi").stdout;
    folder.write("both.json", &schema);
    folder.line("build orders.csv --schema both.json -o a.ewi").fails(1).says("--events");
    folder.line("build orders.csv --schema both.json --events time -o a.ewi").prints("");
    folder.line("build users.csv --schema both.json -o b.ewi").prints("");
    folder.line("merge a.ewi b.ewi -o c.ewi").prints("");
    folder.line("update a.ewi users.csv").prints("");
    folder.line("update b.ewi orders.csv --events time").prints("");
    for index in ["a.ewi", "b.ewi", "c.ewi"] {
        folder.run(&["schema", index]).prints(&schema);
        assert_eq!(fact(&folder, index, "events"), 4);
        folder.write("more.csv", "user,time,amount\n1,2026-04-01,1.5\n");
        folder.run(&["update", index, "more.csv", "--events", "time"]).fails(1).says("kind int");
        folder.write("more.csv", "user,time,vip\n1,2026-04-01,yes\n");
        folder.run(&["update", index, "more.csv", "--events", "time"]).fails(1).says("no column");
    }

    folder.write("none.json", r#"{"id": {"name": "user"}}"#);
    folder.line(&format!("{BUILD} --schema none.json")).fails(1).says("has no events");
    folder.write("bad.json", r#"{"events": {"time": "at", "columns": [{"name": "at"}]}}"#);
    folder.line(&format!("{BUILD} --schema bad.json")).fails(1).says("one date or time");
}

#[test]
fn counts_since_1970_are_times_in_every_unit() {
    let folder = Folder::new();
    for zeros in ["", ".0", "000", "000000", "000000000"] {
        let build = |last: &str| {
            folder.write("orders.csv", format!("user,time\n1,315532800{zeros}\n1,{last}{zeros}\n"));
            folder.line(&format!("{BUILD} --type time=time --time-zone Asia/Tokyo"))
        };
        build("4133980799").prints("");
        let span = "MIN(time) = 1980-01-01T00:00:00Z AND MAX(time) = 2100-12-31T23:59:59Z";
        folder.run(&["count", "shop.ewi", span]).prints("1\n");
        build("4133980800").fails(1).says("line 3");
    }
}

/// Past 2^18 different texts, a cell is only compared with the one above it.
#[test]
fn a_long_log_in_order_of_time_keeps_every_time() {
    const SECONDS: u64 = 330_000;
    let (folder, mut text) = (Folder::new(), "user,time\n".to_owned());
    for second in 1_767_225_600..1_767_225_600 + SECONDS {
        text += &format!("1,{second}\n2,{second}\n");
    }
    folder.write("orders.csv", text + "3,1767225600\n");
    folder.line(&format!("{BUILD} --type time=time")).prints("");
    folder.run(&["ids", "shop.ewi", &format!("DISTINCT(time) = {SECONDS}")]).prints("1\n2\n");
    folder.line("ids shop.ewi 'MAX(time) = 2026-01-01T00:00:00Z'").prints("3\n");
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_has_the_same_events_as_csv() {
    let folder = shop();
    folder.line("rows orders.csv --row-numbers -o orders.parquet").prints("");
    let update = "update shop.ewi orders.parquet";
    folder.line(&format!("{update} --events time --exclude id")).fails(1).says("3 later rows");
    let build = "build orders.parquet --id user -o x.ewi --events";
    folder.line(&format!("{build} amount")).fails(1).says("`20` in column `amount` is no date");
    folder.line(&format!("{build} time --event-id id")).says("4 events");
    folder.line("ids x.ewi 'SUM(amount) = 10'").prints("2\n");
}
