//! Rows that are loaded and listed part by part give what one index gives.

use std::collections::BTreeSet;
use std::path::Path;

use ewah::arrow::RecordBatch;
use ewah::batch::{Column, Values};
use ewah::dataset::DistributedRead;
use ewah::index::{EventListing, IdType, RowFormat, RowOptions, Rows, SelectOptions};
use ewah::ingest::{DistributedLoad, IngestError, Options, Problem, Reader};
use ewah::{Batch, Dataset, Date, Id, Kind, Query, Source, TagIndex};

const PARTS: usize = 3;

fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// The first id of each part.
fn ids() -> [i64; PARTS] {
    [0, 1, 2].map(|part| (1..).find(|&id| Id::from(id).part(PARTS) == part).unwrap())
}

fn table<const N: usize>(ids: &[i64], columns: [(&str, Values); N]) -> Batch {
    let ids = ("user", Values::Ints(ids.iter().copied().map(Some).collect()));
    let columns = [ids].into_iter().chain(columns).map(|(name, values)| Column::new(name, values));
    Batch::new(columns.collect()).unwrap()
}

fn texts(cells: &[&str]) -> Values {
    Values::Texts(cells.iter().map(|&cell| Some(cell).filter(|it| !it.is_empty())).collect())
}

/// With the 18 places of Spark's usual decimal.
fn cents(cents: &[i128]) -> Values {
    Values::Decimals {
        units: cents.iter().map(|it| Some(it * 10_i128.pow(16))).collect(),
        scale: 18,
    }
}

fn source(batch: &Batch, rows: impl IntoIterator<Item = usize>) -> Source<'static> {
    let records = RecordBatch::try_from(batch).unwrap();
    let slices = rows.into_iter().map(|row| records.slice(row, 1));
    let slices = Vec::from_iter([records.slice(0, 0)].into_iter().chain(slices));
    Source::arrow("rows", slices.into_iter().map(Ok::<_, std::io::Error>))
}

/// Runs every task twice.
fn run(at: &Path, batch: &Batch, options: &Options) -> Result<Dataset, IngestError> {
    let (mut load, _) = match Dataset::open(at) {
        Ok(_) => DistributedLoad::update(at, options, source(batch, []))?,
        Err(_) => {
            DistributedLoad::overwrite(at, PARTS.try_into().unwrap(), options, source(batch, []))?
        }
    };
    let (homes, mut results) = (load.parts_of(&batch.columns()[0])?, Vec::new());
    for &part in &BTreeSet::from_iter(&homes) {
        let rows = || source(batch, (0..batch.len()).filter(|&row| homes[row] == *part));
        load.load_part(at, *part, options, rows())?;
        results.push(sent(&sent(&load).load_part(at, *part, options, rows())?.0));
    }
    load.settle(results)?;
    while !load.unfit_parts().is_empty() {
        let conform = |part| sent(&load).conform_part(at, part).map(|it| sent(&it));
        let results = load.unfit_parts().into_iter().map(conform).collect::<Result<_, _>>();
        load.settle(results.map_err(Problem::Index)?)?;
    }
    let mut seen = BTreeSet::new();
    for part in (0..PARTS).filter(|_| load.has_event_ids()) {
        for ids in load.event_ids(at, part).unwrap() {
            for id in (0..ids.len()).map(|row| ids.columns()[0].values().get(row).unwrap()) {
                if !seen.insert(id.to_string()) {
                    load.abort(at)?;
                    return Err(load.shared_event_id(&id.to_string()));
                }
            }
        }
    }
    let dataset = load.commit(at)?;
    dataset.verify()?;
    assert_eq!(Dataset::vacuum(at)?.files, 0);
    Ok(dataset)
}

fn lines(listings: impl IntoIterator<Item = Rows>) -> BTreeSet<String> {
    let mut csv = Vec::new();
    for rows in listings {
        rows.write_to(&mut csv, RowFormat::Csv).unwrap();
    }
    String::from_utf8(csv).unwrap().lines().map(str::to_owned).collect()
}

fn content(dataset: impl Into<Dataset>) -> (ewah::Schema, BTreeSet<String>) {
    let dataset = dataset.into();
    let everyone = dataset.select("*").unwrap();
    let events = everyone.events("*", &EventListing::new()).ok();
    let rows = everyone.rows(&RowOptions::new()).unwrap();
    (dataset.schema().unwrap(), lines([rows].into_iter().chain(events)))
}

/// Loads each in turn, in parts and as one index.
#[track_caller]
fn check(loads: &[(Batch, Options)]) -> tempfile::TempDir {
    let (folder, mut index) = (tempfile::tempdir().unwrap(), None::<TagIndex>);
    for (batch, options) in loads {
        let (reader, rows) = (Reader::new(options), [source(batch, 0..batch.len())]);
        let (new, _) = match &index {
            Some(old) => reader.update(old, rows).unwrap(),
            None => reader.read(rows).unwrap(),
        };
        assert_eq!(content(run(folder.path(), batch, options).unwrap()), content(&new));
        index = Some(new);
    }
    folder
}

fn by_user() -> Options {
    Options::new().id("user")
}

#[test]
fn parts_get_the_places_that_all_their_decimals_need() {
    for amounts in [[150, 225, 300], [125, 100_000, 150], [100, 100_000, 0]] {
        check(&[(table(&ids(), [("spend", cents(&amounts))]), by_user())]);
    }
    // The small value alone fits 18 places, which the old ones do not.
    check(&[
        (table(&ids(), [("spend", cents(&[100_025; 3]))]), by_user()),
        (table(&ids()[..2], [("spend", cents(&[150, 200_000]))]), Options::new()),
    ]);
    // Only a part without new rows shows that the column must become floats.
    let places = Values::Decimals { units: vec![Some(125)], scale: 3 };
    check(&[
        (
            table(&ids(), [("n", Values::Ints(vec![Some(1), None, Some(10_i64.pow(18))]))]),
            by_user(),
        ),
        (table(&ids()[..1], [("n", places)]), Options::new()),
    ]);
}

#[test]
fn a_part_without_values_reads_a_column_as_the_others_do() {
    let ages = Values::Ints(vec![Some(30), None, None]);
    check(&[
        (table(&ids(), [("age", ages), ("zip", texts(&["", "007", ""]))]), by_user()),
        (table(&ids()[1..], [("age", texts(&["41", ""]))]), Options::new()),
        (table(&ids()[2..], [("zip", Values::Ints(vec![Some(501)]))]), Options::new()),
        (table(&[-5], [("likes", texts(&["golf;jazz"]))]), Options::new().tags("likes")),
        (table(&[], [("score", Values::Floats(vec![]))]), Options::new()),
    ]);
}

#[test]
fn events_count_once_and_belong_to_one_profile() {
    let events = |ids: &[i64], numbers: &[&str]| {
        let days = Values::Dates(ids.iter().map(|_| Date::new(2026, 3, 1)).collect());
        let options = Options::new().events("day").event_id("no");
        (table(ids, [("day", days), ("no", texts(numbers))]), options)
    };
    let [first, second, third] = ids();
    let folder = check(&[
        (table(&ids(), [("city", texts(&["Oslo", "", "Rome"]))]), by_user()),
        events(&[first, first, second], &["a", "a", "A"]),
        events(&[first, third], &["a", "b"]),
    ]);
    let version = Dataset::open(folder.path()).unwrap().version();
    let (again, options) = events(&[third], &["b"]);
    assert_eq!(run(folder.path(), &again, &options).unwrap().version(), version);
    let error = run(folder.path(), &events(&[second], &["b"]).0, &options).unwrap_err();
    assert!(error.to_string().contains("two profiles"), "{error}");
}

#[test]
fn what_no_part_can_decide_alone_is_refused() {
    let refusal = |batch: Batch, options: Options| {
        run(tempfile::tempdir().unwrap().path(), &batch, &options).unwrap_err().to_string()
    };
    let days = table(&ids()[..2], [("day", texts(&["13/01/2026", "01/13/2026"]))]);
    assert!(refusal(days.clone(), by_user().kind("day", Kind::Date)).contains("another way"));
    assert!(refusal(days, Options::new()).contains("cannot be numbered"));
    let amounts = table(&ids(), [("spend", cents(&[125, 10_i128.pow(19), 1000]))]);
    assert!(refusal(amounts, by_user()).contains("100000000000000000"));
    let floats = Batch::new(vec![Column::new("user", texts(&["17850.0"]))]).unwrap();
    assert!(refusal(floats, by_user()).contains("looks like a float"));
}

#[test]
fn each_part_is_listed_without_the_others() {
    let days = Values::Dates(vec![Date::new(2026, 3, 1); 2]);
    let folder = check(&[
        (table(&ids(), [("likes", texts(&["golf", "jazz", ""]))]), by_user().tags("likes")),
        (
            table(&ids()[1..], [("day", days), ("via", texts(&["web", ""]))]),
            Options::new().events("day").tags("via"),
        ),
    ]);
    let (at, options) = (folder.path(), SelectOptions::default());
    let save_tag = |part: usize| {
        let change = |old: &Dataset| {
            let mut edit = old.edit();
            edit.profile(ids()[part]).tag("vip");
            edit.apply()
        };
        Dataset::change(at, change).unwrap()
    };
    // So the first part has its saved tags after this attribute, and the dataset has them before it.
    save_tag(1);
    run(at, &table(&ids()[..1], [("city", texts(&["Oslo"]))]), &Options::new()).unwrap();
    let dataset = save_tag(0);
    let is_part = |name: &str, part| name.starts_with(&format!("part-0000{part}"));
    let list = |read: &DistributedRead| {
        lines((0..PARTS).map(|part| {
            let alone = tempfile::tempdir().unwrap();
            for file in std::fs::read_dir(at).unwrap().map(Result::unwrap) {
                if is_part(&file.file_name().to_string_lossy(), part) {
                    std::fs::copy(file.path(), alone.path().join(file.file_name())).unwrap();
                }
            }
            sent(read).list(alone.path(), part).unwrap()
        }))
    };
    let by_id = format!("@id = {} OR user = {}", ids()[0], ids()[2]);
    for text in ["*", "NOT golf", "vip OR likes = chess", "NOT DID(web)", &by_id] {
        let query: Query = text.parse().unwrap();
        let members = dataset.select(&query).unwrap();
        for columns in [None, Some(Vec::from(["jazz", "vip", "COUNT(web)"].map(String::from)))] {
            let expected = columns.iter().fold(RowOptions::new(), RowOptions::columns);
            let (read, header) =
                DistributedRead::of_rows(&dataset, &query, columns, &options).unwrap();
            assert_eq!(list(&read), lines([members.rows(&expected).unwrap()]), "{text}");
            let first = members.rows(&expected).unwrap().next().unwrap().unwrap();
            let types = |batch| RecordBatch::try_from(batch).unwrap().schema();
            assert_eq!(types(&header), types(&first));
        }
        let condition = "NOT web".parse().unwrap();
        let (read, _) =
            DistributedRead::of_events(&dataset, &query, &condition, None, &options).unwrap();
        assert_eq!(list(&read), lines([members.events(&condition, &EventListing::new()).unwrap()]));
    }
    let begin =
        |text: &str| DistributedRead::of_rows(&dataset, &text.parse().unwrap(), None, &options);
    assert!(begin("gollf").unwrap_err().to_string().contains("golf"));

    let (read, _) = begin("*").unwrap();
    run(at, &table(&ids()[..1], [("likes", texts(&["chess"]))]), &Options::new()).unwrap();
    assert!(read.list(at, 0).unwrap_err().to_string().contains("newer version"));
    assert_eq!(read.id_type(at, 1).unwrap(), IdType::Signed);
    assert_eq!(read.common_id_type(&[IdType::Signed, IdType::Unsigned]), IdType::Unsigned);
}
