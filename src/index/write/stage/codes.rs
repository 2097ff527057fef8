//! Gives the typed values of one column their codes.

use foldhash::HashMap;

use super::{Ints, Numbers, Values};
use crate::Kind;
use crate::value::domain::Domain;
use crate::value::texts::Interner;

/// What each code stands for so far, and how to find a value's code.
pub(super) enum Codes {
    /// The empty text is the missing value.
    Texts {
        texts: Interner,
        is_exact: bool,
    },
    Numbers(NumberCodes),
}

impl Codes {
    pub(super) fn new(kind: Kind, scale: u8) -> Self {
        match Domain::new(kind, scale) {
            Some(domain) => Self::Numbers(NumberCodes {
                numbers: Numbers { domain, keys: Vec::new() },
                table: Some(HashMap::default()),
            }),
            None => Self::Texts { texts: Interner::default(), is_exact: kind == Kind::Exact },
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Texts { is_exact: true, .. } => Kind::Exact,
            Self::Texts { is_exact: false, .. } => Kind::Category,
            Self::Numbers(codes) => codes.numbers.kind(),
        }
    }

    /// A code for a missing value.
    pub(super) fn missing(&mut self) -> u32 {
        match self {
            Self::Texts { texts, .. } => texts.intern(""),
            Self::Numbers(codes) => codes.code(None),
        }
    }

    pub(super) fn into_values(self) -> Values {
        match self {
            Self::Texts { texts, is_exact } => {
                Values::Texts { texts: texts.into_texts(), missing: Vec::new(), exact: is_exact }
            }
            Self::Numbers(codes) => Values::Numbers(codes.numbers),
        }
    }
}

/// While numbers are few, equal ones share a code, and a cell takes one or two bytes. Once they are
/// many, each cell has its own code, which spares a cache miss here and two more in encoding.
pub(super) struct NumberCodes {
    pub(super) numbers: Numbers,
    /// Codes by key, while numbers are few.
    pub(super) table: Option<HashMap<Option<i64>, u32>>,
}

impl NumberCodes {
    /// As many as two bytes can tell apart.
    const FEW: usize = 1 << 16;

    pub(super) fn numbers(&self) -> &Numbers {
        &self.numbers
    }

    #[inline]
    pub(super) fn code(&mut self, key: Option<i64>) -> u32 {
        let keys = &mut self.numbers.keys;
        let mut next_code = || {
            keys.push(key);
            (keys.len() - 1) as u32
        };
        match &mut self.table {
            Some(table) => *table.entry(key).or_insert_with(next_code),
            None => next_code(),
        }
    }

    /// Lets `change` move the numbers to another domain, where each must keep its code.
    #[inline]
    pub(super) fn change<T>(&mut self, change: impl FnOnce(&mut Numbers) -> T) -> T {
        let before = self.numbers.domain;
        let outcome = change(&mut self.numbers);
        if self.numbers.domain != before
            && let Some(table) = &mut self.table
        {
            *table = self.numbers.keys.iter().copied().zip(0..).collect();
        }
        outcome
    }

    /// If the numbers have become many, gives each of the `cells` its own code.
    #[inline]
    pub(super) fn limit_table(&mut self, cells: &mut Ints) {
        if self.table.take_if(|table| table.len() > Self::FEW).is_some() {
            let keys = &mut self.numbers.keys;
            *keys = cells.iter().map(|code| keys[code as usize]).collect();
            *cells = Ints::Counting(keys.len() as u32);
        }
    }
}
