"""Shows how far a build has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias


class Progress(NamedTuple):
    """How far a build or an update has come. A function given as `progress=` gets one ten times a second."""

    stage: str
    """`reading`, and then `indexing`."""
    rows: int
    """The rows that have been read."""
    bytes: int
    """The bytes of files that have been read."""
    total_bytes: int | None
    """What `bytes` will come to, if all the data is in files."""


ProgressOption: TypeAlias = bool | Callable[[Progress], object] | None
Report: TypeAlias = Callable[[str, int, int, int | None], object]

_QUIET_SECONDS = 0.5
_BAR_WIDTH = 24


@contextmanager
def reporting(progress: ProgressOption) -> Iterator[Report | None]:
    """By default, a line is drawn for a job that takes a while, on a terminal or in a notebook."""
    if callable(progress):
        yield lambda *figures: progress(Progress(*figures))
    elif progress or (progress is None and _is_watched()):
        line = _Line(quiet_seconds=0 if progress else _QUIET_SECONDS)
        try:
            yield line.draw
        finally:
            line.clear()
    else:
        yield None


def _is_watched() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


class _Line:
    def __init__(self, quiet_seconds: float) -> None:
        self._shown_from = time.monotonic() + quiet_seconds
        self._width = 0

    def draw(self, stage: str, rows: int, bytes: int, total_bytes: int | None) -> None:
        if time.monotonic() < self._shown_from:
            return
        text = f"{stage} {rows:,} rows"
        if stage == "reading" and total_bytes:
            share = min(bytes / total_bytes, 1)
            text += f" [{'#' * round(share * _BAR_WIDTH):<{_BAR_WIDTH}}] {share:.0%}"
        self._width = max(self._width, len(text))
        print(f"\r{text:<{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':<{self._width}}\r", end="", file=sys.stderr, flush=True)
