//! Gives each record the row of its id.

use super::Ints;
use crate::batch::Ids;
use crate::index::layout::DistinctIds;
use crate::index::{IndexError, TagIndex};
use crate::value::code_table::CodeTable;
use crate::value::text::trim;
use crate::value::texts::Interner;
use crate::{Id, IdMatching};

/// The distinct ids in order of first sight, in the cheapest form that holds them so far.
pub(crate) enum IdList {
    Consecutive { first: u64, len: u32 },
    Numbers(NumberIds),
    Texts(Interner),
}

pub(crate) struct NumberIds {
    pub(crate) ids: Vec<u64>,
    /// Made when an id first comes out of order. Until then the ids ascend, and a larger one is new.
    table: Option<CodeTable>,
}

impl Default for IdList {
    fn default() -> Self {
        Self::Consecutive { first: 1, len: 0 }
    }
}

impl IdList {
    pub(crate) fn len(&self) -> u32 {
        match self {
            Self::Consecutive { len, .. } => *len,
            Self::Numbers(numbers) => numbers.ids.len() as u32,
            Self::Texts(texts) => texts.texts().len() as u32,
        }
    }

    /// The highest of numbered profiles' ids, or 0. In a part of a dataset it is above their count.
    pub(in crate::index) fn highest_number(&self) -> u64 {
        match self {
            Self::Consecutive { len: 0, .. } | Self::Texts(_) => 0,
            Self::Consecutive { first, len } => first + u64::from(len - 1),
            Self::Numbers(numbers) => numbers.ids.iter().copied().max().unwrap_or(0),
        }
    }

    pub(in crate::index) fn distinct(&self) -> DistinctIds<'_> {
        match self {
            Self::Consecutive { first, .. } => DistinctIds::Consecutive { first: *first },
            Self::Numbers(numbers) => DistinctIds::Numbers(&numbers.ids),
            Self::Texts(texts) => DistinctIds::Texts(texts.texts()),
        }
    }

    pub(crate) fn get(&self, row: u32) -> Id {
        match self {
            Self::Consecutive { first, .. } => (first + u64::from(row)).into(),
            Self::Numbers(numbers) => numbers.ids[row as usize].into(),
            Self::Texts(texts) => texts.texts().get(row).into(),
        }
    }

    #[inline]
    fn row_of_number(&mut self, id: u64) -> u32 {
        match self {
            Self::Consecutive { first, len } => {
                if *len == 0 {
                    *first = id;
                }
                if let Some(row) = id.checked_sub(*first).filter(|&row| row <= u64::from(*len)) {
                    *len = (*len).max(row as u32 + 1);
                    return row as u32;
                }
                let ids = (0..*len).map(|row| *first + u64::from(row)).collect();
                *self = Self::Numbers(NumberIds { ids, table: None });
                self.row_of_number(id)
            }
            Self::Numbers(numbers) => numbers.row_of(id),
            Self::Texts(texts) => texts.intern(&id.to_string()),
        }
    }

    fn row_of_text(&mut self, id: &str, matching: IdMatching) -> u32 {
        if let Self::Texts(texts) = self {
            return texts.intern_by(id, |id| matching.key(id));
        }
        let mut texts = Interner::default();
        for row in 0..self.len() {
            texts.intern(&self.get(row).to_string());
        }
        *self = Self::Texts(texts);
        self.row_of_text(id, matching)
    }
}

impl NumberIds {
    fn row_of(&mut self, id: u64) -> u32 {
        let Self { ids, table } = self;
        let next = ids.len() as u32;
        if ids.last() == Some(&id) {
            return next - 1;
        }
        if table.is_some() || ids.last() > Some(&id) {
            let table = table.get_or_insert_with(|| {
                let mut table = CodeTable::default();
                ids.iter().zip(0..).for_each(|(id, row)| table.insert(id, row));
                table
            });
            if let Some(row) = table.find(&id, |row| ids[row as usize] == id) {
                return row;
            }
            table.insert(&id, next);
        }
        ids.push(id);
        next
    }
}

/// The records so far. Each `push` returns the new record's number.
#[derive(Default)]
pub(crate) struct Profiles {
    pub(crate) ids: IdList,
    /// Each record's row.
    pub(crate) rows: Ints,
    pub(crate) matching: IdMatching,
    /// Whether the input had no ids, so that its rows were numbered.
    pub(crate) is_numbered: bool,
}

impl Profiles {
    pub(crate) fn new(matching: IdMatching) -> Self {
        Self { matching, ..Self::default() }
    }

    pub(crate) fn records(&self) -> u32 {
        self.rows.len() as u32
    }

    pub(crate) fn id_of(&self, record: u32) -> Id {
        self.ids.get(self.rows.get(record as usize))
    }

    pub(crate) fn push(&mut self, id: &Id) -> Result<u32, IndexError> {
        match id.as_u64() {
            Some(number) => self.push_number(number),
            None => self.push_text(id.as_str().unwrap_or_default()),
        }
    }

    /// Adds a record for each of `ids`, or none, and returns the number of the first.
    pub(crate) fn append(&mut self, ids: Ids<'_>) -> Result<u32, IndexError> {
        let first = self.records();
        if u64::from(first) + ids.len() as u64 > TagIndex::MAX_PROFILES {
            return Err(IndexError::TooManyProfiles);
        }
        for start in (0..ids.len()).step_by(super::STRETCH) {
            let rows = start..ids.len().min(start + super::STRETCH);
            match &self.ids {
                IdList::Numbers(_) => {
                    self.warm_numbers(rows.clone().filter_map(|row| ids.get(row).as_u64()));
                }
                _ => self.warm(rows.clone().filter_map(|row| ids.text(row))),
            }
            for row in rows {
                match ids.text(row) {
                    Some(text) => self.push_text(text)?,
                    None => self.push(&ids.get(row))?,
                };
            }
        }
        Ok(first)
    }

    /// Adds a record whose id is `text`, once trimmed.
    #[inline]
    pub(crate) fn push_text(&mut self, text: &str) -> Result<u32, IndexError> {
        let (text, matching) = (trim(text), self.matching);
        match Id::parse_number(text) {
            _ if text.is_empty() => Err(IndexError::MissingId),
            Some(number) if !matches!(self.ids, IdList::Texts(_)) => self.push_number(number),
            _ => self.push_row(|ids| ids.row_of_text(text, matching)),
        }
    }

    #[inline]
    pub(crate) fn push_number(&mut self, id: u64) -> Result<u32, IndexError> {
        self.push_row(|ids| ids.row_of_number(id))
    }

    /// Brings into the cache what pushing these ids will read, once any id is text.
    pub(crate) fn warm<'a>(&self, texts: impl Iterator<Item = &'a str>) {
        if let IdList::Texts(ids) = &self.ids {
            ids.warm(texts.map(|text| self.matching.key(text)));
        }
    }

    /// As [`warm`](Self::warm), while all ids are numbers.
    pub(crate) fn warm_numbers(&self, numbers: impl Iterator<Item = u64>) {
        if let IdList::Numbers(NumberIds { ids, table: Some(table) }) = &self.ids {
            table.warm(numbers, |row| ids[row]);
        }
    }

    /// Adds a record for each of `ids`.
    pub(crate) fn push_range(&mut self, mut ids: std::ops::Range<u64>) -> Result<(), IndexError> {
        ids.try_for_each(|id| self.push_number(id).map(drop))
    }

    #[inline]
    fn push_row(&mut self, row: impl FnOnce(&mut IdList) -> u32) -> Result<u32, IndexError> {
        let record = self.records();
        if u64::from(record) == TagIndex::MAX_PROFILES {
            return Err(IndexError::TooManyProfiles);
        }
        self.rows.push(row(&mut self.ids));
        Ok(record)
    }
}
