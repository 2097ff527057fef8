//! Every call that describes an audience, for tests that compare whole answers. The fuzzer uses it too.

use std::fmt::Debug;

use ewah::index::{Facet, Listing, Step};
use ewah::{FileError, Id, IndexError, Query, TagIndex, attr};

pub const CALLS: usize = 12;

/// The answer to one of the [`CALLS`], as text.
pub fn describe(
    index: &TagIndex,
    call: usize,
    query: &Query,
    [name, other]: [&str; 2],
    id: &Id,
) -> Result<String, IndexError> {
    let audience = index.select(query)?;
    let facet = |facet: Facet| text(audience.facet(&facet)?);
    let list = |listing: Listing| text(audience.list(&listing.limit(20))?);
    match call {
        0 => facet(Facet::by([name])),
        1 => facet(Facet::by([name]).top(3).lift(true)),
        2 => facet(Facet::by([name, other]).top(50)),
        3 => facet(Facet::by([other, name]).step(7).top(50)),
        4 => facet(Facet::by([name]).step(Step::Month)),
        5 => Ok(format!("{:?}", audience.stats(name)?)),
        6 => Ok(audience.sum(name)?.to_string()),
        7 => list(Listing::new().by(name).after(id).offset(2)),
        8 => list(Listing::new().after(id).offset(2)),
        9 => list(Listing::new().sample(10, 1)),
        10 => Ok(format!("{:?}", index.overlap(query, attr(name).is_null())?)),
        _ => Ok(format!("{:?}", index.profile(id)?)),
    }
}

fn text(items: impl Iterator<Item = Result<impl Debug, FileError>>) -> Result<String, IndexError> {
    Ok(format!("{:?}", items.collect::<Result<Vec<_>, _>>()?))
}
