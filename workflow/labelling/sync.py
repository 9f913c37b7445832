"""Tasks out to Label Studio, and labels in."""

from .pulling import Pulled, pull
from .pushing import Pushed, push

__all__ = ["Pulled", "Pushed", "pull", "push"]
