//! Rewrites numbers as people write them to the form that Rust parses.

use std::borrow::Cow;

/// Besides the point or comma: spaces of several widths, and the Swiss apostrophes.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// `text` with a decimal point and no grouping, unless it is grouped in a way that no number is.
#[inline]
pub(super) fn plain(text: &str, has_decimal_comma: bool) -> Option<Cow<'_, str>> {
    let is_plain = |byte| match byte {
        b'0'..=b'9' | b'-' | b'+' | b'e' | b'E' => true,
        byte => byte == b'.' && !has_decimal_comma,
    };
    if text.bytes().all(is_plain) && !text.ends_with('-') {
        return Some(text.into());
    }
    let (decimal, group) = if has_decimal_comma { (',', '.') } else { ('.', ',') };
    rewrite(&narrowed(text), decimal, group).map(Cow::Owned)
}

/// `text` with the full-width characters of East Asian keyboards as ASCII.
pub(super) fn narrowed(text: &str) -> Cow<'_, str> {
    let narrow =
        |wide| ('！'..='～').contains(&wide).then(|| char::from((wide as u32 - 0xfee0) as u8));
    if text.is_ascii() || text.chars().all(|wide| narrow(wide).is_none()) {
        return text.into();
    }
    text.chars().map(|wide| narrow(wide).unwrap_or(wide)).collect()
}

/// The amount of a negative as accounts write it: `(12.25)` or `12.25-`. Bare digits are left
/// out, since `(1)` and `18-` are more often labels.
fn debit(text: &str) -> Option<&str> {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    bracketed.or(text.strip_suffix('-')).filter(|amount| amount.contains(['.', ',']))
}

fn rewrite(text: &str, decimal: char, group: char) -> Option<String> {
    let negated = debit(text).or(text.strip_prefix(['-', '−']));
    let unsigned = negated.or(text.strip_prefix('+')).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return None;
    }
    let (whole, fraction) = unsigned.split_at(unsigned.find(decimal).unwrap_or(unsigned.len()));
    let mut plain = String::with_capacity(text.len());
    plain.extend(negated.map(|_| '-'));
    plain.extend(text.starts_with('+').then_some('+'));
    match whole.chars().find(|&mark| mark == group || GROUP_MARKS.contains(&mark)) {
        Some(mark) if is_grouped_well(whole, mark) => plain.extend(whole.split(mark)),
        Some(_) => return None,
        None => plain.push_str(whole),
    }
    if let Some(digits) = fraction.strip_prefix(decimal) {
        plain.extend([".", digits]);
    }
    Some(plain)
}

/// In threes, or with commas as in India: `12,34,567`.
fn is_grouped_well(whole: &str, mark: char) -> bool {
    let has_groups_of = |size| {
        let mut groups = whole.split(mark);
        // `0.125` has a decimal point, since no thousands are written with a leading zero.
        groups.next().is_some_and(|first| (1..=size).contains(&first.len()))
            && !whole.starts_with('0')
            && groups.next_back().is_some_and(|last| last.len() == 3)
            && groups.all(|group| group.len() == size)
    };
    whole.chars().all(|next| next == mark || next.is_ascii_digit())
        && (has_groups_of(3) || mark == ',' && has_groups_of(2))
}
