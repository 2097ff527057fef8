//! Lines that are integers.

use super::*;

/// Dense or scattered 32-bit values, 64-bit ones, or ones around every edge between ranges.
fn lines(case: &Case, random: &mut Rng) -> Vec<Vec<u8>> {
    let edges =
        [i64::MIN.into(), -9, (1 << 24) - 9, (1 << 32) - 9, (1 << 63) - 9, (1 << 64) - 600_000];
    let value = |draw: u64| {
        let scattered = draw.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match case.seed % 6 {
            0 => i128::from(draw),
            1 => i128::from(scattered >> 32),
            2 => i128::from(scattered >> 40),
            3 => i128::from(scattered) >> (draw % 64),
            4 => i128::from(scattered as i64),
            _ => edges[draw as usize % edges.len()] + i128::from(draw / 6),
        }
    };
    numbered(case.draws(random).into_iter().map(value))
}

fn two_files(case: &Case) -> Folder {
    let mut random = Rng::with_seed(case.seed);
    Folder::with(&lines(case, &mut random), &lines(case, &mut random))
}

#[test]
fn occurs_agrees_with_sort_and_uniq() {
    fn property(case: Case) -> bool {
        let folder = two_files(&case);
        let files = [folder.path("a"), folder.path("b")];
        let (found, _) = case
            .run(|job| integers_of(|output| job.occurs_ints(files, case.min..=case.max, output)));
        numbered(found) == case.wanted(&folder.shell("sort -n a b | uniq -c"))
    }
    check(48, property as fn(_) -> _);
}

#[test]
fn intersect_agrees_with_comm() {
    fn property(case: Case) -> bool {
        let folder = two_files(&case);
        let (a, b) = (folder.path("a"), folder.path("b"));
        let (found, _) = case.run(|job| integers_of(|output| job.intersect_ints(a, b, output)));
        numbered(found) == folder.shell("sort -u a >c; sort -u b | comm -12 c - | sort -n")
    }
    check(32, property as fn(_) -> _);
}

#[test]
fn a_range_that_does_not_fit_is_split_again() {
    let values =
        (0..2).flat_map(|half| (0..150_000).map(move |step| (1 << 40 << half) + step * 977));
    let input = joined(&numbered(values.clone().rev()), "\n");
    let job = Job::new().memory(Job::MIN_MEMORY);
    let (found, summary) =
        integers_of(|output| job.occurs_ints([stream(&input)], 1..=1, output)).unwrap();
    assert!(found.into_iter().eq(values) && summary.spill_levels >= 3, "{summary:?}");
}

#[test]
fn a_busy_range_changes_to_counters_and_spills_nothing() {
    // As a list, this takes 12 MB. One value in a thousand is left out of the last round.
    let rounds =
        (0..3).flat_map(|round| (0..1_000_000).filter(move |n| round < 2 || n % 1000 != 0));
    let input = joined(&numbered(rounds.map(|n| (3 << 24) + n * 16)), "\n");
    let job = || Job::new().memory(5 << 20).temp_dir("/no/such/folder");
    let (found, _) =
        integers_of(|output| job().occurs_ints([stream(&input)], ..=2, output)).unwrap();
    assert!(found.into_iter().eq((0..1000).map(|n| (3 << 24) + n * 16_000)));

    let few = b"50331664\n50331665\n";
    let (found, _) =
        integers_of(|output| job().intersect_ints(stream(few), stream(&input), output)).unwrap();
    assert_eq!(found, [50_331_664]);
}

#[test]
fn a_repeated_integer_is_never_spilled() {
    let input = "7\n-7\n18446744073709551615\n".repeat(200_000) + "8";
    let job = Job::new().memory(Job::MIN_MEMORY).temp_dir("/no/such/folder");
    let (found, _) =
        integers_of(|output| job.occurs_ints([stream(&input.into_bytes())], 5.., output)).unwrap();
    assert_eq!(found, [-7, 7, u64::MAX.into()]);
}

#[test]
fn spellings_of_one_integer_are_one_value_and_blank_lines_none() {
    let input = stream(b"7\r\n\n 007\t\n+7\n  \n-0\n0");
    let (found, summary) =
        integers_of(|output| Job::new().occurs_ints([input], 2..=3, output)).unwrap();
    assert_eq!((found, summary.skipped_lines), (vec![0, 7], 2));
}
