"""Which of many queries one profile matches."""

from collections.abc import Iterable, Mapping

from . import _core
from ._arguments import Day, Zone, day, zone
from ._audience import Reading
from ._index import Index
from ._query import QueryLike, parsed
from ._values import Id, is_many, many
from .errors import QueryError


class Matcher:
    """Named queries, planned for one index, that tells in microseconds which of them a profile matches.

    A query that `Index.select` would refuse is an error that names it. With `skip_invalid`, it matches nobody
    and is listed in `invalid`. The other keywords are those of `Index.select`.

    A dataset of several parts is first merged into one index in memory.
    """

    invalid: dict[str, str]
    """The queries that were skipped, each with the reason."""

    def __init__(
        self,
        index: Index,
        queries: Mapping[str, QueryLike],
        *,
        skip_invalid: bool = False,
        time_zone: Zone | None = None,
        as_of: Day | None = None,
        unknown_tags_match_nobody: bool = False,
    ) -> None:
        self._index = index
        self._queries = [(name, query if isinstance(query, str) else parsed(query)) for name, query in queries.items()]
        reading = Reading(zone(time_zone), day(as_of), unknown_tags_match_nobody)
        self._core = _core.Matcher(index._loaded(), self._queries, reading)
        self._reading = reading._replace(as_of=self._core.as_of())
        self.invalid = dict(self._core.invalid())
        if self.invalid and not skip_invalid:
            name, reason = next(iter(self.invalid.items()))
            raise QueryError(f"query {name!r}: {reason}\nTo match the others regardless, give skip_invalid=True.")

    def matching(self, id: Id) -> list[str] | None:
        """The names of the queries that this profile matches, or `None` if there is no such profile."""
        self._index._check_ids_are_meant()
        return self._core.matching(id)

    def matching_record(self, id: Id, values: Mapping[str, object], tags: Iterable[str] = ()) -> list[str]:
        """The names of the queries that a new profile with these values and tags would match."""
        cells = [(name, (True, many(value)) if is_many(value) else (False, value)) for name, value in values.items()]
        return self._core.matching_record(id, cells, [tags] if isinstance(tags, str) else list(tags))

    def __repr__(self) -> str:
        return f"<pyewah.Matcher: {len(self._queries):,} queries>"

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_core"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._core = _core.Matcher(self._index._loaded(), self._queries, self._reading)
