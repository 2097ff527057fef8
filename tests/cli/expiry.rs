//! `delete`, `drop` and `rename` on an index with events.

use crate::Folder;

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("log.csv", "id,time,hair,zip\n10,2026-03-01,wet,101\n20,2026-03-02,dry,102\n");
    folder.line("update people.ewi log.csv --events time --type zip=category").prints("");
    folder
}

#[test]
fn expiry_keeps_the_profiles_and_has_the_guards_of_delete() {
    let folder = shop();
    let before = folder.read("people.ewi");
    let expire = |rest| folder.line(&format!("delete people.ewi --events-where {rest}"));
    expire("'hair != wte'").fails(1).says("no event has `hair` = `wte`");
    expire("'time > 2026-01-01'").fails(1).says("every event");
    expire("'hair = wet' --where programmer").fails(2);
    expire("'hair = wet' --dry-run").prints("").says("deleted 1 event, leaving 1 event");
    assert!(folder.read("people.ewi") == before);
    expire("'*'").prints("").says("deleted 2 events, leaving 0 events");
    folder.line("count people.ewi").prints("4\n");
}

#[test]
fn the_events_columns_are_dropped_and_renamed_with_their_options() {
    let folder = shop();
    folder.line("drop people.ewi hair").says("also names a column of the events");
    folder.line("drop people.ewi hair").prints("");
    folder.line("drop people.ewi time").fails(1).says("renamed but not dropped");
    folder.line("rename people.ewi time day").prints("");
    folder.line("rename people.ewi zip code").prints("");
    folder.write("more.csv", "id,day,code\n10,2026-03-03,103\n");
    folder.line("update people.ewi more.csv --events day").prints("");
    folder.line("delete people.ewi --events-where 'code = 103'").says("leaving 2 events");
    folder.line("verify people.ewi").shows("ok");
}

#[test]
fn a_renamed_event_id_still_tells_what_was_sent_twice() {
    let folder = Folder::new();
    folder.write("log.csv", "id,time,order\n10,2026-03-01,a\n");
    folder.line("update people.ewi log.csv --events time --event-id order").prints("");
    folder.line("rename people.ewi order receipt").prints("");
    folder.write("more.csv", "id,time,receipt\n10,2026-03-01,a\n10,2026-03-01,b\n");
    folder.line("update people.ewi more.csv --events time").prints("");
    folder.line("delete people.ewi --events-where '*'").says("deleted 2 events");
}
