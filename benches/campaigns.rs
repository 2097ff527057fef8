//! One profile against 2,000 campaigns: a `Matcher`, hand-written predicates, and a selection for each.
//!
//! The profiles have the shape of the realistic table, and random ids.

mod support;

use std::ops::RangeInclusive;

use ewah::index::{IndexError, Matcher, Matches, QuerySet, Record};
use ewah::{Date, Decimal, TagIndex, Time};
use fastrand::Rng;
use hashbrown::HashMap;
use support::Bench;

const PROFILES: usize = 1_000_000;
const CAMPAIGNS: usize = 2000;
/// The profiles that one call asks about. Each call takes new ones, which no cache holds.
const BATCH: usize = 200;

const CITIES: u16 = 300;
const COUNTRIES: u16 = 30;
const JOINED: RangeInclusive<i32> = 17_897..=20_596;
const SEEN: RangeInclusive<i64> = 1_767_225_600..=1_797_225_599;

/// A profile as a service would keep it for itself.
struct User {
    id: u64,
    city: u16,
    country: u16,
    is_female: bool,
    vip: bool,
    age: u8,
    cents: u32,
    /// In days since 1970.
    joined: i32,
    /// In seconds since 1970.
    seen: i64,
}

/// The same, as a request would bring it. `M` is the type of money.
#[derive(serde::Serialize)]
struct Visitor<M> {
    id: u64,
    city: String,
    country: String,
    sex: &'static str,
    vip: bool,
    age: u8,
    spend: M,
    joined: Date,
    seen: Time,
}

/// From 1 to `count`, where `i` has a weight of about `1 / i`.
fn skewed(count: u16, rng: &mut Rng) -> u16 {
    (f64::from(count + 1).powf(rng.f64()) as u16).min(count)
}

fn cents(rng: &mut Rng) -> u32 {
    (100.0 * 5000_f64.powf(rng.f64())) as u32
}

fn money(cents: u32) -> Decimal {
    Decimal::new(cents.into(), 2).unwrap()
}

fn date(days: i32) -> Date {
    Date::from_unix_days(days.into()).unwrap()
}

fn time(seconds: i64) -> Time {
    Time::from_unix_micros(seconds * 1_000_000).unwrap()
}

fn sex(is_female: bool) -> &'static str {
    if is_female { "f" } else { "m" }
}

impl User {
    fn random(rng: &mut Rng) -> Self {
        Self {
            id: rng.u64(..) >> 2,
            city: skewed(CITIES, rng),
            country: skewed(COUNTRIES, rng),
            is_female: rng.bool(),
            vip: rng.u8(..10) == 0,
            age: rng.u8(18..=80),
            cents: cents(rng),
            joined: rng.i32(JOINED),
            seen: rng.i64(SEEN),
        }
    }

    fn visitor<M>(&self, money: impl Fn(u32) -> M) -> Visitor<M> {
        Visitor {
            id: self.id,
            city: format!("city{}", self.city),
            country: format!("country{}", self.country),
            sex: sex(self.is_female),
            vip: self.vip,
            age: self.age,
            spend: money(self.cents),
            joined: date(self.joined),
            seen: time(self.seen),
        }
    }

    fn record(&self) -> Result<Record, IndexError> {
        let Visitor { id, city, country, sex, vip, age, spend, joined, seen } = self.visitor(money);
        let mut record = Record::new(id);
        record.set("city", city)?.set("country", country)?.set("sex", sex)?.set("vip", vip)?;
        record.set("age", age)?.set("spend", spend)?.set("joined", joined)?.set("seen", seen)?;
        Ok(record)
    }
}

enum Predicate {
    /// One city may stand in several places.
    Cities([u16; 4]),
    /// A bit for each.
    Countries(u32),
    IsFemale(bool),
    Vip,
    Age(u8, u8),
    Spend(u32, u32),
    JoinedBefore(i32),
    SeenSince(i64),
}

impl Predicate {
    const ATTRIBUTES: usize = 8;

    fn random(attribute: usize, rng: &mut Rng) -> Self {
        let listed = if rng.bool() { 1 } else { rng.usize(2..=4) };
        match attribute {
            0 => {
                let cities = [(); 4].map(|()| skewed(CITIES, rng));
                Self::Cities(std::array::from_fn(|place| cities[place % listed]))
            }
            1 => Self::Countries((0..listed).fold(0, |bits, _| bits | 1 << skewed(COUNTRIES, rng))),
            2 => Self::IsFemale(rng.bool()),
            3 => Self::Vip,
            4 => {
                let youngest = rng.u8(18..=65);
                Self::Age(youngest, youngest + rng.u8(5..=30))
            }
            5 => {
                let (one, other) = (cents(rng), cents(rng));
                Self::Spend(one.min(other), one.max(other))
            }
            6 => Self::JoinedBefore(rng.i32(JOINED)),
            _ => Self::SeenSince(rng.i64(SEEN)),
        }
    }

    #[inline]
    fn holds(&self, user: &User) -> bool {
        match *self {
            Self::Cities(cities) => cities.contains(&user.city),
            Self::Countries(bits) => bits >> user.country & 1 == 1,
            Self::IsFemale(is_female) => user.is_female == is_female,
            Self::Vip => user.vip,
            Self::Age(low, high) => (low..=high).contains(&user.age),
            Self::Spend(low, high) => (low..=high).contains(&user.cents),
            Self::JoinedBefore(day) => user.joined < day,
            Self::SeenSince(second) => user.seen >= second,
        }
    }

    fn text(&self) -> String {
        let among = |name: &str, mut numbers: Vec<u16>| {
            numbers.sort_unstable();
            numbers.dedup();
            let values = Vec::from_iter(numbers.iter().map(|number| format!("{name}{number}")));
            format!("{name} IN ({})", values.join(", "))
        };
        match *self {
            Self::Cities(cities) => among("city", cities.into()),
            Self::Countries(bits) => {
                among("country", (1..=COUNTRIES).filter(|bit| bits >> bit & 1 == 1).collect())
            }
            Self::IsFemale(is_female) => format!("sex = {}", sex(is_female)),
            Self::Vip => "vip".into(),
            Self::Age(low, high) => format!("age BETWEEN {low} AND {high}"),
            Self::Spend(low, high) => format!("spend BETWEEN {} AND {}", money(low), money(high)),
            Self::JoinedBefore(day) => format!("joined < {}", date(day)),
            Self::SeenSince(second) => format!("seen >= {}", time(second)),
        }
    }
}

struct Campaign {
    name: String,
    /// Each with whether it must hold or must not.
    conditions: Vec<(Predicate, bool)>,
    /// Whether one of the first two conditions is enough.
    starts_with_or: bool,
}

impl Campaign {
    fn random(number: usize, starts_with_or: bool, rng: &mut Rng) -> Self {
        let mut attributes = Vec::from_iter(0..Predicate::ATTRIBUTES);
        rng.shuffle(&mut attributes);
        attributes.truncate(rng.usize(3..=5));
        let condition = |attribute| (Predicate::random(attribute, rng), rng.u8(..8) > 0);
        let conditions = attributes.into_iter().map(condition).collect();
        Self { name: format!("campaign {number:04}"), conditions, starts_with_or }
    }

    #[inline]
    fn matches(&self, user: &User) -> bool {
        let is_met = |(predicate, wanted): &(Predicate, bool)| predicate.holds(user) == *wanted;
        if self.starts_with_or {
            self.conditions[2..].iter().all(is_met) && self.conditions[..2].iter().any(is_met)
        } else {
            self.conditions.iter().all(is_met)
        }
    }

    fn text(&self) -> String {
        let text = |(predicate, wanted): &(Predicate, bool)| {
            format!("{}{}", if *wanted { "" } else { "NOT " }, predicate.text())
        };
        let texts = Vec::from_iter(self.conditions.iter().map(text));
        let operator = if self.starts_with_or { "OR" } else { "AND" };
        format!("({} {operator} {}) AND {}", texts[0], texts[1], texts[2..].join(" AND "))
    }
}

fn by_hand<'a>(campaigns: &'a [Campaign], user: &User) -> impl Iterator<Item = &'a str> {
    campaigns.iter().filter(|campaign| campaign.matches(user)).map(|campaign| &*campaign.name)
}

/// Lists the names, as a service would, and sums their last bytes.
fn digest<'a>(names: impl Iterator<Item = &'a str>) -> u64 {
    let names = std::hint::black_box(Vec::from_iter(names));
    names.iter().map(|name| u64::from(name.as_bytes()[name.len() - 1])).sum()
}

/// A job that gives the next batch of `items` to `answer` each time that it is called.
fn in_batches<T>(items: &[T], answer: impl Fn(&T) -> u64) -> impl FnMut() -> u64 {
    let mut batches = items.chunks_exact(BATCH).cycle();
    move || batches.next().unwrap().iter().map(&answer).sum()
}

fn compare_ids(
    bench: &mut Bench,
    name: &str,
    matcher: &Matcher,
    campaigns: &[Campaign],
    users: &[User],
) {
    let mut ids = Vec::from_iter(users.iter().map(|user| user.id));
    Rng::with_seed(2).shuffle(&mut ids);
    let by_id = HashMap::<_, _>::from_iter(users.iter().map(|user| (user.id, user)));
    let ours = |id: &u64| matcher.matching(*id).unwrap().unwrap();
    for id in &ids[..10_000] {
        assert!(ours(id).names().eq(by_hand(campaigns, by_id[id])), "the sides disagree on {id}");
    }
    let select = |campaign: &Campaign| matcher.index().select(campaign.text()).unwrap();
    let selections = Vec::from_iter(campaigns.iter().map(|it| (&*it.name, select(it))));
    let selected = |id: &u64| {
        digest(selections.iter().filter(|it| it.1.contains(*id).unwrap()).map(|it| it.0))
    };
    bench.compare_each(
        name,
        BATCH,
        &mut [
            ("ewah", &mut in_batches(&ids, |id| digest(ours(id).names()))),
            ("by hand", &mut in_batches(&ids, |id| digest(by_hand(campaigns, by_id[id])))),
            ("selections", &mut in_batches(&ids, selected)),
        ],
    );
}

fn compare_records<T>(
    bench: &mut Bench,
    name: &str,
    campaigns: &[Campaign],
    convert: impl Fn(&User) -> T,
    matching: impl Fn(&T) -> Result<Matches, IndexError>,
) {
    let rng = &mut Rng::with_seed(3);
    let users = Vec::from_iter((0..10 * BATCH).map(|_| User::random(rng)));
    let records = Vec::from_iter(users.iter().map(convert));
    for (user, record) in users.iter().zip(&records) {
        assert!(matching(record).unwrap().names().eq(by_hand(campaigns, user)), "{name} disagrees");
    }
    bench.compare_each(
        name,
        BATCH,
        &mut [
            ("ewah", &mut in_batches(&records, |it| digest(matching(it).unwrap().names()))),
            ("by hand", &mut in_batches(&users, |user| digest(by_hand(campaigns, user)))),
        ],
    );
}

fn main() -> Result<(), IndexError> {
    let (bench, rng) = (&mut Bench::from_args(), &mut Rng::with_seed(1));
    let users = Vec::from_iter((0..PROFILES).map(|_| User::random(rng)));
    let mut builder = TagIndex::builder();
    for users in users.chunks(10_000) {
        builder.extend(users.iter().map(|user| user.visitor(money)), "id")?;
    }
    let index = builder.build()?;
    let [(plain, matcher), (with_or, matcher_with_or)] = [false, true].map(|has_or| {
        let campaigns = Vec::from_iter((0..CAMPAIGNS).map(|it| Campaign::random(it, has_or, rng)));
        let queries = QuerySet::from_iter(campaigns.iter().map(|it| (&it.name, it.text())));
        (campaigns, Matcher::new(&index, queries).unwrap())
    });

    bench.heading("One id", &["ewah", "by hand", "selections"]);
    compare_ids(bench, "id/AND", &matcher, &plain, &users);
    compare_ids(bench, "id/with OR", &matcher_with_or, &with_or, &users);

    bench.heading("One record", &["ewah", "by hand"]);
    let (record, float) = (|user: &User| user.record().unwrap(), |cents| f64::from(cents) / 100.0);
    compare_records(bench, "record/pairs", &plain, record, |it| matcher.matching_record(it));
    let exact = |user: &User| user.visitor(money);
    compare_records(bench, "record/struct", &plain, exact, |it| matcher.matching_struct(it, "id"));
    let wider = |user: &User| user.visitor(float);
    compare_records(bench, "record/widening", &plain, wider, |it| {
        matcher.matching_struct(it, "id")
    });

    bench.heading("A new snapshot", &["ewah", "selections"]);
    let queries = matcher.queries();
    let parsed = Vec::from_iter(queries.names().filter_map(|name| queries.get(name)?.ok()));
    let mut plan = || Matcher::new(&index, queries.clone()).unwrap().invalid().len() as u64;
    let mut select = || parsed.iter().filter(|&&query| index.select(query).is_err()).count() as u64;
    bench.compare("plan", &mut [("ewah", &mut plan), ("selections", &mut select)]);
    Ok(())
}
