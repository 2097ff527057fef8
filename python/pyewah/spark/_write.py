"""Builds or updates a dataset from a Spark frame."""

import itertools
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Unpack, cast

import pyarrow
from pyspark.sql import Column, DataFrame, SparkSession, functions

from .. import _core
from .._arguments import Path, StorageOptions, optional_count, path_text
from .._index import Index, update_mode
from .._options import InputOptions, input_options
from .._sources import Source
from .._table import Table
from .._warn import warn
from ..errors import ArgumentTypeError, DataWarning, QueryError
from . import _columns
from ._jobs import Jobs, Place, executor_errors, for_parts, limit_threads

_MOST_WARNINGS = 10


def write(
    frame: DataFrame,
    output: Path,
    *,
    mode: Literal["overwrite", "update"] = "overwrite",
    parts: int | None = None,
    append: bool = False,
    replace: bool = False,
    storage_options: StorageOptions | None = None,
    **options: Unpack[InputOptions],
) -> Index:
    """Makes a dataset of `frame` as `pyewah.build` would, or with `mode="update"` changes one as `Index.update` would.

    `output` is `s3://bucket/prefix`, or a folder that the driver and all executors share. The new version appears
    whole or not at all, and is returned with none of its parts open.

    Each of the `parts` is built by one task. Without `parts` the rows are counted first, and there is one for each
    5 million. An update keeps the dataset's number. `InputOptions` has the keywords that say how to read the rows, such
    as `id`, `tags`, `events` and `schema`.
    """
    if not hasattr(frame, "mapInArrow"):
        raise ArgumentTypeError(f"write takes a Spark DataFrame, not {type(frame).__name__}; use pyewah.build")
    if mode not in ("overwrite", "update"):
        raise QueryError(f'mode= is "overwrite" or "update", not {mode!r}')
    if mode == "overwrite" and (append or replace):
        raise QueryError('append= and replace= are for mode="update"')
    place, portable, parts = Place(output, storage_options), _portable(options), optional_count("parts", parts, least=1)
    how = mode if mode == "overwrite" else update_mode(append, replace, options)

    def begin(parts: int) -> tuple[_core.DistributedLoad, dict[str, Any]]:
        header = "the frame", iter([_columns.header(frame.schema)])
        return _core.DistributedLoad.begin(place.native(), how, parts, input_options(portable), header)

    # Beginning writes nothing, and finds a wrong option or place before the rows are counted.
    load, summary = begin(parts or 1)
    if mode == "overwrite" and parts is None:
        load, summary = begin(_core.DistributedLoad.parts_for(frame.count()))

    spark = frame.sparkSession
    jobs = Jobs(spark)
    try:
        if parts not in (None, load.part_count()):
            raise QueryError(f"the dataset has {load.part_count()} parts, which an update keeps; leave out parts=")
        with executor_errors():
            results = _loaded(_by_part(frame, load, summary), frame.columns, load, place, portable).collect()
            load = load.settled([result.loaded for result in results])
            while load.unfit_parts():
                load = load.settled([result.loaded for result in _conformed(spark, load, place).collect()])
            if load.has_event_ids():
                _check_event_ids(spark, load, place)
        # Before the commit, since a warning may be set to raise.
        warnings = dict.fromkeys(warning for result in results for warning in result.warnings)
        warn(itertools.islice(warnings, _MOST_WARNINGS), DataWarning)
    except BaseException as failure:
        try:
            jobs.wait_for_failed()
            load.abort(place.native())
        except Exception as cause:
            failure.add_note(f"Its parts may remain, until pyewah.vacuum removes them: {cause}")
        raise
    target = place.native()
    return Index(load.commit(target), origin=target)


def _portable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without a path on the driver, or an iterator that only one reader could use."""
    portable = dict(options)
    for keyword, value in options.items():
        if keyword == "schema" and isinstance(value, str | os.PathLike):
            # This reports what is wrong with the file.
            input_options({keyword: value})
            with open(path_text(value), "rb") as file:
                portable[keyword] = json.load(file)
        elif isinstance(value, Iterable) and not isinstance(value, str | Mapping):
            portable[keyword] = list(value)
    return portable


def _by_part(frame: DataFrame, load: _core.DistributedLoad, summary: dict[str, Any]) -> DataFrame:
    """A partition for each part, with its rows in the frame's order and its number as their last column."""

    def part_of(ids: pyarrow.Array) -> pyarrow.Array:
        return Table(load.parts_of(ids)).to_arrow().column(0).combine_chunks()

    schema, id_column = frame.schema, load.id_column()
    # Its stubs neither export `arrow_udf` nor have this form of it.
    udf = cast(Any, functions).arrow_udf(part_of, "int")
    part: Column = udf(_columns.id_alias(schema, id_column))
    rows = frame.toDF(*_columns.aliases(schema)).select(
        *_columns.needed(schema, summary, id_column),
        part.alias("part"),
        functions.monotonically_increasing_id().alias("position"),
    )
    # Unlike a hash of the number, this gives no two parts one task, and adaptive execution leaves it alone.
    return rows.repartitionById(load.part_count(), "part").sortWithinPartitions("position").drop("position")


def _loaded(
    rows: DataFrame, names: list[str], load: _core.DistributedLoad, place: Place, options: dict[str, Any]
) -> DataFrame:
    """A result for each part that has rows. Spark keeps that of one attempt at each task."""

    def load_part(given: Iterable[Any]) -> Iterator[Any]:
        limit_threads()
        batches = (batch for batch in given if batch.num_rows)
        first = next(batches, None)
        if first is None:
            return
        part = first["part"][0].as_py()
        own = (pyarrow.record_batch(batch.columns[:-1], names=names) for batch in itertools.chain([first], batches))
        source: Source = f"part {part} of the frame", ((batch, {}) for batch in own)
        loaded, summary = load.load_part(place.native(), part, input_options(options), source)
        warnings = pyarrow.array([summary["warnings"]], pyarrow.list_(pyarrow.string()))
        yield pyarrow.record_batch({"loaded": [loaded], "warnings": warnings})

    return rows.mapInArrow(load_part, "loaded string, warnings array<string>")


def _conformed(spark: SparkSession, load: _core.DistributedLoad, place: Place) -> DataFrame:
    def conform_part(part: int) -> list[Any]:
        return [pyarrow.record_batch({"loaded": [load.conform_part(place.native(), part)]})]

    return for_parts(spark, load.unfit_parts(), conform_part, "loaded string")


def _check_event_ids(spark: SparkSession, load: _core.DistributedLoad, place: Place) -> None:
    def event_ids(part: int) -> Iterator[Any]:
        for table in load.event_ids(place.native(), part):
            yield from Table(table).to_arrow().rename_columns(["id"]).to_batches()

    ids = for_parts(spark, range(load.part_count()), event_ids, "id string")
    shared = ids.groupBy("id").count().where("count > 1").agg(functions.min("id")).collect()[0][0]
    if shared is not None:
        load.refuse_shared_event_id(shared)
