"""One model's part in a scoring run: checking that it is the same model, and storing its scores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...db import scores
from ...db.records import Model
from ...db.store import Store
from ...errors import InputError
from ..scorers.probes import same_model
from ..scorers.protocol import Item, Scores, Tick
from ..scorers.registry import spec_of
from ..stats.pool import Ints
from .cache import StoredCache, fingerprint_of, set_fingerprint
from .plan import ModelPlan

_STORE_SECONDS = 2


@dataclass(frozen=True)
class ModelScored:
    rows: int
    """How many rows this run scored."""
    embedded: int = 0
    """How many texts or prompts the model read."""
    truncated: int = 0
    """Texts that were too long for the model to read at once."""
    unscored: int = 0
    """Rows with no reference, or for which the scorer gave no number."""
    unpinned: bool = False
    """Whether the model's pinned threshold was dropped with its old scores."""


class ModelRun:
    def __init__(self, store: Store, part: ModelPlan) -> None:
        self._store, self.part = store, part
        self.cache = StoredCache(store, part.spec.cache_key)
        self.scorer = part.spec.build(replace(part.context, cache=self.cache))
        self.failed_to_load = False
        self._before = next((m for m in scores.models(store) if m.name == part.name), None)
        self._fingerprint = fingerprint_of(store, part.name)
        self._batches: list[tuple[Ints, Scores]] = []
        self._stored = 0
        self._stored_at = 0.0
        self._another_model = self._corrected = self._unpinned = self._replaced = False
        if self._before:
            old = spec_of(self._before.identity)
            self._another_model = old.cache_key != part.spec.cache_key
            self._corrected = not self._another_model and old != part.spec

    def identify(self, tick: Tick) -> None:
        """Make sure that one model is behind the old scores, the cache and the new scores."""
        part, cache, traits = self.part, self.cache, self.part.spec.traits
        expected = self._fingerprint
        if not expected and part.counts_on_cache:
            expected = cache.stamp.get("fingerprint", [])
        if self._corrected and not traits.paid and cache.stamp:
            cache.clear()  # It holds what the faulty version computed.

        if not (traits.slow or traits.paid):
            found = self.scorer.fingerprint(tick)
        elif part.texts and (part.refresh or not cache.trusts(part.source)):
            found = self._probe(tick)
        else:
            found = cache.stamp.get("fingerprint", expected)
            learned = {key: cache.stamp[key] for key in part.spec.learned if key in cache.stamp}
            self.scorer.spec = replace(part.spec, **learned) if learned else part.spec

        if expected and not same_model(expected, found):
            if not (part.refresh or self._another_model):
                raise InputError(
                    f"The model behind {part.name} has changed since it was used in this "
                    "workspace. Score every row anew with `refresh=True`."
                )
            self._another_model = True
        self._fingerprint = found
        if part.texts and (part.refresh or not cache.trusts(part.source)):
            # With no fingerprint, only the user's word says that another server has the same model.
            unproven = part.refresh or not (self._before or cache.came_from(part.source))
            if unproven and not found:
                cache.clear()
            learned = {key: getattr(self.scorer.spec, key) for key in part.spec.learned}
            cache.restamp(part.source, found, learned)

    def score(self, numbers: Ints, items: Sequence[Item], tick: Tick) -> None:
        self._batches.append((numbers, self.scorer.evaluate(items, tick)))
        if time.monotonic() - self._stored_at > _STORE_SECONDS:
            self.store_scores()

    def store_scores(self) -> None:
        """Write what has arrived. Old scores go with the first new ones that cannot join them."""
        if not (waiting := self._batches[self._stored :]):
            return
        store, model = self._store, Model(self.part.name, self.scorer.spec.to_dict())
        with store.writing():
            if self._before and not self._replaced:
                changed = self._another_model or (self.part.refresh and self._differ(waiting))
                if changed or self._corrected:
                    self._unpinned = scores.reset(store, model, keep_pin=not changed)
                    self._replaced, waiting = True, self._batches
                elif model != self._before:
                    scores.set_identity(store, model)  # It has only now learned its own sizes.
            numbers, (values, outputs) = _joined(waiting)
            scores.write(store, model, numbers, values, outputs)
            set_fingerprint(store, model.name, self._fingerprint)
        self._stored, self._stored_at = len(self._batches), time.monotonic()

    def summary(self) -> ModelScored:
        unscored = sum(int(np.isnan(found.values).sum()) for _, found in self._batches)
        return ModelScored(
            self.part.rows - unscored,
            self.cache.added,
            self.scorer.too_long,
            unscored,
            self._unpinned,
        )

    def _probe(self, tick: Tick) -> list[float]:
        tick()
        self.failed_to_load = True
        found = self.scorer.fingerprint(tick)
        self.failed_to_load = False
        return found

    def _differ(self, batches: Sequence[tuple[Ints, Scores]]) -> bool:
        numbers, found = _joined(batches)
        old = scores.read(self._store, self.part.name)[numbers]
        had = np.isfinite(old)
        return not np.array_equal(old[had], found.values[had])


def _joined(batches: Sequence[tuple[Ints, Scores]]) -> tuple[Ints, Scores]:
    outputs = {
        name: np.concatenate(
            [found.outputs.get(name, np.full(len(numbers), np.nan)) for numbers, found in batches]
        )
        for name in {name for _, found in batches for name in found.outputs}
    }
    values = np.concatenate([found.values for _, found in batches])
    return np.concatenate([numbers for numbers, _ in batches]), Scores(values, outputs)
