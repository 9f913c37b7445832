"""The cache of a scorer that has no workspace."""

from collections.abc import Sequence

from .embedding import Vectors

VALUES = 10_000_000
"""How many numbers a scorer may hold in memory."""
_OVERHEAD = 200  # What a text and its entry take, counted in numbers.


class MemoryCache:
    """Saves embedding the same references on every call. It starts afresh when it is full."""

    def __init__(self) -> None:
        self._vectors: dict[tuple[str, str], Vectors] = {}

    def get(self, space: str, texts: Sequence[str]) -> dict[str, Vectors]:
        vectors = self._vectors
        return {text: vectors[space, text] for text in texts if (space, text) in vectors}

    def put(self, space: str, texts: Sequence[str], vectors: Vectors) -> None:
        if len(self._vectors) * (vectors.shape[1] + _OVERHEAD) > VALUES:
            self._vectors = {}
        self._vectors.update(zip(((space, text) for text in texts), vectors, strict=True))
