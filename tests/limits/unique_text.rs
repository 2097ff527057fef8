//! Only a facet that goes on to its answer may sort nearly unique text into memory.

use std::time::Duration;

use ewah::index::{Cancellation, Facet, FacetRow, Listing, QueryProblem, Selection};
use ewah::{IndexError, TagIndex};

use crate::MIB;
use crate::allocator::within;

fn urls() -> TagIndex {
    let mut builder = TagIndex::builder();
    for id in 0..20_000 {
        let url = format!("https://example.org/pages/{}", id % 19_000);
        builder.profile(id).unwrap().set("url", url).unwrap();
    }
    builder.build().unwrap()
}

fn is_cancelled(error: &IndexError) -> bool {
    matches!(error, IndexError::Query(it) if matches!(it.problem(), QueryProblem::Cancelled(_)))
}

fn is_not_a_number(error: &IndexError) -> bool {
    matches!(error, IndexError::Query(it) if matches!(it.problem(), QueryProblem::NotANumber { .. }))
}

fn facet(audience: &Selection) -> Result<Vec<FacetRow>, IndexError> {
    Ok(audience.facet(&Facet::by(["url"]).top(9))?.collect::<Result<_, _>>()?)
}

#[test]
fn jobs_that_are_refused_or_cancelled_sort_nothing() {
    let token = Cancellation::new();
    let everyone = urls().select("*").unwrap().with_cancellation(&token).unwrap();
    within(MIB / 8, || {
        assert!(is_not_a_number(&everyone.stats("url").unwrap_err()));
        assert!(is_not_a_number(&everyone.sum("url").unwrap_err()));
        assert!(is_not_a_number(&everyone.list(&Listing::new().by("url")).unwrap_err()));
        token.cancel();
        assert!(is_cancelled(&facet(&everyone).unwrap_err()));
    });
}

/// The deadlines fall at ever later points of the sorting, until one lets it finish.
#[test]
fn a_facet_that_was_stopped_leaves_nothing_half_made() {
    let (everyone, mut timeout) = (urls().select("*").unwrap(), Duration::from_micros(1));
    let answer = loop {
        match everyone.with_cancellation(&Cancellation::after(timeout)).and_then(|it| facet(&it)) {
            Ok(answer) => break answer,
            Err(error) => assert!(is_cancelled(&error), "{error}"),
        }
        timeout *= 2;
    };
    assert_eq!(answer, facet(&urls().select("*").unwrap()).unwrap());
}
