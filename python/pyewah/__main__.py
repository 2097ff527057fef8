"""The `ewah` command."""

import signal
import sys

from . import _core


def main() -> int:
    """Runs the command with this process's arguments, and returns its exit status."""
    # Python's handler would wait for the command to end. An ignored signal stays ignored, and so does
    # SIGPIPE, as in any Rust program.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command(["ewah", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
