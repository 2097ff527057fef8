//! A schema is JSON that a person can edit, and is checked before it is used.

use ewah::index::Builder;
use ewah::{EventSchema, IdMatching, Kind, Schema};
use serde_json::json;

#[test]
fn json_has_only_the_keys_that_say_something() {
    let schema = Schema::new("user").decimal("spend", 2).list("visits", Kind::Date);
    let expected = json!({
        "id": {"name": "user", "matching": "usual"},
        "time_zone": null,
        "attributes": [
            {"name": "spend", "kind": "decimal", "scale": 2, "shape": "one"},
            {"name": "visits", "kind": "date", "shape": "list"},
        ],
    });
    assert_eq!(serde_json::to_value(&schema).unwrap(), expected);
}

#[test]
fn a_schema_comes_back_from_text_and_from_binary() {
    let plain = Schema::new("user").decimal("spend", 2).attribute("zip", Kind::Exact).tags("t");
    let full = plain.clone().numbered(true).id_matching(IdMatching::Exact);
    let log = plain.clone().events(EventSchema::new("day", Kind::Date).event_id("key", Kind::Int));
    for schema in [plain, log, full.time_zone("Europe/Oslo".parse().unwrap())] {
        let json = serde_json::to_string(&schema).unwrap();
        assert_eq!(serde_json::from_str::<Schema>(&json).unwrap(), schema);
        let config = bincode::config::standard();
        let bytes = bincode::serde::encode_to_vec(&schema, config).unwrap();
        assert_eq!(
            bincode::serde::decode_from_slice(&bytes, config).unwrap(),
            (schema, bytes.len())
        );
    }
}

#[test]
fn what_is_left_out_has_a_default_and_what_is_unknown_is_refused() {
    let read = serde_json::from_value::<Schema>;
    let city = Schema::new("id").attribute("city", Kind::Category);
    assert_eq!(read(json!({"attributes": [{"name": "city"}]})).unwrap(), city);
    let table = [
        (json!({"atributes": []}), "`atributes`"),
        (json!({"id": {"nme": "user"}}), "`nme`"),
        (json!({"time_zone": "Oslo"}), "`Oslo`"),
        (json!({"attributes": [{"name": "a", "type": "int"}]}), "`type`"),
        (json!({"attributes": [{"name": "a", "kind": "integer"}]}), "`integer`"),
        (json!({"attributes": [{"name": "a", "shape": "many"}]}), "`many`"),
    ];
    for (json, culprit) in table {
        assert!(read(json).unwrap_err().to_string().contains(culprit), "{culprit}");
    }
}

#[test]
fn an_impossible_schema_is_refused() {
    let mut scaled_int = Schema::new("id").attribute("a", Kind::Int);
    scaled_int.attributes[0].scale = 2;
    let table = [
        (Schema::new(" "), "blank"),
        (Schema::new("id").tags(""), "blank"),
        (Schema::new("id").tags("ID"), "`ID` twice"),
        (Schema::new("id").tags("a").tags(" A"), "twice"),
        (Schema::new("id").list("a", Kind::Float), "a list of kind float"),
        (Schema::new("id").decimal("a", 19), "a scale of 19"),
        (scaled_int, "a scale of 2"),
    ];
    for (schema, message) in table {
        assert!(Builder::with_schema(&schema).unwrap_err().to_string().contains(message));
    }
}
