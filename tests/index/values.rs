//! Values in maps and sets, and values and results through serde.

use std::hash::{BuildHasher, RandomState};

use ewah::{Decimal, Value};

/// Ascending, with equal values in one group.
fn ascending() -> Vec<Vec<Value>> {
    let decimal = |units, scale| Value::from(Decimal::new(units, scale).unwrap());
    let decimals = [
        (i128::MIN, 0),
        (i128::MIN, 18),
        (-15, 1),
        (-150, 2),
        (-1, 0),
        (0, 0),
        (11, 1),
        (110, 2),
        (2, 0),
        (i128::MAX, 18),
        (i128::MAX, 0),
    ];
    let mut groups = vec![vec![false.into()], vec![true.into()]];
    groups.extend([i64::MIN, 1, i64::MAX].map(|int| vec![int.into()]));
    groups.extend(decimals.map(|(units, scale)| vec![decimal(units, scale)]));
    for floats in [
        &[f64::NEG_INFINITY][..],
        &[-1.0],
        &[0.0, -0.0],
        &[1.0],
        &[f64::INFINITY],
        &[f64::NAN, -f64::NAN],
    ] {
        groups.push(floats.iter().map(|&float| float.into()).collect());
    }
    groups.extend(["0000-01-01", "9999-12-31"].map(|day| vec![Value::Date(day.parse().unwrap())]));
    groups.push(vec![Value::Time("2026-03-01T09:30:00.000001Z".parse().unwrap())]);
    groups.extend(["", "1", "2026-03-01", "A", "a"].map(|text| vec![text.into()]));
    groups
}

#[test]
fn equality_order_and_hashes_agree() {
    let (hasher, mut ranked) = (RandomState::new(), Vec::new());
    for (rank, group) in ascending().into_iter().enumerate() {
        ranked.extend(group.into_iter().map(|value| (rank, value)));
    }
    for (first_rank, first) in &ranked {
        for (second_rank, second) in &ranked {
            assert_eq!(first.cmp(second), first_rank.cmp(second_rank), "{first:?}, {second:?}");
            assert_eq!(first == second, first_rank == second_rank);
            assert_eq!(hasher.hash_one(first) == hasher.hash_one(second), first == second);
        }
    }
}

#[cfg(feature = "serde")]
mod through_serde {
    use std::fmt::Debug;

    use ewah::index::{Explanation, Facet, Shape, Step};
    use ewah::{Date, Id, Kind, Time, TimeZone};
    use serde::Serialize;
    use serde::de::DeserializeOwned;
    use serde_json::{from_str, json};

    use super::*;
    use crate::column;

    /// Checks that bincode loses nothing, and gives the JSON.
    fn sent<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) -> serde_json::Value {
        let config = bincode::config::standard();
        let bytes = bincode::serde::encode_to_vec(value, config).unwrap();
        assert_eq!(&bincode::serde::decode_from_slice::<T, _>(&bytes, config).unwrap().0, value);
        serde_json::to_value(value).unwrap()
    }

    fn is_sent_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, text: &str) {
        assert_eq!(sent(&value), json!(text));
        assert_eq!(serde_json::from_value::<T>(json!(text)).unwrap(), value);
    }

    #[test]
    fn a_value_is_plain_in_json_and_keeps_its_kind_in_bincode() {
        for value in ascending().concat() {
            let expected = match value {
                Value::Flag(flag) => json!(flag),
                Value::Int(int) => json!(int),
                Value::Float(float) if float.is_finite() => json!(float),
                _ => json!(value.to_string()),
            };
            assert_eq!(sent(&value), expected);
            let read = if expected.is_string() { value.to_string().into() } else { value };
            assert_eq!(serde_json::from_value::<Value>(expected).unwrap(), read);
        }
        assert_eq!(
            from_str::<Value>("18446744073709551615").unwrap().to_string(),
            u64::MAX.to_string()
        );
    }

    #[test]
    fn the_parts_of_values_are_their_text() {
        for id in ["7", "007", "18446744073709551615", "Ann@example.com"] {
            is_sent_as(Id::from(id), id);
        }
        is_sent_as(Kind::Decimal, "decimal");
        is_sent_as(Shape::List, "list");
        is_sent_as(Step::Month, "month");
        is_sent_as(Step::from(10), "10");
        is_sent_as(Decimal::new(9950, 2).unwrap(), "99.50");
        is_sent_as(Date::new(2026, 3, 1).unwrap(), "2026-03-01");
        is_sent_as(Time::from_unix_micros(1).unwrap(), "1970-01-01T00:00:00.000001Z");
        is_sent_as("Europe/Oslo".parse::<TimeZone>().unwrap(), "Europe/Oslo");
    }

    #[test]
    fn whole_numbers_are_taken_and_rounded_ones_are_not() {
        assert_eq!(from_str::<Vec<Id>>("[7, -7]").unwrap(), [Id::from(7), Id::from("-7")]);
        assert_eq!(from_str::<Decimal>("-5").unwrap(), Decimal::from(-5));
        assert_eq!(from_str::<Step>("7").unwrap(), Step::from(7));
        for rounded in ["1234567890123456.78", "18446744073709551616"] {
            assert!(from_str::<Id>(rounded).is_err() && from_str::<Decimal>(rounded).is_err());
        }
        assert!(from_str::<Date>("\"2026-02-30\"").is_err() && from_str::<Step>("0").is_err());
    }

    #[test]
    fn results_are_objects() {
        let index = column([31, 38, 45]);
        let everyone = index.select("*").unwrap();
        let row = everyone.facet(&Facet::by(["c"]).step(10)).unwrap().next().unwrap().unwrap();
        assert_eq!(
            sent(&row),
            json!({"bins": [{"from": 30}], "count": 2, "share": 2.0 / 3.0, "lift": null, "sums": [], "means": []})
        );
        assert_eq!(
            sent(&everyone.stats("c").unwrap()),
            json!({"count": 3, "sum": "114", "min": 31, "max": 45, "mean": 38.0, "p50": 38, "p90": 45, "p99": 45})
        );
        assert_eq!(
            sent(&index.overlap("c < 40", "c > 35").unwrap()),
            json!({"both": 1, "only_first": 1, "only_second": 1})
        );
        assert_eq!(
            sent(&index.profile(1).unwrap().unwrap()),
            json!({"id": "1", "entries": [{"name": "c", "shape": "one", "values": [31]}]})
        );
        assert_eq!(sent(&index.attributes().unwrap())[0]["kind"], "int");
        assert_eq!(sent(&index.explain("NOT c = 31").unwrap())["operands"][0]["count"], 1);
    }

    #[test]
    fn an_explanation_that_nests_without_end_is_refused() {
        let query = format!("{}*{}", "AT LEAST 1 OF (".repeat(256), ")".repeat(256));
        let deepest = column([1]).explain(query).unwrap();
        let config = bincode::config::standard();
        let read =
            |bytes: &[u8]| bincode::serde::decode_from_slice::<Explanation, _>(bytes, config);
        assert!(
            read(&bincode::serde::encode_to_vec(&deepest, config).unwrap()).unwrap().0 == deepest
        );
        // An empty label, a count of 0 and one operand, over and over.
        assert!(read(&[0, 0, 1].repeat(1_000_000)).is_err());
    }
}
