"""Filters never forget a key, whichever way it came."""

import pickle
import subprocess
import sys
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pyewah
from pyewah import Filter


@pytest.mark.parametrize("kind", ["bloom", "scalable", "counting", "cuckoo"])
def test_it_has_every_key_and_few_others(kind, tmp_path):
    filter = Filter(70_000, 0.01, kind=kind, seed=7)
    filter.update(np.arange(69_000))
    filter.save(tmp_path / "keys.ewf")
    for same in [filter, Filter.open(tmp_path / "keys.ewf"), pickle.loads(pickle.dumps(filter))]:
        assert same.kind == kind and all(same.contains_each(range(69_000)))
    assert sum(filter.contains_each(pl.int_range(-50_000, 0, eager=True))) < 750


@pytest.mark.parametrize(
    ("keys", "columns"),
    [
        (["é", "", " a "], [list, pd.Series, pl.Series, np.array, lambda it: pa.array(it).dictionary_encode()]),
        ([b"\xff\x00", b"ab"], [pa.array, pl.Series, lambda it: pa.array(it, pa.binary(2))]),
        ([-7, 2**62], [np.array, pa.array, lambda it: [str(key) for key in it]]),
        ([uuid.UUID(int=7)], [lambda it: pa.array([key.bytes for key in it], pa.uuid())]),
    ],
)
def test_a_key_is_the_same_alone_and_in_any_column(keys, columns):
    alone = Filter(100)
    assert all(alone.add(key) for key in keys) and all(key in alone for key in keys)
    for column in columns:
        together = Filter(100)
        together.update(column(keys))
        assert together.to_bytes() == alone.to_bytes()


def test_its_file_is_that_of_the_command(tmp_path):
    (tmp_path / "keys.txt").write_text("张三\n42\n", encoding="utf-8")
    command = [sys.executable, "-m", "pyewah", "filter", "build", "keys.txt", "--capacity", "100", "-o", "keys.ewf"]
    subprocess.run(command, cwd=tmp_path, check=True)
    filter = Filter(100)
    filter.update(["张三", 42])
    assert filter.to_bytes() == (tmp_path / "keys.ewf").read_bytes()


def test_removing_and_joining():
    counting = Filter(100, kind="counting", wide_counters=True)
    counting.update(["a", "b"])
    assert counting.remove_each(["a", "a"]) == [True, False] and "b" in counting
    with pytest.raises(KeyError):
        counting.remove("a")
    first, second = Filter(100), Filter(100)
    second.add("b")
    first |= second
    first |= first
    assert "b" in first
    for wrong in [lambda: first.remove("b"), lambda: first.__ior__(Filter(100, seed=1)), lambda: Filter(9, rate=2)]:
        with pytest.raises(pyewah.QueryError):
            wrong()


def test_bad_keys_and_too_many():
    for keys in ["one", [None], [0.5], pa.array(["a", None])]:
        with pytest.raises(pyewah.Error):
            Filter(10).update(keys)
    with pytest.warns(pyewah.DataWarning, match="past its capacity"):
        Filter(100).update(range(1000))
