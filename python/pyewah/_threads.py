"""How many threads the package uses."""

from . import _core
from ._arguments import optional_count


def set_threads(threads: int | None) -> None:
    """Lets each later call work on at most so many threads. With `None` it is one for each core, as at first."""
    _core.set_threads(optional_count("threads", threads, least=1))
