//! Campaigns that follow a live index while it changes, against predicates on a plain map.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;

use ewah::index::{Editor, Matcher, QuerySet, SelectOptions, SharedIndex, SharedMatcher};
use ewah::{Date, Id, IndexError, TagIndex};
use fastrand::Rng;

use crate::index_of;

/// Enough for the e-mail addresses to be stored by row.
const PEOPLE: u32 = 4500;
const TODAY: i64 = 20_500;
const CITIES: [&str; 3] = ["Oslo", "Tromsø", "Bergen"];

#[derive(Clone)]
struct Person {
    age: Option<u8>,
    city: &'static str,
    email: String,
    days_away: i64,
    is_vip: bool,
}

type People = BTreeMap<u32, Person>;
type Predicate = fn(&Id, &Person) -> bool;

const CAMPAIGNS: [(&str, Predicate); 8] = [
    ("@bucket('spring') < 30 AND vip", |id, it| id.bucket("spring") < 30 && it.is_vip),
    ("@id LIKE 'user%7' XOR vip", |id, it| id.to_string().ends_with('7') != it.is_vip),
    ("NOT age > 40", |_, it| it.age.is_none_or(|age| age <= 40)),
    ("age < 30 AND city = TROMSØ", |_, it| {
        it.age.is_some_and(|age| age < 30) && it.city == "Tromsø"
    }),
    ("age >= 30 AND city != Oslo", |_, it| it.age >= Some(30) && it.city != "Oslo"),
    ("age IS NULL AND city LIKE '%o'", |_, it| it.age.is_none() && it.city == "Oslo"),
    ("email LIKE '%_7@%'", |_, it| it.email.contains("7@")),
    ("seen IN LAST 7 DAYS OR vip", |_, it| it.days_away < 7 || it.is_vip),
];

fn id_of(key: u32) -> Id {
    format!("user-{key}").into()
}

fn day(days_ago: i64) -> Date {
    Date::from_unix_days(TODAY - days_ago).unwrap()
}

/// Makes up a person, and gives the profile their values.
fn write(edit: &mut Editor, key: u32, rng: &mut Rng) -> Person {
    let person = Person {
        age: (rng.u8(..5) > 0).then(|| rng.u8(18..70)),
        city: CITIES[rng.usize(..CITIES.len())],
        email: format!("n{}@example.org", rng.u32(..)),
        days_away: rng.i64(0..30),
        is_vip: rng.bool(),
    };
    let mut profile = edit.profile(id_of(key));
    profile.set("age", person.age).set("city", person.city).set("email", person.email.as_str());
    profile.set("seen", day(person.days_away)).untag("vip");
    if person.is_vip {
        profile.tag("vip");
    }
    person
}

fn town(rng: &mut Rng) -> (TagIndex, People) {
    let mut edit = index_of(|_| Ok(())).edit();
    let people = (0..PEOPLE).map(|key| (key, write(&mut edit, key, rng))).collect();
    edit.profile("clock").set("round", 0);
    (edit.apply().unwrap(), people)
}

fn queries() -> QuerySet {
    let mut queries = QuerySet::from_iter(CAMPAIGNS.map(|(query, _)| (query, query)));
    queries.select_options(SelectOptions::default().as_of(day(0)));
    queries
}

/// Changes, adds and deletes come among the first and last keys.
fn busy_keys() -> impl Iterator<Item = u32> {
    (0..60).chain(PEOPLE - 60..PEOPLE + 60)
}

#[track_caller]
fn check(matcher: &Matcher, people: &People) {
    assert_eq!(matcher.invalid().len(), 0);
    for key in busy_keys() {
        let (id, person) = (id_of(key), people.get(&key));
        let matches = matcher.matching(&id).unwrap();
        for (query, predicate) in CAMPAIGNS {
            let ours = matches.as_ref().map(|matches| matches.contains(query));
            assert_eq!(ours, person.map(|it| predicate(&id, it)), "{id} in {query}");
        }
    }
}

#[test]
fn every_answer_is_that_of_one_whole_round_of_changes() {
    let rng = &mut Rng::with_seed(1);
    let (index, mut people) = town(rng);
    let (index, rounds) = (SharedIndex::new(index), Mutex::new(vec![people.clone()]));
    let campaigns = SharedMatcher::follow(&index, queries()).unwrap();
    let keys = Vec::from_iter(busy_keys());
    let mut change = |edit: &mut Editor| {
        for _ in 0..30 {
            let key = keys[rng.usize(..keys.len())];
            match rng.u8(..4) {
                0 => _ = (edit.delete(id_of(key)), people.remove(&key)),
                _ => _ = people.insert(key, write(edit, key, rng)),
            }
        }
        edit.profile(id_of(1)).tag("vip").set("city", "Oslo").set("age", "unknown");
        let mut rounds = rounds.lock().unwrap();
        edit.profile("clock").set("round", rounds.len() as i64);
        rounds.push(people.clone());
        Ok(())
    };
    let check_own_round = |matcher: Matcher| {
        let clock = matcher.index().profile("clock").unwrap().unwrap();
        let round: usize = clock.entries[0].values[0].to_string().parse().unwrap();
        let people = rounds.lock().unwrap()[round].clone();
        check(&matcher, &people);
        round
    };
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for _ in 0..12 {
                assert_eq!(index.apply(&mut change).unwrap().rejected.len(), 1);
            }
        });
        while !writer.is_finished() {
            check_own_round(campaigns.snapshot());
        }
    });
    assert_eq!(check_own_round(campaigns.refresh().unwrap()), 12);
    index.snapshot().verify().unwrap();

    let rename = |old, new| {
        let rename = |edit: &mut Editor| {
            edit.rename(old, new);
            Ok::<_, IndexError>(())
        };
        assert!(index.apply(rename).unwrap().rejected.is_empty());
        campaigns.refresh().unwrap()
    };
    assert_eq!(rename("city", "town").invalid().len(), 3);
    check(&rename("town", "city"), &people);
}

#[test]
fn damage_in_a_published_index_is_an_error_and_no_invalid_query() {
    let (sound, people) = town(&mut Rng::with_seed(2));
    let index = SharedIndex::new(sound.clone());
    let (campaigns, mut failures) = (SharedMatcher::follow(&index, queries()).unwrap(), 0);
    for place in (0..sound.as_bytes().len()).step_by(2048) {
        let mut bytes = sound.as_bytes().to_vec();
        bytes[place] ^= 1;
        let Ok(damaged) = TagIndex::from_bytes(bytes) else { continue };
        index.publish(damaged).unwrap();
        failures += usize::from(campaigns.refresh().is_err());
        assert_eq!(campaigns.snapshot().invalid().len(), 0, "byte {place}");
    }
    assert!(failures > 0);
    index.publish(sound).unwrap();
    check(&campaigns.refresh().unwrap(), &people);
}
