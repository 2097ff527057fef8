//! `LIKE`, against SQLite's.

use std::iter::repeat_with;

use ewah::index::{Cancellation, QueryProblem, SelectOptions, Shape};
use ewah::query::{PatternProblem, ids_like};
use ewah::{Id, Kind, Query, TagIndex, attr};
use fastrand::Rng;
use rusqlite::Connection;

use crate::random::pick;
use crate::{column, index_of, is_refused};

fn members(index: &TagIndex, query: Query) -> Vec<Id> {
    index.select(query).unwrap().ids().map(Result::unwrap).collect()
}

fn text(pieces: &[&str], most: usize, rng: &mut Rng) -> String {
    let len = rng.usize(1..=most);
    repeat_with(|| pick(rng, pieces)).take(len).collect()
}

#[test]
fn random_patterns_match_what_sqlite_does() -> rusqlite::Result<()> {
    // SQLite ignores the case of ASCII letters only, so the others have none.
    const LETTERS: [&str; 10] = ["a", "a", "b", "A", "北", "🦀", "%", "_", "!", "a b"];
    const PATTERNS: [&str; 13] =
        ["%", "%", "%", "_", "_", "a", "a", "b", "A", "北", "!%", "!_", " %"];
    let rng = &mut Rng::with_seed(1);
    for kind in [Kind::Category, Kind::Exact] {
        let db = Connection::open_in_memory()?;
        db.pragma_update(None, "case_sensitive_like", kind == Kind::Exact)?;
        db.execute("CREATE TABLE cells(id, name, value)", ())?;
        // A dictionary, nearly unique text that is stored by row, and a list.
        let columns =
            [("few", Shape::One, 2), ("unique", Shape::One, 14), ("list", Shape::List, 5)];
        let index = index_of(|builder| {
            columns.iter().try_for_each(|it| builder.declare(it.0, kind, it.1).map(drop))?;
            for id in 0..1500_i64 {
                let mut profile = builder.profile(id)?;
                for (name, shape, most) in columns {
                    let items = if shape == Shape::List { 0..3 } else { 0..1 };
                    for _ in items.take(rng.usize(..8)) {
                        let serial = if name == "unique" { id.to_string() } else { String::new() };
                        let value = text(&LETTERS, most, rng) + &serial + pick(rng, &LETTERS);
                        db.execute("INSERT INTO cells VALUES (?, ?, ?)", (id, name, &value))
                            .unwrap();
                        match shape {
                            Shape::List => profile.push(name, value)?,
                            _ => profile.set(name, value)?,
                        };
                    }
                }
            }
            Ok(())
        });
        let mut with_members = 0;
        for _ in 0..150 {
            let (name, pattern) = (pick(rng, &columns).0, text(&PATTERNS, 6, rng));
            let (like, not_like, escape) = match rng.bool() {
                true => (attr(name).like(&pattern), attr(name).not_like(&pattern), ""),
                false => (
                    attr(name).like_escaped(&pattern, '!'),
                    attr(name).not_like_escaped(&pattern, '!'),
                    "ESCAPE '!'",
                ),
            };
            for (query, wanted) in [(like, true), (not_like, false)] {
                let mut select = db.prepare(&format!(
                    "SELECT id FROM cells WHERE name = ? GROUP BY id \
                     HAVING max(value LIKE ? {escape}) = ? ORDER BY id"
                ))?;
                let ids = select.query_map((name, &pattern, wanted), |row| row.get::<_, i64>(0))?;
                let expected = Vec::from_iter(ids.map(|id| Id::from(id.unwrap())));
                with_members += usize::from(wanted && !expected.is_empty());
                assert_eq!(members(&index, query.clone()), expected, "{kind}: {query}");
            }
        }
        assert!(with_members > 40, "{with_members}");
    }
    Ok(())
}

#[test]
fn a_category_matches_as_it_is_folded() {
    let index = column(["Straße", "CAFE\u{301}", "New York", "Newark", "ΟΔΟΣ"]);
    let cases: [(&str, &[u64]); 11] = [
        ("%STRASSE", &[1]),
        ("%ß%", &[1]),
        ("stra__e", &[1]),
        ("caf_", &[2]),
        ("%É", &[2]),
        ("cafe%", &[]),
        ("new %", &[3]),
        ("new%", &[3, 4]),
        (" newark ", &[4]),
        ("% ", &[]),
        ("%ς", &[5]),
    ];
    for (pattern, ids) in cases {
        let expected = Vec::from_iter(ids.iter().copied().map(Id::from));
        assert_eq!(members(&index, attr("c").like(pattern)), expected, "{pattern}");
    }
}

#[test]
fn ids_match_in_any_case_only_if_they_are_addresses() {
    let index = index_of(|builder| {
        ["Ann@Example.org", "bo@example.com", "Ab", "ab", "17", "gone@example.org"]
            .into_iter()
            .try_for_each(|id| builder.profile(id).map(drop))
    });
    let mut edit = index.edit();
    edit.delete("gone@example.org");
    let index = edit.apply().unwrap();
    for (pattern, id) in [("%@EXAMPLE.ORG", "Ann@Example.org"), ("a_", "ab"), ("1%", "17")] {
        assert_eq!(members(&index, ids_like(pattern, None)), [id.into()]);
    }
    assert_eq!(index.select("@id NOT LIKE '%@%'").unwrap().count(), 3);
}

#[test]
fn text_by_row_is_matched_in_every_tile() {
    let index = column((0..70_000).map(|number| format!("User{number}@example.org")));
    assert_eq!(index.select("c LIKE 'user%7@%'").unwrap().count(), 7000);
    assert_eq!(members(&index, attr("c").like("%6999_@%")).len(), 10);

    let cancellation = Cancellation::new();
    cancellation.cancel();
    let options = SelectOptions::default().cancellation(&cancellation);
    assert!(is_refused(index.select_with("c LIKE '%x%'", &options), |problem| {
        matches!(problem, QueryProblem::Cancelled(_))
    }));
}

/// A matcher that tries again from each character would not finish.
#[test]
fn patterns_that_nearly_match_everywhere_are_answered() {
    let index = column(["a".repeat(1 << 20)]);
    let near_misses =
        ["%a".repeat(2000), format!("%{}", "a".repeat(4000)), format!("%{}_", "a_".repeat(63))];
    for start in near_misses {
        assert_eq!(members(&index, attr("c").like(format!("{start}b%"))).len(), 0);
        assert_eq!(members(&index, attr("c").like(format!("{start}a%"))).len(), 1);
    }
}

#[test]
fn unusable_patterns_are_refused() {
    let index = column(["a"]);
    let cases = [
        (attr("c").like_escaped("a!", '!'), PatternProblem::EndsInEscape),
        (attr("c").like("a".repeat(4097)), PatternProblem::TooLong),
        (attr("c").like(format!("%{}%", "_".repeat(129))), PatternProblem::TooLongBetweenWildcards),
    ];
    for (query, expected) in cases {
        assert!(index.select(query).unwrap_err().to_string().contains(&expected.to_string()));
    }
    assert!(is_refused(column([1]).select("c LIKE '1%'"), |problem| {
        matches!(problem, QueryProblem::NotText { .. })
    }));
    assert!(is_refused(index.edit().tag_matching("t", "c NOT LIKE 'b%'"), |problem| {
        matches!(problem, QueryProblem::UnmatchedPattern { .. })
    }));
}
