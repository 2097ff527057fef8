#!/usr/bin/env python3
"""Runs the jobs on big files beside `sort` and DuckDB, all with the same budget and all cores.

Needs `pip install duckdb`, GNU coreutils, and five times the input's size in the temporary directory.
"""

import argparse
import filecmp
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb

from support.measure import cargo, megabytes, meter, show

# Multiplying by an odd number permutes the 32-bit values, so different ranks stay different.
SCATTERED = "((({rank})::UBIGINT * 2654435761) % 4294967296)"
RANKS = {
    # Rank r of 100 million has weight 1/r.
    "skewed": "floor(pow(1e8, hash(i) / 18446744073709551616.0))",
    "all distinct": "i",
}
# How a value is written, and about how many bytes its line takes.
FORMS = {
    "addresses": ("concat_ws('.', v >> 24, v >> 16 & 255, v >> 8 & 255, v & 255)", 14.2),
    "integers": ("v", 10.7),
}


class Bench:
    def __init__(self, args, scratch):
        self.ewah, self.bytes, self.with_peers = args.ewah, args.gigabytes * 1e9, not args.alone
        self.mebibytes, self.memory = args.memory, f"{args.memory}M"
        self.scratch, self.ours, self.theirs = scratch, scratch / "ours", scratch / "theirs"
        self.sort = f"sort -S {self.memory} -T {shlex.quote(str(scratch))}"

    def generate(self, name, form, shape, size, overlapping=False):
        """Writes a file of about `size` bytes. An overlapping one starts halfway through the other's rows."""
        (text, line_bytes), path = FORMS[form], self.scratch / name
        rows = int(size / line_bytes)
        start = rows // 2 if overlapping else 0
        values = f"SELECT {SCATTERED.format(rank=RANKS[shape])} AS v FROM range({start}, {start + rows}) rows(i)"
        duckdb.execute("SET enable_progress_bar = false")
        duckdb.execute(f"COPY (SELECT {text} FROM ({values})) TO '{path}' (FORMAT csv, HEADER false)")
        os.sync()
        return path

    def run(self, *words):
        """Returns our median seconds of three runs, and the peak bytes of memory."""
        def once():
            with self.ours.open("wb") as output:
                return meter([self.ewah, *words, "--memory", self.memory, "--temp-dir", self.scratch], output)

        seconds, peaks = zip(*(once() for _ in range(3)))
        return sorted(seconds)[1], max(peaks)

    def pipeline(self, script, *files):
        start = time.perf_counter()
        with self.theirs.open("wb") as output:
            subprocess.run(["bash", "-c", script, "-", *files], stdout=output, check=True, env={**os.environ, "LC_ALL": "C"})
        return time.perf_counter() - start

    def duckdb_top(self, path, mebibytes):
        """Returns the seconds, the answer and the budget, which is doubled until DuckDB can work in it."""
        config = {
            "memory_limit": f"{mebibytes}MiB",
            "temp_directory": str(self.scratch / "duckdb"),
            "preserve_insertion_order": False,
        }
        lines = "read_csv(?, header = false, auto_detect = false, quote = '', columns = {'line': 'VARCHAR'})"
        query = f"SELECT count(*) AS n, line FROM {lines} GROUP BY line ORDER BY n DESC, line LIMIT 10"
        start = time.perf_counter()
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            try:
                answer = db.execute(query, [str(path)]).fetchall()
            except duckdb.OutOfMemoryException:
                answer = None
        return (time.perf_counter() - start, answer, mebibytes) if answer else self.duckdb_top(path, 2 * mebibytes)

    def top(self, shape):
        path = self.generate("first", "addresses", shape, self.bytes)
        seconds, peak = self.run("top", path, "-k", "10")
        answer = [(int(count), line) for count, line in map(str.split, self.ours.read_text().splitlines())]
        peers = []
        if self.with_peers:
            peers.append(versus(seconds, self.pipeline(f'{self.sort} "$1" | uniq -c | {self.sort} -rn | head', path)))
            # `sort -rn` orders ties the other way round, so only the counts compare.
            counts = [int(line.split()[0]) for line in self.theirs.read_text().splitlines()]
            agree(counts == [count for count, _ in answer], "sort")
            their_seconds, their_answer, mebibytes = self.duckdb_top(path, self.mebibytes)
            agree(their_answer == answer, "DuckDB")
            peers.append(f"{versus(seconds, their_seconds)} in {mebibytes} MiB")
        row("`top`", shape, seconds, peak, *peers)

    def integers(self, job, shape, words, script, files):
        seconds, peak = self.run(*words, "--ints", *files)
        peers = []
        if self.with_peers:
            peers.append(versus(seconds, self.pipeline(script, *files)))
            agree(filecmp.cmp(self.ours, self.theirs, shallow=False), "sort")
        row(job, shape, seconds, peak, *peers)

    def occurs(self, shape):
        files = [self.generate("first", "integers", shape, self.bytes)]
        self.integers("`occurs --ints --max 1`", shape, ["occurs", "--max", "1"], f'{self.sort} -n "$1" | uniq -u', files)

    def intersect(self, shape):
        files = [self.generate(name, "integers", shape, self.bytes / 2, name == "second") for name in ["first", "second"]]
        script = f'comm -12 <({self.sort} -u "$1") <({self.sort} -u "$2") | {self.sort} -n'
        self.integers("`intersect --ints`", shape, ["intersect"], script, files)

    def growth(self):
        """The smaller input is as large as the budget, which is enough to spill."""
        print("\n| Job, all distinct | Input | Time | Ten times the input | Growth |\n|---|--:|--:|--:|--:|")
        for form, words in [("addresses", ["top"]), ("integers", ["occurs", "--ints", "--max", "1"])]:
            size = max(self.bytes / 10, self.mebibytes << 20) * (1 if form == "addresses" else 3)
            less, more = (self.run(*words, self.generate("first", form, "all distinct", size * times))[0] for times in [1, 10])
            print(f"| `{' '.join(words)}` | {megabytes(size)} | {show(less)} | {show(more)} | {more / less:.1f}x |", flush=True)


def agree(is_same, peer):
    if not is_same:
        raise SystemExit(f"The answers of ewah and {peer} differ")


def versus(ours, theirs):
    return f"{show(theirs)} ({theirs / ours:.1f}x)"


def row(job, shape, seconds, peak, sort="", duck=""):
    print(f"| {job} | {shape} | {show(seconds)} | {peak / 2**20:.0f} MiB | {sort} | {duck} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["top", "occurs", "intersect", "growth"], help="which to run")
    parser.add_argument("--gigabytes", type=float, default=3, help="of input to each job")
    parser.add_argument("--memory", type=int, default=256, help="the budget in MiB")
    parser.add_argument("--alone", action="store_true", help="leave out the peers, which take most of the time")
    parser.add_argument("--ewah", help="the command, instead of building it")
    args = parser.parse_args()
    args.ewah = args.ewah or cargo("build", "--release", "--bin", "ewah")
    print(f"{args.gigabytes:g} GB in {args.memory} MiB, {os.cpu_count()} cores, DuckDB {duckdb.__version__}\n")
    print("| Job | Input | ewah | Its peak memory | `sort` | DuckDB |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch))
        for job in [bench.top, bench.occurs, bench.intersect]:
            for shape in RANKS if job.__name__ in args.jobs else []:
                job(shape)
        if "growth" in args.jobs:
            bench.growth()


if __name__ == "__main__":
    main()
