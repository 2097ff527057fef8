"""Makes a new index, from data or from other indexes."""

from collections.abc import Iterable
from typing import Literal, Unpack

from . import _core
from ._arguments import Path, StorageOptions, count, location, optional_count, path_text
from ._index import Index
from ._options import InputOptions, input_options
from ._progress import ProgressOption, reporting
from ._sources import Data, paths, sources
from .errors import ArgumentTypeError, QueryError


def build(
    data: Data,
    *,
    output: Path | None = None,
    parts: int | None = None,
    memory: int | str | None = None,
    temp_dir: Path | None = None,
    cluster: bool = False,
    force: bool = False,
    storage_options: StorageOptions | None = None,
    progress: ProgressOption = None,
    **options: Unpack[InputOptions],
) -> Index:
    """Indexes a frame of pandas, polars, pyarrow or DuckDB, a data file or folder, or a list of them.

    An iterator of frames with the same columns is read one frame at a time. `InputOptions` has the keywords that say
    how to read the data, such as `id`, `tags`, `events` and `schema`.

    `output` also saves the index there: to a file, a folder or `s3://bucket/prefix`. `parts` makes a dataset
    of so many parts. `memory`, in bytes or as text such as `"2G"`, builds a dataset at `output` within that much,
    with the rest in `temp_dir`. `cluster` sorts the rows, as `Index.cluster` does.

    A long build shows its progress on a terminal or in a notebook. `progress` turns that on or off, or is a
    function to report to.
    """
    if memory is not None and output is None:
        raise QueryError("memory= needs output=, since an index that is not saved is all in memory")
    if memory is not None and not isinstance(memory, str):
        memory = str(count("memory", memory))
    folder = None if temp_dir is None else path_text(temp_dir)
    layout = _core.Layout(optional_count("parts", parts, least=1), memory, folder, cluster)
    reading, inputs = input_options(options), sources(data)
    target = _target(output, storage_options, force, paths(inputs), in_parts=parts is not None or memory is not None)
    with reporting(progress) as report:
        core, summary = _core.build(inputs, reading, layout, target, report)
    return Index(core, origin=target)._with_summary(summary)


def merge(
    indexes: Iterable[Index],
    *,
    output: Path | None = None,
    parts: int | None = None,
    last_wins: bool = False,
    repeats: Literal["keep", "skip"] | None = None,
    force: bool = False,
    storage_options: StorageOptions | None = None,
) -> Index:
    """The index that one build over the data of all `indexes` would give.

    Two values for one profile's attribute are an error, unless `last_wins` is given here or was given to every
    build. So is an event that two of them have, unless events have ids or `repeats` is given.

    The other keywords are those of `build`. Without `parts`, a file has one, a dataset at `output` keeps its number,
    and any other result has at least as many as each of `indexes`.
    """
    listed = list(indexes)
    if not listed or not all(isinstance(index, Index) for index in listed):
        raise ArgumentTypeError("merge takes a list of one or more indexes, as build() and open() give them")
    parts = optional_count("parts", parts, least=1)
    target = _target(output, storage_options, force, [], in_parts=parts is not None)
    core = _core.merge([index._loaded() for index in listed], parts, last_wins, repeats, target)
    return Index(core, origin=target)


def _target(
    output: Path | None, storage_options: StorageOptions | None, force: bool, inputs: list[str], in_parts: bool
) -> _core.Location | None:
    """Refuses a place that a typo may have named, before any work is done."""
    if output is None:
        if storage_options:
            raise QueryError("storage_options= is for output=; data is read from frames and local files")
        return None
    target = location(output, storage_options, in_parts=in_parts)
    target.check_target(force, inputs)
    return target
