"""Indexes and datasets where they are kept: opening, changing and following them."""

import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import NoReturn

from . import _core
from ._arguments import Path, StorageOptions, location, seconds
from ._index import Index
from ._warn import warn
from .errors import ArgumentTypeError, DataWarning, Error


def open(
    path: Path,
    *,
    storage_options: StorageOptions | None = None,
    map: bool = False,
    lazy: bool = False,
    row_numbers: bool = False,
) -> Index:
    """Opens an index file, or the newest version of a dataset in a folder or at `s3://bucket/prefix`.

    `storage_options`, such as `aws_endpoint` and `aws_region`, stand in for the `AWS_*` variables.

    Files are read into memory. With `map` they are mapped instead, which is instant and lets processes share them,
    but the process crashes if anything overwrites one in place. Saves by ewah never do.

    With `lazy`, a dataset's parts are opened when they are needed: one for a profile, and all for a query. If a
    commit has removed one by then, the index moves on to the newest version.

    `row_numbers` says that row numbers are meant as the ids, even if a column is named like an id.
    """
    place = location(path, storage_options, map=map)
    return Index(place.open(not lazy), origin=place if lazy else None, row_numbers=row_numbers)


def change(
    path: Path,
    edit: Callable[[Index], Index],
    *,
    storage_options: StorageOptions | None = None,
    map: bool = False,
    row_numbers: bool = False,
) -> Index:
    """Commits what `edit` makes of the newest version at `path`, so that no other writer's change is lost.

    For an index file, other writers wait. For a dataset, `edit` runs again if another writer committed first, so it
    must not use up an iterator or have other effects. If it raises an exception, nothing changes.
    """
    summary = None

    def apply(old: _core.Index) -> _core.Index:
        nonlocal summary
        new = edit(Index(old, row_numbers=row_numbers))
        if not isinstance(new, Index):
            raise ArgumentTypeError(f"the edit must return the new index, not {type(new).__name__}")
        summary = new.summary
        return new._loaded()

    place = location(path, storage_options, map=map)
    committed = Index(place.change(apply), origin=place, row_numbers=row_numbers)
    committed.summary = summary
    return committed


def vacuum(path: Path, *, storage_options: StorageOptions | None = None) -> dict[str, int]:
    """Removes what killed writers left in a dataset, and gives the `files` and `bytes` that it removed."""
    files, size = location(path, storage_options).vacuum()
    return {"files": files, "bytes": size}


def follow(
    path: Path,
    *,
    interval: float | timedelta = 1.0,
    storage_options: StorageOptions | None = None,
    map: bool = False,
    row_numbers: bool = False,
) -> "Follower":
    """Opens an index or a dataset as `open` does, and looks for a new version every `interval` seconds."""
    interval = seconds("interval", interval)
    return Follower(_core.Follower(location(path, storage_options, map=map)), interval, row_numbers)


class Follower:
    """The latest good version of an index or a dataset. `follow` makes one.

    It has no thread of its own, so it goes on working in a forked child.
    """

    def __init__(self, core: _core.Follower, interval: float, row_numbers: bool) -> None:
        self._core = core
        self._interval = interval
        self._row_numbers = row_numbers
        self._index = Index(core.snapshot(), row_numbers=row_numbers)
        self._looked_at = time.monotonic()
        self._is_refreshing = threading.Lock()

    def current(self) -> Index:
        """The latest index. Once the interval has passed, one caller looks for a new version and the others go on.

        If a new version is damaged, empty or out of reach, there is a warning and the old one stays.
        """
        if time.monotonic() - self._looked_at >= self._interval and self._is_refreshing.acquire(blocking=False):
            try:
                self._refresh()
            except Error as error:
                warn([f"keeping the old version: {error}"], DataWarning)
            finally:
                self._is_refreshing.release()
        return self._index

    def refresh(self) -> bool:
        """Looks for a new version now, and tells whether there was one. A bad one raises its error."""
        with self._is_refreshing:
            return self._refresh()

    def __repr__(self) -> str:
        return f"<pyewah.Follower of {self._index!r}>"

    def __reduce__(self) -> NoReturn:
        raise ArgumentTypeError("a Follower is not pickled, as it may hold credentials; call follow() in each process")

    def _refresh(self) -> bool:
        self._looked_at = time.monotonic()
        has_switched = self._core.refresh()
        if has_switched:
            self._index = Index(self._core.snapshot(), row_numbers=self._row_numbers)
        return has_switched
