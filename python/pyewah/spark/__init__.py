"""Datasets from and to Spark: executors build or read the parts, and no row passes through the driver.

It needs `pip install "pyewah[spark]"`, on the executors too.
"""

try:
    from ._read import read, read_events
    from ._write import write
except ModuleNotFoundError as error:
    error.add_note('pyewah.spark needs it: `pip install "pyewah[spark]"`.')
    raise

__all__ = ["read", "read_events", "write"]
