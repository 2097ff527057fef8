//! A measure that stands for an attribute: its values for some profiles, as bit slices.

use std::sync::Arc;

use super::measures::PlannedMeasure;
use super::{Content, Field, Numbers, Planner, Scope, SelectOptions, Whole};
use crate::bitmap::Directory;
use crate::index::eval::{Mask, Measurer, Node, SliceSets, Words, threads_for};
use crate::index::layout::IndexFile;
use crate::index::sets::{Scale, Set, TILE_WORDS, first_row, tiles};
use crate::index::{IndexError, QueryProblem};
use crate::query::tree::Expr;
use crate::sys::bits::ones;
use crate::sys::threads;
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::text::fold;
use crate::{Bitmap, Query};

/// Profiles that it was not worked out for have no value.
pub(in crate::index) struct Measured {
    name: String,
    domain: Domain,
    has_offsets: bool,
    scale: Scale,
    present: OwnedSet,
    /// Lowest bit first.
    bits: Vec<OwnedSet>,
}

/// The rows of one tile that have a value, and their keys.
#[derive(Default)]
struct TileKeys {
    rows: Vec<u32>,
    keys: Vec<i64>,
}

impl Measured {
    /// The values for `members` of the [`query`](Self::query) that `name` spells. `file` is one of
    /// the parts of `whole`.
    pub(in crate::index) fn new(
        file: &IndexFile,
        whole: &Whole,
        (name, query): (&str, &Query),
        members: &Mask,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let Expr::Measure(measure) = query.expr()? else { unreachable!("it was parsed as one") };
        let PlannedMeasure { measurer, domain, has_offsets } =
            Planner::new(file, query, options)?.among(whole).measure(&measure.0)?;
        let by_tile = threads::map(threads_for(measurer.bytes()), members.filled_tiles(), |it| {
            keys_in_tile(&measurer, name, it, options)
        });
        let by_tile = by_tile.into_iter().collect::<Result<Vec<_>, _>>()?;

        let keys = || by_tile.iter().flat_map(|tile| tile.keys.iter().copied());
        let (base, highest) = (keys().min().unwrap_or(0), keys().max().unwrap_or(0));
        let set_of = |bit_of: &dyn Fn(&TileKeys, &mut [u64])| {
            let mut words = vec![0; tiles(file.rows()).len() * TILE_WORDS];
            by_tile.iter().for_each(|tile| bit_of(tile, &mut words));
            OwnedSet::new(words)
        };
        let present = set_of(&|tile, words| tile.mark(words, |_| 1));
        let mut bits = Vec::new();
        for bit in 0..u64::BITS - highest.abs_diff(base).leading_zeros() {
            options.cancellation.check()?;
            let bit_of = |key: i64| key.wrapping_sub(base).cast_unsigned() >> bit & 1;
            bits.push(set_of(&|tile, words| tile.mark(words, bit_of)));
        }
        let (name, scale) = (name.to_owned(), Scale { base, step: 1 });
        Ok(Self { name, domain, has_offsets, scale, present, bits })
    }

    /// The measure that `name` spells, if any. An attribute or a tag of that name comes first.
    pub(in crate::index) fn query(
        scope: Scope<'_>,
        name: &str,
    ) -> Result<Option<Query>, IndexError> {
        let Some(parsed) = Query::parse_measure(name).transpose() else { return Ok(None) };
        let key = fold(name);
        if scope.form().is_id(&key) || scope.has_name(&key)? {
            return Ok(None);
        }
        Ok(Some(parsed?))
    }

    pub(in crate::index) fn domain(&self) -> Domain {
        self.domain
    }

    /// `file` is the one that it was worked out from, here and below.
    pub(in crate::index) fn field<'a>(&'a self, file: &'a IndexFile) -> Field<'a> {
        let Self { ref name, domain, has_offsets, .. } = *self;
        let content = Content::Numbers(self.numbers(file));
        Field { name, kind: domain.kind(), shape: Shape::One, has_offsets, content }
    }

    pub(in crate::index) fn numbers<'a>(&'a self, file: &'a IndexFile) -> Numbers<'a> {
        let present = Node::set(self.present.as_set(), file.rows());
        let slices = SliceSets::new(self.bits.iter().map(OwnedSet::as_set).collect());
        Numbers::new(file, (self.domain, self.scale), present, slices, file.container().whole())
    }
}

impl TileKeys {
    /// Gives each row the bit of its key.
    fn mark(&self, words: &mut [u64], bit_of: impl Fn(i64) -> u64) {
        for (&row, &key) in self.rows.iter().zip(&self.keys) {
            words[row as usize / 64] |= bit_of(key) << (row % 64);
        }
    }
}

fn keys_in_tile(
    measurer: &Measurer<'_>,
    name: &str,
    (tile, members): (u32, &Words),
    options: &SelectOptions,
) -> Result<TileKeys, IndexError> {
    let mut found = Vec::new();
    measurer.for_each_in_tile(tile, members, &options.cancellation, |row, value| {
        found.push((row, value));
    })?;
    let (mut found, mut own) = (found.into_iter().peekable(), TileKeys::default());
    for row in ones(members).map(|offset| first_row(tile) + offset) {
        let value = found.next_if(|&(other, _)| other == row);
        if let Some(key) = value.map_or(measurer.blank(), |(_, value)| value) {
            let too_large = |_| QueryProblem::SumTooLarge { measure: name.to_owned() };
            own.keys.push(key.try_into().map_err(too_large)?);
            own.rows.push(row);
        }
    }
    Ok(own)
}

struct OwnedSet {
    bitmap: Bitmap,
    directory: Arc<Directory>,
}

impl OwnedSet {
    /// Takes a bit for each row.
    fn new(mut words: Vec<u64>) -> Self {
        words.iter_mut().for_each(|word| *word = word.to_le());
        let bitmap = Bitmap::from_lsb0_bytes(0, bytemuck::cast_slice(&words))
            .expect("a row is a valid position");
        let directory = Directory::of(bitmap.words(), words.len() as u64)
            .expect("a bitmap's own words are well formed");
        Self { bitmap, directory: Arc::new(directory) }
    }

    fn as_set(&self) -> Set<'_> {
        Set::Ewah { words: self.bitmap.words(), directory: Arc::clone(&self.directory) }
    }
}
