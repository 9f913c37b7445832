"""Reading several things from a workspace while labels may be arriving."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from .base import WorkspaceBase

Found = TypeVar("Found")


def snapshot(workspace: "WorkspaceBase", read: Callable[[], Found]) -> Found:
    """Call `read` until nothing changed meanwhile, so that its parts agree. It holds no lock."""
    while True:
        inputs, found = workspace.inputs(), read()
        if workspace.inputs() == inputs:
            return found
