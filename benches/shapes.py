#!/usr/bin/env python3
"""Times the command on tables of awkward shapes: a build, and the top 10 of a filtered facet.

DuckDB (`pip install duckdb`) writes the tables, and checks the counts.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb

from beside_duckdb import build
from support.measure import cargo

# Tag i of 100,000 has a weight of about 1/i.
TAG = "'t' || floor(pow(100001, hash({}) % 1000000007 / 1000000007))::INT"
USER = "hash(i, 'user') % 1000000"
# A title, the rows, the id, the value, and how to read it.
SHAPES = [
    ("1 million rows of 10 tags out of 100,000", 1_000_000, "i",
     f"concat_ws('|', {', '.join(TAG.format(f'i * 10 + {n}') for n in range(10))})", ["--tags", "v"]),
    ("`user,tag`: 10 million rows in no order, 1 million users", 10_000_000, USER, TAG.format("i"), ["--tags", "v"]),
    ("`user,day`: the same, over 365 days", 10_000_000, USER, "DATE '2025-01-01' + (i * 365 // 10000000)::INT", ["--list", "v"]),
    ("5 million distinct texts", 5_000_000, "i", "'u' || hash(i) || '@example.com'", []),
    ("5 million distinct numbers", 5_000_000, "i", "hash(i) >> 20", []),
]


def measure(ewah, scratch, title, rows, user, value, flags):
    csv, index = scratch / "table.csv", scratch / "table.ewi"
    table = f"SELECT {user} AS id, id % 2 = 0 AS even, {value} AS v FROM range({rows}) AS rows(i)"
    duckdb.execute(f"COPY ({table}) TO '{csv}'")
    built, peak = build(ewah, csv, index, *flags)
    start = time.perf_counter()
    facet = subprocess.check_output([ewah, "facet", index, "v", "--where", "even", "--top", "10", "--json"])
    asked = time.perf_counter() - start

    items = f"SELECT id, unnest(string_split(v::VARCHAR, '|')) AS v FROM ({table}) WHERE even"
    top = f"SELECT count(DISTINCT id) AS n FROM ({items}) GROUP BY v ORDER BY n DESC LIMIT 10"
    counts = [(json.loads(line)["count"],) for line in facet.splitlines()]
    assert counts == duckdb.execute(top).fetchall(), f"the sides disagree on {title}"
    sizes = " | ".join(f"{size / 1e6:.0f} MB" for size in [csv.stat().st_size, index.stat().st_size, peak])
    print(f"| {title} | {sizes} | {built:.2f} s | {asked * 1e3:.0f} ms |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ewah", help="the command, instead of building it")
    ewah = parser.parse_args().ewah or cargo("build", "--release", "--bin", "ewah")
    duckdb.execute("SET enable_progress_bar = false")
    print("| Table | CSV | Index | Memory | Build | Facet |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for shape in SHAPES:
            measure(ewah, Path(scratch), *shape)


if __name__ == "__main__":
    main()
