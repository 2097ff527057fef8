//! A last row that sums up the others.

use ewah::Source;
use ewah::ingest::{LastRow, Options, Reader};

use crate::{assert_stops, case, ids, read, warnings};

fn with_and_without_id() -> [Options; 2] {
    [Options::new(), Options::new().id("id")]
}

#[test]
fn a_row_of_sums_is_left_out() {
    for options in with_and_without_id() {
        let (index, summary) = read(case("totals.csv"), &options);
        assert_eq!((index.len(), summary.rows), (3, 3));
        assert_eq!(index.select("*").unwrap().sum("spend").unwrap().to_string(), "45");
    }
    for (rows, total) in [
        ("1;a;0.1;2\n2;b;0.2;3", "TOTAL:;;0.3;5"),
        ("1;a;1.000,50;2\n2;b;2,25;NA", ";Summe;1.002,75;2"),
        ("1;a;$1,000.50;2\n2;b;$2.25;-2", "Grand Total;-;$1,002.75;0"),
        ("1;a;5;2\n2;b;6;3", "合计;;;5"),
    ] {
        for options in with_and_without_id() {
            let (index, summary) = read(format!("id;c;x;y\n{rows}\n{total}\n\n"), &options);
            assert_eq!(ids(&index, "*"), "1 2", "{total}");
            assert!(warnings(&summary)[0].contains("line 4: left out the last row"), "{total}");
        }
    }
}

#[test]
fn a_label_without_the_sums_asks_what_the_row_is() {
    for total in ["Total,,46", "Total,3,45", "Total,,", "Total,,45%"] {
        let csv = format!("id,city,spend\n1,Oslo,15\n2,Rome,30\n{total}");
        for options in with_and_without_id() {
            assert_stops(&csv, &options, 4, "--last-row keep or --last-row skip");
            assert_eq!(read(&csv, &options.clone().last_row(LastRow::Keep)).0.len(), 3);
            assert_eq!(read(&csv, &options.last_row(LastRow::Skip)).0.len(), 2);
        }
    }
}

#[test]
fn a_profile_that_is_named_total_stays() {
    for csv in ["brand,city\nEsso,Oslo\nTotal,Paris", "word\ntotem\ntotal", "a,b\nTotal,1\nx,1"] {
        assert_eq!(read(csv, &Options::new()).0.len(), 2, "{csv}");
    }
}

#[test]
fn each_source_has_its_own_total_wherever_its_blocks_end() {
    for rows in [1, 4095, 4096] {
        let csv = format!("k,x\n{}Total,{rows}\n", "Total,1\n".repeat(rows));
        let record = |x| format!("{{\"k\":\"Total\",\"x\":{x}.0}}\n");
        let json = record(1).repeat(rows) + &record(rows);
        let sources = [&json, &csv, &json].map(|text| Source::reader("data", text.as_bytes()));
        let (index, _) = Reader::new(&Options::new()).read(sources).unwrap();
        assert_eq!(index.select("x = 1").unwrap().count(), index.len());
        assert_eq!(index.len(), 3 * rows as u64);
    }
}

#[test]
fn a_longer_label_counts_if_the_sums_agree() {
    for label in ["Grand Totals (2 records)", "Total: Account", "Total spend"] {
        assert_eq!(read(format!("id,x\n1,10\n2,30\n{label},40"), &Options::new()).0.len(), 2);
    }
    assert_eq!(read("film,year\nAlien,1979\nTotal Recall,1990", &Options::new()).0.len(), 2);
    assert_stops("id,x,y\n1,10,2\nTotal,-,-", &Options::new(), 3, "--last-row");
}

#[test]
fn totals_among_the_rows_stop_the_build() {
    for rest in ["Average,20", "Exported today,", "id,x\n3,5"] {
        let csv = format!("id,x\n1,10\n2,30\nTotal,40\n{rest}");
        for options in with_and_without_id() {
            assert_stops(&csv, &options, 4, "--last-row keep");
            assert_eq!(read(&csv, &options.last_row(LastRow::Keep)).0.len(), 4);
        }
    }
}
