//! Query text to tokens. Tokens point into the text.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::node::Junction;
use super::{Problem, SyntaxError};

/// A keyword and its symbol, such as AND and `&`, are one token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// A word without quotes that is no keyword.
    Bare,
    SingleQuoted,
    DoubleQuoted,
    Junction(Junction),
    Not,
    In,
    Between,
    Is,
    Null,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Open,
    Close,
    Comma,
    Everyone,
    Id,
    Bucket,
    /// `?`, which only a parser with parameters takes as a token.
    Placeholder,
    End,
}

/// AT, LEAST, OF, LIKE, ESCAPE, LAST, DAYS and the words of measures are not reserved: each stands
/// only where no name or value can.
const KEYWORDS: [(&str, Token); 8] = [
    ("AND", Token::Junction(Junction::And)),
    ("OR", Token::Junction(Junction::Or)),
    ("XOR", Token::Junction(Junction::Xor)),
    ("NOT", Token::Not),
    ("IN", Token::In),
    ("BETWEEN", Token::Between),
    ("IS", Token::Is),
    ("NULL", Token::Null),
];

/// Symbols that are typed by habit or by a keyboard's mode, each with the one that was meant.
const LOOKALIKES: [(&[&str], &str); 15] = [
    (&["&&", "＆"], "AND"),
    (&["||", "｜"], "OR"),
    (&["！"], "!"),
    (&["===", "＝"], "="),
    (&["!==", "≠"], "!="),
    (&["=<", "≤"], "<="),
    (&["=>", "≥"], ">="),
    (&["＜"], "<"),
    (&["＞"], ">"),
    (&["（", "【", "［", "[", "{"], "("),
    (&["）", "】", "］", "]", "}"], ")"),
    (&["，", "、"], ","),
    (&["“", "”", "„", "«", "»", "「", "」", "＂", "`"], "\""),
    (&["‘", "’", "＇"], "'"),
    (&["−", "－"], "-"),
];

/// The first token of `text` at or after the byte `from`, and its bytes.
pub(super) fn next_token(text: &str, from: usize) -> Result<(Token, Range<usize>), SyntaxError> {
    let rest = text[from..].trim_start();
    let start = text.len() - rest.len();
    let (token, length) = match rest.as_bytes() {
        // Errors about the end point just past the last token, not at trailing blank lines.
        [] => return Ok((Token::End, from..from)),
        [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b'=', b'<' | b'>', ..]
        | [b'=' | b'!', b'=', b'=', ..] => return Err(no_token(text, start)),
        [b'=', b'=', ..] => (Token::Equal, 2),
        [b'!', b'=', ..] | [b'<', b'>', ..] => (Token::NotEqual, 2),
        [b'<', b'=', ..] => (Token::AtMost, 2),
        [b'>', b'=', ..] => (Token::AtLeast, 2),
        [b'=', ..] => (Token::Equal, 1),
        [b'<', ..] => (Token::Less, 1),
        [b'>', ..] => (Token::Greater, 1),
        [b'&', ..] => (Token::Junction(Junction::And), 1),
        [b'|', ..] => (Token::Junction(Junction::Or), 1),
        [b'^', ..] => (Token::Junction(Junction::Xor), 1),
        [b'!', ..] => (Token::Not, 1),
        [b'(', ..] => (Token::Open, 1),
        [b')', ..] => (Token::Close, 1),
        [b',', ..] => (Token::Comma, 1),
        [b'*', ..] => (Token::Everyone, 1),
        [b'@', ..] if leading_word(&rest[1..]).eq_ignore_ascii_case("id") => (Token::Id, 3),
        [b'@', ..] if leading_word(&rest[1..]).eq_ignore_ascii_case("bucket") => (Token::Bucket, 7),
        [quote @ (b'\'' | b'"'), ..] => {
            let unclosed = || SyntaxError::at(Problem::UnclosedQuote, text, start..start + 1);
            let length = quoted_length(rest, char::from(*quote)).ok_or_else(unclosed)?;
            (if *quote == b'"' { Token::DoubleQuoted } else { Token::SingleQuoted }, length)
        }
        _ => match leading_word(rest) {
            "" => return Err(no_token(text, start)),
            word => (keyword(word).unwrap_or(Token::Bare), word.len()),
        },
    };
    Ok((token, start..start + length))
}

/// Whether `text` reads as itself without quotes.
pub(super) fn is_bare(text: &str) -> bool {
    !text.is_empty() && leading_word(text).len() == text.len() && keyword(text).is_none()
}

pub(super) fn keyword(word: &str) -> Option<Token> {
    KEYWORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, token)| token)
}

/// The text that a bare or quoted token stands for.
pub(super) fn unquote(token: &str) -> Cow<'_, str> {
    let (doubled, quote) = match token.as_bytes() {
        [b'"', ..] => ("\"\"", "\""),
        [b'\'', ..] => ("''", "'"),
        _ => return token.into(),
    };
    let inside = &token[1..token.len() - 1];
    if inside.contains(quote) { inside.replace(doubled, quote).into() } else { inside.into() }
}

fn leading_word(text: &str) -> &str {
    // Numbers and times also hold `+` and `:`, as in `1e+5` and `2026-03-01T09:30+08:00`.
    let is_numeric = matches!(text.as_bytes(), [b'0'..=b'9' | b'+' | b'-' | b'.', ..]);
    let belongs = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' | '.' => true,
        '+' | ':' => is_numeric,
        '\0'..='\x7f' => false,
        // Persian and Indic words are spelled with the zero-width joiners.
        '\u{200c}' | '\u{200d}' => true,
        _ => c.is_alphanumeric() || is_combining_mark(c),
    };
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

/// The bytes from the `quote` that starts `text` to the one that closes it, both included.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut length = 0;
    // A doubled quote reads as one quoted stretch that touches the next.
    while let Some(inside) = text[length..].strip_prefix(quote) {
        length += inside.find(quote)? + 2;
    }
    Some(length)
}

/// Explains why no token begins at the byte `start`.
#[cold]
fn no_token(text: &str, start: usize) -> SyntaxError {
    let rest = &text[start..];
    let lookalike = LOOKALIKES.iter().find_map(|&(symbols, instead)| {
        let found = *symbols.iter().find(|&symbol| rest.starts_with(symbol))?;
        Some((Problem::Lookalike { found: found.to_owned(), instead }, found.len()))
    });
    let (problem, length) = lookalike.unwrap_or_else(|| {
        let stray = rest.chars().next().expect("the end of the text is a token");
        (Problem::StrayCharacter(stray), stray.len_utf8())
    });
    SyntaxError::at(problem, text, start..start + length)
}
