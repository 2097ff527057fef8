//! Serializes one row to a tree of values.

use std::borrow::Cow;
use std::str::FromStr;

use serde::ser::{self, Serialize};

use super::{Error, SYSTEM_TIME};
use crate::batch::convert::time_from_unix_nanos;
use crate::batch::{CellProblem, IntoValue};
use crate::{Date, Decimal, Time, Value};

pub(super) enum Tree {
    Missing,
    Value(Value),
    /// An integer past `i64`, which can still be an id.
    Wide(i128),
    List(Vec<Tree>),
    Fields(Vec<(Cow<'static, str>, Tree)>),
}

impl Tree {
    pub(super) fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        value.serialize(Serializer)
    }

    fn leaf(value: impl IntoValue) -> Result<Self, Error> {
        Ok(value.into_value()?.map_or(Self::Missing, Self::Value))
    }

    /// A variant that has data is a field of that name, as it is in JSON.
    fn in_variant(self, variant: Option<&'static str>) -> Self {
        match variant {
            Some(variant) => Self::Fields(vec![(variant.into(), self)]),
            None => self,
        }
    }
}

fn parse<T: FromStr<Err: std::fmt::Display> + IntoValue>(text: &str) -> Result<Tree, Error> {
    Tree::leaf(text.parse::<T>().map_err(Error::new)?)
}

struct Serializer;

macro_rules! leaves {
    ($($method:ident: $type:ty),+ $(,)?) => {$(
        fn $method(self, value: $type) -> Result<Tree, Error> {
            Tree::leaf(value)
        }
    )+};
}

impl ser::Serializer for Serializer {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Fields;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    leaves! {
        serialize_bool: bool, serialize_str: &str, serialize_f32: f32, serialize_f64: f64,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32,
    }

    fn serialize_i128(self, int: i128) -> Result<Tree, Error> {
        Ok(i64::try_from(int).map_or(Tree::Wide(int), |int| Tree::Value(int.into())))
    }

    fn serialize_u64(self, int: u64) -> Result<Tree, Error> {
        self.serialize_i128(int.into())
    }

    fn serialize_u128(self, int: u128) -> Result<Tree, Error> {
        let out_of_range = |_| CellProblem::Range { value: int.to_string() };
        self.serialize_i128(int.try_into().map_err(out_of_range)?)
    }

    fn serialize_char(self, char: char) -> Result<Tree, Error> {
        Tree::leaf(char.to_string())
    }

    fn serialize_bytes(self, _: &[u8]) -> Result<Tree, Error> {
        Err(Error::new("no attribute holds bytes; give them as text, or skip the field"))
    }

    fn serialize_none(self) -> Result<Tree, Error> {
        Ok(Tree::Missing)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Tree, Error> {
        Tree::of(value)
    }

    fn serialize_unit(self) -> Result<Tree, Error> {
        Ok(Tree::Missing)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Tree, Error> {
        Ok(Tree::Missing)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Tree, Error> {
        Tree::leaf(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &str,
        value: &T,
    ) -> Result<Tree, Error> {
        match (name, Tree::of(value)?) {
            ("ewah::Date", Tree::Value(Value::Text(text))) => parse::<Date>(&text),
            ("ewah::Time", Tree::Value(Value::Text(text))) => parse::<Time>(&text),
            ("ewah::Decimal", Tree::Value(Value::Text(text))) => parse::<Decimal>(&text),
            (_, tree) => Ok(tree),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Tree, Error> {
        Ok(Tree::of(value).map_err(|error| error.in_field(variant))?.in_variant(Some(variant)))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items, Error> {
        Ok(Items { variant: Some(variant), ..Items::default() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Fields, Error> {
        Ok(Fields::default())
    }

    fn serialize_struct(self, name: &str, len: usize) -> Result<Fields, Error> {
        let (fields, is_system_time) = (Vec::with_capacity(len), name == SYSTEM_TIME);
        Ok(Fields { fields, is_system_time, ..Fields::default() })
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Fields, Error> {
        Ok(Fields { variant: Some(variant), ..Fields::default() })
    }
}

#[derive(Default)]
struct Items {
    items: Vec<Tree>,
    variant: Option<&'static str>,
}

macro_rules! items {
    ($($trait:ident::$method:ident),+) => {$(
        impl ser::$trait for Items {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                self.items.push(Tree::of(item)?);
                Ok(())
            }

            fn end(self) -> Result<Tree, Error> {
                Ok(Tree::List(self.items).in_variant(self.variant))
            }
        }
    )+};
}

items! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
}

#[derive(Default)]
struct Fields {
    fields: Vec<(Cow<'static, str>, Tree)>,
    /// A map's key, until its value comes.
    key: String,
    variant: Option<&'static str>,
    is_system_time: bool,
}

impl Fields {
    fn push(
        &mut self,
        name: Cow<'static, str>,
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), Error> {
        let tree = Tree::of(value).map_err(|error| error.in_field(&name))?;
        self.fields.push((name, tree));
        Ok(())
    }

    fn finish(self) -> Result<Tree, Error> {
        if self.is_system_time
            && let [(_, Tree::Value(Value::Int(seconds))), (_, Tree::Value(Value::Int(nanos)))] =
                self.fields[..]
        {
            let nanos = i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
            return Tree::leaf(time_from_unix_nanos(nanos)?);
        }
        Ok(Tree::Fields(self.fields).in_variant(self.variant))
    }
}

macro_rules! fields {
    ($($trait:ident),+) => {$(
        impl ser::$trait for Fields {
            type Ok = Tree;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                self.push(name.into(), value)
            }

            fn end(self) -> Result<Tree, Error> {
                self.finish()
            }
        }
    )+};
}

fields!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Fields {
    type Ok = Tree;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = match Tree::of(key)? {
            Tree::Value(Value::Text(text)) => text,
            Tree::Value(value) => value.to_string(),
            Tree::Wide(int) => int.to_string(),
            _ => return Err(Error::new("a map's keys name columns, so each must be one value")),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = std::mem::take(&mut self.key);
        self.push(key.into(), value)
    }

    fn end(self) -> Result<Tree, Error> {
        self.finish()
    }
}
