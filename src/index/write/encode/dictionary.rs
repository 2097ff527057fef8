//! Builds a column that has a set for each value: categories, lists and tags.

use super::postings::Postings;
use super::{Context, resolve};
use crate::batch::can_hold;
use crate::index::IndexError;
use crate::index::layout::{DictionaryWriter, SpelledRows, item_key};
use crate::index::write::stage::{Column, Values};
use crate::value::text::fold;
use crate::value::texts::Texts;
use crate::{Kind, Value};

pub(super) fn encode(column: &Column, context: &Context) -> Result<Vec<u8>, IndexError> {
    let terms = Terms::of(column)?;
    let order = Order::of(&terms);
    let cells = resolve::by_row(
        column,
        context,
        |code| order.value_of(code),
        |code| Value::from(terms.spelling(code)),
    )?;
    let mut postings = Postings::of(&cells, &order.ranks, order.spellings.len(), context.words());
    let mut writer = DictionaryWriter::new(&postings.present);
    for spellings in order.spellings.chunk_by(|a, b| a.value == b.value) {
        let key = terms.keys.get(spellings[0].code);
        if let [Spelling { code, rank, .. }] = *spellings {
            if let Some(members) = postings.members(rank as usize) {
                members.write(writer.push(key, terms.spelling(code)));
            }
            continue;
        }
        let (mut spellings, mut rows) = (spellings.to_vec(), SpelledRows::default());
        spellings.sort_unstable_by_key(|spelling| spelling.code);
        for Spelling { code, rank, .. } in spellings {
            if let Some(members) = postings.members(rank as usize) {
                let spelling = rows.spelling(terms.spelling(code));
                members.for_each(|row| rows.add(row, spelling));
            }
        }
        writer.push_spelled(key, rows);
    }
    Ok(writer.finish(terms.kind, column.shape, column.provenance()))
}

/// What a column's codes stand for. Each list has an item for each code.
struct Terms<'a> {
    kind: Kind,
    keys: Texts,
    /// Unless the keys are the spellings.
    spellings: Option<&'a Texts>,
    are_missing: Vec<bool>,
}

impl<'a> Terms<'a> {
    fn of(column: &'a Column) -> Result<Self, IndexError> {
        let (kind, keys, spellings, missing): (_, Texts, _, &[u32]) = match &column.values {
            Values::Texts { texts, missing, exact: true } => {
                (Kind::Exact, texts.clone(), None, missing)
            }
            Values::Texts { texts, missing, exact: false } => {
                (Kind::Category, texts.iter().map(fold).collect(), Some(texts), missing)
            }
            Values::Numbers(items) if can_hold(column.shape, items.kind()) => {
                let keys = items.keys.iter().map(|&number| item_key(items.domain, number?));
                (items.kind(), keys.map(Option::unwrap_or_default).collect(), None, &[])
            }
            Values::Numbers(numbers) => {
                return Err(IndexError::ListKind {
                    attribute: column.name.clone(),
                    kind: numbers.kind(),
                });
            }
        };
        let mut are_missing = Vec::from_iter(keys.iter().map(str::is_empty));
        for &code in missing {
            are_missing[code as usize] = true;
        }
        Ok(Self { kind, keys, spellings, are_missing })
    }

    fn spelling(&self, code: u32) -> &str {
        self.spellings.map_or_else(|| self.keys.get(code), |spellings| spellings.get(code).trim())
    }

    /// The codes that are not missing, sorted by key and then by spelling. Each comes after a
    /// number that equal keys share.
    fn sorted_codes(&self) -> Vec<(u64, u32)> {
        let keys = self.keys.iter().map(str::as_bytes).zip(0..);
        let known = keys.filter(|&(_, code)| !self.are_missing[code as usize]);
        // Sorting on the first eight bytes that differ keeps most comparisons out of the texts.
        let common = known.clone().map(|(key, _)| key).reduce(|common, key| {
            &common[..common.iter().zip(key).take_while(|(a, b)| a == b).count()]
        });
        let skipped = common.map_or(0, <[u8]>::len);
        let lead = |key: &[u8]| {
            let byte = |at| key.get(skipped + at).map_or(0, |&byte| u64::from(byte));
            (0..8).fold(0, |lead, at| lead << 8 | byte(at))
        };
        let mut sorted: Vec<(u64, u32)> = known.map(|(key, code)| (lead(key), code)).collect();
        sorted.sort_unstable();
        for tied in sorted.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
            tied.sort_by(|&(_, a), &(_, b)| {
                let by_key = self.keys.get(a).cmp(self.keys.get(b));
                by_key.then_with(|| self.spelling(a).cmp(self.spelling(b)))
            });
        }
        sorted
    }
}

/// A column's distinct spellings, sorted so that those of one value stand together.
struct Order {
    spellings: Vec<Spelling>,
    /// By code: the rank of its spelling, or one past the last for a missing value.
    ranks: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Spelling {
    /// Its position in the order.
    rank: u32,
    /// The first code that has it.
    code: u32,
    /// A number that the spellings of one value share.
    value: u32,
}

impl Order {
    fn of(terms: &Terms<'_>) -> Self {
        let sorted = terms.sorted_codes();
        let (mut spellings, mut ranks) = (Vec::new(), vec![u32::MAX; terms.keys.len()]);
        let key = |code| terms.keys.get(code);
        for (codes, value) in sorted.chunk_by(|a, b| a.0 == b.0 && key(a.1) == key(b.1)).zip(0..) {
            for alike in codes.chunk_by(|a, b| terms.spelling(a.1) == terms.spelling(b.1)) {
                let rank = spellings.len() as u32;
                spellings.push(Spelling { rank, code: alike[0].1, value });
                for &(_, code) in alike {
                    ranks[code as usize] = rank;
                }
            }
        }
        for rank in &mut ranks {
            *rank = (*rank).min(spellings.len() as u32);
        }
        Self { spellings, ranks }
    }

    /// `None` for a missing value.
    fn value_of(&self, code: u32) -> Option<u32> {
        self.spellings.get(self.ranks[code as usize] as usize).map(|spelling| spelling.value)
    }
}
