"""Issues warnings at the caller's own line."""

import os
import sys
import warnings
from collections.abc import Iterable
from types import FrameType

_PACKAGE = os.path.dirname(__file__) + os.sep


def warn(messages: Iterable[str], category: type[Warning]) -> None:
    for message in messages:
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, category, stacklevel=level)
