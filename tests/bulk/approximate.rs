//! Intersections through a Bloom filter.

use super::*;

/// The number of passes, and the lines that were let through.
fn matches<'a>(
    memory: u64,
    first: impl Into<Source<'a>>,
    second: impl Into<Source<'a>>,
    rate: f64,
) -> Result<(u64, Vec<u64>), BulkError> {
    let job = Job::new().memory(memory).temp_dir("/no/such/folder");
    let intersection = job.intersect_approximately(first, second, rate)?;
    let (passes, mut found) = (intersection.passes(), Vec::new());
    intersection.run(|lines| {
        found
            .extend(lines.iter().map(|line| str::from_utf8(line).unwrap().parse::<u64>().unwrap()));
        Ok(())
    })?;
    Ok((passes, found))
}

#[test]
fn no_common_line_is_missed_and_the_rate_holds_in_any_number_of_passes() {
    let folder = Folder::with(&numbered(0..200_000), &numbered(150_000..500_000));
    for (memory, rate, passes) in
        [(1 << 20, 0.01, 1..=1), (64 << 10, 0.01, 4..=5), (64 << 10, 0.1, 2..=3)]
    {
        let (made, mut found) = matches(memory, folder.path("a"), folder.path("b"), rate).unwrap();
        found.sort_unstable();
        assert!(passes.contains(&made), "{made}");
        assert!(found[..50_000].iter().copied().eq(150_000..200_000));
        let measured = (found.len() - 50_000) as f64 / 300_000.0;
        assert!((rate / 2.0..rate * 1.05).contains(&measured), "{measured}");
    }
}

#[test]
fn repeats_cost_the_first_source_nothing_and_are_kept_in_the_second() {
    let folder =
        Folder::with(&numbered((0..300_000).map(|line| line % 10)), &numbered([3, 77, 1, 3]));
    let found = matches(Job::MIN_MEMORY, folder.path("a"), folder.path("b"), 1e-6).unwrap();
    assert_eq!(found, (1, vec![3, 1, 3]));
}

#[test]
fn a_stream_is_refused_only_if_one_pass_is_too_few_and_the_advice_works() {
    let lines = numbered(0..200_000);
    let (folder, bytes) = (Folder::with(&lines, &lines), joined(&lines, "\n"));
    let runs: [&dyn Fn(u64) -> _; 2] =
        [&|memory| matches(memory, stream(&bytes), folder.path("b"), 0.01), &|memory| {
            matches(memory, folder.path("a"), stream(&bytes), 0.01)
        }];
    for run in runs {
        let Err(BulkError::NeedsPasses { file, needed, .. }) = run(Job::MIN_MEMORY) else {
            panic!()
        };
        assert!(file == "the stream" && (240_000..280_000).contains(&needed), "{needed}");
        assert_eq!(run(needed).unwrap(), (1, Vec::from_iter(0..200_000)));
    }
}

#[test]
fn a_rate_must_be_between_0_and_1() {
    for rate in [0.0, 1.0, -1.0, f64::NAN] {
        let outcome = matches(1 << 20, stream(b"1"), stream(b"1"), rate);
        assert!(matches!(outcome, Err(BulkError::Filter(_))));
    }
}
