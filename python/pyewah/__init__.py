"""A bitmap index of profiles and their events: a data frame in, an audience out.

>>> import pyewah
>>> index = pyewah.build("examples/profiles.csv", id="id")
>>> len(index.select("programmer AND glasses AND hair = ?", "long"))
8
"""

import importlib as _importlib
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._audience import Audience, RowStream
from ._bitmap import Bitmap
from ._build import build, merge
from ._core import __version__
from ._filter import Filter
from ._index import Index
from ._matcher import Matcher
from ._options import InputOptions
from ._progress import Progress
from ._query import Query
from ._storage import Follower, change, follow, open, vacuum
from ._table import Ids, Table
from ._threads import set_threads
from .errors import (
    AccessError,
    ArgumentTypeError,
    DamagedFileError,
    DataError,
    DataWarning,
    Error,
    InternalError,
    LimitError,
    NotFoundError,
    QueryError,
    QueryWarning,
    StorageError,
    SupersededError,
)

__all__ = [
    "AccessError",
    "ArgumentTypeError",
    "Audience",
    "Bitmap",
    "DamagedFileError",
    "DataError",
    "DataWarning",
    "Error",
    "Filter",
    "Follower",
    "Ids",
    "Index",
    "InputOptions",
    "InternalError",
    "LimitError",
    "Matcher",
    "NotFoundError",
    "Progress",
    "Query",
    "QueryError",
    "QueryWarning",
    "RowStream",
    "StorageError",
    "SupersededError",
    "Table",
    "__version__",
    "build",
    "change",
    "follow",
    "merge",
    "open",
    "set_threads",
    "vacuum",
]

if _TYPE_CHECKING:
    from . import spark as spark
else:

    def __getattr__(name: str) -> object:
        """`pyewah.spark` is imported when it is first used, since it needs pyspark."""
        if name == "spark":
            return _importlib.import_module(".spark", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
