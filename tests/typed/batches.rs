//! Batches keep their types, and go in whole or not at all.

use ewah::batch::{Batch, CellProblem, Column, Values, Zoning};
use ewah::index::Shape;
use ewah::{Date, IndexError, Kind, TagIndex, Time};

use crate::{batch, cell_error, decimals, forms, shown, texts};

/// Gives `c` these values, a batch each, in a build and in an edit of an empty index.
fn each_way(batches: &[Values]) -> [Result<TagIndex, IndexError>; 2] {
    let (mut first, mut all) = (1, Vec::new());
    for values in batches {
        all.push(batch(first, [Column::new("c", values.clone())]));
        first += values.len() as u64;
    }
    let build = || {
        let mut builder = TagIndex::builder();
        for batch in &all {
            builder.append(batch, "id")?;
        }
        builder.build()
    };
    let edit = || {
        let mut edit = TagIndex::builder().build()?.edit();
        for batch in &all {
            edit.append(batch, "id")?;
        }
        edit.apply()
    };
    [build(), edit()]
}

fn column_of(index: &TagIndex) -> Vec<String> {
    (1..=index.len()).map(|id| shown(index, id, "c")).collect()
}

#[test]
fn types_are_kept_and_widen_only_without_loss() {
    let (day, noon) = (Date::new(2026, 3, 1), "2026-03-01T12:00:00Z".parse().ok());
    let large = 123_456_789_012_345_678 * 10_i128.pow(8);
    let floats = [f64::NAN, f64::INFINITY, -0.5].map(Some).into();
    let table: [(Vec<Values>, &str, &[&str]); 10] = [
        (vec![Values::Ints(vec![Some(0), None, Some(1)])], "int 0", &["0", "", "1"]),
        (vec![texts(["007", "1e02"])], "category 0", &["007", "1e02"]),
        (vec![Values::Floats(floats)], "float 0", &["", "inf", "-0.5"]),
        (vec![decimals([100, 200], 2)], "decimal 2", &["1.00", "2.00"]),
        (
            vec![decimals([large, large + 10_i128.pow(8)], 10)],
            "decimal 2",
            &["1234567890123456.78", "1234567890123456.79"],
        ),
        (vec![decimals([15 * 10_i128.pow(29)], 30)], "decimal 1", &["1.5"]),
        (vec![Values::Ints(vec![Some(2)]), decimals([25], 1)], "decimal 1", &["2.0", "2.5"]),
        (vec![Values::Missing(1), Values::Flags(vec![Some(true)])], "flag 0", &["", "true"]),
        (
            vec![Values::Floats(vec![None]), texts(["a"]), Values::Ints(vec![None])],
            "category 0",
            &["", "a", ""],
        ),
        (
            vec![Values::Dates(vec![day]), Values::Times(vec![noon], Zoning::Utc)],
            "time 0",
            &["2026-03-01T00:00:00Z", "2026-03-01T12:00:00Z"],
        ),
    ];
    for (batches, form, values) in table {
        for index in each_way(&batches) {
            let index = index.unwrap();
            assert_eq!(forms(&index), [format!("c {form} One")]);
            assert_eq!(column_of(&index), values);
        }
    }
}

#[test]
fn the_scale_of_decimals_does_not_depend_on_how_they_are_batched() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let stated = rng.u8(0..=22);
        let mut number = || {
            let digits = 10_i128.pow(rng.u32(1..13));
            rng.i128(-digits..digits) * 10_i128.pow(rng.u32(0..=stated.into()))
        };
        let units = [(); 4].map(|()| number());
        let fits = |scale: &u8| {
            let factor = 10_i128.pow((stated - scale).into());
            let fits = |it: &i128| it % factor == 0 && i64::try_from(it / factor).is_ok();
            *scale <= 18 && units.iter().all(fits)
        };
        let expected = [stated].into_iter().chain(0..stated).find(fits);
        let [whole, _] = each_way(&[decimals(units, stated)]);
        let [apart, _] = each_way(&units.map(|units| decimals([units], stated)));
        for outcome in [whole, apart] {
            let Some(scale) = expected else {
                assert!(matches!(cell_error(outcome).problem, CellProblem::Digits { .. }));
                continue;
            };
            let at_scale = |units| units / 10_i128.pow((stated - scale).into());
            let printed =
                units.map(|it| ewah::Decimal::new(at_scale(it), scale).unwrap().to_string());
            assert_eq!(column_of(&outcome.unwrap()), printed, "{units:?} at {stated}");
        }
    }
}

#[test]
fn many_distinct_numbers_survive_widening_and_come_back() {
    let mut rng = fastrand::Rng::with_seed(2);
    let ints: Vec<_> = (0..90_000).map(|row| (row % 7 != 0).then(|| rng.i64(0..1 << 40))).collect();
    let mut builder = TagIndex::builder();
    for (chunk, first) in ints.chunks(20_000).zip((1..).step_by(20_000)) {
        builder
            .append(&batch(first, [Column::new("c", Values::Ints(chunk.into()))]), "id")
            .unwrap();
    }
    builder.profile(0).unwrap().set("c", "0.5".parse::<ewah::Decimal>().unwrap()).unwrap();
    let index = builder.build().unwrap();
    for (int, id) in ints.iter().zip(1..).step_by(101) {
        assert_eq!(shown(&index, id, "c"), int.map_or(String::new(), |int| format!("{int}.0")));
    }
    assert_eq!(shown(&index, 0, "c"), "0.5");
}

#[test]
fn a_batch_that_fails_names_its_cell_and_changes_nothing() {
    let good = batch(
        1,
        [
            Column::new("a", Values::Ints(vec![Some(1)])),
            Column::new("b", Values::Ints(vec![Some(1)])),
        ],
    );
    let table = [
        (Column::new("b", texts([" ", "x"])), "expected a value of kind int"),
        (Column::new("b", Values::Unsigned(vec![None, Some(u64::MAX)])), "out of range"),
        (Column::new("b", decimals([0, i128::MAX], 2)), "more than 18 digits"),
        (Column::lists("b", texts(["x"]), vec![0, 1]).unwrap(), "found a list"),
        (Column::lists("other", decimals([15], 1), vec![0, 1]).unwrap(), "integers or dates"),
    ];
    let started = || {
        let mut builder = TagIndex::builder();
        builder.append(&good, "ID").unwrap();
        builder
    };
    let index = started().build().unwrap();
    for (column, message) in table {
        let name = column.name().to_owned();
        let bad = batch(
            2,
            [Column::new("a", decimals([5, 5], 1)), Column::new("new", texts(["p", "q"])), column],
        );
        let (mut builder, mut edit) = (started(), index.edit());
        for error in [cell_error(builder.append(&bad, "id")), cell_error(edit.append(&bad, "id"))] {
            assert_eq!((error.row, &error.column), (1, &name));
            assert!(error.to_string().contains(message), "{error}");
        }
        assert!(builder.build().unwrap().as_bytes() == index.as_bytes());
        assert!(edit.apply().unwrap().as_bytes() == index.as_bytes());
    }
}

#[test]
fn ids_are_integers_or_text_and_never_missing() {
    let append = |ids, name| {
        let mut builder = TagIndex::builder();
        builder.append(&Batch::new(vec![Column::new("user", ids)]).unwrap(), name)?;
        builder.build()
    };
    for ids in [Values::Ints(vec![Some(-5), Some(7)]), texts(["-5", " 7"]), decimals([-5, 7], 0)] {
        assert_eq!(append(ids, "user").unwrap().select("user IN ('-5', 7)").unwrap().count(), 2);
    }
    for ids in [Values::Ints(vec![Some(1), None]), texts(["a", " "])] {
        let error = cell_error(append(ids, "user"));
        assert_eq!((error.row, error.problem), (1, CellProblem::MissingId));
    }
    let floats = cell_error(append(Values::Floats(vec![Some(1.0)]), "user"));
    assert!(matches!(floats.problem, CellProblem::IdKind { .. }));
    assert!(append(texts(["a"]), "usr").unwrap_err().to_string().ends_with("did you mean `user`?"));
}

#[test]
fn local_times_and_dates_among_times_are_read_in_the_zone() {
    let noon: Option<Time> = "2026-07-01T12:00:00Z".parse().ok();
    let column = |first, values| batch(first, [Column::new("c", values)]);
    let mut builder = TagIndex::builder();
    builder.time_zone("Europe/Oslo".parse().unwrap());
    builder.append(&column(1, Values::Dates(vec![Date::new(2026, 1, 1)])), "id").unwrap();
    builder.append(&column(2, Values::Times(vec![noon], Zoning::Local)), "id").unwrap();
    let mut edit = builder.build().unwrap().edit();
    edit.append(&column(3, Values::Times(vec![noon], Zoning::Local)), "id").unwrap();
    let expected = ["2025-12-31T23:00:00Z", "2026-07-01T10:00:00Z", "2026-07-01T10:00:00Z"];
    assert_eq!(column_of(&edit.apply().unwrap()), expected);

    for (zoning, has_days) in [(Zoning::Utc, true), (Zoning::Offset, false)] {
        for index in each_way(&[Values::Times(vec![noon], zoning)]) {
            assert_eq!(index.unwrap().select("c = 2026-07-01").is_ok(), has_days);
        }
    }
}

#[test]
fn an_editor_replaces_values_and_lists_and_clears_what_is_missing() {
    let mut builder = TagIndex::builder();
    builder.declare("list", Kind::Category, Shape::List).unwrap();
    for id in 1..=2 {
        builder.add(id, ["new"]).unwrap().set("age", 30).unwrap().push("list", "old").unwrap();
    }
    let columns = [
        Column::new("age", Values::Ints(vec![None, Some(31), None])),
        Column::lists("list", texts(["a", "b"]), vec![2, 2, 2]).unwrap(),
        Column::new("new", Values::Ints(vec![None, Some(5), None])),
    ];
    let mut edit = builder.build().unwrap().edit();
    edit.append(&batch(1, columns), "id").unwrap();
    let index = edit.apply().unwrap();
    let rows = [1, 2, 3].map(|id| ["age", "list"].map(|name| shown(&index, id, name)));
    assert_eq!(rows, [["", "a|b"], ["31", ""], ["", ""]]);
    assert_eq!(index.select(ewah::tag("new")).unwrap().count(), 2);
}
