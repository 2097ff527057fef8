"""Writes one table as Parquet, by DuckDB (2.0.1) and by pyarrow (27.0.0), into the current folder."""

import duckdb
import pyarrow.parquet

TABLE = """
    SELECT i::UBIGINT AS id, i = 1 AS vip, (i * 1.25)::DECIMAL(20, 2) AS spend, (i / 10)::FLOAT AS share,
        DATE '2026-03-01' + i::INT AS joined, TIMESTAMPTZ '2026-03-01 10:00+08' AS seen,
        nullif('c' || i, 'c2') AS city, ['a', 'b' || i] AS likes, {'floor': -i} AS home
    FROM range(1, 3) t(i)
"""

for version in ("v1", "v2"):
    duckdb.sql(f"COPY ({TABLE}) TO 'duckdb-{version}.parquet' (PARQUET_VERSION {version}, COMPRESSION zstd)")

table = pyarrow.parquet.read_table("duckdb-v1.parquet")
pyarrow.parquet.write_table(table, "pyarrow.parquet", data_page_version="2.0", row_group_size=1)
pyarrow.parquet.write_table(
    table, "pyarrow-old.parquet", use_deprecated_int96_timestamps=True, use_compliant_nested_type=False
)
