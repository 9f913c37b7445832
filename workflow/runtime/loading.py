"""What the models of one thresholds file are loaded with."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sharing import SharedContext


class ScorerLoader:
    """Makes the file's one scorer context when texts are first scored, and not before."""

    def __init__(self, trust_code: bool, functions: Mapping[str, Callable[..., Any]]) -> None:
        self._trust_code, self._functions = trust_code, dict(functions)
        self.lock = threading.RLock()
        """Held while a model loads, so that a burst of first calls loads it once."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A grader can be sent to a worker process, which loads its own models."""
        return type(self), (self._trust_code, self._functions)

    @cached_property
    def context(self) -> "SharedContext":
        from .sharing import SharedContext

        return SharedContext(trust_code=self._trust_code, functions=self._functions)
