//! One column of a batch.

use std::ops::Range;

use super::BatchError;
use crate::value::nearest_float;
use crate::value::texts::Texts;
use crate::{Date, Decimal, Kind, Time, Value};

/// A name, and a value or a list of values for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    name: String,
    values: Values,
    /// For lists: where each row's items end in `values`.
    ends: Option<Vec<usize>>,
}

impl Column {
    /// A column with one value a row.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values, ends: None }
    }

    /// A column with a list a row. Row `i` has the items from `ends[i - 1]`, or 0, up to `ends[i]`.
    /// An empty list is a missing one.
    ///
    /// # Errors
    ///
    /// If the ends fall, or the last is not the number of items.
    pub fn lists(
        name: impl Into<String>,
        items: Values,
        ends: Vec<usize>,
    ) -> Result<Self, BatchError> {
        let name = name.into();
        if !ends.is_sorted() || ends.last().copied().unwrap_or(0) != items.len() {
            return Err(BatchError::ListEnds { column: name });
        }
        Ok(Self { name, values: items, ends: Some(ends) })
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.as_ref().map_or(self.values.len(), Vec::len)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values of all rows, or the items of all their lists.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Where each row's items end, if the column holds lists.
    pub fn list_ends(&self) -> Option<&[usize]> {
        self.ends.as_deref()
    }

    /// The positions of one row's value or items among the [`values`](Self::values).
    ///
    /// # Panics
    ///
    /// If the column holds lists and has no such row.
    #[inline]
    pub fn positions(&self, row: usize) -> Range<usize> {
        match &self.ends {
            Some(ends) => row.checked_sub(1).map_or(0, |previous| ends[previous])..ends[row],
            None => row..row + 1,
        }
    }

    /// The row that has the value or item at `position`.
    pub(crate) fn row_of(&self, position: usize) -> usize {
        self.ends.as_ref().map_or(position, |ends| ends.partition_point(|&end| end <= position))
    }
}

/// Values of one type, where `None` is missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// True or false.
    Flags(Vec<Option<bool>>),
    /// Signed integers.
    Ints(Vec<Option<i64>>),
    /// Unsigned integers, as numeric ids are. An attribute holds those up to `i64::MAX`.
    Unsigned(Vec<Option<u64>>),
    /// Exact numbers, each `units / 10^scale`.
    Decimals {
        /// The digits, without the decimal point.
        units: Vec<Option<i128>>,
        /// The number of decimal places.
        scale: u8,
    },
    /// Floats. NaN is missing too.
    Floats(Vec<Option<f64>>),
    /// Calendar days.
    Dates(Vec<Option<Date>>),
    /// Times, and what their source said of their zone.
    Times(Vec<Option<Time>>, Zoning),
    /// Text.
    Texts(TextValues),
    /// This many missing values, of no type.
    Missing(usize),
}

impl Values {
    /// The number of values, missing ones included.
    pub fn len(&self) -> usize {
        match self {
            Self::Flags(values) => values.len(),
            Self::Ints(values) => values.len(),
            Self::Unsigned(values) => values.len(),
            Self::Decimals { units, .. } => units.len(),
            Self::Floats(values) => values.len(),
            Self::Dates(values) => values.len(),
            Self::Times(values, _) => values.len(),
            Self::Texts(values) => values.len(),
            Self::Missing(len) => *len,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The kind of the attribute that holds them, unless they have no type.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Flags(_) => Some(Kind::Flag),
            Self::Ints(_) | Self::Unsigned(_) => Some(Kind::Int),
            Self::Decimals { .. } => Some(Kind::Decimal),
            Self::Floats(_) => Some(Kind::Float),
            Self::Dates(_) => Some(Kind::Date),
            Self::Times(..) => Some(Kind::Time),
            Self::Texts(_) => Some(Kind::Category),
            Self::Missing(_) => None,
        }
    }

    /// The value at `position`, unless it is missing or past the end.
    ///
    /// An unsigned integer past `i64::MAX` comes as a decimal. A decimal that needs more than
    /// [`Decimal::MAX_SCALE`] places, which no index holds, comes as the nearest float.
    pub fn get(&self, position: usize) -> Option<Value> {
        Some(match self {
            Self::Flags(flags) => Value::Flag((*flags.get(position)?)?),
            Self::Ints(ints) => Value::Int((*ints.get(position)?)?),
            Self::Unsigned(ints) => {
                let int = (*ints.get(position)?)?;
                int.try_into().map_or_else(|_| decimal(int.into(), 0), Value::Int)
            }
            Self::Decimals { units, scale } => decimal((*units.get(position)?)?, *scale),
            Self::Floats(floats) => {
                Value::Float(floats.get(position)?.filter(|float| !float.is_nan())?)
            }
            Self::Dates(dates) => Value::Date((*dates.get(position)?)?),
            Self::Times(times, _) => Value::Time((*times.get(position)?)?),
            Self::Texts(texts) => texts.get(position)?.into(),
            Self::Missing(_) => return None,
        })
    }

    /// The decimal places, which only decimals have.
    pub(crate) fn scale(&self) -> u8 {
        if let Self::Decimals { scale, .. } = self { *scale } else { 0 }
    }

    /// The position of the first value that is neither missing nor blank.
    pub(crate) fn first_present(&self) -> Option<usize> {
        match self {
            Self::Missing(_) => None,
            Self::Texts(texts) => {
                texts.iter().position(|text| text.is_some_and(|text| !text.trim().is_empty()))
            }
            _ => (0..self.len()).find(|&position| self.get(position).is_some()),
        }
    }
}

fn decimal(mut units: i128, mut scale: u8) -> Value {
    while scale > Decimal::MAX_SCALE && units % 10 == 0 {
        (units, scale) = (units / 10, scale - 1);
    }
    match Decimal::new(units, scale) {
        Some(decimal) => Value::Decimal(decimal),
        None => Value::Float(nearest_float(units, scale)),
    }
}

/// What a column of times says of its zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoning {
    /// They are instants, written in UTC.
    Utc,
    /// They are instants, written in another zone. Their days depend on a [`TimeZone`](crate::TimeZone).
    Offset,
    /// They are what clocks showed, held as if those were in UTC. An index reads them in its zone.
    Local,
}

/// Texts in one allocation, any of which may be missing.
#[derive(Clone, Default)]
pub struct TextValues {
    texts: Texts,
    /// For each value, its text's position or [`Self::MISSING`]. Several may share a text.
    codes: Vec<u32>,
}

impl TextValues {
    pub(crate) const MISSING: u32 = u32::MAX;

    /// Each of `codes` must be a position in `texts`, or [`Self::MISSING`].
    #[cfg(feature = "arrow")]
    pub(crate) fn coded(texts: Texts, codes: Vec<u32>) -> Self {
        Self { texts, codes }
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn parts(&self) -> (&Texts, &[u32]) {
        (&self.texts, &self.codes)
    }

    /// Adds a text, or a missing one.
    #[inline]
    pub fn push(&mut self, text: Option<&str>) {
        let Some(text) = text else { return self.codes.push(Self::MISSING) };
        self.codes.push(self.texts.len() as u32);
        self.texts.push(text);
    }

    /// The text at `position`, unless it is missing or past the end.
    #[inline]
    pub fn get(&self, position: usize) -> Option<&str> {
        let code = *self.codes.get(position)?;
        (code != Self::MISSING).then(|| self.texts.get(code))
    }

    /// The number of texts, missing ones included.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// Each text in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&str>> + Clone {
        (0..self.len()).map(|position| self.get(position))
    }
}

impl PartialEq for TextValues {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for TextValues {}

impl<S: AsRef<str>> FromIterator<Option<S>> for TextValues {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(texts: I) -> Self {
        let mut values = Self::default();
        for text in texts {
            values.push(text.as_ref().map(AsRef::as_ref));
        }
        values
    }
}

impl std::fmt::Debug for TextValues {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
