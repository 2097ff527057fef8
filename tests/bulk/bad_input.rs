//! Each failure names its cause and the way out.

use std::io;

use super::*;

#[test]
fn the_first_line_that_is_no_integer_is_named() {
    let bad: [&[u8]; 7] =
        [b"x", b"1.0", b"1 2", b"-", b"\xff", b"18446744073709551616", b"-9223372036854775809"];
    let threads = Threads::new(4.try_into().unwrap()).unwrap();
    for bad in bad {
        let mut lines = numbered(0..200_000);
        lines[123_456..].fill(bad.to_vec());
        let input = joined(&lines, "\n");
        let outcome = threads
            .run(|| integers_of(|output| Job::new().occurs_ints([stream(&input)], .., output)));
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with("the stream, line 123457: \""), "{message}");
    }
}

#[test]
fn a_line_over_the_budget_names_a_budget_that_works() {
    let input = format!("a\n{}\n", "x".repeat(100_000)).into_bytes();
    let top =
        |memory| Job::new().memory(memory).top([stream(&input)], 1 << 30).map(|(top, _)| top.len());
    let occurs = |memory| {
        lines_of(|output| Job::new().memory(memory).occurs([stream(&input)], .., output))
            .map(|(lines, _)| lines.len())
    };
    for run in [&top as &dyn Fn(_) -> _, &occurs] {
        let Err(BulkError::LineOverBudget { line: 2, needed, .. }) = run(Job::MIN_MEMORY) else {
            panic!()
        };
        assert_eq!(run(needed).unwrap(), 2);
    }
}

#[test]
fn an_endless_line_is_refused() {
    let error = Job::new().top([Source::reader("zeros", io::repeat(0))], 1).unwrap_err();
    assert!(error.to_string().starts_with("zeros: line 1 is over the limit"), "{error}");
}

#[test]
fn a_budget_must_be_neither_too_small_nor_too_large() {
    let top = |memory| Job::new().memory(memory).top([stream(b"a")], 1);
    assert!(matches!(top(Job::MIN_MEMORY - 1), Err(BulkError::BudgetTooSmall { .. })));
    assert!(matches!(top(u64::MAX), Err(BulkError::BudgetTooLarge { .. })));
    let integers = Job::new().memory(u64::MAX).occurs_ints([stream(b"1")], .., |_| Ok(()));
    assert!(matches!(integers, Err(BulkError::BudgetTooLarge { .. })));
}

#[test]
fn an_answer_over_the_budget_is_refused() {
    let input = joined(&numbered(0..100_000), "\n");
    let outcome = Job::new().memory(1 << 20).top([stream(&input)], usize::MAX);
    assert!(matches!(outcome, Err(BulkError::TopOverBudget { .. })));
}

#[test]
fn a_missing_file_is_found_before_any_is_read() {
    let sources = [Source::reader("endless", io::repeat(b'\n')), Source::path("missing.txt")];
    assert!(Job::new().top(sources, 1).unwrap_err().to_string().starts_with("missing.txt: "));
}

#[test]
fn a_failing_output_is_not_called_again() {
    let (input, mut calls) = (joined(&numbered(0..100_000), "\n"), 0);
    let threads = Threads::new(4.try_into().unwrap()).unwrap();
    let outcome = threads.run(|| {
        Job::new().memory(1 << 20).occurs([stream(&input)], .., |_| {
            calls += 1;
            Err(io::ErrorKind::BrokenPipe.into())
        })
    });
    assert!(matches!(outcome, Err(BulkError::Output(_))) && calls == 1);
}

#[test]
fn files_that_are_not_lines_are_refused() {
    let top = |input: &[u8]| Job::new().top([stream(input)], 1).map(|(top, _)| top[0].count);
    let refused: [(&[u8], _); 4] = [
        (b"\xff\xfea\0\n\0", "UTF-16"),
        (b"\xfe\xff\x5f\x20\0\n", "UTF-16"),
        (b"PK\x03\x04\n\0", "a zip archive"),
        (b"BZh91AY&SY\n", "a bzip2 file"),
    ];
    for (input, problem) in refused {
        let message = top(input).unwrap_err().to_string();
        assert!(message.starts_with("the stream: ") && message.contains(problem), "{message}");
    }
    for line in [&b"\xff\xfe\n"[..], b"<?xml version\n", b"BZh\n"] {
        assert_eq!(top(&line.repeat(2)).unwrap(), 2);
    }
}
