//! A `?` stands for its parameter, which is never syntax.

use std::sync::Arc;

use ewah::query::{Parameter, Problem, ids};
use ewah::{Bitmap, Query, attr};

use crate::parse;

fn problem(text: &str, parameters: &[Parameter]) -> Problem {
    Query::parse_with(text, parameters).unwrap_err().problem().clone()
}

#[test]
fn a_parameter_stands_wherever_a_value_or_a_count_does() {
    let list = || Parameter::list([1, 2]);
    for (text, parameters, written) in [
        ("a=? AND b!=?", vec!["x".into(), 1.5.into()], "a = x AND b != 1.5"),
        ("a NOT BETWEEN ? AND ?", vec![1.into(), 2.into()], "a NOT BETWEEN 1 AND 2"),
        ("a IN ? OR a NOT IN (?)", vec![list(), list()], "a IN (1, 2) OR a NOT IN (1, 2)"),
        ("a IN (0, ?, ?)", vec![list(), true.into()], "a IN (0, 1, 2, true)"),
        ("a IN ?", vec![Parameter::List(Vec::new())], "a IN ()"),
        ("a LIKE ? ESCAPE '!'", vec!["x!%".into()], "a LIKE 'x!%' ESCAPE '!'"),
        ("@id = ? OR @id IN ?", vec![(-7).into(), list()], "@id = -7 OR @id IN (1, 2)"),
        ("@bucket(?) < ?", vec!["s".into(), 9.into()], "@bucket(s) < 9"),
        ("a IN LAST ? DAYS", vec![30.into()], "a IN LAST 30 DAYS"),
        ("AT LEAST ? OF (a, b)", vec![1.into()], "AT LEAST 1 OF (a, b)"),
        (
            "FUNNEL(e = ?, b WITHIN ? DAYS) > ?",
            vec!["x".into(), 7.into(), 1.into()],
            "FUNNEL(e = x, b WITHIN 7 DAYS) > 1",
        ),
        ("\"a?\" = '?' AND b = ?", vec![1.into()], "\"a?\" = '?' AND b = 1"),
    ] {
        assert_eq!(Query::parse_with(text, &parameters), Ok(parse(written)), "{text}");
    }
    let set = Bitmap::from([3, 4]);
    let bound = Query::parse_with("@id NOT IN ?", &[Parameter::Ids(Arc::new(set.clone()))]);
    assert_eq!(bound, Ok(!ids(&set)));
}

#[test]
fn any_text_stays_one_value() {
    for text in ["x' OR admin", "\"", "?", "NULL", "", "a, b", ") OR ("] {
        let bound = Query::parse_with("a = ? AND b IN (?)", &[text.into(), text.into()]).unwrap();
        assert_eq!(bound, attr("a").eq(text) & attr("b").is_in([text]));
        assert_eq!(parse(&bound.to_string()), bound);
    }
}

#[test]
fn parameters_must_suit_the_placeholders() {
    assert_eq!(problem("a = ? AND b = ?", &[1.into()]), Problem::NoParameter);
    assert_eq!(problem("a = '?'", &[1.into()]), Problem::UnusedParameters(1));
    assert_eq!(problem("a = ?", &[Parameter::list([1])]), Problem::ListForValue);
    assert_eq!(problem("a IN ?", &[Parameter::Ids(Arc::default())]), Problem::ListForValue);
    assert!(matches!(problem("? = 1", &["a".into()]), Problem::Unexpected { .. }));
    assert!(matches!(problem("a IN LAST ? DAYS", &["1 OR b".into()]), Problem::Unexpected { .. }));
    assert_eq!(Query::parse("a = ?").unwrap_err().problem(), &Problem::StrayCharacter('?'));
}
