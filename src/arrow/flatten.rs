//! Turns Arrow's nested arrays into flat columns.
//!
//! Structs, lists, dictionaries and runs all say where a row's values lie in an inner array. So
//! each only maps the positions that it was given, and values are copied once, at the leaves.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{Array, ListLikeArray, RecordBatch, downcast_run_array};
use arrow_schema::{DataType, Field};

use super::leaf::Leaf;
use super::{ColumnarError, MAX_TEXT_BYTES};
use crate::Batch;
use crate::batch::{Column, TextValues, Values};
use crate::value::texts::Texts;

/// Structs become a column for each field, such as `home.city`, and nested lists become one list.
/// The manual's page on data formats has the table of types.
impl TryFrom<&RecordBatch> for Batch {
    type Error = ColumnarError;

    fn try_from(records: &RecordBatch) -> Result<Self, ColumnarError> {
        let columns = flatten(records, &|_| true).into_iter().collect::<Result<_, _>>()?;
        Ok(Self::new(columns).expect("each column has the record batch's rows"))
    }
}

/// A column, or the reason why there is none, for each leaf of the schema. A leaf or a struct
/// that `wants` refuses is one column of missing values.
pub(super) fn flatten(
    records: &RecordBatch,
    wants: &dyn Fn(&str) -> bool,
) -> Vec<Result<Column, ColumnarError>> {
    let rows = Rows { positions: (0..records.num_rows()).map(Some).collect(), list_ends: None };
    let mut columns = Vec::new();
    for (field, array) in records.schema_ref().fields().iter().zip(records.columns()) {
        visit(field.name(), field, array, &rows, wants, &mut columns);
    }
    columns
}

/// The names of a map's two columns, since writers call its fields what they like.
pub(super) const MAP_FIELDS: [&str; 2] = ["key", "value"];

fn visit(
    name: &str,
    field: &Field,
    array: &dyn Array,
    rows: &Rows,
    wants: &dyn Fn(&str) -> bool,
    columns: &mut Vec<Result<Column, ColumnarError>>,
) {
    if !wants(name) {
        let len = rows.list_ends.as_ref().map_or(rows.positions.len(), Vec::len);
        return columns.push(Ok(Column::new(name, Values::Missing(len))));
    }
    if let Some((item, lists)) = as_lists(array) {
        let items = rows.items(array, |position| lists.element_range(position));
        return visit(name, item, lists.values(), &items, wants, columns);
    }
    match array.data_type() {
        DataType::Struct(fields) => {
            let rows = rows.map(array, |position| position);
            for (field, child) in fields.iter().zip(array.as_struct().columns()) {
                visit(&format!("{name}.{}", field.name()), field, child, &rows, wants, columns);
            }
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            let offsets = maps.value_offsets();
            let entries = rows.items(array, |map| offsets[map] as usize..offsets[map + 1] as usize);
            let children = maps.entries().fields().iter().zip(maps.entries().columns());
            for (part, (field, child)) in MAP_FIELDS.iter().zip(children) {
                visit(&format!("{name}.{part}"), field, child, &entries, wants, columns);
            }
        }
        DataType::Dictionary(..) if let Some(texts) = shared_texts(array, rows) => {
            columns.push(Ok(Column::new(name, Values::Texts(texts))));
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let values = dictionary.values();
            // Without values every key is null, and `normalized_keys` would panic.
            let keys = if values.is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            visit(name, field, values, &rows.map(array, |position| keys[position]), wants, columns);
        }
        DataType::RunEndEncoded(..) => downcast_run_array! {
            array => {
                let runs = rows.map(array, |position| array.get_physical_index(position));
                visit(name, field, array.values(), &runs, wants, columns);
            },
            other => unreachable!("{other} has run ends of no integer type"),
        },
        _ => columns.push(Leaf { name, field, array, rows }.to_column()),
    }
}

/// A column that takes its texts from a small dictionary, which then is copied only once.
fn shared_texts(array: &dyn Array, rows: &Rows) -> Option<TextValues> {
    let dictionary = array.as_dictionary_opt::<Int32Type>()?;
    let (keys, texts) = (dictionary.keys().values(), dictionary.values().as_string_opt::<i32>()?);
    if rows.list_ends.is_some() || texts.len() > rows.positions.len() || texts.null_count() > 0 {
        return None;
    }
    let texts = Texts::from_iter(texts.iter().flatten());
    let longest = texts.iter().map(str::len).max()?;
    let code =
        |row: Option<usize>| row.map_or(TextValues::MISSING, |row| keys[row].cast_unsigned());
    let codes = Vec::from_iter(rows.present_in(array).map(code));
    let are_valid =
        codes.iter().all(|&code| code == TextValues::MISSING || (code as usize) < texts.len());
    (are_valid && longest * codes.len() <= MAX_TEXT_BYTES).then(|| TextValues::coded(texts, codes))
}

/// The items' field and the lists, if the array holds any of Arrow's five kinds of list.
fn as_lists(array: &dyn Array) -> Option<(&Field, &dyn ListLikeArray)> {
    match array.data_type() {
        DataType::List(item) => Some((item, array.as_list::<i32>())),
        DataType::LargeList(item) => Some((item, array.as_list::<i64>())),
        DataType::ListView(item) => Some((item, array.as_list_view::<i32>())),
        DataType::LargeListView(item) => Some((item, array.as_list_view::<i64>())),
        DataType::FixedSizeList(item, _) => Some((item, array.as_fixed_size_list())),
        _ => None,
    }
}

/// Where the values of a batch's rows lie in one array.
pub(super) struct Rows {
    /// For each row, or each item of their lists. `None` is under a null of an outer array.
    pub(super) positions: Vec<Option<usize>>,
    /// Inside a list: where each row's items end in `positions`.
    pub(super) list_ends: Option<Vec<usize>>,
}

impl Rows {
    /// The positions, with `None` also where `array` is null.
    pub(super) fn present_in(&self, array: &dyn Array) -> impl Iterator<Item = Option<usize>> {
        let nulls = array.nulls();
        let is_present =
            move |&position: &usize| nulls.is_none_or(|nulls| nulls.is_valid(position));
        self.positions.iter().map(move |position| position.filter(is_present))
    }

    /// The same rows in an inner array that has one value for each of `outer`.
    fn map(&self, outer: &dyn Array, inner_position: impl Fn(usize) -> usize) -> Self {
        let positions = self.present_in(outer).map(|position| position.map(&inner_position));
        Self { positions: positions.collect(), list_ends: self.list_ends.clone() }
    }

    /// The same rows in the array of the items of `lists`.
    fn items(&self, lists: &dyn Array, items_of: impl Fn(usize) -> Range<usize>) -> Self {
        let mut positions = Vec::new();
        let mut ends = Vec::with_capacity(self.positions.len());
        for list in self.present_in(lists) {
            if let Some(list) = list {
                positions.extend(items_of(list).map(Some));
            }
            ends.push(positions.len());
        }
        // A row of several lists ends where the last of them does.
        if let Some(outer_ends) = &self.list_ends {
            let end_of = |&lists: &usize| lists.checked_sub(1).map_or(0, |last| ends[last]);
            ends = outer_ends.iter().map(end_of).collect();
        }
        Self { positions, list_ends: Some(ends) }
    }
}
