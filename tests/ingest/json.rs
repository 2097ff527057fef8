//! JSON Lines and JSON arrays.

use std::io::{self, Read};

use ewah::ingest::{MAX_NESTING, Options, Reader};
use ewah::{Kind, Source};
use serde_json::json;

use crate::{assert_refused, ids, names, read, try_read, warnings};

fn by_id() -> Options {
    Options::new().id("id")
}

#[test]
fn a_table_gives_the_same_answers_as_csv_and_in_every_json_layout() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut csv = String::from("id,age,city,vip,likes\n");
    let mut objects = Vec::new();
    for id in 0..5000 {
        let age = random.bool().then(|| random.u8(..90));
        let city = random.choice([None, Some("Oslo"), Some("北京"), Some("a\"b\nc")]).unwrap();
        let (vip, likes) = (random.bool(), &["go", "chess", "tea"][random.usize(..4)..]);
        csv += &format!(
            "{id},{},\"{}\",{vip},{}\n",
            age.map_or(String::new(), |age| age.to_string()),
            city.unwrap_or("").replace('"', "\"\""),
            likes.join(";")
        );
        let object = json!({"id": id, "age": age, "city": city, "vip": vip, "likes": likes});
        let mut members: Vec<String> = (object.as_object().unwrap().iter())
            .filter(|(_, value)| !value.is_null() || random.bool())
            .map(|(key, value)| format!("\"{key}\": {value}"))
            .collect();
        random.shuffle(&mut members);
        objects.push(format!("{{{}}}", members.join(", ")));
    }
    let options = by_id().list("likes");
    let (expected, _) = read(csv, &options);
    let array = format!("[{}]", objects.join(","));
    let pretty = format!("{:#}", array.parse::<serde_json::Value>().unwrap());
    let windows = format!("\u{feff}\r\n{}\r\n", objects.join("\r\n\r\n"));
    for text in [objects.join("\n"), array, pretty, windows] {
        let (index, summary) = read(text, &options);
        assert_eq!((summary.rows, warnings(&summary)), (5000, vec![]));
        for query in [
            "age < 30",
            "age IS NULL",
            "city = 北京",
            "city = 'a\"b\nc'",
            "vip",
            "likes = chess",
            "likes IS NULL",
        ] {
            assert_ne!(ids(&expected, query), "");
            assert_eq!(ids(&index, query), ids(&expected, query), "{query}");
        }
    }
}

#[test]
fn columns_come_in_order_of_first_sight_and_nested_ones_by_path() {
    let text = r#"{"z": 1, "home": {"city": "Oslo", "at": {"x": 5}}} {} {"a": null, "Z": 7}"#;
    let (index, summary) = read(text, &Options::new());
    assert_eq!(names(&summary), ["z", "home.city", "home.at.x", "a"]);
    assert_eq!(ids(&index, "home.at.x = 5 OR z = 7"), "1 3");
    assert_eq!(ids(&index, "z IS NULL"), "2");
    assert_eq!(names(&read(text, &Options::new().exclude(["home"])).1), ["z", "a"]);
}

#[test]
fn numbers_keep_their_text() {
    let text = r#"{"id": 18446744073709551615, "v": 1.10, "x": 1.234} {"id": 9007199254740993, "v": 1.1, "x": 2.500}"#;
    for options in [by_id(), by_id().decimal_comma(true)] {
        let (index, _) = read(text, &options.kind("v", Kind::Exact));
        assert_eq!(ids(&index, "v = '1.10'"), "18446744073709551615");
        assert_eq!(ids(&index, "x BETWEEN 2 AND 3"), "9007199254740993");
    }
}

#[test]
fn arrays_feed_tags_and_nested_ones_are_text_with_a_warning() {
    let text = "{\"t\": null}\n{\"t\": [\"a,b\", 1.10, null]}\n{\"t\": []}";
    assert_eq!(ids(&read(text, &Options::new().tags("t")).0, r#""a,b" AND "1.10""#), "2");
    let (index, summary) = read(text.replace("1.10", "[1]"), &Options::new());
    assert_eq!(ids(&index, "t = '[]'"), "3");
    let [warning] = &warnings(&summary)[..] else { panic!("{summary:?}") };
    assert!(warning.starts_with("data.csv, line 2: column `t` holds arrays"), "{warning}");
}

#[test]
fn errors_name_the_line() {
    let options = by_id().kind("n", Kind::Int);
    for (record, expected) in [
        (&br#"{"id": 2, "n": "x"}"#[..], "`x` in column `n` is not of kind int"),
        (br#"{"id": 2, "n": 1, "n": 2}"#, "the key `n` comes twice"),
        (br#"{"id": 2, "a.b": 1, "a": {"b": 2}}"#, "the key `a.b` comes twice"),
        (br#"{"n": 2}"#, "the id in column `id` is missing"),
        (br#"{"id": null}"#, "the id in column `id` is missing"),
        (br#"{"id": 1, "n": 6}"#, "id `1` has `6` in column `n`, but `5` at data.csv, line 1"),
        (
            br#"{"id": 2, "n": NaN}"#,
            "this record is not valid JSON: expected value, at byte 16 of line 3",
        ),
        (br#"{"id": 2, "n": 3"#, "this record is not valid JSON: the file ends inside it"),
        (br#"{"id": 2, "s": "\ud83d"}"#, r#"`"\ud83d"` in column `s`"#),
        (b"{\"id\": 2, \"s\": \"caf\xe9\"}", "the text is not valid UTF-8"),
        (b"42", "expected a JSON object"),
        (b"[[1]]", "expected a JSON object"),
        (br#"[{"id": 2}"#, "the JSON array that opens here is not closed"),
    ] {
        let text = [b"{\"id\": 1, \"n\": 5}\n\n", record, b"\n"].concat();
        assert_refused(text, &options, &format!("data.csv, line 3: {expected}"));
    }
    assert_refused(r#"{"id": 1}"#, &options, "data.csv: no column is named `n`");
}

#[test]
fn a_remark_above_json_is_named() {
    for remark in ["# exported", "// exported", "```json"] {
        let expected = format!(
            "data.csv, line 1: expected a JSON object, such as {{\"id\": 1}}, but found `{remark}`"
        );
        assert_refused(format!("{remark}\n{{\"id\": 1}}\n"), &Options::new(), &expected);
    }
}

#[test]
fn an_array_cut_anywhere_is_refused() {
    let text = r#"[{"id": 1, "a": -1.5e3, "b": "é\n"}, {"id": 2, "c": {"d": [true]}}]"#.as_bytes();
    assert_eq!(read(text, &by_id()).1.rows, 2);
    (0..text.len()).for_each(|end| assert!(try_read(&text[..end], &by_id()).is_err(), "{end}"));
}

#[test]
fn length_and_nesting_are_bounded() {
    let endless = Source::reader("endless", br#"{"a": ""#.chain(io::repeat(b'x')));
    let error = Reader::new(&Options::new()).read([endless]).unwrap_err().to_string();
    assert!(error.starts_with("endless, line 1: this record is over the limit"), "{error}");

    let nested = |depth| format!("{}5{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    assert_eq!(read(nested(MAX_NESTING), &Options::new()).1.columns[0].kind, Kind::Int);
    for depth in [MAX_NESTING + 1, 20_000] {
        let error = try_read(nested(depth), &Options::new()).unwrap_err().to_string();
        assert!(error.contains("levels deep"), "{error}");
    }
}

#[test]
fn csv_that_starts_like_another_format_is_csv() {
    for first in ["[id]", "{id}", "PAR1", "BZh"] {
        let (_, summary) = read(format!("{first},b\n5,6\n"), &Options::new());
        assert_eq!(names(&summary), [first, "b"]);
    }
}
