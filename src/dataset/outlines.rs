//! What stands for the sources of a merge while its form is settled.

use std::collections::BTreeSet;

use super::Dataset;
use crate::index::Parts;
use crate::value::Shape;
use crate::value::text::fold;
use crate::{IndexError, Kind, TagIndex, attr};

/// The outline of each source.
///
/// Floats make a column of exact numbers one of floats only if any of them is left. So where the two
/// meet, parts are opened, and floats that are all overwritten count as no values.
pub(super) fn outlines_for_merge(sources: &[&Dataset]) -> Result<Vec<TagIndex>, IndexError> {
    let outlines = sources.iter().map(|source| source.as_parts().outline());
    let outlines = outlines.collect::<Result<Vec<_>, _>>()?;
    let mut settled = Vec::new();
    for (position, outline) in outlines.iter().enumerate() {
        let mut overwritten = BTreeSet::new();
        // Numbered profiles get new ids, so nothing overwrites them.
        for attribute in outline.attributes()?.iter().filter(|_| !outline.is_numbered()) {
            let name = attribute.name();
            if attribute.kind() == Kind::Float
                && has_exact_numbers(&outlines, name)?
                && !has_values_left(sources[position], &sources[position + 1..], name)?
            {
                overwritten.insert(fold(name).into_owned());
            }
        }
        settled.push(outline.outline(
            |key| Ok(!overwritten.contains(key) && outline.has_values(key)?),
            |key| outline.has_event_values(0, key),
        )?);
    }
    Ok(settled)
}

/// Whether all values of an attribute are numbers, and some are not floats.
fn has_exact_numbers(outlines: &[TagIndex], name: &str) -> Result<bool, IndexError> {
    let mut has_exact = false;
    for outline in outlines {
        match outline.attribute(name)?.map(|attribute| (attribute.kind(), attribute.shape())) {
            _ if !outline.has_values(name)? => {}
            Some((Kind::Float, _)) => {}
            Some((Kind::Int | Kind::Decimal, Shape::One)) => has_exact = true,
            _ => return Ok(false),
        }
    }
    Ok(has_exact)
}

/// Whether some profile has a value in `source`, but in none of the `later` ones.
fn has_values_left(source: &Dataset, later: &[&Dataset], name: &str) -> Result<bool, IndexError> {
    let (has_value, mut overwriting) = (attr(name).is_not_null(), Vec::new());
    for other in later {
        if other.template().attribute(name)?.is_some() {
            overwriting.push(other.select(&has_value)?);
        }
    }
    for part in source.parts() {
        'ids: for id in part.open_once()?.select(&has_value)?.ids() {
            let id = id?;
            for other in &overwriting {
                if other.contains(&id)? {
                    continue 'ids;
                }
            }
            return Ok(true);
        }
    }
    Ok(false)
}
