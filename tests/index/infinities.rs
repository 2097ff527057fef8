//! Infinities are floats like any other, against the hardware's comparisons.

use ewah::index::{Facet, Listing, QueryProblem};
use ewah::{Value, attr};

use crate::{column, facet_lines, is_refused};

const INF: f64 = f64::INFINITY;
const FLOATS: [f64; 7] = [1.5, INF, -INF, f64::MAX, f64::MIN, 0.0, INF];

#[test]
fn comparisons_agree_with_the_hardware() {
    type Test = fn(&f64, &f64) -> bool;
    let tests: [(&str, Test); 6] = [
        ("=", f64::eq),
        ("!=", f64::ne),
        ("<", f64::lt),
        ("<=", f64::le),
        (">", f64::gt),
        (">=", f64::ge),
    ];
    for floats in [&FLOATS[..], &FLOATS[..2], &FLOATS[1..2], &FLOATS[1..3], &FLOATS[3..6]] {
        let index = column(floats.iter().copied());
        for bound in ["inf", "-inf", "+Infinity", "1e308", "-1.7976931348623157e308", "0"] {
            for (operator, test) in tests {
                let expected = floats.iter().filter(|float| test(float, &bound.parse().unwrap()));
                let query = format!("c {operator} {bound}");
                assert_eq!(
                    index.select(&query).unwrap().count(),
                    expected.count() as u64,
                    "{query}"
                );
            }
        }
    }
    assert_eq!(column(FLOATS).select(attr("c").between(-INF, INF)).unwrap().count(), 7);
}

#[test]
fn a_number_past_the_largest_float_is_not_infinity() {
    let index = column(FLOATS);
    let cases = [
        ("= 1e999", 0),
        ("> 1e999", 2),
        ("< 1e999", 5),
        ("= -1e999", 0),
        ("<= -1e999", 1),
        ("> -1e999", 6),
    ];
    for (test, count) in cases {
        assert_eq!(index.select(format!("c {test}")).unwrap().count(), count, "{test}");
    }
}

#[test]
fn both_infinities_have_no_sum_or_mean() {
    let index = column(FLOATS);
    for (query, total) in [("c > -inf", Some(INF)), ("c < inf", Some(-INF)), ("*", None)] {
        let (selection, total) = (index.select(query).unwrap(), total.map(Value::Float));
        let stats = selection.stats("c").unwrap();
        assert_eq!([&stats.sum, &stats.mean, &selection.sum("c").ok()], [&total; 3], "{query}");
    }
    let everyone = index.select("*").unwrap();
    let stats = everyone.stats("c").unwrap();
    assert_eq!([stats.min, stats.p50, stats.max], [-INF, 1.5, INF].map(|float| Some(float.into())));
    assert!(is_refused(everyone.sum("c"), |problem| matches!(
        problem,
        QueryProblem::UndefinedSum { .. }
    )));
}

#[test]
fn an_infinity_has_its_own_step_and_ranks_at_the_end() {
    let everyone = column([INF, 12.5, -INF, 17.0, INF]).select("*").unwrap();
    assert_eq!(facet_lines(&everyone, Facet::by(["c"]).step(10)), ["10: 2", "inf: 2", "-inf: 1"]);
    let ranked = everyone.list(&Listing::new().by("c")).unwrap();
    assert_eq!(Vec::from_iter(ranked.map(|id| id.unwrap().as_u64().unwrap())), [1, 5, 4, 2, 3]);
}
