//! A record matches what it would once it is added to the index.

use ewah::index::{IndexError, Matcher, Matches, Record, SelectOptions, Shape};
use ewah::{Date, Decimal, Id, TagIndex, Time, Value};
use fastrand::Rng;

use crate::matcher::{campaigns, matcher_of, query_set, shop, shop_options, shop_queries};
use crate::random::{self, IdForm, pick};

/// What is said of a record: a tag has no value.
type Said = (String, Shape, Option<Value>);

fn as_record(id: &Id, said: &[Said]) -> Result<Record, IndexError> {
    let mut record = Record::new(id);
    for (name, shape, value) in said.iter().cloned() {
        match (value, shape) {
            (None, _) => record.tag(name),
            (value, Shape::One) => record.set(&name, value)?,
            (item, _) => record.push(&name, item)?,
        };
    }
    Ok(record)
}

fn added(index: &TagIndex, id: &Id, said: &[Said]) -> Result<TagIndex, IndexError> {
    let mut edit = index.edit();
    let mut profile = edit.profile(id);
    for (name, shape, value) in said.iter().cloned() {
        match (value, shape) {
            (None, _) => profile.tag(name),
            (value, Shape::One) => profile.set(&name, value),
            (item, _) => profile.push(&name, item),
        };
    }
    edit.apply()
}

fn check(matcher: &Matcher, ours: &Matches, index: &TagIndex, id: &Id, options: &SelectOptions) {
    for name in matcher.queries().names() {
        let query = matcher.queries().get(name).unwrap().unwrap();
        let expected = index.select_with(query, options).is_ok_and(|it| it.contains(id).unwrap());
        assert_eq!(ours.contains(name), expected, "{query} for {:?}", index.profile(id));
    }
}

#[test]
fn random_records_match_as_if_they_were_added() {
    for seed in 0..16 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed as u64);
        let table = random::table([0, 1, 17, 70][seed / 4], IdForm::ALL[seed % 4], rng);
        let index = table.index();
        let matcher = Matcher::new(&index, query_set(&table, &campaigns(&table, rng))).unwrap();
        for id in random::strangers(&table, rng).iter().take(6) {
            // Another table has values that this one lacks, and numbers outside its ranges.
            let (other, mut said) = (random::table(0, IdForm::Text, rng), Vec::new());
            for (ours, theirs) in table.columns.iter().zip(&other.columns) {
                for _ in 0..pick(rng, &[0, 1, 1, 2]) {
                    let values = if rng.bool() { &ours.values } else { &theirs.values };
                    let value = pick(rng, values).value;
                    said.push(match &*ours.name {
                        "" => (value.to_string(), Shape::Tags, None),
                        name => (name.to_owned(), ours.shape, Some(value)),
                    });
                }
            }
            let ours = matcher.matching_record(&as_record(id, &said).unwrap()).unwrap();
            check(
                &matcher,
                &ours,
                &added(&index, id, &said).unwrap(),
                id,
                &SelectOptions::default(),
            );
        }
    }
}

#[test]
fn a_record_may_widen_attributes_and_bring_tags() {
    let decimal = |text: &str| Value::from(text.parse::<Decimal>().unwrap());
    let day = Value::from("2026-03-21".parse::<Date>().unwrap());
    let time = Value::from("2026-03-22T03:30Z".parse::<Time>().unwrap());
    let choices: [(&str, Vec<Value>); 8] = [
        (
            "AGE",
            vec![
                30.into(),
                (-5).into(),
                900.into(),
                decimal("30.5"),
                30.25.into(),
                f64::NAN.into(),
            ],
        ),
        ("spend", vec![decimal("1.005"), decimal("1.000"), 1.005.into(), 2_000_000_000.into()]),
        ("paying", vec![true.into(), false.into(), true.into(), 2.into()]),
        ("seen", vec![day, time]),
        ("email", vec!["NEW@host9.example".into(), "user1@host2.org".into(), " ".into()]),
        ("zip", vec!["Fresh".into(), " Z12".into(), "z85".into(), "z1x".into()]),
        ("note", vec![7.into(), "ABC".into(), true.into(), "".into()]),
        ("vip", vec![true.into(), false.into()]),
    ];
    let (index, queries, rng) = (shop(), shop_queries(), &mut Rng::with_seed(2));
    for options in shop_options() {
        let matcher = matcher_of(&index, &queries, &options);
        for round in 0..8 {
            let mut said = Vec::<Said>::new();
            for (name, values) in &choices {
                if rng.u8(..5) > round % 4 {
                    said.push((name.to_string(), Shape::One, Some(pick(rng, values))));
                }
            }
            let tag = pick(rng, &["Newcomer", "VIP", "vip", "age", "other"]);
            said.insert(0, (tag.into(), Shape::Tags, None));
            let language = pick(rng, &["RUST", "Zig", "ruby"]);
            said.extend(
                rng.bool().then(|| ("languages".into(), Shape::List, Some(language.into()))),
            );
            let id = &Id::from(pick(rng, &["3", "14", "15", "a5", "1000003"]));
            let ours = matcher.matching_record(&as_record(id, &said).unwrap()).unwrap();
            check(&matcher, &ours, &added(&index, id, &said).unwrap(), id, &options);
        }
    }
}

#[test]
fn a_record_that_does_not_fit_is_refused() {
    let matcher = matcher_of(&shop(), &[], &SelectOptions::default());
    for (id, name, shape, value, message) in [
        ("1", "agee", Shape::One, Value::from(3), "did you mean"),
        ("1", "age", Shape::One, "old".into(), "holds int values"),
        ("1", "zip", Shape::One, 3.into(), "holds category values"),
        ("1", "zip", Shape::List, "z1".into(), "same shape"),
        ("1", "languages", Shape::One, "C".into(), "same shape"),
        ("1", " ", Shape::One, 3.into(), "not blank"),
        (" ", "age", Shape::One, 3.into(), "the id is missing"),
    ] {
        let record = as_record(&id.into(), &[(name.into(), shape, Some(value))]).unwrap();
        let error = matcher.matching_record(&record).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_struct_matches_as_if_it_were_inserted() {
    use serde_json::json;

    let (index, [options, _]) = (shop(), shop_options());
    let matcher = matcher_of(&index, &shop_queries(), &options);
    for row in [
        json!({"user": 3}),
        json!({"user": 3, "age": 30, "spend": 1.005, "zip": "FRESH", "languages": ["zig", "Rust"]}),
        json!({"user": 3, "age": null, "vip": true, "paying": false, "languages": [], "note": 9}),
        json!({"user": 3, "vip": null, "email": "user1@host2.example", "languages": "C"}),
    ] {
        let mut edit = index.edit();
        edit.insert(&row, "user").unwrap();
        let ours = matcher.matching_struct(&row, "user").unwrap();
        check(&matcher, &ours, &edit.apply().unwrap(), &3.into(), &options);
    }
    let tagged = matcher.matching_struct(json!({"user": 3, "tags": ["VIP", "newcomer"]}), "user");
    assert!(tagged.is_ok_and(|matches| matches.contains("vip") && matches.contains("newcomer")));
    for row in [json!({"user": 3, "agee": null}), json!({"user": 3, "age": "x"}), json!({"age": 3})]
    {
        assert!(matcher.matching_struct(&row, "user").is_err(), "{row}");
    }
}
