//! Splits a cell into the items of a list.

use serde_json::value::RawValue;

use super::dates::{self, DateStyle, Order};
use crate::index::Shape;

/// A cell is in brackets, but is not a JSON array of plain values.
pub(super) struct BadList;

/// Calls `visit` with each item of `cell` that is not blank.
pub(super) fn for_each_item(
    cell: &str,
    separator: Option<&str>,
    shape: Shape,
    mut visit: impl FnMut(&str),
) -> Result<(), BadList> {
    let cell = cell.trim();
    let mut visit = |item: &str| {
        if !item.trim().is_empty() {
            visit(item);
        }
    };
    if cell.starts_with('[') && cell.ends_with(']') {
        match json_items(cell) {
            Some(items) => {
                items.iter().for_each(|item| visit(item));
                return Ok(());
            }
            // Splitting `['a', 'b']` would leave brackets and quotes in the items.
            None if separator.is_none() => return Err(BadList),
            None => {}
        }
    }
    match separator {
        None if is_in_braces(cell) => return Err(BadList),
        None if shape == Shape::List && cell.contains(", ") => {
            for part in cell.split([';', '|']).map(str::trim) {
                // The comma of `Mar 1, 2026` separates nothing.
                match dates::read(part, DateStyle { order: Order::Dmy, has_short_years: false }) {
                    Some(_) => visit(part),
                    None => part.split(',').map(str::trim).for_each(&mut visit),
                }
            }
        }
        None => cell.split([',', ';', '|']).map(str::trim).for_each(visit),
        Some("") => visit(cell),
        Some(separator) => cell.split(separator).map(str::trim).for_each(visit),
    }
    Ok(())
}

/// Whether `cell` is like `{a,b}`, as PostgreSQL writes an array and Python a set.
fn is_in_braces(cell: &str) -> bool {
    let inner = cell.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    inner.is_some_and(|inner| inner.contains(',') && !inner.contains('}'))
}

/// Numbers keep their spelling, since they may be codes.
fn json_items(cell: &str) -> Option<Vec<String>> {
    let items: Vec<&RawValue> = serde_json::from_str(cell).ok()?;
    let text = |item: &str| match item.as_bytes().first()? {
        b'"' => serde_json::from_str(item).ok(),
        b'[' | b'{' => None,
        _ => Some(item.to_owned()),
    };
    items.iter().map(|item| item.get()).filter(|&item| item != "null").map(text).collect()
}
