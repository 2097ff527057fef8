"""Bloom and cuckoo filters."""

from typing import Literal, Self, TypeAlias

from . import _core
from ._arguments import Path, count, path_text
from ._values import Many, many
from ._warn import warn
from .errors import DataWarning, Error

Key: TypeAlias = str | bytes | int
FilterKind: TypeAlias = Literal["bloom", "scalable", "counting", "cuckoo"]


class Filter:
    """Remembers keys approximately: `key in filter` is never false for a key that was added.

    It is true for about `rate` of all other keys, as long as the filter holds at most `capacity`. A `scalable`
    filter grows instead. `counting` and `cuckoo` filters can remove keys. Keep `seed` secret if strangers choose
    the keys. `wide_counters` gives a counting filter counters of 8 bits, not 4.

    A key is bytes, text as its UTF-8, or an integer as its digits, so the files are those of `ewah filter`.

    >>> taken = Filter(capacity=1000, rate=0.001)
    >>> taken.update(["ada", "bob"])
    >>> taken.contains_each(["ada", "eve"])
    [True, False]
    """

    __slots__ = ("_core", "_has_warned")

    def __init__(
        self,
        capacity: int,
        rate: float = 0.01,
        *,
        kind: FilterKind = "bloom",
        seed: int = 0,
        wide_counters: bool = False,
    ) -> None:
        self._core = _core.Filter(kind, count("capacity", capacity), rate, count("seed", seed), wide_counters)
        self._has_warned = False

    @classmethod
    def open(cls, path: Path) -> Self:
        """Reads a file, and checks every byte."""
        return cls._wrap(_core.Filter.open(path_text(path)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Reads the contents of a file."""
        return cls._wrap(_core.Filter.from_bytes(bytes(memoryview(data))))

    def save(self, output: Path, *, force: bool = False) -> None:
        """Writes a file, whole or not at all. Only `force` replaces a file that is no filter."""
        self._core.save(path_text(output), force)

    def to_bytes(self) -> bytes:
        """The contents of its file."""
        return self._core.to_bytes()

    @property
    def kind(self) -> str:
        """`bloom`, `scalable`, `counting` or `cuckoo`."""
        return self._core.kind()

    @property
    def capacity(self) -> int:
        """The number of keys up to which `rate` holds."""
        return self._core.capacity()

    @property
    def rate(self) -> float:
        """The false-positive rate that it was sized for."""
        return self._core.rate()

    @property
    def size_in_bytes(self) -> int:
        """The memory that it takes."""
        return self._core.size_in_bytes()

    def current_rate(self) -> float:
        """The chance that a key that was never added is found now. It reads the whole filter."""
        return self._core.current_rate()

    def __len__(self) -> int:
        """Filters that can remove keys count every addition. The others count the keys that were certainly new."""
        return self._core.len()

    def __contains__(self, key: Key) -> bool:
        return self._core.contains(key)

    def contains_each(self, keys: Many) -> list[bool]:
        """For each key of a list, an array or a column, whether it may have been added."""
        return self._core.contains_each(many(keys))

    def add(self, key: Key) -> bool:
        """Adds a key, and tells whether it is certainly new."""
        is_new = self._core.add(key)
        self._warn_if_overfull()
        return is_new

    def update(self, keys: Many) -> None:
        """Adds the keys of a list, an array or a column. If one is refused, those before it are in the filter."""
        self._core.update(many(keys))
        self._warn_if_overfull()

    def remove(self, key: Key) -> None:
        """Takes back one addition of a key, or raises `KeyError`. Removing any other key can lose one."""
        if not self.remove_each([key])[0]:
            raise _NoKey(key)

    def remove_each(self, keys: Many) -> list[bool]:
        """As `remove`, for each key in turn. It tells which were found."""
        return self._core.remove_each(many(keys))

    def __ior__(self, other: "Filter") -> Self:
        """Adds every key of a Bloom filter with the same capacity, rate and seed."""
        if not isinstance(other, Filter):
            return NotImplemented
        self._core.union_with(other._core)
        self._warn_if_overfull()
        return self

    def __repr__(self) -> str:
        return f"<pyewah.Filter: {self.kind}, {len(self):,} of {self.capacity:,} keys, rate {self.rate:g}>"

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_bytes, (self.to_bytes(),)

    @classmethod
    def _wrap(cls, core: _core.Filter) -> Self:
        wrapped = cls.__new__(cls)
        wrapped._core, wrapped._has_warned = core, False
        return wrapped

    def _warn_if_overfull(self) -> None:
        if not self._has_warned and len(self) > self.capacity:
            self._has_warned = True
            advice = "build it again with a larger capacity=, or with kind='scalable'"
            warn(
                [f"the filter is past its capacity of {self.capacity:,} keys, so its rate rises; {advice}"], DataWarning
            )


class _NoKey(Error, KeyError):
    pass
