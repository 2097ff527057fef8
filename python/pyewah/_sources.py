"""Turns what `build` and `update` are given into paths and streams of Arrow data."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, TypeAlias

from ._arguments import Path, names
from ._options import InputOptions
from ._values import ArrowArray, ArrowStream, is_arrow, is_instance
from .errors import ArgumentTypeError, DataError

Frame: TypeAlias = ArrowStream | ArrowArray
Data: TypeAlias = Path | Frame | IO[bytes] | Iterable[Path | Frame]
# A path, or a name for messages with the bytes of a file or with frames of the same columns.
Source: TypeAlias = str | tuple[str, bytes] | tuple[str, Iterator[object]]


def sources(data: Any, options: InputOptions) -> list[Source]:
    if isinstance(data, list | tuple):
        return [_source(item, f"frame {number}", options) for number, item in enumerate(data, 1)]
    if _is_path(data) or _is_frame(data) or isinstance(data, io.IOBase):
        return [_source(data, "the frame", options)]
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise _not_data(data)
    items = iter(data)
    first = next(items, None)
    if first is None:
        return []
    if _is_path(first):
        return sources([first, *items], options)
    return [("the frames", _frames([[first], items], options))]


def paths(given: list[Source]) -> list[str]:
    return [source for source in given if isinstance(source, str)]


def _source(data: Any, name: str, options: InputOptions) -> Source:
    if _is_path(data):
        return os.fsdecode(data)
    if _is_frame(data):
        return name, _frames([[data]], options)
    if isinstance(data, io.IOBase):
        content = data.read()
        return str(getattr(data, "name", "the file")), content.encode() if isinstance(content, str) else content
    raise _not_data(data)


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _is_frame(data: object) -> bool:
    return is_instance(data, "polars", "LazyFrame") or is_instance(data, "pandas", "DataFrame") or is_arrow(data)


def _not_data(data: object) -> ArgumentTypeError:
    return ArgumentTypeError(
        f"cannot read data from {type(data).__name__}; give a path, a frame of pandas, polars, pyarrow or DuckDB,"
        " or a list of them"
    )


def _frames(groups: list[Iterable[Any]], options: InputOptions) -> Iterator[object]:
    """Each is exported only when its turn comes, since DuckDB ends a result when the next one starts."""
    for group in groups:
        for frame in group:
            if is_instance(frame, "pandas", "DataFrame"):
                yield _from_pandas(frame, options)
            elif is_instance(frame, "polars", "DataFrame", "LazyFrame"):
                yield _from_polars(frame, options)
            elif is_arrow(frame):
                yield frame
            else:
                raise _not_data(frame)


def _from_pandas(frame: Any, options: InputOptions) -> object:
    """The named levels of its index are columns, as in a Parquet file."""
    try:
        import pyarrow
    except ImportError:
        raise ArgumentTypeError("pandas needs pyarrow to hand over a frame; `pip install pyarrow`") from None

    levels = [level for level, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
    columns = [(frame.index.names[level], frame.index.get_level_values(level)) for level in levels]
    titles, arrays = [], []
    for label, column in [*columns, *frame.items()]:
        title = ".".join(map(str, label)) if isinstance(label, tuple) else str(label)
        try:
            array = pyarrow.array(column, from_pandas=True)
        except (pyarrow.ArrowException, TypeError, ValueError, OverflowError) as error:
            _refuse_unless_left_out(title, f"{column.dtype} ({error})", options)
            array = pyarrow.nulls(len(frame))
        titles.append(title)
        arrays.append(array)
    return pyarrow.table(arrays, names=titles)


def _from_polars(frame: Any, options: InputOptions) -> object:
    polars = sys.modules["polars"]
    if isinstance(frame, polars.LazyFrame):
        frame = frame.collect()
    for name, dtype in frame.schema.items():
        if not _has_arrow_type(dtype):
            _refuse_unless_left_out(name, str(dtype), options)
            frame = frame.with_columns(polars.lit(None, polars.Boolean).alias(name))
        elif (typed := _without_null_type(polars, dtype)) != dtype:
            frame = frame.cast({name: typed})
    return frame


def _has_arrow_type(dtype: Any) -> bool:
    """Polars would export objects as their addresses, and its widest integers under a name of its own."""
    inner = [dtype.inner] if hasattr(dtype, "inner") else [field.dtype for field in getattr(dtype, "fields", [])]
    return str(dtype) not in ("Object", "Int128", "UInt128") and all(map(_has_arrow_type, inner))


def _without_null_type(polars: Any, dtype: Any) -> Any:
    """Polars exports that type with a buffer too many. An index holds a column without values as text anyway."""
    if isinstance(dtype, polars.Struct):
        return polars.Struct({field.name: _without_null_type(polars, field.dtype) for field in dtype.fields})
    if isinstance(dtype, polars.List | polars.Array):
        inner = _without_null_type(polars, dtype.inner)
        return dtype if inner == dtype.inner else polars.List(inner)
    return polars.String if dtype == polars.Null else dtype


def _refuse_unless_left_out(column: str, data_type: str, options: InputOptions) -> None:
    def is_among(*groups: Any) -> bool:
        return any(name.strip().casefold() == column.strip().casefold() for group in groups for name in names(group))

    chosen = options.get("columns")
    roles = [options.get(role) for role in ("id", "events", "event_id", "list", "tags")]
    if not is_among(options.get("exclude")) and (not chosen or is_among(chosen, *roles)):
        raise DataError(
            f"column {column!r} is of type {data_type}, which is not supported; convert it or leave it out (exclude=)"
        )
