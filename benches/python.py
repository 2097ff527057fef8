#!/usr/bin/env python3
"""Asks the realistic table through Python beside the same jobs in Rust, and counts beside polars.

Needs `pip install ./python polars`, and 2 GB in the temporary directory.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from subprocess import PIPE
from typing import Any

import polars as pl

import pyewah
from support.measure import cargo, show

AUDIENCE = "sex = f AND age BETWEEN 25 AND 44"
EQUALITIES = "city = city3 AND country = country1 AND sex = f"
RANGES = "spend BETWEEN 100 AND 2000 AND seen >= 2026-06-01T00:00:00Z AND joined < 2024-01-01"
# A job may take this many times its time in Rust, and this many seconds more.
MOST_RATIO, MOST_EXTRA = 1.1, 50e-6
# The sides take many short turns, since a machine's speed drifts by more than that within seconds.
TURNS, TURN_SECONDS = 31, 0.02


def jobs(index: pyewah.Index, profile: int) -> dict[str, Callable[[], Any]]:
    """Those of `realistic.rs`. Each starts from its query's text."""
    return {
        "equalities": lambda: len(index.select(EQUALITIES)),
        "ranges": lambda: len(index.select(RANGES)),
        "facet": lambda: index.select(AUDIENCE).facet("city"),
        "cross": lambda: index.select(AUDIENCE).facet("country", "city"),
        "histogram": lambda: index.select(AUDIENCE).facet("spend", step=100),
        "months": lambda: index.select(AUDIENCE).facet("joined", step="month"),
        "stats": lambda: index.select(AUDIENCE).stats("spend"),
        "top": lambda: index.select(AUDIENCE).ids(by="spend", limit=100),
        "ids": lambda: index.select(AUDIENCE).ids(),
        "profile": lambda: index.profile(profile),
        "portrait": lambda: index.select(AUDIENCE).portrait(top=sys.maxsize),
    }


def as_rows(job: str, answer: Any) -> list[list[Any]]:
    """With the cells that `realistic.rs` prints."""
    if job in ("equalities", "ranges"):
        return [[answer]]
    if job in ("stats", "profile"):
        return [[value for name, value in answer.items() if name != "mean"]]
    if job in ("top", "ids"):
        return [[id] for id in answer]
    if job == "months":
        return [[f"{row['joined']:%Y-%m}", row["count"]] for row in answer]
    return [[value for name, value in row.items() if name != "share"] for row in answer]


def is_same(ours: Any, printed: str) -> bool:
    if isinstance(ours, bool):
        return str(ours).lower() == printed
    if isinstance(ours, date):
        return ours == type(ours).fromisoformat(printed)
    return ours == (Decimal(printed) if isinstance(ours, int | Decimal) else type(ours)(printed))


def check(job: str, ours: list[list[Any]], theirs: list[list[str]]) -> None:
    for own, other in zip(ours, theirs, strict=True):
        if not all(is_same(*cells) for cells in zip(own, other, strict=True)):
            sys.exit(f"Python disagrees on {job}: {own} against {other}")


def median_time(job: Callable[[], object], seconds: float = 1) -> float:
    """As the Rust side times a job: the runs that fit so many `seconds`, and at least five, after a first one."""
    job()
    began = time.perf_counter()
    times: list[float] = []
    while len(times) < 5 or time.perf_counter() - began < seconds:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_with_rust(driver: str, path: Path, index: pyewah.Index) -> None:
    [middle] = index.select().ids(offset=len(index) // 2, limit=1)
    pyewah.set_threads(1)
    answers = json.loads(subprocess.check_output([driver, "ask", path, str(middle)]))
    for name, job in jobs(index, middle).items():
        check(name, as_rows(name, job()), answers[name]["answer"])
    print("| Job, on one thread | Rust | Python | Ratio | Within 1.1x + 50 µs |\n|---|--:|--:|--:|---|")
    with subprocess.Popen([driver, "turns", path, str(middle)], stdin=PIPE, stdout=PIPE, text=True) as rust:
        assert rust.stdin and rust.stdout
        for name, job in jobs(index, middle).items():
            turns = []
            for _ in range(TURNS):
                print(name, file=rust.stdin, flush=True)
                theirs = json.loads(rust.stdout.readline())[name]["seconds"]
                turns.append((median_time(job, TURN_SECONDS), theirs))
            ours, theirs = map(statistics.median, zip(*turns, strict=True))
            ratio = statistics.median(own / other for own, other in turns)
            verdict = "yes" if ratio <= MOST_RATIO + MOST_EXTRA / theirs else "no"
            print(f"| {name} | {show(theirs)} | {show(ours)} | {ratio:.2f}x | {verdict} |", flush=True)
    pyewah.set_threads(None)


def read_frame(table: Path) -> pl.DataFrame:
    """In polars' best form: enums, narrow numbers, one chunk, and no column that the counts do not use."""
    types = {
        "city": pl.Enum([f"city{number}" for number in range(1, 301)]),
        "country": pl.Enum([f"country{number}" for number in range(1, 31)]),
        "sex": pl.Enum(["f", "m"]),
        "spend": pl.Decimal(9, 2),
        "joined": pl.Date(),
        "seen": pl.Datetime("us", "UTC"),
    }
    frame = pl.read_csv(table, columns=list(types), schema_overrides=types)
    return frame.with_columns(cents=(pl.col("spend") * 100).cast(pl.Int32)).rechunk()


def compare_with_polars(frame: pl.DataFrame, index: pyewah.Index) -> None:
    column = pl.col
    counts = {
        "equalities": (
            EQUALITIES,
            (column("city") == "city3") & (column("country") == "country1") & (column("sex") == "f"),
        ),
        "ranges": (
            RANGES,
            column("cents").is_between(10_000, 200_000)
            & (column("seen") >= datetime(2026, 6, 1, tzinfo=UTC))
            & (column("joined") < date(2024, 1, 1)),
        ),
    }
    print(f"\n| Count, on {os.cpu_count()} cores | pyewah | polars {pl.__version__} | Ratio |\n|---|--:|--:|--:|")
    for name, (query, condition) in counts.items():
        compare_count(name, lambda query=query: len(index.select(query)), frame, condition)  # type: ignore[misc]


def compare_count(name: str, count: Callable[[], int], frame: pl.DataFrame, condition: pl.Expr) -> None:
    """With the fastest of polars' ways."""
    ways: list[Callable[[], int]] = [
        lambda: frame.select(condition.sum()).item(),
        lambda: frame.lazy().filter(condition).select(pl.len()).collect(engine="in-memory").item(),
        lambda: frame.lazy().filter(condition).select(pl.len()).collect(engine="streaming").item(),
        lambda: frame.lazy().select(condition.sum()).collect(engine="streaming").item(),
    ]
    if any(way() != count() for way in ways):
        sys.exit(f"polars disagrees on {name}")
    ours, theirs = median_time(count), min(map(median_time, ways))
    print(f"| {name} | {show(ours)} | {show(theirs)} | {theirs / ours:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--table", type=Path, help="the realistic table as CSV, instead of writing it")
    parser.add_argument("--index", type=Path, help="its index, instead of building it")
    parser.add_argument("--driver", help="the executable of realistic.rs, instead of building it")
    args = parser.parse_args()
    driver = args.driver or cargo("bench", "--no-run", "--bench", "realistic")
    with tempfile.TemporaryDirectory() as scratch:
        table, path = args.table or Path(scratch, "table.csv"), args.index or Path(scratch, "table.ewi")
        if not args.table:
            subprocess.check_call([driver, "csv", table, str(args.rows)])
        if not args.index:
            pyewah.build(table, id="id", output=path)
        index = pyewah.open(path)
        print(f"{len(index):,} rows\n")
        compare_with_rust(driver, path, index)
        compare_with_polars(read_frame(table), index)


if __name__ == "__main__":
    main()
