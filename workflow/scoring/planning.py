"""What scoring would do and cost, worked out without loading a model or making a request."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...db import batches, labels, rows, scores
from ...db.records import Model
from ...db.store import Store
from ...errors import InputError
from ..scorers import catalogue, cost
from ..scorers.endpoint import Access
from ..scorers.protocol import Item, Options
from ..scorers.registry import parse_spec, spec_of, traits_of
from ..stats.pool import Bools, Ints
from ..stats.subsample import subsample
from .cache import StoredVectors

_LANGUAGE_ROWS = 200
_PAGE_ROWS = 2000
_WANTS_PREFIX = re.compile(r"\be5-(small|base|large)")


@dataclass(frozen=True)
class ModelPlan:
    model: Model
    numbers: Ints = field(repr=False)
    """The rows to score."""
    texts: int = 0
    """How many distinct texts have to be embedded, at most."""
    tokens: int = 0
    left: int = 0
    """Rows of a huge file that stay unscored, because the estimates do not need them."""
    source: str = ""
    """Stands for the server, if there is one."""
    counts_on_cache: bool = False
    """Whether `texts` leaves out cached ones."""

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def rows(self) -> int:
        return len(self.numbers)

    @property
    def paid(self) -> bool:
        return self.texts > 0 and traits_of(self.model.identity).paid

    @property
    def cost(self) -> float | None:
        """US dollars, or None where the price is not known."""
        return spec_of(self.model.identity).price(self.tokens) if self.texts else 0.0

    @property
    def sentence(self) -> str:
        work = f"{self.name}: {self.rows:,} rows"
        if self.texts:
            work += f", {self.texts:,} texts to embed"
        if not self.paid:
            return f"{work}, free."
        work += f", roughly {self.tokens:,} tokens, for {cost.dollars(self.cost)}."
        if self.left and self.cost:
            whole = cost.dollars(self.cost * (1 + self.left / self.rows))
            work += f" With --all it would be {whole}."
        return work

    def to_dict(self) -> dict[str, Any]:
        keys = ("rows", "texts", "tokens", "paid", "cost", "left")
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class ScoringPlan:
    models: tuple[ModelPlan, ...]
    notes: tuple[str, ...]
    access: Access
    refresh: bool

    @property
    def paid(self) -> bool:
        """Whether texts would go to a server, which the user must accept first."""
        return any(model.paid for model in self.models)

    def to_dict(self) -> dict[str, Any]:
        models = {model.name: model.to_dict() for model in self.models}
        return {"models": models, "paid": self.paid, "notes": list(self.notes)}


def plan(
    store: Store,
    models: Sequence[str] = (),
    *,
    name: str | None = None,
    dimensions: int | None = None,
    prefix: str = "",
    base_url: str | None = None,
    timeout: float = Access.timeout,
    all_rows: bool = False,
    refresh: bool = False,
) -> ScoringPlan:
    """`refresh` asks each model for its fingerprint again, and scores anew if it has changed."""
    if not (size := rows.count(store)):
        raise InputError("The workspace has no rows. Start with `cutline import FILE`.")
    if name is not None and (len(models) != 1 or not name.strip()):
        raise InputError("--name takes a name for exactly one model.")
    if not models and (dimensions is not None or prefix):
        raise InputError("--dimensions and --prefix need the model that they are for to be named.")
    if not 0 < timeout <= 86_400:
        raise InputError(f"--timeout must be a positive number of seconds, not {timeout}.")
    known = {model.name: model for model in scores.models(store)}
    wanted = np.ones(size, dtype=bool) if all_rows else _needed(store, size)
    notes: list[str] = []
    if not wanted.all():
        notes.append(
            f"A uniform sample and the labelled rows, {wanted.sum():,} of {size:,}, are enough to "
            "calibrate on, so only those are scored. --all scores every row."
        )
    plans = []
    for spec in dict.fromkeys(models or _defaults(store, known, wanted, notes)):
        model = _model(spec, name or spec, known, dimensions, prefix, base_url)
        plans.append(part := _plan_model(store, model, wanted, base_url, refresh))
        if part.paid:
            endpoint = spec_of(model.identity).endpoint(Access(base_url))
            notes.append(f"{model.name} sends texts to {endpoint}.")
        if model.name not in known and not prefix and _WANTS_PREFIX.search(model.identity["model"]):
            notes.append(f"{model.name} was trained with a prefix: consider --prefix 'query: '.")
    return ScoringPlan(tuple(plans), tuple(notes), Access(base_url, timeout), refresh)


def items(store: Store, numbers: Ints) -> Iterator[Item]:
    for start in range(0, len(numbers), _PAGE_ROWS):
        for row in rows.stream(store, numbers[start : start + _PAGE_ROWS].tolist()):
            yield Item(row.question, row.references, row.response)


def _needed(store: Store, size: int) -> Bools:
    """The rows that the statistics look at."""
    needed = np.zeros(size, dtype=bool)
    drawn = [np.array(batch.rows, dtype=np.int64) for batch in batches.read(store)]
    numbers = np.concatenate([subsample(size), labels.decisions(store).rows, *drawn])
    needed[numbers[numbers < size]] = True
    return needed


def _defaults(store: Store, known: dict[str, Model], wanted: Bools, notes: list[str]) -> list[str]:
    local = catalogue.MULTILINGUAL if catalogue.MULTILINGUAL in known else catalogue.ENGLISH
    unscored = np.flatnonzero(wanted & np.isnan(scores.read(store, local))[: len(wanted)])
    if local == catalogue.ENGLISH and len(unscored):
        from .language import is_english

        numbers = np.random.default_rng(0).permutation(unscored)[:_LANGUAGE_ROWS]
        if not is_english(list(rows.stream(store, numbers.tolist()))):
            local = catalogue.MULTILINGUAL
            notes.append(f"The texts are not all English, so the local model is {local}.")
    own = [model.name for model in known.values() if traits_of(model.identity).computed]
    return [*(spec for spec in (*catalogue.LEXICAL, local) if spec not in known), *own]


def _model(
    spec: str,
    name: str,
    known: dict[str, Model],
    dimensions: int | None,
    prefix: str,
    base_url: str | None,
) -> Model:
    """A model that the workspace has goes on as it began, and refuses other options."""
    stored = known.get(name)
    if stored and not traits_of(stored.identity).computed:
        raise InputError(
            f"The scores of {name} came from a file, so Cutline cannot add to them. "
            "Import the rest, or score a model under another --name."
        )
    if stored and spec == name and dimensions is None and not prefix:
        return stored
    new = parse_spec(spec, Options(dimensions=dimensions, prefix=prefix, base_url=base_url))
    if stored and (old := spec_of(stored.identity).cache_key) != new.cache_key:
        raise InputError(
            f"The workspace has scores for ({old}), which cannot be mixed with "
            f"({new.cache_key}). Give the new ones another --name."
        )
    return stored or Model(name, new.to_dict())


def _plan_model(
    store: Store, model: Model, wanted: Bools, base_url: str | None, refresh: bool
) -> ModelPlan:
    spec = spec_of(model.identity)
    slow = spec.traits.slow
    scored = np.isfinite(scores.read(store, model.name))[: len(wanted)]
    numbers = np.flatnonzero(wanted | scored if refresh and slow else wanted & ~scored)
    part = ModelPlan(model, numbers, left=int(np.sum(~wanted & ~scored)))
    if not (slow and part.rows):
        return part
    source = endpoint.digest if (endpoint := spec.endpoint(Access(base_url))) else ""
    # Vectors of doubtful origin are kept if the probes agree, but the estimate cannot know.
    cache = StoredVectors(store, spec.cache_key)
    sure = not refresh and cache.came_from(source)
    texts, tokens, _, cached = spec.estimate(items(store, numbers), cache if sure else None)
    return replace(part, texts=texts, tokens=tokens, source=source, counts_on_cache=cached)
