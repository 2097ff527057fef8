//! Asks an index everything. If it verifies, the answers must agree with each other.

use ewah::bitmap::Format;
use ewah::index::{Bin, Facet, Shape};
use ewah::query::{at_least, ids};
use ewah::{Id, IndexError, Kind, Query, TagIndex, attr, tag};

use crate::{check_message, survey};

/// A few bytes can hold billions of profiles. Past this many, jobs that visit each are left out.
pub const MOST_VISITED: u64 = 5000;

/// The most attributes, tags or values that are asked about.
const SAMPLED: usize = 4;

/// Queries and describes `index`, and tells whether it verifies.
pub fn exercise(index: &TagIndex) -> bool {
    let is_sound = index.verify().map_err(check_message).is_ok();
    let Some(queries) = allowed(queries(index), is_sound) else { return is_sound };
    for query in &queries {
        allowed(check_query(index, query, is_sound), is_sound);
    }
    if index.len() <= MOST_VISITED {
        allowed(describe(index, is_sound), is_sound);
    }
    is_sound
}

/// Any error will do, except damage in an index that verifies.
pub fn allowed<T>(result: Result<T, IndexError>, is_sound: bool) -> Option<T> {
    let refuse = |error| {
        assert!(!(is_sound && matches!(error, IndexError::File(_))), "{error}");
        check_message(error);
    };
    result.map_err(refuse).ok()
}

/// Counting, listing and testing single ids are separate code, and must give one audience.
pub fn check_query(index: &TagIndex, query: &Query, is_sound: bool) -> Result<(), IndexError> {
    const LISTED: usize = 16;
    let (members, others) = (index.select(query)?, index.select(!query.clone())?);
    members.unknown_values().take(1).try_for_each(|value| value.map(check_message))?;
    let count = members.count();
    assert!(!is_sound || count + others.count() == index.len(), "{query}");
    let listed = members.ids().take(LISTED).collect::<Result<Vec<_>, _>>()?;
    assert_eq!(listed.len() as u64, count.min(LISTED as u64), "{query}");
    assert_eq!(listed.is_empty(), members.is_empty(), "{query}");
    for id in listed {
        let sides = (members.contains(&id)?, others.contains(&id)?);
        assert!(!is_sound || sides == (true, false), "{id} in {query}");
    }
    Ok(())
}

fn queries(index: &TagIndex) -> Result<Vec<Query>, IndexError> {
    let tags = Vec::from_iter(index.tags()?.into_iter().take(SAMPLED).map(tag));
    let mut queries = vec![at_least(2, tags.clone()) ^ Query::any(tags), tag("unknwon")];
    queries.push(!ids(["3", "3000", "u-7"]));
    for attribute in index.attributes()? {
        let name = attr(attribute.name());
        queries.push(match attribute.kind() {
            Kind::Date | Kind::Time => name.not_between("1969-12-15", "2026-02-03"),
            Kind::Category | Kind::Exact => name.not_in(["a", "red"]),
            _ => name.ge(1),
        });
    }
    Ok(queries)
}

fn describe(index: &TagIndex, is_sound: bool) -> Result<(), IndexError> {
    let (query, attributes) = (Query::everyone(), index.attributes()?);
    let everyone = index.select(&query)?;
    let id = everyone.ids().next().transpose()?.unwrap_or(Id::from(0));
    let _ = everyone.export_to(std::io::sink(), Format::Ranges).map_err(check_message);
    for (attribute, next) in attributes.iter().zip(attributes.iter().cycle().skip(1)) {
        let names = [attribute.name(), next.name()];
        for call in 0..survey::CALLS {
            allowed(survey::describe(index, call, &query, names, &id), is_sound);
        }
        if is_sound && attribute.shape() != Shape::Tags {
            allowed(check_facet(index, attribute.name()), is_sound);
        }
    }
    Ok(())
}

/// Each value that a facet shows must select as many profiles as it counts.
fn check_facet(index: &TagIndex, name: &str) -> Result<(), IndexError> {
    for row in index.select("*")?.facet(&Facet::by([name]).top(SAMPLED))? {
        let row = row?;
        if let [Bin::Value(value)] = &row.bins[..] {
            let query = attr(name).eq(value.clone());
            assert_eq!(index.select(&query)?.count(), row.count, "{query}");
        }
    }
    Ok(())
}
