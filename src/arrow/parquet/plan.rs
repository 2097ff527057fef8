//! Decides which of a file's columns to decode, and as which Arrow types.

use std::sync::Arc;

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, TimeUnit};
use parquet::arrow::ARROW_SCHEMA_META_KEY;
use parquet::basic::{ConvertedType, LogicalType, Type as PhysicalType};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::Type;

use super::pandas::{is_unnamed_index, time_zones};
use crate::arrow::flatten::MAP_FIELDS;
use crate::arrow::leaf::{BSON, GEOMETRY, UUID, VARIANT};

/// One column of the batches.
pub(super) enum Output {
    /// The decoded leaf at this position among the decoded ones.
    Decoded(usize),
    /// An unwanted column or struct of this name.
    Skipped(String),
}

pub(super) struct Plan {
    /// The types in which to decode.
    pub(super) schema: Schema,
    /// The positions of the leaves to decode among all of the file's, in order.
    pub(super) leaves: Vec<usize>,
    pub(super) outputs: Vec<Output>,
}

impl Plan {
    /// `schema` is the one in which the `parquet` crate would read the file by itself.
    pub(super) fn new(
        metadata: &ParquetMetaData,
        schema: &Schema,
        wants: &dyn Fn(&str) -> bool,
    ) -> Self {
        let file = metadata.file_metadata();
        let mut keys = file.key_value_metadata().into_iter().flatten().map(|entry| &entry.key);
        let mut planner = Planner {
            wants,
            is_from_arrow: keys.any(|key| key == ARROW_SCHEMA_META_KEY),
            stored: Vec::new(),
            next_leaf: 0,
            leaves: Vec::new(),
            outputs: Vec::new(),
        };
        collect_leaves(file.schema(), None, &mut planner.stored);
        for (leaf, stored) in planner.stored.iter_mut().enumerate() {
            stored.has_few_values = has_few_values(metadata, leaf);
        }
        let mut fields = Vec::new();
        let zones = time_zones(file);
        for field in schema.fields() {
            let mut field = Field::clone(field);
            if let &DataType::Timestamp(unit @ TimeUnit::Millisecond, Some(_)) = field.data_type()
                && let Some(zone) = zones.get(field.name())
            {
                field.set_data_type(DataType::Timestamp(unit, Some(zone.as_str().into())));
            }
            let name = Some(field.name().as_str()).filter(|name| !is_unnamed_index(name));
            fields.push(planner.visit(&field, name));
        }
        Self { schema: Schema::new(fields), leaves: planner.leaves, outputs: planner.outputs }
    }
}

/// What Parquet says of a leaf that its Arrow type does not.
#[derive(Clone, Copy, Default)]
struct Stored {
    is_int96: bool,
    has_few_values: bool,
    extension: Option<&'static str>,
}

/// Whether a leaf outside any list is stored as positions in a dictionary. Spelled out, each text
/// would take four bytes for its length alone.
fn has_few_values(metadata: &ParquetMetaData, leaf: usize) -> bool {
    let mut chunks = metadata.row_groups().iter().filter_map(|group| group.columns().get(leaf));
    chunks.all(|chunk| {
        chunk.column_descr().max_rep_level() == 0
            && chunk.dictionary_page_offset().is_some()
            && chunk.uncompressed_size() / 3 < chunk.num_values()
    })
}

fn collect_leaves(node: &Type, outer_extension: Option<&'static str>, leaves: &mut Vec<Stored>) {
    let info = node.get_basic_info();
    let extension = match (info.logical_type_ref(), info.converted_type()) {
        (Some(LogicalType::Uuid), _) => Some(UUID),
        (Some(LogicalType::Geometry(_) | LogicalType::Geography(_)), _) => Some(GEOMETRY),
        (Some(LogicalType::Variant(_)), _) => Some(VARIANT),
        (_, ConvertedType::BSON) => Some(BSON),
        _ => None,
    };
    let extension = outer_extension.or(extension);
    match node {
        Type::PrimitiveType { physical_type, .. } => {
            let is_int96 = *physical_type == PhysicalType::INT96;
            leaves.push(Stored { is_int96, has_few_values: false, extension });
        }
        Type::GroupType { fields, .. } => {
            for field in fields {
                collect_leaves(field, extension, leaves);
            }
        }
    }
}

struct Planner<'a> {
    wants: &'a dyn Fn(&str) -> bool,
    is_from_arrow: bool,
    stored: Vec<Stored>,
    next_leaf: usize,
    leaves: Vec<usize>,
    outputs: Vec<Output>,
}

impl Planner<'_> {
    /// Plans the leaves of `field`, and returns it in the types to decode. Inside something that
    /// is skipped, it has no name.
    fn visit(&mut self, field: &Field, name: Option<&str>) -> FieldRef {
        let data_type = match field.data_type() {
            DataType::List(item) => DataType::List(self.visit(item, name)),
            DataType::LargeList(item) => DataType::LargeList(self.visit(item, name)),
            DataType::ListView(item) => DataType::ListView(self.visit(item, name)),
            DataType::LargeListView(item) => DataType::LargeListView(self.visit(item, name)),
            DataType::FixedSizeList(item, len) => {
                DataType::FixedSizeList(self.visit(item, name), *len)
            }
            DataType::Struct(fields) => {
                let parts = fields.iter().map(|field| field.name().as_str());
                DataType::Struct(self.visit_fields(fields, parts, name))
            }
            DataType::Map(entry, is_sorted) => {
                DataType::Map(self.visit_entry(entry, name), *is_sorted)
            }
            _ => return self.visit_leaf(field, name),
        };
        Arc::new(field.clone().with_data_type(data_type))
    }

    fn visit_fields<'a>(
        &mut self,
        fields: &Fields,
        parts: impl IntoIterator<Item = &'a str>,
        name: Option<&str>,
    ) -> Fields {
        let name = self.keep_or_skip(name);
        let mut planned = Vec::new();
        for (field, part) in fields.iter().zip(parts) {
            planned.push(self.visit(field, name.map(|name| format!("{name}.{part}")).as_deref()));
        }
        planned.into()
    }

    fn visit_entry(&mut self, entry: &FieldRef, name: Option<&str>) -> FieldRef {
        let DataType::Struct(fields) = entry.data_type() else { return entry.clone() };
        let (first_leaf, first_decoded) = (self.next_leaf, self.leaves.len());
        let first_output = self.outputs.len();
        let fields = self.visit_fields(fields, MAP_FIELDS, name);

        // The crate decodes a map's keys only along with its values, so take all leaves or none.
        if self.leaves.len() > first_decoded {
            for output in &mut self.outputs[first_output..] {
                if let Output::Decoded(position) = output {
                    *position = first_decoded + self.leaves[*position] - first_leaf;
                }
            }
            self.leaves.splice(first_decoded.., first_leaf..self.next_leaf);
        }
        Arc::new(Field::clone(entry).with_data_type(DataType::Struct(fields)))
    }

    fn visit_leaf(&mut self, field: &Field, name: Option<&str>) -> FieldRef {
        if self.keep_or_skip(name).is_some() {
            self.outputs.push(Output::Decoded(self.leaves.len()));
            self.leaves.push(self.next_leaf);
        }
        let stored = self.stored.get(self.next_leaf).copied().unwrap_or_default();
        self.next_leaf += 1;

        let mut field = field.clone().with_data_type(self.decoded_type(field.data_type(), stored));
        if let Some(extension) = stored.extension {
            field.metadata_mut().insert(EXTENSION_TYPE_NAME_KEY.to_owned(), extension.to_owned());
        }
        Arc::new(field)
    }

    fn decoded_type(&self, data_type: &DataType, stored: Stored) -> DataType {
        match data_type {
            // The writer's keys may be too narrow for the values of several row groups.
            DataType::Dictionary(_, values) => self.decoded_type(values, stored),
            DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View if stored.has_few_values => {
                DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
            }
            // Views point into the pages, so text is copied only once.
            DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
            DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
            // Nanoseconds would wrap around outside 1677 to 2262. Spark's times are instants,
            // though the file does not say so.
            DataType::Timestamp(_, zone) if stored.is_int96 => {
                let zone = if self.is_from_arrow { zone.clone() } else { Some("UTC".into()) };
                DataType::Timestamp(TimeUnit::Microsecond, zone)
            }
            other => other.clone(),
        }
    }

    /// The name, if it is wanted. Otherwise it becomes a column of missing values.
    fn keep_or_skip<'a>(&mut self, name: Option<&'a str>) -> Option<&'a str> {
        let name = name?;
        if (self.wants)(name) {
            return Some(name);
        }
        self.outputs.push(Output::Skipped(name.to_owned()));
        None
    }
}
