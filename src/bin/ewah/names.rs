//! Several names in one argument.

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
