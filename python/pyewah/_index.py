"""An index or a dataset: its questions, and the edits that make a new one."""

import json
import os
from collections.abc import Callable
from typing import Any, TypeVar, Unpack

from . import _core
from ._arguments import Day, Names, Path, StorageOptions, Zone, count, day, location, names, path_text, zone
from ._audience import Audience, Reading
from ._bitmap import Bitmap
from ._options import InputOptions, input_options
from ._progress import ProgressOption, reporting
from ._query import QueryLike, parsed
from ._sources import Data, sources
from ._values import Id, Many, many
from ._warn import warn
from .errors import ArgumentTypeError, DataWarning, QueryError, QueryWarning, SupersededError

Answer = TypeVar("Answer")


class Index:
    """Profiles and their events, indexed in one part or in many. `build` and `open` make one.

    An index never changes: each edit returns a new one, which shares what it can with the old. Any number of
    threads may use it at once. A pickle holds its data, and never its location or `storage_options`.
    """

    __slots__ = ("_core", "_origin", "_row_numbers", "summary")

    summary: dict[str, Any] | None
    """If `build` or `update` made this index: the `rows`, `profiles`, `events` and `columns` that it read."""

    def __init__(self, core: _core.Index, *, origin: _core.Location | None = None, row_numbers: bool = False) -> None:
        self._core = core
        # Where a newer version is found, for as long as some parts are not open.
        self._origin = origin
        self._row_numbers = row_numbers
        self.summary = None

    def __len__(self) -> int:
        return self._core.len()

    def __contains__(self, id: Id) -> bool:
        return self.profile(id) is not None

    @property
    def event_count(self) -> int:
        """The number of events."""
        return self._core.event_count()

    @property
    def parts(self) -> int:
        """The number of parts."""
        return self._core.part_count()

    @property
    def size_in_bytes(self) -> int:
        """The size of the file, or of all parts' files."""
        return self._core.size_in_bytes()

    @property
    def version(self) -> int | None:
        """The version of a dataset that this was opened or committed as."""
        return self._core.version()

    @property
    def id_name(self) -> str | None:
        """The name of the column that the ids came from."""
        return self._core.id_name()

    @property
    def time_zone(self) -> str | None:
        """The zone in which days begin, if the index was built with one."""
        return self._core.time_zone()

    @property
    def is_clustered(self) -> bool:
        """Whether the rows were sorted by `cluster`."""
        return self._core.is_clustered()

    def schema(self) -> dict[str, Any]:
        """The id, the attributes, the time zone and the events' columns, as `build` takes them in `schema=`."""
        schema: dict[str, Any] = json.loads(self._ask(_core.Index.schema))
        return schema

    def attributes(self) -> list[dict[str, Any]]:
        """Each attribute's `name`, `kind`, `shape`, `profiles` with a value, `distinct_values` and `size_in_bytes`."""
        return self._loaded().attributes()

    def tags(self, *, saved: bool = False) -> list[str]:
        """The names of the tags; with `saved`, of those that belong to no column."""
        return self._loaded().tags(saved)

    def log_summary(self) -> dict[str, Any] | None:
        """The `events`, the `profiles` that have any, their `span` of time and their `columns`, if there is a log."""
        return self._loaded().log_summary()

    def verify(self) -> None:
        """Checks every byte against its checksum, and raises `DamagedFileError` unless all is consistent."""
        self._ask(_core.Index.verify)

    def select(
        self,
        query: QueryLike = "*",
        *values: object,
        ids: Many | Path | None = None,
        ids_column: str | None = None,
        time_zone: Zone | None = None,
        as_of: Day | None = None,
        unknown_tags_match_nobody: bool = False,
    ) -> Audience:
        """The profiles that match a query, in which each `?` stands for the next of `values`.

        A value is never read as syntax. A list, an array or a column goes after `IN`. `ids` keeps only the listed
        profiles, as `Audience.within` does. `time_zone` says where days begin, and `as_of` is the last of the days
        of `IN LAST`.
        """
        reading = Reading(zone(time_zone), day(as_of), unknown_tags_match_nobody)
        audience = self._select(parsed(query, values), reading)._warned()
        return audience if ids is None else audience.within(ids, ids_column=ids_column)

    def explain(
        self, query: QueryLike, *values: object, time_zone: Zone | None = None, as_of: Day | None = None
    ) -> str:
        """The parts of a query in the order that they run, each with the profiles that it matches alone."""
        return self._loaded().explain(parsed(query, values), Reading(zone(time_zone), day(as_of), False))

    def overlap(
        self, first: QueryLike, second: QueryLike, *, time_zone: Zone | None = None, as_of: Day | None = None
    ) -> dict[str, Any]:
        """The profiles in `both`, `only_first` and `only_second`, and the `jaccard` share of both in either."""
        queries, reading = (parsed(first), parsed(second)), Reading(zone(time_zone), day(as_of), False)
        for query in queries:
            self._select(query, reading)._warned()
        return self._loaded().overlap(*queries, reading)

    def profile(self, id: Id) -> dict[str, Any] | None:
        """The values and saved tags of the profile with this id, by name, or `None` if there is no such profile."""
        return self._profiles([id])[0]

    def profiles(self, ids: Many) -> list[dict[str, Any] | None]:
        """As `profile`, for each of `ids` in turn. For many, `select(ids=ids).rows()` is faster."""
        listed: Any = many(ids)
        # An iterator could not be read again.
        return self._profiles(list(listed) if hasattr(listed, "__next__") else listed)

    def update(
        self,
        data: Data,
        *,
        append: bool = False,
        replace: bool = False,
        progress: ProgressOption = None,
        **options: Unpack[InputOptions],
    ) -> "Index":
        """A new index, with the profiles of `data` added or changed, or with `events=` its rows added as events.

        A column that `data` has replaces the old value, and a missing value clears it. With `append`, lists and
        tags keep their items. With `replace`, a list of dates may lose items. The data is read with the options
        that the index was built with, and those given here.
        """
        mode = update_mode(append, replace, options)
        with reporting(progress) as report:
            core, summary = self._loaded().update(sources(data), input_options(options), mode, report)
        return self._edited(core)._with_summary(summary)

    def delete(
        self,
        query: Audience | QueryLike | None = None,
        *values: object,
        ids: Many | Path | None = None,
        ids_column: str | None = None,
        events_where: QueryLike | None = None,
        time_zone: Zone | None = None,
        as_of: Day | None = None,
    ) -> "Index":
        """A new index without the profiles of a query, an audience or `ids`, and without their events.

        `events_where` expires the events that match instead, and keeps their profiles. A value in a query that
        nobody has is an error, and a warning counts unknown `ids`.
        """
        reading = Reading(zone(time_zone), day(as_of), False)
        if sum(choice is not None for choice in (query, ids, events_where)) != 1:
            raise QueryError("give one of a query, ids= and events_where=; for everyone, the query is '*'")
        if events_where is not None:
            return self._edited(self._loaded().delete_events(parsed(events_where, values), reading))
        return self._edited(self._loaded().delete(self._chosen(query, values, ids, ids_column, reading), reading))

    def tag(
        self,
        name: str,
        query: Audience | QueryLike | None = None,
        *values: object,
        ids: Many | Path | None = None,
        ids_column: str | None = None,
        time_zone: Zone | None = None,
        as_of: Day | None = None,
    ) -> "Index":
        """A new index in which the tag `name` has exactly the profiles of a query, an audience or `ids`."""
        reading = Reading(zone(time_zone), day(as_of), False)
        if (query is None) == (ids is None):
            raise QueryError("give either a query or ids=; for everyone, the query is '*'")
        chosen = self._chosen(query, values, ids, ids_column, reading)
        if ids is not None and not self._select(chosen, reading):
            raise QueryError("the index has none of ids=; to remove the tag, use drop()")
        return self._edited(self._loaded().tag(name, chosen, reading))

    def drop(self, attributes: Names, *more: str) -> "Index":
        """A new index without these attributes, tags or columns of events. Their values are gone from its bytes."""
        return self._edited(self._loaded().drop([*names(attributes), *more]))

    def rename(self, old: str, new: str) -> "Index":
        """A new index in which an attribute, a tag or a column of events has another name."""
        return self._edited(self._loaded().rename(old, new))

    def cluster(self) -> "Index":
        """The same profiles sorted by value: smaller sets and faster queries, but not listed in input order."""
        return self._edited(self._loaded().cluster())

    def with_parts(self, parts: int) -> "Index":
        """The same profiles in so many parts."""
        return self._edited(self._loaded().with_parts(count("parts", parts, least=1)))

    def save(self, output: Path, *, force: bool = False, storage_options: StorageOptions | None = None) -> None:
        """Replaces the index or dataset at `output`, whole or not at all. Only `force` replaces another file.

        One part becomes a file, unless `output` is a folder or `s3://bucket/prefix`. If other writers may change
        the same place meanwhile, use `pyewah.change`.
        """
        target = location(output, storage_options, in_parts=self.parts > 1)
        target.check_target(force, [])
        self._loaded().save(target)

    def __repr__(self) -> str:
        events = f", {self.event_count:,} events" if self.event_count else ""
        parts = f", {self.parts:,} parts" if self.parts > 1 else ""
        return f"<pyewah.Index: {len(self):,} profiles{events}{parts}>"

    def __reduce__(self) -> tuple[object, ...]:
        return _from_bytes, (self._loaded().to_bytes(), self._row_numbers)

    def __copy__(self) -> "Index":
        return self

    def __deepcopy__(self, memo: object) -> "Index":
        return self

    def _ask(self, question: Callable[[_core.Index], Answer], needs_all: bool = False) -> Answer:
        """Moves on to the newest version, if a commit has taken away a part that was not open yet."""
        while True:
            core, origin = self._core, self._origin
            try:
                return question(core)
            except SupersededError:
                if origin is None:
                    raise
                newest = origin.open(needs_all)
                # Another thread may have settled on a version meanwhile.
                if self._origin is not None:
                    self._core = newest

    def _loaded(self) -> _core.Index:
        """With every part open, so that the version stays."""
        if self._origin is not None:
            loaded = self._ask(_core.Index.load, needs_all=True)
            if self._origin is not None:
                self._core, self._origin = loaded, None
        return self._core

    def _select(self, query: _core.Query, reading: Reading) -> Audience:
        if query.mentions_ids():
            self._check_ids_are_meant()
        core, today = self._loaded().select(query, reading)
        # The audience stays the same past midnight, in a pickle too.
        reading = Reading(reading.time_zone, today, reading.unknown_tags_match_nobody)
        return Audience(self, core, reading, ((query, reading),))

    def _listed(self, ids: Many | Path, column: str | None, reading: Reading) -> Audience:
        self._check_ids_are_meant()
        if isinstance(ids, Audience):
            ids = ids.ids()
        if isinstance(ids, str | os.PathLike):
            query, unknown, example = self._loaded().find_ids(path_text(ids), column)
            listed = self._select(query, reading)
        else:
            if column is not None:
                raise QueryError("ids_column= is for a file of ids; of a frame, give the column itself")
            listed = self._select(_core.Query.of_ids(ids._core if isinstance(ids, Bitmap) else many(ids)), reading)
            unknown, example = listed._core.unknown_count(), listed._core.first_unknown()
        if unknown:
            warn([f"the index lacks {unknown:,} of the listed ids, such as {example!r:.80}"], QueryWarning)
        return listed

    def _chosen(
        self,
        query: Audience | QueryLike | None,
        values: tuple[object, ...],
        ids: Many | Path | None,
        column: str | None,
        reading: Reading,
    ) -> _core.Query:
        """The profiles that an edit is for."""
        if values and (query is None or isinstance(query, Audience)):
            raise ArgumentTypeError("values go with a query's text; to give several audiences, join them with |")
        if isinstance(query, Audience) and query._index is self:
            return query._core.to_query()
        if isinstance(query, Audience):
            return self._listed(query.ids(), None, reading)._core.to_query()
        if ids is not None:
            return self._listed(ids, column, reading)._core.to_query()
        assert query is not None
        chosen = parsed(query, values)
        if chosen.mentions_ids():
            self._check_ids_are_meant()
        return chosen

    def _profiles(self, ids: object) -> list[dict[str, Any] | None]:
        self._check_ids_are_meant()
        return self._ask(lambda core: core.profiles(ids))

    def _check_ids_are_meant(self) -> None:
        """Stops whatever gives or takes ids, where a row number would pass for the value of a column."""
        if self._row_numbers:
            return
        column = self._ask(_core.Index.overlooked_id_column)
        if column is not None:
            raise QueryError(
                f"the ids of this index are row numbers, not its column {column!r}; build it with id={column!r},"
                " or build or open it with row_numbers=True"
            )

    def _edited(self, core: _core.Index) -> "Index":
        return Index(core, row_numbers=self._row_numbers)

    def _with_summary(self, summary: dict[str, Any]) -> "Index":
        self.summary = summary
        warn(summary["warnings"], DataWarning)
        return self


def update_mode(append: bool, replace: bool, options: InputOptions) -> str:
    if replace and (append or options.get("events")):
        raise QueryError("replace= excludes append= and events=")
    return "append" if append else "replace" if replace else "update"


def _from_bytes(pieces: list[bytes], row_numbers: bool) -> Index:
    return Index(_core.Index.from_bytes(pieces), row_numbers=row_numbers)
