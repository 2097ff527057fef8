//! Several names in one argument.

use ewah::Dataset;

use crate::cli::failure::Result;

/// As [`split`]. Headers can be sentences, so one attribute's whole name needs no quotes.
pub fn of_attributes(list: &str, index: &Dataset) -> Result<Vec<String>> {
    let names = Vec::from_iter(split(list));
    // Describing an attribute opens every part, so a plain name is not looked up.
    let is_one_name = names != [list] && index.attribute(list)?.is_some();
    Ok(if is_one_name { vec![list.to_owned()] } else { names })
}

/// Splits at the commas that are not in double quotes, and removes those quotes. It keeps a measure
/// whole, with the commas and quotes in its parentheses.
pub fn split(list: &str) -> impl Iterator<Item = String> {
    let mut rest = Some(list);
    let names = std::iter::from_fn(move || {
        let (name, after) = rest?.split_at(first_length(rest?));
        rest = after.strip_prefix(',');
        Some(name.trim())
    });
    names.map(|name| {
        let quoted = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
        quoted.map_or_else(|| name.to_owned(), |name| name.replace("\"\"", "\""))
    })
}

/// The bytes before the comma that ends the first name.
fn first_length(list: &str) -> usize {
    let is_measure = starts_as_measure(list);
    let (mut quote, mut depth) = (None, 0_usize);
    for (at, c) in list.char_indices() {
        match (c, quote) {
            (_, Some(open)) if c == open => quote = None,
            (_, Some(_)) => {}
            ('"', _) => quote = Some(c),
            ('\'', _) if depth > 0 => quote = Some(c),
            ('(', _) if is_measure => depth += 1,
            (')', _) => depth = depth.saturating_sub(1),
            (',', _) if depth == 0 => return at,
            _ => {}
        }
    }
    list.len()
}

pub fn starts_as_measure(name: &str) -> bool {
    const MEASURES: [&str; 9] =
        ["DID", "COUNT", "DAYS", "DISTINCT", "SUM", "MIN", "MAX", "AVG", "FUNNEL"];
    name.split_once('(').is_some_and(|(word, _)| {
        MEASURES.iter().any(|measure| measure.eq_ignore_ascii_case(word.trim()))
    })
}
