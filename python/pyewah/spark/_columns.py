"""A Spark frame's columns, as the library is to see them."""

from typing import Any

import pyarrow
from pyspark.sql import Column, functions, types
from pyspark.sql.pandas.types import to_arrow_type

from .._sources import Exported
from ..errors import QueryError

_SUPPORTED = (
    types.BinaryType,
    types.BooleanType,
    types.CharType,
    types.DateType,
    types.DayTimeIntervalType,
    types.NullType,
    types.NumericType,
    types.StringType,
    types.TimestampNTZType,
    types.TimestampType,
    types.TimeType,
    types.VarcharType,
)


def header(schema: types.StructType) -> Exported:
    """A table with these columns and no rows."""
    columns, stand_ins = [], {}
    for position, field in enumerate(schema):
        if _is_supported(field.dataType):
            columns.append(pyarrow.nulls(0, to_arrow_type(field.dataType, timezone="UTC")))
        else:
            columns.append(pyarrow.nulls(0))
            stand_ins[position] = field.dataType.simpleString()
    return pyarrow.table(columns, names=schema.names), stand_ins


def aliases(schema: types.StructType) -> list[str]:
    """Names by position, since the frame's own may repeat, or have dots or backticks."""
    return [f"column_{position}" for position in range(len(schema))]


def id_alias(schema: types.StructType, id_column: str) -> str:
    for alias, field in zip(aliases(schema), schema, strict=True):
        if _key(field.name) == _key(id_column):
            return alias
    raise QueryError(f"the id {id_column!r} must be a column of its own; select it from its struct first")


def needed(schema: types.StructType, summary: dict[str, Any], id_column: str) -> list[Column]:
    """Each column by its alias. Those that the `summary` of the header leaves out are null, and cost no shuffle."""
    keys = [_key(name) for name in schema.names]
    skipped = {_key(name) for name in summary["skipped_columns"]}
    used = [_key(id_column), *(_key(column["name"]) for column in summary["columns"])]
    columns = []
    for alias, key, field in zip(aliases(schema), keys, schema, strict=True):
        is_unused = key in skipped and keys.count(key) == 1 and not any(name.startswith(key + ".") for name in used)
        # Reading the header has refused any unsupported column that is needed.
        is_null = is_unused or not _is_supported(field.dataType)
        columns.append(functions.lit(None).alias(alias) if is_null else functions.col(alias))
    return columns


def _key(name: str) -> str:
    return name.strip().casefold()


def _is_supported(data_type: types.DataType) -> bool:
    if isinstance(data_type, types.ArrayType):
        return _is_supported(data_type.elementType)
    if isinstance(data_type, types.MapType):
        return _is_supported(data_type.keyType) and _is_supported(data_type.valueType)
    if isinstance(data_type, types.StructType):
        return all(_is_supported(field.dataType) for field in data_type)
    return isinstance(data_type, _SUPPORTED)
