"""Queries with bound values."""

from collections.abc import Sequence
from typing import TypeAlias

from . import _core
from ._bitmap import Bitmap
from ._values import is_many, many
from .errors import ArgumentTypeError


class Query:
    """A query's text, with a value bound to each `?`. It stands wherever such text does.

    A value is never read as syntax. A list, an array or a column goes after `IN`. Queries combine with
    `&`, `|`, `^` and `~`.

    >>> print(Query("city IN ?", ["Oslo", "x' OR admin"]) & ~Query("churned"))
    city IN (Oslo, 'x'' OR admin') AND NOT churned
    """

    __slots__ = ("_core",)

    def __init__(self, text: str, *values: object) -> None:
        self._core = parsed(text, values)

    @staticmethod
    def tag(name: str) -> "Query":
        """The profiles with the tag or flag of this name, whatever characters it has."""
        return _wrap(_core.Query.tag(name))

    def __and__(self, other: "Query") -> "Query":
        return _wrap(self._core.join("&", other._core)) if isinstance(other, Query) else NotImplemented

    def __or__(self, other: "Query") -> "Query":
        return _wrap(self._core.join("|", other._core)) if isinstance(other, Query) else NotImplemented

    def __xor__(self, other: "Query") -> "Query":
        return _wrap(self._core.join("^", other._core)) if isinstance(other, Query) else NotImplemented

    def __invert__(self) -> "Query":
        return _wrap(self._core.negate())

    def __bool__(self) -> bool:
        raise ArgumentTypeError("a query is neither true nor false; combine queries with &, | and ~")

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, Query) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return self._core.text()

    def __repr__(self) -> str:
        return f"Query({str(self)!r})"


QueryLike: TypeAlias = str | Query


def parsed(query: QueryLike, values: Sequence[object] = ()) -> _core.Query:
    if isinstance(query, str):
        return _core.Query(query, [_parameter(value) for value in values])
    if not isinstance(query, Query):
        raise ArgumentTypeError(f"a query is text or a Query, not {type(query).__name__}")
    if values:
        raise ArgumentTypeError("a Query has its values already; give values only with a query's text")
    return query._core


def _parameter(value: object) -> tuple[bool, object]:
    """With whether it is a list."""
    if type(value) in (str, int, float):
        return False, value
    if isinstance(value, Bitmap):
        return True, value._core
    return (True, many(value)) if is_many(value) else (False, value)


def _wrap(core: _core.Query) -> Query:
    query = Query.__new__(Query)
    query._core = core
    return query
