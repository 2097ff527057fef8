//! Known answers for two public data sets: UCI Adult, with a header line added, and
//! FiveThirtyEight's Thanksgiving poll. `EWAH_PROFILES` names the folder that holds them.

use std::path::PathBuf;

use ewah::TagIndex;
use ewah::index::{Facet, Portrait};
use ewah::ingest::{Options, Reader};

use crate::ids;

fn load(name: &str, options: &Options) -> TagIndex {
    let folder = PathBuf::from(std::env::var_os("EWAH_PROFILES").expect("EWAH_PROFILES is set"));
    Reader::new(options).read([folder.join(name)]).unwrap().0
}

#[test]
#[ignore = "needs adult.csv in $EWAH_PROFILES"]
fn adult() {
    let index = load("adult.csv", &Options::new().null("?"));
    assert_eq!(index.len(), 32_561);
    let graduates = "sex = Female AND age BETWEEN 25 AND 35 AND education IN (Bachelors, Masters)";
    for (query, count) in [
        ("sex = Female AND occupation = Tech-support", 348),
        (graduates, 804),
        ("NOT workclass = Private", 9_865),
        ("workclass != Private", 8_029),
        ("workclass IS NULL", 1_836),
        ("AT LEAST 2 OF (sex = Female, income = '>50K', education = Masters)", 2_316),
    ] {
        assert_eq!(index.select(query).unwrap().count(), count, "{query}");
    }

    let graduates = index.select(graduates).unwrap();
    assert_eq!(graduates.sum("hours-per-week").unwrap().to_string(), "32673");
    let top = graduates.facet(&Facet::by(["occupation"]).top(3)).unwrap().map(Result::unwrap);
    let top: Vec<_> = top.map(|row| format!("{} {}", row.bins[0], row.count)).collect();
    assert_eq!(top, ["Prof-specialty 306", "Exec-managerial 175", "Adm-clerical 113"]);
}

#[test]
#[ignore = "needs thanksgiving.csv in $EWAH_PROFILES"]
fn thanksgiving() {
    let index = load("thanksgiving.csv", &Options::new().id("RespondentID"));
    assert_eq!(index.len(), 1_058);
    assert_eq!(index.attributes().unwrap().len(), 64, "every column but the id");
    let query = r#""Do you celebrate Thanksgiving?" AND "What is your gender?" = Female
        AND "US Region" = Pacific"#;
    assert_eq!(index.select(query).unwrap().count(), 68);
    assert!(ids(&index, query).starts_with("4337778119 4337772882 "));
    let no_sauce = r#""What type of cranberry saucedo you typically have?" = None"#;
    assert_eq!(index.select(no_sauce).unwrap().count(), 146);
}

#[test]
#[ignore = "needs adult.csv in $EWAH_PROFILES"]
fn portraits_of_adult() {
    let index = load("adult.csv", &Options::new().null("?"));
    let lift = |query: &str, base: &str, condition: &str| {
        let portrait = Portrait::new().top(1000).base(&index.select(base).unwrap());
        let lines = index.select(query).unwrap().portrait(&portrait).unwrap();
        lines.iter().find(|line| line.condition.to_string() == condition).unwrap().lift
    };
    assert_eq!(format!("{:.2}", lift("income = '>50K'", "*", "education = Doctorate")), "3.08");
    let women = lift("income = '>50K' AND sex = Female", "sex = Female", "education = Bachelors");
    assert_eq!(format!("{women:.3}"), "1.913");
}
