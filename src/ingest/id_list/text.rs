//! Lists of one id a line: as they are, as `ewah ids` prints them, or as a CSV file of one column.

use super::{FoundIds, IdListProblem, Roster, Tally};
use crate::ingest::respelled_ids::whole_float;
use crate::ingest::row_numbers::is_named_like_id;
use crate::value::text::{fold, unguarded};
use crate::{Id, IndexError};

const DELIMITERS: [char; 5] = [',', ';', '\t', '|', '\x01'];

/// Whether `text` has one id a line, and is neither JSON nor a table of several columns.
pub(super) fn is_list(
    text: &str,
    id_name: Option<&str>,
    everyone: &Roster<'_>,
) -> Result<bool, IndexError> {
    let may_be_json = text.trim_start().starts_with(['{', '[']);
    let (mut plain, mut structured) = (0_u64, 0_u64);
    for (position, (_, line)) in lines(text).enumerate() {
        let is_json = may_be_json && line.starts_with(['{', '[']);
        let has_cells = line.contains(DELIMITERS) && unquote(line).is_none();
        let is_structured = has_cells || is_json && (line.len() == 1 || line.contains('"'));
        // Ids may hold delimiters too, which shows when the index has one of them.
        if (position == 0 || is_structured) && !known_readings(line, true, everyone)?.is_empty() {
            return Ok(true);
        }
        let names_id =
            || line.split(DELIMITERS).any(|cell| is_id_name(cell.trim_matches('"'), id_name));
        if position == 0 && (is_json && line.len() == 1 || has_cells && names_id()) {
            return Ok(false);
        }
        if is_structured { structured += 1 } else { plain += 1 }
    }
    Ok(structured <= plain && (structured == 0 || plain > 1))
}

pub(super) fn find_lines(
    text: &str,
    id_name: Option<&str>,
    everyone: &Roster<'_>,
) -> Result<FoundIds, IdListProblem> {
    let has_floats = has_whole_floats(text);
    let mut tally = Tally::default();
    for (position, (number, line)) in lines(text).enumerate() {
        let mut known = known_readings(line, has_floats, everyone)?.into_iter();
        match (known.next(), known.next()) {
            (Some(id), None) => tally.known.push(id),
            (Some(first), Some(second)) => {
                return Err(IdListProblem::Ambiguous { line: number, ids: [first, second] });
            }
            (None, _) => {
                let cell = unquote(line).unwrap_or_else(|| line.to_owned());
                if line.starts_with('"') && line.matches('"').count() % 2 == 1 {
                    return Err(IdListProblem::OpenQuote { line: number });
                }
                if is_rounded(&cell) {
                    return Err(IdListProblem::Rounded { line: number, id: cell });
                }
                let is_header = position == 0 && is_id_name(&cell, id_name);
                if !is_header && !cell.trim().is_empty() {
                    let whole = whole_float(&cell).filter(|_| has_floats);
                    tally.unknown.insert(whole.unwrap_or(&cell).into());
                }
            }
        }
    }
    Ok(tally.finish())
}

/// Whether `cell` is a header of ids. An id such as `id-7` has a digit.
fn is_id_name(cell: &str, id_name: Option<&str>) -> bool {
    id_name.is_some_and(|name| fold(name) == fold(cell))
        || is_named_like_id(cell) && !cell.contains(char::is_numeric)
}

/// The lines that are not blank, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    // Files that were joined have a byte-order mark each.
    let lines = text.split(end).map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// The distinct ids in the index that `line` could stand for.
fn known_readings(
    line: &str,
    has_floats: bool,
    everyone: &Roster<'_>,
) -> Result<Vec<Id>, IndexError> {
    let unquoted = unquote(line);
    let whole = whole_float(unquoted.as_deref().unwrap_or(line)).filter(|_| has_floats);
    let unguarded = unguarded(unquoted.as_deref().unwrap_or(line)).map(Id::from);
    let readings = [
        Some(line.into()),
        unescape(line).map(Id::from),
        unquoted.as_ref().map(Id::from),
        whole.map(Id::from),
    ];
    let mut known = Vec::new();
    for id in readings.into_iter().flatten() {
        if !known.contains(&id) && everyone.contains(&id)? {
            known.push(id);
        }
    }
    if let Some(id) = unguarded
        && known.is_empty()
        && everyone.contains(&id)?
    {
        known.push(id);
    }
    Ok(known)
}

/// The text of `line`, if that is one quoted CSV cell.
fn unquote(line: &str) -> Option<String> {
    let inner = line.strip_prefix('"')?.strip_suffix('"')?;
    inner.split("\"\"").all(|part| !part.contains('"')).then(|| inner.replace("\"\"", "\""))
}

/// The text that the command prints as `line`, if that has escapes and all are the command's.
fn unescape(line: &str) -> Option<String> {
    if !line.contains('\\') {
        return None;
    }
    let (mut chars, mut text) = (line.chars(), String::new());
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => ['\t', '\n', '\r', '\\'][r"tnr\".find(chars.next()?)?],
            c => c,
        });
    }
    Some(text)
}

/// Whether every id with a point is an integer that was written as a float, as pandas does.
fn has_whole_floats(text: &str) -> bool {
    lines(text).enumerate().all(|(position, (_, line))| {
        let may_be_header = position == 0 && line.contains(char::is_alphabetic);
        may_be_header || !line.contains('.') || whole_float(line.trim_matches('"')).is_some()
    })
}

/// Whether `cell` is written as a spreadsheet shortens a long number: `1.23457E+17`.
fn is_rounded(cell: &str) -> bool {
    (cell.contains("E+") || cell.contains("e+")) && cell.parse::<f64>().is_ok()
}
