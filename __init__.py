"""Calibrate similarity thresholds for LLM evaluation from a few human labels.

Names load on first use, so that a production service can call `load_thresholds`
without importing anything that only calibration needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import CutlineError, InputError, NoThresholdError, ServiceError
from .version import __version__

if TYPE_CHECKING:
    from .ui.notebook.workspace import Workspace
    from .workflow.runtime.testing import assert_passes
    from .workflow.runtime.thresholds import load_thresholds
    from .workflow.scorers.protocol import Context, Item, Scorer, Scores, Spec, Traits
    from .workflow.scorers.registry import scorer_for

__all__ = [
    "Context",
    "CutlineError",
    "InputError",
    "Item",
    "NoThresholdError",
    "Scorer",
    "Scores",
    "ServiceError",
    "Spec",
    "Traits",
    "Workspace",
    "__version__",
    "assert_passes",
    "load_thresholds",
    "scorer_for",
]

_HOMES = {
    **dict.fromkeys(
        ("Context", "Item", "Scorer", "Scores", "Spec", "Traits"), ".workflow.scorers.protocol"
    ),
    "Workspace": ".ui.notebook.workspace",
    "assert_passes": ".workflow.runtime.testing",
    "load_thresholds": ".workflow.runtime.thresholds",
    "scorer_for": ".workflow.scorers.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
