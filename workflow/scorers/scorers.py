from .protocol import Scorer
from .registry import scorer_for

__all__ = ["Scorer", "scorer_for"]
