//! Gives every column a name of its own.

use std::collections::{HashMap, HashSet};

use super::Warning;
use crate::value::text::fold;

/// The name of a column without a header. `place` counts from 0.
pub(super) fn numbered(place: usize) -> String {
    format!("column_{}", place + 1)
}

/// Whether a cell reads as a name: a word, or a year that comes after some other name.
pub(super) fn could_be_name(cell: &str, follows_name: bool) -> bool {
    let is_year = cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    cell.contains(char::is_alphabetic)
        || !cell.contains(char::is_numeric)
        || is_year && follows_name
}

/// The first number or date among `headers`, if they start with one or half of them are.
pub(super) fn sign_of_data<'a>(headers: &[&'a str]) -> Option<&'a str> {
    let cells = headers.iter().map(|header| header.trim()).enumerate();
    let mut data = cells.filter(|&(place, cell)| !could_be_name(cell, place > 0));
    let (place, first) = data.next()?;
    (place == 0 || (1 + data.count()) * 2 >= headers.len()).then_some(first)
}

/// The headers, trimmed, with blank ones numbered and repeats suffixed.
pub(super) fn names(headers: &[&str], warnings: &mut Vec<Warning>) -> Vec<String> {
    // A made-up name must not take that of a later column.
    let mut taken: HashSet<String> = headers.iter().map(|header| fold(header).into()).collect();
    let mut seen = HashSet::new();
    let mut last_suffixes = HashMap::<String, usize>::new();
    let name = |(place, header): (usize, &&str)| {
        let header = header.trim();
        if !header.is_empty() && seen.insert(fold(header).into_owned()) {
            return header.to_owned();
        }
        let stem = if header.is_empty() { numbered(place) } else { header.to_owned() };
        let suffix = last_suffixes.entry(fold(&stem).into()).or_insert(1);
        let mut name = stem.clone();
        while !taken.insert(fold(&name).into()) {
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        warnings.push(Warning::Renamed { header: header.to_owned(), name: name.clone() });
        name
    };
    headers.iter().enumerate().map(name).collect()
}
