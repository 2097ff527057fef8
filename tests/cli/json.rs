//! `--json`.

use serde_json::{Value, json};

use crate::Folder;

fn objects(folder: &Folder, command: &str) -> Vec<Value> {
    let printed = folder.line(&format!("{command} --json")).shows("{").stdout;
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_command_that_prints_has_json() {
    let folder = Folder::new();
    for (command, first) in [
        ("count people.ewi", json!({"count": 4})),
        ("ids people.ewi", json!({"id": "30"})),
        ("facet people.ewi HAIR,age --lift", json!({"hair": "long", "age": 28, "lift": 1})),
        ("stats people.ewi age", json!({"count": 3, "sum": 104, "p50": 31})),
        ("overlap people.ewi programmer *", json!({"only_second": 1, "jaccard": 0.75})),
        ("show people.ewi 20", json!({"id": "20", "name": "programmer", "value": true})),
        ("explain people.ewi 'NOT programmer'", json!({"depth": 0, "step": "NOT", "count": 1})),
        ("info people.ewi", json!({"id_column": "id", "size": folder.read("people.ewi").len()})),
        ("verify people.ewi", json!({"ok": true, "profiles": 4})),
    ] {
        let printed = objects(&folder, command);
        for (key, value) in first.as_object().unwrap() {
            assert_eq!(&printed[0][key], value, "{command}");
        }
    }
    folder.pipe("*\nNOT *\n", &["--json", "count", "people.ewi", "-"]).shows("}\n{\"count\":0}\n");
}

#[test]
fn any_text_comes_back_as_it_went_in() {
    let folder = Folder::new();
    let text = "a\"\\\t\n\x01\u{2028}北😀";
    let cell = format!("\"{}\"", text.replace('"', "\"\""));
    folder.write("t.csv", format!("id,t\n{cell},{cell}\n"));
    assert_eq!(objects(&folder, "ids t.csv --id id"), [json!({"id": text})]);
    assert_eq!(objects(&folder, "facet t.csv t"), [json!({"t": text, "count": 1})]);
    folder.write("k.csv", "\"a\"\"\\\"\n007\n");
    assert_eq!(objects(&folder, r#"facet k.csv 'a"\'"#), [json!({"a\"\\": "007", "count": 1})]);
}

#[test]
fn numbers_are_exact_and_always_valid() {
    let folder = Folder::new();
    let row = "90071992547409930.10,1.5e308,2026-03-01\n";
    folder.write("n.csv", format!("money,float,day\n{row}{row}"));
    folder.line("stats n.csv money --json").shows(r#""sum":180143985094819860.20,"#);
    let floats = &objects(&folder, "stats n.csv float")[0];
    assert_eq!((&floats["sum"], floats["max"].is_number()), (&json!("inf"), true));
    let days = &objects(&folder, "stats n.csv day")[0];
    assert_eq!((days.get("sum"), &days["min"]), (Some(&Value::Null), &json!("2026-03-01")));
}

#[test]
fn no_two_keys_are_equal() {
    let folder = Folder::new();
    folder.write("k.csv", "count,count_2,lift\na,b,c\n");
    let row = json!({"count_3": "a", "count_2": "b", "lift_2": "c", "lift_3": "c", "count": 1, "lift": 1});
    assert_eq!(objects(&folder, "facet k.csv count,count_2,lift,lift --lift"), [row]);
}

#[test]
fn output_with_a_format_of_its_own_is_not_passed_off_as_json() {
    let folder = Folder::new();
    folder.line("export people.ewi --to ranges -o - --json").fails(2).says("--json");
    folder.line("export people.ewi --to ranges -o set --json").prints("");
    folder.line("convert set --from ranges --to ranges --json").fails(2).says("--json");
}
