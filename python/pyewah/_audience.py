"""The profiles that match a query, and all that can be asked of them."""

import random
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from . import _core
from ._arguments import Names, Path, count, duration, names, optional_count, path_text
from ._bitmap import Bitmap, BitmapFormat
from ._query import QueryLike, parsed
from ._table import Ids, Table
from ._values import Id, Many, many
from ._warn import warn
from .errors import ArgumentTypeError, QueryError, QueryWarning

if TYPE_CHECKING:
    from ._index import Index

Step: TypeAlias = str | int | float | Decimal

_MOST_WARNINGS = 5


class Reading(NamedTuple):
    """How the queries of an audience are read."""

    time_zone: str | None
    as_of: str | None
    unknown_tags_match_nobody: bool


# How an audience was made, in postfix order: selections, and the operators that combine them.
Recipe: TypeAlias = tuple[tuple[_core.Query, Reading] | str, ...]


class Audience:
    """The profiles of an index that match a query. `Index.select` makes one, and it never changes.

    `len(audience)` counts the members, `1001 in audience` tests one, and iterating gives their ids. Audiences
    of one index combine with `&`, `|`, `^`, `-` and `~`, and with a `Bitmap` of ids.

    Wherever a method takes an attribute, it takes a tag too, or a measure of events such as `COUNT(*)`.
    """

    __slots__ = ("_core", "_count", "_index", "_reading", "_recipe")

    def __init__(self, index: "Index", core: _core.Audience, reading: Reading, recipe: Recipe) -> None:
        self._index = index
        self._core = core
        self._reading = reading
        self._recipe = recipe
        self._count: int | None = None

    def __len__(self) -> int:
        if self._count is None:
            self._count = self._core.count()
        return self._count

    def __contains__(self, id: Id) -> bool:
        self._index._check_ids_are_meant()
        return self._core.contains(id)

    def contains_each(self, ids: Many) -> list[bool]:
        """For each of `ids` in turn, whether it is a member. The result can filter a frame."""
        self._index._check_ids_are_meant()
        return self._core.contains_each(many(ids))

    def __iter__(self) -> Iterator[Any]:
        for batch in self.stream_rows([]):
            yield from Ids(batch._core)

    def __and__(self, other: "Audience | Bitmap") -> "Audience":
        return self._combine("&", other) if isinstance(other, Audience | Bitmap) else NotImplemented

    def __or__(self, other: "Audience | Bitmap") -> "Audience":
        return self._combine("|", other) if isinstance(other, Audience | Bitmap) else NotImplemented

    def __xor__(self, other: "Audience | Bitmap") -> "Audience":
        return self._combine("^", other) if isinstance(other, Audience | Bitmap) else NotImplemented

    def __sub__(self, other: "Audience | Bitmap") -> "Audience":
        return self._combine("-", other) if isinstance(other, Audience | Bitmap) else NotImplemented

    def __rsub__(self, other: Bitmap) -> "Audience":
        return ~self & other if isinstance(other, Bitmap) else NotImplemented

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> "Audience":
        return Audience(self._index, self._core.negate(), self._reading, (*self._recipe, "~"))

    def within(self, ids: Many | Path, *, ids_column: str | None = None) -> "Audience":
        """The members whose ids are listed: in a list, an array, a column, a `Bitmap` or a file.

        A warning counts the ids that the index lacks.
        """
        return self._combine("&", self._index._listed(ids, ids_column, self._reading))

    def ids(
        self,
        *,
        by: str | None = None,
        ascending: bool = False,
        limit: int | None = None,
        offset: int = 0,
        after: Id | None = None,
        sample: int | None = None,
        seed: int | None = None,
    ) -> Ids:
        """The members' ids: as integers if all ids of the index are, and otherwise as text.

        `by` puts the largest values of a number, date or time first, or with `ascending` the smallest; `@id`
        lists in order of id. `offset`, `limit` and `after`, the last id of the page before, give a page. `sample`
        takes so many members at random, and the same ones for one `seed`.
        """
        return Ids(self._core.ids(self._listing(by, ascending, limit, offset, after, sample, seed)))

    def rows(
        self,
        columns: Names | None = None,
        *,
        by: str | None = None,
        ascending: bool = False,
        limit: int | None = None,
        offset: int = 0,
        after: Id | None = None,
        sample: int | None = None,
        seed: int | None = None,
    ) -> Table:
        """The members' ids with `columns`, or with all their attributes. The keywords are those of `ids`."""
        listing = self._listing(by, ascending, limit, offset, after, sample, seed)
        return Table(self._rows(columns, listing).read_all())

    def stream_rows(
        self,
        columns: Names | None = None,
        *,
        by: str | None = None,
        ascending: bool = False,
        limit: int | None = None,
        offset: int = 0,
        after: Id | None = None,
        sample: int | None = None,
        seed: int | None = None,
    ) -> "RowStream":
        """As `rows`, but a batch at a time or straight to a file, so that memory does not grow with the members."""
        return RowStream(self._rows(columns, self._listing(by, ascending, limit, offset, after, sample, seed)))

    def to_bitmap(self) -> Bitmap:
        """The members' ids as a set. They must be whole numbers below 2**53."""
        self._index._check_ids_are_meant()
        return Bitmap._wrap(self._core.to_bitmap())

    def export(self, output: Path, to: BitmapFormat, *, force: bool = False) -> None:
        """Writes the members' numeric ids to a file. Only `force` replaces a file of another format."""
        self._index._check_ids_are_meant()
        self._core.export(path_text(output), to, force)

    def facet(
        self,
        attributes: Names,
        *more: str,
        step: Step | Mapping[str, Step] | None = None,
        share: bool = False,
        lift: bool = False,
        base: "Audience | QueryLike | None" = None,
        sum: Names | None = None,
        mean: Names | None = None,
        sort: Literal["count", "value", "lift", "sum", "mean"] = "count",
        top: int | None = None,
        min_count: int = 0,
        missing: bool = False,
    ) -> Table:
        """Counts the members by the values of an attribute, or cross-tabulates several.

        The columns are the values, `count`, and as asked `share`, `lift`, `sum_NAME` and `mean_NAME`. The lift is
        a row's share of the audience over its share of `base`, which is everyone by default.

        `step` counts by ranges, each given by its start: a size, `hour`, `day`, `week`, `month`, `quarter` or `year`.
        A dict gives each attribute its own. `top` cuts after sorting, and `missing` adds rows for those
        without a value.
        """
        attributes, sums, means = [*names(attributes), *more], names(sum), names(mean)
        self._warn_of_typos_in([*attributes, *sums, *means])
        if isinstance(step, Mapping):
            steps: list[tuple[str | None, str]] = [(name, _step(size)) for name, size in step.items()]
        else:
            steps = [] if step is None else [(None, _step(step))]
        facet = _core.Facet(attributes, steps, sums, means, sort, missing)
        cut = optional_count("top", top), count("min_count", min_count)
        return Table(self._core.facet(facet, cut, share, lift or base is not None, self._base(base)))

    def portrait(
        self, *, base: "Audience | QueryLike | None" = None, top: int = 20, min_count: int | None = None
    ) -> Table:
        """What sets the members apart from `base`, or from everyone, with the highest lift first.

        The columns are `condition`, which can be pasted into a query, `count`, `share` and `lift`. The default
        `min_count` is 1% of the audience, and at least 5.
        """
        return Table(self._core.portrait(self._base(base), count("top", top), optional_count("min_count", min_count)))

    def stats(self, attribute: str) -> dict[str, Any]:
        """The `count`, exact `sum`, `min`, `max`, `mean`, `p50`, `p90` and `p99` of the members' values."""
        self._warn_of_typos_in([attribute])
        return self._core.stats(attribute)

    def sum(self, attribute: str) -> Any:
        """The exact sum of the members' values, at less cost than `stats`."""
        self._warn_of_typos_in([attribute])
        return self._core.sum(attribute)

    def summary(self, attribute: str) -> dict[str, Any]:
        """The members `missing` a value, the `range` of the values, and the `commonest` with their counts."""
        self._warn_of_typos_in([attribute])
        return self._core.summary(attribute)

    def funnel(self, steps: Iterable[QueryLike], within: timedelta | str, *, group: str | None = None) -> Table:
        """Counts the members whose events match `steps` in turn, the last at most `within` after the first.

        The columns are `step`, from 1, and the `profiles` that reached it. `group` puts an attribute's value first.
        """
        if isinstance(steps, str):
            raise ArgumentTypeError("a funnel takes a list of conditions, one for each step")
        conditions = [self._condition(step) for step in steps]
        self._warn_of_typos_in(names(group))
        return Table(self._core.funnel(conditions, duration("within", within), group))

    def retention(
        self,
        step: Literal["day", "week", "month"],
        *,
        start: QueryLike = "*",
        returning: QueryLike = "*",
        periods: int | None = None,
    ) -> Table:
        """Sorts the members into cohorts by their first event that matches `start`, and counts those who come back.

        The columns are `cohort`, its `size`, and `period_1`, `period_2` and so on: the members with an event that
        matches `returning` in that calendar period. Periods after the log's last event are missing.
        """
        conditions = self._condition(start), self._condition(returning)
        return Table(self._core.retention(step, *conditions, optional_count("periods", periods)))

    def trend(self, condition: QueryLike = "*", *values: object, step: Step, sum: str | None = None) -> Table:
        """Counts the members' events that match, in each `period`, with their `profiles` and `sum_NAME`."""
        return Table(self._core.trend(self._condition(condition, values), _step(step), sum))

    def events(
        self,
        condition: QueryLike = "*",
        *values: object,
        columns: Names | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Table:
        """The members' events that match, by profile and then time."""
        stream = self.stream_events(condition, *values, columns=columns, limit=limit, offset=offset)
        return Table(stream._core.read_all())

    def stream_events(
        self,
        condition: QueryLike = "*",
        *values: object,
        columns: Names | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> "RowStream":
        """As `events`, but a batch at a time or straight to a file."""
        chosen = None if columns is None else names(columns)
        page = count("offset", offset), optional_count("limit", limit)
        return RowStream(self._core.events(self._condition(condition, values), chosen, *page))

    def __repr__(self) -> str:
        return f"<pyewah.Audience: {len(self):,} of {len(self._index):,} profiles>"

    def __reduce__(self) -> tuple[object, ...]:
        return _follow_recipe, (self._index, self._recipe)

    def _combine(self, operator: str, other: "Audience | Bitmap") -> "Audience":
        if isinstance(other, Bitmap):
            other = self._index._select(_core.Query.of_ids(other._core), self._reading)
        core = self._core.combine(operator, other._core)
        return Audience(self._index, core, self._reading, (*self._recipe, *other._recipe, operator))

    def _listing(
        self,
        by: str | None,
        ascending: bool,
        limit: int | None,
        offset: int,
        after: Id | None,
        sample: int | None,
        seed: int | None,
    ) -> _core.Listing:
        self._index._check_ids_are_meant()
        if by is not None and sample is not None:
            raise QueryError("by= and sample= exclude each other; give one of them")
        if ascending and by is None:
            raise QueryError("ascending= needs by=; for the order of ids, give by='@id'")
        if seed is not None and sample is None:
            raise QueryError("seed= needs sample=")
        self._warn_of_typos_in(names(by))
        drawn = None
        if sample is not None:
            drawn = count("sample", sample), random.getrandbits(64) if seed is None else count("seed", seed)
        return _core.Listing(by, ascending, count("offset", offset), optional_count("limit", limit), after, drawn)

    def _rows(self, columns: Names | None, listing: _core.Listing) -> _core.Rows:
        chosen = None if columns is None else names(columns)
        self._warn_of_typos_in(chosen or [])
        return self._core.rows(chosen, listing)

    def _base(self, base: "Audience | QueryLike | None") -> _core.Audience | None:
        if base is None:
            return None
        if isinstance(base, Audience):
            return base._core
        return self._index._select(parsed(base), self._reading)._warned()._core

    def _condition(self, condition: QueryLike, values: tuple[object, ...] = ()) -> _core.Query:
        query = parsed(condition, values)
        warn(self._core.unknown_event_values(query, _MOST_WARNINGS), QueryWarning)
        return query

    def _warned(self) -> "Audience":
        if self._core.unknown_count():
            warn(self._core.unknown_values(_MOST_WARNINGS), QueryWarning)
        return self

    def _warn_of_typos_in(self, attributes: list[str]) -> None:
        """Of the values that no event has, in those that are measures."""
        for attribute in attributes:
            if "(" in attribute:
                try:
                    planned = self._index._select(parsed(f"{attribute} IS NULL"), self._reading)
                except QueryError:
                    # Whatever else is wrong with it, the job itself says.
                    continue
                planned._warned()


class RowStream:
    """Rows or events that are read once: by iterating, which gives a `Table` of up to 65,536 at a time, or by `save`.

    There is at least one table, and all have the same types.
    """

    __slots__ = ("_core",)

    def __init__(self, core: _core.Rows) -> None:
        self._core = core

    def __iter__(self) -> "RowStream":
        return self

    def __next__(self) -> Table:
        batch = self._core.read_next()
        if batch is None:
            raise StopIteration
        return Table(batch)

    def save(
        self,
        output: Path,
        to: Literal["csv", "jsonl", "parquet"] | None = None,
        *,
        raw: bool = False,
        force: bool = False,
    ) -> None:
        """Writes a file, whole or not at all, in the format `to` or that of its extension.

        Only `force` replaces a file. In CSV, text that a spreadsheet would run gets a leading `'`, unless `raw`.
        """
        self._core.save(path_text(output), to, raw, force)


def _follow_recipe(index: "Index", recipe: Recipe) -> Audience:
    made: list[Audience] = []
    for step in recipe:
        if not isinstance(step, str):
            made.append(index._select(*step))
        elif step == "~":
            made[-1] = ~made[-1]
        else:
            made[-2:] = [made[-2]._combine(step, made[-1])]
    return made[0]


def _step(step: Step) -> str:
    """Without an exponent, which a small float would have."""
    return format(Decimal(str(step)), "f") if isinstance(step, float | Decimal) else str(step)
