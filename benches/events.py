#!/usr/bin/env python3
"""Builds and queries the event workload beside DuckDB and ClickHouse, and prints the tables.

Needs `pip install duckdb chdb pyarrow`, a Unix, and 5 GB in the temporary directory.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import duckdb
from chdb.session import Session
from realistic import SIMD, Rows, check, median_time
from support.measure import cargo, megabytes, meter, show

KINDS = [f"kind{number}" for number in range(1, 21)]
# A Monday. The log has 90 days.
FIRST_DAY = date(2026, 1, 5)
WEEKS = 13
RECENT = "FROM t WHERE event = {kind4} AND time >= '2026-03-06 00:00:00'"
STEPS = "event IN ({kind1}, {kind2}, {kind3})"
# Each peer is timed on its table in each of these orders, and the best time counts.
ORDERS = ["time", "user, time", "event, time"]


def funnel_levels(rows: Rows) -> Rows:
    """From how many stopped at each level to how many reached it."""
    return [(step, sum(int(count) for level, count in rows if int(level) >= step)) for step in (1, 2, 3)]


def cohorts(rows: Rows) -> Rows:
    """From how many were active in each combination of weeks to each cohort's size and returns."""
    counts: Counter[tuple[int, int]] = Counter()
    for mask, count in rows:
        weeks = [week for week in range(WEEKS) if int(mask) >> week & 1]
        for week in weeks:
            counts[weeks[0], week - weeks[0]] += int(count)
    return [(FIRST_DAY + timedelta(weeks=first), later, count) for (first, later), count in counts.items()]


@dataclass
class Job:
    """One question, in each peer's SQL. `finish` does the rest of the peer's work, and is not timed."""

    title: str
    duckdb: str
    clickhouse: str | None = None
    finish: Callable[[Rows], Rows] = list


JOBS = {
    "did": Job("`DID`", f"SELECT count(DISTINCT user) {RECENT}", f"SELECT uniqExact(user) {RECENT}"),
    "count": Job("`COUNT` of at least 3", f"SELECT count(*) FROM (SELECT 1 {RECENT} GROUP BY user HAVING count(*) >= 3)"),
    "sum": Job(
        "`SUM` of at least 500", f"SELECT count(*) FROM (SELECT 1 {RECENT} GROUP BY user HAVING sum(amount) >= 500)"
    ),
    "funnel": Job(
        "A three-step funnel within 7 days",
        # Each event carries the latest start of a chain that has reached the step before it.
        "WITH first AS (SELECT user, time, event, max(CASE WHEN event = {kind1} THEN time END) OVER"
        f" (PARTITION BY user ORDER BY time) AS start FROM t WHERE {STEPS}),"
        " second AS (SELECT user, time, event, start, max(CASE WHEN event = {kind2} THEN start END) OVER"
        " (PARTITION BY user ORDER BY time) AS chain FROM first WHERE start IS NOT NULL)"
        " SELECT level, count(*) FROM (SELECT max(CASE"
        " WHEN event = {kind3} AND time <= chain + INTERVAL 7 DAY THEN 3"
        " WHEN event = {kind2} AND time <= start + INTERVAL 7 DAY THEN 2 ELSE 1 END) AS level"
        " FROM second GROUP BY user) GROUP BY level",
        # No event matches two steps, so the slower mode `strict_once` is not needed.
        "SELECT level, count() FROM (SELECT windowFunnel(604800)(time, event = {kind1}, event = {kind2},"
        f" event = {{kind3}}) AS level FROM t WHERE {STEPS} GROUP BY user) GROUP BY level",
        funnel_levels,
    ),
    "retention": Job(
        "Weekly retention",
        f"SELECT weeks, count(*) FROM (SELECT bit_or(1 << ((time::DATE - DATE '{FIRST_DAY}') // 7)) AS weeks"
        " FROM t GROUP BY user) GROUP BY weeks",
        "SELECT weeks, count() FROM (SELECT groupBitOr(bitShiftLeft(toUInt16(1), intDiv(toUInt32(time)"
        f" - toUInt32(toDateTime('{FIRST_DAY}', 'UTC')), 604800))) AS weeks FROM t GROUP BY user) GROUP BY weeks",
        cohorts,
    ),
}

Ask = Callable[[Job], Rows]


def load_duckdb(log: Path, database: Path) -> float:
    """Returns the seconds to a closed file that is sorted by profile and time. DuckDB is told the types."""
    start = time.perf_counter()
    with duckdb.connect(database) as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(f"CREATE TYPE kind AS ENUM {tuple(KINDS)}")
        columns = {"user": "UBIGINT", "time": "TIMESTAMP", "event": "kind", "amount": "DECIMAL(9,2)"}
        source = f"read_csv(?, header = true, auto_detect = false, columns = {columns})"
        db.execute(f"CREATE TABLE stored AS FROM {source} ORDER BY user, time", [str(log)])
    return time.perf_counter() - start


def duckdb_forms(database: Path) -> Iterator[Ask]:
    literals = {kind: f"'{kind}'::kind" for kind in KINDS}
    with duckdb.connect(database) as db:
        db.execute("SET enable_progress_bar = false")
        for order in ORDERS:
            db.execute("RESET threads")
            db.execute(f"CREATE OR REPLACE TEMP TABLE t AS FROM stored ORDER BY {order}")
            db.execute("SET threads = 1")
            yield lambda job: db.execute(job.duckdb.format(**literals)).fetchall()


def clickhouse_forms(log: Path) -> Iterator[Ask]:
    literals = {kind: f"'{kind}'" for kind in KINDS}
    columns = f"user UInt64, time DateTime('UTC'), event Enum8{tuple(KINDS)}, amount Decimal32(2)"
    session = Session()

    def ask(job: Job) -> Rows:
        answer = session.query((job.clickhouse or job.duckdb).format(**literals), "CSV")
        return [tuple(row) for row in csv.reader(answer.bytes().decode().splitlines())]

    session.query("SET date_time_input_format = 'best_effort', use_query_condition_cache = 0")
    session.query(f"CREATE TABLE stored ({columns}) ENGINE = Memory")
    session.query(f"INSERT INTO stored SELECT * FROM file('{log}', CSVWithNames)")
    for order in ORDERS:
        # Only the last order lets an index skip rows. The others are fastest in memory.
        engine = f"MergeTree ORDER BY ({order})" if order == ORDERS[-1] else "Memory"
        session.query("SET max_threads = 0")
        session.query(f"CREATE OR REPLACE TABLE t ({columns}) ENGINE = {engine}")
        session.query(f"INSERT INTO t SELECT * FROM stored ORDER BY {order}")
        if engine != "Memory":
            session.query("OPTIMIZE TABLE t FINAL")
        session.query("SET max_threads = 1")
        yield ask


def best_times(peer: str, forms: Iterator[Ask], answers: dict[str, Rows]) -> dict[str, float]:
    best = dict.fromkeys(JOBS, float("inf"))
    for ask in forms:
        for name, job in JOBS.items():
            start = time.perf_counter()
            rows = ask(job)
            seconds = time.perf_counter() - start
            check(name, peer, answers[name], job.finish(rows))
            # A job of seconds varies little, and needs no warming.
            if seconds < 1:
                seconds = median_time(partial(ask, job), 5)
            best[name] = min(best[name], seconds)
    return best


def compare_queries(args: argparse.Namespace, log: Path, index: Path, database: Path) -> None:
    best, avx2 = (json.loads(subprocess.check_output([*simd, args.driver, "ask", index])) for simd in SIMD)
    answers = {name: best[name]["answer"] for name in JOBS}
    duck = best_times("DuckDB", duckdb_forms(database), answers)
    click = best_times("ClickHouse", clickhouse_forms(log), answers)
    print("\n| Job | ewah | With AVX2 | DuckDB | ClickHouse | vs the faster | With AVX2 |\n|---|" + "--:|" * 6)
    for name, job in JOBS.items():
        check(name, "AVX2", answers[name], avx2[name]["answer"])
        ours = [best[name]["seconds"], avx2[name]["seconds"]]
        ratios = [f"{min(duck[name], click[name]) / seconds:.1f}x" for seconds in ours]
        print(f"| {' | '.join([job.title, *map(show, [*ours, duck[name], click[name]]), *ratios])} |")


def write_log(args: argparse.Namespace, log: Path, events: int, days: range, shape: str = "tail") -> None:
    subprocess.check_call([args.driver, "csv", log, str(events), str(days.start), str(days.stop), shape])
    os.sync()


def build(args: argparse.Namespace, log: Path, index: Path) -> tuple[float, float]:
    index.unlink(missing_ok=True)
    return meter([args.ewah, "build", log, "--id", "user", "--events", "time", "-o", index])


def compare(args: argparse.Namespace, scratch: Path) -> None:
    log, index, database = scratch / "log.csv", scratch / "log.ewi", scratch / "log.duckdb"
    write_log(args, log, args.events, range(90))
    (seconds, peak), load = build(args, log, index), load_duckdb(log, database)
    next_day, appended = scratch / "day.csv", scratch / "appended.ewi"
    write_log(args, next_day, args.events, range(90, 91))
    shutil.copy(index, appended)
    append, _ = meter([args.ewah, "update", appended, next_day, "--events", "time"])

    size, ours, theirs = (path.stat().st_size for path in (log, index, database))
    print(f"DuckDB {duckdb.__version__}, {os.cpu_count()} cores, {args.events:,} events, {megabytes(size)} of CSV\n")
    print("| With all cores | ewah | DuckDB | Ratio |\n|---|--:|--:|--:|")
    print(f"| CSV to a sorted file; our speed to DuckDB's | {show(seconds)} | {show(load)} | {load / seconds:.2f}x |")
    print(f"| Its peak memory, to the CSV's size | {megabytes(peak)} | | {peak / size:.2f}x |")
    print(f"| The file, to DuckDB's | {megabytes(ours)} | {megabytes(theirs)} | {ours / theirs:.2f}x |")
    print(f"| Appending a day, to the build's time | {show(append)} | | {append / seconds:.2f}x |", flush=True)
    compare_queries(args, log, index, database)


def measure_growth(args: argparse.Namespace, scratch: Path) -> None:
    log, index = scratch / "log.csv", scratch / "log.ewi"
    growths = []
    for shape in ["tail", "half"]:
        figures = []
        for events in [args.events // 10, args.events]:
            write_log(args, log, events, range(90), shape)
            built = build(args, log, index)
            jobs = json.loads(subprocess.check_output([args.driver, "ask", index]))
            figures.append([*built, *(jobs[name]["seconds"] for name in JOBS)])
        growths.append([large / small for small, large in zip(*figures, strict=True)])
    print("| Growth for ten times the events | With a long tail | With half in one profile |\n|---|--:|--:|")
    titles = ["The build", "Its peak memory", *(job.title for job in JOBS.values())]
    for title, tail, half in zip(titles, *growths, strict=True):
        print(f"| {title} | {tail:.1f}x | {half:.1f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=28_000_000)
    parser.add_argument("--growth", action="store_true", help="compare with a tenth of the events instead")
    parser.add_argument("--ewah", help="the command, instead of building it")
    parser.add_argument("--driver", help="the executable of events.rs, instead of building it")
    args = parser.parse_args()
    args.ewah = args.ewah or cargo("build", "--release", "--bin", "ewah")
    args.driver = args.driver or cargo("bench", "--no-run", "--bench", "events")
    with tempfile.TemporaryDirectory() as scratch:
        (measure_growth if args.growth else compare)(args, Path(scratch))


if __name__ == "__main__":
    main()
