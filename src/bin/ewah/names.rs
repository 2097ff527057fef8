//! Several names in one argument.

use ewah::TagIndex;

use crate::failure::Result;

/// As [`split`]. Headers can be sentences, so one attribute's whole name needs no quotes.
pub fn of_attributes(list: &str, index: &TagIndex) -> Result<Vec<String>> {
    Ok(match index.attribute(list)? {
        Some(_) => vec![list.to_owned()],
        None => split(list).collect(),
    })
}

/// Splits at the commas that are not in double quotes, and removes those quotes.
pub fn split(list: &str) -> impl Iterator<Item = String> {
    let mut is_quoted = false;
    let is_separator = move |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    list.split(is_separator).map(str::trim).map(|name| {
        let quoted = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
        quoted.map_or_else(|| name.to_owned(), |name| name.replace("\"\"", "\""))
    })
}
