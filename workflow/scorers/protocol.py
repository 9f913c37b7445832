"""The scorer interface: a `Spec` says what a scorer is, and builds the `Scorer` that computes it.

A spec is cheap to make and to ask. This module loads only the standard library.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

from ...errors import InputError
from .answer import final_answer
from .cost import tokens_in
from .endpoint import Access, Endpoint

if TYPE_CHECKING:
    from ..stats.pool import Floats
    from .embedding import Vectors

Identity = Mapping[str, Any]
"""A spec as plain JSON. It holds all that decides the scores, and no key or address."""

Tick = Callable[[], object]
"""Called often, on the thread that asked for the work. It may raise to stop that work."""

_BATCH_CHARACTERS = 4_000_000


class Item(NamedTuple):
    """One row to score."""

    question: str
    references: Sequence[str]
    response: str
    given: Mapping[str, float] = MappingProxyType({})
    """Ready scores by model name, in each model's own units. See `Traits.needs`."""

    def cleaned(self) -> "Item":
        """As a scorer sees it: valid Unicode, no blank reference, and only the final answer."""
        given = [self.references] if isinstance(self.references, str) else self.references
        references = tuple(text for text in map(_valid, given) if text.strip())
        response = final_answer(_valid(self.response))
        return Item(_valid(self.question), references, response, self.given)


class Scores(NamedTuple):
    """A batch's results, in the order of its items. Higher is better, and NaN is missing."""

    values: "Floats"
    outputs: Mapping[str, "Floats"] = MappingProxyType({})
    """Further numbers for each item, by name, such as log odds. Higher favours a match."""


class EmbeddingApi(NamedTuple):
    """How another tool gets a model's vectors from OpenAI's embeddings API."""

    model: str
    server: str
    """`openai`, or `compatible` for the server at OPENAI_BASE_URL."""
    prefix: str
    dimensions: int | None
    """The length of a vector, once the model has run."""
    shortened: bool
    """Whether the request must ask for that length."""


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What the rest of Cutline may know of a scorer."""

    meaning: str = "comes from a custom scorer"
    """Completes the sentence "The score ..."."""
    lowest: float = -math.inf
    """The bottom of the range. Where it is finite, a blank response gets it without being read."""
    highest: float = math.inf
    expense: float = 2.0
    """Breaks ties between models: 0 lexical, 1 local, 2 heavy, 3 imported, 4 paid."""
    computed: bool = True
    """False for ready scores from a file, which Cutline cannot compute."""
    paid: bool = False
    """Texts go to a server that may charge, so the user must accept the cost first."""
    slow: bool = False
    """A large file is scored on a sample."""
    sample_rows: int = 2000
    """The size of that sample."""
    tokens_per_second: float | None = None
    """Roughly how many of `Spec.tokens` one core reads in a second. It bounds the default run."""
    cosine: bool = False
    """The score is the cosine of the vectors that the scorer's `embed(texts)` gives."""
    embedding_api: EmbeddingApi | None = None
    """Set where a tool can ask for those vectors itself, without Cutline."""
    runs_code: bool = False
    """Building it imports code that the spec names, which needs `Context.trust_code`."""
    needs: tuple[str, ...] = ()
    """The imported models whose ready scores each item must carry in `given`."""
    reads_question: bool = False
    needs_reference: bool = True
    """An item with no reference gets NaN without being read."""


class Estimate(NamedTuple):
    """The work that some items would take."""

    texts: int = 0
    """How many texts or prompts a model must read, less repeated and cached ones."""
    tokens: int = 0
    cost: float | None = 0.0
    """US dollars, or None where the price is not known."""
    cached: bool = False
    """Whether the cache spares any."""


class Cache(Protocol):
    """Arrays by text, so that no text is paid for twice. `space` is a spec's `cache_key`."""

    def get(self, space: str, texts: Sequence[str]) -> "dict[str, Vectors]": ...

    def put(self, space: str, texts: Sequence[str], vectors: "Vectors") -> None:
        """May be called on any thread."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a scorer is built with. None of it changes a score. A composite passes it on."""

    access: Access = field(default_factory=Access)
    cache: Cache | None = None
    """With none, a scorer remembers recent texts in memory."""
    trust_code: bool = False
    """Whether the user has allowed importing the code that a spec names."""
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Python scorers that the user has handed over, by model name. They need no import."""

    def require_trust(self, code: str) -> None:
        """Call this before importing `code`. A workspace or a file may come from anyone."""
        if not self.trust_code:
            raise InputError(
                f"This model runs the Python code {code}. If you trust it, "
                "allow that with `trust_code=True`."
            )

    def scorer_for(self, part: "Spec") -> "Scorer":
        """How a composite builds its parts. A subclass can share one scorer among composites."""
        return part.build(self)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user gave beside `KIND:MODEL`, and what the workspace adds."""

    dimensions: int | None = None
    prefix: str = ""
    base_url: str | None = None
    name: str = ""
    """The model's name in the workspace."""
    question: str = ""
    """What the labellers are asked."""
    guidelines: str = ""


@dataclass(frozen=True)
class Spec(ABC):
    """All that decides a scorer's scores. A subclass is a frozen dataclass of JSON values."""

    kind: ClassVar[str]
    learned: ClassVar[tuple[str, ...]] = ()
    """The fields that the scorer fills in once its model has loaded."""

    @property
    @abstractmethod
    def traits(self) -> Traits:
        """Must load no model."""

    @abstractmethod
    def build(self, context: Context) -> "Scorer":
        """Should leave loading a model until the first batch."""

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        """The spec that a user means by `KIND:MODEL`."""
        if "model" not in {each.name for each in fields(cls)}:
            raise InputError(f"A model of the kind {cls.kind!r} cannot be scored by name.")
        return cls.from_dict({"model": model})

    @classmethod
    def from_dict(cls, identity: Identity) -> Self:
        """Ignores unknown keys. Raises TypeError, LookupError or ValueError for a bad identity."""
        return cls(**{f.name: identity[f.name] for f in fields(cls) if f.name in identity})

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **{f.name: _plain(getattr(self, f.name)) for f in fields(self)}}

    @property
    def cache_key(self) -> str:
        """Equal for specs that ask the same of the same model, and so can share results."""
        asked = {key: value for key, value in self.to_dict().items() if key not in self.learned}
        return ", ".join(f"{key} {value!r}" for key, value in asked.items())

    @property
    def parts(self) -> "tuple[Spec, ...]":
        """The specs that a composite is made of."""
        return ()

    def updated(self, options: Options) -> Self:
        """What a workspace that holds this spec should use now. If it differs, rows score anew."""
        return self

    def tokens(self, item: Item) -> int:
        """Roughly how many tokens the scorer reads for a cleaned item."""
        return sum(map(tokens_in, (*item.references, item.response)))

    def price(self, tokens: float) -> float | None:
        """US dollars for so many tokens, or None where the price is not known."""
        return None if self.traits.paid else 0.0

    def estimate(self, items: Iterable[Item], cache: Cache | None = None) -> Estimate:
        """What scoring would take, worked out with no model and no request."""
        sizes = [self.tokens(item) for item in self.to_read(items)]
        return Estimate(len(sizes), sum(sizes), self.price(sum(sizes)))

    def to_read(self, items: Iterable[Item]) -> Iterator[Item]:
        """The cleaned items that would reach `Scorer.score_batch`."""
        traits = self.traits
        return (item for item in map(Item.cleaned, items) if _settled(item, traits) is None)

    def endpoint(self, access: Access) -> Endpoint | None:
        """The server that texts would go to. Raises `InputError` if it is not set up."""
        return None

    def describe_cut(self, threshold: float) -> str | None:
        """Completes "A response passes if it ...", where words say more than the number."""
        return None


class Scorer(ABC):
    """Computes a spec's scores. A subclass writes `score_batch`, and callers use `evaluate`."""

    batch_texts = 512
    """About the most references and responses in a batch, after which scores can be stored."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.too_long = 0
        """How many texts so far were longer than the model reads at once."""

    @abstractmethod
    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        """Score cleaned items. A score must not depend on the other items in the batch."""

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        """Numbers that move by over 0.005 when another model takes this one's name, if any do."""
        return []

    def reason(self, item: Item) -> str | None:
        """Why this item gets its score, for a scorer that can say."""
        return None

    def evaluate(self, items: Iterable[Item], tick: Tick = lambda: None) -> Scores:
        """Score any number of items. Outputs are NaN for those that did not need reading."""
        import numpy as np

        traits = self.spec.traits
        settled: list[float] = []
        parts: list[tuple[list[int], Scores]] = []
        for batch in self._batches(items):
            known = [_settled(item, traits) for item in batch]
            if read := [place for place, value in enumerate(known) if value is None]:
                scores = self.score_batch([batch[place] for place in read], tick)
                if any(np.shape(a) != (len(read),) for a in (scores[0], *scores[1].values())):
                    raise InputError(f"The {self.spec.kind} scorer must give one number an item.")
                parts.append(([len(settled) + place for place in read], scores))
            settled += [math.nan if value is None else value for value in known]
            tick()
        values = np.array(settled, dtype=float)
        outputs = {name: np.full(len(values), np.nan) for _, part in parts for name in part.outputs}
        for places, part in parts:
            values[places] = part.values
            for name, column in part.outputs.items():
                outputs[name][places] = column
        return Scores(np.where(np.isinf(values), np.nan, values), outputs)

    def _batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        batch: list[Item] = []
        texts = characters = 0
        for item in map(Item.cleaned, items):
            batch.append(item)
            texts += len(item.references) + 1
            characters += sum(map(len, item.references)) + len(item.response)
            if texts >= self.batch_texts or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, texts, characters = [], 0, 0
        if batch:
            yield batch


def _settled(item: Item, traits: Traits) -> float | None:
    """The score of an item that no scorer needs to read."""
    if traits.lowest > -math.inf and not item.response.strip():
        return traits.lowest
    return math.nan if traits.needs_reference and not item.references else None


def _valid(text: str) -> str:
    """Drops the lone surrogate that a response cut off inside an emoji ends in."""
    return text if text.isascii() else text.encode(errors="ignore").decode()


def _plain(value: Any) -> Any:
    if isinstance(value, Spec):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
