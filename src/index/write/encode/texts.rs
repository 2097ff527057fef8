//! Builds a column of nearly unique text, which is stored by row.

use super::{Context, resolve};
use crate::index::IndexError;
use crate::index::layout::{key_of, suits_text_column, write_text_column};
use crate::index::write::stage::{Column, Ints, Values};
use crate::value::Shape;
use crate::value::text::trim;
use crate::{Kind, Value};

/// Whether it has enough codes to be nearly unique. Several may still stand for one value.
pub(super) fn is_candidate(column: &Column, context: &Context) -> bool {
    let Values::Texts { texts, .. } = &column.values else { return false };
    let codes = texts.len() as u64;
    column.shape == Shape::One && suits_text_column(codes, codes, context.profiles.ids.len())
}

/// `None` if a dictionary suits the column better.
pub(super) fn encode(column: &Column, context: &Context) -> Result<Option<Vec<u8>>, IndexError> {
    const NO_CELL: u32 = u32::MAX;
    let Values::Texts { texts, missing, exact } = &column.values else { return Ok(None) };
    if !is_candidate(column, context) {
        return Ok(None);
    }
    let kind = if *exact { Kind::Exact } else { Kind::Category };
    let mut are_missing = vec![false; texts.len()];
    for &code in missing {
        are_missing[code as usize] = true;
    }
    let spelling = |code: u32| match are_missing.get(code as usize) {
        Some(false) if *exact => texts.get(code),
        Some(false) => trim(texts.get(code)),
        Some(true) | None => "",
    };
    let key = |code| Some(key_of(kind, spelling(code))).filter(|key| !key.is_empty());
    let cells = resolve::by_row(column, context, key, |code| Value::from(spelling(code)))?;

    let (rows, mut valued) = (context.profiles.ids.len(), 0);
    cells.for_each(|_, code| valued += u64::from(!spelling(code).is_empty()));
    if !suits_text_column(texts.len() as u64, valued, rows) {
        return Ok(None);
    }
    let scattered = (!matches!(cells.records, Ints::Counting(_))).then(|| {
        let mut codes = vec![NO_CELL; rows as usize];
        cells.for_each(|row, code| codes[row as usize] = code);
        codes
    });
    let code = |row: u32| match &scattered {
        Some(codes) => codes[row as usize],
        None if (row as usize) < cells.len() => cells.codes.get(row as usize),
        None => NO_CELL,
    };
    let (text, precedence) = (|row| spelling(code(row)), |row| code(row).into());
    Ok(write_text_column(kind, column.provenance(), rows, text, precedence))
}
