#!/usr/bin/env python3
"""Tries the stated limits from both sides, in 3 GB of address space and a minute of processor time.

It needs Linux, bash and GNU time. It fails if an outcome is not the one that the manual states.
"""

import argparse
import gzip
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice, product, repeat
from pathlib import Path

from support.measure import cargo

MIB = 1 << 20
# Within a case, `ewah` is the command under its caps.
CAPPED = """ewah() { ulimit -v 3000000 -t 60; /usr/bin/time -f '%U %S %M' -o usage timeout 120 "$EWAH" "$@"; }"""
ASK = "ewah count people.ewi --query-file input"
BUILD = "ewah build input -o built.ewi --force"
LOG = "--id id --events day"


@dataclass
class Case:
    title: str
    command: str
    """For bash, in the folder that has `people.ewi` and `input`."""
    input: Callable[[], str | bytes] = str
    prints: str = ""
    """Words of the answer, or of the summary."""
    refusal: str | None = None
    """Words of the error, if the input is past a limit."""


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def people() -> str:
    rows = ((id, id % 2, f"city{id % 100}", f"user{id}@example.com", "v" if id < 10 else "") for id in range(10_000))
    return table(["id", "odd", "city", "email", "tags"], rows)


def columns(count: int) -> str:
    return table((f"c{column}" for column in range(count)), (repeat(f"v{row}", count) for row in range(3)))


def lists(items: int) -> str:
    return table(["a", "b"], [["|".join(f"v{item}" for item in range(items))] * 2])


def days(count: int) -> str:
    """A profile for each day, with an event on it."""
    return table(["id", "day"], ((day, date(1900, 1, 1) + timedelta(day)) for day in range(count)))


def workbook_of_spaces(path: Path) -> bytes:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("xl/workbook.xml", " " * 200 * MIB)
    return path.read_bytes()


def queries() -> Iterator[Case]:
    yield Case("256 nested parentheses", ASK, lambda: "(" * 256 + "v" + ")" * 256, "10")
    yield Case("100,000 opening parentheses", ASK, lambda: "(" * 100_000, refusal="256")
    yield Case("100,000 NOTs", ASK, lambda: "NOT " * 100_000 + "v", refusal="256")
    yield Case("100,000 ORs of a tag", ASK, lambda: "v|" * 100_000 + "v", "10")
    yield Case("16 million ORs, in 32 MiB", ASK, lambda: "v|" * (16 * MIB - 1) + "v", "10")
    ids = ",".join(str((1 << 63) + id) for id in range(1_000_000))
    yield Case("`IN` with a million 64-bit ids", ASK, lambda: f"@id IN ({ids},7)", "1")
    yield Case("`IN` with 16 million unknown values", ASK, lambda: "city IN (" + "x," * (16 * MIB - 6) + "x)", "0")
    yield Case("An endless query", "yes 'v OR' | ewah count people.ewi --query-file -", refusal="32 MiB")
    yield Case("A `LIKE` of 4,096 characters", ASK, lambda: "email LIKE '" + "%e" * 2048 + "'", "0")
    yield Case("One of 4,097", ASK, lambda: "email LIKE '" + "%e" * 2048 + "%'", refusal="4096")


def data_files(scratch: Path) -> Iterator[Case]:
    yield Case("A CSV record of 16 MiB", BUILD, lambda: "a,b\n1," + "x" * (16 * MIB - 3) + "\n", "1 profile")
    endless = "(printf '%s'; yes | tr -d '\\n') | ewah build - -o built.ewi --force"
    yield Case("An endless CSV quote", endless % 'a,b\\n1,"', refusal="not closed")
    yield Case("An endless JSON string", endless % '{"a":"', refusal="16 MiB")
    yield Case("A line of 4 GiB, in gzip", BUILD, lambda: gzip.compress(b"x" * 16 * MIB) * 256, refusal="16 MiB")
    yield Case("65,535 columns of three rows", BUILD, lambda: columns(65_535), "3 profiles")
    yield Case("65,536 columns", BUILD, lambda: columns(65_536), refusal="65535")
    padded = columns(10_000) + "1\n" * 1_000_000
    yield Case("10,000 columns, padded for a million rows", f"{BUILD} --pad-rows", lambda: padded, refusal="lacks")
    names = [f"c{column}" for column in range(20_000)]
    named = table(["tags", *names], [["|".join(names), *repeat("v", len(names))]])
    yield Case("20,000 tags that are named like columns", f"{BUILD} --tags tags", lambda: named, "1 profile")
    respelled = table(
        map("".join, islice(product(*zip("abcdefghijklmnop", "ABCDEFGHIJKLMNOP")), 20_000)), [repeat(1, 20_000)]
    )
    yield Case("20,000 headers that differ in letter case", f"{BUILD} --header", lambda: respelled, "1 profile")
    yield Case("32 nested JSON objects", BUILD, lambda: '{"a":' * 32 + "1" + "}" * 32, "1 profile")
    yield Case("100,000 of them", BUILD, lambda: '{"a":' * 100_000 + "1" + "}" * 100_000, refusal="32")
    bomb = scratch / "spaces.xlsx"
    yield Case("A workbook that unpacks 1,000-fold", BUILD, lambda: workbook_of_spaces(bomb), refusal="100 times")
    tags = table(["tag", "value"], ((f"t{row}", f"v{row}") for row in range(1_000_000)))
    yield Case("A million different tags, and as many values", f"{BUILD} --tags tag", lambda: tags, "1,000,000")
    yield Case("A dataset of 10,000 parts", "ewah build input --id id -o many --parts 10000", people, "10,000")
    yield Case("A count of it", "ewah count many 'city = city7'", prints="100")
    yield Case("10,001 parts", "ewah build input --id id -o more --parts 10001", people, refusal="10,000")


def reports() -> Iterator[Case]:
    def cross(count: int) -> str:
        return "ewah facet input " + ",".join(f"c{column}" for column in range(count))

    yield Case("A cross-tab of 64 attributes", cross(64), lambda: columns(65), "v2")
    yield Case("One of 65", cross(65), lambda: columns(65), refusal="64")
    of_lists = "ewah facet input a,b --list a --list b --top 1"
    yield Case("A cross-tab of lists, with 9 million combinations", of_lists, lambda: lists(3000), "v0")
    yield Case("One with 10 billion", of_lists, lambda: lists(100_000), refusal="memory")
    sparse = "".join(f'{{"id":{id},"c{id % 5000}":1}}\n' for id in range(70_000))
    for form in ("csv", "parquet"):
        rows = f"ewah rows input '*' --id id --to {form} --force -o /dev/null"
        yield Case(f"70,000 rows of 5,000 sparse columns, to `{form}`", rows, lambda: sparse)
    funnel = f"ewah funnel input {LOG} --within 1d"
    tied = table(["id", "day"], ((event % 10, "2026-01-01") for event in range(1_000_000)))
    yield Case(
        "A funnel of 32 steps that a million tied events all match", funnel + " '*'" * 32, lambda: tied, "32\t10"
    )
    yield Case("One of 33", funnel + " '*'" * 33, lambda: days(1), refusal="32")
    trend = f"ewah trend input {LOG} --step day"
    yield Case("A trend of 65,536 days", trend, lambda: days(65_536), "2079-06-06")
    yield Case("One of 65,537", trend, lambda: days(65_537), refusal="65536")
    retention = f"ewah retention input {LOG} --step day --periods"
    yield Case("A retention of 4 million cells", f"{retention} 2047", lambda: days(2048), "1905-08-10")
    yield Case("One of 4 billion", f"{retention} 65535", lambda: days(65_536), refusal="4194304")


def bitmaps() -> Iterator[Case]:
    convert = "ewah convert input --from ranges --force -o /dev/null --to"
    yield Case("All 2^53 positions, to `ewah`", f"{convert} ewah", lambda: f"0-{(1 << 53) - 1}")
    yield Case("The position 2^53", f"{convert} ewah", lambda: str(1 << 53), refusal=str((1 << 53) - 1))
    yield Case("A run of 2^40, to `roaring64`", f"{convert} roaring64", lambda: f"0-{(1 << 40) - 1}")
    yield Case("The same, to `list`", f"{convert} list", lambda: f"0-{(1 << 40) - 1}", refusal="4 GiB")
    claim = struct.pack("<QQI", 1 << 46, 1 << 40, 0)
    read = "ewah convert input --from cpp --to list"
    yield Case("A bitmap of 20 bytes that states 2^40 words", read, lambda: claim, refusal="byte")
    yield Case("An endless filter key", "yes | tr -d '\\n' | ewah filter build - -o keys.ewf", refusal=str(16 * MIB))


def run(case: Case, ewah: str, scratch: Path) -> bool:
    """Prints its row, and tells whether it ended as it should."""
    content = case.input()
    (scratch / "input").write_bytes(content.encode() if isinstance(content, str) else content)
    script = f"EWAH=$0; {CAPPED}; {case.command}"
    done = subprocess.run(["bash", "-c", script, ewah], cwd=scratch, capture_output=True, text=True, check=False)
    if case.refusal is None:
        is_right = done.returncode == 0 and case.prints in done.stdout + done.stderr
    else:
        is_right = done.returncode in (1, 2) and case.refusal in done.stderr
    user, system, kibibytes = map(float, (scratch / "usage").read_text().split()[-3:])
    outcome = ("Refused" if case.refusal else "Done") if is_right else f"**Status {done.returncode}**"
    print(f"| {case.title} | {outcome} | {user + system:.2f} | {kibibytes / 1024:,.0f} |", flush=True)
    if not is_right:
        print(done.stdout[:200], done.stderr[-500:], file=sys.stderr)
    return is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ewah", help="the command, instead of building it")
    ewah = str(Path(parser.parse_args().ewah or cargo("build", "--release", "--bin", "ewah")).resolve())
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        build = [ewah, "build", "-", "--id", "id", "--tags", "tags", "-o", str(scratch / "people.ewi")]
        subprocess.run(build, input=people(), text=True, capture_output=True, check=True)
        print("| Input | Outcome | Seconds | MiB |\n|---|---|--:|--:|")
        outcomes = [run(case, ewah, scratch) for case in [*queries(), *data_files(scratch), *reports(), *bitmaps()]]
    if not all(outcomes):
        sys.exit(f"{outcomes.count(False)} did not end as the manual says")


if __name__ == "__main__":
    main()
