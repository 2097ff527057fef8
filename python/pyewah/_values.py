"""Python's values, alone or many at once, in the forms that the native module reads."""

import enum
import numbers
import sys
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, Protocol, TypeAlias

from .errors import ArgumentTypeError


class ArrowStream(Protocol):
    """A table or a column of any library that exports Arrow's C stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class ArrowArray(Protocol):
    """A record batch or an array of any library that exports Arrow's C data."""

    def __arrow_c_array__(self, requested_schema: Any = None) -> object: ...


Id: TypeAlias = int | str | uuid.UUID
Many: TypeAlias = Iterable[Any] | ArrowStream | ArrowArray

# Past this, writing a decimal out in full could take any amount of memory.
_MOST_DIGITS = 400


def is_instance(value: object, module: str, *classes: str) -> bool:
    """As `isinstance`, without importing the module: if nobody has, no value is of its classes."""
    imported = sys.modules.get(module)
    return imported is not None and isinstance(value, tuple(getattr(imported, name) for name in classes))


def is_arrow(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")


def is_many(value: object) -> bool:
    if isinstance(value, str | int | float | bytes | bytearray | Mapping) or is_instance(value, "pyarrow", "Scalar"):
        return False
    return is_arrow(value) or isinstance(value, Iterable)


def many(values: Any) -> object:
    """Arrow data, a buffer of 64-bit integers, or else any iterable."""
    if not is_many(values):
        raise ArgumentTypeError(
            f"expected a list, an array or a column, not {type(values).__name__}; put one in a list"
        )
    if is_instance(values, "polars", "Series") and str(values.dtype) in ("Null", "Object", "Int128", "UInt128"):
        return values.to_list()
    if is_instance(values, "pandas", "DataFrame"):
        return values.reset_index(drop=True)
    if is_instance(values, "pandas", "Series", "Index"):
        if not is_instance(values.dtype, "numpy", "dtype"):
            return sys.modules["pandas"].Series(values)
        values = values.to_numpy()
    if is_instance(values, "numpy", "ndarray"):
        if values.ndim != 1:
            raise ArgumentTypeError(f"expected an array of one dimension, not of {values.ndim}")
        if values.dtype.kind in "iu" and not is_instance(values, "numpy.ma", "MaskedArray"):
            return memoryview(values.astype(values.dtype.kind + "8", order="C", copy=False))
    return values


def plain(value: Any) -> bool | int | float | str | tuple[str, str] | None:
    """The native module calls this for all but the built-in types. A pair is a kind and a value's text."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if is_instance(value, "pyarrow", "Scalar"):
        return plain(value.as_py())
    if is_instance(value, "numpy", "generic"):
        return plain(_from_numpy(value))
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT)):
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, str | uuid.UUID):
        return "".join(value) if isinstance(value, str) else str(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Decimal):
        is_usual = value.is_finite() and abs(value.adjusted()) <= _MOST_DIGITS
        return ("decimal", format(value, "f")) if is_usual else float(value)
    if isinstance(value, datetime):
        # Without an offset it is text, which a query reads in its own zone.
        if value.utcoffset() is None:
            return datetime.isoformat(value)
        return "time", datetime.isoformat(value.astimezone(UTC))
    if isinstance(value, date):
        return "date", value.isoformat()
    if isinstance(value, time):
        return value.isoformat()
    raise ArgumentTypeError(
        f"a value of type {type(value).__name__} cannot be used; give text, a number, a bool, a date or a datetime"
    )


def _from_numpy(value: Any) -> object:
    kind = value.dtype.kind
    if kind == "f":
        # By its shortest digits, as a column of such floats is read.
        return float(str(value))
    if kind == "M" and value.dtype != "datetime64[D]":
        return value.astype("datetime64[us]").item()
    # In nanoseconds, a duration's item would be a bare number.
    return value.astype("timedelta64[us]").item() if kind == "m" else value.item()
