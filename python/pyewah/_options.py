"""The keywords that say how to read data."""

import difflib
import json
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Number
from typing import Any, Literal, TypeAlias, TypedDict

from . import _core
from ._arguments import Names, Path, Zone, count, names, path_text, zone
from .errors import ArgumentTypeError, QueryError

Nulls: TypeAlias = str | float | Decimal | Iterable[str | float | Decimal]


class InputOptions(TypedDict, total=False):
    """The keywords of `build` and `Index.update` that say how to read data. Each is a flag of the command."""

    schema: Mapping[str, Any] | Path | None
    """Exactly this schema, as `Index.schema` gives it or as a JSON file holds it. Nothing is inferred or widened."""
    id: str | None
    """The column of ids. Without it, rows are numbered from 1."""
    events: str | None
    """Each row is an event of its profile, at the date or time in this column."""
    event_id: str | None
    """The column of the events' own ids. An event counts once, however often it is sent."""
    repeats: Literal["keep", "skip"] | None
    """Whether an event that equals one from an earlier load counts again."""
    row_numbers: bool
    """Row numbers are the ids, even if a column is named like an id."""
    skip_missing_ids: bool
    """Leaves out the rows that have no id."""
    type: Mapping[str, str] | None
    """The kinds of columns: flag, int, decimal, float, date, time, category or exact."""
    list: Names | None
    """The columns to read as lists: of categories, of dates, or of the kind that `type` gives."""
    tags: Names | None
    """The columns to read as lists whose items are tags."""
    list_separator: str | None
    """Splits lists at this text, instead of at `,`, `;` and `|`."""
    unpaired: bool
    """Lets several lists gather items from the rows of one id, forgetting which shared a row."""
    null: Nulls | Mapping[str, Nulls] | None
    """Texts or numbers that mean a missing value: in every column, or by column."""
    last_wins: bool
    """When rows with one id disagree, keeps the later value."""
    columns: Names | None
    """Indexes only these columns."""
    exclude: Names | None
    """Leaves these columns out."""
    time_zone: Zone | None
    """Where days begin, and the zone of times without an offset."""
    date_format: str | None
    """How dates or times are written, such as `%d/%m/%Y`."""
    decimal_comma: bool
    """Numbers are written as 1.234,5."""
    decimal_point: bool
    """Numbers are written as 1,234.5."""
    delimiter: str | None
    """The character between cells, `tab` or `whitespace`."""
    quoting: Literal["csv", "none", "backslash"] | None
    """How cells hold delimiters and quotes."""
    encoding: str | None
    """The text encoding, such as `gbk` or `windows-1252`."""
    sheet: str | None
    """The sheet of a workbook."""
    pad_rows: bool
    """Lets a row end early, with its last cells missing."""
    header: bool
    """There is a header, even if it looks like data."""
    no_header: bool
    """The first row is data. The columns are named `column_1`, `column_2` and so on."""
    no_title: bool
    """The first row is the header, even if it looks like a title."""
    header_rows: int | None
    """How many rows the header has. The first gives the names."""
    last_row: Literal["keep", "skip"] | None
    """Whether a last row that is labelled as a total is a profile."""


_CONFLICTS = [
    ("id", "row_numbers"),
    ("events", "row_numbers"),
    ("decimal_comma", "decimal_point"),
    ("header", "no_header"),
    ("header_rows", "no_header"),
]


def input_options(given: Mapping[str, Any]) -> _core.InputOptions:
    for first, second in _CONFLICTS:
        if given.get(first) and given.get(second):
            raise QueryError(f"{first}= and {second}= exclude each other; give one of them")
    settings: list[tuple[str, object]] = []
    for keyword, value in given.items():
        if keyword not in InputOptions.__annotations__:
            nearest = difflib.get_close_matches(keyword, InputOptions.__annotations__, n=1)
            raise ArgumentTypeError(f"there is no keyword {keyword}=" + "".join(f"; try {it}=" for it in nearest))
        if value is not None:
            settings += _settings(keyword, value)
    return _core.InputOptions(settings)


def _settings(keyword: str, value: Any) -> list[tuple[str, object]]:
    """Each as one use of the flag."""
    if keyword == "header" and value is False:
        raise QueryError("header=False says nothing; for data without a header, give no_header=True")
    if keyword == "null" and isinstance(value, Mapping):
        return [(keyword, (column, text)) for column, nulls in value.items() for text in _null_texts(nulls)]
    if keyword == "null":
        return [(keyword, text) for text in _null_texts(value)]
    if keyword in ("list", "tags", "columns", "exclude") and isinstance(value, Iterable):
        return [(keyword, name) for name in names(value)]
    if keyword == "type":
        if not isinstance(value, Mapping):
            raise ArgumentTypeError("type= takes a dict of columns and kinds, such as {'zip': 'category'}")
        return [(keyword, pair) for pair in value.items()]
    if keyword == "schema" and isinstance(value, Mapping):
        return [(keyword, json.dumps(dict(value)))]
    if keyword == "schema" and isinstance(value, str | os.PathLike):
        return [("schema_file", path_text(value))]
    if keyword == "schema":
        raise ArgumentTypeError("schema= takes a dict, as Index.schema() gives it, or the path of a JSON file")
    if keyword == "header_rows":
        return [(keyword, count(keyword, value, least=1))]
    return [(keyword, zone(value) if keyword == "time_zone" else value)]


def _null_texts(given: object) -> list[object]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    return [str(null) if isinstance(null, Number) and not isinstance(null, bool) else null for null in listed]
