"""The errors and warnings. Each error is also the built-in exception that fits it."""


class Error(Exception):
    """The base of all errors of this package."""


class QueryError(Error, ValueError):
    """The request is wrong: a query, an option or an argument."""


class ArgumentTypeError(Error, TypeError):
    """Data, a value or a keyword is of a kind that cannot be used there."""


class DataError(Error, ValueError):
    """The data is malformed, ambiguous, or does not fit where it is to go."""


class DamagedFileError(Error, ValueError):
    """A file is cut short or inconsistent, or is not of a kind or version that can be read."""


class LimitError(Error, OverflowError):
    """Something is past a fixed limit, a budget or the memory that is available."""


class StorageError(Error, OSError):
    """The system or the store failed."""


class NotFoundError(StorageError, FileNotFoundError):
    """There is nothing at a path or URL."""


class AccessError(StorageError, PermissionError):
    """Reading or writing is not allowed."""


class SupersededError(StorageError):
    """A later version of a dataset took away a part that this one had not opened yet."""


class InterruptedWaitError(StorageError, InterruptedError):
    """A signal cut short the wait for another writer of a file. Nothing was written, so try again."""


class InternalError(Error, RuntimeError):
    """A fault in this package. Please report it."""


class DataWarning(UserWarning):
    """Something in the data was indexed, but perhaps not as its author meant."""


class QueryWarning(UserWarning):
    """A query has a value or an id that nobody has. It matches nobody, which may be a typo."""
