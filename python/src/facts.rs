//! The library's small results, as dicts.

use ewah::index::{Attribute, LogSummary, Overlap, Profile, Shape, Stats, Summary};
use ewah::{TimeZone, Value, ingest};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::keywords::KEYWORDS;
use crate::value::{self, to_python};

pub type Facts<'py> = Bound<'py, PyDict>;

macro_rules! dict {
    ($py:expr; $($key:ident: $value:expr),+ $(,)?) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(stringify!($key), $value)?;)+
        Ok::<_, PyErr>(dict)
    }};
}

pub fn of_reading<'py>(py: Python<'py>, summary: &ingest::Summary) -> PyResult<Facts<'py>> {
    let column = |column: &ingest::ColumnSummary| {
        dict!(py;
            name: &column.name,
            kind: column.kind.to_string(),
            shape: column.shape.to_string(),
            cleared: column.cleared,
            replaced: column.replaced,
            items_removed: column.items_removed,
        )
    };
    dict!(py;
        rows: summary.rows,
        profiles: summary.profiles,
        events: summary.events,
        columns: summary.columns.iter().map(column).collect::<PyResult<Vec<_>>>()?,
        skipped_columns: &summary.skipped_columns,
        warnings: Vec::from_iter(summary.warnings.iter().map(|it| it.message_in(KEYWORDS))),
    )
}

pub fn of_attribute<'py>(py: Python<'py>, attribute: &Attribute) -> PyResult<Facts<'py>> {
    dict!(py;
        name: attribute.name(),
        kind: attribute.kind().to_string(),
        shape: attribute.shape().to_string(),
        profiles: attribute.profiles(),
        distinct_values: attribute.distinct_values(),
        size_in_bytes: attribute.size_in_bytes(),
    )
}

pub fn of_log<'py>(
    py: Python<'py>,
    log: &LogSummary,
    zone: Option<&TimeZone>,
) -> PyResult<Facts<'py>> {
    let mut columns = Vec::new();
    for (attribute, summary) in &log.columns {
        let column = of_attribute(py, attribute)?;
        column.update(of_summary(py, summary, zone)?.as_mapping())?;
        columns.push(column);
    }
    let span = ends(py, &log.span, zone)?;
    dict!(py; events: log.events, profiles: log.profiles, span: span, columns: columns)
}

pub fn of_summary<'py>(
    py: Python<'py>,
    summary: &Summary,
    zone: Option<&TimeZone>,
) -> PyResult<Facts<'py>> {
    let counted = |(value, count): &(Value, u64)| Ok((to_python(py, Some(value), zone)?, *count));
    dict!(py;
        missing: summary.missing,
        range: ends(py, &summary.range, zone)?,
        commonest: summary.commonest.iter().map(counted).collect::<PyResult<Vec<_>>>()?,
    )
}

pub fn of_stats<'py>(
    py: Python<'py>,
    stats: &Stats,
    zone: Option<&TimeZone>,
) -> PyResult<Facts<'py>> {
    let figure = |value: &Option<Value>| to_python(py, value.as_ref(), zone);
    dict!(py;
        count: stats.count,
        sum: figure(&stats.sum)?,
        min: figure(&stats.min)?,
        max: figure(&stats.max)?,
        mean: figure(&stats.mean)?,
        p50: figure(&stats.p50)?,
        p90: figure(&stats.p90)?,
        p99: figure(&stats.p99)?,
    )
}

pub fn of_overlap<'py>(py: Python<'py>, overlap: &Overlap) -> PyResult<Facts<'py>> {
    dict!(py;
        both: overlap.both,
        only_first: overlap.only_first,
        only_second: overlap.only_second,
        jaccard: overlap.jaccard(),
    )
}

pub fn of_profile<'py>(
    py: Python<'py>,
    profile: &Profile,
    zone: Option<&TimeZone>,
) -> PyResult<Facts<'py>> {
    let dict = PyDict::new(py);
    for entry in &profile.entries {
        match (entry.shape, &entry.values[..]) {
            // A tag gives way to an attribute of its name.
            (Shape::One, [Value::Flag(_)]) if dict.contains(&entry.name)? => {}
            (Shape::One, values) => {
                dict.set_item(&entry.name, to_python(py, values.first(), zone)?)?
            }
            (_, values) => dict.set_item(&entry.name, value::list(py, values, zone)?)?,
        }
    }
    Ok(dict)
}

fn ends<'py>(
    py: Python<'py>,
    range: &Option<(Value, Value)>,
    zone: Option<&TimeZone>,
) -> PyResult<Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)>> {
    let Some((low, high)) = range else { return Ok(None) };
    Ok(Some((to_python(py, Some(low), zone)?, to_python(py, Some(high), zone)?)))
}
