//! The keywords that say how to read data.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use ewah::ingest::Options;
use ewah::{ErrorCategory, Schema};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::{Failure, Result, parse};

/// Far more than the most attributes take.
const MAX_SCHEMA_BYTES: u64 = 64 << 20;

#[pyclass(frozen, module = "pyewah._core")]
pub struct InputOptions(pub Options);

#[pymethods]
impl InputOptions {
    #[new]
    fn new(settings: Vec<(String, Bound<'_, PyAny>)>) -> Result<Self> {
        let add = |options, (keyword, value): &(String, _)| set(options, keyword, value);
        settings.iter().try_fold(Options::new(), add).map(Self)
    }
}

fn set(options: Options, keyword: &str, value: &Bound<'_, PyAny>) -> Result<Options> {
    let expected = |what| Failure::wrong_type(format!("{keyword}= takes {what}, not {value:?}"));
    let text = || value.extract::<String>().map_err(|_| expected("text"));
    let flag = || value.extract::<bool>().map_err(|_| expected("True or False"));
    let pair = || value.extract::<(String, String)>().map_err(|_| expected("text for each column"));
    Ok(match keyword {
        "schema" => options.schema(schema(text()?.as_bytes())?),
        "schema_file" => options.schema(schema_in(&value.extract::<PathBuf>()?)?),
        "id" => options.id(text()?),
        "events" => options.events(text()?),
        "event_id" => options.event_id(text()?),
        "repeats" => options.repeats(parse(keyword, &text()?)?),
        "row_numbers" => options.row_numbers(flag()?),
        "skip_missing_ids" => options.skip_missing_ids(flag()?),
        "type" => options.kind(pair()?.0, parse(keyword, &pair()?.1)?),
        "list" => options.list(text()?),
        "tags" => options.tags(text()?),
        "list_separator" => options.list_separator(text()?),
        "unpaired" => options.unpaired(flag()?),
        "null" if value.is_instance_of::<PyTuple>() => options.null_in(pair()?.0, pair()?.1),
        "null" => options.null(text()?),
        "last_wins" => options.last_wins(flag()?),
        "columns" => options.columns([text()?]),
        "exclude" => options.exclude([text()?]),
        "time_zone" => options.time_zone(parse(keyword, &text()?)?),
        "date_format" => options.date_format(parse(keyword, &text()?)?),
        "decimal_comma" => options.decimal_comma(flag()?),
        "decimal_point" => options.decimal_point(flag()?),
        "delimiter" => options.delimiter(parse(keyword, &text()?)?),
        "quoting" => options.quoting(parse(keyword, &text()?)?),
        "encoding" => options.encoding(parse(keyword, &text()?)?),
        "sheet" => options.sheet(text()?),
        "pad_rows" => options.pad_rows(flag()?),
        "header" => options.header(flag()?),
        "no_header" => options.no_header(flag()?),
        "no_title" => options.no_title(flag()?),
        "header_rows" => options.header_rows(value.extract()?),
        "last_row" => options.last_row(parse(keyword, &text()?)?),
        _ => return Err(Failure::internal(format!("{keyword}= has no setting"))),
    })
}

fn schema_in(path: &Path) -> Result<Schema> {
    let file = File::open(path).map_err(|error| Failure::at(path, ErrorCategory::Io, &error))?;
    schema(BufReader::new(file.take(MAX_SCHEMA_BYTES)))
}

fn schema(json: impl Read) -> Result<Schema> {
    serde_json::from_reader(json).map_err(|cause| {
        Failure::request(format!(
            "schema= is not a schema: {cause}; Index.schema() gives one to edit"
        ))
    })
}
