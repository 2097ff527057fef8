"""Builds, times and shows things for the benchmark scripts."""

import json
import subprocess
import sys
from pathlib import Path

# A process's peak memory starts at its parent's, so the command needs a parent without DuckDB in it.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.check_call(sys.argv[1:])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def cargo(*args):
    """Builds a target, and returns the path of its executable."""
    command = ["cargo", *args, "--message-format=json-render-diagnostics"]
    lines = subprocess.check_output(command, cwd=Path(__file__).parent).splitlines()
    built = [message for message in map(json.loads, lines) if message.get("executable")]
    return next(message["executable"] for message in built if message["target"]["name"] == args[-1])


def meter(command, output=subprocess.DEVNULL):
    """Runs a command, and returns its seconds and its peak bytes of memory."""
    done = subprocess.run([sys.executable, "-c", METER, *command], stdout=output, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stderr.split()[-2:])
    return seconds, peak * (1 if sys.platform == "darwin" else 1024)


def show(seconds):
    size, unit = next(pair for pair in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")] if seconds >= pair[0])
    return f"{seconds / size:.3g} {unit}"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"
