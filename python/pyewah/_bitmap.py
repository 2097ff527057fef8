"""A compressed set of integers."""

import itertools
import operator
from collections.abc import Iterable, Iterator, MutableSet, Set
from typing import Any, Literal, Self, TypeAlias

from . import _core
from ._arguments import Path, count, path_text
from ._table import Ids
from ._values import Many, many
from .errors import DataError, Error, LimitError

BitmapFormat: TypeAlias = Literal["ewah", "javaewah", "cpp", "roaring", "roaring64", "list", "ranges"]

_MEMBERS_AT_ONCE = 4096
_MEMBERS_SHOWN = 10


class Bitmap(MutableSet[int]):
    """A `set` of integers from 0 up to 2**53, compressed with EWAH. It iterates in ascending order.

    It is made from any iterable, a `range` of any length, a NumPy array or an Arrow column, and any frame library
    takes it as a table. Adding members one by one in no order is slow: give them all to `update`.

    >>> signed_up = Bitmap(range(1_000_000_000)) - {3, 7}
    >>> len(signed_up), 7 in signed_up, signed_up[3]
    (999999998, False, 4)
    """

    __slots__ = ("_core",)

    LIMIT = 2**53
    """All members are below this."""

    def __init__(self, members: Many = ()) -> None:
        self._core = _native(members).copy()

    @classmethod
    def from_bytes(cls, data: bytes, format: BitmapFormat = "ewah") -> Self:
        """Reads what `to_bytes`, or another program that knows the format, wrote."""
        return cls._wrap(_core.Bitmap.from_bytes(bytes(memoryview(data)), format))

    @classmethod
    def open(cls, path: Path, format: BitmapFormat = "ewah") -> Self:
        """Reads a file."""
        return cls._wrap(_core.Bitmap.open(path_text(path), format))

    @classmethod
    def at_least(cls, threshold: int, sets: Iterable[Many]) -> Self:
        """The integers that are in at least `threshold` of the sets, and in one at least."""
        return cls._wrap(_core.Bitmap.at_least(count("threshold", threshold), [_native(it) for it in sets]))

    def to_bytes(self, format: BitmapFormat = "ewah") -> bytes:
        """The set in one of the formats."""
        return self._core.to_bytes(format)

    def save(self, output: Path, format: BitmapFormat = "ewah", *, force: bool = False) -> None:
        """Writes a file, whole or not at all. Only `force` replaces a file of another format."""
        self._core.save(path_text(output), format, force)

    def to_table(self) -> Ids:
        """The members as a table, with the column `id`."""
        return Ids(self._core.to_table())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_table().__arrow_c_stream__()

    @property
    def size_in_bytes(self) -> int:
        """The size of the compressed words."""
        return self._core.size_in_bytes()

    def __len__(self) -> int:
        return self._core.len()

    def __bool__(self) -> bool:
        return self._core.min() is not None

    def __contains__(self, value: object) -> bool:
        position = _position(value)
        return position is not None and self._core.contains(position)

    def __iter__(self) -> Iterator[int]:
        return itertools.chain.from_iterable(_stretches(self._core.copy(), is_backward=False))

    def __reversed__(self) -> Iterator[int]:
        return itertools.chain.from_iterable(_stretches(self._core.copy(), is_backward=True))

    def __getitem__(self, rank: int) -> int:
        """The member that has `rank` members below it. A negative one counts from the end."""
        rank, size = operator.index(rank), len(self)
        if not -size <= rank < size:
            raise _NoRank(f"there is no member {rank} among {size}")
        return self._core.select(rank % size)

    def rank(self, value: int) -> int:
        """How many members are at or below `value`."""
        return self._core.rank(min(value, self.LIMIT - 1)) if value >= 0 else 0

    def min(self) -> int:
        """The smallest member."""
        return _some(self._core.min())

    def max(self) -> int:
        """The largest member."""
        return _some(self._core.max())

    def ranges(self) -> Iterator[range]:
        """The runs of consecutive members."""
        snapshot, start = self._core.copy(), 0
        while runs := snapshot.ranges_from(start, _MEMBERS_AT_ONCE):
            yield from itertools.starmap(range, runs)
            start = runs[-1][1]

    def add(self, value: int) -> None:
        """Adds a member."""
        self._core.add(value)

    def discard(self, value: int) -> None:
        """Removes `value` if it is a member."""
        position = _position(value)
        if position is not None:
            self._core.discard(position)

    def remove(self, value: int) -> None:
        """Removes a member, or raises `KeyError`."""
        if value not in self:
            raise _NoMember(value)
        self.discard(value)

    def pop(self) -> int:
        """Removes and returns the largest member, or raises `KeyError`."""
        largest = self._core.max()
        if largest is None:
            raise _NoMember("pop from an empty bitmap")
        self._core.discard(largest)
        return largest

    def clear(self) -> None:
        """Removes all members."""
        self._core = _native(())

    def copy(self) -> Self:
        """A copy, which shares memory until one of the two changes."""
        return self._wrap(self._core.copy())

    __copy__ = copy

    def union(self, *others: Many) -> Self:
        """The integers in any of the sets, which are combined in one pass."""
        return self._wrap(self._core.combine("|", [_native(other) for other in others]))

    def intersection(self, *others: Many) -> Self:
        """The integers in all of the sets."""
        return self._wrap(self._core.combine("&", [_possible(other) for other in others]))

    def difference(self, *others: Many) -> Self:
        """The members that none of `others` has."""
        return self._wrap(self._core.combine("-", [_possible(other) for other in others]))

    def symmetric_difference(self, other: Many) -> Self:
        """The integers in just one of the two sets."""
        return self._wrap(self._core.combine("^", [_native(other)]))

    def update(self, *others: Many) -> None:
        """Adds the members of `others`."""
        self._core.combine_in_place("|", [_native(other) for other in others])

    def intersection_update(self, *others: Many) -> None:
        """Keeps only the members that all of `others` have."""
        self._core.combine_in_place("&", [_possible(other) for other in others])

    def difference_update(self, *others: Many) -> None:
        """Removes the members of `others`."""
        self._core.combine_in_place("-", [_possible(other) for other in others])

    def symmetric_difference_update(self, other: Many) -> None:
        """Keeps the integers that are in just one of the two sets."""
        self._core.combine_in_place("^", [_native(other)])

    def intersection_len(self, other: Many) -> int:
        """How many integers are in both sets. It builds nothing."""
        return self._core.intersection_len(_possible(other))

    def isdisjoint(self, other: Many) -> bool:
        """Whether the sets share no member."""
        return self._core.is_disjoint(_possible(other))

    def issubset(self, other: Many) -> bool:
        """Whether `other` has every member."""
        return self._core.is_subset(_possible(other))

    def issuperset(self, other: Many) -> bool:
        """Whether every item of `other` is a member."""
        if isinstance(other, set | frozenset | list | tuple):
            return all(item in self for item in other)
        return _native(other).is_subset(self._core)

    def __le__(self, other: Set[Any]) -> bool:
        return self.issubset(other) if isinstance(other, Set) else NotImplemented

    def __ge__(self, other: Set[Any]) -> bool:
        return self.issuperset(other) if isinstance(other, Set) else NotImplemented

    def __or__(self, other: Set[Any]) -> Self:
        return self.union(other) if isinstance(other, Set) else NotImplemented

    def __and__(self, other: Set[Any]) -> Self:
        return self.intersection(other) if isinstance(other, Set) else NotImplemented

    def __xor__(self, other: Set[Any]) -> Self:
        return self.symmetric_difference(other) if isinstance(other, Set) else NotImplemented

    def __sub__(self, other: Set[Any]) -> Self:
        return self.difference(other) if isinstance(other, Set) else NotImplemented

    def __ror__(self, other: Iterable[Any]) -> Self:
        return self.union(other) if isinstance(other, Set) else NotImplemented

    def __rand__(self, other: Iterable[Any]) -> Self:
        return self.intersection(other) if isinstance(other, Set) else NotImplemented

    def __rxor__(self, other: Iterable[Any]) -> Self:
        return self.symmetric_difference(other) if isinstance(other, Set) else NotImplemented

    def __rsub__(self, other: Iterable[Any]) -> Self:
        return type(self)(other).difference(self) if isinstance(other, Set) else NotImplemented

    def __ior__(self, other: Set[Any]) -> Self:
        self.update(other)
        return self

    def __iand__(self, other: Set[Any]) -> Self:
        self.intersection_update(other)
        return self

    def __ixor__(self, other: Set[Any]) -> Self:
        self.symmetric_difference_update(other)
        return self

    def __isub__(self, other: Set[Any]) -> Self:
        self.difference_update(other)
        return self

    def __lshift__(self, amount: int) -> Self:
        """Each member plus `amount`."""
        return self._wrap(self._core.shift_up(count("amount", amount)))

    def __rshift__(self, amount: int) -> Self:
        """Each member minus `amount`, without those that would be negative."""
        return self._wrap(self._core.shift_down(count("amount", amount)))

    def __repr__(self) -> str:
        shown = ", ".join(map(str, self._core.members_from(0, _MEMBERS_SHOWN, False)))
        if len(self) > _MEMBERS_SHOWN:
            return f"<Bitmap of {len(self):,}: {shown}, ...>"
        return f"Bitmap([{shown}])" if self else "Bitmap()"

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_bytes, (self.to_bytes(),)

    @classmethod
    def _wrap(cls, core: _core.Bitmap) -> Self:
        bitmap = cls.__new__(cls)
        bitmap._core = core
        return bitmap


class _NoMember(Error, KeyError):
    pass


class _NoRank(Error, IndexError):
    pass


def _native(members: Many) -> _core.Bitmap:
    if isinstance(members, Bitmap):
        return members._core
    if isinstance(members, range) and members:
        first, last = sorted([members[0], members[-1]])
        if first < 0:
            raise DataError(f"a bitmap holds no negative integer such as {first}")
        if last >= Bitmap.LIMIT:
            raise LimitError(f"a bitmap holds only integers below 2**53, not {last}")
        return _core.Bitmap.of_range(first, last, abs(members.step) if first < last else 1)
    return _core.Bitmap(many(members))


def _possible(items: Many) -> _core.Bitmap:
    """Those that could be members. As with a `set`, any others are simply not in common."""
    if isinstance(items, set | frozenset | list | tuple):
        items = [position for item in items if (position := _position(item)) is not None]
    return _native(items)


def _position(value: Any) -> int | None:
    try:
        position = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        return None
    return position if 0 <= position < Bitmap.LIMIT else None


def _stretches(snapshot: _core.Bitmap, is_backward: bool) -> Iterator[list[int]]:
    start = Bitmap.LIMIT if is_backward else 0
    while members := snapshot.members_from(start, _MEMBERS_AT_ONCE, is_backward):
        yield members
        start = members[-1] if is_backward else members[-1] + 1


def _some(member: int | None) -> int:
    if member is None:
        raise DataError("the bitmap is empty")
    return member
