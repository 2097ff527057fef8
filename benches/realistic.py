#!/usr/bin/env python3
"""Builds and queries the realistic table beside DuckDB and ClickHouse, and prints the tables.

Needs `pip install duckdb chdb pyarrow`, a Unix, and 4 GB in the temporary directory.
"""

import argparse
import csv
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow
from chdb.session import Session
from support.measure import cargo, megabytes, meter, show

Rows = list[tuple[Any, ...]]

CITIES = [f"city{number}" for number in range(1, 301)]
COUNTRIES = [f"country{number}" for number in range(1, 31)]
AUDIENCE = "sex = {f} AND age BETWEEN 25 AND 44"
PLAIN_AUDIENCE = AUDIENCE.format(f="f")
MEMBERS = f"FROM t WHERE {AUDIENCE}"
# What goes before our commands: for the best instruction set, and for AVX2.
SIMD = [[], ["env", "EWAH_SIMD=avx2"]]


@dataclass
class Job:
    """One question, in DuckDB's SQL and, where that differs, in ClickHouse's."""

    title: str
    duckdb: str
    clickhouse: str | None = None


JOBS = {
    "equalities": Job(
        "Count of three equalities",
        "SELECT count(*) FROM t WHERE city = {city3} AND country = {country1} AND sex = {f}",
    ),
    "ranges": Job(
        "Count of ranges on spend, seen and joined",
        "SELECT count(*) FROM t WHERE spend BETWEEN 100 AND 2000"
        " AND seen >= '2026-06-01 00:00:00' AND joined < '2024-01-01'",
    ),
    "facet": Job("Facet of city", f"SELECT city, count(*) {MEMBERS} GROUP BY city"),
    "cross": Job(
        "Cross-tab of country and city", f"SELECT country, city, count(*) {MEMBERS} GROUP BY country, city"
    ),
    "histogram": Job(
        "Histogram of spend, step 100",
        f"SELECT step * 100, n FROM (SELECT floor(spend)::INT // 100 AS step, count(*) n {MEMBERS} GROUP BY 1)",
        f"SELECT step * 100, n FROM (SELECT intDiv(toInt32(spend), 100) AS step, count() n {MEMBERS} GROUP BY 1)",
    ),
    "months": Job(
        "Facet of joined by month",
        f"SELECT strftime(m, '%Y-%m'), n FROM (SELECT date_trunc('month', joined) m, count(*) n {MEMBERS} GROUP BY 1)",
        f"SELECT formatDateTime(m, '%Y-%m'), n FROM (SELECT toStartOfMonth(joined) m, count() n {MEMBERS} GROUP BY 1)",
    ),
    "stats": Job(
        "Stats of spend",
        "SELECT n, s, a, b, q[1], q[2], q[3] FROM (SELECT count(spend) n, sum(spend) s, min(spend) a, max(spend) b,"
        f" quantile_disc(spend, [0.5, 0.9, 0.99]) q {MEMBERS})",
        # ClickHouse takes the value at floor(level * n), from 0. Just under the level, that is the nearest rank.
        "SELECT n, s, a, b, q[1], q[2], q[3] FROM (SELECT count(spend) n, sum(spend) s, min(spend) a, max(spend) b,"
        f" quantilesExact(0.499999999999, 0.899999999999, 0.989999999999)(spend) q {MEMBERS})",
    ),
    "top": Job("Top 100 by spend", f"SELECT id {MEMBERS} ORDER BY spend DESC LIMIT 100"),
    "ids": Job("All ids", f"SELECT id {MEMBERS}"),
    "profile": Job(
        "One profile by id (not in the mean)",
        "SELECT email, city, country, sex, vip, age, spend, joined, seen FROM t WHERE id = {id}",
    ),
}


def load_duckdb(table: Path, database: Path) -> float:
    """Returns the seconds to a closed file. DuckDB is told the types, and need not keep the order."""
    database.unlink(missing_ok=True)
    start = time.perf_counter()
    with duckdb.connect(database, config={"preserve_insertion_order": False}) as db:
        db.execute("SET enable_progress_bar = false")
        for name, values in [("city", CITIES), ("country", COUNTRIES), ("sex", ["f", "m"])]:
            db.execute(f"CREATE TYPE {name} AS ENUM {tuple(values)}")
        columns = {"id": "UBIGINT", "email": "VARCHAR", "city": "city", "country": "country", "sex": "sex"}
        columns |= {"vip": "BOOLEAN", "age": "UTINYINT", "spend": "DECIMAL(9,2)", "joined": "DATE", "seen": "TIMESTAMP"}
        source = f"read_csv(?, header = true, auto_detect = false, columns = {columns})"
        db.execute(f"CREATE TABLE stored AS FROM {source}", [str(table)])
    return time.perf_counter() - start


def in_memory(database: Path) -> duckdb.DuckDBPyConnection:
    """A connection with the stored table in memory, as `t`."""
    db = duckdb.connect(database)
    db.execute("SET enable_progress_bar = false")
    db.execute("CREATE TEMP TABLE t AS FROM stored")
    return db


def load_clickhouse(table: Path) -> Session:
    def enum(bits: int, values: list[str]) -> str:
        return f"Enum{bits}({', '.join(map(repr, values))})"

    session = Session()
    session.query(
        f"CREATE TABLE t (id UInt64, email String, city {enum(16, CITIES)}, country {enum(8, COUNTRIES)},"
        " sex Enum8('f', 'm'), vip Bool, age UInt8, spend Decimal32(2), joined Date, seen DateTime('UTC'))"
        " ENGINE = Memory"
    )
    session.query("SET date_time_input_format = 'best_effort'")
    session.query(f"INSERT INTO t SELECT * FROM file('{table}', CSVWithNames)")
    session.query("SET max_threads = 1, use_query_condition_cache = 0, output_format_arrow_compression_method = 'none'")
    return session


def median_time(run: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def comparable(cell: Any) -> Any:
    """One form for a value, however a side spells it."""
    if isinstance(cell, datetime):
        return cell.strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(cell, bool | date):
        return str(cell).lower()
    try:
        return Decimal(cell)
    except InvalidOperation:
        return cell


def check(job: str, side: str, ours: Rows, theirs: Rows) -> None:
    mine, other = ({tuple(map(comparable, row)) for row in rows} for rows in (ours, theirs))
    if mine != other or len(ours) != len(theirs):
        sys.exit(f"{side} disagrees on {job}: {sorted(mine ^ other, key=str)[:4]}")


def ask_ours(args: argparse.Namespace, index: Path, profile: int, *only: str) -> list[Any]:
    """Each job's answer and seconds, with each of `SIMD`."""
    command = [args.driver, "ask", index, str(profile), *only]
    return [json.loads(subprocess.check_output([*simd, *command])) for simd in SIMD]


def range_number(column: str, starts: list[str], first: int = 0) -> str:
    """SQL for the number of a value's range, by binary search. `starts` has those of all but the lowest."""
    if not starts:
        return f"{first}::UTINYINT"
    half = len(starts) // 2
    below = range_number(column, starts[:half], first)
    above = range_number(column, starts[half + 1 :], first + half + 1)
    return f"CASE WHEN {column} < '{starts[half]}' THEN {below} ELSE {above} END"


def compare_portrait(args: argparse.Namespace, index: Path, db: duckdb.DuckDBPyConnection) -> None:
    """DuckDB is given the ranges that we had to find, and is spared the e-mail column."""
    best, avx2 = (jobs["portrait"] for jobs in ask_ours(args, index, 0, "portrait"))
    check("portrait", "AVX2", best["answer"], avx2["answer"])
    groups = {"city": "city", "country": "country", "vip": "vip"}
    # Our condition for each of DuckDB's range numbers.
    ranges: dict[str, list[str]] = {}
    for column in ["spend", "joined", "seen"]:
        lines = [condition for condition, _, _ in best["answer"] if condition.startswith(column)]
        starts = {match[1]: line for line in lines if (match := re.search(r"(?:BETWEEN|=) (\S+)", line))}
        ascending = sorted(starts, key=comparable)
        ranges[column] = [line for line in lines if line not in starts.values()] + [starts[it] for it in ascending]
        groups[column] = range_number(column, ascending)

    member = AUDIENCE.format(f="'f'::sex")
    coded = f"(SELECT {member} AS member, {', '.join(f'{sql} AS {name}' for name, sql in groups.items())} FROM t)"
    names, sets = ", ".join(groups), ", ".join(f"({name})" for name in groups)
    pairs = ", ".join(f"({name}, member)" for name in groups)
    by_pair = f"SELECT {names}, member, count(*) n FROM {coded} GROUP BY GROUPING SETS ({pairs})"
    # Each gives a group's value in its own column, then its members and all its profiles.
    forms = {
        "GROUPING SETS": [
            f"SELECT {names}, {members}, count(*) FROM {coded} GROUP BY GROUPING SETS ({sets})"
            for members in ["count(*) FILTER (member)", "count_if(member)", "sum(member::TINYINT)"]
        ]
        + [f"SELECT {names}, sum(n * member::INT), sum(n) FROM ({by_pair}) GROUP BY ALL"],
        "A GROUP BY for each column": [
            f"SELECT {names}, m, n FROM ("
            + " UNION ALL BY NAME ".join(f"SELECT {it}, {total} m, count(*) n FROM {coded} GROUP BY 1" for it in groups)
            + ")"
            for total in ["count_if(member)", "sum(member::TINYINT)"]
        ],
    }
    db.execute("SET threads = 1")
    [(audience, everyone)] = db.execute(f"SELECT count_if({member}), count(*) FROM t").fetchall()

    def fetch(sql: str) -> Rows:
        return db.execute(sql).fetchall()

    def as_lines(sql: str) -> Rows:
        lines = []
        for *values, members, profiles in fetch(sql):
            [(name, value)] = [pair for pair in zip(groups, values, strict=True) if pair[1] is not None]
            condition = ranges[name][value] if name in ranges else f"{name} = {str(value).lower()}"
            if members >= max(5, math.ceil(audience / 100)):
                lines.append((condition, members, f"{members * everyone / (profiles * audience):.9f}"))
        return lines

    ours = [(condition, count, f"{float(lift):.9f}") for condition, count, lift in best["answer"]]
    print("\n| A portrait, beside | ewah | With AVX2 | DuckDB | Ratio | With AVX2 |\n|---|" + "--:|" * 5)
    for title, queries in forms.items():
        for sql in queries:
            check("portrait", "DuckDB", ours, as_lines(sql))
        duck = min(median_time(partial(fetch, sql), 3) for sql in queries)
        seconds = [best["seconds"], avx2["seconds"]]
        print_row(title, seconds, show, show(duck), [duck / it for it in seconds])


def compare_queries(args: argparse.Namespace, table: Path, index: Path, db: duckdb.DuckDBPyConnection) -> list[Any]:
    [(middle,)] = db.execute(f"SELECT id FROM t LIMIT 1 OFFSET {args.rows // 2}").fetchall()
    clickhouse = load_clickhouse(table)
    # A literal gets its column's type, or DuckDB might compare the column as text.
    plain = {"id": middle, "f": "'f'", "city3": "'city3'", "country1": "'country1'"}
    cast = {"id": middle, "f": "'f'::sex", "city3": "'city3'::city", "country1": "'country1'::country"}
    db.execute("SET threads = 1")

    def spends(ids: Rows) -> Rows:
        """Members may tie at the end of a ranking, so rankings are compared by their values."""
        listed = ", ".join(str(row[0]) for row in ids)
        ranked = f"SELECT row_number() OVER (ORDER BY spend), spend FROM t WHERE id IN ({listed}) AND {AUDIENCE}"
        return db.execute(ranked.format(**cast)).fetchall()

    best, avx2 = ask_ours(args, index, middle)
    print("\n| Job | ewah | With AVX2 | DuckDB | ClickHouse | vs the faster | With AVX2 |\n|---|" + "--:|" * 6)
    ratios = []
    for name, job in JOBS.items():
        duck_sql, click_sql = job.duckdb.format(**cast), (job.clickhouse or job.duckdb).format(**plain)
        answers = {
            "AVX2": avx2[name]["answer"],
            "DuckDB": db.execute(duck_sql).fetchall(),
            "ClickHouse": list(csv.reader(clickhouse.query(click_sql, "CSV").bytes().decode().splitlines())),
        }
        if name == "profile":
            answers["ClickHouse"][0][-1] = datetime.fromisoformat(answers["ClickHouse"][0][-1])
        for side, answer in answers.items():
            form = spends if name == "top" else list
            check(name, side, form(best[name]["answer"]), form(answer))
        # The peers give their results in columns, which is their fastest way.
        duck = median_time(lambda sql=duck_sql: pyarrow.table(db.sql(sql)), 9)  # type: ignore[misc]
        click = median_time(lambda sql=click_sql: clickhouse.query(sql, "Native"), 9)  # type: ignore[misc]
        ours = [best[name]["seconds"], avx2[name]["seconds"]]
        pair = [min(duck, click) / seconds for seconds in ours]
        if name != "profile":
            ratios.append(pair)
        times = " | ".join(map(show, [*ours, duck, click]))
        print(f"| {job.title} | {times} | {pair[0]:,.1f}x | {pair[1]:,.1f}x |", flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"| Geometric mean | | | | | **{means[0]:.1f}x** | **{means[1]:.1f}x** |")
    return [best, avx2]


@dataclass
class Build:
    seconds: float
    peak_bytes: float


def build_ours(args: argparse.Namespace, table: Path, index: Path, simd: list[str]) -> Build:
    index.unlink(missing_ok=True)
    return Build(*meter([*simd, args.ewah, "build", table, "--id", "id", "-o", index]))


def typical(rounds: list[list[Build]]) -> list[Build]:
    """For each of `SIMD`, the median time and the highest peak."""
    return [
        Build(statistics.median(build.seconds for build in builds), max(build.peak_bytes for build in builds))
        for builds in zip(*rounds, strict=True)
    ]


def print_row(title: str, ours: list[float], unit: Callable[[float], str], peer: str, ratios: list[float]) -> None:
    cells = [title, *map(unit, ours), peer, *(f"{ratio:.2f}x" for ratio in ratios)]
    print(f"| {' | '.join(cells)} |", flush=True)


def compare_growth(args: argparse.Namespace, scratch: Path, builds: list[Build], jobs: list[Any]) -> None:
    table, index = scratch / "tenth.csv", scratch / "tenth.ewi"
    subprocess.check_call([args.driver, "csv", table, str(args.rows // 10)])
    small_builds = typical([[build_ours(args, table, index, simd) for simd in SIMD] for _ in range(args.rounds)])
    with table.open() as file:
        small_jobs = ask_ours(args, index, int(next(csv.DictReader(file))["id"]))

    def print_growth(title: str, unit: Callable[[float], str], small: list[float], large: list[float]) -> None:
        growths = " | ".join(f"{after / before:.1f}x" for before, after in zip(small, large, strict=True))
        print(f"| {title} | {unit(small[0])} | {unit(large[0])} | {growths} |")

    print(f"\n| Rows | {args.rows // 10:,} | {args.rows:,} | Growth | With AVX2 |\n|---|" + "--:|" * 4)
    print_growth("CSV to a file", show, [it.seconds for it in small_builds], [it.seconds for it in builds])
    print_growth("Its peak memory", megabytes, [it.peak_bytes for it in small_builds], [it.peak_bytes for it in builds])
    for name, job in JOBS.items():
        print_growth(job.title, show, [it[name]["seconds"] for it in small_jobs], [it[name]["seconds"] for it in jobs])


def compare(args: argparse.Namespace, scratch: Path) -> None:
    table, index, database = scratch / "table.csv", scratch / "table.ewi", scratch / "table.duckdb"
    subprocess.check_call([args.driver, "csv", table, str(args.rows)])
    os.sync()
    if args.portrait:
        build_ours(args, table, index, [])
        load_duckdb(table, database)
        compare_portrait(args, index, in_memory(database))
        return
    rounds, loads = [], []
    for _ in range(args.rounds):
        rounds.append([build_ours(args, table, index, simd) for simd in SIMD])
        loads.append(load_duckdb(table, database))
    builds, load = typical(rounds), statistics.median(loads)
    times, peaks = [build.seconds for build in builds], [build.peak_bytes for build in builds]
    verifies = [meter([*simd, args.ewah, "verify", index])[0] for simd in SIMD]
    size, ours, theirs = (path.stat().st_size for path in (table, index, database))
    print(f"DuckDB {duckdb.__version__}, {os.cpu_count()} cores, {args.rows:,} rows, {megabytes(size)} of CSV\n")
    print("| With all cores | ewah | With AVX2 | DuckDB | Ratio | With AVX2 |\n|---|" + "--:|" * 5)
    print_row("CSV to a file; our speed to DuckDB's", times, show, show(load), [load / it for it in times])
    print_row("Its peak memory, to the CSV's size", peaks, megabytes, "", [peak / size for peak in peaks])
    print_row("The file, to DuckDB's", [ours] * 2, megabytes, megabytes(theirs), [ours / theirs] * 2)
    shares = [verify / build for verify, build in zip(verifies, times, strict=True)]
    print_row("`verify`, to the build's time", verifies, show, "", shares)

    db = in_memory(database)
    mine, other = scratch / "ours.csv", scratch / "theirs.csv"
    command = [args.ewah, "rows", index, PLAIN_AUDIENCE, "--select", "email,city,spend"]

    def export(simd: list[str]) -> None:
        with mine.open("wb") as file:
            subprocess.check_call([*simd, *command], stdout=file)

    copy = f"COPY (SELECT id, email, city, spend {MEMBERS}) TO '{other}' (USE_TMP_FILE false)".format(f="'f'::sex")
    exports = [median_time(partial(export, simd), 5) for simd in SIMD]
    copied = median_time(lambda: db.execute(copy), 5)
    if sorted(mine.read_text().splitlines()) != sorted(other.read_text().splitlines()):
        sys.exit("DuckDB disagrees on the audience's rows")
    speeds = [copied / seconds for seconds in exports]
    print_row("The audience's rows as CSV; our speed to DuckDB's", exports, show, show(copied), speeds)

    parquet = scratch / "table.parquet"
    db.execute(f"COPY t TO '{parquet}'")
    typed = [build_ours(args, parquet, scratch / "typed.ewi", simd).seconds for simd in SIMD]
    speeds = [from_csv / seconds for from_csv, seconds in zip(times, typed, strict=True)]
    print_row("Parquet to a file; our speed to that from CSV", typed, show, "", speeds)
    compare_growth(args, scratch, builds, compare_queries(args, table, index, db))
    compare_portrait(args, index, db)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="builds to take the median of")
    parser.add_argument("--portrait", action="store_true", help="measure only the portrait")
    parser.add_argument("--ewah", help="the command, instead of building it")
    parser.add_argument("--driver", help="the executable of realistic.rs, instead of building it")
    args = parser.parse_args()
    args.ewah = args.ewah or cargo("build", "--release", "--bin", "ewah")
    args.driver = args.driver or cargo("bench", "--no-run", "--bench", "realistic")
    with tempfile.TemporaryDirectory() as scratch:
        compare(args, Path(scratch))


if __name__ == "__main__":
    main()
