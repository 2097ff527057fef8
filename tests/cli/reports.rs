//! `funnel`, `retention`, `trend` and `events`.

use crate::Folder;

const LOG: &str = "\
user,time,event,amount
bob,2026-03-02T10:00:00Z,view,
ann,2026-03-02T09:30:00Z,buy,19.99
ann,2026-03-02T09:00:00Z,view,
cy,2026-03-03T23:30:00Z,view,
bob,2026-03-05T10:00:00Z,buy,5.01
cy,2026-03-05T08:00:00Z,=cmd,
";

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("log.csv", LOG);
    folder.write("users.csv", "user,city\nann,Oslo\nbob,Oslo\ndee,Lima\n");
    folder.line("build log.csv --id user --events time -o shop.ewi").prints("");
    folder.line("update shop.ewi users.csv").prints("");
    folder
}

#[test]
fn a_funnel_has_a_line_for_each_step() {
    let folder = shop();
    let funnel =
        |rest| folder.line(&format!("funnel shop.ewi 'event = view' 'event = buy' {rest}"));
    funnel("--within 30m").prints("1\t3\n2\t1\n");
    funnel("--within 1799s").prints("1\t3\n2\t0\n");
    funnel("--within 72h --where 'city = Oslo' --csv").prints("step,profiles\n1,2\n2,2\n");
    funnel("--within 1d --group city").prints("Oslo\t1\t2\nOslo\t2\t1\n\t1\t1\n\t2\t0\n");
    funnel("--within 1d --group city --json").shows("{\"city\":null,\"step\":1,\"profiles\":1}\n");
    funnel("--within 3d --group 'COUNT(event = buy)'")
        .prints("1\t1\t2\n1\t2\t2\n0\t1\t1\n0\t2\t0\n");
    for window in ["7", "1w", "d", "999999999999999999d"] {
        folder
            .line(&format!("funnel shop.ewi '*' '*' --within {window}"))
            .fails(2)
            .says("such as 30m");
    }
}

#[test]
fn retention_leaves_the_future_empty() {
    let folder = shop();
    folder
        .line("retention shop.ewi --step day")
        .prints("2026-03-02\t2\t0\t0\t1\n2026-03-03\t1\t0\t1\t\n");
    folder
        .line("retention shop.ewi --step month --start 'event = buy' --periods 2 --csv")
        .prints("cohort,size,period_1,period_2\n2026-03,2,,\n");
    folder
        .line("retention shop.ewi --step day --return 'event = buy' --where 'user = cy' --json")
        .prints("{\"cohort\":\"2026-03-03\",\"size\":1,\"period_1\":0,\"period_2\":0}\n");
}

#[test]
fn a_trend_has_no_gaps() {
    let folder = shop();
    folder
        .line("trend shop.ewi 'event = buy' --step day --sum amount")
        .prints("2026-03-02\t1\t1\t19.99\n2026-03-03\t0\t0\t0.00\n2026-03-04\t0\t0\t0.00\n2026-03-05\t1\t1\t5.01\n");
    folder.write("ids", "cy\n");
    folder
        .line("trend shop.ewi --step day --ids ids --time-zone Europe/Oslo")
        .prints("2026-03-04\t1\t1\n2026-03-05\t1\t1\n");
    folder
        .line("trend log.csv --id user --events time --step week --sum amount --csv")
        .prints("period,profiles,events,sum_amount\n2026-03-02,3,6,25.00\n");
    folder
        .line("trend shop.ewi 'time IN LAST 2 DAYS' --as-of 2026-03-06 --step year")
        .prints("2026\t2\t2\n");
}

#[test]
fn events_are_written_as_rows_are() {
    let folder = shop();
    folder
        .line("events shop.ewi --where 'user = ann'")
        .prints("user,time,event,amount\nann,2026-03-02T09:00:00Z,view,\nann,2026-03-02T09:30:00Z,buy,19.99\n");
    let last = "events shop.ewi --where 'user = cy' --select event --offset 1 --limit 1";
    folder.line(last).prints("user,event\ncy,'=cmd\n");
    folder.line(&format!("{last} --raw")).prints("user,event\ncy,=cmd\n");
    folder.line(&format!("{last} --json")).prints("{\"user\":\"cy\",\"event\":\"=cmd\"}\n");
    folder.line("events shop.ewi --where 'user = dee' --select event").prints("user,event\n");
    folder.line("events shop.ewi 'event = buy' -o buys.parquet").prints("");
    folder
        .line("trend buys.parquet --id user --events time --step month --sum amount")
        .prints("2026-03\t2\t2\t25.00\n");
}

#[test]
fn arguments_are_about_events() {
    let folder = shop();
    for command in [
        "funnel shop.ewi --within 1d '*'",
        "retention shop.ewi --step day --start",
        "trend shop.ewi --step day",
        "events shop.ewi",
    ] {
        folder
            .line(&format!("{command} 'event = veiw'"))
            .shows("")
            .says("no event has")
            .says("view");
        folder.line(&format!("{command} 'city = Oslo'")).fails(1).says("only --where");
        folder
            .line(&format!("{} '*'", command.replace("shop", "people")))
            .fails(1)
            .says("no events");
    }
}
