"""Turns what `build` and `update` are given into paths and streams of Arrow data."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, TypeAlias

from ._arguments import Path, path_text
from ._values import ArrowArray, ArrowStream, is_arrow, is_instance
from .errors import ArgumentTypeError

Frame: TypeAlias = ArrowStream | ArrowArray
Data: TypeAlias = Path | Frame | IO[bytes] | Iterable[Path | Frame]
# Arrow data, and by position the real type of each column that only stands in for one that Arrow cannot hold. The
# library refuses those, unless the options leave them out.
Exported: TypeAlias = tuple[object, dict[int, str]]
# A path, or a name for messages with the bytes of a file or with frames of the same columns.
Source: TypeAlias = str | tuple[str, bytes] | tuple[str, Iterator[Exported]]


def sources(data: Any) -> list[Source]:
    if isinstance(data, list | tuple):
        return [_source(item, f"frame {number}") for number, item in enumerate(data, 1)]
    if _is_path(data) or _is_frame(data) or isinstance(data, io.IOBase):
        return [_source(data, "the frame")]
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise _not_data(data)
    items = iter(data)
    first = next(items, None)
    if first is None:
        return []
    if _is_path(first):
        return sources([first, *items])
    return [("the frames", _frames([[first], items]))]


def paths(given: list[Source]) -> list[str]:
    return [source for source in given if isinstance(source, str)]


def _source(data: Any, name: str) -> Source:
    if _is_path(data):
        return path_text(data)
    if _is_frame(data):
        return name, _frames([[data]])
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


def _frames(groups: list[Iterable[Any]]) -> Iterator[Exported]:
    """Each is exported only when its turn comes, since DuckDB ends a result when the next one starts."""
    for group in groups:
        for frame in group:
            if is_instance(frame, "pandas", "DataFrame"):
                yield _from_pandas(frame)
            elif is_instance(frame, "polars", "DataFrame", "LazyFrame"):
                yield _from_polars(frame)
            elif is_arrow(frame):
                yield frame, {}
            else:
                raise _not_data(frame)


def _from_pandas(frame: Any) -> Exported:
    """The named levels of its index are columns, as in a Parquet file."""
    try:
        import pyarrow
    except ImportError:
        raise ArgumentTypeError("pandas needs pyarrow to hand over a frame; `pip install pyarrow`") from None

    levels = [level for level, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
    columns = [(frame.index.names[level], frame.index.get_level_values(level)) for level in levels]
    titles, arrays, stand_ins = [], [], {}
    for position, (label, column) in enumerate([*columns, *frame.items()]):
        title = ".".join(map(str, label)) if isinstance(label, tuple) else str(label)
        try:
            array = pyarrow.array(column, from_pandas=True)
        except (pyarrow.ArrowException, TypeError, ValueError, OverflowError) as error:
            stand_ins[position] = f"{column.dtype} ({error!s:.200})"
            array = pyarrow.nulls(len(frame))
        titles.append(title)
        arrays.append(array)
    return pyarrow.table(arrays, names=titles), stand_ins


def _from_polars(frame: Any) -> Exported:
    polars = sys.modules["polars"]
    if isinstance(frame, polars.LazyFrame):
        frame = frame.collect()
    stand_ins = {}
    for position, (name, dtype) in enumerate(frame.schema.items()):
        if not _has_arrow_type(dtype):
            stand_ins[position] = str(dtype)
            frame = frame.with_columns(polars.lit(None, polars.Boolean).alias(name))
        elif (typed := _without_null_type(polars, dtype)) != dtype:
            frame = frame.cast({name: typed})
    return frame, stand_ins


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
