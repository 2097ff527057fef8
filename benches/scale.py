#!/usr/bin/env python3
"""Builds and queries the profile workload at 10 and at 100 million profiles, with all cores.

Needs what beside_duckdb.py does, but 12 GB of memory and 7 GB in the temporary directory.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from beside_duckdb import JOBS, build, options
from support.measure import megabytes, show

ROWS = int(os.environ.get("EWAH_BENCH_ROWS", 10_000_000))


def measure(args, rows, scratch):
    """Returns each figure's title, value and way of showing it."""
    def drive(*words):
        return subprocess.check_output([args.driver, *words], env={**os.environ, "EWAH_BENCH_ROWS": str(rows)})

    csv, index = scratch / "profiles.csv", scratch / "profiles.ewi"
    expected = json.loads(drive("expect"))
    drive("csv", csv)
    os.sync()
    seconds, peaks = zip(*(build(args.ewah, csv, index) for _ in range(args.rounds)))
    jobs = json.loads(drive("ask", index))["jobs"]
    counts = [answer[0][0] for answer in jobs["count"]["answers"]]
    facet_totals = [sum(count for _, count in answer) for answer in jobs["facet"]["answers"]]
    if not counts == facet_totals == expected:
        sys.exit(f"The sides disagree at {rows} profiles: {counts}, {facet_totals} and {expected}")
    return [
        ("CSV", csv.stat().st_size, megabytes),
        ("Index", index.stat().st_size, megabytes),
        ("Build", statistics.median(seconds), show),
        ("Its peak memory", max(peaks), megabytes),
        *((title, jobs[job]["seconds"], show) for job, (title, _) in JOBS.items()),
    ]


def main():
    args = options(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(args, rows, Path(scratch)) for rows in [ROWS, 10 * ROWS])
    print(f"| Profiles | {ROWS:,} | {10 * ROWS:,} | Growth |\n|---|--:|--:|--:|")
    for (title, less, text), (_, more, _) in zip(small, large):
        print(f"| {title} | {text(less)} | {text(more)} | {more / less:.1f}x |")


if __name__ == "__main__":
    main()
