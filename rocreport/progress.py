"""How long work tells its caller where it is, and how the caller stops it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is, and how much there is (0 if unknown). It may raise `Cancelled`."""


class Cancelled(KeyboardInterrupt):
    """Raised by a `Progress` to stop the work, and caught by whoever started it.

    It takes the path of Ctrl+C: no handler of errors catches it, worker processes are stopped, nothing is left half
    written, and the earlier output stays whole.
    """


def no_progress(description: str, done: int, total: int) -> None:
    """For callers that show none."""
