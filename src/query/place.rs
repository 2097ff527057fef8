//! Pointing at a part of a query's text.

use std::fmt;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::value::text::is_control;

/// The most characters shown of the marked text, and of each side of it.
const WINDOW: usize = 30;

/// Where something is in a query's text.
///
/// It prints as two lines: a short excerpt, however long the query is, and carets beneath.
///
/// ```text
/// city = 北京 && glasses
///             ^^
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    line: usize,
    column: usize,
    span: Range<usize>,
    excerpt: String,
    /// The terminal cells of the excerpt that get a caret.
    carets: Range<usize>,
}

impl Place {
    pub(super) fn new(text: &str, span: Range<usize>) -> Self {
        let (earlier, rest) = text.split_at(span.start);
        let before = earlier.rsplit('\n').next().unwrap_or_default();
        let rest = rest.lines().next().unwrap_or_default();
        let column = before.chars().count() + 1;

        let mut excerpt = String::new();
        let hidden = (column - 1).saturating_sub(WINDOW);
        if hidden > 0 {
            excerpt.push('…');
        }
        push_visible(&mut excerpt, before.chars().skip(hidden));
        let start = excerpt.width();

        let marked = rest.char_indices().take(WINDOW).take_while(|(at, _)| *at < span.len());
        let mut rest = rest.chars();
        push_visible(&mut excerpt, rest.by_ref().take(marked.count()));
        let end = excerpt.width().max(start + 1);

        push_visible(&mut excerpt, rest.by_ref().take(WINDOW));
        if rest.next().is_some() {
            excerpt.push('…');
        }
        Self { line: earlier.matches('\n').count() + 1, column, span, excerpt, carets: start..end }
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The character within the line, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The bytes of the query's text. It is empty where the query ends too early.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (indent, carets) = (" ".repeat(self.carets.start), "^".repeat(self.carets.len()));
        write!(f, "{}\n{indent}{carets}", self.excerpt)
    }
}

fn push_visible(excerpt: &mut String, chars: impl Iterator<Item = char>) {
    for c in chars {
        if is_control(c) { excerpt.extend(c.escape_default()) } else { excerpt.push(c) }
    }
}
