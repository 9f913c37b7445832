"""Cosine similarity from any embedding model."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...errors import ServiceError
from . import probes
from .embedding import Embedder, Keep, Vectors, in_parallel
from .memory import VALUES, MemoryCache
from .protocol import Cache, Item, Scorer, Scores, Spec, Tick


class EmbeddingScorer(Scorer):
    """The best cosine over the references. The model loads only when a vector is missing."""

    spec: Any  # An `EmbeddingSpec`, whose module imports this one.

    def __init__(self, spec: Spec, load: Callable[[], Embedder], cache: Cache | None) -> None:
        super().__init__(spec)
        self._load, self._cache = load, cache or MemoryCache()
        self.batch_texts = min(self.batch_texts, VALUES // (self.spec.dimensions or 1536))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The vectors as they are scored: of the prefix and each text, and not normalised."""
        found = self._vectors(texts, lambda: None)
        return np.stack([found[text] for text in texts])

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        texts = [text for item in items for text in (*item.references, item.response)]
        vectors = self._vectors(texts, tick)
        best = [
            max(_cosine(vectors[text], vectors[item.response]) for text in item.references)
            for item in items
        ]
        return Scores(np.array(best))

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        found: dict[str, Vectors] = {}

        def keep(some: Sequence[str], vectors: Vectors) -> None:
            found.update(zip(some, vectors, strict=True))

        # Loading may mean a download, which the user must be able to cancel.
        in_parallel(lambda each, _: each.model, [self], 1, tick)
        self._embed(probes.PROBES, self.spec.asked_dimensions, keep, tick)
        self._check_length(len(found[text]) for text in probes.PROBES)
        vectors = np.stack([found[text] for text in probes.PROBES])
        learned = {"dimensions": vectors.shape[1], "truncation": self.model.truncation}
        self.spec = replace(self.spec, **learned)
        return probes.fingerprint(vectors)

    @cached_property
    def model(self) -> Embedder:
        return self._load()

    def _vectors(self, texts: Sequence[str], tick: Tick) -> dict[str, Vectors]:
        distinct, space = list(dict.fromkeys(texts)), self.spec.cache_key
        found = self._cache.get(space, distinct)

        def keep(some: Sequence[str], vectors: Vectors) -> None:
            self._cache.put(space, some, vectors)
            found.update(zip(some, vectors, strict=True))

        if missing := [text for text in distinct if text not in found]:
            self._embed(missing, self.spec.dimensions, keep, tick)
        self._check_length(map(len, found.values()))
        return found

    def _embed(self, texts: Sequence[str], length: int | None, keep: Keep, tick: Tick) -> None:
        prefix = self.spec.prefix

        def checked(some: Sequence[str], vectors: Vectors) -> None:
            if length and vectors.shape[1] != length:
                raise self._unusable(f"of {vectors.shape[1]} dimensions instead of {length}")
            usable = np.isfinite(vectors).all(axis=1) & vectors.any(axis=1)
            if not usable.all():
                example = some[int(usable.argmin())][:40]
                raise self._unusable(f"that are zero or not numbers, as for {example!r}")
            keep([text.removeprefix(prefix) for text in some], vectors)

        self.model.embed([prefix + text for text in texts], checked, tick)
        self.too_long = self.model.cut

    def _check_length(self, lengths: Iterable[int]) -> None:
        if len(set(lengths)) > 1:
            raise self._unusable("of different lengths")

    def _unusable(self, why: str) -> ServiceError:
        return ServiceError(
            f"{self.spec.model} gave vectors {why}. "
            "Check which model goes by that name, and its options."
        )


def _cosine(one: Vectors, other: Vectors) -> float:
    """In doubles and then rounded, so that parallel vectors score exactly 1."""
    a, b = one.astype(np.float64), other.astype(np.float64)
    return round(float(a @ b) / math.sqrt((a @ a) * (b @ b)), 10)
