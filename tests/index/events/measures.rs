//! Every measure against SQLite, and funnels against a search of all chains.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::time::Duration;

use ewah::index::{
    Cancellation, Facet, IndexError, Listing, Matcher, QueryProblem, QuerySet, Record, RowOptions,
    SelectOptions, Selection,
};
use ewah::ingest::{Options, Reader};
use ewah::query::{Problem, measure};
use ewah::{Query, Source, TagIndex, Time, Value, attr, tag};
use rusqlite::Connection;

use crate::{facet_lines, is_refused};

const KINDS: [&str; 4] = ["a", "b", "c", "d"];

struct Event {
    user: u64,
    second: i64,
    kind: &'static str,
    cents: Option<i64>,
    item: Option<u32>,
}

/// Every third of the profiles is a `vip`. Many have no events, and many events share a time.
fn random_log(seed: u64, profiles: u64, busy_events: usize) -> (TagIndex, Vec<Event>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut events, mut csv) = (Vec::new(), "user,time,kind,amount,item,ratio\n".to_owned());
    for user in 0..profiles {
        let count = match user {
            300 if busy_events > 0 => busy_events,
            _ if random.u64(..profiles) < 1500 => random.usize(..8),
            _ => 0,
        };
        events.extend((0..count).map(|_| Event {
            user,
            second: random.i64(-8..8) * 21_600,
            kind: KINDS[random.usize(..4).min(random.usize(..4))],
            cents: (random.u8(..4) > 0).then(|| random.i64(-500..2000)),
            item: (random.u8(..4) > 0).then(|| random.u32(..if user % 2 == 0 { 3000 } else { 3 })),
        }));
    }
    random.shuffle(&mut events);
    for Event { user, second, kind, cents, item } in &events {
        let time = Time::from_unix_micros(second * 1_000_000).unwrap();
        let amount = cents.map_or(String::new(), |it| format!("{:.2}", it as f64 / 100.0));
        let ratio = cents.map_or(String::new(), |it| format!("{:e}", it as f64 / 8.0));
        let item = item.map_or(String::new(), |it| format!("item{it}"));
        writeln!(csv, "{user},{time},{kind},{amount},{item},{ratio}").unwrap();
    }
    let index = log(&csv, Options::new().kind("ratio", ewah::Kind::Float));
    let mut editor = index.edit();
    for user in 0..profiles {
        editor.profile(user).set("vip", user % 3 == 0);
    }
    (editor.apply().unwrap(), events)
}

fn log(csv: &str, options: Options) -> TagIndex {
    let options = options.id("user").events("time");
    Reader::new(&options)
        .read([Source::reader("log", std::io::Cursor::new(csv.to_owned()))])
        .unwrap()
        .0
}

fn database(events: &[Event]) -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch("CREATE TABLE log(user, second, kind, cents, item); BEGIN").unwrap();
    let mut insert = database.prepare("INSERT INTO log VALUES (?, ?, ?, ?, ?)").unwrap();
    for Event { user, second, kind, cents, item } in events {
        insert.execute((*user as i64, second, kind, cents, item)).unwrap();
    }
    drop(insert);
    database
}

fn members(selection: &Selection) -> BTreeSet<u64> {
    selection.ids().map(|id| id.unwrap().as_u64().unwrap()).collect()
}

/// Each member's value of a measure, as `rows` gives it.
fn values(audience: &Selection, measure: &str) -> BTreeMap<u64, Option<Value>> {
    let mut values = BTreeMap::new();
    for batch in audience.rows(&RowOptions::new().columns([measure])).unwrap() {
        let batch = batch.unwrap();
        let [ids, own] = [0, 1].map(|column| batch.columns()[column].values());
        for row in 0..batch.len() {
            values.insert(ids.get(row).unwrap().to_string().parse().unwrap(), own.get(row));
        }
    }
    values
}

fn number(value: Value) -> f64 {
    match value {
        Value::Flag(flag) => f64::from(u8::from(flag)),
        Value::Time(time) => time.unix_micros() as f64 / 1e6,
        other => other.to_string().parse().unwrap(),
    }
}

/// Checks a measure as an attribute, and in comparisons of everyone, of many, of few and of one.
fn check(index: &TagIndex, measure: &str, expected: impl Fn(u64) -> Option<f64>, bound: &str) {
    let found = values(&index.select("vip").unwrap(), measure);
    assert_eq!(found.len() as u64, index.len().div_ceil(3));
    for (user, value) in found {
        assert_eq!(value.map(number), expected(user), "{measure} of {user}");
    }
    let limit = bound.parse().unwrap_or(0.0);
    let is_above = |user| expected(user).is_some_and(|value| value >= limit);
    let few = Vec::from_iter((0..index.len()).step_by(75).map(|id| id.to_string())).join(", ");
    let above = format!("{measure} >= {bound}");
    let cases: [(String, &dyn Fn(u64) -> bool); 6] = [
        (above.clone(), &is_above),
        (format!("{measure} IS NULL"), &|user| expected(user).is_none()),
        (format!("NOT {above} AND vip"), &|user| user % 3 == 0 && !is_above(user)),
        (format!("{measure} != {bound} OR vip"), &|user| {
            user % 3 == 0 || expected(user).is_some_and(|value| value != limit)
        }),
        (format!("@id IN ({few}) AND ({above} XOR @id = 75)"), &|user| {
            user % 75 == 0 && is_above(user) != (user == 75)
        }),
        (format!("vip AND AT LEAST 2 OF ({above}, @id = 3, *)"), &|user| {
            user % 3 == 0 && (is_above(user) || user == 3)
        }),
    ];
    for (query, passes) in cases {
        let selection = index.select(&query).unwrap();
        for user in 290..310 {
            assert_eq!(selection.contains(user).unwrap(), passes(user), "{query} of {user}");
        }
        let wanted = BTreeSet::from_iter((0..index.len()).filter(|&user| passes(user)));
        assert_eq!(selection.count(), wanted.len() as u64, "{query}");
        assert!(members(&selection) == wanted, "{query}");
    }
}

fn check_against_sqlite(index: &TagIndex, events: &[Event], conditions: &[(&str, &str)]) {
    const EPOCH: &str = "1970-01-01T00:00:00Z";
    let database = database(events);
    let measures = [
        ("DID(", "1", Some(0.0), "1"),
        ("COUNT(", "count(*)", Some(0.0), "2"),
        ("DAYS(", "count(DISTINCT date(second, 'unixepoch'))", Some(0.0), "2"),
        ("DISTINCT(kind WHERE ", "count(DISTINCT kind)", Some(0.0), "2"),
        ("DISTINCT(item WHERE ", "count(DISTINCT item)", Some(0.0), "2"),
        ("DISTINCT(amount WHERE ", "count(DISTINCT cents)", Some(0.0), "2"),
        ("SUM(amount WHERE ", "total(cents) / 100", Some(0.0), "12.5"),
        ("SUM(ratio WHERE ", "total(cents) / 8", Some(0.0), "0"),
        ("MIN(amount WHERE ", "min(cents) / 100.0", None, "1"),
        ("MAX(time WHERE ", "max(second)", None, EPOCH),
        ("AVG(amount WHERE ", "total(cents) / (100 * count(cents))", None, "7.5"),
        ("AVG(ratio WHERE ", "total(cents) / (8 * count(cents))", None, "90"),
    ];
    for (condition, filter) in conditions {
        for (start, figure, blank, bound) in measures {
            let sql = format!("SELECT user, {figure} FROM log WHERE {filter} GROUP BY user");
            let mut statement = database.prepare(&sql).unwrap();
            let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
            let by_user: BTreeMap<i64, Option<f64>> = rows.map(Result::unwrap).collect();
            let expected = |user| by_user.get(&(user as i64)).copied().unwrap_or(blank);
            check(index, &format!("{start}{condition})"), expected, bound);
        }
    }
}

#[test]
fn measures_agree_with_sqlite() {
    let conditions = [
        ("*", "1"),
        ("kind = b AND time >= 1970-01-01", "kind = 'b' AND second >= 0"),
        ("NOT amount > 3", "cents IS NULL OR cents <= 300"),
        ("NOT *", "0"),
    ];
    for seed in 0..2 {
        let (index, events) = random_log(seed, 1500, 0);
        check_against_sqlite(&index, &events, &conditions);
    }
}

#[test]
fn a_profile_may_span_tiles_of_events() {
    let (index, events) = random_log(7, 67_000, 135_000);
    check_against_sqlite(&index, &events, &[("kind != a", "kind != 'a'")]);

    let of_busy = |query| index.select(query).unwrap().contains(300).unwrap();
    assert!(of_busy("FUNNEL(kind = d, kind = d, kind = a WITHIN 0 SECONDS)"));
    assert!(of_busy("FUNNEL(time < 1969-12-31, time >= 1970-01-02 WITHIN 53 HOURS) = 1"));
    assert!(of_busy("FUNNEL(time < 1969-12-31, time >= 1970-01-02 WITHIN 54 HOURS) = 2"));
    assert_eq!(index.select("COUNT(*) = 135000").unwrap().count(), 1);
}

/// The longest chain that starts with `taken`, by trying every other event next.
fn longest_chain(events: &[&Event], steps: &[&str], window: i64, taken: &mut Vec<usize>) -> usize {
    let mut longest = taken.len();
    let Some(step) = steps.get(taken.len()) else { return longest };
    for (next, event) in events.iter().enumerate() {
        let follows = taken.last().is_none_or(|&last| events[last].second <= event.second)
            && taken.first().is_none_or(|&first| event.second - events[first].second <= window);
        if follows && step.contains(event.kind) && !taken.contains(&next) {
            taken.push(next);
            longest = longest.max(longest_chain(events, steps, window, taken));
            taken.pop();
        }
    }
    longest
}

#[test]
fn funnels_agree_with_a_search_of_all_chains() {
    let (index, events) = random_log(3, 1500, 0);
    let mut by_user = vec![Vec::new(); 1500];
    events.iter().for_each(|event| by_user[event.user as usize].push(event));
    for steps in [&["a"][..], &["a", "a"], &["a", "b", "c"], &["a, b", "a", "b, c", "a, d"]] {
        for window in [0, 21_599, 21_600, 200_000] {
            let conditions = Vec::from_iter(steps.iter().map(|step| format!("kind IN ({step})")));
            let funnel = format!("FUNNEL({} WITHIN {window} SECONDS)", conditions.join(", "));
            let level = |user| longest_chain(&by_user[user as usize], steps, window, &mut vec![]);
            check(&index, &funnel, |user| Some(level(user) as f64), "2");
            let finished = (0..1500).filter(|&user| level(user) == steps.len());
            assert_eq!(members(&index.select(&funnel).unwrap()), finished.collect());
        }
    }
}

fn shop() -> TagIndex {
    let csv = "user,time,event,amount\n1,2026-03-01,view,\n1,2026-03-02,buy,10.50\n\
        1,2026-03-20,buy,2.25\n2,2026-03-05,view,\n2,2026-03-30,buy,7.00\n";
    let index = log(csv, Options::new());
    let mut editor = index.edit();
    editor.profile(1).set("city", "Oslo");
    editor.profile(3).set("city", "Oslo");
    editor.apply().unwrap()
}

#[test]
fn a_measure_stands_for_an_attribute() {
    let (index, day) = (shop(), "2026-03-31".parse().unwrap());
    let options = SelectOptions::default().as_of(day);
    let select = |query| index.select_with(query, &options).unwrap();
    assert_eq!(members(&select("MAX(time) IN LAST 7 DAYS")), [2].into());
    assert_eq!(members(&select("FUNNEL(event = view, event = buy WITHIN 24 HOURS)")), [1].into());
    assert_eq!(members(&select("DAYS(*) IN (0, 3, 3)")), [1, 3].into());

    let everyone = select("*");
    let recent = Facet::by(["COUNT(time IN LAST 12 DAYS)"]);
    assert_eq!(facet_lines(&everyone, recent), ["1: 2", "0: 1"]);
    let with_missing = Facet::by(["MAX(amount)"]).missing(true);
    assert_eq!(facet_lines(&everyone, with_missing).len(), 3);
    let lifted = Facet::by(["DID(event = buy)"]).lift(true).sum("SUM(amount)");
    let row = select("@id = 1").facet(&lifted).unwrap().next().unwrap().unwrap();
    assert_eq!((row.lift, row.sums[0].as_ref().unwrap().to_string()), (Some(1.5), "12.75".into()));

    assert_eq!(everyone.sum("SUM(amount)").unwrap().to_string(), "19.75");
    assert_eq!(everyone.stats("MIN(amount)").unwrap().count, 2);
    let first = everyone.list(&Listing::new().by("MIN(amount)").limit(1)).unwrap().next();
    assert_eq!(first.unwrap().unwrap().as_u64(), Some(2));
    let explained = index.explain("COUNT(*) > 0 AND city = Oslo").unwrap().to_string();
    assert_eq!(explained, "1  AND\n2    city = Oslo\n2    COUNT(*) > 0\n");
}

#[test]
fn the_matcher_measures_profiles_and_records_have_no_events() {
    let index = shop();
    let queries =
        QuerySet::from_iter([("buyer", "COUNT(event = buy) >= 2"), ("idle", "NOT DID(*)")]);
    let matcher = Matcher::new(&index, queries).unwrap();
    assert_eq!(Vec::from_iter(matcher.matching(1).unwrap().unwrap().names()), ["buyer"]);
    assert_eq!(Vec::from_iter(matcher.matching(3).unwrap().unwrap().names()), ["idle"]);
    let record = Record::new(1);
    assert_eq!(Vec::from_iter(matcher.matching_record(&record).unwrap().names()), ["idle"]);
}

#[test]
fn days_are_local_dates_across_clock_changes() {
    let csv = "user,time\n1,2023-10-28T22:00Z\n1,2023-10-29T22:59Z\n\
        2,2023-10-28T22:00Z\n2,2023-10-29T23:00Z\n3,2023-10-28T21:59Z\n3,2023-10-28T22:00Z\n";
    let index = log(csv, Options::new());
    let vienna = SelectOptions::default().time_zone("Europe/Vienna".parse().unwrap());
    assert_eq!(members(&index.select_with("DAYS(*) = 2", &vienna).unwrap()), [2, 3].into());
    assert_eq!(members(&index.select("DAYS(*) = 2").unwrap()), [1, 2].into());
}

#[test]
fn sums_are_exact_or_refused() {
    let mut csv = "user,time,whole,float\n".to_owned();
    let floats =
        [["1e300", "1e-300", "1", "-1e300", "-1"], ["1.7e308"; 5], ["inf", "1", "", "", ""]];
    for (user, floats) in (1..).zip(floats) {
        for (day, float) in (1..).zip(floats) {
            let whole = if user == 2 { i64::MAX } else { day };
            writeln!(csv, "{user},2026-03-0{day},{whole},{float}").unwrap();
        }
    }
    let index = log(&csv, Options::new().kind("float", ewah::Kind::Float));
    let matching = |query: &str| members(&index.select(query).unwrap());
    assert_eq!(matching("SUM(float) = 1e-300"), [1].into());
    assert_eq!(matching("SUM(float) = inf"), [3].into());
    assert_eq!(matching("SUM(float) > 1e308"), [2, 3].into());
    assert_eq!(matching("AVG(float) = 1.7e308"), [2].into());
    assert_eq!(matching("SUM(whole) > 15"), [2].into());
    assert_eq!(matching(&format!("SUM(whole) = {}", 5 * i128::from(i64::MAX))), [2].into());
    for sum in ["SUM(whole)", "SUM(float)"] {
        let stats = index.select("*").unwrap().stats(sum);
        assert!(is_refused(stats, |it| matches!(it, QueryProblem::SumTooLarge { .. })));
        assert!(index.select("@id != 2").unwrap().stats(sum).is_ok());
    }
}

#[test]
fn a_name_on_the_wrong_side_shows_the_right_spelling() {
    let index = shop();
    let lenient = SelectOptions::default().unknown_tags_match_nobody(true);
    for (query, advice) in [
        ("amount > 5", "`DID(amount = …)`"),
        ("DID(city = Oslo)", "`city … AND DID(…)`"),
        ("DID(city)", "belongs to profiles"),
        ("SUM(city) > 1", "belongs to profiles"),
        ("DID(user = 1)", "belongs to profiles"),
        ("DID(@id = 1)", "belongs to profiles"),
        ("DID(@bucket(a) < 50)", "belongs to profiles"),
        ("DID(evnet = buy)", "`event`"),
        ("SUM(time) > 1", "has no sum"),
        ("MAX(event) > 1", "not a number"),
    ] {
        let message = index.select_with(query, &lenient).unwrap_err().to_string();
        assert!(message.contains(advice), "{query}: {message}");
    }
    let plain = crate::column([1]);
    assert!(is_refused(plain.select("DID(*)"), |it| matches!(it, QueryProblem::NoEvents)));
    let nested = index.select(measure::did(measure::did(Query::everyone())));
    assert!(is_refused(nested, |it| matches!(it, QueryProblem::MeasureAmongEvents)));
    for steps in [0, 33] {
        let funnel = measure::funnel(vec![Query::everyone(); steps], Duration::ZERO).ge(1);
        assert!(is_refused(index.select(funnel), |it| matches!(
            it,
            QueryProblem::MeasureSteps { .. }
        )));
    }
}

#[test]
fn the_guards_of_edits_hold_inside_measures() {
    let index = shop();
    for typo in ["NOT DID(event = bye)", "COUNT(amount = 99) = 0", "DID(amount BETWEEN 9 AND 1)"] {
        let deleted = index.edit().delete_matching(format!("city = Oslo AND {typo}")).map(drop);
        assert!(matches!(deleted, Err(IndexError::Query(_))), "{typo}");
    }
    let unknown = index.select("DID(event = veiw)").unwrap().unknown_values().next();
    assert_eq!(unknown.unwrap().unwrap().nearest, ["view"]);

    let mut editor = index.edit();
    editor.delete_matching("COUNT(event = buy) >= 2").unwrap();
    let rest = editor.apply().unwrap();
    assert_eq!(members(&rest.select("COUNT(*) >= 0").unwrap()), [2, 3].into());
}

#[test]
fn a_token_stops_a_measure_but_not_a_later_job() {
    let (index, token) = (shop(), Cancellation::new());
    let options = SelectOptions::default().cancellation(&token);
    let buyers = index.select_with("DID(event = buy)", &options).unwrap();
    token.cancel();
    assert!(buyers.stats("COUNT(*)").is_err());
    let again = buyers.with_cancellation(&Cancellation::new()).unwrap();
    assert_eq!((again.count(), again.stats("COUNT(*)").unwrap().count), (2, 2));
}

#[test]
fn measures_print_as_they_parse() {
    for text in [
        "vip AND SUM(amount WHERE event = purchase) > 500 AND NOT DID(event = refund)",
        "DAYS(time IN LAST 3 DAYS) BETWEEN 1 AND 2 OR MAX(\"a b\") IS NULL",
        "DISTINCT(where WHERE where = where) != 1 AND count = sum AND did",
        "FUNNEL(within, a OR b, within = within WITHIN 90 MINUTES) >= 2",
        "FUNNEL(a LIKE 'x', within WITHIN 1 DAY)",
    ] {
        assert_eq!(Query::parse(text).unwrap().to_string(), text);
    }
    let built = measure::funnel([tag("a"), attr("b").eq(1)], Duration::from_secs(7200)).ge(1);
    assert_eq!(built, Query::parse("funnel (a, b = 1 within 120 minute) >= 1").unwrap());

    let problem = |text: &str| Query::parse(text).unwrap_err().problem().clone();
    assert_eq!(problem("DID(a AND COUNT(b) > 1)"), Problem::NestedMeasure);
    assert_eq!(problem("SUM(MAX(b)) > 1"), Problem::NestedMeasure);
    assert_eq!(problem("DID(a = b WITHIN 1 DAY)"), Problem::UnquotedSpace);
    for text in ["COUNT(*)", "SUM(*) > 1", "SUM(a = 1)", "FUNNEL(a, b)", "FUNNEL(a WITHIN 1 WEEK)"]
    {
        assert!(matches!(problem(text), Problem::Unexpected { .. } | Problem::UnexpectedEnd(_)));
    }
    let nested = |levels| format!("DID({}a{})", "(".repeat(levels), ")".repeat(levels));
    assert!(Query::parse(&nested(Query::MAX_DEPTH - 1)).is_ok());
    assert_eq!(problem(&nested(Query::MAX_DEPTH)), Problem::TooDeep);
}
