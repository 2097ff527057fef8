//! Tells names from data by how they are spelled.

use crate::ingest::rows::Row;

pub(super) fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

/// Whether a cell is a number, a date, a time or an e-mail address.
pub(super) fn is_data(cell: &str) -> bool {
    let is_number = cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic);
    let is_time = cell.split_once('-').is_some_and(|(year, _)| is_year(year)) && cell.contains(':');
    let is_address = !cell.contains(' ')
        && cell.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    is_number || is_time || is_address
}

/// Whether a cell is a word, other than those that people put in the place of a number.
pub(super) fn is_label(cell: &str) -> bool {
    const PLACEHOLDERS: [&str; 10] =
        ["na", "n/a", "#n/a", "nan", "nat", "inf", "null", "none", "missing", "unknown"];
    cell.starts_with(|first: char| first.is_alphabetic() || "([_".contains(first))
        && !is_data(cell)
        && !PLACEHOLDERS.iter().any(|placeholder| cell.eq_ignore_ascii_case(placeholder))
}

pub(super) fn has_data(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_data(cell))
}

/// Whether every cell could name a column. A year can, after some other name.
pub(super) fn has_only_names(row: &Row) -> bool {
    let mut filled = row.cells.iter().filter(|cell| !cell.is_empty()).enumerate();
    filled.all(|(index, cell)| !is_data(cell) || index > 0 && is_year(cell))
}

/// How many cells `column` has in `rows`, if `is_alike` holds for all of them, and otherwise 0.
pub(super) fn count_if_all(rows: &[Row], column: usize, is_alike: fn(&str) -> bool) -> usize {
    let cells = rows.iter().filter_map(|row| row.cells.get(column)).filter(|it| !it.is_empty());
    if cells.clone().all(|cell| is_alike(cell)) { cells.count() } else { 0 }
}
