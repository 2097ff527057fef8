//! One value or id, between Python and the library.

use ewah::{Decimal, Id, TimeZone, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDelta, PyFloat, PyInt, PyString, PyTuple, PyTzInfo};

use crate::error::{Failure, Result};

/// From here on, a float may be the rounding of another integer.
const FIRST_INEXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// `None` and NaN are missing.
pub fn read(object: &Bound<'_, PyAny>) -> Result<Option<Value>> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(Some(if object.is_exact_instance_of::<PyString>() {
        Value::Text(object.extract()?)
    } else if object.is_exact_instance_of::<PyInt>() {
        match object.extract() {
            Ok(int) => Value::Int(int),
            Err(_) => of_kind("decimal", object.str()?.extract()?),
        }
    } else if object.is_exact_instance_of::<PyFloat>() {
        let float: f64 = object.extract()?;
        return Ok((!float.is_nan()).then_some(Value::Float(float)));
    } else if object.is_exact_instance_of::<PyBool>() {
        Value::Flag(object.extract()?)
    } else if object.is_none() {
        return Ok(None);
    } else {
        let plain = PLAIN.import(object.py(), "pyewah._values", "plain")?.call1((object,))?;
        if !plain.is_exact_instance_of::<PyTuple>() {
            return read(&plain);
        }
        let (kind, text): (String, String) = plain.extract()?;
        of_kind(&kind, text)
    }))
}

/// What the kind cannot hold stays text, which an attribute then reads or refuses.
fn of_kind(kind: &str, text: String) -> Value {
    let parsed = match kind {
        "date" => text.parse().map(Value::Date),
        "time" => text.parse().map(Value::Time),
        _ => text.parse().map(Value::Decimal),
    };
    parsed.unwrap_or(Value::Text(text))
}

/// The integer that `value` is for certain. A column of integers with gaps is floats in pandas.
pub fn integer(value: &Value) -> Option<i128> {
    match *value {
        Value::Int(int) => Some(int.into()),
        Value::Decimal(decimal) if decimal.scale() == 0 => Some(decimal.units()),
        Value::Float(float) if float.fract() == 0.0 && float.abs() < FIRST_INEXACT_FLOAT => {
            Some(float as i128)
        }
        _ => None,
    }
}

pub fn to_id(value: Value) -> Result<Id> {
    match (integer(&value), value) {
        (Some(integer), _) => Ok(integer.into()),
        (None, Value::Text(text)) => Ok(text.into()),
        (None, value) => Err(Failure::wrong_type(format!(
            "an id is an integer or text, not the {} {value}",
            value.kind()
        ))),
    }
}

pub fn read_id(object: &Bound<'_, PyAny>) -> Result<Option<Id>> {
    read(object)?.map(to_id).transpose()
}

/// A time shows the clock of `zone`, or else of UTC.
pub fn to_python<'py>(
    py: Python<'py>,
    value: Option<&Value>,
    zone: Option<&TimeZone>,
) -> PyResult<Bound<'py, PyAny>> {
    static DECIMAL: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static DATE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static TIME: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    // Python has no year 0, so such a date stays text.
    let from_iso = |class: &Bound<'py, PyAny>, text: String| {
        let made = class.call_method1(pyo3::intern!(py, "fromisoformat"), (&text,));
        made.or_else(|_| text.into_bound_py_any(py))
    };
    match value {
        None => Ok(py.None().into_bound(py)),
        Some(Value::Flag(flag)) => flag.into_bound_py_any(py),
        Some(Value::Int(int)) => int.into_bound_py_any(py),
        Some(Value::Float(float)) => float.into_bound_py_any(py),
        Some(Value::Text(text)) => text.into_bound_py_any(py),
        Some(Value::Decimal(whole)) if whole.scale() == 0 => whole.units().into_bound_py_any(py),
        Some(Value::Decimal(decimal)) => {
            DECIMAL.import(py, "decimal", "Decimal")?.call1((Decimal::to_string(decimal),))
        }
        Some(Value::Date(date)) => from_iso(DATE.import(py, "datetime", "date")?, date.to_string()),
        Some(Value::Time(time)) => {
            let in_utc = from_iso(TIME.import(py, "datetime", "datetime")?, time.to_string())?;
            let Some(zone) = zone else { return Ok(in_utc) };
            // An offset rather than a `ZoneInfo`, since Python may have no database of zones.
            let offset = PyDelta::new(py, 0, zone.offset_seconds(*time), 0, true)?;
            let local = in_utc.call_method1("astimezone", (PyTzInfo::fixed_offset(py, offset)?,));
            // That fails where the clock is outside Python's years.
            Ok(local.unwrap_or(in_utc))
        }
        #[allow(unreachable_patterns, reason = "the library may gain kinds")]
        Some(other) => other.to_string().into_bound_py_any(py),
    }
}

pub fn list<'py, 'a>(
    py: Python<'py>,
    values: impl IntoIterator<Item = &'a Value>,
    zone: Option<&TimeZone>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    values.into_iter().map(|value| to_python(py, Some(value), zone)).collect()
}
