//! Splits a cell into the items of a list.

use serde_json::value::RawValue;

use super::dates::{self, DateStyle, Order};

/// A cell is in brackets, but is not an array of plain values.
pub(super) struct BadList;

/// The separators that split a cell, where none was given.
#[derive(Clone, Copy, Default)]
pub(super) struct Separators {
    pub(super) has_comma: bool,
    pub(super) has_other: bool,
    /// Whether a comma stood in brackets, as in `Editor (Vim, Emacs)`.
    pub(super) splits_brackets: bool,
}

/// Calls `visit` with each item of `cell` that is not blank.
pub(super) fn for_each_item(
    cell: &str,
    separator: Option<&str>,
    mut visit: impl FnMut(&str),
) -> Result<Separators, BadList> {
    let cell = cell.trim();
    let mut visit = |item: &str| {
        if !item.trim().is_empty() {
            visit(item);
        }
    };
    let array = match (json_items(cell), separator) {
        (Some(items), _) => items,
        (None, Some(separator)) => {
            let is_arrays_own =
                separator == "," || !separator.is_empty() && !cell.contains(separator);
            match within_brackets(cell).filter(|_| is_arrays_own).map(array_items) {
                Some(Ok(items)) => items,
                _ => {
                    split_at_given(cell, separator, visit);
                    return Ok(Separators::default());
                }
            }
        }
        (None, None) => match within_brackets(cell) {
            Some(inner) => array_items(inner)?,
            None => return Ok(split_at_usual(cell, visit)),
        },
    };
    for item in array {
        visit(&item);
    }
    Ok(Separators::default())
}

/// The items of a flat JSON array. Numbers keep their spelling, since they may be codes.
pub(super) fn json_items(cell: &str) -> Option<Vec<String>> {
    if !cell.starts_with('[') {
        return None;
    }
    let mut items = Vec::new();
    for item in serde_json::from_str::<Vec<&RawValue>>(cell).ok()? {
        match item.get().as_bytes() {
            b"null" => {}
            [b'"', ..] => items.push(serde_json::from_str(item.get()).ok()?),
            [b'[' | b'{', ..] => return None,
            _ => items.push(item.get().to_owned()),
        }
    }
    Some(items)
}

fn split_at_given(cell: &str, separator: &str, mut visit: impl FnMut(&str)) {
    if separator.is_empty() {
        return visit(cell);
    }
    let mut rest = Some(cell);
    while let Some(text) = rest {
        if let Some((item, after)) = quoted_item(text)
            && (after.trim().is_empty() || after.starts_with(separator))
        {
            visit(&item);
            rest = after.strip_prefix(separator);
        } else {
            let split = text.split_once(separator);
            visit(split.map_or(text, |(item, _)| item).trim());
            rest = split.map(|(_, after)| after);
        }
    }
}

fn split_at_usual(cell: &str, mut visit: impl FnMut(&str)) -> Separators {
    const USUAL: [char; 3] = [',', ';', '|'];
    let mut found = Separators::default();
    let mut rest = cell;
    loop {
        let is_end = |after: &str| after.is_empty() || after.starts_with(USUAL);
        if let Some((item, after)) = quoted_item(rest).filter(|(_, it)| is_end(it.trim_start())) {
            visit(&item);
            rest = after.trim_start();
        } else {
            let end = date_with_comma(rest).or_else(|| rest.find(USUAL)).unwrap_or(rest.len());
            let item = rest[..end].trim();
            found.splits_brackets |= rest[end..].starts_with(',')
                && item.contains('(')
                && !item.contains(')')
                && rest[end..].bytes().take(256).any(|byte| byte == b')');
            visit(item);
            rest = &rest[end..];
        }
        match rest.as_bytes().first() {
            None => return found,
            Some(b',') => found.has_comma = true,
            Some(_) => found.has_other = true,
        }
        rest = &rest[1..];
    }
}

/// The length of a date such as `Sunday, March 1, 2026` that `text` starts with.
fn date_with_comma(text: &str) -> Option<usize> {
    const LONGEST: usize = 64;
    const STYLE: DateStyle = DateStyle { order: Order::Dmy, has_short_years: false };
    let bytes = &text.as_bytes()[..text.len().min(LONGEST)];
    let end = bytes.iter().position(|byte| matches!(byte, b';' | b'|')).unwrap_or(bytes.len());
    let first = bytes[..end].iter().position(|&byte| byte == b',')?;
    if bytes.get(first + 1) != Some(&b' ') {
        return None;
    }
    // The longest reading wins, so that a time of day stays with its date.
    let ends = (first + 1..=end).rev();
    ends.filter(|&end| matches!(text.as_bytes().get(end), None | Some(b',' | b';' | b'|')))
        .find(|&end| dates::read(text[..end].trim(), STYLE).is_some())
}

/// The item in double quotes that `text` starts with, and what follows it.
#[inline]
fn quoted_item(text: &str) -> Option<(String, &str)> {
    let mut rest = text.trim_start().strip_prefix('"')?;
    let mut item = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        item.push_str(part);
        match after.strip_prefix('"') {
            Some(after_pair) => rest = after_pair,
            None => return Some((item, after)),
        }
        item.push('"');
    }
}

/// The inside of an array as PostgreSQL, Python, R or Spark prints it.
fn within_brackets(cell: &str) -> Option<&str> {
    let within = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    // `{a},{b}` is two items, and `(none)` one.
    let is_one_array = |inner: &&str| match inner.find(['}', ']']) {
        Some(close) => inner[..close].contains(['{', '[', '"', '\'']),
        None => true,
    };
    let tuple = within("(", ')').or_else(|| within("c(", ')'));
    (within("[", ']').or_else(|| within("{", '}')).filter(is_one_array))
        .or(tuple.filter(|inner| inner.starts_with(['"', '\''])))
}

/// Items are bare or in either kind of quote, with backslash escapes.
fn array_items(inner: &str) -> Result<Vec<String>, BadList> {
    let mut items = Vec::new();
    let mut rest = inner.trim();
    while !rest.is_empty() {
        if let Some((item, after)) = escaped_item(rest) {
            items.push(item);
            rest = after.trim_start();
            // NumPy has nothing but a space between strings.
            if !rest.is_empty() && !rest.starts_with([',', '"', '\'']) {
                return Err(BadList);
            }
        } else {
            let (item, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
            if item.contains(['{', '}', '[', ']', '"']) {
                return Err(BadList);
            }
            if !matches!(item.trim(), "NULL" | "null" | "None") {
                items.push(item.trim().to_owned());
            }
            rest = after;
        }
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    Ok(items)
}

/// The string that `text` starts with, and what follows it.
fn escaped_item(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let quote = chars.next().filter(|first| matches!(first, '"' | '\''))?;
    let mut item = String::new();
    loop {
        match chars.next()? {
            '\\' => item.push(unescape(&mut chars)?),
            next if next == quote => return Some((item, chars.as_str())),
            next => item.push(next),
        }
    }
}

/// The character that an escape stands for. `chars` is past its backslash.
fn unescape(chars: &mut std::str::Chars) -> Option<char> {
    let digits = match chars.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        itself => return Some(itself),
    };
    let code: String = chars.take(digits).collect();
    char::from_u32(u32::from_str_radix(&code, 16).ok()?)
}
