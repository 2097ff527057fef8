"""The first rows of a table, for a terminal and for a notebook."""

import html
import unicodedata
from decimal import Decimal

from . import _core

_MOST_ROWS = 20
_MOST_COLUMNS = 20
_MOST_CHARACTERS = 50


class _Column:
    def __init__(self, name: str, values: list[object]) -> None:
        self.cells = [_cell(value) for value in [name, *values]]
        self.is_numeric = any(type(value) in (int, float, Decimal) for value in values)


def as_text(table: _core.Table) -> str:
    columns = []
    for column in _columns(table):
        width = max(map(_width, column.cells))
        padded = [(" " * (width - _width(cell)), cell) for cell in column.cells]
        columns.append([space + cell if column.is_numeric else cell + space for space, cell in padded])
    return "\n".join([*("  ".join(row).rstrip() for row in zip(*columns, strict=True)), _size(table)])


def as_html(table: _core.Table) -> str:
    columns = []
    for column in _columns(table):
        style = f'style="text-align: {"right" if column.is_numeric else "left"}"'
        title, *cells = map(html.escape, column.cells)
        columns.append([f"<th {style}>{title}</th>", *(f"<td {style}>{cell}</td>" for cell in cells)])
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    # The classes keep a notebook from reading text between dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead>{head}</thead><tbody>{"".join(body)}</tbody></table>'
        f"<small>{_size(table)}</small>"
    )


def _columns(table: _core.Table) -> list[_Column]:
    names = table.names()[:_MOST_COLUMNS]
    return [_Column(name, table.values(number, 0, _MOST_ROWS)) for number, name in enumerate(names)]


def _size(table: _core.Table) -> str:
    rows, columns = table.len(), len(table.names())
    size = f"{_MOST_ROWS} of {rows:,} rows" if rows > _MOST_ROWS else f"{rows} row{'' if rows == 1 else 's'}"
    return f"({size}, {_MOST_COLUMNS} of {columns:,} columns)" if columns > _MOST_COLUMNS else f"({size})"


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        text = f"[{', '.join(map(str, value[:_MOST_CHARACTERS]))}]"
    else:
        text = f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e6 else str(value)
    if len(text) > _MOST_CHARACTERS:
        text = text[: _MOST_CHARACTERS - 1] + "…"
    # A terminal would obey some characters rather than show them.
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)
