//! A name or a value.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Place, Query, lex};

/// A parsed word points into its query's text, so that millions of them allocate nothing.
#[derive(Clone)]
pub(crate) enum Word {
    /// The span includes any quotes.
    Parsed {
        source: Arc<str>,
        span: Range<u32>,
    },
    Built(Box<str>),
}

impl Word {
    pub(super) fn parsed(source: &Arc<str>, span: Range<usize>) -> Self {
        const { assert!(Query::MAX_TEXT_BYTES <= u32::MAX as usize) };
        Self::Parsed { source: Arc::clone(source), span: span.start as u32..span.end as u32 }
    }

    pub(super) fn built(text: impl Into<String>) -> Self {
        Self::Built(text.into().into())
    }

    /// What it stands for, without quotes.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Parsed { source, span } => lex::unquote(&source[widened(span)]),
            Self::Built(text) => Cow::Borrowed(text),
        }
    }

    pub(super) fn place(&self) -> Option<Place> {
        match self {
            Self::Parsed { source, span } => Some(Place::new(source, widened(span))),
            Self::Built(_) => None,
        }
    }
}

fn widened(span: &Range<u32>) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}

/// Where and how a word was written is no part of its meaning.
impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Eq for Word {}
