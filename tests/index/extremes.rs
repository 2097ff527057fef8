//! Sums and steps at the ends of each kind's range.

use ewah::index::{Bin, Facet, Step};
use ewah::{Date, Decimal, Time, Value};
use fastrand::Rng;

use crate::random::pick;
use crate::{column, facet_lines};

fn sum_and_mean(values: impl IntoIterator<Item = impl Into<Value>>) -> [Option<Value>; 2] {
    let stats = column(values).select("*").unwrap().stats("c").unwrap();
    [stats.sum, stats.mean]
}

fn stepped(values: impl IntoIterator<Item = impl Into<Value>>, step: &str) -> Vec<String> {
    let facet = Facet::by(["c"]).step(step.parse::<Step>().unwrap());
    facet_lines(&column(values).select("*").unwrap(), facet)
}

#[test]
fn sums_of_integers_and_decimals_do_not_overflow() {
    let (min, max) = (i64::MIN, i64::MAX);
    for units in [&[max; 1000][..], &[min; 1000], &[min, max], &[min, max, max, max, 0, -1]] {
        let total = units.iter().copied().map(i128::from).sum();
        assert_eq!(sum_and_mean(units.iter().copied())[0], Decimal::new(total, 0).map(Value::from));
        let decimals = units.iter().map(|&units| Decimal::new(units.into(), 18).unwrap());
        assert_eq!(sum_and_mean(decimals)[0], Decimal::new(total, 18).map(Value::from));
    }
}

#[test]
fn the_mean_of_equal_values_is_that_value() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let value = Decimal::new((rng.i64(..) >> rng.u8(..20)).into(), rng.u8(..=18)).unwrap();
        let [_, mean] = sum_and_mean(vec![value; rng.usize(1..12)]);
        assert_eq!(mean, Some(Value::Float(value.to_string().parse().unwrap())), "{value}");
    }
}

#[test]
fn sums_of_floats_are_rounded_once() {
    let (tiny, huge) = (5e-324, f64::MAX);
    for (floats, expected) in [
        (&[tiny, tiny, 4.0 * tiny][..], [6.0 * tiny, 2.0 * tiny]),
        (&[huge, 4.0 * tiny, -huge, 0.0], [4.0 * tiny, tiny]),
        (&[huge, huge], [f64::INFINITY, huge]),
        (&[-huge, -huge], [f64::NEG_INFINITY, -huge]),
        (&[0.1; 10], [1.0, 0.1]),
    ] {
        assert_eq!(sum_and_mean(floats.iter().copied()), expected.map(|f| Some(Value::Float(f))));
    }
}

#[test]
fn a_step_may_start_below_the_smallest_integer() {
    let ints = [i64::MIN, i64::MIN + 1, -1, i64::MAX];
    assert_eq!(
        stepped(ints, "10"),
        ["-9223372036854775810: 2", "-10: 1", "9223372036854775800: 1"]
    );
    assert_eq!(
        stepped(ints, "2.5"),
        [
            "-9223372036854775810.0: 1",
            "-9223372036854775807.5: 1",
            "-2.5: 1",
            "9223372036854775805.0: 1"
        ]
    );
    assert_eq!(stepped(ints, "100000000000000000000"), ["-100000000000000000000: 3", "0: 1"]);
}

/// The oracle is the standard parser, which rounds a multiple's digits correctly.
#[test]
fn a_float_step_starts_at_the_float_nearest_to_its_multiple() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..400 {
        let (units, scale) = (pick(rng, &[1, 3, 25, 333_333_333_333]), pick(rng, &[0, 1, 2, 12]));
        let multiple = i128::from(rng.i64(..) >> rng.u8(..64));
        let start =
            |multiple: i128| format!("{}e-{scale}", multiple * units).parse::<f64>().unwrap();
        let (first, next) = (start(multiple), start(multiple + 1));
        let index = column([first, next.next_down().max(first)]);
        let facet = Facet::by(["c"]).step(Step::Size(Decimal::new(units, scale).unwrap()));
        let row = index.select("*").unwrap().facet(&facet).unwrap().next().unwrap().unwrap();
        assert_eq!((row.bins, row.count), (vec![Bin::From(first.into())], 2), "{facet:?}");
    }
    assert_eq!(stepped([-5e-324, -0.0, 5e-324], "10"), stepped([-10.0, 0.0, 0.0], "10"));
    for step in ["0.000000000000000001", "7", "100000000000000000000000000000000000000"] {
        let ends = [f64::MIN, f64::MAX];
        assert_eq!(stepped(ends, step), ends.map(|end| format!("{}: 1", Value::from(end))));
    }
}

#[test]
fn the_first_and_last_years_have_their_periods() {
    let dates = ["0000-01-01", "0000-02-29", "9999-12-31"].map(|d| d.parse::<Date>().unwrap());
    let times = ["0000-01-01T00:00Z", "0000-02-29T12:00Z", "9999-12-31T23:59:59.999999Z"];
    for values in [dates.map(Value::from), times.map(|t| t.parse::<Time>().unwrap().into())] {
        let by = |step| stepped(values.clone(), step);
        assert_eq!(by("year"), ["0000: 2", "9999: 1"]);
        assert_eq!(by("month"), ["0000-01: 1", "0000-02: 1", "9999-12: 1"]);
        assert_eq!(by("7"), ["0000-01-01: 1", "0000-02-28: 1", "9999-12-27: 1"]);
        assert_eq!(by("2000000000"), ["0000-01-01: 2", "1970-01-05: 1"]);
        for end in [&values[0], &values[2]] {
            assert_eq!(sum_and_mean(vec![end.clone(); 100]), [None, Some(end.clone())]);
        }
    }
}
