use ewah::query::{at_least, bucket, ids, ids_like};
use ewah::{Query, attr, tag};
use quickcheck::{Arbitrary, Gen, QuickCheck};

use crate::parse;

/// Keywords, symbols and characters that a careless printer would let out of their quotes.
const PIECES: &[&str] = &[
    "a", "AND", "or", "Xor", "not", "IN", "between", "is", "NULL", "at", "least", "of", "@id", "*",
    "'", "\"", "(", ")", ",", "=", "<", ">", "!", "&", "|", "^", "-", "+", ":", ".", "0", "7", " ",
    "\n", "\r", "\0", "\x1b", "\\", "北", "“", "（", "\u{301}", "\u{200d}", "\u{202e}", "\u{3000}",
    "like", "ESCAPE", "last", "days", "@bucket", "%", "_",
];

fn below(g: &mut Gen, bound: usize) -> usize {
    usize::arbitrary(g) % bound
}

fn several<T>(g: &mut Gen, mut item: impl FnMut(&mut Gen) -> T) -> Vec<T> {
    (0..below(g, 4)).map(|_| item(g)).collect()
}

fn word(g: &mut Gen) -> String {
    if below(g, 8) == 0 {
        return String::arbitrary(g);
    }
    several(g, |g| *g.choose(PIECES).unwrap()).concat()
}

fn query(g: &mut Gen, depth: usize) -> Query {
    let operand = |g: &mut Gen| query(g, depth - 1);
    let name = attr(word(g));
    match below(g, if depth == 0 { 22 } else { 52 }) {
        0 => Query::everyone(),
        1 => tag(word(g)),
        2 => ids(several(g, word)),
        3 => name.is_in(several(g, word)),
        4 => name.not_in(several(g, word)),
        5 => name.lt(word(g)),
        6 => name.le(f64::arbitrary(g)),
        7 => name.gt(i64::arbitrary(g)),
        8 => name.ge(word(g)),
        9 => name.between(word(g), word(g)),
        10 => name.not_between(word(g), word(g)),
        11 => name.is_null(),
        12 => name.is_not_null(),
        13 => name.like(word(g)),
        14 => name.not_like(word(g)),
        15 => name.like_escaped(word(g), char::arbitrary(g)),
        16 => name.not_like_escaped(word(g), *g.choose(&['\'', '"', '\\', ' ']).unwrap()),
        17 => name.in_last_days(u32::arbitrary(g)),
        18 => name.not_in_last_days(below(g, 3) as u32),
        19 => ids_like(word(g), Option::arbitrary(g)),
        20 => bucket(word(g)).not_in(several(g, u8::arbitrary)),
        21 => bucket(word(g)).between(u8::arbitrary(g), u8::arbitrary(g)),
        22..28 => !operand(g),
        28..34 => Query::all(several(g, operand)),
        34..40 => Query::any(several(g, operand)),
        40..46 => operand(g) ^ operand(g),
        _ => at_least(usize::arbitrary(g), several(g, operand)),
    }
}

#[derive(Clone, Debug)]
struct Built(Query);

impl Arbitrary for Built {
    fn arbitrary(g: &mut Gen) -> Self {
        Self(query(g, 4))
    }
}

/// A query's text with a stretch replaced, so that it is nearly right.
#[derive(Clone, Debug)]
struct Mistyped(String);

impl Arbitrary for Mistyped {
    fn arbitrary(g: &mut Gen) -> Self {
        let mut chars: Vec<char> = query(g, 2).to_string().chars().collect();
        let start = below(g, chars.len());
        chars.splice(start..chars.len().min(start + below(g, 6)), word(g).chars());
        Self(chars.into_iter().collect())
    }
}

fn seeded() -> QuickCheck {
    QuickCheck::new().rng(Gen::from_size_and_seed(12, 1)).tests(10_000).max_tests(10_000)
}

#[test]
fn a_built_query_prints_as_text_that_parses_back() {
    fn property(Built(query): Built) -> bool {
        parse(&query.to_string()) == query
    }
    seeded().quickcheck(property as fn(_) -> _);
}

#[test]
fn mistyped_text_is_a_query_or_an_error_that_is_safe_to_show() {
    fn property(Mistyped(text): Mistyped) -> bool {
        match Query::parse(&text) {
            Ok(query) => parse(&query.to_string()) == query,
            Err(error) => {
                let message = error.to_string();
                error.place().is_none_or(|place| text.get(place.span()).is_some())
                    && message.lines().count() <= 3
                    && !message.contains(|c: char| c.is_control() && c != '\n')
            }
        }
    }
    seeded().quickcheck(property as fn(_) -> _);
}

#[test]
fn the_words_of_like_and_in_last_are_not_reserved() {
    let cases = [
        ("like AND escape AND last", tag("like") & tag("escape") & tag("last")),
        ("like like like escape e", attr("like").like_escaped("like", 'e')),
        ("escape NOT LIKE escape", attr("escape").not_like("escape")),
        ("last in last 1 days", attr("last").in_last_days(1)),
        ("days IN (last, days)", attr("days").is_in(["last", "days"])),
        ("bucket = like", attr("bucket").eq("like")),
        ("@BUCKET(last) < 10", bucket("last").lt(10)),
    ];
    for (text, query) in cases {
        assert_eq!(parse(text), query, "{text}");
    }
}
