//! Lines of any bytes.

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ewah::bulk::Stage;

use super::*;

/// Empty, short and long lines, with blanks and bytes that are not UTF-8.
fn lines(case: &Case, random: &mut Rng) -> Vec<Vec<u8>> {
    let spell = |draw: u64| match draw % 1000 {
        _ if draw == 0 => Vec::new(),
        7 => format!("{draw:=>7000}").into_bytes(),
        8..200 => format!(" {} \t{draw} x", draw % 13).into_bytes(),
        200..400 => [&b"\xff\r\xc3 "[..], draw.to_string().as_bytes()].concat(),
        _ => draw.to_string().into_bytes(),
    };
    case.draws(random).into_iter().map(spell).collect()
}

fn two_files(case: &Case) -> Folder {
    let mut random = Rng::with_seed(case.seed);
    Folder::with(&lines(case, &mut random), &lines(case, &mut random))
}

/// Checks a property whose job is sometimes small enough for memory, and sometimes split twice.
macro_rules! check_levels {
    ($tests:expr, $property:expr) => {{
        static LEVELS_SEEN: AtomicU32 = AtomicU32::new(0);
        fn property(case: Case) {
            let summary: Summary = $property(case);
            LEVELS_SEEN.fetch_or(1 << summary.spill_levels.min(2), Relaxed);
        }
        check($tests, property as fn(_));
        assert_eq!(LEVELS_SEEN.load(Relaxed) & 0b101, 0b101);
    }};
}

#[test]
fn top_agrees_with_sort_and_uniq() {
    check_levels!(16, |case: Case| {
        let folder = two_files(&case);
        let (k, files) =
            ([0, 1, 10, 5000][case.seed as usize % 4], [folder.path("a"), folder.path("b")]);
        let (script, (top, summary)) = match case.min {
            1 => (
                "cat a b | sed -n 's/^[ \t]*[^ \t]\\{1,\\}[ \t]\\{1,\\}\\([^ \t]\\{1,\\}\\).*/\\1/p'",
                case.run(|job| job.top_fields(files, 2.try_into().unwrap(), k)),
            ),
            _ => ("cat a b", case.run(|job| job.top(files, k))),
        };
        let counted = folder.shell(&format!("{script} | sort | uniq -c | sort -s -k1,1nr"));
        let counted = Vec::from_iter(counted.iter().map(|line| split_count(line)));
        let total: u64 = counted.iter().map(|(count, _)| count).sum();
        assert_eq!(summary.skipped_lines, 2 * case.lines as u64 - total);
        assert!(
            top.into_iter().map(|line| (line.count, line.text)).eq(counted.into_iter().take(k))
        );
        summary
    });
}

#[test]
fn occurs_agrees_with_sort_and_uniq() {
    check_levels!(16, |case: Case| {
        let folder = two_files(&case);
        let files = [folder.path("a"), folder.path("b")];
        let (found, summary) =
            case.run(|job| lines_of(|output| job.occurs(files, case.min..=case.max, output)));
        assert!(found == case.wanted(&folder.shell("sort a b | uniq -c")));
        summary
    });
}

#[test]
fn intersect_agrees_with_comm() {
    check_levels!(16, |case: Case| {
        let folder = two_files(&case);
        let (a, b) = (folder.path("a"), folder.path("b"));
        let (found, summary) = case.run(|job| lines_of(|output| job.intersect(a, b, output)));
        assert!(found == folder.shell("sort -u a >c; sort -u b | comm -12 c -"));
        summary
    });
}

#[test]
fn a_repeated_line_is_never_spilled() {
    let input = "10.0.0.1\n".repeat(1_000_000);
    let job = Job::new().memory(Job::MIN_MEMORY).temp_dir("/no/such/folder");
    let (top, summary) = job.top([stream(input.as_bytes())], 3).unwrap();
    assert_eq!((top.len(), top[0].count, summary), (1, 1_000_000, Summary::default()));
}

#[test]
fn a_large_second_source_is_not_spilled_if_the_first_fits() {
    let (first, second) = (b"7\nx\n", joined(&numbered(0..100_000), "\n"));
    let job = Job::new().memory(Job::MIN_MEMORY);
    let (found, summary) =
        lines_of(|output| job.intersect(stream(first), stream(&second), output)).unwrap();
    assert_eq!((found, summary.spilled_bytes), (numbered([7]), 0));
}

#[test]
fn lines_far_longer_than_a_table_are_counted() {
    let long = |number: usize| format!("{number}{}", "x".repeat(900_000)).into_bytes();
    let mut lines = numbered(0..50_000);
    lines.extend((0..24).map(|number| long(number % 16)));
    Rng::with_seed(1).shuffle(&mut lines);
    let input = joined(&lines, "\n");
    let (twice, _) =
        lines_of(|output| Job::new().memory(4 << 20).occurs([stream(&input)], 2.., output))
            .unwrap();
    assert!(twice.into_iter().eq((0..8).map(long)));
}

#[test]
fn line_ends_and_compression_make_no_difference() {
    let lines = numbered([1, 2, 2, 3, 3, 3]);
    let (plain, crlf) = (joined(&lines, "\n"), joined(&lines, "\r\n"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&crlf).unwrap();
    let forms = [
        crlf,
        plain.trim_ascii_end().to_vec(),
        ["\u{feff}".as_bytes(), &plain].concat(),
        gzip.finish().unwrap(),
        zstd::encode_all(&plain[..], 1).unwrap(),
    ];
    let (top, _) = Job::new().top(forms.iter().map(|form| stream(form)), 9).unwrap();
    let top = Vec::from_iter(top.iter().map(|line| (line.count, &line.text[..])));
    assert_eq!(top, [(15, &b"3"[..]), (10, b"2"), (5, b"1")]);
}

#[test]
fn each_stage_reports_all_its_bytes() {
    let folder = Folder::with(&numbered(0..50_000), &[]);
    let mut reports = Vec::new();
    let job = Job::new().memory(Job::MIN_MEMORY).on_progress(|progress| reports.push(progress));
    job.top([folder.path("a")], 1).unwrap();
    let ends = reports.chunk_by(|a, b| a.stage == b.stage).map(|stage| stage[stage.len() - 1]);
    let ends = Vec::from_iter(ends.map(|end| (end.stage, end.total_bytes == Some(end.bytes))));
    assert_eq!(ends, [(Stage::Reading, true), (Stage::Counting, true)]);
}
