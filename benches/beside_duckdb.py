#!/usr/bin/env python3
"""Builds and queries the profile workload beside DuckDB, both with all cores, and prints one table.

Needs `pip install duckdb`, a Unix, and 2 GB in the temporary directory.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from support.measure import cargo, meter, show

VALUES = [2, 2, 2, 3, 4, 5, 8, 12, 20, 34, 60, 120, 300]
JOBS = {
    "count": ("Count", "SELECT count(*) FROM {table} WHERE {filter}"),
    "facet": ("Filtered facet of 34 values", "SELECT c9, count(*) FROM {table} WHERE {filter} GROUP BY c9"),
    "sum": ("Filtered sum of age", "SELECT coalesce(sum(age), 0) FROM {table} WHERE {filter}"),
}


def build(ewah, csv, index, *flags):
    """Returns the command's seconds and peak bytes of memory."""
    index.unlink(missing_ok=True)
    return meter([ewah, "build", csv, "--id", "id", "-o", index, *flags])


def load(csv, database, form):
    """Returns the seconds to a closed database file. DuckDB is told the types, and need not keep the order."""
    database.unlink(missing_ok=True)
    start = time.perf_counter()
    with duckdb.connect(database, config={"preserve_insertion_order": False}) as db:
        db.execute("SET enable_progress_bar = false")
        columns = {"id": "UINTEGER"}
        for column, count in enumerate(VALUES):
            db.execute(f"CREATE TYPE e{column} AS ENUM {tuple(f'v{value}' for value in range(count))}")
            columns[f"c{column}"] = f"e{column}" if form == "ENUM" else form
        columns["age"] = "UTINYINT"
        source = f"read_csv(?, header = true, auto_detect = false, columns = {columns})"
        db.execute(f"CREATE TABLE profiles AS FROM {source}", [str(csv)])
    return time.perf_counter() - start


def with_enums(text):
    """Casts each literal to its column's type, or DuckDB might compare the column as text."""
    def cast(term):
        return re.sub(r"'v\d+'", rf"\g<0>::e{term[1]}", term[0])

    return re.sub(r"c(\d+) (= '\w+'|IN \(.*?\))", cast, text)


def ask(db, queries):
    """Returns the seconds a query, and the answers."""
    start = time.perf_counter()
    answers = [db.execute(query).fetchall() for query in queries]
    return (time.perf_counter() - start) / len(queries), answers


def query_forms(databases, filters):
    """Each way to hold the table: a connection, the table's name, and the filters for it."""
    text, enums = duckdb.connect(databases["VARCHAR"]), duckdb.connect(databases["ENUM"])
    enums.execute("CREATE TEMP TABLE in_memory AS FROM profiles")
    cast = [with_enums(text) for text in filters]
    return {
        "VARCHAR": (text, "profiles", filters),
        "ENUM": (enums, "profiles", cast),
        "ENUM in memory": (enums, "in_memory", cast),
    }


def row(job, ours, theirs, form):
    print(f"| {job} | {show(ours)} | {show(theirs)} | {form} | {theirs / ours:.1f}x |", flush=True)


def compare(ewah, driver, rounds, scratch):
    csv, index = scratch / "profiles.csv", scratch / "profiles.ewi"
    databases = {form: scratch / f"{form}.duckdb" for form in ["VARCHAR", "ENUM"]}
    subprocess.check_call([driver, "csv", csv])
    os.sync()

    builds, loads = [], {form: [] for form in databases}
    for _ in range(rounds):
        builds.append(build(ewah, csv, index))
        for form, database in databases.items():
            loads[form].append(load(csv, database, form))
    print(f"DuckDB {duckdb.__version__}, {os.cpu_count()} cores, {csv.stat().st_size / 1e6:.0f} MB of CSV\n")
    print("| Job | ewah | DuckDB | Its fastest form | vs DuckDB |\n|---|--:|--:|---|--:|")
    seconds, peaks = zip(*builds)
    fastest = min((statistics.median(times), form) for form, times in loads.items())
    row(f"CSV to a file, in {max(peaks) / 1e6:.0f} MB of memory", statistics.median(seconds), *fastest)

    ours = json.loads(subprocess.check_output([driver, "ask", index]))
    forms = query_forms(databases, ours["filters"])
    for job, (title, sql) in JOBS.items():
        def run(form, count=None):
            db, table, filters = forms[form]
            return ask(db, [sql.format(table=table, filter=text) for text in filters[:count]])

        # Eight filters, two of each shape, choose the form. The better of two tries is a warm one.
        form = min(forms, key=lambda form: min(run(form, 8)[0] for _ in range(2)))
        runs = [run(form) for _ in range(rounds)]
        for text, mine, theirs in zip(ours["filters"], ours["jobs"][job]["answers"], runs[0][1], strict=True):
            if sorted(map(tuple, mine)) != sorted(theirs):
                sys.exit(f"The sides disagree on the {job} of {text}: {mine} and {theirs}")
        row(title, ours["jobs"][job]["seconds"], statistics.median(seconds for seconds, _ in runs), form)


def options(description):
    """The arguments, with the two executables built unless they were given."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--ewah", help="the command, instead of building it")
    parser.add_argument("--driver", help="the executable of beside_duckdb.rs, instead of building it")
    args = parser.parse_args()
    args.ewah = args.ewah or cargo("build", "--release", "--bin", "ewah")
    args.driver = args.driver or cargo("bench", "--no-run", "--bench", "beside_duckdb")
    return args


def main():
    args = options(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        compare(args.ewah, args.driver, args.rounds, Path(scratch))


if __name__ == "__main__":
    main()
