//! The keys of a filter, as bytes.

use std::io::Write;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Field};
use ewah::Value;
use ewah::batch::Values;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyByteArray, PyBytes, PyString};

use crate::error::{Failure, Result};
use crate::many::{self, Chunk};
use crate::value;
use crate::work::detached;

#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Keys {
    /// Calls `take` with some of the keys at a time, without the GIL.
    pub fn for_each_chunk(
        object: &Bound<'_, PyAny>,
        mut take: impl FnMut(&Self) -> Result + Send,
    ) -> Result {
        many::for_each_chunk(object, |chunk| match chunk {
            Chunk::Array(field, array) => {
                detached(object.py(), || take(&Self::of_array(field, array)?))
            }
            Chunk::Objects(objects) => {
                let mut keys = Self::default();
                objects.iter().try_for_each(|object| keys.push_object(object))?;
                detached(object.py(), || take(&keys))
            }
        })
    }

    pub fn one(object: &Bound<'_, PyAny>) -> Result<Vec<u8>> {
        let mut keys = Self::default();
        keys.push_object(object).map(|()| keys.bytes)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.bytes[start..end])
    }

    fn of_array(field: &Field, array: ArrayRef) -> Result<Self> {
        let mut keys = Self::default();
        let push = |key| keys.push(key);
        match array.data_type() {
            DataType::Binary => array.as_binary::<i32>().iter().try_for_each(push)?,
            DataType::LargeBinary => array.as_binary::<i64>().iter().try_for_each(push)?,
            DataType::BinaryView => array.as_binary_view().iter().try_for_each(push)?,
            // A UUID is its text, as it is when it comes alone.
            DataType::FixedSizeBinary(_) if field.extension_type_name().is_none() => {
                array.as_fixed_size_binary().iter().try_for_each(push)?;
            }
            _ => match many::to_column(field, array.clone())?.values() {
                Values::Texts(texts) => {
                    texts.iter().try_for_each(|text| keys.push(text.map(str::as_bytes)))?;
                }
                values => (0..values.len()).try_for_each(|row| keys.push_value(values.get(row)))?,
            },
        }
        Ok(keys)
    }

    fn push_object(&mut self, object: &Bound<'_, PyAny>) -> Result {
        if let Ok(text) = object.cast_exact::<PyString>() {
            self.push(Some(text.to_str()?.as_bytes()))
        } else if object.is_instance_of::<PyBytes>() || object.is_instance_of::<PyByteArray>() {
            self.push(Some(&object.extract::<PyBackedBytes>().map_err(PyErr::from)?))
        } else {
            self.push_value(value::read(object)?)
        }
    }

    fn push_value(&mut self, key: Option<Value>) -> Result {
        match key {
            None => self.push(None),
            Some(Value::Text(text)) => self.push(Some(text.as_bytes())),
            Some(key) => {
                let integer = value::integer(&key).ok_or_else(|| {
                    let kind = key.kind();
                    Failure::wrong_type(format!("a key is bytes, text or an integer, not a {kind}"))
                })?;
                write!(self.bytes, "{integer}")?;
                self.ends.push(self.bytes.len());
                Ok(())
            }
        }
    }

    fn push(&mut self, key: Option<&[u8]>) -> Result {
        self.bytes.extend(key.ok_or_else(|| Failure::data("a key is missing; drop the nulls"))?);
        self.ends.push(self.bytes.len());
        Ok(())
    }
}
