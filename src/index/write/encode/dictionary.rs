//! Builds a column that has a set for each value: categories, lists and tags.

use super::postings::Postings;
use super::{Context, resolve};
use crate::index::IndexError;
use crate::index::layout::DictionaryWriter;
use crate::index::write::stage::{Column, Values};
use crate::value::text::fold;
use crate::value::texts::Texts;
use crate::{Kind, Value};

pub(super) fn encode(column: &Column, context: &Context) -> Result<Vec<u8>, IndexError> {
    let terms = Terms::of(column)?;
    let cells = resolve::by_row(
        column,
        context,
        |code| terms.rank(code),
        |code| Value::from(terms.spelling(code)),
    )?;
    let mut postings = Postings::of(&cells, &terms.ranks, terms.firsts.len(), context.words());
    let mut writer = DictionaryWriter::new(&postings.present);
    for (rank, &code) in terms.firsts.iter().enumerate() {
        if let Some(members) = postings.members(rank) {
            members.write(writer.push(terms.keys.get(code), terms.spelling(code)));
        }
    }
    Ok(writer.finish(terms.kind, column.shape, column.provenance()))
}

/// A column's codes, grouped by the value they mean, with the values sorted by key.
struct Terms<'a> {
    kind: Kind,
    /// By code. A missing value has the empty key.
    keys: Texts,
    /// By code, unless the keys are the spellings.
    spellings: Option<&'a Texts>,
    /// By code: the value's place in the order, or one past the last for a missing value.
    ranks: Vec<u32>,
    /// By rank: the code that first spelled the value.
    firsts: Vec<u32>,
}

impl<'a> Terms<'a> {
    fn of(column: &'a Column) -> Result<Self, IndexError> {
        let (kind, keys, spellings) = match &column.values {
            Values::Texts { texts, missing, exact } => {
                let mut is_missing = vec![false; texts.len()];
                missing.iter().for_each(|&code| is_missing[code as usize] = true);
                let known = texts
                    .iter()
                    .zip(is_missing)
                    .map(|(text, missing)| if missing { "" } else { text });
                if *exact {
                    (Kind::Exact, known.collect(), None)
                } else {
                    (Kind::Category, known.map(fold).collect(), Some(texts))
                }
            }
            Values::Numbers(dates) if dates.kind() == Kind::Date => {
                let iso = |key: &Option<i64>| Some(dates.domain.value((*key)?)?.to_string());
                (
                    Kind::Date,
                    dates.keys.iter().map(|key| iso(key).unwrap_or_default()).collect(),
                    None,
                )
            }
            Values::Numbers(numbers) => {
                return Err(IndexError::ListKind {
                    attribute: column.name.clone(),
                    kind: numbers.kind(),
                });
            }
        };
        let (ranks, firsts) = rank(&keys);
        Ok(Self { kind, keys, spellings, ranks, firsts })
    }

    fn rank(&self, code: u32) -> Option<u32> {
        Some(self.ranks[code as usize]).filter(|&rank| (rank as usize) < self.firsts.len())
    }

    fn spelling(&self, code: u32) -> &str {
        self.spellings.map_or_else(|| self.keys.get(code), |spellings| spellings.get(code).trim())
    }
}

fn rank(keys: &Texts) -> (Vec<u32>, Vec<u32>) {
    let known = || keys.iter().map(str::as_bytes).zip(0..).filter(|(key, _)| !key.is_empty());
    // Sorting on the first eight bytes that differ keeps most comparisons out of the texts.
    let common = known().map(|(key, _)| key).reduce(|common, key| {
        &common[..common.iter().zip(key).take_while(|(a, b)| a == b).count()]
    });
    let skipped = common.map_or(0, <[u8]>::len);
    let lead = |key: &[u8]| {
        (0..8).fold(0, |lead, at| lead << 8 | key.get(skipped + at).map_or(0, |&b| u64::from(b)))
    };
    let mut order: Vec<(u64, u32)> = known().map(|(key, code)| (lead(key), code)).collect();
    order.sort_unstable();
    for tied in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        tied.sort_by_key(|&(_, code)| keys.get(code));
    }
    let values = order.chunk_by(|a, b| a.0 == b.0 && keys.get(a.1) == keys.get(b.1));
    let firsts: Vec<u32> = values.clone().map(|codes| codes[0].1).collect();
    let mut ranks = vec![firsts.len() as u32; keys.len()];
    for (codes, rank) in values.zip(0..) {
        codes.iter().for_each(|&(_, code)| ranks[code as usize] = rank);
    }
    (ranks, firsts)
}
