//! Ids that a spreadsheet or a data frame has respelled.

use super::location::LineMap;
use super::scalar::is_placeholder;
use super::{IngestError, Problem};
use crate::index::write::stage::{IdList, Profiles};
use crate::{Dataset, IdMatching, IndexError, query};

/// Gives the ids back their own spelling, or refuses those that have lost it.
pub(super) fn restore(
    profiles: &mut Profiles,
    index: Option<&Dataset>,
    column: &str,
    lines: &LineMap,
) -> Result<(), IngestError> {
    if !matches!(profiles.ids, IdList::Texts(_)) {
        return Ok(());
    }
    if profiles.matching != IdMatching::Exact {
        let refuse = |profiles: &Profiles, row, problem: fn(String, String) -> Problem| {
            let record = profiles.rows.iter().position(|other| other == row).unwrap_or(0);
            let id = profiles.ids.get(row).to_string();
            Err(problem(column.to_owned(), id).at(lines.locate(record as u32)))
        };
        match restore_floats(profiles, index) {
            Ok(()) => {}
            Err(Refusal::Index(error)) => return Err(Problem::from(error).into()),
            Err(Refusal::Rounded(row)) => {
                return refuse(profiles, row, |column, id| Problem::RoundedId { column, id });
            }
            Err(Refusal::Placeholder(row)) => {
                return refuse(profiles, row, |column, id| Problem::PlaceholderId { column, id });
            }
        }
    }
    Ok(index.map_or(Ok(()), |index| drop_guards(profiles, index)).map_err(Problem::from)?)
}

/// All that [`restore`] asks of an id without an index, a bit for each question. So the first id
/// with each set of traits can stand for the others.
#[inline]
pub(super) fn traits(id: &str) -> u8 {
    let has_point = id.contains('.');
    let answers = [
        are_digits(id),
        is_placeholder(id),
        id == "NULL",
        has_exponent(id),
        has_point,
        has_point && whole_part(id).is_some(),
        has_point && whole_float(id).is_some(),
    ];
    answers.into_iter().fold(0, |bits, answer| bits << 1 | u8::from(answer))
}

/// Why the ids cannot be read, with the row of the first that shows it.
enum Refusal {
    Rounded(u32),
    Placeholder(u32),
    Index(IndexError),
}

/// Reads `17850.0` as `17850`, if every id with a point is of that form and `index` has none of
/// them as it stands.
fn restore_floats(profiles: &mut Profiles, index: Option<&Dataset>) -> Result<(), Refusal> {
    let ids = || texts(&profiles.ids).zip(0..);
    let is_number = |id: &str| are_digits(id) || whole_part(id).is_some();
    // R and pandas write a missing number as a word, which would make one profile of all such rows.
    if ids().all(|(id, _)| is_number(id) || is_placeholder(id))
        && ids().any(|(id, _)| is_number(id))
        && let Some((_, row)) = ids().find(|(id, _)| is_placeholder(id) && *id != "NULL")
    {
        return Err(Refusal::Placeholder(row));
    }
    let (mut floats, mut are_all_floats) = (Vec::new(), true);
    for (id, row) in ids() {
        if has_exponent(id) {
            return Err(Refusal::Rounded(row));
        }
        if are_all_floats && id.contains('.') {
            are_all_floats = whole_part(id).is_some();
            floats.push((id, row));
        }
    }
    if floats.is_empty() || !are_all_floats || knows_any(index, &floats).map_err(Refusal::Index)? {
        return Ok(());
    }
    if let Some(&(_, row)) = floats.iter().find(|(id, _)| whole_float(id).is_none()) {
        return Err(Refusal::Rounded(row));
    }
    respell(profiles, |id| Ok(whole_part(id).unwrap_or(id))).map_err(Refusal::Index)
}

/// Drops the `'` that keeps a spreadsheet from running an id, where `index` knows it only without.
fn drop_guards(profiles: &mut Profiles, index: &Dataset) -> Result<(), IndexError> {
    let guarded = texts(&profiles.ids).filter_map(|id| Some([id, id.strip_prefix('\'')?]));
    let spellings = Vec::from_iter(guarded.flatten());
    if spellings.is_empty() {
        return Ok(());
    }
    let known = index.select(query::ids(spellings))?;
    respell(profiles, |id| match id.strip_prefix('\'') {
        Some(bare) if !known.contains(id)? && known.contains(bare)? => Ok(bare),
        _ => Ok(id),
    })
}

fn respell(
    profiles: &mut Profiles,
    spelling: impl Fn(&str) -> Result<&str, IndexError>,
) -> Result<(), IndexError> {
    let mut respelled = Profiles::new(profiles.matching);
    for row in profiles.rows.iter() {
        respelled.push_text(spelling(&profiles.ids.get(row).to_string())?)?;
    }
    *profiles = respelled;
    Ok(())
}

fn texts(ids: &IdList) -> impl Iterator<Item = &str> {
    let texts = if let IdList::Texts(ids) = ids { Some(ids.texts().iter()) } else { None };
    texts.into_iter().flatten()
}

fn knows_any(index: Option<&Dataset>, ids: &[(&str, u32)]) -> Result<bool, IndexError> {
    let Some(index) = index else { return Ok(false) };
    Ok(!index.select(query::ids(ids.iter().map(|&(id, _)| id)))?.is_empty())
}

/// The `17850` of `17850.0`.
pub(super) fn whole_part(id: &str) -> Option<&str> {
    let whole = id.strip_suffix(".0")?;
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    (are_digits(digits) && (digits == "0" || !digits.starts_with('0'))).then_some(whole)
}

/// The same, if a float holds it exactly.
pub(super) fn whole_float(id: &str) -> Option<&str> {
    let is_exact = |whole: i64| whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS;
    whole_part(id).filter(|whole| whole.parse().is_ok_and(is_exact))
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
