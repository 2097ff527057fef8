"""What the jobs that write and read have in common."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from .. import _core, errors
from .._arguments import Path, StorageOptions, location, path_text
from .._threads import set_threads

# How an executor's traceback ends, where Spark quotes it.
_RAISED = re.compile(r"^\s*pyewah\.errors\.(\w+Error): (.*)$", re.MULTILINE)

# Hadoop reads `dbfs:/shop` as a URL, so it must not pass for a local folder named `dbfs:`.
_HADOOP_SCHEME = re.compile(r"^([A-Za-z][A-Za-z0-9]+):/(?!/)")

_SECONDS_FOR_TASKS_TO_END = 60


class Place:
    """A location that can be sent to executors. It has no text, so no traceback shows its credentials."""

    def __init__(self, path: Path, storage_options: StorageOptions | None) -> None:
        self._path = _HADOOP_SCHEME.sub(r"\1:///", path_text(path))
        if "://" not in self._path:
            # An executor has another working folder.
            self._path = os.path.abspath(self._path)
        self._storage_options = dict(storage_options or {})

    def native(self) -> _core.Location:
        # Nothing overwrites a dataset's parts, which cannot be said of an index file.
        return location(self._path, self._storage_options, map=os.path.isdir(self._path))


def limit_threads() -> None:
    """Keeps a task to the cores that Spark has given it."""
    if task := TaskContext.get():
        set_threads(max(int(task.cpus()), 1))


def for_parts(
    spark: SparkSession, parts: Iterable[int], work: Callable[[int], Iterable[Any]], schema: StructType | str
) -> DataFrame:
    """The record batches that `work` gives for each of `parts`, in a task of its own."""
    numbers = list(parts)

    def run_part(batches: Iterable[Any]) -> Iterator[Any]:
        limit_threads()
        for batch in batches:
            for position in batch["id"].to_pylist():
                yield from work(numbers[position])

    return spark.range(0, len(numbers), 1, len(numbers)).mapInArrow(run_part, schema)


@contextmanager
def executor_errors() -> Iterator[None]:
    """Raises what an executor raised, if that is one of this package's errors."""
    try:
        yield
    except errors.Error:
        raise
    except Exception as failure:
        raised = _RAISED.search(str(failure))
        if raised is None:
            raise
        raise getattr(errors, raised[1], errors.Error)(raised[2]) from None


class Jobs:
    """The jobs that a thread starts from now on. Spark Connect does not tell of them."""

    def __init__(self, spark: SparkSession) -> None:
        try:
            self._context = spark.sparkContext
        except (AttributeError, NotImplementedError):
            self._earlier = None
        else:
            self._earlier = self._in_group()

    def wait_for_failed(self) -> None:
        """Spark reports a job's failure before it has stopped the other tasks, which may still be writing."""
        if self._earlier is None:
            return
        tracker, deadline = self._context.statusTracker(), time.monotonic() + _SECONDS_FOR_TASKS_TO_END
        while time.monotonic() < deadline:
            # The tracker hears of things a moment after they happen.
            time.sleep(0.5)
            jobs = [tracker.getJobInfo(job) for job in self._in_group() - self._earlier]
            failed = [stage for job in jobs if job and job.status == "FAILED" for stage in job.stageIds]
            if not any(stage and stage.numActiveTasks for stage in map(tracker.getStageInfo, failed)):
                return

    def _in_group(self) -> set[int]:
        group = self._context.getLocalProperty("spark.jobGroup.id")
        return set(self._context.statusTracker().getJobIdsForGroup(group))
