"""The `europoly` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's handler would only note a Ctrl-C for later; the command installs one that its loops poll.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run(["europoly", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
