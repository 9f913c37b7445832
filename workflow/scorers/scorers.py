"""Scores from texts. A workspace and production run this same code, so their scores agree."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from ...errors import InputError, ServiceError
from ..stats.pool import Floats
from . import lexical, probes
from .embedding import Embedder, Keep, Tick, Vectors
from .endpoint import Access, endpoint_for
from .identity import Identity

Pair = tuple[str | Sequence[str], str]
"""One or several references, and a response."""

# A page of rows is in memory at once, with its vectors.
_PAGE_TEXTS, _PAGE_CHARACTERS, _PAGE_VALUES = 8192, 4_000_000, 10_000_000


class Cache(Protocol):
    def get(self, texts: Sequence[str]) -> dict[str, Vectors]: ...

    def put(self, texts: Sequence[str], vectors: Vectors, /) -> None: ...


class Scorer(ABC):
    lowest: float
    """The score of a blank response, which no other can fall under."""

    def __init__(self, identity: Identity) -> None:
        self.identity = dict(identity)

    def score(self, pairs: Iterable[Pair], tick: Tick = lambda: None) -> Floats:
        """Each response's best score over its references, or NaN where those are all blank."""
        pages = [self._score_page(page, tick) for page in self._pages(pairs)]
        return np.concatenate([np.empty(0), *pages])

    def probe(self, tick: Tick = lambda: None) -> list[float]:
        """The fingerprint of the model as it is now. Only embedding models can change."""
        return []

    def _score_page(self, page: list[tuple[list[str], str]], tick: Tick) -> Floats:
        measure = self._measure([text for pair in page for text in texts_of(pair)], tick)
        scores = [
            max((measure(reference, response) for reference in references), default=np.nan)
            if response.strip()
            else self.lowest
            for references, response in page
        ]
        tick()
        return np.array(scores)

    def _pages(self, pairs: Iterable[Pair]) -> Iterator[list[tuple[list[str], str]]]:
        limit = min(_PAGE_TEXTS, _PAGE_VALUES // (self.identity.get("dimensions") or 1536))
        page: list[tuple[list[str], str]] = []
        texts = characters = 0
        for given, response in pairs:
            references, response = _filled(given), _whole(response)
            page.append((references, response))
            texts += len(references) + 1
            characters += sum(map(len, references)) + len(response)
            if texts >= limit or characters >= _PAGE_CHARACTERS:
                yield page
                page, texts, characters = [], 0, 0
        if page:
            yield page

    @abstractmethod
    def _measure(self, texts: list[str], tick: Tick) -> Callable[[str, str], float]:
        """A function that scores any two of these texts."""


class LexicalScorer(Scorer):
    lowest = 0.0

    def _measure(self, texts: list[str], tick: Tick) -> Callable[[str, str], float]:
        return lexical.MEASURES[self.identity["model"]]


class EmbeddingScorer(Scorer):
    """Cosine similarity. The model is loaded, or its key looked up, only when a vector lacks."""

    lowest = -1.0

    def __init__(self, identity: Identity, access: Access, cache: Cache) -> None:
        super().__init__(identity)
        self._access, self._cache = access, cache
        self._asked: int | None = identity["dimensions"] if identity.get("shortened") else None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The vectors as they are scored: of the prefix and each text, and not normalised."""
        found = self._vectors(texts, lambda: None)
        return np.stack([found[text] for text in texts])

    def probe(self, tick: Tick = lambda: None) -> list[float]:
        found: dict[str, Vectors] = {}

        def keep(some: Sequence[str], vectors: Vectors) -> None:
            found.update(zip(some, vectors, strict=True))

        self._embed(probes.PROBES, self._asked, keep, tick)
        self._check_length(len(found[text]) for text in probes.PROBES)
        return probes.fingerprint(np.stack([found[text] for text in probes.PROBES]))

    @cached_property
    def model(self) -> Embedder:
        kind, name = self.identity["kind"], self.identity["model"]
        if kind == "local":
            from .local import LocalModel

            return LocalModel(name, self._asked)
        if kind == "st":
            from .st import SentenceTransformersModel

            return SentenceTransformersModel(name, self._asked)
        endpoint = endpoint_for(self.identity, self._access.base_url)
        from .remote import RemoteModel

        return RemoteModel(endpoint, name, self._asked, self._access.timeout)

    def _measure(self, texts: list[str], tick: Tick) -> Callable[[str, str], float]:
        vectors = self._vectors(texts, tick)
        return lambda one, other: _cosine(vectors[one], vectors[other])

    def _vectors(self, texts: Sequence[str], tick: Tick) -> dict[str, Vectors]:
        distinct = list(dict.fromkeys(texts))
        found = self._cache.get(distinct)

        def keep(some: Sequence[str], vectors: Vectors) -> None:
            self._cache.put(some, vectors)
            found.update(zip(some, vectors, strict=True))

        if missing := [text for text in distinct if text not in found]:
            self._embed(missing, self.identity.get("dimensions"), keep, tick)
        self._check_length(map(len, found.values()))
        return found

    def _embed(self, texts: Sequence[str], length: int | None, keep: Keep, tick: Tick) -> None:
        prefix = self.identity.get("prefix") or ""

        def checked(some: Sequence[str], vectors: Vectors) -> None:
            if length and vectors.shape[1] != length:
                raise self._unusable(f"of {vectors.shape[1]} dimensions instead of {length}")
            usable = np.isfinite(vectors).all(axis=1) & vectors.any(axis=1)
            if not usable.all():
                example = some[int(usable.argmin())][:40]
                raise self._unusable(f"that are zero or not numbers, as for {example!r}")
            keep([text.removeprefix(prefix) for text in some], vectors)

        self.model.embed([prefix + text for text in texts], checked, tick)

    def _check_length(self, lengths: Iterable[int]) -> None:
        if len(set(lengths)) > 1:
            raise self._unusable("of different lengths")

    def _unusable(self, why: str) -> ServiceError:
        return ServiceError(
            f"{self.identity['model']} gave vectors {why}. "
            "Check which model goes by that name, and its options."
        )


class _Recent:
    """Saves embedding the same references on every call, in bounded memory."""

    def __init__(self) -> None:
        self._vectors: dict[str, Vectors] = {}

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        vectors = self._vectors
        return {text: vectors[text] for text in texts if text in vectors}

    def put(self, texts: Sequence[str], vectors: Vectors) -> None:
        if len(self._vectors) * vectors.shape[1] > _PAGE_VALUES:
            self._vectors = {}
        self._vectors.update(zip(texts, vectors, strict=True))


def scorer_for(
    identity: Identity, access: Access | None = None, cache: Cache | None = None
) -> Scorer:
    """What computes an identity's scores. With no `cache` it needs no workspace."""
    kind, model = identity.get("kind"), identity.get("model")
    if kind == "imported":
        raise InputError("These scores came ready in a file, so Cutline cannot compute new ones.")
    preprocessing = identity.get("preprocessing")
    if isinstance(model, str):
        known = model in lexical.MEASURES and preprocessing == lexical.PREPROCESSING
        if kind == "lexical" and known:
            return LexicalScorer(identity)
        if kind in ("local", "st", "openai") and preprocessing == "none":
            return EmbeddingScorer(identity, access or Access(), cache or _Recent())
    raise InputError(
        f"This release cannot score {kind}:{model} with the preprocessing {preprocessing!r}. "
        "Use the release that calibrated it, or calibrate it again."
    )


def texts_of(pair: Pair) -> list[str]:
    """The texts that a pair needs vectors of. Blank ones are never embedded."""
    references, response = _filled(pair[0]), pair[1]
    return [*references, response] if references and response.strip() else []


def _filled(references: str | Sequence[str]) -> list[str]:
    texts = map(_whole, [references] if isinstance(references, str) else references)
    return [text for text in texts if text.strip()]


def _whole(text: str) -> str:
    """Less the half of an emoji that a cut-off response may end in, which no model can read."""
    return text if text.isascii() else text.encode(errors="ignore").decode()


def _cosine(one: Vectors, other: Vectors) -> float:
    """In doubles and then rounded, so that parallel vectors score exactly 1."""
    a, b = one.astype(np.float64), other.astype(np.float64)
    return round(float(a @ b) / math.sqrt((a @ a) * (b @ b)), 10)
