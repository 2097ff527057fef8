//! A token stops every job on several parts, and spoils nothing for the next.

use std::time::Duration;

use ewah::index::{
    Cancellation, EventListing, Facet, Funnel, Listing, Portrait, Retention, RowOptions,
    SelectOptions, Selection, Step, Trend,
};
use ewah::{ErrorCategory, IndexError};
use fastrand::Rng;

use super::{in_parts, random_index};

type Job = fn(&Selection) -> Result<(), IndexError>;

const JOBS: &[Job] = &[
    |it| it.facet(&Facet::by(["city", "age"]).lift(true)).map(drop),
    |it| it.stats("score").map(drop),
    |it| it.stats("visits").map(drop),
    |it| it.sum("COUNT(*)").map(drop),
    |it| it.summary("city").map(drop),
    |it| it.portrait(&Portrait::new()).map(drop),
    |it| it.list(&Listing::new().by("age")).map(drop),
    |it| it.list(&Listing::new().by("@id")).map(drop),
    |it| it.rows(&RowOptions::new()).map(drop),
    |it| it.not().map(drop),
    |it| it.contains_each(0..9).map(drop),
    |it| it.events("*", &EventListing::new()).map(drop),
    |it| it.funnel(&Funnel::new(["kind = view", "kind = buy"], Duration::from_hours(9))?).map(drop),
    |it| it.retention(&Retention::by(Step::Day)).map(drop),
    |it| it.trend(&Trend::by(Step::Week)).map(drop),
];

#[test]
fn a_token_stops_every_job() {
    let (dataset, token) =
        (in_parts(&random_index(&mut Rng::with_seed(1)).unwrap(), 5), Cancellation::new());
    let options = SelectOptions::default().cancellation(&token);
    let members = dataset.select_with("common OR age > 30", &options).unwrap();
    token.cancel();
    assert!(dataset.select_with("common OR age > 30", &options).is_err());

    let revived = members.with_cancellation(&Cancellation::new()).unwrap();
    for (number, job) in JOBS.iter().enumerate() {
        let category = job(&members).err().map(|error| error.category());
        assert_eq!(category, Some(ErrorCategory::Cancelled), "job {number}");
        job(&revived).unwrap();
    }
}
