//! Many short texts in one allocation, and a table that numbers the distinct ones.

use std::borrow::Cow;

use super::code_table::CodeTable;

/// Texts numbered from 0.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Texts {
    all: String,
    ends: Vec<usize>,
}

impl Texts {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn get(&self, code: u32) -> &str {
        let code = code as usize;
        &self.all[code.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[code]]
    }

    #[inline]
    pub(crate) fn push(&mut self, text: &str) {
        self.all.push_str(text);
        self.ends.push(self.all.len());
    }

    /// Appends the texts of `other` that have these `codes`.
    #[cfg(feature = "ingest")]
    pub(crate) fn extend_from(&mut self, other: &Self, codes: std::ops::Range<usize>) {
        let start_of = |code: usize| code.checked_sub(1).map_or(0, |previous| other.ends[previous]);
        let (start, own) = (start_of(codes.start), self.all.len());
        self.all.push_str(&other.all[start..start_of(codes.end)]);
        self.ends.extend(other.ends[codes].iter().map(|end| end - start + own));
    }

    /// The memory that they fill.
    #[cfg(feature = "ingest")]
    pub(crate) fn bytes(&self) -> usize {
        self.all.len() + size_of_val(&*self.ends)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|code| self.get(code))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

/// Gives each distinct text a code, counting from 0 in order of first sight.
#[derive(Default)]
pub(crate) struct Interner {
    texts: Texts,
    table: CodeTable,
}

impl Interner {
    /// The code of `text`, which is the former [`Texts::len`] if it is new.
    #[inline]
    pub(crate) fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| self.insert(text, text))
    }

    /// As [`intern`](Self::intern), where texts that have one key are the same. The first is kept.
    #[inline]
    pub(crate) fn intern_by(&mut self, text: &str, key_of: impl Fn(&str) -> Cow<'_, str>) -> u32 {
        let key = key_of(text);
        let is_same = |code| {
            let held = self.texts.get(code);
            held == text || key_of(held) == key
        };
        self.table.find(&key, is_same).unwrap_or_else(|| self.insert(&key, text))
    }

    #[inline]
    fn insert(&mut self, key: &str, text: &str) -> u32 {
        let code = u32::try_from(self.texts.len()).expect("memory runs out before codes do");
        self.table.insert(&key, code);
        self.texts.push(text);
        code
    }

    #[inline]
    pub(crate) fn find(&self, text: &str) -> Option<u32> {
        self.table.find(&text, |code| self.texts.get(code) == text)
    }

    /// Brings into the cache what interning `texts` will read.
    pub(crate) fn warm(&self, texts: impl Iterator<Item = impl std::hash::Hash>) {
        let Texts { all, ends } = &self.texts;
        self.table.warm(texts, |code| all.as_bytes().get(ends[code].wrapping_sub(1)).copied());
    }

    pub(crate) fn texts(&self) -> &Texts {
        &self.texts
    }

    pub(crate) fn into_texts(self) -> Texts {
        self.texts
    }
}
