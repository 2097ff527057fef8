use ewah::query::{at_least, ids};
use ewah::{Date, Query, attr, tag};

use crate::parse;

#[track_caller]
fn assert_parses(cases: impl IntoIterator<Item = (&'static str, Query)>) {
    for (text, expected) in cases {
        assert_eq!(parse(text), expected, "{text}");
    }
}

#[test]
fn comparison_binds_tightest_then_not_and_xor_or() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| move || tag(name));
    assert_parses([
        ("a OR b AND c", a() | (b() & c())),
        ("a AND b OR c", (a() & b()) | c()),
        ("a XOR b AND c", a() ^ (b() & c())),
        ("a OR b XOR c", a() | (b() ^ c())),
        ("a AND b XOR c OR d", ((a() & b()) ^ c()) | d()),
        ("a OR b XOR c AND d OR a", a() | (b() ^ (c() & d())) | a()),
        ("(a OR b) AND c", (a() | b()) & c()),
        ("NOT a AND b", (!a()) & b()),
        ("NOT (a AND b)", !(a() & b())),
        ("NOT x = 1 OR a", (!attr("x").eq(1)) | a()),
        ("x BETWEEN 1 AND 2 AND a", attr("x").between(1, 2) & a()),
        ("a aNd not b Or c xor d", (a() & !b()) | (c() ^ d())),
        ("a&!b|c^d", (a() & !b()) | (c() ^ d())),
        ("\n a\u{3000}AND\r\n\tb ", a() & b()),
    ]);
}

#[test]
fn every_test_is_read() {
    let x = || attr("x");
    assert_parses([
        ("x = 1", x().eq(1)),
        ("x==1", x().eq(1)),
        ("x != 1", x().ne(1)),
        ("x<>1", x().ne(1)),
        ("x<-1", x().lt(-1)),
        ("x <= 1.5", x().le(1.5)),
        ("x > 2026-03-01", x().gt(Date::new(2026, 3, 1).unwrap())),
        ("x >= true", x().ge(true)),
        ("x not between 1 and 2", x().not_between(1, 2)),
        ("x IN ('IN', \"OR\", y)", x().is_in(["IN", "OR", "y"])),
        ("x NOT IN (1)", x().ne(1)),
        ("x is null", x().is_null()),
        ("x IS NOT NULL", x().is_not_null()),
        (r#""a ""b""" = 'O''Brien "x"'"#, attr("a \"b\"").eq("O'Brien \"x\"")),
        ("x IN ('', '''', \"''\")", x().is_in(["", "'", "''"])),
        ("@ID = 7", ids([7])),
        ("@id IN (1, 'a', 007)", ids(["1", "a", "007"])),
        ("@id != 7", !ids([7])),
        ("@id NOT IN (7, 8)", !ids([7, 8])),
        ("at least 2 of (a, b | x < 3)", at_least(2, [tag("a"), tag("b") | x().lt(3)])),
        ("at AND least = of OR of", (tag("at") & attr("least").eq("of")) | tag("of")),
    ]);
}

#[test]
fn numbers_times_and_words_of_any_script_need_no_quotes() {
    let numbers = ["-5", "+5", ".5", "1e-5", "1E+5", "2026-03-01", "2026-03-01T09:30:00+08:00"];
    let words = ["北京", "हिन्दी", "น้ำ", "cafe\u{301}", "می\u{200c}روم", "a_b-c.d", "android"];
    for value in numbers.into_iter().chain(words) {
        let text = format!("{value} = {value}");
        assert_eq!(parse(&text), attr(value).eq(value));
        assert_eq!(parse(&text).to_string(), text);
    }
}

#[test]
fn printing_keeps_only_what_is_needed() {
    for (text, printed) in [
        ("((a)) & (b & (c & d))", "a AND b AND c AND d"),
        ("(a & b) | (c ^ d)", "a AND b OR c XOR d"),
        ("(a | b) ^ !(c & d)", "(a OR b) XOR NOT (c AND d)"),
        ("!!a & !(!(b & c))", "a AND b AND c"),
        ("\"x\" in (\"y\")", "x = y"),
        ("\"in\" <> \"null\"", "\"in\" != 'null'"),
        ("x in() | @id in() | at least 0 of()", "x IN () OR @id IN () OR AT LEAST 0 OF ()"),
    ] {
        assert_eq!(parse(text).to_string(), printed);
    }
    assert_eq!(Query::all([]).to_string(), "*");
    assert_eq!(Query::any([]).to_string(), "NOT *");
}

#[test]
fn equality_sees_names_values_and_operators() {
    let texts = ["a", "b", "NOT a", "a = 1", "a = 2", "a != 1", "a & b", "a | b", "a ^ b", "*"];
    for left in texts {
        for right in texts {
            assert_eq!(parse(left) == parse(&format!(" {right}")), left == right);
        }
    }
}

#[test]
fn ids_are_noticed_at_any_depth() {
    for text in ["@id = 7", "a OR b AND @id != 7", "a XOR AT LEAST 1 OF (b, NOT @id IN ())"] {
        assert!(parse(text).mentions_ids(), "{text}");
    }
    for text in ["*", "id = 7", "a = '@id' AND NOT \"@id\""] {
        assert!(!parse(text).mentions_ids(), "{text}");
    }
}
