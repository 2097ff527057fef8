"""Has DuckDB read `ours.parquet` and `ours.csv`, and write the rows that it found in each."""

import duckdb

duckdb.sql("COPY (FROM 'ours.parquet') TO 'from-parquet.parquet'")

casts = []
for name, kind, *_ in duckdb.execute("DESCRIBE FROM 'ours.parquet'").fetchall():
    quoted = '"' + name.replace('"', '""') + '"'
    via = "::JSON" if kind.endswith("[]") else ""
    casts.append(f"{quoted}{via}::{kind} AS {quoted}")
text = "read_csv('ours.csv', header = true, all_varchar = true, allow_quoted_nulls = false)"
duckdb.sql(f"COPY (SELECT {', '.join(casts)} FROM {text}) TO 'from-csv.parquet'")
