//! How users' text is matched, and how it is quoted back to them.

use std::borrow::Cow;
use std::fmt::{self, Write};

use unicode_normalization::UnicodeNormalization;

/// As [`str::trim`], but quick for the many texts that have nothing to trim.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

/// Whether `test`, which should have no branch, holds for any byte. Whole chunks with no early exit
/// take a few vector instructions each.
#[inline]
pub(crate) fn has_byte(text: &str, test: impl Fn(u8) -> bool) -> bool {
    const CHUNK: usize = 16;
    let bytes = text.as_bytes();
    let Some(last) = bytes.last_chunk::<CHUNK>() else { return text.bytes().any(test) };
    let mut found = last.map(&test);
    for chunk in bytes.as_chunks::<CHUNK>().0 {
        for (found, &byte) in found.iter_mut().zip(chunk) {
            *found |= test(byte);
        }
    }
    found != [false; CHUNK]
}

/// The key under which names and categories match. Files store it, so the rule is fixed: trim,
/// decompose, map each character to lower, upper and lower case, and compose (NFC).
pub(crate) fn fold(text: &str) -> Cow<'_, str> {
    fold_untrimmed(trim(text))
}

/// As [`fold`], for a part of a text, whose outer spaces count.
#[inline]
pub(crate) fn fold_untrimmed(text: &str) -> Cow<'_, str> {
    if !has_byte(text, |byte| byte.is_ascii_uppercase() | !byte.is_ascii()) {
        text.into()
    } else if text.is_ascii() {
        text.to_ascii_lowercase().into()
    } else {
        // The round trip through upper case joins what lower case alone keeps apart: ß and ss, ς and σ.
        let lower = text.nfd().flat_map(char::to_lowercase);
        lower.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
    }
}

/// Shows user text inside a message: in backticks, cut short, with control characters escaped.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", cut_short(self.0, 80))
    }
}

/// Shows the first of some `names` inside a message, each [`Quoted`].
#[cfg(feature = "ingest")]
pub(crate) fn quoted_list(names: &[String]) -> String {
    const MOST_SHOWN: usize = 20;
    let shown = Vec::from_iter(names.iter().take(MOST_SHOWN).map(|name| Quoted(name).to_string()));
    match names.len() - shown.len() {
        0 => shown.join(", "),
        others => format!("{} and {others} more", shown.join(", ")),
    }
}

/// Shows another library's words inside a message. They may repeat any text of a damaged file.
#[cfg(any(feature = "arrow", feature = "dataset"))]
pub(crate) fn relayed(words: impl ToString) -> String {
    cut_short(&words.to_string(), 300).to_string()
}

fn cut_short(text: &str, most_chars: usize) -> impl fmt::Display {
    fmt::from_fn(move |f| match text.char_indices().nth(most_chars) {
        Some((end, _)) => write!(f, "{}…", Visible(&text[..end])),
        None => write!(f, "{}", Visible(text)),
    })
}

/// Prints text with an escape for each character that a terminal would obey rather than show.
pub(crate) struct Visible<'a>(pub(crate) &'a str);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for c in self.0.chars() {
            if is_control(c) { write!(f, "{}", c.escape_default())? } else { f.write_char(c)? }
        }
        Ok(())
    }
}

/// Whether a spreadsheet would run `text`. Phone numbers and signed numbers do no harm.
#[inline]
pub(crate) fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.bytes().all(|byte| byte.is_ascii_digit() || b" +-().".contains(&byte))
}

/// The text before it got the `'` that keeps a spreadsheet from running it, if it may have.
#[cfg(feature = "ingest")]
pub(crate) fn unguarded(text: &str) -> Option<&str> {
    text.strip_prefix('\'').filter(|rest| is_formula(rest))
}

/// Whether a terminal would obey `c` rather than show it. That includes changes of direction.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Up to three of `candidates` that `wanted` may be a typo for, nearest first.
pub(crate) fn nearest<S: AsRef<str>>(
    wanted: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Vec<String> {
    const SUGGESTIONS: usize = 3;
    // Edit distance is quadratic, so long texts are compared by their starts.
    let start = |text: &str| fold(text).chars().take(64).collect::<String>();
    let wanted = start(wanted);
    let length = wanted.chars().count();
    let tolerance = (length / 3).max(1);
    let mut best: Vec<(usize, String)> = Vec::new();
    for candidate in candidates {
        let key = start(candidate.as_ref());
        let distance = if key.chars().count().abs_diff(length) <= tolerance {
            strsim::osa_distance(&wanted, &key)
        } else {
            usize::MAX
        };
        let is_part = length >= 3 && key.contains(&wanted);
        if distance <= tolerance || is_part {
            let distance = distance.min(tolerance + 1);
            let place = best.partition_point(|(other, _)| *other <= distance);
            best.insert(place, (distance, candidate.as_ref().to_owned()));
            best.truncate(SUGGESTIONS);
        }
    }
    best.into_iter().map(|(_, name)| name).collect()
}

/// Ends a message with `; did you mean …?`, or with nothing if there is no name to offer.
pub(crate) struct DidYouMean<'a>(pub(crate) &'a [String]);

impl fmt::Display for DidYouMean<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, name) in self.0.iter().enumerate() {
            write!(f, "{}{}", if place == 0 { "; did you mean " } else { " or " }, Quoted(name))?;
        }
        f.write_str(if self.0.is_empty() { "" } else { "?" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_every_place() {
        for len in 0..50 {
            assert!(!has_byte(&"a".repeat(len), |byte| byte == b'b'));
            for before in 0..len {
                let text = format!("{}b{}", "a".repeat(before), "a".repeat(len - before - 1));
                assert!(has_byte(&text, |byte| byte == b'b'), "{text}");
            }
        }
    }
}
