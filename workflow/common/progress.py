"""How slow steps tell an interface where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, the amount done and the total, if known.

A callback may raise to cancel the step, which then stops as it would on Ctrl-C.
"""


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""
