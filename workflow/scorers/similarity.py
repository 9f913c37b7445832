"""Cosine similarity from any embedding model."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...errors import ServiceError
from . import probes
from .embedding import Embedder, Keep, Vectors, in_parallel, mean_of_windows, windows
from .memory import VALUES, MemoryCache
from .protocol import Cache, Item, Scorer, Scores, Spec, Tick

_SAME_VECTOR = 0.99999
_SAFE_WINDOW = 250  # Characters that any embedding model reads at once, in any script.


class EmbeddingScorer(Scorer):
    """The best cosine over the references. The model loads only when a vector is missing."""

    spec: Any  # An `EmbeddingSpec`, whose module imports this one.

    def __init__(self, spec: Spec, load: Callable[[], Embedder], cache: Cache | None) -> None:
        super().__init__(spec)
        self._load, self._cache = load, cache or MemoryCache()
        self.batch_texts = min(8192, VALUES // (self.spec.dimensions or 1536))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The vectors as they are scored: of the prefix and each text, and not normalised."""
        found = self._vectors(texts, lambda: None)
        return np.stack([found[text] for text in texts])

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        texts = [text for item in items for text in (*item.references, item.response)]
        vectors = self._vectors(texts, tick)

        def similarity(reference: str, response: str) -> float:
            cosine = _cosine(vectors[reference], vectors[response])
            if cosine > _SAME_VECTOR and self._may_be_unread(reference, response):
                return _cosine(self._in_windows(reference, tick), self._in_windows(response, tick))
            return cosine

        best = [max(similarity(text, item.response) for text in item.references) for item in items]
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

    def _may_be_unread(self, one: str, other: str) -> bool:
        """Some servers, such as Ollama, drop the end of a long text without a word.

        Two different texts with a long common start then get the same vector.
        """
        unknown_limit = self.spec.traits.paid
        return unknown_limit and one != other and one[:_SAFE_WINDOW] == other[:_SAFE_WINDOW]

    def _in_windows(self, text: str, tick: Tick) -> Vectors:
        parts = windows(text, _SAFE_WINDOW)
        vectors = self._vectors(parts, tick)
        self.too_long += 1
        return mean_of_windows(np.stack([vectors[part] for part in parts]), list(map(len, parts)))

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

        before = self.model.too_long
        self.model.embed([prefix + text for text in texts], checked, tick)
        self.too_long += self.model.too_long - before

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
