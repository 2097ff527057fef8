"""Turns the forms that an argument may take into the one that the native module takes."""

import operator
import os
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import TypeAlias

from . import _core
from .errors import ArgumentTypeError, QueryError

Path: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
Zone: TypeAlias = str | tzinfo
Day: TypeAlias = str | date
StorageOptions: TypeAlias = Mapping[str, str | bool | int]

_MOST = 2**64 - 1


def path_text(given: Path) -> str:
    """A leading `~` is the home folder, as in a shell and in the frame libraries."""
    return os.path.expanduser(os.fsdecode(given))


def names(given: Names | None) -> list[str]:
    """One name stands for a list of it."""
    if given is None:
        return []
    return [given] if isinstance(given, str) else list(given)


def count(keyword: str, given: int, least: int = 0) -> int:
    try:
        number = operator.index(given)
    except TypeError:
        raise ArgumentTypeError(f"{keyword}= takes a whole number, not {given!r}") from None
    if not least <= number <= _MOST:
        raise QueryError(f"{keyword}= takes a whole number from {least} to 2**64 - 1, not {number}")
    return number


def optional_count(keyword: str, given: int | None, least: int = 0) -> int | None:
    return None if given is None else count(keyword, given, least)


def zone(given: Zone | None) -> str | None:
    if given is None or isinstance(given, str):
        return given
    name = "UTC" if given == UTC else getattr(given, "key", None) or getattr(given, "zone", None)
    if not isinstance(name, str):
        raise ArgumentTypeError(f"time_zone= takes a name such as 'Europe/Oslo' or a ZoneInfo, not {given!r}")
    return name


def day(given: Day | None) -> str | None:
    if isinstance(given, datetime):
        raise ArgumentTypeError("as_of= takes a date, not a time; give its .date()")
    return None if given is None else str(given)


def duration(keyword: str, given: timedelta | str) -> timedelta | str:
    if not isinstance(given, timedelta | str):
        raise ArgumentTypeError(f"{keyword}= takes a timedelta, or text such as '30m' or '7d', not {given!r}")
    if isinstance(given, timedelta) and given < timedelta(0):
        raise QueryError(f"{keyword}= cannot be negative")
    return given


def seconds(keyword: str, given: float | timedelta) -> float:
    if not isinstance(given, int | float | timedelta):
        raise ArgumentTypeError(f"{keyword}= takes seconds or a timedelta, not {given!r}")
    return given.total_seconds() if isinstance(given, timedelta) else given


def location(
    path: Path, storage_options: StorageOptions | None, *, map: bool = False, in_parts: bool = False
) -> _core.Location:
    options = []
    for key, value in (storage_options or {}).items():
        # No message shows a value, which may be a secret.
        if not isinstance(key, str) or not isinstance(value, str | int):
            raise ArgumentTypeError("storage_options= takes text as keys, and text, numbers or booleans as values")
        options.append((key, str(value).lower() if isinstance(value, bool) else str(value)))
    return _core.Location(path_text(path), options, map, in_parts)
