//! Updates and merges give the profiles that one build over the equivalent input gives.

use std::collections::BTreeMap;

use ewah::index::MergeOptions;
use ewah::ingest::{Options, Reader};
use ewah::{Kind, Source, TagIndex, Time, Value};
use fastrand::Rng;

use crate::read;

const COLUMNS: [&str; 12] = [
    "flag", "int", "decimal", "float", "date", "time", "growing", "code", "exact", "list", "days",
    "tags",
];

/// Cells by column. A column that is absent differs from one whose cell is empty.
type Cells = BTreeMap<&'static str, String>;

#[derive(Default)]
struct Table {
    columns: Vec<&'static str>,
    rows: Vec<(String, Cells)>,
}

fn is_list(column: &str) -> bool {
    matches!(column, "list" | "days" | "tags")
}

/// Cells of a later `age` may need a wider kind, and in `code` they look like other kinds.
fn cell(column: &str, age: u32, rng: &mut Rng) -> String {
    let day = |rng: &mut Rng| format!("2026-03-{:02}", rng.u8(1..=28));
    let items = |rng: &mut Rng, item: &dyn Fn(&mut Rng) -> String| {
        (0..rng.u8(1..4)).map(|_| item(rng)).collect::<Vec<_>>().join("|")
    };
    match (column, age) {
        ("flag", _) => rng.choice(["yes", "no", "TRUE", "0"]).unwrap().into(),
        ("int", _) => (rng.i64(-5..50) << (10 * age)).to_string(),
        ("decimal", _) => format!("{:.*}", age as usize + 1, rng.f64() * 200.0 - 100.0),
        ("float", _) => format!("{}.5e{}", rng.i8(..), rng.i32(25..40)),
        ("date", _) | ("time", 0) => day(rng),
        ("time", _) => format!("{} 09:{:02}", day(rng), rng.u8(..60)),
        ("growing", 0) => rng.u8(..2).to_string(),
        ("growing", 1) => rng.i16(..).to_string(),
        ("growing", _) => format!("{}.25", rng.i16(..)),
        ("code", 0) => format!("c{}", rng.u8(..5)),
        ("code", 1) => rng.choice(["1.10", "1.1", "7"]).unwrap().into(),
        ("code", 2) => rng.choice(["yes", "no", "1"]).unwrap().into(),
        ("code", _) => rng.choice(["007", "2026-03-01", "NA"]).unwrap().into(),
        ("exact", _) => rng.choice(["a", "A", " a", "1.10"]).unwrap().into(),
        ("days", _) => items(rng, &day),
        _ => items(rng, &|rng| format!("{column}{}", rng.u32(..4 + age))),
    }
}

impl Table {
    /// The first table has every column, and a row that gives each its kind and that stays.
    fn random(age: u32, has_text_ids: bool, rng: &mut Rng) -> Self {
        let mut columns: Vec<_> = COLUMNS.into_iter().filter(|_| age == 0 || rng.bool()).collect();
        rng.shuffle(&mut columns);
        let most = rng.choice([3, 30, 150]).unwrap();
        let mut ids: Vec<u32> = (1..most).filter(|_| rng.bool()).collect();
        rng.shuffle(&mut ids);
        ids.extend((age == 0).then_some(0));
        let row = |id: u32| {
            let cells = columns.iter().map(|&column| {
                let is_empty = id > 0 && rng.u8(..4) == 0;
                (column, if is_empty { String::new() } else { cell(column, age, rng) })
            });
            (if has_text_ids { format!("u{id}") } else { id.to_string() }, cells.collect())
        };
        let rows = ids.into_iter().map(row).collect();
        Self { columns, rows }
    }

    fn csv(&self) -> String {
        let mut lines = vec![[&["id"], &self.columns[..]].concat().join(",")];
        for (id, cells) in &self.rows {
            let cells =
                self.columns.iter().map(|column| cells.get(column).map_or("", String::as_str));
            lines.push([id.as_str()].into_iter().chain(cells).collect::<Vec<_>>().join(","));
        }
        lines.join("\n")
    }

    fn json(&self) -> String {
        let object = |(id, cells): &(String, Cells)| {
            let fields =
                cells.iter().map(|(column, cell)| match cell.parse::<serde_json::Number>() {
                    _ if cell.is_empty() => format!(",{column:?}:null"),
                    Ok(_) => format!(",{column:?}:{cell}"),
                    Err(_) => format!(",{column:?}:{cell:?}"),
                });
            format!("{{\"id\":{id:?}{}}}\n", fields.collect::<String>())
        };
        self.rows.iter().map(object).collect()
    }

    fn apply(&mut self, changes: &Self, appends: bool) {
        for (id, cells) in &changes.rows {
            let place = self.rows.iter().position(|(other, _)| other == id).unwrap_or_else(|| {
                self.rows.push((id.clone(), Cells::new()));
                self.rows.len() - 1
            });
            for (&column, cell) in cells {
                let old = self.rows[place].1.entry(column).or_default();
                *old =
                    if appends && is_list(column) { format!("{old}|{cell}") } else { cell.clone() };
            }
        }
    }

    /// A build refuses the name of a column that it lacks.
    fn options(&self) -> Options {
        self.columns.iter().fold(Options::new().id("id").unpaired(true), |options, &column| {
            match column {
                "exact" => options.kind(column, Kind::Exact),
                "tags" => options.tags(column),
                "list" | "days" => options.list(column),
                _ => options,
            }
        })
    }
}

/// Every value of every profile, in the order of listing, at the widest kind of its family.
fn contents(index: &TagIndex) -> Vec<(String, BTreeMap<String, Vec<Value>>)> {
    index.verify().unwrap();
    let widest = |value: &Value| match *value {
        Value::Flag(flag) => Value::Float(u8::from(flag).into()),
        Value::Int(_) | Value::Decimal(_) => Value::Float(value.to_string().parse().unwrap()),
        Value::Date(date) => Time::from(date).into(),
        _ => value.clone(),
    };
    let everyone = index.select(ewah::Query::everyone()).unwrap();
    let profiles = index.profiles(everyone.ids().map(Result::unwrap)).unwrap();
    let describe = |profile: ewah::index::Profile| {
        let entries = profile.entries.iter();
        let entries = entries.map(|it| (it.name.clone(), it.values.iter().map(widest).collect()));
        (profile.id.to_string(), entries.collect())
    };
    profiles.into_iter().map(Option::unwrap).map(describe).collect()
}

#[track_caller]
fn assert_same(found: &TagIndex, expected: &TagIndex, seed: u64) {
    assert_eq!(found.len(), expected.len(), "seed {seed}");
    for (found, expected) in contents(found).iter().zip(&contents(expected)) {
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn updates_agree_with_a_build_of_the_changed_table() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let has_text_ids = rng.bool();
        let mut table = Table::random(0, has_text_ids, rng);
        let (mut index, _) = read(table.csv(), &table.options());
        for age in 1..4 {
            let (changes, appends) = (Table::random(age, has_text_ids, rng), rng.bool());
            let is_json = rng.bool() && !changes.rows.is_empty();
            let text = if is_json { changes.json() } else { changes.csv() };
            let (options, source) = (Options::new(), [Source::reader("changes", text.as_bytes())]);
            let reader = Reader::new(&options);
            let changed = if appends {
                reader.append(&index, source)
            } else {
                reader.replace(&index, source)
            };
            index = changed.unwrap_or_else(|error| panic!("seed {seed}: {error}")).0;
            table.apply(&changes, appends);
            assert_same(&index, &read(table.csv(), &table.options()).0, seed);
        }
    }
}

#[test]
fn a_merge_agrees_with_one_build_or_names_the_column() {
    let (mut merges, mut refusals) = (0, 0);
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (has_text_ids, are_disjoint) = (rng.bool(), rng.u8(..4) == 0);
        let tables: Vec<_> = (0..3).map(|age| Table::random(age, has_text_ids, rng)).collect();
        let is_declared = seed % 3 > 0;
        let options = |table: &Table| {
            let mut options = table.options().last_wins(true);
            if is_declared && table.columns.contains(&"code") {
                options = options.kind("code", Kind::Category);
            }
            options
        };
        let csv = |(table, part): (&Table, u32)| match are_disjoint {
            // Ids that no other part has.
            true => table.csv().replace('\n', &format!("\n{}", part + 1)),
            false => table.csv(),
        };
        let texts: Vec<_> = tables.iter().zip(0..).map(csv).collect();
        let parts: Vec<_> =
            texts.iter().zip(&tables).map(|(text, table)| read(text, &options(table)).0).collect();
        let sources = texts.iter().map(|text| Source::reader("part", text.as_bytes()));
        let (whole, _) = Reader::new(&options(&tables[0])).read(sources).unwrap();
        match TagIndex::merge_with(&parts, &MergeOptions::stored_in(&parts).unwrap()) {
            Ok(merged) => {
                assert_same(&merged, &whole, seed);
                merges += 1;
            }
            Err(error) => {
                let message = error.message_in(crate::FLAGS);
                let is_helpful = message.contains("`code`") && message.contains("--type");
                assert!(is_helpful && !is_declared, "seed {seed}: {message}");
                refusals += 1;
            }
        }
    }
    assert!(merges > 40 && refusals > 0, "{merges} merges, {refusals} refusals");
}
