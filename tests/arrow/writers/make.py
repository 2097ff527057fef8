"""Writes the fixtures into the current folder.

They were made with pandas 3.1.2, pyarrow 27.0.0, polars 2.2.0 and DuckDB 2.0.1.
"""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import pandas as pd  # type: ignore[import-untyped]
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

COMMON = """
    SELECT * FROM (VALUES
        ('007', 1234567890123456.78::DECIMAL(38, 10), 'nan'::DOUBLE, 0.1::FLOAT, true,
         DATE '1969-12-31', TIMESTAMP '2026-03-01 09:30:00.5', TIME '09:30:00',
         ['a', 'b'], {'city': 'Oslo', 'floor': 2}),
        ('1e02', 1234567890123456.79, '-inf'::DOUBLE, NULL, NULL, NULL, NULL, NULL, [], NULL)
    ) t(code, spend, score, share, vip, joined, seen, wakes, likes, home)
"""

NESTED = """
    SELECT * FROM (VALUES
        (MAP {'a': {'x': 1, 'y': 2}, 'b': {'x': 3, 'y': 4}}, [[1], [], [2, 3]],
         [{'sku': 'p', 'n': 1}, {'sku': 'q', 'n': 2}],
         '00112233-4455-6677-8899-aabbccddeeff'::UUID, 'low'::ENUM('low', 'high')),
        (NULL, [[4]], [], NULL, 'high'::ENUM('low', 'high'))
    ) t(scores, grid, orders, device, tier)
"""

UNSUPPORTED = """
    SELECT 1 AS id, INTERVAL 1 DAY AS wait, 'POINT(1 2)'::GEOMETRY AS spot, 7::VARIANT AS extra
"""


def write_common_table() -> None:
    duckdb.sql(f"COPY ({COMMON}) TO 'duckdb.parquet'")
    table = pq.read_table("duckdb.parquet")
    pq.write_table(table, "pyarrow.parquet", data_page_version="2.0")
    pl.read_parquet("duckdb.parquet").write_parquet("polars.parquet")
    frame = table.to_pandas(integer_object_nulls=True)
    frame.to_parquet("pandas.parquet")


def write_pandas_indexes() -> None:
    frame = pd.DataFrame({"user": [7, 3, 4], "tier": pd.Categorical(["a", None, "b"])})
    frame.set_index("user").to_parquet("pandas-named.parquet")
    frame.iloc[[2, 0, 1]].to_parquet("pandas-unnamed.parquet")
    ranged = frame[["tier"]].set_axis(pd.RangeIndex(10, 4, -2, name="user"))
    ranged.to_parquet("pandas-range.parquet")
    pq.write_table(pa.table(ranged).slice(1), "pandas-stale-range.parquet")


def write_times() -> None:
    # As Spark does: INT96, and no Arrow schema.
    times = [datetime(1, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)]
    pq.write_table(
        pa.table({"seen": times}),
        "int96.parquet",
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    seen = datetime.combine(date(2026, 3, 1), time(2), UTC)
    zones = {
        "utc": pa.array([seen], pa.timestamp("ms", "UTC")),
        "shanghai": pa.array([seen], pa.timestamp("ns", "Asia/Shanghai")),
        "bignumeric": pa.array([Decimal("2.5")], pa.decimal256(76, 38)),
    }
    pq.write_table(pa.table(zones), "zones.parquet")
    seconds = pd.DataFrame({"seen": [seen]}).astype("datetime64[s, Asia/Shanghai]")
    seconds.to_parquet("pandas-seconds.parquet")


def write_durations() -> None:
    waits = {unit: pa.array([timedelta(seconds=90), None], pa.duration(unit)) for unit in ("s", "ms", "us", "ns")}
    pq.write_table(pa.table(waits), "durations.parquet")


def write_long_texts():
    """A few kilobytes that stand for gigabytes: in one row group, in several, and in lists."""
    texts = pa.DictionaryArray.from_arrays(pa.array([0] * 20_000, pa.int32()), ["x" * 100_000])
    lists = pa.ListArray.from_arrays(pa.array(range(0, 20_001, 4), pa.int32()), texts)
    for name, column, rows in [("one", texts, 20_000), ("two", texts, 10_000), ("lists", lists, 5_000)]:
        table = pa.table({"note": column})
        pq.write_table(table, f"long-{name}.parquet", rows, compression="zstd", store_schema=False)


write_common_table()
write_durations()
write_long_texts()
write_pandas_indexes()
write_times()
duckdb.sql(f"COPY ({NESTED}) TO 'nested.parquet' (COMPRESSION uncompressed)")
duckdb.sql(f"COPY ({UNSUPPORTED}) TO 'unsupported.parquet' (GEOPARQUET_VERSION 'V2')")
