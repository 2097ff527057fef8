use ewah::query::{IntoQuery, Problem, at_least, ids};
use ewah::{Query, tag};

use crate::parse;

fn nested(open: &str, close: &str, times: usize) -> String {
    format!("{}a{}", open.repeat(times), close.repeat(times))
}

#[test]
fn text_nests_to_the_limit_and_no_further() {
    for (open, close, levels) in [
        ("(", ")", 1),
        ("NOT ", "", 1),
        ("!(a & ", ")", 2),
        ("a | b ^ c & (", ")", 1),
        ("a | b ^ c & AT LEAST 1 OF (", ")", 1),
    ] {
        let times = Query::MAX_DEPTH / levels;
        let deepest = parse(&nested(open, close, times));
        assert_eq!(parse(&deepest.to_string()), deepest.clone());
        for times in [times + 1, 100_000] {
            let error = Query::parse(&nested(open, close, times)).unwrap_err();
            assert_eq!(error.problem(), &Problem::TooDeep, "{open}");
        }
    }
    let error = Query::parse(&"(".repeat(100_000)).unwrap_err();
    assert_eq!(error.place().unwrap().column(), Query::MAX_DEPTH + 1);
}

#[test]
fn a_negated_id_test_is_a_level_since_it_prints_with_not() {
    let text = nested("AT LEAST 1 OF (", ")", Query::MAX_DEPTH).replace('a', "@id != 1");
    assert_eq!(Query::parse(&text).unwrap_err().problem(), &Problem::TooDeep);
}

#[test]
fn a_built_query_is_refused_exactly_when_its_text_would_be() {
    type Wrap = fn(Query) -> Query;
    let wrappers: [(Wrap, usize); 3] = [
        (|query| (query | tag("b")) & tag("c"), 1),
        (|query| !(tag("b") ^ query), 2),
        (|query| at_least(1, [query]), 1),
    ];
    for (wrap, levels) in wrappers {
        let deepest = (0..Query::MAX_DEPTH / levels).fold(tag("a"), |query, _| wrap(query));
        assert_eq!(parse(&deepest.to_string()), deepest);
        assert!(Query::parse(&format!("({deepest})")).is_err());
        assert_eq!(wrap(deepest).into_query().unwrap_err().problem(), &Problem::TooDeep);
    }
}

#[test]
fn a_query_built_far_too_deep_stays_refused_and_harmless() {
    let query = (0..100_000).fold(tag("a"), |query, _| !((query | tag("b")) & tag("c")));
    assert_eq!(query.clone(), query);
    assert!(Query::parse(&query.to_string()).is_err());
    assert!((&query).into_query().is_err());
    assert!(at_least(1, [tag("a") | !query]).into_query().is_err());
}

#[test]
fn long_chains_nest_nothing() {
    let names = || (0..100_000).map(|number| format!("t{number}"));
    let text = names().collect::<Vec<_>>().join(" OR ");
    let folded = Query::any(names().map(tag));
    assert!(folded.to_string() == text);
    assert!(parse(&text) == folded);

    let from_right = names().rev().map(tag).reduce(|right, left| left | right).unwrap().to_string();
    let [mut found, mut expected] =
        [&from_right, &text].map(|text| text.split(" OR ").collect::<Vec<_>>());
    found.sort_unstable();
    expected.sort_unstable();
    assert!(found == expected);

    assert_eq!((0..100_000).fold(tag("a") | tag("b"), |query, _| !query), parse("a OR b"));
}

#[test]
fn a_list_of_a_million_ids_fits() {
    let query = ids(u64::MAX - 999_999..=u64::MAX);
    assert!(parse(&query.to_string()) == query);
}

#[test]
fn text_is_taken_up_to_the_limit() {
    let mut text = format!("x = '{}'", "v".repeat(Query::MAX_TEXT_BYTES - 6));
    assert!(Query::parse(&text).is_ok());
    text.push(' ');
    assert_eq!(Query::parse(&text).unwrap_err().problem(), &Problem::TooLong((32 << 20) + 1));
}
