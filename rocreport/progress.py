"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is, and how much there is (0 if that is not known)."""


def no_progress(description: str, done: int, total: int) -> None:
    """For callers that show none."""
