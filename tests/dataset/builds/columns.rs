//! A column's kind depends on all its cells, wherever they stand.

use ewah::Kind;
use ewah::ingest::Options;
use fastrand::Rng;

use super::{Squeeze, check_texts, pick, rounds};

/// Cells that bear on each other's reading.
pub const FAMILIES: [&[&str]; 11] = [
    &["0", "1", "true", "FALSE", "t", "f", "yes", "No", "NA", "N/A", "2"],
    &["1", "2", "-5", "007", "+3", "1.0", "1E5", "1e-3", "9223372036854775807", "NaN", "-1"],
    &["1.5", "2.25", "0.000000000001", "123456789012", "9007199254740993", "1.5e300", "3"],
    &["1,234", "1.234", "1,5", "2.5", "12", "1.234,5", "1,234.5", "192.168.100.200", "(1.50)"],
    &["01/02/2026", "03/03/2026", "13/01/2026", "01/13/2026", "2026-01-02", "01/02/2026 10:00"],
    &["01/02/03", "31/01/99", "01/31/99", "99/01/31", "13/01/2026", "05/06/2026"],
    &[
        "2026-01-02",
        "2026-01-02 00:00:00",
        "2026-01-02T10:00:00Z",
        "2026-01-02T10:00:00+02:00",
        "2026-01-02T10:00:00.1234567",
        "0000-00-00",
    ],
    &["2026-01-02", "1700000000", "1700000000000", "20260102", "45000", "45000.5", "01/13/2026"],
    &["Oslo", "oslo", " Oslo ", "Bergen", "NULL", "vip", "1"],
    &["a;b", "a,b", "b", "c|a", "[\"a\",\"b\"]", "{a,b}", "x (y, z)", "2026-01-02;2026-01-03"],
    &["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "unknown"],
];

/// Mostly two or three usual cells, so that the others are rare and decide.
pub fn column(rng: &mut Rng, rows: usize) -> Vec<&'static str> {
    let family = pick(rng, &FAMILIES);
    let usual = [pick(rng, family), pick(rng, family), family[0]];
    let usual = &usual[..rng.usize(1..=3)];
    let sides = pick(rng, &[8, 30]);
    let cell = |_| match rng.u8(..sides) {
        0 => pick(rng, &["", "NULL", "?", "-1", "x"]),
        1..8 => pick(rng, family),
        _ => pick(rng, usual),
    };
    (0..rows).map(cell).collect()
}

pub fn random_options(rng: &mut Rng, options: Options, name: &str) -> Options {
    let kinds =
        [Kind::Flag, Kind::Int, Kind::Decimal, Kind::Float, Kind::Date, Kind::Time, Kind::Exact];
    let options = match rng.u8(..12) {
        0..3 => options.kind(name, pick(rng, &kinds)),
        3 => options.list(name),
        4 => options.list(name).kind(name, Kind::Date),
        5 => options.tags(name),
        _ => options,
    };
    match rng.u8(..12) {
        0 => options.null("-1"),
        1 => options.time_zone("Europe/Oslo".parse().unwrap()),
        2 => options.date_format("%Y%m%d".parse().unwrap()),
        3 => options.decimal_comma(true),
        _ => options,
    }
}

pub fn quoted(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

/// A file of the ids from `first` on and the column `v`, in one of three formats.
pub fn file(rng: &mut Rng, first: usize, cells: &[&str]) -> String {
    let rows = (first..).zip(cells);
    if rng.u8(..4) > 0 {
        let mark = pick(rng, &[',', ',', ',', ';']);
        let rows = rows.map(|(id, cell)| format!("{id}{mark}{}\n", quoted(cell)));
        return format!("id{mark}v\n{}", String::from_iter(rows));
    }
    let record = |(id, cell): (usize, &&str)| match serde_json::from_str::<serde_json::Value>(cell)
    {
        _ if rng.u8(..10) == 0 && id > first => format!("{{\"id\":{id}}}\n"),
        Ok(_) if rng.u8(..5) > 0 => format!("{{\"id\":{id},\"v\":{cell}}}\n"),
        _ => format!("{{\"id\":{id},\"v\":{}}}\n", serde_json::Value::from(*cell)),
    };
    rows.map(record).collect()
}

#[test]
fn random_columns_read_as_in_one_index() {
    let mut outcomes = [0; 2];
    for seed in rounds(600) {
        let rng = &mut Rng::with_seed(seed);
        let rows = pick(rng, &[2, 3, 4, 6, 10, 25]);
        let cells = column(rng, rows);
        let each = rows.div_ceil(rng.usize(1..=3));
        let chunks = cells.chunks(each).enumerate();
        let texts = Vec::from_iter(chunks.map(|(number, cells)| file(rng, number * each, cells)));
        let options = random_options(rng, Options::new().id("id"), "v");
        outcomes[usize::from(check_texts(&texts, &options, Squeeze::random(rng)).is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

/// In each, neither of the last two cells changes the first's reading by itself, but together they do.
#[test]
fn cells_that_matter_only_together_are_found() {
    let cases: [(&[&str], _, Result<Kind, &str>); 8] = [
        (&["1.5", "123456789012", "0.000000000001"], None, Ok(Kind::Float)),
        (&["1.5", "123456789012", "0.000000000001"], Some(Kind::Decimal), Err("line 4")),
        (&["", "t", "f"], None, Ok(Kind::Flag)),
        (&["1", "NA", "yes"], None, Ok(Kind::Category)),
        (&["01/02/03", "31/01/98", "01/31/98"], None, Ok(Kind::Category)),
        (&["03/03/2026", "13/01/2026", "01/13/2026"], None, Ok(Kind::Category)),
        (&["2026-01-02", "1700000000", "1700000000000"], Some(Kind::Time), Err("line 4")),
        (&["1", "9007199254740993", "1.5e300"], None, Err("line 3")),
    ];
    for (cells, kind, expected) in cases {
        let text = format!(
            "id,v\n{}",
            String::from_iter((1..).zip(cells).map(|(id, it)| format!("{id},{it}\n")))
        );
        let options = kind.into_iter().fold(Options::new().id("id"), |it, kind| it.kind("v", kind));
        for squeeze in Squeeze::some() {
            match (check_texts(&[&text], &options, squeeze), expected) {
                (Ok(summary), Ok(kind)) => assert_eq!(summary.columns[0].kind, kind),
                (Err(error), Err(line)) => assert!(error.contains(line), "{error}"),
                (outcome, _) => panic!("{cells:?}: {outcome:?}"),
            }
        }
    }
}

#[test]
fn a_late_error_does_not_hide_an_earlier_pair() {
    // The semicolons change the rules, so the first file is heard again after the second.
    let texts = ["id,v\n1,1.5\n2,123456789012\n3,0.000000000001\n", "id;v\n4;2.5\n5;x\n"];
    for squeeze in Squeeze::some() {
        let outcome =
            check_texts(&texts, &Options::new().id("id").kind("v", Kind::Decimal), squeeze);
        assert!(outcome.unwrap_err().starts_with("file0, line 4"));
    }
}

#[test]
fn long_runs_are_grouped_and_their_last_cell_still_decides() {
    let row = |id: u64| {
        let (user, tags) = (id * 7919 % 9000, ["a", "a;b", "", "c;d;e"][id as usize % 4]);
        format!(
            "u{user},{},{}.{},{tags},2026-01-02T10:00:{:02}Z\n",
            id * 31,
            id % 977,
            id % 7,
            id % 60
        )
    };
    let text = format!(
        "id,code,spend,tags,seen\n{}u1,007,1e-9,z,2026-01-03\n",
        String::from_iter((0..12_000).map(row))
    );
    let options = Options::new().id("id").tags("tags").last_wins(true);
    for (parts, bytes) in [(3, 0), (70, 60_000)] {
        let summary =
            check_texts(&[&text], &options, Squeeze { parts, rows_a_run: 2500, bytes }).unwrap();
        let kinds = Vec::from_iter(summary.columns.iter().map(|column| column.kind));
        assert_eq!(kinds, [Kind::Category, Kind::Decimal, Kind::Category, Kind::Time]);
        assert!(summary.warnings[0].to_string().contains("line 12002"));
    }
}
