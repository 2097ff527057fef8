//! Sets of queries against one profile at a time: SQLite and `select` are the oracles.

use std::error::Error;
use std::time::{Duration, Instant};

use ewah::index::{Matcher, QuerySet, SelectOptions, SharedIndex, SharedMatcher};
use ewah::{Date, Id, TagIndex, Time};
use fastrand::Rng;

use crate::filter::Filter;
use crate::index_of;
use crate::random::{self, pick};
use crate::sqlite::with_random_tables;
use crate::table::Table;

pub fn names(matcher: &Matcher, id: impl Into<Id>) -> Vec<String> {
    matcher.matching(id).unwrap().unwrap().names().map(str::to_owned).collect()
}

/// Mostly short ANDs, as campaigns are. With few of them, most attributes get no table.
pub fn campaigns(table: &Table, rng: &mut Rng) -> Vec<Filter> {
    let count = pick(rng, &[5, 64, 150]);
    let campaign = |_| match rng.u8(..3) {
        0 => Filter::And(Vec::from_iter([0, 0, 1].map(|depth| random::filter(table, depth, rng)))),
        _ => random::filter(table, pick(rng, &[0, 0, 1, 2, 3]), rng),
    };
    (0..count).map(campaign).collect()
}

pub fn query_set(table: &Table, filters: &[Filter]) -> QuerySet {
    let named = |(number, filter): (usize, &Filter)| (format!("{number:03}"), filter.query(table));
    filters.iter().enumerate().map(named).collect()
}

#[test]
fn a_profile_matches_what_sqlite_and_select_say() -> rusqlite::Result<()> {
    with_random_tables(28, |table, database, index, rng| {
        let filters = campaigns(table, rng);
        let matcher = Matcher::new(index, query_set(table, &filters)).unwrap();
        assert_eq!(matcher.invalid().len(), 0);
        let answers = table.ids.iter().map(|id| matcher.matching(id).unwrap().unwrap());
        let answers = Vec::from_iter(answers);
        for (name, filter) in matcher.queries().names().zip(&filters) {
            let query = filter.query(table);
            let ours = Vec::from_iter(answers.iter().map(|matches| matches.contains(name)));
            assert_eq!(ours, database.matches(filter)?, "{query}");
            assert_eq!(ours, index.select(&query).unwrap().contains_each(&table.ids).unwrap());
        }
        for matches in &answers {
            assert!(
                matches.names().eq(matcher.queries().names().filter(|it| matches.contains(it)))
            );
            assert_eq!(matches.len(), matches.names().count());
        }
        for stranger in random::strangers(table, rng) {
            assert!(matcher.matching(stranger).unwrap().is_none());
        }
        Ok(())
    })
}

/// It has text by row, a category of many values, a list, tags, times and a deleted profile.
pub fn shop() -> TagIndex {
    let index = index_of(|builder| {
        builder.id_name("user")?.time_zone("America/New_York".parse().unwrap());
        for n in 0..5000_i64 {
            let mut profile = builder.add(n * 7, ["vip"].into_iter().filter(|_| n % 3 == 0))?;
            let seen = Time::from_unix_micros((1_774_000_000 + n * 997) * 1_000_000);
            profile.set("seen", seen)?.set("age", 18 + n % 60)?.set("paying", n % 2 == 0)?;
            profile.set("email", (n % 9 != 0).then(|| format!("User{n}@host{}.example", n % 4)))?;
            profile.set("zip", (n % 11 != 0).then(|| format!("z{}", n % 100)))?;
            profile.set("spend", ewah::Decimal::new((n * 13).into(), 2))?.set("note", "")?;
            profile.push("languages", ["Rust", "C", "Go"][n as usize % 3])?;
        }
        Ok(())
    });
    let mut edit = index.edit();
    edit.delete(14);
    edit.apply().unwrap()
}

/// Every form of condition that the random filters lack, alone and in pairs. Some are invalid.
pub fn shop_queries() -> Vec<String> {
    let zips = Vec::from_iter((0..80).map(|zip| format!("Z{zip}"))).join(", ");
    let conditions = format!(
        "email = 'user1@HOST1.example'; email != 'new@host9.example'; email IS NULL; \
         email LIKE '%@HOST2.%'; email NOT LIKE 'user1%'; zip LIKE 'z1_'; zip IN ({zips}); \
         zip != z85; zip = fresh; languages LIKE 'r%'; languages NOT IN (go, zig); @id LIKE '%5'; \
         user NOT LIKE '1%'; user IN (7, 14, 3); @id != 21; @bucket('a') < 50; \
         seen IN LAST 10 DAYS; seen NOT IN LAST 3 DAYS; seen = 2026-03-21; \
         seen < 2026-03-25T20:00; vip; vip = false; vip IS NULL; paying; paying = yes; paying > 0; \
         age > 30.25; age = 30; age < 18; spend > 1.004; spend = 1.005; spend >= 1e9; note > 5; \
         note = abc; note IS NULL; note; newcomer; newcomer = false; nameless = 1; age = old; \
         zip > 3; age LIKE '1%'; user > 1"
    );
    let conditions = Vec::from_iter(conditions.split("; "));
    let rng = &mut Rng::with_seed(1);
    let pair = |_| {
        let operator = pick(rng, &["AND", "AND", "AND NOT", "OR", "XOR"]);
        format!("{} {operator} {}", pick(rng, &conditions), pick(rng, &conditions))
    };
    let pairs = Vec::from_iter((0..150).map(pair));
    conditions.iter().map(ToString::to_string).chain(pairs).collect()
}

pub fn shop_options() -> [SelectOptions; 2] {
    let march = SelectOptions::default().as_of("2026-03-31".parse::<Date>().unwrap());
    let in_tokyo = march.clone().time_zone("Asia/Tokyo".parse().unwrap());
    [march, in_tokyo.unknown_tags_match_nobody(true)]
}

/// A matcher whose queries are named by their text.
pub fn matcher_of(index: &TagIndex, queries: &[String], options: &SelectOptions) -> Matcher {
    let mut set = QuerySet::from_iter(queries.iter().map(|query| (query, query)));
    set.select_options(options.clone());
    Matcher::new(index, set).unwrap()
}

#[test]
fn every_form_of_condition_answers_or_fails_as_select_does() {
    let (index, queries) = (shop(), shop_queries());
    let ids =
        Vec::from_iter((0..5000).filter(|n| *n != 2 && (*n < 99 || n % 31 == 0)).map(|n| n * 7));
    for options in shop_options() {
        let matcher = matcher_of(&index, &queries, &options);
        assert!(matcher.matching(14).unwrap().is_none());
        let answers = Vec::from_iter(ids.iter().map(|&id| matcher.matching(id).unwrap().unwrap()));
        for query in &queries {
            let selection = index.select_with(query, &options);
            let ours = matcher.invalid().find(|(name, _)| name == query).map(|it| it.1.to_string());
            assert_eq!(ours, selection.as_ref().err().map(ToString::to_string));
            for (&id, matches) in ids.iter().zip(&answers) {
                let expected = selection.as_ref().is_ok_and(|it| it.contains(id).unwrap());
                assert_eq!(matches.contains(query), expected, "{id} in {query}");
            }
        }
    }
}

#[test]
fn queries_whose_table_would_be_too_large_still_answer() {
    // 24,000 rows of 12,000 bits are past the room for tables.
    let queries =
        (0..12_000).map(|n| (n.to_string(), format!("c BETWEEN {} AND {}", 9 * n, 9 * n + 12)));
    let matcher = Matcher::new(&crate::column([0, 93, 107_999]), queries.collect()).unwrap();
    assert_eq!([1, 2, 3].map(|id| names(&matcher, id)), [&["0"][..], &["10", "9"], &["11999"]]);
}

#[test]
fn the_deepest_query_is_answered() {
    let depth = ewah::Query::MAX_DEPTH;
    let text =
        format!("{}c = 1{}", "c = 7 OR c = 8 XOR c > 0 AND (".repeat(depth), ")".repeat(depth));
    let matcher =
        Matcher::new(&crate::column([1, 2]), QuerySet::from_iter([("deep", text)])).unwrap();
    assert_eq!([1, 2].map(|id| names(&matcher, id)), [&["deep"][..], &[]]);
}

#[test]
fn a_shared_matcher_follows_snapshots_and_edits() -> Result<(), Box<dyn Error>> {
    fn is_owned<T: Send + Sync + 'static>(_: &T) {}
    let invalid = |matcher: &Matcher| Vec::from_iter(matcher.invalid().map(|it| it.0.to_owned()));
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("profiles.ewi");
    let with_tag = |tag| index_of(|builder| builder.add(1, [tag])?.set("age", 31).map(drop));
    with_tag("vip").save(&path)?;
    let index = SharedIndex::open(&path)?;
    let queries =
        [("adult", "age >= 18"), ("broken", "age >"), ("gold", "vip"), ("plain", "NOT new")];
    let shared = SharedMatcher::follow(&index, QuerySet::from_iter(queries))?;
    is_owned(&shared);
    let first = shared.snapshot();
    assert_eq!([names(&first, 1), invalid(&first)], [["adult", "gold"], ["broken", "plain"]]);

    // Nobody asks it to refresh.
    with_tag("new").save(&path)?;
    index.refresh()?;
    let start = Instant::now();
    while names(&shared.snapshot(), 1) != ["adult"] {
        assert!(start.elapsed() < Duration::from_secs(60), "the old plan still answers");
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(invalid(&shared.snapshot()), ["broken", "gold"]);
    assert_eq!(names(&first, 1), ["adult", "gold"]);

    with_tag("vip").save(&path)?;
    index.refresh()?;
    assert_eq!(names(&shared.refresh()?, 1), ["adult", "gold"]);

    shared.edit(|queries| {
        queries.insert("broken", "age > 30").insert("extra", "*").remove("adult");
        // A reader does not wait for an edit, and sees none of it.
        assert_eq!(names(&shared.snapshot(), 1), ["adult", "gold"]);
    })?;
    assert_eq!(names(&shared.snapshot(), 1), ["broken", "extra", "gold"]);
    Ok(())
}
