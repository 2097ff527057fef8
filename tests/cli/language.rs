//! `--as-of`, the orders of a listing, and `@bucket` on row numbers.

use crate::Folder;

#[test]
fn every_command_with_a_query_takes_as_of() {
    let folder = Folder::new();
    folder.write("log.csv", "id,seen,n\n1,2026-03-01T23:30Z,5\n2,2026-02-01T12:00Z,7\n");
    folder.line("build log.csv --id id -o log.ewi").prints("");
    let run = |command: &str, more: &str| {
        folder.line(&format!("{command} --where 'seen IN LAST 1 DAY' --as-of 2026-03-01 {more}"))
    };
    run("count log.ewi", "").prints("1\n");
    run("count log.ewi", "--time-zone Europe/Oslo").prints("0\n");
    run("ids log.csv", "--id id").prints("1\n");
    run("facet log.ewi n", "").prints("5\t1\n");
    run("stats log.ewi n", "").shows("sum\t5\n");
    run("overlap log.ewi '*'", "").shows("both\t1\n");
    run("explain log.ewi", "").shows("1  seen IN LAST 1 DAY");
    run("tag log.ewi recent", "").says("has 1 member");
    run("delete log.ewi", "").says("deleted 1 profile");
    folder.line("count log.ewi --as-of yesterday").fails(2);
}

#[test]
fn listings_ascend_and_follow_ids() {
    let folder = Folder::new();
    folder.line("ids people.ewi --by age --ascending").prints("40\n30\n10\n20\n");
    folder.line("ids people.ewi --by @id").prints("10\n20\n30\n40\n");
    folder
        .line("rows people.ewi --by id --after 15 --limit 1 --select hair")
        .prints("id,hair\n20,short\n");
    folder.line("ids people.ewi --ascending").fails(2).says("--by");
}

#[test]
fn row_numbers_are_not_bucketed_in_place_of_an_id_column() {
    let folder = Folder::new();
    assert_ne!(folder.line("count people.csv '@bucket(a) < 50'").says("--id").status, Some(0));
    folder.line("count people.csv '@bucket(a) < 100' --row-numbers").prints("4\n");
}
