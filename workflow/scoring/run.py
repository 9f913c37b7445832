"""Scoring a workspace. Vectors are stored as they arrive, and a model's scores all at once."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from ...db import scores
from ...db.store import Store
from ...errors import InputError
from ..common.progress import Progress, silent
from ..scorers.probes import same_model
from ..scorers.protocol import Context, Item, Scorer, Tick
from ..scorers.registry import spec_of
from .cache import StoredVectors, fingerprint_of, set_fingerprint
from .planning import ModelPlan, ScoringPlan, items, plan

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
    with _turn_to_pay(store, progress) if plan.paid else nullcontext():
        done = {part.name: _score(store, part, plan, progress) for part in plan.models}
    return Scored(done, plan.notes)


@contextmanager
def _turn_to_pay(store: Store, progress: Progress) -> Iterator[None]:
    """A second command waits for the first, and then finds its vectors in the cache."""
    name = hashlib.sha256(bytes(store.path.resolve())).hexdigest()[:32]
    lock = FileLock(Path(tempfile.gettempdir(), f"cutline-{name}.lock"))
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
            break
        progress("Waiting for another command to finish scoring", 0, None)
    try:
        yield
    finally:
        lock.release()


def _score(store: Store, part: ModelPlan, plan: ScoringPlan, progress: Progress) -> ModelScored:
    if not part.rows:
        return ModelScored(0)
    model, read = part.model, 0
    spec = spec_of(model.identity)
    cache = StoredVectors(store, spec.cache_key)

    def counted() -> Iterator[Item]:
        nonlocal read
        for item in items(store, part.numbers):
            read += 1
            yield item

    def tick() -> None:
        done, total = (cache.added, part.texts) if part.texts else (read, part.rows)
        progress(f"Scoring with {model.name}", min(done, total), total)

    def preparing() -> None:
        progress(f"Preparing {model.name}", 0, None)

    scorer = spec.build(Context(access=plan.access, cache=cache))
    if spec.traits.slow:
        preparing()
        _identify(store, part, plan.refresh, scorer, cache, preparing)
    values, outputs = scorer.evaluate(counted(), tick)
    with store.writing():
        if plan.refresh and scorer.spec.to_dict() != model.identity:
            scores.remove(store, model.name)
        scores.write(
            store, replace(model, identity=scorer.spec.to_dict()), part.numbers, values, outputs
        )
        set_fingerprint(store, model.name, cache.stamp.get("fingerprint", []))
    truncated = scorer.too_long
    unscored = int(np.isnan(values).sum())
    return ModelScored(part.rows - unscored, cache.added, truncated, unscored)


def _identify(
    store: Store,
    part: ModelPlan,
    refresh: bool,
    scorer: Scorer,
    cache: StoredVectors,
    tick: Tick,
) -> None:
    """Make sure that one model is behind the old scores, the cached vectors and the new ones."""
    expected = [] if refresh else fingerprint_of(store, part.name)
    if not expected and part.counts_on_cache:
        expected = cache.stamp.get("fingerprint", [])

    def check(fingerprint: list[float]) -> None:
        if expected and not same_model(expected, fingerprint):
            raise InputError(
                f"The model behind {part.name} has changed since it was used in this workspace. "
                "Add --refresh to score every row anew."
            )

    if part.texts and (refresh or not cache.trusts(part.source)):
        check(fingerprint := scorer.fingerprint(tick))
        learned = {key: getattr(scorer.spec, key) for key in scorer.spec.learned}
        cache.restamp(part.source, fingerprint, learned)
    if cache.stamp:
        check(cache.stamp["fingerprint"])
        learned = {key: cache.stamp[key] for key in scorer.spec.learned if key in cache.stamp}
        scorer.spec = replace(scorer.spec, **learned)
