"""A bitmap against Python's set."""

import copy
import operator
import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pyewah
from pyewah import Bitmap

OPERATORS = [getattr(operator, name) for name in "and_ or_ xor sub le lt ge gt eq ne".split()]
IN_PLACE = [operator.iand, operator.ior, operator.ixor, operator.isub]
METHODS = """union intersection difference symmetric_difference isdisjoint issubset issuperset
    update intersection_update difference_update symmetric_difference_update""".split()


def some_set(rng):
    members = set(rng.sample(range(300), rng.choice([0, 1, 40])))
    start = rng.choice([0, 100, 2**40])
    return members | set(range(start, start + rng.choice([0, 200, 5000])))


@pytest.mark.parametrize("seed", range(30))
def test_it_does_what_a_set_does(seed):
    rng = random.Random(seed)
    first, second = some_set(rng), some_set(rng)
    for left, right in [(Bitmap(first), Bitmap(second)), (Bitmap(first), second), (first, Bitmap(second))]:
        for combine in OPERATORS:
            assert combine(left, right) == combine(first, second)
    for combine in IN_PLACE:
        bitmap = Bitmap(first)
        assert combine(bitmap, second) is bitmap and bitmap == combine(set(first), second)
    for name in METHODS:
        bitmap, model = Bitmap(first), set(first)
        assert getattr(bitmap, name)(list(second)) == getattr(model, name)(second) and bitmap == model
    bitmap, ordered = Bitmap(first), sorted(first)
    assert list(bitmap) == list(reversed(bitmap))[::-1] == [it for run in bitmap.ranges() for it in run] == ordered
    assert (len(bitmap), bool(bitmap), bitmap.rank(150)) == (len(first), bool(first), sum(it <= 150 for it in first))
    assert bitmap << 3 >> 100 == {it - 97 for it in first if it >= 97}
    assert bitmap.intersection_len(second) == len(first & second)
    assert Bitmap.at_least(2, [first, second, range(50)]) == first & second | (first | second) & set(range(50))
    if first:
        assert (bitmap.min(), bitmap.max(), bitmap[-1], bitmap.pop()) == (ordered[0], *[ordered[-1]] * 3)
    for member in rng.sample(range(300), 20):
        for name in ["add", "discard"][: 1 + member % 2]:
            getattr(bitmap, name)(member)
        assert (member in bitmap) == (member % 2 == 0)


@pytest.mark.parametrize("column", [iter, np.array, pd.Series, pl.Series, pa.array, lambda it: np.array(it, "u1")])
def test_any_column_of_integers_makes_one(column):
    assert Bitmap(column([9, 3, 3, 200])) == {3, 9, 200}


def test_long_ranges_cost_nothing_and_cannot_fill_memory():
    everything = Bitmap(range(Bitmap.LIMIT))
    assert len(everything - Bitmap(range(10, 0, -2))) == 2**53 - 5 and everything.size_in_bytes < 10**8
    assert repr(everything).startswith("<Bitmap of 9,007,199,254,740,992: 0, 1,")
    with pytest.raises(pyewah.LimitError):
        everything.to_table()


@pytest.mark.parametrize("members", [[-1], [2**53], [2**70], ["7"], [0.5], [None], [True], range(-1, 3), 7, "12"])
def test_what_is_no_member_is_refused(members):
    with pytest.raises(pyewah.Error):
        Bitmap(members)


def test_what_cannot_be_a_member_is_simply_not_in_it():
    bitmap, others = Bitmap([1, 2]), {1, -1, "a", 2**70, None}
    assert [item in bitmap for item in (1.0, -1, "a", 2**70, None)] == [True, False, False, False, False]
    assert (bitmap & others, bitmap - others, bitmap == {1, "a"}, bitmap >= others) == ({1}, {2}, False, False)


def test_copies_and_iterators_do_not_see_later_changes():
    bitmap = Bitmap([1, 2])
    kept = [bitmap.copy(), copy.copy(bitmap), copy.deepcopy(bitmap), Bitmap(bitmap), iter(bitmap)]
    bitmap.add(3)
    assert [set(it) for it in kept] == [{1, 2}] * 5 and repr(bitmap) == "Bitmap([1, 2, 3])"
    with pytest.raises(TypeError):
        hash(bitmap)


@pytest.mark.parametrize("format", ["ewah", "javaewah", "cpp", "roaring", "roaring64", "list", "ranges"])
def test_formats(format, tmp_path):
    bitmap = Bitmap([1, *range(70, 500), 10**6])
    bitmap.save(tmp_path / "set", format)
    assert (tmp_path / "set").read_bytes() == bitmap.to_bytes(format)
    assert Bitmap.open(tmp_path / "set", format) == Bitmap.from_bytes(bitmap.to_bytes(format), format) == bitmap
    assert pickle.loads(pickle.dumps(bitmap)) == Bitmap(pl.DataFrame(bitmap)) == bitmap
    with pytest.raises(pyewah.Error):
        Bitmap.from_bytes(b"\xff" * 9, format)
