"""An audience's rows or events as a Spark frame."""

from collections.abc import Iterator
from typing import Any

import pyarrow
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from .. import _core
from .._arguments import Day, Names, Path, StorageOptions, Zone, day, names, zone
from .._audience import Reading, RowStream
from .._index import Index
from .._query import QueryLike, parsed
from .._table import Table
from ..errors import ArgumentTypeError
from ._jobs import Place, executor_errors, for_parts

# Spark has no unsigned integers.
_ID_TYPES = {"signed": pyarrow.int64(), "unsigned": pyarrow.decimal128(20, 0), "text": pyarrow.string()}


def read(
    spark: SparkSession,
    path: Path,
    query: QueryLike = "*",
    *values: object,
    columns: Names | None = None,
    storage_options: StorageOptions | None = None,
    time_zone: Zone | None = None,
    as_of: Day | None = None,
    unknown_tags_match_nobody: bool = False,
    row_numbers: bool = False,
) -> DataFrame:
    """The ids of the profiles that match a query, with `columns` or all attributes, as `Audience.rows` gives them.

    `path` is a dataset or an index file that the driver and all executors can reach. The frame has a partition for
    each part, and every action on it reads the version that is the newest now. The other keywords are those of
    `pyewah.open` and `Index.select`.
    """
    reading = Reading(zone(time_zone), day(as_of), unknown_tags_match_nobody)
    return _frame(spark, Place(path, storage_options), parsed(query, values), None, columns, reading, row_numbers)


def read_events(
    spark: SparkSession,
    path: Path,
    condition: QueryLike = "*",
    *values: object,
    where: QueryLike = "*",
    columns: Names | None = None,
    storage_options: StorageOptions | None = None,
    time_zone: Zone | None = None,
    as_of: Day | None = None,
    unknown_tags_match_nobody: bool = False,
    row_numbers: bool = False,
) -> DataFrame:
    """As `read`, for the events that match `condition`, of the profiles that match `where`."""
    place, reading = Place(path, storage_options), Reading(zone(time_zone), day(as_of), unknown_tags_match_nobody)
    return _frame(spark, place, parsed(where), parsed(condition, values), columns, reading, row_numbers)


def _frame(
    spark: SparkSession,
    place: Place,
    query: _core.Query,
    events: _core.Query | None,
    columns: Names | None,
    reading: Reading,
    row_numbers: bool,
) -> DataFrame:
    if not hasattr(spark, "createDataFrame"):
        raise ArgumentTypeError(f"the first argument is a SparkSession, not {type(spark).__name__}")
    index = place.native().open(False)
    Index(index, row_numbers=row_numbers)._check_ids_are_meant()
    chosen = None if columns is None else names(columns)
    listing, header = _core.DistributedRead.begin(index, query, events, chosen, reading)
    id_type = _id_type(spark, listing, place)
    schema = Table(header).to_arrow().schema
    schema = schema.set(0, schema.field(0).with_type(_ID_TYPES[id_type]))

    def read_part(part: int) -> Iterator[Any]:
        for table in RowStream(listing.rows(place.native(), part, id_type)):
            yield from table.to_arrow().cast(schema).to_batches()

    return for_parts(spark, range(listing.part_count()), read_part, from_arrow_schema(schema))


def _id_type(spark: SparkSession, listing: _core.DistributedRead, place: Place) -> str:
    """Only the parts know whether all their ids are integers."""

    def id_type(part: int) -> list[Any]:
        return [pyarrow.record_batch({"type": [listing.id_type(place.native(), part)]})]

    with executor_errors():
        types = for_parts(spark, range(listing.part_count()), id_type, "type string").collect()
    return listing.common_id_type([row.type for row in types])
