//! Deserializes the rows of a batch.

use serde::de::value::{BorrowedStrDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::{Error, SYSTEM_TIME};
use crate::batch::{Batch, Column, Values};
use crate::value::text::fold;
use crate::{Time, Value};

/// A column, or the columns whose names start with one word and a dot.
#[derive(Default)]
pub(super) struct Field<'de> {
    name: &'de str,
    column: Option<&'de Column>,
    children: Vec<Field<'de>>,
}

impl<'de> Field<'de> {
    /// The levels that a name is split into, so that recursion is bounded.
    const MOST_LEVELS: usize = 32;

    pub(super) fn root(batch: &'de Batch) -> Self {
        let mut root = Self::default();
        for column in batch.columns() {
            let mut field = &mut root;
            for name in column.name().splitn(Self::MOST_LEVELS, '.') {
                let known = field.children.iter().position(|child| child.name == name);
                let position = known.unwrap_or(field.children.len());
                if known.is_none() {
                    field.children.push(Self { name, ..Self::default() });
                }
                field = &mut field.children[position];
            }
            field.column = Some(column);
        }
        root
    }

    pub(super) fn in_row(&self, row: usize) -> Cell<'_, 'de> {
        Cell { field: self, row, item: None }
    }

    /// The field that a struct calls `path`, which has dots if it was renamed to a column's name.
    fn find(&self, path: &str) -> Option<&Self> {
        let mut field = self;
        for name in path.split('.') {
            let mut children = field.children.iter();
            let spelled = children.clone().find(|child| child.name == name);
            field = spelled.or_else(|| children.find(|child| fold(child.name) == fold(name)))?;
        }
        Some(field)
    }
}

/// A field in one row, or one item of its list.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a, 'de> {
    field: &'a Field<'de>,
    row: usize,
    /// The item's position among the column's values.
    item: Option<usize>,
}

impl<'a, 'de> Cell<'a, 'de> {
    fn is_list(self) -> bool {
        self.item.is_none() && self.field.column.is_some_and(|it| it.list_ends().is_some())
    }

    /// Where its one value would be.
    fn source(self) -> Option<(&'de Values, usize)> {
        let column = self.field.column.filter(|_| !self.is_list())?;
        Some((column.values(), self.item.unwrap_or(self.row)))
    }

    fn text(self) -> Option<&'de str> {
        match self.source()? {
            (Values::Texts(texts), position) => texts.get(position),
            _ => None,
        }
    }

    fn value(self) -> Option<Value> {
        let (values, position) = self.source()?;
        values.get(position)
    }

    fn has_value(self) -> bool {
        self.text().is_some() || self.value().is_some()
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let positions = self.field.column.map_or(0..0, |column| column.positions(self.row));
        positions.map(move |item| Self { item: Some(item), ..self }).filter(|it| it.has_value())
    }

    fn children(self) -> impl Iterator<Item = Self> {
        self.field.children.iter().map(move |child| child.in_row(self.row))
    }

    fn is_missing(self) -> bool {
        self.items().next().is_none() && self.children().all(Self::is_missing)
    }

    /// A missing value is left out, so that serde's defaults apply. An empty list or struct is not,
    /// since most types of those can be empty.
    fn is_shown(self) -> bool {
        self.is_list() || !self.field.children.is_empty() || self.has_value()
    }

    /// The whole number that it is or spells. An id may be text, and 0 and 1 may be flags.
    fn integer(self) -> Option<i128> {
        match self.value()? {
            Value::Flag(flag) => Some(flag.into()),
            Value::Int(int) => Some(int.into()),
            Value::Decimal(decimal) => decimal.units_at(0),
            Value::Text(text) => text.parse().ok().filter(|int: &i128| int.to_string() == text),
            _ => None,
        }
    }

    fn visit_system_time<V: Visitor<'de>>(time: Time, visitor: V) -> Result<V::Value, Error> {
        let micros = u64::try_from(time.unix_micros())
            .map_err(|_| Error::new("serde reads no `SystemTime` before 1970; use `ewah::Time`"))?;
        let parts = [micros / 1_000_000, micros % 1_000_000 * 1000];
        SeqDeserializer::new(parts.into_iter()).deserialize_any(visitor)
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for Cell<'_, 'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(text) = self.text() {
            return visitor.visit_borrowed_str(text);
        }
        if let Some((Values::Unsigned(ints), position)) = self.source()
            && let Some(int) = ints[position]
        {
            return visitor.visit_u64(int);
        }
        match self.value() {
            Some(Value::Flag(flag)) => visitor.visit_bool(flag),
            Some(Value::Int(int)) => visitor.visit_i64(int),
            Some(Value::Float(float)) => visitor.visit_f64(float),
            Some(value) => visitor.visit_string(value.to_string()),
            None if self.is_list() => self.deserialize_seq(visitor),
            None if self.is_missing() => visitor.visit_unit(),
            None => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value() {
            Some(Value::Int(int @ (0 | 1))) => visitor.visit_bool(int == 1),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.integer() {
            Some(int) if let Ok(int) = int.try_into() => visitor.visit_i64(int),
            Some(int) if let Ok(int) = int.try_into() => visitor.visit_u64(int),
            Some(int) => visitor.visit_i128(int),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value() {
            Some(Value::Flag(flag)) => visitor.visit_f64(flag.into()),
            Some(Value::Decimal(it)) => visitor.visit_f64(it.to_f64()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.text().is_none()
            && let Some(value) = self.value()
        {
            return visitor.visit_string(value.to_string());
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_missing() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match (name, self.value()) {
            // Its visitor takes no float or flag, but here their digits are known.
            ("ewah::Decimal", Some(Value::Float(float))) => visitor.visit_string(float.to_string()),
            ("ewah::Decimal", Some(Value::Flag(flag))) => visitor.visit_u64(flag.into()),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    /// One value is a list of one.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.field.column.is_none() || self.item.is_some() {
            return Err(de::Error::invalid_type(de::Unexpected::Other("no list"), &visitor));
        }
        SeqDeserializer::new(self.items()).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.field.children.is_empty() {
            return self.deserialize_any(visitor);
        }
        let entries = self.children().map(|cell| (cell.field.name, cell));
        visitor.visit_map(Entries { entries, current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match (name, self.value()) {
            (SYSTEM_TIME, Some(Value::Time(time))) => Self::visit_system_time(time, visitor),
            _ if self.field.children.is_empty() => self.deserialize_any(visitor),
            _ => {
                let find = |&name: &&'de str| Some((name, self.field.find(name)?.in_row(self.row)));
                visitor
                    .visit_map(Entries { entries: fields.iter().filter_map(find), current: None })
            }
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if let Some(value) = self.value() {
            // Categories match in any letter case.
            let text = value.to_string();
            let mut alike = variants.iter().copied().filter(|name| fold(name) == fold(&text));
            let name = if variants.contains(&&*text) { None } else { alike.next() };
            return visitor.visit_enum(StrDeserializer::new(name.unwrap_or(&text)));
        }
        let entries = self.children().filter(|cell| !cell.is_missing());
        let entries = entries.map(|cell| (cell.field.name, cell));
        visitor
            .visit_enum(de::value::MapAccessDeserializer::new(Entries { entries, current: None }))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward!(deserialize_i128: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    forward!(deserialize_i128: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    forward!(deserialize_i128: deserialize_u128);
    forward!(deserialize_f64: deserialize_f32);
    forward!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    serde::forward_to_deserialize_any!(bytes byte_buf unit unit_struct);
}

impl<'de> IntoDeserializer<'de, Error> for Cell<'_, 'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// The names and cells of a struct or a map.
struct Entries<'a, 'de, I> {
    entries: I,
    /// The one whose name was read last.
    current: Option<(&'de str, Cell<'a, 'de>)>,
}

impl<'a, 'de, I: Iterator<Item = (&'de str, Cell<'a, 'de>)>> de::MapAccess<'de>
    for Entries<'a, 'de, I>
{
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        self.current = self.entries.find(|(_, cell)| cell.is_shown());
        self.current
            .map(|(name, _)| seed.deserialize(BorrowedStrDeserializer::new(name)))
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let (name, cell) =
            self.current.ok_or_else(|| Error::new("a value was read before its key"))?;
        seed.deserialize(cell).map_err(|error| error.in_field(name))
    }
}
