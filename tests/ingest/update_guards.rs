//! Updates that would lose or ignore data, and updates of merged indexes.

use ewah::index::MergeOptions;
use ewah::ingest::{Options, Reader};
use ewah::{Source, TagIndex};

use crate::{ids, read, try_append, try_update, values};

fn by_id() -> Options {
    Options::new().id("id")
}

#[test]
fn a_list_of_dates_loses_items_only_when_told_to() {
    let (index, _) = read("id,day\n1,2026-03-01\n1,2026-03-02\n2,2026-03-01", &by_id().list("day"));
    for (rows, lost) in [("1,2026-03-03", 2), ("1,2026-03-02", 1), ("2,", 1)] {
        let csv = format!("id,day\n{rows}");
        let message =
            try_update(&index, &csv, &Options::new()).unwrap_err().message_in(crate::FLAGS);
        assert!(message.contains("--append") && message.contains("--replace"), "{message}");
        let source = [Source::reader("new.csv", csv.as_bytes())];
        let (_, summary) = Reader::new(&Options::new()).replace(&index, source).unwrap();
        assert_eq!(summary.columns[0].items_removed, lost);
    }
    let superset = "id,day\n2,2026-03-01;2026-03-05\n3,2026-03-05";
    let (new, _) = try_update(&index, superset, &Options::new()).unwrap();
    assert_eq!(ids(&new, "day = 2026-03-05"), "2 3");
}

#[test]
fn the_summary_counts_what_was_cleared_and_replaced() {
    let (index, _) = read("id,age,city\n1,30,Oslo\n2,40,Rome\n3,,Rome", &by_id());
    let csv = "id,age,city\n1,30,\n2,41,\n3,50,Oslo\n4,,";
    let (_, summary) = try_update(&index, csv, &Options::new()).unwrap();
    let counts = Vec::from_iter(summary.columns.iter().map(|it| (it.cleared, it.replaced)));
    assert_eq!(counts, [(0, 1), (2, 1)]);
}

#[test]
fn an_update_names_the_columns_that_it_leaves_out() {
    let csv = "id,spend,segment\n1,5,a";
    for options in [by_id().columns(["spend"]), by_id().exclude(["segment"])] {
        let (index, _) = read(csv, &options);
        let error = try_update(&index, "id,segment\n1,b", &Options::new()).unwrap_err();
        assert!(error.to_string().contains("`segment`"), "{error}");
        assert_eq!(
            try_update(&index, csv, &Options::new()).unwrap().1.skipped_columns,
            ["segment"]
        );
        assert_eq!(try_update(&index, "id\n2", &Options::new()).unwrap().0.len(), 2);

        let chosen = Options::new().columns(["segment"]);
        let (new, _) = try_update(&index, "id,spend,segment\n1,6,b", &chosen).unwrap();
        assert_eq!(ids(&new, "spend = 5 AND segment = b"), "1");
        let (newer, _) = try_update(&new, "id,spend\n1,7", &Options::new()).unwrap();
        assert_eq!(ids(&newer, "spend = 7"), "1");
    }
}

#[test]
fn an_encoding_holds_for_one_run() {
    let gbk = by_id().encoding("gbk".parse().unwrap());
    let (index, _) = read(b"id,sex\n1,\xc5\xae", &gbk);
    let (new, summary) = try_update(&index, "id,sex\n2,é\n3,女", &Options::new()).unwrap();
    assert_eq!((values(&new, 2, "sex"), ids(&new, "sex = 女")), ("é".into(), "1 3".into()));
    assert_eq!(summary.warnings, []);
    let error = try_update(&index, b"id,sex\n2,\xc5\xae\xc4\xd0", &Options::new()).unwrap_err();
    assert!(error.message_in(crate::FLAGS).contains("--encoding"), "{error}");
}

#[test]
fn each_column_of_a_merge_keeps_its_own_options() {
    let profiles = by_id().null("?").tags("likes").list_separator("/");
    let (profiles, _) = read("id,age,likes\n1,?,a;b/c", &profiles);
    let activity = Options::new().id("user").list("day").date_format("%d.%m.%y".parse().unwrap());
    let activity = activity.delimiter(";".parse().unwrap()).last_wins(true);
    let (activity, _) = read("user;day;page\n1;01.03.26;x", &activity);
    for parts in [[&profiles, &activity], [&activity, &profiles]] {
        let merged = TagIndex::merge_with(parts, &MergeOptions::stored_in(parts).unwrap()).unwrap();
        let day = "user;day;page\n1;02.03.26;y\n1;03.03.26;?";
        let (merged, _) = try_append(&merged, day, &Options::new()).unwrap();
        let (merged, _) = try_update(&merged, "id,age,likes\n2,?,d;e", &Options::new()).unwrap();
        assert_eq!(values(&merged, 1, "day"), "2026-03-01/2026-03-02/2026-03-03");
        assert_eq!([values(&merged, 1, "page"), values(&merged, 2, "likes")], ["?", "d;e"]);
        assert_eq!(ids(&merged, "age IS NULL"), "1 2");
    }
}

#[test]
fn a_merge_keeps_the_first_parts_options_and_asks_which_id_is_meant() {
    let (log, _) = read("id,t\n1,a\n1,none\n1,b", &by_id().list("t").null("none"));
    let both = "id,user,x\n100,1,7";
    let (other, _) = read(both, &Options::new().id("user").exclude(["id"]));
    let parts = [&log, &other];
    let merged = TagIndex::merge_with(parts, &MergeOptions::stored_in(parts).unwrap()).unwrap();
    let (merged, _) = try_append(&merged, "id,t\n1,none", &Options::new()).unwrap();
    assert_eq!(values(&merged, 1, "t"), "a/b");
    assert!(
        try_update(&merged, both, &Options::new())
            .unwrap_err()
            .message_in(crate::FLAGS)
            .contains("--id")
    );
    assert_eq!(try_update(&merged, both, &Options::new().id("user")).unwrap().0.len(), 1);
}
