//! Matches one text against a `LIKE` pattern, in time linear in the text.
//!
//! The `%`s cut a pattern into segments, each of a fixed number of characters. The first and last
//! are compared in place. The earliest match of each other one leaves the most text for the rest,
//! so nothing is ever tried again.

use std::borrow::Cow;
use std::mem;

use memchr::memmem::Finder;

use super::text::{fold_untrimmed, trim};
use super::{Id, IdMatching, Kind};

/// Why a `LIKE` pattern cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PatternProblem {
    /// Its last character is the escape character, with nothing to escape.
    #[error("the pattern ends with its ESCAPE character; write that twice to match it")]
    EndsInEscape,
    /// It has over 4,096 characters.
    #[error("the pattern has over {MAX_CHARS} characters; shorten it")]
    TooLong,
    /// A stretch between two `%` holds a `_`, and has over 128 characters.
    #[error(
        "between two `%`, a pattern that has a `_` can have {MAX_SEARCHED_CHARS} characters at \
         most; shorten that part, or escape the `_`"
    )]
    TooLongBetweenWildcards,
}

const MAX_CHARS: usize = 4096;
const MAX_SEARCHED_CHARS: usize = Places::BITS as usize;

/// A bit for each character of a segment.
type Places = u128;

/// The characters between `%`s, with `None` for `_`.
type Segment = Vec<Option<char>>;

/// A pattern, ready to be matched against the keys of one kind of text.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// What comes before the first `%`.
    start: Segment,
    middle: Vec<Search>,
    /// What comes after the last `%`, if there is one.
    end: Option<Segment>,
}

impl Pattern {
    /// For the keys of an attribute of this `kind`: folded texts, or the texts themselves if exact.
    pub(crate) fn new(
        text: &str,
        escape: Option<char>,
        kind: Kind,
    ) -> Result<Self, PatternProblem> {
        if kind == Kind::Exact {
            return Self::normalized(text, escape, |literal| literal.into());
        }
        let mut pattern = Self::normalized(text, escape, fold_untrimmed)?;
        // Without wildcards it means what `=` does. With them, `'% '` must not come to mean `'%'`.
        if pattern.end.is_none()
            && let Some(whole) = pattern.start.iter().copied().collect::<Option<String>>()
        {
            pattern.start = trim(&whole).chars().map(Some).collect();
        }
        Ok(pattern)
    }

    /// `normalize` turns the text between wildcards into what keys have for it.
    fn normalized(
        text: &str,
        escape: Option<char>,
        normalize: fn(&str) -> Cow<'_, str>,
    ) -> Result<Self, PatternProblem> {
        if text.chars().nth(MAX_CHARS).is_some() {
            return Err(PatternProblem::TooLong);
        }
        let (mut closed, mut open, mut literal) = (Vec::new(), Segment::new(), String::new());
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            if Some(c) == escape {
                literal.push(chars.next().ok_or(PatternProblem::EndsInEscape)?);
            } else if c == '_' || c == '%' {
                open.extend(normalize(&mem::take(&mut literal)).chars().map(Some));
                if c == '_' { open.push(None) } else { closed.push(mem::take(&mut open)) }
            } else {
                literal.push(c);
            }
        }
        open.extend(normalize(&literal).chars().map(Some));

        let mut closed = closed.into_iter();
        let Some(start) = closed.next() else {
            return Ok(Self { start: open, middle: Vec::new(), end: None });
        };
        let middle = closed.filter(|segment| !segment.is_empty()).map(|it| Search::new(&it));
        Ok(Self { start, middle: middle.collect::<Result<_, _>>()?, end: Some(open) })
    }

    /// What every matching key starts with.
    pub(crate) fn prefix(&self) -> String {
        self.start.iter().map_while(|&c| c).collect()
    }

    /// Whether it matches the whole of `key`.
    pub(crate) fn matches(&self, key: &str) -> bool {
        let fits = |wanted: &Option<char>, found: Option<char>| {
            found.is_some() && (wanted.is_none() || *wanted == found)
        };
        let mut chars = key.chars();
        if !self.start.iter().all(|wanted| fits(wanted, chars.next())) {
            return false;
        }
        let Some(end) = &self.end else { return chars.next().is_none() };
        end.iter().rev().all(|wanted| fits(wanted, chars.next_back()))
            && self.middle.iter().try_fold(chars.as_str(), |rest, it| it.after(rest)).is_some()
    }
}

/// A pattern for ids. It ignores letter case where the ids do.
#[derive(Clone, Debug)]
pub(crate) struct IdPattern {
    as_spelled: Pattern,
    for_email_addresses: Option<Pattern>,
}

impl IdPattern {
    pub(crate) fn new(
        text: &str,
        escape: Option<char>,
        matching: IdMatching,
    ) -> Result<Self, PatternProblem> {
        let in_lower_case = || {
            Pattern::normalized(text, escape, |it| {
                it.chars().flat_map(char::to_lowercase).collect()
            })
        };
        Ok(Self {
            as_spelled: Pattern::new(text, escape, Kind::Exact)?,
            for_email_addresses: (matching == IdMatching::Usual).then(in_lower_case).transpose()?,
        })
    }

    pub(crate) fn matches(&self, id: &Id) -> bool {
        let mut digits = itoa::Buffer::new();
        let text = id.spelled(&mut digits);
        match &self.for_email_addresses {
            Some(pattern) if id.is_email_address() => pattern.matches(&IdMatching::Usual.key(text)),
            _ => self.as_spelled.matches(text),
        }
    }
}

/// Looks for a segment that may stand anywhere.
#[derive(Clone, Debug)]
enum Search {
    Literal(Box<Finder<'static>>),
    WithGaps(Box<ShiftAnd>),
}

impl Search {
    fn new(segment: &[Option<char>]) -> Result<Self, PatternProblem> {
        match segment.iter().copied().collect::<Option<String>>() {
            Some(literal) => Ok(Self::Literal(Box::new(Finder::new(&literal).into_owned()))),
            None if segment.len() > MAX_SEARCHED_CHARS => {
                Err(PatternProblem::TooLongBetweenWildcards)
            }
            None => Ok(Self::WithGaps(Box::new(ShiftAnd::new(segment)))),
        }
    }

    /// What follows the first match.
    fn after<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self {
            Self::Literal(finder) => {
                Some(&text[finder.find(text.as_bytes())? + finder.needle().len()..])
            }
            Self::WithGaps(search) => search.after(text),
        }
    }
}

/// Follows every partial match at once, each as one bit. It holds where each character may stand.
#[derive(Clone, Debug)]
struct ShiftAnd {
    ascii: [Places; 128],
    /// The segment's other characters, sorted.
    others: Vec<(char, Places)>,
    /// Where any character may stand.
    gaps: Places,
    last: Places,
}

impl ShiftAnd {
    fn new(segment: &[Option<char>]) -> Self {
        let places_of = |wanted| {
            segment.iter().rfold(0, |places: Places, &c| places << 1 | Places::from(c == wanted))
        };
        let gaps = places_of(None);
        let (mut ascii, mut others) = ([gaps; 128], Vec::new());
        for &c in segment.iter().flatten() {
            let places = gaps | places_of(Some(c));
            if c.is_ascii() { ascii[c as usize] = places } else { others.push((c, places)) }
        }
        others.sort_unstable();
        Self { ascii, others, gaps, last: 1 << (segment.len() - 1) }
    }

    fn after<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (mut chars, mut reached): (_, Places) = (text.chars(), 0);
        while reached & self.last == 0 {
            reached = (reached << 1 | 1) & self.places_of(chars.next()?);
        }
        Some(chars.as_str())
    }

    fn places_of(&self, c: char) -> Places {
        if c.is_ascii() {
            return self.ascii[c as usize];
        }
        let found = self.others.binary_search_by_key(&c, |&(other, _)| other);
        found.map_or(self.gaps, |position| self.others[position].1)
    }
}
