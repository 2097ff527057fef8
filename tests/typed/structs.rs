//! Structs and maps go in through serde, and come back.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ewah::batch::{Batch, Column, Values};
use ewah::index::Builder;
use ewah::{Date, Decimal, TagIndex};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{batch, decimals, forms, shown, texts};

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct User {
    id: i64,
    plan: Plan,
    score: f32,
    spend: Option<Decimal>,
    seen: SystemTime,
    visits: Vec<Date>,
    floors: Vec<i16>,
    address: Option<Address>,
    #[serde(flatten)]
    extra: Extra,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    note: String,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Plan {
    Free,
    Paid,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Address {
    city: String,
    zip: Option<String>,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Extra {
    vip: bool,
    born: Option<Date>,
}

/// The first has nothing that it can do without, and the second has everything.
fn users() -> Vec<User> {
    let mut rng = fastrand::Rng::with_seed(3);
    let user = |id: i64| {
        let day = Date::from_unix_days(rng.i64(0..30_000));
        let [seconds, cents] = [(); 2].map(|()| rng.u32(..));
        let score = rng.f32();
        let mut has = || id == 0 || id > 0 && rng.bool();
        User {
            id,
            plan: if has() { Plan::Paid } else { Plan::Free },
            score,
            spend: Decimal::new(cents.into(), 2).filter(|_| has()),
            seen: UNIX_EPOCH + Duration::from_millis(seconds.into()),
            visits: day.filter(|_| has()).into_iter().collect(),
            floors: [-1, 9, 10].into_iter().filter(|_| has()).collect(),
            address: has()
                .then(|| Address { city: "Oslo".into(), zip: has().then(|| "0150".into()) }),
            extra: Extra { vip: has(), born: day.filter(|_| has()) },
            note: if has() { "007".into() } else { String::new() },
        }
    };
    (-1..60).map(user).collect()
}

#[test]
fn structs_come_back_from_a_batch() {
    let users = users();
    for rows in users.chunks(1).chain([&users[..], &[]]) {
        assert_eq!(Batch::from_rows(rows).unwrap().deserialize::<User>().unwrap(), rows);
    }
}

#[test]
fn every_way_in_gives_the_same_attributes_and_values() {
    let users = users();
    let mut at_once = TagIndex::builder();
    at_once.extend(&users, "id").unwrap();
    let at_once = at_once.build().unwrap();
    let expected = [
        "address.city category 0 One",
        "address.zip category 0 One",
        "born date 0 One",
        "floors int 0 List",
        "note category 0 One",
        "plan category 0 One",
        "score float 0 One",
        "seen time 0 One",
        "spend decimal 2 One",
        "vip flag 0 One",
        "visits date 0 List",
    ];
    let schema = at_once.schema().unwrap();
    let mut builders = [TagIndex::builder(), Builder::with_schema(&schema).unwrap()];
    let empty = [TagIndex::builder(), Builder::with_schema(&schema).unwrap()];
    let mut edits = empty.map(|builder| builder.build().unwrap().edit());
    for user in &users {
        for (builder, edit) in builders.iter_mut().zip(&mut edits) {
            builder.insert(user, "id").unwrap();
            edit.insert(user, "id").unwrap();
        }
    }
    let built = builders.map(|builder| builder.build().unwrap());
    for index in built.iter().chain(&edits.map(|edit| edit.apply().unwrap())) {
        let mut forms = forms(index);
        forms.sort();
        assert_eq!(forms, expected);
        for user in &users {
            assert_eq!(shown(index, user.id, "score"), user.score.to_string());
            for name in schema.attributes.iter().map(|attribute| &attribute.name) {
                assert_eq!(shown(index, user.id, name), shown(&at_once, user.id, name));
            }
        }
    }
}

#[test]
fn in_an_edit_none_clears_and_a_skipped_field_stays() {
    let mut builder = TagIndex::builder();
    let row = |id| json!({"id": id, "age": 30, "address": {"city": "Oslo"}});
    builder.extend([1, 2, 3].map(row), "id").unwrap();
    let mut edit = builder.build().unwrap().edit();
    let patches = [
        json!({"id": 1, "age": null}),
        json!({"id": 2, "address": null}),
        json!({"id": 3, "age": 31, "address": {"city": "Bergen"}}),
    ];
    edit.extend(patches, "id").unwrap();
    let index = edit.apply().unwrap();
    let rows = [1, 2, 3].map(|id| ["age", "address.city"].map(|name| shown(&index, id, name)));
    assert_eq!(rows, [["", "Oslo"], ["30", ""], ["31", "Bergen"]]);
}

#[test]
fn a_row_that_no_columns_hold_is_named() {
    let table = [
        (json!(7), "row 2: expected a struct or a map"),
        (json!({"a": "x"}), "row 2, column `a`: expected a value of kind float"),
        (json!({"a": (1_i64 << 53) + 1}), "row 2, column `a`: only floats"),
        (json!({"b": {"c": [{"d": 1}]}}), "row 2, column `b.c`: a list cannot hold"),
        (json!({"b": {"c": 1}, "b.c": 2}), "row 2, column `b.c`: two fields"),
    ];
    for (row, message) in table {
        let error = Batch::from_rows([json!({"a": 0.5}), row]).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn fields_take_the_same_value_of_another_kind_and_no_other() {
    #[derive(Deserialize, Debug, PartialEq)]
    struct Row<'a> {
        id: String,
        spend: f64,
        count: u8,
        #[serde(rename = "address.city")]
        city: &'a str,
    }
    let with_count = |count| {
        let spend = Column::new("Spend", decimals([150], 2));
        batch(7, [spend, Column::new("count", count), Column::new("address.city", texts(["Oslo"]))])
    };
    let expected = [Row { id: "7".into(), spend: 1.5, count: 1, city: "Oslo" }];
    for count in [Values::Flags(vec![Some(true)]), decimals([100], 2), texts(["1"])] {
        assert_eq!(with_count(count).deserialize::<Row>().unwrap(), expected);
    }
    for count in
        [Values::Ints(vec![Some(256)]), decimals([15], 1), texts(["01"]), Values::Missing(1)]
    {
        let error = with_count(count).deserialize::<Row>().unwrap_err().to_string();
        assert!(error.starts_with("row 1, column `count`: "), "{error}");
    }
}
