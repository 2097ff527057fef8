//! Takes Arrow data from any Python object that exports it through the C interface.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::{iter, ptr};

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{
    ArrayReader, ArrayRef, RecordBatch, RecordBatchOptions, make_array, new_empty_array,
};
use arrow_schema::extension::{EXTENSION_TYPE_METADATA_KEY, EXTENSION_TYPE_NAME_KEY};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::{Failure, Result};

pub const STREAM: &CStr = c"arrow_array_stream";
pub const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";

/// By position, the real type of each column that only stands in for one that Arrow cannot hold.
pub type StandIns = BTreeMap<usize, String>;

/// The arrays of a column, or of a table as one column of structs. Reading them needs no GIL.
pub struct Arrays {
    pub field: FieldRef,
    pub chunks: Box<dyn Iterator<Item = std::result::Result<ArrayRef, ArrowError>> + Send>,
}

impl Arrays {
    /// `None` if `object` exports no Arrow data.
    #[allow(unsafe_code)]
    pub fn import(object: &Bound<'_, PyAny>) -> Result<Option<Self>> {
        let py = object.py();
        if let Some(export) = object.getattr_opt(intern!(py, "__arrow_c_stream__"))? {
            let capsule = export.call0()?;
            let pointer = contents(&capsule, STREAM)?;
            // SAFETY: a capsule of this name holds a stream, which its consumer may move out.
            let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer) };
            // The producer may run a query for this, with threads that need the GIL.
            let reader = py.detach(|| ArrayStreamReader::try_new(stream)).map_err(unsupported)?;
            return Ok(Some(Self { field: reader.field().clone(), chunks: Box::new(reader) }));
        }
        let Some(export) = object.getattr_opt(intern!(py, "__arrow_c_array__"))? else {
            return Ok(None);
        };
        let (schema, array): (Bound<'_, PyAny>, Bound<'_, PyAny>) = export.call0()?.extract()?;
        let (schema_pointer, array_pointer) =
            (contents(&schema, SCHEMA)?, contents(&array, ARRAY)?);
        // SAFETY: capsules of these names hold an array, which its consumer may move out, and the
        // schema that describes it. Both capsules outlive this block.
        let (field, data) = unsafe {
            let schema: &FFI_ArrowSchema = &*schema_pointer;
            let field = Field::try_from(schema).map_err(unsupported)?;
            (field, from_ffi(ptr::replace(array_pointer, FFI_ArrowArray::empty()), schema)?)
        };
        Ok(Some(Self { field: field.into(), chunks: Box::new(iter::once(Ok(make_array(data)))) }))
    }

    /// As record batches. The first is empty, so that a table without rows has its columns too.
    pub fn into_table(
        self,
        stand_ins: &StandIns,
    ) -> Result<impl Iterator<Item = Result<RecordBatch>> + Send + use<>> {
        let DataType::Struct(fields) = self.field.data_type() else {
            return Err(Failure::wrong_type("expected a table, not one column; put it in a frame"));
        };
        let mark = |(position, field): (usize, &FieldRef)| match stand_ins.get(&position) {
            Some(real_type) => opaque(field, real_type).into(),
            None => field.clone(),
        };
        let schema = Schema::new(Vec::from_iter(fields.iter().enumerate().map(mark)));
        let chunks = iter::once(Ok(new_empty_array(self.field.data_type()))).chain(self.chunks);
        Ok(chunks.map(move |chunk| {
            let chunk = chunk?;
            if chunk.null_count() > 0 {
                return Err(Failure::data("some rows are null as a whole; drop them"));
            }
            let rows = RecordBatchOptions::new().with_row_count(Some(chunk.len()));
            let columns = chunk.as_struct().columns().to_vec();
            Ok(RecordBatch::try_new_with_options(schema.clone().into(), columns, &rows)?)
        }))
    }

    /// The one column, if this is a table.
    pub fn into_column(self) -> Result<Self> {
        let DataType::Struct(fields) = self.field.data_type() else { return Ok(self) };
        let [field] = &fields[..] else {
            let count = fields.len();
            return Err(Failure::wrong_type(format!(
                "expected one column, not {count}; choose it"
            )));
        };
        let field = field.clone();
        let chunks = self.chunks.map(|chunk| Ok(chunk?.as_struct().column(0).clone()));
        Ok(Self { field, chunks: Box::new(chunks) })
    }
}

/// The library refuses such a column, unless the options leave it out.
fn opaque(field: &Field, real_type: &str) -> Field {
    let facts = serde_json::json!({ "type_name": real_type, "vendor_name": "Python" });
    let mut field = field.clone();
    field.metadata_mut().insert(EXTENSION_TYPE_NAME_KEY.to_owned(), "arrow.opaque".to_owned());
    field.metadata_mut().insert(EXTENSION_TYPE_METADATA_KEY.to_owned(), facts.to_string());
    field
}

fn contents<T>(capsule: &Bound<'_, PyAny>, name: &CStr) -> PyResult<*mut T> {
    Ok(capsule.cast::<PyCapsule>()?.pointer_checked(Some(name))?.as_ptr().cast())
}

fn unsupported(error: ArrowError) -> Failure {
    Failure::data(format!("cannot take the Arrow data ({error}); convert its column or drop it"))
}
