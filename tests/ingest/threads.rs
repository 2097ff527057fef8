//! The index, the warnings and the error do not depend on the number of threads.

use std::fmt::Write;

use ewah::ingest::Options;
use ewah::{TagIndex, Threads};

use super::{ids, try_read, warnings};

/// Enough for more than one round of blocks.
const ROWS: usize = 70_000;

/// Reads on one thread and on several, checks that they agree, and returns the outcome.
#[track_caller]
fn outcome(csv: impl AsRef<[u8]>) -> Result<(TagIndex, Vec<String>), String> {
    let options = Options::new().id("id").tags("tags");
    let [one, many] = [1, 5].map(|count| {
        let threads = Threads::new(count.try_into().unwrap()).unwrap();
        threads.run(|| try_read(&csv, &options)).map_err(|error| error.to_string())
    });
    assert_eq!(one.as_ref().err(), many.as_ref().err());
    let ((one, summary), (many, same)) = (one?, many?);
    assert!(one.as_bytes() == many.as_bytes());
    assert_eq!(summary, same);
    Ok((one, warnings(&summary)))
}

/// Row `n` has id `n`, unless `replaced` has another text for it.
fn table(note: &str, line_end: &str, replaced: &[(usize, &str)]) -> String {
    let mut csv = format!("id,city,age,tags,note{line_end}");
    for n in 1..=ROWS {
        match replaced.iter().find(|(row, _)| *row == n) {
            Some((_, text)) => csv.push_str(text),
            None => {
                let (city, age) = (n.trailing_zeros(), n % 60);
                write!(csv, "{n},城{city},{age},t{}|u,\"{note}{n:050}\"", n % 7).unwrap();
            }
        }
        csv.push_str(line_end);
    }
    csv
}

#[test]
fn blocks_may_be_cut_anywhere() {
    // The second note's lines look like records, and most cuts fall among them.
    for (note, lines_each, line_end) in
        [("", 1, "\r\n"), ("\n1,a,2,b,c\n1,a,2,b,c\n", 4, "\n"), ("", 1, "\r")]
    {
        let long = format!("9,城0,9,u,\"{}\"", "x".repeat(600_000));
        let replaced = [(9, &*long), (60_000, ",,,,"), (65_000, "65000,城3,old,u,")];
        let (index, warnings) = outcome(table(note, line_end, &replaced).trim_end()).unwrap();
        let count = |query| index.select(query).unwrap().count() as usize;
        assert_eq!(count("u"), ROWS - 1);
        for zeros in [0, 3, 9] {
            let expected = (1..=ROWS).filter(|n| n.trailing_zeros() == zeros).count();
            assert_eq!(
                index.select(format!("city = '城{zeros}'")).unwrap().count(),
                expected as u64
            );
        }
        let lines =
            [(60_000, 1), (65_000, 2)].map(|(n, short)| 2 + short + (n - 1 - short) * lines_each);
        for (warning, line) in warnings.iter().zip(lines) {
            assert!(warning.contains(&format!("line {line}")), "{warning} is not on {line}");
        }
        assert_eq!(warnings.len(), 2);
    }
}

#[test]
fn of_several_faults_the_same_is_reported() {
    let (ragged, no_id, bad_list) = ("1,2", ",a,1,u,", "0,a,1,[[1]],");
    for (first, second, line) in [
        (ragged, ragged, 20_001),
        (no_id, bad_list, 20_001),
        (bad_list, no_id, 20_001),
        ("1,城0,1,u,\"a\"b", ragged, 20_001),
        // Conflicts come in the order of the columns.
        ("1,城0,2,u,", "2,other,2,u,", 40_001),
    ] {
        let error = outcome(table("", "\n", &[(20_000, first), (40_000, second)])).unwrap_err();
        assert!(error.starts_with(&format!("data.csv, line {line}")), "{error}");
    }
    let mut csv = table("", "\n", &[(60_000, "#")]).into_bytes();
    csv.iter_mut().filter(|byte| **byte == b'#').for_each(|byte| *byte = 0xff);
    assert!(outcome(csv).unwrap_err().starts_with("data.csv, line 60001"));
}

#[test]
fn many_ids_and_tags_in_no_order_keep_their_rows() {
    const USERS: usize = 20_011;
    for prefix in ["", "user-"] {
        let row = |n: usize| format!("{prefix}{},t{}|all\n", n * 7919 % USERS, n % (2 * USERS));
        let rows: String = (0..3 * USERS).map(row).collect();
        let (index, _) = outcome(format!("id,tags\n{rows}")).unwrap();
        assert_eq!(index.select("all").unwrap().count(), USERS as u64);
        for n in (0..2 * USERS).step_by(97) {
            assert_eq!(ids(&index, format!("t{n}")), format!("{prefix}{}", n * 7919 % USERS));
        }
    }
}
