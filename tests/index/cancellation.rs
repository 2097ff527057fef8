//! A stopped job gives an error, and a job that is not stopped gives its whole answer.

use std::time::{Duration, Instant};

use ewah::index::{
    Cancellation, Cancelled, ExportError, Facet, Listing, Portrait, QueryProblem, SelectOptions,
    Selection,
};
use ewah::{Bitmap, Date, IndexError, TagIndex};

use crate::index_of;
use crate::large::TILE;

const QUERY: &str = "int > 3 XOR text = v1";

fn index(rows: usize) -> TagIndex {
    index_of(|builder| {
        for row in 0..rows as i64 {
            let mut profile = builder.profile(row as u64)?;
            profile.set("int", row % 101)?.set("float", (row % 89) as f64 / 7.0)?;
            profile.set("text", format!("v{}", row % 97))?.set("flag", row % 3 == 0)?;
            profile.push("days", Date::from_unix_days(row % 90).unwrap())?;
        }
        Ok(())
    })
}

type Job = fn(&Selection) -> Result<String, IndexError>;

fn facet(selection: &Selection, facet: Facet) -> Result<String, IndexError> {
    Ok(format!("{:?}", selection.facet(&facet.top(5))?.collect::<Result<Vec<_>, _>>()?))
}

fn list(selection: &Selection, listing: Listing) -> Result<String, IndexError> {
    Ok(format!("{:?}", selection.list(&listing.limit(9))?.collect::<Result<Vec<_>, _>>()?))
}

const JOBS: &[Job] = &[
    |selection| facet(selection, Facet::by(["int"]).lift(true)),
    |selection| facet(selection, Facet::by(["text"])),
    |selection| facet(selection, Facet::by(["days"]).step(7)),
    |selection| facet(selection, Facet::by(["flag", "text"])),
    |selection| facet(selection, Facet::by(["int", "text"])),
    |selection| Ok(format!("{:?}", selection.stats("int")?)),
    |selection| Ok(format!("{:?}", selection.stats("float")?)),
    |selection| Ok(format!("{:?}", selection.stats("days")?)),
    |selection| Ok(format!("{:?}", selection.portrait(&Portrait::new())?)),
    |selection| Ok(format!("{:?}", selection.summary("float")?)),
    |selection| Ok(selection.sum("int")?.to_string()),
    |selection| list(selection, Listing::new().offset(500)),
    |selection| list(selection, Listing::new().by("float").after(7)),
    |selection| list(selection, Listing::new().sample(50, 1)),
    |selection| Ok(format!("{:?}", selection.contains_each(0..20)?)),
    |selection| Ok(selection.not()?.count().to_string()),
    |selection| Ok(selection.or(&Bitmap::from([0, 1, 2]))?.count().to_string()),
    |selection| Ok(selection.within(0..20)?.count().to_string()),
    |selection| match selection.to_bitmap() {
        Err(ExportError::Cancelled(cause)) => Err(cause.into()),
        other => Ok(other.unwrap().len().to_string()),
    },
];

fn cause<T>(result: Result<T, IndexError>) -> Option<Cancelled> {
    match &result.err()? {
        IndexError::Query(error) if let QueryProblem::Cancelled(cause) = error.problem() => {
            Some(*cause)
        }
        other => panic!("{other}"),
    }
}

#[test]
fn every_job_stops_once_the_token_is_cancelled() {
    let index = index(1000);
    let (plain, token) = (index.select(QUERY).unwrap(), Cancellation::new());
    let stoppable =
        index.select_with(QUERY, &SelectOptions::default().cancellation(&token)).unwrap();
    for job in JOBS {
        assert_eq!(job(&stoppable).unwrap(), job(&plain).unwrap());
    }
    token.clone().cancel();
    let renewed = stoppable.with_cancellation(&Cancellation::after(Duration::MAX)).unwrap();
    for (number, job) in JOBS.iter().enumerate() {
        assert_eq!(cause(job(&stoppable)), Some(Cancelled::OnRequest), "job {number}");
        assert_eq!(job(&renewed).unwrap(), job(&plain).unwrap());
    }
    assert_eq!(stoppable.count(), plain.count());
}

#[test]
fn nothing_starts_after_its_deadline() {
    let (index, past) = (index(1000), Cancellation::at(Instant::now()));
    let (options, deadline) =
        (SelectOptions::default().cancellation(&past), Some(Cancelled::Deadline));
    for query in ["*", "flag", "text = v1", QUERY] {
        assert_eq!(cause(index.select_with(query, &options)), deadline);
        assert_eq!(cause(index.explain_with(QUERY, &options)), deadline);
        assert_eq!(cause(index.overlap_with(query, "*", &options)), deadline);
        assert_eq!(cause(index.select(query).unwrap().with_cancellation(&past)), deadline);
    }
}

#[test]
fn a_job_that_is_cancelled_midway_stops_there() {
    let token = Cancellation::new();
    let selection = index(1000).select(QUERY).unwrap().with_cancellation(&token).unwrap();
    let endless = (0_u64..).inspect(|&id| {
        if id == 10_000 {
            token.cancel();
        }
    });
    assert_eq!(cause(selection.contains_each(endless)), Some(Cancelled::OnRequest));
}

/// The deadlines fall at ever later points of each job, until one lets it finish.
#[test]
fn a_deadline_never_leaves_part_of_an_answer() {
    let index = index(2 * TILE + 100);
    for job in JOBS {
        let expected = job(&index.select(QUERY).unwrap()).unwrap();
        let (kept, mut timeout) = (index.select(QUERY).unwrap(), Duration::from_micros(1));
        let answer = loop {
            match kept.with_cancellation(&Cancellation::after(timeout)).and_then(|it| job(&it)) {
                Ok(answer) => break answer,
                stopped => assert_eq!(cause(stopped), Some(Cancelled::Deadline)),
            }
            timeout = timeout.mul_f32(1.5);
        };
        assert_eq!(answer, expected);
    }
}

#[test]
fn a_lazy_selection_leaves_each_job_its_own_token() {
    let index = index(500);
    let (planning, expected) = (Cancellation::new(), index.select(QUERY).unwrap().count());
    let options = SelectOptions::default().cancellation(&planning).lazy(true);
    let selection = index.select_with(QUERY, &options).unwrap();
    planning.cancel();

    assert_eq!(selection.try_count(&Cancellation::when(|| true)), Err(Cancelled::OnRequest));
    assert_eq!(selection.try_count(&Cancellation::when(|| false)), Ok(expected));
    assert!(JOBS.iter().all(|job| job(&selection).is_ok()));
}
