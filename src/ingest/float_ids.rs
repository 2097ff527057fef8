//! Ids that a spreadsheet or a data frame took for floats.

use super::location::LineMap;
use super::{IngestError, Problem};
use crate::index::write::stage::{IdList, Profiles};
use crate::{Id, IndexError, Query, TagIndex};

/// Reads `17850.0` as `17850`, if every id with a point is of that form and `index` has none of
/// them as it stands. Refuses ids that have lost digits.
pub(super) fn restore(
    profiles: &mut Profiles,
    index: Option<&TagIndex>,
    column: &str,
    lines: &LineMap,
) -> Result<(), IngestError> {
    if !matches!(profiles.ids, IdList::Texts(_)) {
        return Ok(());
    }
    let refuse = |row: u32| {
        let record = profiles.rows.iter().position(|other| other == row).unwrap_or(0) as u32;
        let (column, id) = (column.to_owned(), profiles.ids.get(row).to_string());
        Err(Problem::RoundedId { column, id }.at(lines.locate(record)))
    };
    let (mut floats, mut are_all_floats) = (Vec::new(), true);
    for (id, row) in texts(&profiles.ids).zip(0..) {
        if has_exponent(id) {
            return refuse(row);
        }
        if are_all_floats && id.contains('.') {
            are_all_floats = whole_part(id).is_some();
            floats.push((id, row));
        }
    }
    if floats.is_empty() || !are_all_floats || knows_any(index, &floats).map_err(Problem::from)? {
        return Ok(());
    }
    let is_exact = |id| whole_part(id).and_then(|it| it.parse().ok()).is_some_and(fits_float);
    if let Some(&(_, row)) = floats.iter().find(|(id, _)| !is_exact(id)) {
        return refuse(row);
    }
    let mut restored = Profiles::new(profiles.matching);
    for row in profiles.rows.iter() {
        let id = profiles.ids.get(row).to_string();
        restored.push_text(whole_part(&id).unwrap_or(&id)).map_err(Problem::from)?;
    }
    *profiles = restored;
    Ok(())
}

fn texts(ids: &IdList) -> impl Iterator<Item = &str> {
    let texts = if let IdList::Texts(ids) = ids { Some(ids.texts().iter()) } else { None };
    texts.into_iter().flatten()
}

fn knows_any(index: Option<&TagIndex>, ids: &[(&str, u32)]) -> Result<bool, IndexError> {
    let Some(index) = index else { return Ok(false) };
    let everyone = index.select(Query::everyone())?;
    for &(id, _) in ids {
        if everyone.contains(Id::from(id))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The `17850` of `17850.0`.
fn whole_part(id: &str) -> Option<&str> {
    let whole = id.strip_suffix(".0")?;
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    (are_digits(digits) && (digits == "0" || !digits.starts_with('0'))).then_some(whole)
}

fn fits_float(whole: i64) -> bool {
    whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS
}

/// Whether `id` is like `1.23457E+17` or `1e+20`, unlike the hexadecimal `12e4`.
#[inline]
fn has_exponent(id: &str) -> bool {
    let [b'1'..=b'9', b'.' | b',' | b'e' | b'E', ..] = id.as_bytes() else { return false };
    let Some((mantissa, exponent)) = id[1..].split_once(['e', 'E']) else { return false };
    match (mantissa.get(1..), exponent.strip_prefix('+')) {
        (Some(fraction), unsigned) => {
            are_digits(fraction) && are_digits(unsigned.unwrap_or(exponent))
        }
        (None, unsigned) => unsigned.is_some_and(are_digits),
    }
}

fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
