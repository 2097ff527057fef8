"""Results as Arrow data."""

import importlib
from collections.abc import Iterator
from typing import Any, Self

from . import _core, _display
from .errors import Error, QueryError

_ROWS_AT_ONCE = 65_536


class Table:
    """Named columns of Arrow data, which never change.

    Any frame library takes a table without a copy, as often as it likes: `polars.DataFrame(table)`,
    `pyarrow.table(table)`, or `duckdb.sql("FROM table")`. Iterating gives a dict for each row.
    """

    __slots__ = ("_core",)

    def __init__(self, core: _core.Table) -> None:
        self._core = core

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._core.names()

    def __len__(self) -> int:
        return self._core.len()

    def __getitem__(self, name: str) -> list[Any]:
        """The values of one column, as Python's."""
        if name not in self.columns:
            raise _NoColumn(f"the table has no column {name!r}, only {', '.join(map(repr, self.columns))}")
        return self._core.values(self.columns.index(name), 0, len(self))

    def __iter__(self) -> Iterator[Any]:
        names = self.columns
        for start in range(0, len(self), _ROWS_AT_ONCE):
            columns = [self._core.values(number, start, _ROWS_AT_ONCE) for number in range(len(names))]
            for row in zip(*columns, strict=True):
                yield dict(zip(names, row, strict=True))

    def __arrow_c_schema__(self) -> object:
        return self._core.export_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._core.export_stream()

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, without a copy."""
        return _library("pyarrow").table(self)

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return _library("polars").DataFrame(self)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Integers and flags with missing values get pandas' nullable types."""
        pandas, pyarrow, table = _library("pandas"), _library("pyarrow"), self.to_arrow()
        nullable = {
            pyarrow.int64(): pandas.Int64Dtype(),
            pyarrow.uint64(): pandas.UInt64Dtype(),
            pyarrow.bool_(): pandas.BooleanDtype(),
        }
        columns = [column.to_pandas(types_mapper=nullable.get if column.null_count else None) for column in table]
        return pandas.DataFrame(dict(zip(self.columns, columns, strict=True)), copy=False)

    def __repr__(self) -> str:
        return _display.as_text(self._core)

    def _repr_html_(self) -> str:
        return _display.as_html(self._core)

    def __reduce__(self) -> tuple[object, ...]:
        return self._from_bytes, (self._core.to_bytes(),)

    @classmethod
    def _from_bytes(cls, data: bytes) -> Self:
        return cls(_core.Table.from_bytes(data))


class Ids(Table):
    """A table of one column of ids. Iterating, a position and a slice give the ids themselves."""

    __slots__ = ()

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return super().__getitem__(key)
        try:
            rows = range(len(self))[key]
        except IndexError:
            raise _NoRow(f"there is no id at {key} among {len(self)}") from None
        if isinstance(rows, int):
            return self._core.values(0, rows, 1)[0]
        return self._core.values(0, rows.start, len(rows)) if rows.step == 1 else self.to_list()[key]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self._core.values(0, start, _ROWS_AT_ONCE)

    def to_list(self) -> list[Any]:
        """The ids as `int` or `str`."""
        return self._core.values(0, 0, len(self))


class _NoColumn(QueryError, KeyError):
    __str__ = Exception.__str__


class _NoRow(Error, IndexError):
    pass


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        error.add_note(f"This conversion needs it: `pip install {name}`.")
        raise
