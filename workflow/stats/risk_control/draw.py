"""Moved to `planning.draw`."""

from .planning.draw import draw_for_target

__all__ = ["draw_for_target"]
