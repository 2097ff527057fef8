#!/usr/bin/env python3
"""Streams generated profiles into datasets under a budget, and compares a dataset with one index.

It runs on Linux, and needs about 40 GB in the temporary directory for a billion profiles. The comparison
builds one index of all its profiles, which takes about 3 GB of memory for 100 million.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from support.measure import cargo, megabytes, show

PARTS = 16


@dataclass
class Build:
    """What one build took, and the counts that the generator found for its queries."""

    seconds: float
    peak: int
    temporary: int
    counts: dict[str, int]


@dataclass
class Bench:
    ewah: str
    generator: Path
    scratch: Path

    def build(self, rows: int, target: Path, *flags: str) -> Build:
        """Pipes `rows` profiles into the command."""
        with tempfile.TemporaryFile("w+") as messages:
            start = time.perf_counter()
            source = subprocess.Popen(
                [self.generator, "csv", str(rows)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            )
            assert source.stdout and source.stderr
            command = [self.ewah, "build", "-", "--id", "id", "-o", str(target), *flags]
            environment = {**os.environ, "TMPDIR": str(self.scratch)}
            builder = subprocess.Popen(command, stdin=source.stdout, stderr=messages, env=environment)
            source.stdout.close()
            temporary = 0
            while not (ended := os.wait4(builder.pid, os.WNOHANG))[0]:
                temporary = max(temporary, nameless_bytes(builder.pid))
                time.sleep(0.02)
            seconds = time.perf_counter() - start
            answers = [line.rstrip().split("\t") for line in source.stderr]
            source.wait()
            if ended[1] != 0:
                messages.seek(0)
                sys.exit(messages.read())
        return Build(seconds, ended[2].ru_maxrss * 1024, temporary, {query: int(count) for count, query in answers})

    def count(self, targets: list[Path], counts: dict[str, int], rounds: int = 25) -> list[float]:
        """For each target, the seconds for a count in a process that has it open. They take turns."""
        with contextlib.ExitStack() as stack:
            pipe = subprocess.PIPE
            commands = [[self.ewah, "count", str(target), "-"] for target in targets]
            servers = [stack.enter_context(subprocess.Popen(it, stdin=pipe, stdout=pipe, text=True)) for it in commands]
            seconds = [[ask(server, counts) for server in servers] for _ in range(rounds)]
        return [statistics.median(each) for each in zip(*seconds)]

    def change(self, targets: list[Path], rounds: int = 9) -> list[float]:
        """For each target, the seconds for a command that changes one profile. They take turns."""
        changes = self.scratch / "changes.csv"
        seconds: list[list[float]] = [[] for _ in targets]
        for number in range(1, rounds + 1):
            changes.write_text(f"id,c12\n{number},changed\n")
            for target, own in zip(targets, seconds):
                start = time.perf_counter()
                subprocess.run([self.ewah, "update", target, changes], check=True, capture_output=True)
                own.append(time.perf_counter() - start)
        self.count(targets, {"c12 = changed": rounds}, rounds=1)
        return [statistics.median(own) for own in seconds]


def nameless_bytes(pid: int) -> int:
    """The size of the files without a name that a process has open."""
    total = 0
    # It may close a file, or end, at any moment.
    with contextlib.suppress(OSError):
        for link in Path(f"/proc/{pid}/fd").iterdir():
            status = link.stat()
            total += status.st_size if status.st_nlink == 0 else 0
    return total


def ask(server: subprocess.Popen[str], counts: dict[str, int]) -> float:
    """Checks each count, and returns the mean of their seconds."""
    assert server.stdin and server.stdout
    start = time.perf_counter()
    for query, expected in counts.items():
        print(query, file=server.stdin, flush=True)
        answer = server.stdout.readline().strip()
        if answer != str(expected):
            sys.exit(f"The sides disagree on {query}: {answer!r} and {expected}")
    return (time.perf_counter() - start) / len(counts)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def stream(bench: Bench, sizes: list[int], memory: str) -> None:
    print_row("Profiles", "Parts", "Build", "Growth", "Peak memory", "Temporary", "Dataset", "Count")
    print_row(*["--:"] * 8)
    target, earlier = bench.scratch / "streamed", None
    for rows in sizes:
        build = bench.build(rows, target, "--memory", memory)
        bench.count([target], {"*": rows}, rounds=1)
        [count] = bench.count([target], build.counts)
        files = [path for path in target.rglob("*") if path.is_file()]
        print_row(
            f"{rows:,}",
            str(sum(path.suffix == ".ewi" for path in files)),
            show(build.seconds),
            f"{build.seconds / earlier:.1f}x" if earlier else "",
            *map(megabytes, [build.peak, build.temporary, sum(path.stat().st_size for path in files)]),
            show(count),
        )
        earlier = build.seconds
        shutil.rmtree(target)


def compare(bench: Bench, rows: int) -> None:
    dataset, index, part = (bench.scratch / name for name in ["parts", "whole.ewi", "part.ewi"])
    in_parts, whole = bench.build(rows, dataset, "--parts", str(PARTS)), bench.build(rows, index)
    bench.build(rows // PARTS, part)
    os.sync()
    print_row(f"{rows:,} profiles", f"{PARTS} parts", "One index", "Ratio")
    print_row("---", *["--:"] * 3)
    for title, (ours, other) in [
        ("Build", [in_parts.seconds, whole.seconds]),
        ("Count", bench.count([dataset, index], whole.counts)),
        ("Change one profile; the index is the size of a part", bench.change([dataset, part])),
    ]:
        print_row(title, show(ours), show(other), f"{ours / other:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="*", default=[10, 100, 1000], help="the sizes to stream")
    parser.add_argument("--memory", default="4G", help="the budget for those")
    parser.add_argument("--compare", type=float, default=100, help="the millions to compare at, or 0")
    parser.add_argument("--ewah", help="the command, instead of building it")
    args = parser.parse_args()
    ewah = args.ewah or cargo("build", "--release", "--bin", "ewah")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(ewah, Path(scratch) / "generator", Path(scratch))
        source = Path(__file__).with_name("dataset_rows.rs")
        subprocess.check_call(["rustc", "--edition=2024", "-Copt-level=3", "-o", bench.generator, source])
        if args.millions:
            stream(bench, [round(millions * 1e6) for millions in args.millions], args.memory)
            print()
        if args.compare:
            compare(bench, round(args.compare * 1e6))


if __name__ == "__main__":
    main()
