"""The specs of embedding models, whose score is a cosine. `similarity` computes it."""

from abc import abstractmethod
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Self

from ...errors import InputError
from .catalogue import list_price
from .cost import tokens_in
from .endpoint import Access, Endpoint, endpoint_for, server_kind
from .protocol import (
    Cache,
    Context,
    EmbeddingApi,
    Estimate,
    Identity,
    Item,
    Options,
    Scorer,
    Spec,
    Traits,
)

if TYPE_CHECKING:
    from .embedding import Embedder

_TRAITS = Traits(
    meaning="is the cosine of the two texts' embeddings",
    lowest=-1.0,
    highest=1.0,
    cosine=True,
    slow=True,
    sample_rows=10_000,
)
_PREPROCESSING = "answer-in-windows-1"
"""Only the final answer is read, and all of it. An identity that says `none` is scored so too."""
_PAGE_ITEMS = 2000


@dataclass(frozen=True)
class EmbeddingSpec(Spec):
    learned = ("dimensions", "truncation")

    model: str
    dimensions: int | None = None
    shortened: bool = False
    """Whether the user asked for `dimensions`."""
    prefix: str = ""
    truncation: int | None = None
    """The most tokens that the model reads at once, where that is known."""
    preprocessing: str = _PREPROCESSING

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        if (size := options.dimensions) is not None and size < 1:
            raise InputError(f"A vector needs at least one dimension, not {size}.")
        return cls(model, size, size is not None, options.prefix)

    @classmethod
    def from_dict(cls, identity: Identity) -> Self:
        spec = super().from_dict({**identity, "prefix": identity.get("prefix") or ""})
        if not isinstance(spec.model, str) or spec.preprocessing not in (_PREPROCESSING, "none"):
            raise ValueError(f"with the preprocessing {spec.preprocessing!r}")
        return spec

    def updated(self, options: Options) -> Self:
        return replace(self, preprocessing=_PREPROCESSING)

    @property
    def asked_dimensions(self) -> int | None:
        return self.dimensions if self.shortened else None

    @property
    def cache_key(self) -> str:
        asked = [f"{self.kind}:{self.model}"]
        if self.shortened:
            asked.append(f"{self.dimensions} dimensions")
        if self.prefix:
            asked.append(f"prefix {self.prefix!r}")
        return ", ".join(asked)

    def estimate(self, items: Iterable[Item], cache: Cache | None = None) -> Estimate:
        import numpy as np

        hashes, tokens = array("q"), array("i")  # Not the texts, of which there may be gigabytes.
        remaining, cached = self.to_read(items), False
        while page := list(islice(remaining, _PAGE_ITEMS)):
            texts = {text for item in page for text in (*item.references, item.response)}
            if cache and (known := cache.get(self.cache_key, list(texts))):
                texts, cached = texts - known.keys(), True
            hashes.extend(map(hash, texts))
            tokens.extend(tokens_in(self.prefix + text) for text in texts)
        _, first = np.unique(hashes, return_index=True)
        total = int(np.asarray(tokens)[first].sum())
        return Estimate(len(first), total, self.price(total) if total else 0.0, cached)

    def build(self, context: Context) -> Scorer:
        from .similarity import EmbeddingScorer

        return EmbeddingScorer(self, lambda: self.load(context.access), context.cache)

    @abstractmethod
    def load(self, access: Access) -> "Embedder": ...


@dataclass(frozen=True)
class LocalSpec(EmbeddingSpec):
    kind = "local"

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        from pathlib import Path

        if (folder := Path(model).expanduser()).is_dir():
            return super().parse(str(folder.resolve()), options)
        return super().parse(model if "/" in model else f"sentence-transformers/{model}", options)

    @property
    def traits(self) -> Traits:
        speed = 5000 if "MiniLM-L6" in self.model else 2500  # Most others have twelve layers.
        return replace(_TRAITS, expense=1.0, tokens_per_second=speed)

    def load(self, access: Access) -> "Embedder":
        from .local import LocalModel

        return LocalModel(self.model, self.asked_dimensions)


@dataclass(frozen=True)
class SentenceTransformersSpec(LocalSpec):
    kind = "st"

    @property
    def traits(self) -> Traits:
        return replace(_TRAITS, expense=2.0, tokens_per_second=2000)

    def load(self, access: Access) -> "Embedder":
        from .st import SentenceTransformersModel

        return SentenceTransformersModel(self.model, self.asked_dimensions)


@dataclass(frozen=True)
class ServedSpec(EmbeddingSpec):
    kind = "openai"

    server: str = "openai"
    """`openai`, `azure` or `compatible`. The address comes from the environment."""

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        return replace(super().parse(model, options), server=server_kind(options.base_url))

    @property
    def traits(self) -> Traits:
        api = EmbeddingApi(self.model, self.server, self.prefix, self.dimensions, self.shortened)
        direct = None if self.server == "azure" else api
        return replace(_TRAITS, expense=4.0, paid=True, embedding_api=direct)

    def price(self, tokens: float) -> float | None:
        return list_price(f"openai:{self.model}", tokens)

    def endpoint(self, access: Access) -> Endpoint:
        return endpoint_for(self.model, self.server, access.base_url)

    def load(self, access: Access) -> "Embedder":
        endpoint = self.endpoint(access)  # A missing key is reported before the slow import.
        from .remote import RemoteModel

        return RemoteModel(endpoint, self.model, self.asked_dimensions, access.timeout)


@dataclass(frozen=True)
class AzureSpec(ServedSpec):
    """`azure:DEPLOYMENT`, which is stored as the kind `openai` on the server `azure`."""

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        return replace(super().parse(model, options), server="azure")
