//! Queries that look like typos: what is suggested, and which of them an edit refuses.

use ewah::index::QueryProblem;
use ewah::{Date, TagIndex, Time, attr};

use crate::{column, index_of, is_refused};

fn people() -> TagIndex {
    index_of(|builder| {
        for (id, age, day) in [(1, 20, 1), (2, 30, 3), (3, 50, 5), (4, 77, 9)] {
            let day = Date::new(2026, 3, day).unwrap();
            let seen: Time = format!("{day}T09:30Z").parse().unwrap();
            let mut profile = builder.add(id, ["member"])?;
            profile.set("age", age)?.set("score", f64::from(age) / 8.0)?.set("paid", true)?;
            profile.set("born", day)?.set("seen", seen)?.set("city", "Oslo")?;
            profile.push("active", day)?.push("pets", "cat")?;
        }
        Ok(())
    })
}

#[test]
fn an_edit_refuses_to_negate_a_value_that_nobody_has() {
    let mut editor = people().edit();
    editor.delete(4);
    let index = editor.apply().unwrap();
    let is_unknown = |problem: &_| matches!(problem, QueryProblem::UnknownValue(_));
    let tag = |query: &str| index.edit().tag_matching("chosen", query).map(drop);
    for (name, held, unheld) in [
        ("age", "20", "40"),
        ("age", "50", "77"),
        ("age", "30.0", "300"),
        ("age", "30", "30.5"),
        ("score", "2.5", "2.4"),
        ("paid", "true", "false"),
        ("member", "true", "false"),
        ("born", "2026-03-01", "2026-03-02"),
        ("seen", "2026-03-03", "2026-03-04"),
        ("seen", "2026-03-03T09:30Z", "2026-03-03T09:31Z"),
        ("active", "2026-03-05", "2026-03-04"),
        ("active", "2026-03-01", "2026-03-09"),
        ("city", "oslo", "Olso"),
        ("pets", "cat", "cta"),
    ] {
        for form in [
            "# != ?",
            "# NOT IN (~, ?)",
            "NOT # = ?",
            "NOT (age > 25 AND (member OR # IN (?, ~)))",
            "NOT (member AND NOT # != ?) OR # != ?",
            "NOT AT LEAST 1 OF (# = ?)",
            "member XOR # = ?",
            "NOT (member XOR # != ?)",
        ] {
            let query = |value| form.replace('#', name).replace('~', held).replace('?', value);
            assert!(is_refused(tag(&query(unheld)), is_unknown), "{}", query(unheld));
            assert!(tag(&query(held)).is_ok(), "{}", query(held));
            assert!(index.select(query(unheld)).is_ok());
        }
        // Where it is not negated, a value that nobody has only narrows the edit.
        let is_text = matches!(name, "city" | "pets");
        for query in [format!("{name} = {unheld}"), format!("NOT (paid AND {name} != {unheld})")] {
            assert_eq!(tag(&query).is_err(), is_text, "{query}");
        }
    }
}

#[test]
fn an_edit_refuses_reversed_ends() {
    let index = people();
    let is_reversed = |problem: &_| matches!(problem, QueryProblem::ReversedRange { .. });
    let tag = |query: &str| index.edit().tag_matching("chosen", query).map(drop);
    for (name, low, high) in [
        ("age", "18", "40"),
        ("age", "1.5", "2"),
        ("age", "1", "1.5"),
        ("score", "-1", "0.5"),
        ("paid", "false", "true"),
        ("born", "2026-03-01", "2026-03-02"),
        ("seen", "2026-03-01", "2026-03-02T00:00Z"),
        ("active", "2020-01-01", "2021-01-01"),
    ] {
        for form in ["# BETWEEN", "# NOT BETWEEN", "NOT # BETWEEN"] {
            let start = form.replace('#', name);
            let reversed = format!("{start} {high} AND {low}");
            assert!(is_refused(tag(&reversed), is_reversed), "{reversed}");
            assert!(index.select(&reversed).is_ok());
            for query in [format!("{start} {low} AND {high}"), format!("{start} {low} AND {low}")] {
                assert!(tag(&query).is_ok(), "{query}");
            }
        }
    }
    assert!(
        tag("age BETWEEN 1.2 AND 1.8 OR seen BETWEEN 2026-03-01T12:00Z AND 2026-03-01").is_ok()
    );
}

#[test]
fn suggestions_come_from_all_of_a_small_column_and_from_nearby_in_a_large_one() {
    let suggests = |others: u32, typo: &str| {
        let mut rng = fastrand::Rng::with_seed(5);
        let word = |_| String::from_iter([(); 12].map(|()| rng.lowercase()));
        let index = column((0..others).map(word).chain(["Trondheim".into()]));
        let audience = index.select(attr("c").eq(typo)).unwrap();
        let unknown = audience.unknown_values().next().unwrap().unwrap();
        unknown.nearest == ["Trondheim"]
    };
    for typo in ["trondhiem", "rtondheim", "xtrondheim", "tarondheim"] {
        assert!(suggests(3000, typo) && suggests(30_000, typo), "{typo}");
    }
    // So many different texts are stored by row, and are looked up instead of sorted.
    for typo in ["rtondheim", "trondhemi", "trondheimx"] {
        assert!(suggests(40_000, typo), "{typo}");
    }
    // Only a comparison with every value finds this one, and a large column is spared that.
    assert!(suggests(3000, "drondheim") && !suggests(30_000, "drondheim"));
}
