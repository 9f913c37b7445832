"""Scoring a workspace. Vectors are stored as they arrive, and a model's scores all at once."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ...db import scores
from ...db.records import Model
from ...db.store import Store
from ...errors import InputError
from ..progress import Progress, silent
from .cache import StoredVectors, fingerprint_of, set_fingerprint
from .cost import is_paid
from .embedding import Tick
from .endpoint import endpoint_for
from .identity import space
from .planning import ModelPlan, ScoringPlan, pairs, plan
from .probes import same_model
from .scorers import EmbeddingScorer, Pair, scorer_for

__all__ = ["Scored", "ScoringPlan", "plan", "run"]


@dataclass(frozen=True)
class ModelScored:
    rows: int
    """How many rows this run scored."""
    embedded: int = 0
    truncated: int = 0
    """Texts that were embedded by their beginning, being too long for the model."""
    unscored: int = 0
    """Rows with no reference to compare with."""


@dataclass(frozen=True)
class Scored:
    models: dict[str, ModelScored]
    notes: tuple[str, ...]

    @property
    def sentences(self) -> list[str]:
        sentences = []
        for name, done in self.models.items():
            sentence = f"{name}: " + (f"scored {done.rows:,} rows." if done.rows else "up to date.")
            if done.truncated:
                sentence += f" Too long to be read whole: {done.truncated:,} of the texts."
            if done.unscored:
                sentence += f" Unscored for want of a reference: {done.unscored:,} of the rows."
            sentences.append(sentence)
        return sentences

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "notes": list(self.notes)}


def run(store: Store, plan: ScoringPlan, yes: bool = False, progress: Progress = silent) -> Scored:
    if plan.paid and not yes:
        offers = " ".join(part.sentence for part in plan.models if part.paid)
        raise InputError(f"{offers} Nothing was sent; accept the cost with --yes.")
    return Scored(
        {part.name: _score(store, part, plan, progress) for part in plan.models}, plan.notes
    )


def _score(store: Store, part: ModelPlan, plan: ScoringPlan, progress: Progress) -> ModelScored:
    if not part.rows:
        return ModelScored(0)
    model, read = part.model, 0
    cache = StoredVectors(store, space(model.identity))

    def counted() -> Iterator[Pair]:
        nonlocal read
        for pair in pairs(store, part.numbers):
            read += 1
            yield pair

    def tick() -> None:
        done, total = (cache.added, part.texts) if part.texts else (read, part.rows)
        progress(f"Scoring with {model.name}", min(done, total), total)

    scorer = scorer_for(model.identity, plan.access, cache)
    if isinstance(scorer, EmbeddingScorer):
        progress(f"Preparing {model.name}", 0, None)
        _identify(
            store, part, plan, scorer, cache, lambda: progress(f"Preparing {model.name}", 0, None)
        )
    values = scorer.score(counted(), tick)
    with store.writing():
        if plan.refresh and scorer.identity != model.identity:
            scores.remove(store, model.name)
        scores.write(store, replace(model, identity=scorer.identity), part.numbers, values)
        set_fingerprint(store, model.name, cache.stamp.get("fingerprint", []))
    truncated = scorer.model.cut if cache.added and isinstance(scorer, EmbeddingScorer) else 0
    unscored = int(np.isnan(values).sum())
    return ModelScored(part.rows - unscored, cache.added, truncated, unscored)


def _identify(
    store: Store,
    part: ModelPlan,
    plan: ScoringPlan,
    scorer: EmbeddingScorer,
    cache: StoredVectors,
    tick: Tick,
) -> None:
    """Make sure that one model is behind the old scores, the cached vectors and the new ones."""
    began = part.model.identity["dimensions"] and not plan.refresh
    earlier = (
        fingerprint_of(store, part.name) if began and part.model in scores.models(store) else []
    )

    def check(fingerprint: list[float]) -> None:
        if earlier and not same_model(earlier, fingerprint):
            raise InputError(
                f"The model behind {part.name} has changed since it scored this workspace. "
                f"Score every row anew with `cutline score {part.name} --refresh`."
            )

    if part.texts:
        source = _source(part.model, plan)
        if plan.refresh or not cache.trusts(source):
            fingerprint = scorer.probe(tick)
            check(fingerprint)
            cache.restamp(source, fingerprint, scorer.model.truncation)
    if cache.stamp:
        check(cache.stamp["fingerprint"])
        dimensions, truncation = cache.stamp["fingerprint"][0], cache.stamp["truncation"]
        scorer.identity.update(dimensions=dimensions, truncation=truncation)


def _source(model: Model, plan: ScoringPlan) -> str:
    """Stands for the server, whose address is kept out of the workspace."""
    address = endpoint_for(model.identity, plan.access.base_url) if is_paid(model.identity) else ""
    return hashlib.sha256(str(address).encode()).hexdigest()[:16]
