//! A fixed schema stays as it is, whatever values come or go.

use ewah::batch::{CellProblem, Column};
use ewah::index::{Builder, Shape};
use ewah::{Date, IndexError, Kind, Schema, TagIndex, Value};

use crate::{batch, cell_error, decimals, shown};

fn schema() -> Schema {
    let mut schema = Schema::new("user").decimal("decimal", 2).list("days", Kind::Date).tags("t");
    for kind in [Kind::Flag, Kind::Int, Kind::Float, Kind::Date, Kind::Time, Kind::Exact] {
        schema = schema.attribute(kind.to_string(), kind);
    }
    schema.time_zone("Europe/Oslo".parse().unwrap())
}

fn part(schema: &Schema, id: u64, values: &[(&str, Value)]) -> Result<TagIndex, IndexError> {
    let mut builder = Builder::with_schema(schema)?;
    let mut profile = builder.profile(id)?;
    for (name, value) in values {
        profile.set(name, value.clone())?;
    }
    builder.build()
}

fn assert_fixed(index: &TagIndex) {
    assert!(index.has_fixed_schema());
    assert_eq!(index.schema().unwrap(), schema());
}

#[test]
fn values_take_the_form_of_the_schema_or_are_refused() {
    let day = Date::new(2026, 1, 1).unwrap();
    let table: [(&str, Value, Option<&str>); 11] = [
        ("decimal", 3.into(), Some("3.00")),
        ("decimal", 0.5.into(), Some("0.50")),
        ("decimal", Value::Decimal("1.2500".parse().unwrap()), Some("1.25")),
        ("decimal", 0.125.into(), None),
        ("decimal", i64::MAX.into(), None),
        ("flag", 2.into(), None),
        ("int", 2.0.into(), Some("2")),
        ("int", "two".into(), None),
        ("time", day.into(), Some("2025-12-31T23:00:00Z")),
        ("exact", 7.into(), None),
        ("other", 7.into(), None),
    ];
    let empty = part(&schema(), 1, &[]).unwrap();
    assert_fixed(&empty);
    for (name, value, expected) in table {
        let mut edit = empty.edit();
        edit.profile(2).set(name, value.clone());
        for outcome in [part(&schema(), 2, &[(name, value)]), edit.apply()] {
            let Some(expected) = expected else {
                assert!(matches!(
                    outcome,
                    Err(IndexError::Misfit(_) | IndexError::NotInSchema { .. })
                ));
                continue;
            };
            let index = outcome.unwrap();
            let mut emptied = index.edit();
            emptied.delete(2);
            assert_fixed(&emptied.apply().unwrap());
            for parts in [[&empty, &index], [&index, &empty]] {
                let merged = TagIndex::merge(parts).unwrap().cluster().unwrap();
                assert_fixed(&merged);
                assert_eq!(shown(&merged, 2, name), expected);
            }
        }
    }
}

#[test]
fn a_batch_is_held_to_the_scale_and_the_names() {
    let column = |name, units| batch(1, [Column::new(name, decimals(units, 3))]);
    let mut builder = Builder::with_schema(&schema()).unwrap();
    let mut edit = part(&schema(), 1, &[]).unwrap().edit();
    let (fine, unknown) = (column("decimal", [10, 11]), column("decimals", [0, 0]));
    for error in [cell_error(builder.append(&fine, "id")), cell_error(edit.append(&fine, "id"))] {
        assert!(matches!((error.row, error.problem), (1, CellProblem::Scale { scale: 2, .. })));
    }
    for error in
        [builder.append(&unknown, "id").unwrap_err(), edit.append(&unknown, "id").unwrap_err()]
    {
        assert!(error.to_string().ends_with("did you mean `decimal`?"), "{error}");
    }
}

#[test]
fn tags_can_be_saved_and_attributes_dropped_but_not_added() {
    let index = part(&schema(), 1, &[]).unwrap();
    let mut edit = index.edit();
    edit.tag_matching("saved", "*").unwrap();
    let tagged = edit.apply().unwrap();
    assert!(TagIndex::merge([&index, &tagged]).unwrap().has_fixed_schema());

    let mut edit = index.edit();
    edit.drop_attribute("int");
    assert!(edit.apply().unwrap().attribute("int").unwrap().is_none());
    for name in ["int", "new"] {
        let mut edit = index.edit();
        edit.drop_attribute("int").declare(name, Kind::Float, Shape::One);
        assert!(matches!(edit.apply(), Err(IndexError::NotInSchema { .. })));
    }
}

#[test]
fn a_merge_neither_widens_nor_adds_to_a_fixed_part() {
    let fixed = part(&schema(), 1, &[]).unwrap();
    let free = |name, value: Value| {
        let mut builder = TagIndex::builder();
        builder.profile(2).unwrap().set(name, value).unwrap();
        builder.build().unwrap()
    };
    let finer = part(&Schema::new("user").decimal("decimal", 3), 2, &[]).unwrap();
    for other in [free("int", 0.5.into()), free("new", 1.into()), free("exact", "a".into()), finer]
    {
        for parts in [[&fixed, &other], [&other, &fixed]] {
            assert!(matches!(TagIndex::merge(parts), Err(IndexError::InPart { .. })));
        }
    }
    for value in [3.into(), "".into()] {
        let merged = TagIndex::merge([&fixed, &free("decimal", value)]).unwrap();
        assert_eq!((merged.has_fixed_schema(), merged.schema().unwrap()), (false, schema()));
    }
}
