//! One attribute: a set for each value or for each bit of a number, or else a text for each row.

use std::ops::Range;

use super::variants::{SpelledRows, Variant, Variants, VariantsWriter};
use super::{Sets, SetsWriter, StoredSet, TextColumn, item_key, item_number};
use crate::batch::can_hold;
use crate::index::sets::Scale;
use crate::store::{Damage, RecordWriter, Region, Strings};
use crate::value::Shape;
use crate::value::domain::Domain;
use crate::value::texts::Texts;
use crate::{Decimal, FileError, Kind, Value};

#[derive(Clone, Copy)]
pub(in crate::index) struct Column<'a> {
    pub(in crate::index) name: &'a str,
    pub(in crate::index) kind: Kind,
    pub(in crate::index) shape: Shape,
    /// Whether its times were written with offsets other than UTC, so that their days are in doubt.
    pub(in crate::index) has_offsets: bool,
    /// Whether its kind was declared, so that no value widens it.
    pub(in crate::index) is_declared: bool,
    pub(in crate::index) region: Region<'a>,
    pub(in crate::index) storage: Storage<'a>,
}

/// How a column's values were given. See [`Column`] for the fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::index) struct Provenance {
    pub(in crate::index) has_offsets: bool,
    pub(in crate::index) is_declared: bool,
}

impl Provenance {
    pub(super) fn write(self, record: &mut RecordWriter) {
        record.flag(self.has_offsets);
        record.flag(self.is_declared);
    }
}

/// A column's shape, or that it has one text for each row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrangement {
    InSets(Shape),
    ByRow,
}

impl Arrangement {
    const ALL: [Self; 4] = {
        let [one, list, tags] = Shape::ALL;
        [Self::InSets(one), Self::InSets(list), Self::InSets(tags), Self::ByRow]
    };
}

/// In each, set 0 holds the rows that have a value.
#[derive(Clone, Copy)]
pub(in crate::index) enum Storage<'a> {
    Dictionary(Dictionary<'a>),
    Slices(Slices<'a>),
    Texts(TextColumn<'a>),
}

impl<'a> Column<'a> {
    pub(super) fn read(name: &'a str, number: u64, region: Region<'a>) -> Result<Self, FileError> {
        let record = &mut region.record()?;
        let (kind, arrangement) = (record.choice(&Kind::ALL)?, record.choice(&Arrangement::ALL)?);
        let shape = match arrangement {
            Arrangement::InSets(shape) => shape,
            Arrangement::ByRow => Shape::One,
        };
        let sets = Sets::read(record)?;
        let mut storage = if arrangement == Arrangement::ByRow {
            Storage::Texts(TextColumn::read(record, number, kind, sets)?)
        } else if shape == Shape::One && !kind.is_text() {
            let places = record.number()?;
            let (base, step) = (record.number::<u64>()?.cast_signed(), record.number()?);
            let is_valid =
                places <= Decimal::MAX_SCALE && step > 0 && (1..=65).contains(&sets.len());
            let domain = Domain::new(kind, places).filter(|_| is_valid);
            let domain = domain.ok_or_else(|| region.damaged(Damage::Range))?;
            Storage::Slices(Slices { domain, scale: Scale { base, step }, sets })
        } else {
            let (keys, spellings) = (Strings::read(record)?, Strings::read(record)?);
            let is_aligned = sets.len() == keys.len() + 1 && spellings.len() == keys.len();
            region.require(can_hold(shape, kind) && is_aligned, Damage::Disagreement)?;
            Storage::Dictionary(Dictionary { kind, keys, spellings, sets, variants: None })
        };
        // Edits copy records of version 1 as they are, and those end here.
        let (has_offsets, is_declared) = (record.optional_flag()?, record.optional_flag()?);
        if let Storage::Dictionary(dictionary) = &mut storage {
            dictionary.variants = Variants::read(record)?;
        }
        Ok(Self { name, kind, shape, has_offsets, is_declared, region, storage })
    }

    /// The rows that have a value.
    pub(in crate::index) fn present(&self) -> Result<StoredSet<'a>, FileError> {
        match &self.storage {
            Storage::Dictionary(Dictionary { sets, .. }) | Storage::Slices(Slices { sets, .. }) => {
                sets.get(0)
            }
            Storage::Texts(texts) => texts.present(),
        }
    }

    pub(in crate::index) fn provenance(&self) -> Provenance {
        Provenance { has_offsets: self.has_offsets, is_declared: self.is_declared }
    }

    /// The places of its decimals, or 0.
    pub(in crate::index) fn scale(&self) -> u8 {
        match self.storage {
            Storage::Slices(slices) => slices.domain.scale(),
            Storage::Dictionary(_) | Storage::Texts(_) => 0,
        }
    }

    /// The number of different values. Numbers are not stored by value.
    pub(in crate::index) fn distinct_values(&self) -> Option<u64> {
        match &self.storage {
            Storage::Dictionary(values) => Some(values.len()),
            Storage::Texts(texts) => Some(texts.distinct()),
            Storage::Slices(_) => None,
        }
    }
}

/// Values sorted by key: the folded text, the text itself if exact, or else an [`item_key`].
#[derive(Clone, Copy)]
pub(in crate::index) struct Dictionary<'a> {
    kind: Kind,
    keys: Strings<'a>,
    /// Empty where the key is the spelling.
    spellings: Strings<'a>,
    sets: Sets<'a>,
    variants: Option<Variants<'a>>,
}

impl<'a> Dictionary<'a> {
    pub(in crate::index) fn len(&self) -> u64 {
        self.keys.len()
    }

    pub(in crate::index) fn kind(&self) -> Kind {
        self.kind
    }

    /// That of a list's integers or dates. Text has none.
    pub(in crate::index) fn domain(&self) -> Option<Domain> {
        Domain::narrowest(self.kind)
    }

    /// The size of all the sets.
    pub(in crate::index) fn bytes(&self) -> usize {
        self.sets.region().len() as usize
    }

    pub(in crate::index) fn find(&self, key: &str) -> Result<Option<u64>, FileError> {
        self.keys.find(key.as_bytes())
    }

    /// The place of the first key that is not below `key`.
    pub(in crate::index) fn lower_bound(&self, key: &str) -> Result<u64, FileError> {
        self.keys.lower_bound(key.as_bytes())
    }

    pub(in crate::index) fn key(&self, place: u64) -> Result<&'a str, FileError> {
        self.keys.text(place)
    }

    pub(in crate::index) fn spelling(&self, place: u64) -> Result<&'a str, FileError> {
        let spelling = self.spellings.text(place)?;
        if spelling.is_empty() { self.key(place) } else { Ok(spelling) }
    }

    pub(in crate::index) fn value(&self, place: u64) -> Result<Value, FileError> {
        let Some(domain) = self.domain() else { return self.spelling(place).map(Value::from) };
        domain.value(self.number(place)?).ok_or_else(|| self.out_of_range())
    }

    /// An integer or a date, as a key of its [domain](Self::domain).
    pub(in crate::index) fn number(&self, place: u64) -> Result<i64, FileError> {
        let key = self.key(place)?;
        self.domain().and_then(|domain| item_number(domain, key)).ok_or_else(|| self.out_of_range())
    }

    /// The places of the integers or dates whose [numbers](Self::number) are from `first` to `last`.
    pub(in crate::index) fn span(&self, first: i128, last: i128) -> Result<Range<u64>, FileError> {
        let key_of = |number: i128| item_key(self.domain()?, number.try_into().ok()?);
        let below = |number| match key_of(number) {
            Some(key) => self.lower_bound(&key),
            None => Ok(if number < 0 { 0 } else { self.len() }),
        };
        Ok(below(first)?..below(last + 1)?)
    }

    pub(in crate::index) fn members(&self, place: u64) -> Result<StoredSet<'a>, FileError> {
        self.sets.get(place + 1)
    }

    /// How many spellings there are beyond one for each value.
    pub(in crate::index) fn variant_count(&self) -> u64 {
        self.variants.map_or(0, |variants| variants.len())
    }

    pub(in crate::index) fn variant(&self, position: u64) -> Result<Variant<'a>, FileError> {
        let variant = self.variants.map(|variants| variants.get(position)).transpose()?;
        let variant = variant.filter(|variant| variant.value < self.len());
        variant.ok_or_else(|| self.out_of_range())
    }

    /// The positions of one value's variants.
    pub(in crate::index) fn variants_of(&self, value: u64) -> Result<Range<u64>, FileError> {
        self.variants.as_ref().map_or(Ok(0..0), |variants| variants.of(value))
    }

    fn out_of_range(&self) -> FileError {
        self.keys.region().damaged(Damage::Range)
    }
}

pub(in crate::index) struct DictionaryWriter {
    keys: Texts,
    spellings: Texts,
    sets: SetsWriter,
    variants: VariantsWriter,
}

impl DictionaryWriter {
    /// `present` has a bit for each row that has a value.
    pub(in crate::index) fn new(present: &[u64]) -> Self {
        let mut sets = SetsWriter::default();
        sets.push_words(present);
        let variants = VariantsWriter::default();
        Self { keys: Texts::default(), spellings: Texts::default(), sets, variants }
    }

    /// Adds a value whose key is above the others. The caller adds its one set.
    pub(in crate::index) fn push(&mut self, key: &str, spelling: &str) -> &mut SetsWriter {
        self.keys.push(key);
        self.spellings.push(if spelling == key { "" } else { spelling });
        &mut self.sets
    }

    /// Adds a value with its spellings and their sets, unless it has no rows. Tells whether it did.
    pub(in crate::index) fn push_spelled(&mut self, key: &str, rows: SpelledRows<'_>) -> bool {
        let (all, spellings) = rows.finish();
        let [(label, _), variants @ ..] = &spellings[..] else { return false };
        let value = self.keys.len() as u64;
        self.push(key, label).push_rows(&all);
        for (spelling, rows) in variants {
            self.variants.push(value, spelling).push_rows(rows);
        }
        true
    }

    /// Adds a value of another file as it is stored.
    pub(in crate::index) fn copy(
        &mut self,
        from: &Dictionary<'_>,
        value: u64,
    ) -> Result<(), FileError> {
        let copied = self.keys.len() as u64;
        self.push(from.key(value)?, from.spelling(value)?).copy(&from.members(value)?)?;
        for position in from.variants_of(value)? {
            let variant = from.variant(position)?;
            self.variants.push(copied, variant.spelling).copy(&variant.members)?;
        }
        Ok(())
    }

    pub(in crate::index) fn finish(
        self,
        kind: Kind,
        shape: Shape,
        provenance: Provenance,
    ) -> Vec<u8> {
        write_column(kind, Arrangement::InSets(shape), self.sets, |record| {
            Strings::write(record, self.keys.iter());
            Strings::write(record, self.spellings.iter());
            provenance.write(record);
            self.variants.finish(record);
        })
    }
}

/// Numbers, where set `i + 1` holds the rows whose stored number has bit `i`.
#[derive(Clone, Copy)]
pub(in crate::index) struct Slices<'a> {
    pub(in crate::index) domain: Domain,
    pub(in crate::index) scale: Scale,
    sets: Sets<'a>,
}

impl<'a> Slices<'a> {
    /// The slices, lowest bit first.
    pub(in crate::index) fn bits(
        self,
    ) -> impl ExactSizeIterator<Item = Result<StoredSet<'a>, FileError>> {
        (1..self.sets.len() as u32).map(move |place| self.sets.get(place.into()))
    }

    pub(in crate::index) fn value(&self, stored: u64) -> Result<Value, FileError> {
        self.domain
            .value(self.scale.key(stored))
            .ok_or_else(|| self.sets.region().damaged(Damage::Range))
    }
}

/// `sets` has the rows that have a value, then the slices.
pub(in crate::index) fn write_slices(
    domain: Domain,
    scale: Scale,
    provenance: Provenance,
    sets: SetsWriter,
) -> Vec<u8> {
    write_column(domain.kind(), Arrangement::InSets(Shape::One), sets, |record| {
        record.number(domain.scale().into());
        record.number(scale.base.cast_unsigned());
        record.number(scale.step);
        provenance.write(record);
    })
}

pub(super) fn write_column(
    kind: Kind,
    arrangement: Arrangement,
    sets: SetsWriter,
    rest: impl FnOnce(&mut RecordWriter),
) -> Vec<u8> {
    let mut out = Vec::new();
    RecordWriter::append(&mut out, |record| {
        record.choice(&Kind::ALL, kind);
        record.choice(&Arrangement::ALL, arrangement);
        sets.finish(record);
        rest(record);
    });
    out
}
